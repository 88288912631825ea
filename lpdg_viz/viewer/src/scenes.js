// The lesson's words and formulas. Every number is computed from the solver's tables.
//
// A scene has `beats`, which a clicker steps through: each sets some of `now`, the scene's state, and says a sentence.
// `describe` gives the sentence for any other state that the controls lead to.
// `draw(now, tables)` gives the diagram's look and the formulas. A scene with an `example` shows the real solver instead.
import { between, cost, entry, gap, least, regions, short, total } from "./diagram.js";
import { h, number } from "./dom.js";

const OPTIMUM = [1, 0, 0];
const sub = (symbol, index) => [symbol, h("sub", {}, index)];
const tilde = () => h("span.tilde", {}, "θ");

/** A symbol above its value. Pointing at it lights up the regions, or the layers, that `lights` lists. */
const term = (symbol, value, lights, kind = "") =>
  h(
    `span.term${kind}`,
    { tabindex: 0, "data-lights": lights.join(" ") },
    h("span", {}, symbol),
    h("b", {}, typeof value === "number" ? short(value) : value),
  );

function sum(result, kind, among, symbolOf, valueOf) {
  const terms = among.flatMap((region, place) => [
    place ? "+" : "=",
    term(symbolOf(region), valueOf(region), [region]),
  ]);
  return [
    term(
      result,
      among.reduce((value, region) => value + valueOf(region), 0),
      among,
      kind,
    ),
    ...terms,
  ];
}

const energy = (state, labels, symbol) =>
  sum(
    "E(x)",
    ".energy",
    regions(state),
    (region) => sub(symbol(), region),
    (region) => cost(state, region, labels),
  );
const bound = (state) =>
  sum(
    "D",
    ".bound",
    regions(state),
    (region) => [h("small", {}, "min"), sub(tilde(), region)],
    (region) => least(state, region),
  );
const gaps = (name, state, labels, among = regions(state)) =>
  sum(
    name,
    ".gap",
    among,
    (region) => sub("ℓ", region),
    (region) => gap(state, region, labels),
  );
const along = (states, part) => between(states, part ** 2 * (states.length - 1));

function totals(state, labels) {
  const all = regions(state);
  const [upper, lower] = [energyOf(state, labels), boundOf(state)];
  return [
    term("E(x)", upper, all, ".energy"),
    "−",
    term("D", lower, all, ".bound"),
    "=",
    term("gap", upper - lower, all, ".gap"),
  ];
}

/** The gap of one of a live frame's labellings. */
function live({ frame }, reference, name, gapName) {
  const energy = frame?.[reference].energy;
  const shown = (value) => (energy == null ? "–" : number(value, 1));
  return [
    term(name, shown(energy), ["labelling"], ".energy"),
    "−",
    term("D", shown(frame?.bound), ["clusters"], ".bound"),
    "=",
    term(gapName, shown(Math.max(energy - frame?.bound, 0)), ["share", "edge"], ".gap"),
  ];
}

const energyOf = (state, labels) => total(state, (region) => cost(state, region, labels));
const boundOf = (state) => total(state, (region) => least(state, region));

/** Where a reparameterisation stands, in words. */
function standing(state, labels) {
  const [upper, lower] = [energyOf(state, labels), boundOf(state)];
  const numbers = `The energy is ${short(upper)} and the bound is ${short(lower)}`;
  return upper - lower < 0.005
    ? `${numbers}: the gap has closed.`
    : `${numbers}, which leaves a gap of ${short(upper - lower)}.`;
}

// A live scene's beats are the input, the end of the first relaxation, and the rounds.
const LIVE = {
  beatOf: (frame) => (!frame?.step ? 0 : frame.status ? null : frame.rounds ? 2 : frame.phase === "score" ? 1 : null),
  describe: ({ status, verdict }) =>
    status === "optimal"
      ? "The gap has closed: the lower bound has met the energy, so no labelling is better."
      : status
        ? `${verdict}.`
        : "The solver passes messages along the edges, which raises the lower bound.",
};

