// @ts-check
// The playground's model: its limits, the changes that a student can make, and its UAI file. Models are never modified.
import { sum, Tables } from "./pursuit.js";

/**
 * @typedef {object} Model
 * @property {string} title
 * @property {number[]} size The width and height of the board, on which neighbours lie about 1 apart.
 * @property {{at: number[], costs: number[]}[]} nodes
 * @property {{ends: number[], costs: number[]}[]} edges In ascending order, each with its table row by row.
 * @property {number[]} [picture] A grey level for each unit square of the board, row by row.
 *
 * @typedef {object} Sheet All that a link holds.
 * @property {Model} model
 * @property {(typeof import("./pursuit.js").SCORES)[number]} score
 * @property {number} batch
 * @property {boolean} isPaper Whether to decode only as the paper does.
 * @property {boolean} goesOn Whether an edit is solved to the end, and not only to the first scoring.
 * @property {[number, number[]][]} clusters The student's own, each after its step.
 * @property {number} step
 * @property {string} challenge
 */

// lpdg_viz/exports/playground.py refuses a lecturer's model by the same limits.
export const LIMITS = { nodes: 400, labels: 8, edges: 2000, cost: 1e6, title: 200 };
export const STRENGTH = 2; // of a new edge

/** An error whose message is meant for the user. */
export class Refusal extends Error {}

export function demand(condition, words) {
  if (!condition) throw new Refusal(words);
}

const isList = (values, length, isRight) => Array.isArray(values) && values.length === length && values.every(isRight);
const isCost = (cost) => typeof cost === "number" && Math.abs(cost) <= LIMITS.cost;
const byEnds = ({ ends: a }, { ends: b }) => a[0] - b[0] || a[1] - b[1];

/** Return a model if it is sound and within the limits. It may come from a link. @param {Model} model */
export function checked(model) {
  const { title, size, nodes, edges, picture } = model;
  const costs = "a cost must be a number from −1,000,000 to 1,000,000";
  demand(typeof title === "string" && title.length <= LIMITS.title, `a title has at most ${LIMITS.title} characters`);
  demand(
    isList(size, 2, (side) => Number.isInteger(side) && side >= 1 && side <= 1000),
    "the board has no proper size",
  );
  demand(nodes.length > 0 && nodes.length <= LIMITS.nodes, `the playground takes from 1 to ${LIMITS.nodes} nodes`);
  demand(edges.length <= LIMITS.edges, "the playground takes at most 2,000 edges");
  for (const { at, costs: own } of nodes) {
    demand(
      isList(at, 2, (value, axis) => Number.isFinite(value) && value >= 0 && value <= size[axis]),
      "a node must lie on the board",
    );
    demand(own.length > 0 && own.length <= LIMITS.labels, `the playground takes at most ${LIMITS.labels} labels`);
    demand(isList(own, own.length, isCost), costs);
  }
  edges.forEach((edge, index) => {
    const isEdge =
      isList(edge.ends, 2, (node) => Number.isInteger(node) && node in nodes) && edge.ends[0] < edge.ends[1];
    demand(isEdge && (!index || byEnds(edges[index - 1], edge) < 0), "an edge must join two nodes, once");
    demand(
      isList(
        edge.costs,
        shapeOf(model, edge.ends).reduce((a, b) => a * b),
        isCost,
      ),
      costs,
    );
  });
  demand(!picture || isList(picture, size[0] * size[1], Number.isFinite), "the picture does not fit the board");
  return model;
}

/** @param {Model} model @param {number[]} nodes */
export const shapeOf = (model, nodes) => nodes.map((node) => model.nodes[node].costs.length);

/** @param {Model} model */
export const tablesOf = ({ nodes, edges }) =>
  new Tables(
    nodes.map(({ costs }) => costs),
    edges,
  );

/** @param {Model} model */
export const labelCount = ({ nodes }) => Math.max(...nodes.map(({ costs }) => costs.length));

/**
 * The table of an edge that charges `strength` for different labels or, if that is negative, for equal ones.
 * @param {number[]} shape @param {number} strength
 */
export const coupling = ([rows, columns], strength) =>
  Array.from({ length: rows * columns }, (_, at) =>
    Math.max(Math.floor(at / columns) === at % columns ? -strength : strength, 0),
  );

