// @ts-check
// The answer to "Why?": its sentences, the contradictory cycle, and what can be done about it.
import { css } from "./colours.js";
import { drawn, fill, h, number, once } from "./dom.js";
import { labelName } from "./tables.js";

const LONGEST_DRAWN = 14; // nodes of a cycle
const FRACTIONS = { 0.5: "½", 0.25: "¼", 0.75: "¾", 0.333: "⅓", 0.667: "⅔" };
const weightOf = (weight) => FRACTIONS[Number(weight.toFixed(3))] ?? weight.toFixed(2);

/** A button that asks about the nodes that `nodes()` gives or, if there are none, about the hottest spot. */
export function whyButton(store, nodes, title = "Why is there a gap here?") {
  const onclick = (event) => {
    event.stopPropagation();
    if (event.detail < 2) store.askWhy(nodes());
  };
  return h(
    "button.why",
    { hidden: store.isPlayground && "", title, onclick, onkeydown: (event) => event.stopPropagation() },
    "Why?",
  );
}

/** The cycle as a ring. Each node has a card for each of its labels, and a line joins two labels that go together. */
export function cycleDiagram({ why, scene, palette }) {
  const { cycle = [], letters } = why ?? {};
  if (!cycle.length || cycle.length > LONGEST_DRAWN) return null;
  const most = Math.max(...cycle.map(({ weights }) => weights.length));
  const size = Math.min(15, 110 / cycle.length, 34 / most);
  const names = cycle.flatMap(({ weights }) => weights.map(([label]) => labelName(scene, label)));
  const wide = size * Math.min(Math.max(1, 0.28 * Math.max(...names.map(({ length }) => length))), 1.7);
  const at = (place, rank) => {
    const [angle, radius] = [(2 * Math.PI * place) / cycle.length, 92 - 2.25 * size * rank];
    return [1.35 * radius * Math.sin(angle) * (wide / size), -radius * Math.cos(angle)];
  };
  const rankOf = (place, label) => cycle[place % cycle.length].weights.findIndex(([each]) => each === label);
  const lines = cycle.flatMap(({ pairs }, place) =>
    pairs.map(([here, there, weight]) => {
      const points = [at(place, rankOf(place, here)), at(place + 1, rankOf(place + 1, there))].join(" ");
      return drawn("polyline", { points, stroke: scene.colours.cycle, "stroke-width": 1 + 5 * weight });
    }),
  );
  const cards = cycle.flatMap(({ weights }, place) =>
    weights.map(([label, weight], rank) => {
      const [[x, y], colour] = [at(place, rank), palette.table("label")[label]];
      const isLight = 0.3 * (colour & 255) + 0.59 * ((colour >> 8) & 255) + 0.11 * ((colour >> 16) & 255) > 130;
      const box = { x: -wide, y: -size, width: 2 * wide, height: 2 * size, rx: 0.6 * size, fill: css(colour) };
      return drawn(
        "g",
        { transform: `translate(${x} ${y})`, fill: isLight ? "#000" : "#fff", "font-size": 0.8 * size },
        drawn("rect", box),
        drawn("text", { y: -0.35 * size, "font-weight": 700 }, labelName(scene, label).slice(0, 8)),
        drawn("text", { y: 0.5 * size, "font-size": 0.7 * size }, `× ${weightOf(weight)}`),
      );
    }),
  );
  const titles = letters.map((letter, place) => {
    const [x, y] = at(place, -0.8);
    return drawn("text", { x, y, class: "letter", "font-size": 1.15 * size }, letter);
  });
  const corners = letters.map((_, place) => at(place, -1.2));
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const [left, top] = [Math.min(...xs) - wide, Math.min(...ys) - size / 2];
  const viewBox = [left, top, Math.max(...xs) + wide - left, Math.max(...ys) + size - top].join(" ");
  const words = "The cycle's labels and their weights. A line joins two labels that the relaxation puts together.";
  return drawn(
    "svg",
    { class: "cycle", viewBox, role: "img", "aria-label": words },
    drawn("title", {}, words),
    lines,
    cards,
    titles,
  );
}

