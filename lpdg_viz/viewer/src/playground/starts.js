// @ts-check
// The models that a student can start from.
import { coupling, STRENGTH } from "./model.js";
import { seeded, sides } from "./pursuit.js";
/** @import { Model } from "./model.js" */

/**
 * A model with two labels. Each node has its place and the cost of label 1, and each edge its ends and its strength.
 * @param {string} title @param {number[]} size @param {number[][]} nodes @param {number[][]} edges @returns {Model}
 */
export const binary = (title, size, nodes, edges) => ({
  title,
  size,
  nodes: nodes.map(([x, y, cost]) => ({ at: [x, y], costs: [Math.max(-cost, 0), Math.max(cost, 0)] })),
  edges: edges
    .map(([first, second, strength]) => ({ ends: [first, second], costs: coupling([2, 2], strength) }))
    .sort(({ ends: a }, { ends: b }) => a[0] - b[0] || a[1] - b[1]),
});

/** Nodes on a circle, each joined to the next. @param {string} title @param {number[]} costs @param {number[]} strengths */
export function ring(title, costs, strengths) {
  const place = (cost, node) => {
    const angle = (2 * Math.PI * (node + (costs.length % 2 ? 0 : 0.5))) / costs.length;
    const [x, y] = [2.5 + 1.3 * Math.sin(angle), (costs.length === 3 ? 2.3 : 2) - 1.3 * Math.cos(angle)];
    return [Number(x.toFixed(2)), Number(y.toFixed(2)), cost];
  };
  return binary(
    title,
    [5, 4],
    costs.map(place),
    sides([...costs.keys()]).map((ends, edge) => [...ends, strengths[edge]]),
  );
}

/**
 * A grid, whose `steps` lead to each node's later neighbours.
 * @param {string} title @param {number[]} size @param {(x: number, y: number) => number} costAt
 * @param {(x: number, y: number, step: number[]) => number} strengthAt
 */
export function grid(
  title,
  [columns, rows],
  costAt,
  strengthAt,
  steps = [
    [1, 0],
    [0, 1],
  ],
) {
  const cells = Array.from({ length: rows * columns }, (_, node) => [node % columns, Math.floor(node / columns)]);
  const edges = cells.flatMap(([x, y], node) =>
    steps
      .filter(([across, down]) => x + across >= 0 && x + across < columns && y + down < rows)
      .map((step) => [node, node + step[0] + step[1] * columns, strengthAt(x, y, step)]),
  );
  const margin = columns < 6 ? 1 : 0.5;
  return binary(
    title,
    [columns, rows].map((count) => count + 2 * margin - 1),
    cells.map(([x, y]) => [x + margin, y + margin, costAt(x, y)]),
    edges,
  );
}

const tenths = (value) => Math.round(10 * value) / 10;

/** Most edges attract, and a few repel. A square with one of those is frustrated. */
function randomGrid(title, size, seed, repelling, largestCost) {
  const random = seeded(seed);
  return grid(
    title,
    size,
    () => tenths(largestCost * (2 * random() - 1)),
    () => tenths((1 + 2 * random()) * (random() < repelling ? -1 : 1)),
  );
}

const LETTER = ["........", ".#####..", ".##..##.", ".#####..", ".##.....", ".##.....", "........"];

/** E(x) = |Kx - y|^2 + a cost of borders, less a constant. The blur K sums each square of four pixels. */
function blurred() {
  const [columns, rows, random] = [LETTER[0].length, LETTER.length, seeded(3)];
  const corners = [
    [0, 0],
    [1, 0],
    [0, 1],
    [1, 1],
  ];
  const ink = (x, y) => Number(LETTER[y]?.[x] === "#");
  // Entry [y][x] is of the square whose lower right pixel is (x, y).
  const seen = Array.from({ length: rows + 1 }, (_, y) =>
    Array.from({ length: columns + 1 }, (_, x) =>
      corners.reduce((total, [a, b]) => total + ink(x - a, y - b), 1.2 * (random() - 0.5)),
    ),
  );
  const over = (x, y) => corners.reduce((total, [a, b]) => total + seen[y + b][x + a], 0);
  // Two pixels that share n squares pay 2n x_i x_j, which is n (x_i + x_j) and a repulsion of n.
  const shared = (/** @type {number[]} */ [across, down]) => (across && down ? 1 : 2);
  const steps = [
    [1, 0],
    [-1, 1],
    [0, 1],
    [1, 1],
  ];
  const isInside = (x, y) => x >= 0 && x < columns && y >= 0 && y < rows;
  const near = (x, y) =>
    steps.flatMap((step) =>
      [1, -1].map((sign) => shared(step) * Number(isInside(x + sign * step[0], y + sign * step[1]))),
    );
  const costAt = (x, y) => tenths(4 - 2 * over(x, y) + near(x, y).reduce((a, b) => a + b));
  const model = grid(
    "A blurred letter",
    [columns, rows],
    costAt,
    (x, y, step) => (shared(step) > 1 ? 0.4 : 0) - shared(step),
    steps,
  );
  return {
    ...model,
    picture: model.nodes.map(({ at: [x, y] }) => Math.round(16 * Math.min(Math.max(over(x - 0.5, y - 0.5), 0), 15.9))),
  };
}

/** @type {Record<string, () => Model>} */
export const STARTS = {
  Triangle: () => ring("A frustrated triangle", [1, 2, 3], [-4, -4, -4]),
  Ring: () => ring("A ring with one repelling edge", [0.3, 0, -0.2, 0, 0.1, 0], [-STRENGTH, 2, 3, 2, 3, 2]),
  "Small grid": () => randomGrid("A small grid", [5, 4], 1, 0.25, 1),
  "Large grid": () => randomGrid("A grid of 12 by 12", [12, 12], 3, 0.06, 2),
  "Blurred picture": blurred,
};