/** How much more an edge's different labels cost than its equal ones, on average. */
export function strengthOf(/** @type {number[]} */ [, columns], /** @type {number[]} */ costs) {
  const mean = (isEqual) => {
    const some = costs.filter((_, at) => (Math.floor(at / columns) === at % columns) === isEqual);
    return sum(some, (cost) => cost / some.length);
  };
  return costs.length > 1 ? mean(false) - mean(true) : 0;
}

/** Give a node or an edge these costs. An edge is added if it is missing. @param {Model} model @returns {Model} */
export function withCosts(model, /** @type {number[]} */ nodes, /** @type {number[]} */ costs) {
  if (nodes.length === 1) return { ...model, nodes: model.nodes.with(nodes[0], { ...model.nodes[nodes[0]], costs }) };
  const others = model.edges.filter(({ ends }) => `${ends}` !== `${nodes}`);
  return { ...model, edges: [...others, { ends: nodes, costs }].sort(byEnds) };
}

/** Make an edge attract (a sign of 1) or repel (-1), as strongly as it did either. @param {Model} model */
export function withCoupling(model, /** @type {number[]} */ nodes, /** @type {number} */ sign) {
  const [shape, old] = [shapeOf(model, nodes), model.edges.find(({ ends }) => `${ends}` === `${nodes}`)];
  const strength = Number(Math.abs(old ? strengthOf(shape, old.costs) : 0).toPrecision(6)) || STRENGTH;
  return withCosts(model, nodes, coupling(shape, sign * strength));
}

/** @param {Model} model @param {number[]} at @returns {Model} */
export function withNode(model, at) {
  demand(
    model.nodes.every((node) => Math.hypot(node.at[0] - at[0], node.at[1] - at[1]) > 0.45),
    "that is too near another node",
  );
  const node = { at: at.map((value) => Math.round(20 * value) / 20), costs: Array(labelCount(model)).fill(0) };
  return { ...model, nodes: [...model.nodes, node] };
}

/** Remove an edge, or a node with all its edges. @param {Model} model @param {number[]} nodes @returns {Model} */
export function without(model, nodes) {
  const edges = model.edges.filter(({ ends }) => !nodes.every((node) => ends.includes(node)));
  if (nodes.length > 1) return { ...model, edges };
  const renumbered = edges.map(({ ends, costs }) => ({ ends: ends.map((end) => end - Number(end > nodes[0])), costs }));
  return { ...model, nodes: model.nodes.toSpliced(nodes[0], 1), edges: renumbered };
}

/** Give every node this many labels. Old costs stay, and a new label gets each edge's usual ones. @param {Model} model */
export function withLabels(model, /** @type {number} */ count) {
  const nodes = model.nodes.map(({ at, costs }) => ({
    at,
    costs: Array.from({ length: count }, (_, label) => costs[label] ?? 0),
  }));
  const edges = model.edges.map(({ ends, costs }) => {
    const [rows, columns] = shapeOf(model, ends);
    const kept = (usual, at) =>
      at < rows * count && at % count < columns ? costs[Math.floor(at / count) * columns + (at % count)] : usual;
    return {
      ends,
      costs: coupling([count, count], Number(strengthOf([rows, columns], costs).toPrecision(6))).map(kept),
    };
  });
  return { ...model, nodes, edges };
}

/** The model in the UAI format, with potentials exp(-cost) or with their logarithms. @param {Model} model */
export function uaiOf({ nodes, edges }, /** @type {boolean} */ isLogarithmic) {
  const tables = [...nodes, ...edges].map(({ costs }) => costs);
  demand(
    isLogarithmic || tables.flat().every((cost) => Math.abs(cost) < 700),
    "A cost is too large for potentials. Download the logarithms.",
  );
  const scopes = [...nodes.map((_, node) => `1 ${node}`), ...edges.map(({ ends }) => `2 ${ends.join(" ")}`)];
  const written = tables.map(
    (costs) => `\n${costs.length}\n${costs.map((cost) => (isLogarithmic ? 0 - cost : Math.exp(-cost))).join(" ")}`,
  );
  return [
    "MARKOV",
    nodes.length,
    nodes.map(({ costs }) => costs.length).join(" "),
    scopes.length,
    ...scopes,
    ...written,
    "",
  ].join("\n");
}