/** The gap at the hot spot as a bar, divided among its causes. */
function causes({ gap, improvement, looseness }, { colours }) {
  /** @type {any[]} */
  const parts = [
    ["Wrong labelling", improvement, colours.energy],
    ["Loose relaxation", looseness, colours.bound],
    ["Not explained", gap - improvement - looseness, colours.branch],
  ].filter(([, amount]) => amount > 0.005 * gap);
  const key = ([name, amount, colour]) =>
    h("div.key", {}, h("i", { style: `background: ${colour}` }), `${name} ${number(Number(amount.toPrecision(4)))}`);
  const part = ([, amount, colour]) => h("span", { style: `flex: ${amount / gap}; background: ${colour}` });
  return parts.length > 0 && [h("div.causes", {}, parts.map(part)), h("div.legend", {}, parts.map(key))];
}

/** Bring all the split nodes into view, whenever they change. */
export function followExplanation(store) {
  let shown = "";
  store.on("why", () => {
    const { explanation, geometry, scene, camera } = store;
    const nodes = explanation ? [explanation.node, ...explanation.arrays["why.nodes"]] : [];
    if (`${nodes}` !== shown && nodes.length > 1 && geometry.hasAreas) {
      const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
        [Math.min, Math.max].map((pick) => pick(...nodes.map((node) => geometry.at(node)[axis]))),
      );
      const zoom = Math.min(scene.width / Math.max(right - left + 5, 9), scene.height / Math.max(bottom - top + 5, 9));
      camera.glideTo(zoom, (left + right) / 2, (top + bottom) / 2);
    }
    shown = `${nodes}`;
  });
}

/** @param {import("./store.js").Store} store */
export function whyView(store) {
  const button = (selector, text, request) => h(selector, { onclick: once(() => store.send(request())) }, text);
  const close = button("button.close", "✕", () => ({ do: "dismiss" }));
  close.ariaLabel = close.title = "Close the explanation (Esc)";
  const cycleNodes = () => store.why.cycle.map(({ node }) => node);
  const add = button("button.primary", "Add this cycle", () => ({ do: "add", nodes: cycleNodes() }));
  const accept = button("button.primary", "Accept the better labelling", () => ({ do: "accept" }));
  const stop = button("button", "Stop", () => ({ do: "enough" }));
  const [title, answer, cycle, bar] = [h("h4"), h("div", { role: "status" }), h("div.ring"), h("progress")];
  bar.ariaLabel = "Progress of the explanation";
  const [words, note] = [h("span"), h("p.count")];
  const working = h("div.working", {}, bar, words, stop);
  const parts = [answer, working, h("div.actions", {}, add, accept), cycle, note];
  const element = h("div.view.answer", {}, h("div.heading", {}, title, close), parts);
  followExplanation(store);
  store.on("why", () => {
    const { why, geometry, scene } = store;
    if (!why?.isAsked) return;
    const [noun, [verdict, walk] = []] = [geometry.nodeWord.toLowerCase(), why.sentences];
    title.textContent = verdict ? `Why, at ${noun} ${geometry.name(why.node)} and step ${number(why.step)}?` : "Why?";
    element.dataset.cause = why.cause ?? "";
    fill(
      answer,
      why.refusal && h("p.refusal", {}, why.refusal),
      verdict && [h("p.verdict", {}, verdict), causes(why, scene)],
    );
    fill(cycle, walk && h("p", {}, walk), cycleDiagram(store));
    [working.hidden, add.hidden, accept.hidden] = [!why.isWorking, !why.canAdd, !why.canAccept];
    bar.value = why.done ?? 0;
    words.textContent = verdict ? "Trying a larger window…" : "Solving the LP round this place…";
    const held = why.windowSize && why.windowSize < scene.nodeCount && why.saving;
    const window = `Only the ${number(why.windowSize)} ${noun}s within the dashed line were free to move.`;
    const whose = why.against === "decoded" && verdict && "The labelling meant is the relaxation's own decoding.";
    note.textContent = [why.cycleRefusal, whose, held && window].filter(Boolean).join(" ");
  });
  return element;
}