export const SCENES = [
  {
    title: "A frustrated triangle",
    text: "Three variables each take the label 0 or 1. Label 1 has a cost, and so does each pair that agrees. MAP inference looks for the labelling x of least total cost, or energy. Click a variable to flip it.",
    beats: [
      [{ labels: [0, 0, 0] }, "With every label 0, all three pairs agree, and each pays 4."],
      [{ labels: [0, 1, 0] }, "After one flip, only one pair still agrees."],
      [
        { labels: OPTIMUM },
        "With two labels, some pair must always agree, so the triangle is called frustrated. This labelling is the best.",
      ],
    ],
    describe: ({ labels }, { triangle }) =>
      `This labelling has the energy ${short(energyOf(triangle.relax[0], labels))}. There is a better one.`,
    draw({ labels }, { triangle }) {
      const [state] = triangle.relax;
      return { look: { state, labels }, formulas: [energy(state, labels, () => "θ")] };
    },
  },
  {
    title: "Why the LP is loose",
    text: "The linear program (LP) relaxes labels to probabilities μ, called beliefs. Each edge's beliefs must match those of its two ends, but the three edges need not fit together.",
    slider: "From a labelling to half of each label",
    beats: [
      [{ part: 0 }, "Beliefs that are all 0 or 1 describe a labelling, and their cost is its energy."],
      [
        { part: 1 },
        "Every node takes half of each label, and every edge believes that its ends differ. No labelling can do that. The cost is 3, below the optimum of 5.",
      ],
    ],
    describe: () =>
      "These beliefs lie between a labelling and half of each label. The LP allows them, and they cost less than any labelling.",
    draw({ part }, { triangle }) {
      const [state] = triangle.relax;
      const mix = (region) =>
        state[region].map(
          (_, index) =>
            (1 - part) * (index === entry(region, OPTIMUM)) +
            part * (region.length === 1 ? [0.5, 0.5] : [0, 0.5, 0.5, 0])[index],
        );
      const beliefs = Object.fromEntries(regions(state).map((region) => [region, mix(region)]));
      const expected = (region) =>
        state[region].reduce((value, each, index) => value + each * beliefs[region][index], 0);
      return {
        look: { state, beliefs },
        formulas: [sum("θ·μ", ".bound", regions(state), (region) => sub("θ·μ", region), expected)],
      };
    },
  },
  {
    title: "Reparameterisation",
    text: "A message moves cost between an edge and one of its ends, so every labelling keeps its energy. No energy is below the sum of the tables' minima, in green. Message passing raises this lower bound D.",
    slider: "Pass messages",
    beats: [
      [{ part: 0, labels: OPTIMUM }, "At first the minimum of every table is 0, so the bound is 0 too."],
      [
        { part: 1 },
        "The tables change, but the energy does not. The bound rises to 3, the value of the LP, and no further.",
      ],
    ],
    describe: ({ part, labels }, { triangle }) => standing(along(triangle.relax, part), labels),
    draw({ part, labels }, { triangle }) {
      const state = along(triangle.relax, part);
      return { look: { state, labels, showsLeast: true }, formulas: [energy(state, labels, tilde), bound(state)] };
    },
  },
  {
    title: "The gap splits into local gaps",
    text: "A table's local gap ℓ is what the labelling pays there, minus the table's minimum. Local gaps are never negative and add up to the whole gap, so they show where it lies.",
    beats: [
      [{ labels: OPTIMUM }, "At the best labelling, one edge holds the whole gap."],
      [{ labels: [0, 1, 0] }, "Another labelling moves the gap to another edge."],
      [
        { labels: [1, 1, 1] },
        "No labelling takes every minimum at once. Click the variables: the gap moves or grows, but never closes.",
      ],
    ],
    describe: ({ labels }, { triangle }) => standing(triangle.relax.at(-1), labels),
    draw({ labels }, { triangle }) {
      const state = triangle.relax.at(-1);
      return {
        look: { state, labels, showsLeast: true, showsGaps: true },
        formulas: [totals(state, labels), gaps("gap", state, labels)],
      };
    },
  },
  {
    title: "Choosing a cluster",
    text: "A cluster makes the three edges of a triangle fit together. Each takes time, so which is worth adding? Its score, the local primal-dual gap (LPDG), is the sum of the local gaps inside it.",
    beats: [
      [{ added: null }, "Here are two triangles. Scoring them is cheap, since the local gaps are already known."],
      [{ added: "023" }, "This triangle scores zero, and adding it leaves the bound where it was."],
      [{ added: "012" }, "The other triangle scores above zero, and adding it closes the gap."],
    ],
    draw({ added }, { kite }) {
      const [labels, candidates, before] = [[...OPTIMUM, 1], ["012", "023"], kite.relax.at(-1)];
      const state = added ? kite[added].at(-1) : before;
      const inside = (cluster) =>
        regions(before).filter((region) => [...region].every((node) => cluster.includes(node)));
      const scores = candidates.map((cluster) => gaps(sub("ω", cluster), before, labels, inside(cluster)));
      return {
        look: { state, labels, showsLeast: true, showsGaps: true, candidates, added, isFixed: true, offers: true },
        formulas: [...scores, totals(state, labels)],
      };
    },
  },
  {
    title: "The certificate",
    text: "The cluster is one more table, over all three variables. It starts as zeros, so no energy changes. Messages then pass between it and the three edges.",
    slider: "Pass messages",
    beats: [
      [{ part: 0, labels: OPTIMUM }, "Before any message has passed, the gap is still 2."],
      [
        { part: 1 },
        "Now the labelling takes the minimum of every table. Its energy equals the bound, so no labelling is better: it is certified optimal.",
      ],
    ],
    describe: ({ part, labels }, { triangle }) => standing(along(triangle["012"], part), labels),
    draw({ part, labels }, { triangle }) {
      const state = along(triangle["012"], part);
      return {
        look: { state, labels, showsLeast: true, showsGaps: true, candidates: ["012"], added: "012" },
        formulas: [bound(state), totals(state, labels)],
      };
    },
  },
  {
    title: "Deconvolution",
    text: "Restore black-and-white text x from a blurred, noisy picture y. The blur K ties each pixel to 24 others, so there are tens of thousands of triangles to choose from.",
    ...LIVE,
    example: "deconv-text",
    beats: [
      [{ do: "reset" }, "The solver is given only this picture and the blur."],
      [
        { do: "round" },
        "Without clusters, there are gaps all over the letters, and the labelling read from the messages is garbled.",
      ],
      [
        { do: "play" },
        "Each round adds the triangles that score highest. The gap shrinks, and the letters become clear.",
      ],
    ],
    formulas: (store) => [
      [
        "E(x) =",
        term("81 ‖Kx − y‖²", "misfit to the picture", []),
        "+",
        term("λ · borders(x)", "roughness", ["labelling"]),
      ],
      live(store, store.reference, "E(x)", ["Σ ", sub("ℓ", "A")]),
      live(store, "best", "E(best so far)", "gap"),
    ],
  },
  {
    title: "Stereo",
    text: "A pixel's disparity d is how far it shifts between two views. Choose one of 16 for each pixel, so that the views match and neighbours are alike. Clusters are squares of four pixels.",
    ...LIVE,
    example: "motorcycle",
    beats: [
      [{ do: "reset" }, "This is the left view of a real stereo pair."],
      [{ do: "round" }, "Here the LP is tight almost everywhere. The rings mark the few places that hold the gap."],
      [
        { do: "play" },
        "Only a few of the 23,000 squares are needed to prove the optimum, and the local gaps show which.",
      ],
    ],
    formulas: (store) => [
      [
        "E(d) =",
        term(["Σ ", sub("θ", "p")], "mismatch", []),
        "+",
        term(["Σ ", sub("θ", "pq")], "jumps", ["labelling"]),
      ],
      live(store, "best", "E(d)", ["Σ ", sub("ℓ", "A")]),
    ],
  },
  {
    title: "The triangle, in a real picture",
    text: "The triangle's LP was loose because half of each label pleased every edge. To see whether that happens here, hold the rest of the picture still, and solve the LP of the pixels round a hot spot.",
    ...LIVE,
    beatOf: (frame) => (frame?.rounds ? null : 0),
    example: "motorcycle",
    beats: [
      [
        [{ do: "reset" }, { do: "round" }],
        "Once the bound has stopped rising, rings mark the gaps that are left. Why are they there?",
      ],
      [{ do: "why", nodes: [], against: "best" }, ""],
    ],
    formulas({ explanation }) {
      const shown = (amount) => (explanation ? number(amount, 3) : "?");
      const { gap: here, improvement, looseness } = explanation ?? {};
      return [
        [
          term("gap here", shown(here), [], ".gap"),
          "=",
          term("labelling", shown(improvement), [], ".energy"),
          "+",
          term("relaxation", shown(looseness), [], ".bound"),
          "+",
          term("rest", shown(Math.round(1000 * (here - improvement - looseness)) / 1000), []),
        ],
      ];
    },
  },
  {
    title: "Your turn",
    text: "The algorithm runs here, in this page. Change the model, or take a challenge.",
    isPlayground: true,
    beats: [[{}, ""]],
  },
];
