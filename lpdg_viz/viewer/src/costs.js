// The inspector's figures: a region's costs before and after reparameterisation, and its gap over time.
import { SMALLEST_GAP } from "./chart.js";
import { alike, capitalised, h } from "./dom.js";
import { colourBar } from "./legend.js";
import { ramp } from "./colours.js";
import { keyOf } from "./plots.js";
import { reading } from "./scales.js";
import { labelName } from "./tables.js";

// Costs are written out for up to this many labels of a node, and of each end of an edge. More are drawn.
const FEW_LABELS = { node: 10, edge: 6 };

const TABLES = [
  ["original", "Original"],
  ["reparameterised", "Reparameterised"],
];

const ends = (costs) =>
  [Math.min, Math.max].map((pick) =>
    costs.filter(Number.isFinite).reduce((a, b) => pick(a, b), -pick(-Infinity, Infinity)),
  );

function pointers({ colours }, decoded, minimiser) {
  const mark = (name, [x, y], shape, colour) => ({ kind: "dots", name, x: [x], y: [y], shape, colour });
  return [mark("Labelling", decoded, "ring", colours.energy), mark("Minimum", minimiser, "diamond", colours.chosen)];
}

/** An axis of labels. If they have names, the first and the last are told, and a tooltip tells the others. */
function labelAxis(title, scene, count) {
  const { firstLabel: first, labelNames } = scene;
  const ticks = labelNames && [0, count - 1].map((label) => [first + label, labelName(scene, label)]);
  return { title, isWhole: true, range: [first - 0.5, first + count - 0.5], ticks: ticks || undefined };
}

const isSmall = ({ states, kind, shape }) => Boolean(states) || Math.max(...shape) <= FEW_LABELS[kind];

/** The costs in numbers: an edge's two tables, or one row for each label of a node or cheap joint state of a cluster. */
export function costTables(inspection, { scene, geometry }) {
  if (!inspection?.arrays.original || !isSmall(inspection)) return null;
  const { arrays, states, shape, labels, minimiser, decodedState, kind, nodes } = inspection;
  const flat = (entry) => (kind === "edge" ? entry[0] * shape[1] + entry[1] : entry[0]);
  const [taken, least] = states ? [decodedState, 0] : [labels, minimiser].map(flat);
  const write = alike([...arrays.original, ...arrays.reparameterised], kind === "edge" && shape[1] > 3 ? 2 : 4);
  const cell = (key, index) => {
    const [cost, [low, high]] = [arrays[key][index], ends(arrays[key])];
    const marks = [index === taken && ".taken", key !== "original" && cost <= arrays[key][least] + 1e-9 && ".least"];
    const style = `--part: ${Math.min((cost - low) / Math.max(high - low, 1e-3), 1) || 0}`;
    return h(`td${marks.filter(Boolean).join("")}`, { style }, write(cost));
  };
  const table = (caption, headings, names, cells) =>
    h(
      "table",
      {},
      caption && h("caption", {}, caption),
      h(
        "tr",
        {},
        headings.map((text) => h("th", {}, text)),
      ),
      names.map((name, row) => h("tr", {}, h("th", { scope: "row" }, name), cells(row))),
    );
  const [rows, columns] = shape
    .slice(0, 2)
    .map((length) => Array.from({ length }, (_, label) => labelName(scene, label)));
  const tables =
    kind === "edge"
      ? TABLES.map(([key, title]) =>
          table(title, [capitalised(scene.labelName), ...columns], rows, (row) =>
            columns.map((_, column) => cell(key, flat([row, column]))),
          ),
        )
      : table(
          null,
          [states ? "Cheapest labels" : "Label", ...TABLES.map(([, title]) => title)],
          states?.map((state) => state.map((label) => labelName(scene, label)).join(", ")) ?? rows,
          (row) => TABLES.map(([key]) => cell(key, row)),
        );
  const sides =
    kind === "edge"
      ? `Rows are for ${geometry.nodeWord.toLowerCase()} ${geometry.name(nodes[0])}, and columns for ${geometry.name(nodes[1])}. `
      : "";
  return h("div.tables", {}, tables, h("p", {}, `${sides}The labelling's cost is boxed, and the least is underlined.`));
}

