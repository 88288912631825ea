// The inspector's figures: a region's costs before and after reparameterisation, and its gap over time.
import { SMALLEST_GAP } from "./chart.js";
import { h, number } from "./dom.js";
import { colourBar } from "./legend.js";
import { ramp } from "./colours.js";
import { keyOf } from "./plots.js";
import { reading } from "./scales.js";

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

const labelAxis = (title, first, count) => ({ title, isWhole: true, range: [first - 0.5, first + count - 0.5] });

/** A node's labels, or a cluster's cheapest joint states, as two rows of bars. */
function bars({ arrays, states, labels, minimiser, decodedState, kind }, scene) {
  const [decoded, least] = states ? [decodedState, 0] : [labels[0], minimiser[0]];
  const first = states ? 0 : scene.firstLabel;
  const names = states?.map((state) =>
    state.map((label) => label + scene.firstLabel).join(scene.labelCount > 2 ? " " : ""),
  );
  const title = `${kind === "node" ? "Labels" : "Cheapest joint states"}: cost above the least`;
  const x = { ...labelAxis(title, first, arrays.original.length), ticks: names && [...names.entries()] };
  const panes = TABLES.map(([key, name], row) => {
    // Only differences matter here, and they may be tiny beside the constant that all entries share.
    const [costs, [low]] = [Array.from(arrays[key]), ends(arrays[key])];
    const [places, y] = [costs.map((_, index) => first + index), costs.map((cost) => cost - low)];
    const tip = (index) => `${names?.[index] ?? places[index]}: ${reading(costs[index])}`;
    const colour = row ? scene.colours.bound : scene.colours.branch;
    const marks = row ? pointers(scene, ...[decoded, least].map((index) => [places[index], y[index]])) : [];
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
      labelAxis(name, first, columns),
      labelAxis(side ? "" : `Label of ${geometry.name(nodes[0])}`, first, rows),
    ];
    const tip = ([across, up]) => {
      const [row, column] = [Math.floor(up * rows), Math.floor(across * columns)];
      return `Labels ${first + row}, ${first + column}: ${reading(arrays[key][row * columns + column])}`;
    };
    const cells = { kind: "cells", x: x.range, y: y.range, image: imageOf(arrays[key], rows, columns, stops), tip };
    return { x, y, marks: [cells, ...(side ? marks : [])] };
  });
  const scales = TABLES.map(([key]) =>
    colourBar(
      "",
      stops,
      ends(arrays[key]).map((cost) => number(cost, 2)),
    ),
  );
  return { panes, isBeside: true, keys: [...marks.map(keyOf), h("div.scales", {}, scales)] };
}

export function costsFigure({ inspection, scene, geometry }) {
  if (!inspection?.arrays.original) return null;
  return inspection.kind === "edge" ? heatmaps(inspection, scene, geometry) : bars(inspection, scene);
}

export function pastFigure({ inspection, scene }) {
  const past = inspection?.arrays.past;
  if (!past) return null;
  const x = Array.from(past.subarray(0, past.length / 2));
  const y = Array.from(past.subarray(past.length / 2), (gap) => Math.max(gap, SMALLEST_GAP));
  const name = { node: "Share", edge: "Gap" }[inspection.kind] ?? "Gap within";
  const marks = [{ kind: "line", name, x, y, colour: scene.colours.gap }];
  return { panes: [{ x: { title: "Step", isWhole: true }, y: { title: name, isLog: true }, marks }], keys: [] };
}
