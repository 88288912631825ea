// @ts-check
// Exact values of a small model with two labels, by which challenges are judged. Message passing may stop short of them.
import { sides } from "./pursuit.js";
/** @import { Nodes, Tables } from "./pursuit.js" */

const TINY = 1e-9;

/** The least energy, by trying every labelling. @param {Tables} tables */
export function optimum(tables) {
  const labelling = (code) => tables.counts.map((_, node) => (code >> node) & 1);
  return Math.min(...Array.from({ length: 2 ** tables.counts.length }, (_, code) => tables.energy(labelling(code))));
}

/**
 * The value of the LP relaxation with these clusters.
 *
 * It has a variable for each node, the probability of label 1, and one for each edge, the probability that its labels
 * differ. Round any cycle the labels differ an even number of times, and the inequalities that say so are all that a
 * cluster adds (Barahona and Mahjoub 1986). An edge and its two nodes count as a cycle, by way of a node with label 0.
 * @param {Tables} tables @param {Nodes[]} clusters
 */
export function lpValue({ regions, places }, clusters = []) {
  const costs = regions.map(() => 0);
  const cycles = clusters.map((nodes) => sides(nodes).map((ends) => places.get(`${ends}`)));
  regions.forEach(({ nodes, table: [a, b, c, d] }, place) => {
    if (nodes.length === 1) return void (costs[place] += b - a);
    costs[place] = (b + c - a - d) / 2;
    costs[nodes[0]] += (c + d - a - b) / 2;
    costs[nodes[1]] += (b + d - a - c) / 2;
    cycles.push([...nodes, place]);
  });
  const rows = [...regions.keys()].map((place) => [...costs.map((_, at) => Number(at === place)), 1]);
  for (const cycle of cycles)
    for (let odd = 0; odd < 2 ** cycle.length; odd++) {
      const row = [...costs.map(() => 0), -1];
      cycle.forEach((place, bit) => (row[costs.length] += Math.max((row[place] = (odd >> bit) & 1 ? 1 : -1), 0)));
      if (row[costs.length] % 2 === 0) rows.push(row);
    }
  return regions.reduce((total, { table }) => total + table[0], simplex(costs, rows));
}

/** The least of costs · v, where v >= 0 and each row (a, b) says a · v <= b, with b >= 0. Bland's rule keeps it finite. */
function simplex(/** @type {number[]} */ costs, /** @type {number[][]} */ rows) {
  const [last, objective] = [costs.length, [...costs, 0]];
  const [free, basic] = [[...costs.keys()], rows.map((_, row) => last + row)];
  for (;;) {
    const [column] = [...costs.keys()].filter((at) => objective[at] < -TINY).sort((a, b) => free[a] - free[b]);
    if (column === undefined) return -objective[last];
    const ratio = (row) => rows[row][last] / rows[row][column];
    const leaving = [...rows.keys()]
      .filter((row) => rows[row][column] > TINY)
      .reduce((a, b) =>
        Math.abs(ratio(a) - ratio(b)) > TINY ? (ratio(a) < ratio(b) ? a : b) : basic[a] < basic[b] ? a : b,
      );
    const pivot = rows[leaving].map((value, at) => (at === column ? 1 : value) / rows[leaving][column]);
    for (const row of [...rows, objective].filter((each) => each[column])) {
      const factor = row[column];
      row[column] = 0;
      pivot.forEach((value, at) => (row[at] -= factor * value));
    }
    [rows[leaving], free[column], basic[leaving]] = [pivot, basic[leaving], free[column]];
  }
}
