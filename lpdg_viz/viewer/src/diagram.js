// The lesson's diagram of a small binary model with all its costs. A state maps each region's nodes, such as "01", to
// its flattened table.
import { drawn, h, number } from "./dom.js";

// By the number of nodes: where nodes and clusters stand, in percent. An edge stands between its ends.
const PLACES = {
  3: { 0: [50, 22], 1: [15, 84], 2: [85, 84], "012": [85, 23] },
  4: { 0: [50, 22], 1: [5, 57], 2: [50, 92], 3: [95, 57], "012": [15, 17], "023": [85, 17] },
};
const OFFERS = { "012": [27.5, 57], "023": [72.5, 57] };

export const regions = (state) => Object.keys(state).sort((a, b) => a.length - b.length || a.localeCompare(b));
export const entry = (region, labels) => parseInt([...region].map((node) => labels[node]).join(""), 2);
export const cost = (state, region, labels) => state[region][entry(region, labels)];
export const least = (state, region) => Math.min(...state[region]);
export const gap = (state, region, labels) => cost(state, region, labels) - least(state, region);
export const total = (state, valueOf) => regions(state).reduce((sum, region) => sum + valueOf(region), 0);
export const short = (value) => number(Math.round(100 * value) / 100, 1 + (Math.abs(value) >= 0.095));

/** Part of the way between two states. A mixture of reparameterisations is one too. */
export function between(states, place) {
  const [from, to] = [states[Math.floor(place)], states[Math.ceil(place)]];
  return Object.fromEntries(
    regions(from).map((region) => [
      region,
      from[region].map((value, index) => value + (to[region][index] - value) * (place % 1)),
    ]),
  );
}

function centre(places, region) {
  return [0, 1].map((axis) => [...region].reduce((sum, node) => sum + places[node][axis], 0) / region.length);
}

function lines(places, state, candidates, added) {
  const svg = drawn("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  const shape = (region, kind) =>
    drawn("polygon", { points: [...region].map((node) => places[node]).join(" "), class: kind, "data-region": region });
  svg.append(...candidates.map((region) => shape(region, region === added ? "added" : "candidate")));
  // A cluster's table has no room within its triangle, so a line leads to the free space under the apex.
  if (added)
    svg.append(drawn("polygon", { points: `${places[added]} ${centre(places, `0000${added}`)}`, class: "leader" }));
  svg.append(
    ...regions(state)
      .filter((region) => region.length === 2)
      .map((region) => shape(region, "link")),
  );
  return svg;
}

function table(region, { state, labels, beliefs, showsLeast }) {
  const columns = region.length === 3 ? 4 : 2;
  const cell = (value, index) => {
    const kinds = [
      labels && index === entry(region, labels) && ".taken",
      showsLeast && value < least(state, region) + 0.004 && ".least",
    ];
    const title = [...region]
      .map((node, place) => `x${node} = ${(index >> (region.length - 1 - place)) & 1}`)
      .join(", ");
    const belief = beliefs?.[region][index];
    return h(
      `span${kinds.filter(Boolean).join("")}`,
      { title, style: `--belief: ${belief ?? 0}` },
      short(value),
      belief > 0.004 && h("small", {}, `× ${short(belief)}`),
    );
  };
  const heads = (count) =>
    Array.from({ length: count }, (_, index) => h("i", {}, index.toString(2).padStart(Math.log2(count), "0")));
  const rows =
    region.length === 1
      ? [state[region].map(cell)]
      : heads(2).map((head, row) => [head, state[region].map(cell).slice(row * columns, (row + 1) * columns)]);
  return h(
    "div.cells",
    { style: `grid-template-columns: ${region.length > 1 ? "auto" : ""} repeat(${columns}, 1fr)` },
    region.length > 1 && h("i"),
    heads(columns),
    rows,
  );
}

/** `look` has the state, and any of: labels, beliefs, showsLeast, showsGaps, candidates, added, onflip, onchoose. */
export function diagram(look) {
  const { state, labels, showsGaps, candidates = [], added, onflip, onchoose } = look;
  const places = PLACES[regions(state).filter((region) => region.length === 1).length];
  const at = (region, place = places[region] ?? centre(places, region)) => ({
    "data-region": region,
    style: place.map((value, axis) => `${axis ? "top" : "left"}: ${value}%`).join(";"),
  });
  const card = (region) => {
    const name =
      region.length === 1
        ? ["x", h("sub", {}, region), labels ? ` = ${labels[region]}` : ""]
        : [region.length > 2 ? "cluster" : "edge", " ", [...region].join("–")];
    const flip = { title: "Flip this label", onclick: () => onflip(region) };
    const size = showsGaps ? gap(state, region, labels) : 0;
    return h(
      `div.card.arity-${region.length}`,
      at(region),
      region.length === 1 && onflip ? h(`button.label-${labels[region]}`, flip, h("span", {}, name)) : h("b", {}, name),
      table(region, look),
      size > 0.004 && h("em", {}, `gap ${short(size)}`),
    );
  };
  const offer = (region) =>
    h(
      "button.offer",
      { ...at(region, OFFERS[region]), "aria-pressed": `${region === added}`, onclick: () => onchoose(region) },
      `Add ${[...region].join("–")}`,
    );
  return [lines(places, state, candidates, added), regions(state).map(card), onchoose && candidates.map(offer)];
}