/** A node's labels, as two rows of bars. */
function bars({ arrays, labels, minimiser }, scene) {
  const x = labelAxis("Labels: cost above the least", scene, arrays.original.length);
  const panes = TABLES.map(([key, name], row) => {
    // Only differences matter here, and they may be tiny beside the constant that all entries share.
    const [costs, [low]] = [Array.from(arrays[key]), ends(arrays[key])];
    const [places, y] = [costs.map((_, index) => scene.firstLabel + index), costs.map((cost) => cost - low)];
    const tip = (index) => `${labelName(scene, index)}: ${reading(costs[index])}`;
    const colour = row ? scene.colours.bound : scene.colours.branch;
    const marks = row ? pointers(scene, ...[labels, minimiser].map(([index]) => [places[index], y[index]])) : [];
    return {
      x,
      y: { title: row ? "Reparam." : name, fromZero: true },
      marks: [{ kind: "bars", x: places, y, width: 0.8, colour, tip }, ...marks],
    };
  });
  return { panes };
}

/** The first row lies at the bottom, and a forbidden entry is left clear. */
function imageOf(costs, rows, columns, stops) {
  const [[low, high], shades, image] = [ends(costs), ramp(stops), new ImageData(columns, rows)];
  const pixels = new Uint32Array(image.data.buffer);
  costs.forEach((cost, at) => {
    const place = (rows - 1 - Math.floor(at / columns)) * columns + (at % columns);
    if (Number.isFinite(cost)) pixels[place] = shades[Math.round((255 * (cost - low)) / (high - low || 1))];
  });
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/** An edge's two tables side by side. */
function heatmaps({ arrays, shape: [rows, columns], labels, minimiser, nodes }, scene, geometry) {
  const [first, stops] = [scene.firstLabel, scene.ramps.doubt.toReversed()];
  const marks = pointers(scene, ...[labels, minimiser].map((pair) => pair.toReversed().map((label) => first + label)));
  const panes = TABLES.map(([key, name], side) => {
    const [x, y] = [
      labelAxis(name, scene, columns),
      labelAxis(side ? "" : `Label of ${geometry.name(nodes[0])}`, scene, rows),
    ];
    const tip = ([across, up]) => {
      const [row, column] = [Math.floor(up * rows), Math.floor(across * columns)];
      return `Labels ${labelName(scene, row)}, ${labelName(scene, column)}: ${reading(arrays[key][row * columns + column])}`;
    };
    const cells = { kind: "cells", x: x.range, y: y.range, image: imageOf(arrays[key], rows, columns, stops), tip };
    return { x, y, marks: [cells, ...(side ? marks : [])] };
  });
  const scales = TABLES.map(([key]) => colourBar("", stops, ends(arrays[key]).map(alike(ends(arrays[key]), 2))));
  return { panes, isBeside: true, keys: [...marks.map(keyOf), h("div.scales", {}, scales)] };
}

export const hasCostsFigure = (inspection) => Boolean(inspection?.arrays.original) && !isSmall(inspection);

/** @returns {any} */
export function costsFigure({ inspection, scene, geometry }) {
  if (!hasCostsFigure(inspection)) return null;
  return inspection.kind === "edge" ? heatmaps(inspection, scene, geometry) : bars(inspection, scene);
}

/** @returns {import("./plots.js").Figure} */
export function pastFigure({ inspection, scene }) {
  const past = inspection?.arrays.past;
  if (!past) return null;
  const x = Array.from(past.subarray(0, past.length / 2));
  const y = Array.from(past.subarray(past.length / 2), (gap) => Math.max(gap, SMALLEST_GAP));
  const name = { node: "Share", edge: "Gap" }[inspection.kind] ?? "Gap within";
  /** @type {import("./plots.js").Mark[]} */
  const marks = [{ kind: "line", name, x, y, colour: scene.colours.gap }];
  return { panes: [{ x: { title: "Step", isWhole: true }, y: { title: name, isLog: true }, marks }], keys: [] };
}
