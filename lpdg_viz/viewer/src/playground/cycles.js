// @ts-check
// The cycles of a graph, which are the candidate clusters.
/** @import { Nodes, Tables } from "./pursuit.js" */

export const MOST_STATES = 2 ** 15; // of a cluster's table
const MOST_LISTED = 20_000;
const MOST_TRIES = 200_000; // of a search, so that a dense graph cannot hold the page up

/** Each node's neighbours, in ascending order. @param {Tables} tables */
export function neighboursOf({ counts, regions }) {
  const found = counts.map(() => /** @type {number[]} */ ([]));
  for (const { nodes } of regions)
    if (nodes.length === 2) nodes.forEach((node, end) => found[node].push(nodes[1 - end]));
  return found;
}

/** The number of entries in a table over these nodes. @param {Tables} tables @param {Nodes} nodes */
export const statesOf = ({ counts }, nodes) => nodes.reduce((product, node) => product * counts[node], 1);

/** All triangles, and then all squares with no diagonal, as `triplets` and `four_cycles` list them. @param {Tables} tables */
export function shortCycles(tables) {
  const around = neighboursOf(tables);
  const sets = around.map((nodes) => new Set(nodes));
  const [triangles, squares] = [/** @type {Nodes[]} */ ([]), /** @type {Nodes[]} */ ([])];
  around.forEach((near, a) => {
    for (const b of near.filter((node) => node > a)) {
      for (const c of around[b]) if (c > b && sets[a].has(c)) triangles.push([a, b, c]);
      for (const d of near.filter((node) => node > b && !sets[b].has(node) && squares.length < MOST_LISTED))
        for (const c of around[b]) if (c > a && sets[d].has(c) && !sets[a].has(c)) squares.push([a, b, c, d]);
    }
  });
  return [...triangles, ...squares].slice(0, MOST_LISTED);
}

/**
 * At most `most` cycles of five nodes or more that have no diagonal and pass through one of `starts`, shortest first.
 * @param {Tables} tables @param {number[]} starts
 */
export function longCycles(tables, starts, most = Infinity) {
  const [around, found] = [neighboursOf(tables), /** @type {Map<string, Nodes>} */ (new Map())];
  let tries = 0;
  const extend = (/** @type {Nodes} */ path, /** @type {number} */ length) => {
    for (const next of around[path.at(-1)]) {
      if (++tries > MOST_TRIES || found.size >= most) return;
      const [longer, touched] = [[...path, next], path.slice(0, -1).filter((node) => around[next].includes(node))];
      if (path.includes(next) || statesOf(tables, longer) > MOST_STATES) continue;
      if (longer.length < length && !touched.length) extend(longer, length);
      else if (longer.length === length && `${touched}` === `${path[0]}`) found.set(keyOf(longer), longer);
    }
  };
  for (let length = 5; 2 ** length <= MOST_STATES; length++) for (const start of starts) extend([start], length);
  return [...found.values()];
}

/** The same text for the same set of nodes. @param {Nodes} nodes */
export const keyOf = (nodes) => `${nodes.toSorted((a, b) => a - b)}`;

/** These nodes in an order that goes round a cycle, or null if none is found. @param {Tables} tables @param {Nodes} nodes */
export function cycleThrough(tables, nodes) {
  const around = neighboursOf(tables);
  let tries = 0;
  /** @returns {Nodes | null} */
  const extend = (/** @type {Nodes} */ path) => {
    if (path.length === nodes.length) return around[path.at(-1)].includes(path[0]) ? path : null;
    for (const next of around[path.at(-1)]) {
      const cycle = nodes.includes(next) && !path.includes(next) && ++tries < MOST_TRIES && extend([...path, next]);
      if (cycle) return cycle;
    }
    return null;
  };
  return nodes.length > 2 ? extend(nodes.slice(0, 1)) : null;
}
