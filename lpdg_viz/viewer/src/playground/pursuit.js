// @ts-check
// The method of Batra, Nowozin and Kohli (2011): lpdg_viz/reference.py, in JavaScript. That file explains the
// mathematics. Sums are taken in the same order here, so that both break ties alike.

/**
 * @typedef {number[]} Nodes One node, the two ascending ends of an edge, or the nodes of a cycle in order round it.
 * @typedef {object} Region
 * @property {Nodes} nodes
 * @property {number[]} shape The number of labels of each node.
 * @property {Float64Array} table Its costs, with the last node's label varying fastest.
 * @property {number[]} children The places among all regions of an edge's two nodes, or of the edges round a cluster.
 * @property {Uint8Array[]} entries For each child, the entry of its table that goes with each entry of this one.
 *
 * @typedef {"start" | "relax" | "score" | "add" | "tighten"} Phase
 * @typedef {"optimal" | "exhausted" | "stalled" | null} Status
 */

export const SCORES = /** @type {const} */ (["sontag", "crisp-sontag", "lpdg", "hybrid", "random"]);
export const TOLERANCE = 1e-4;
const ROUNDING = 1e-9;

/** @template T @param {T[]} items @param {(item: T) => number} valueOf */
export const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

/** @param {ArrayLike<number>} values */
export function least(values) {
  let found = Infinity;
  for (let at = 0; at < values.length; at++) if (values[at] < found) found = values[at];
  return found;
}

/** The place in a region's table of a labelling. @param {Region} region @param {number[]} labels */
export const entryOf = ({ nodes, shape }, labels) =>
  nodes.reduce((at, node, axis) => at * shape[axis] + labels[node], 0);

/** The pairs of neighbours round a cycle, each ascending. @param {Nodes} nodes */
export const sides = (nodes) => nodes.map((node, at) => [node, nodes[(at + 1) % nodes.length]].sort((a, b) => a - b));

/** @type {Map<string, Uint8Array>} */
const knownEntries = new Map();

/** For each entry of a table of this shape, the entry of the table over some of its axes. */
function entriesOf(/** @type {number[]} */ shape, /** @type {number[]} */ axes) {
  const key = `${shape};${axes}`;
  if (!knownEntries.has(key)) {
    const size = (from) => shape.slice(from).reduce((product, count) => product * count, 1);
    const strides = axes.map((axis) => size(axis + 1));
    const entry = (_, at) =>
      axes.reduce((place, axis, k) => place * shape[axis] + (Math.floor(at / strides[k]) % shape[axis]), 0);
    knownEntries.set(key, Uint8Array.from({ length: size(0) }, entry));
  }
  return knownEntries.get(key);
}

/** All regions with their reparameterised costs: the nodes, the edges in ascending order, and then the clusters. */
export class Tables {
  /** @param {ArrayLike<number>[]} nodes @param {{ends: Nodes, costs: ArrayLike<number>}[]} edges In ascending order. */
  constructor(nodes, edges) {
    this.counts = nodes.map(({ length }) => length);
    this.edgeCount = edges.length;
    /** The place of each edge among the regions, by its ends. */
    this.places = new Map(edges.map(({ ends }, edge) => [`${ends}`, nodes.length + edge]));
    /** @type {Region[]} */
    this.regions = [
      ...nodes.map((costs, node) => this.region([node], costs)),
      ...edges.map(({ ends, costs }) => this.region(ends, costs)),
    ];
  }

  /** Make a region, with these costs or with none yet. @param {Nodes} nodes @param {ArrayLike<number>} costs */
  region(nodes, costs = []) {
    const shape = nodes.map((node) => this.counts[node]);
    const inner = nodes.length > 2 ? sides(nodes) : nodes.length > 1 ? nodes.map((node) => [node]) : [];
    const children = inner.map((child) => (child.length > 1 ? this.places.get(`${child}`) : child[0]));
    const entries = inner.map((child) =>
      entriesOf(
        shape,
        child.map((node) => nodes.indexOf(node)),
      ),
    );
    return { nodes, shape, table: Float64Array.from(costs), children, entries };
  }

  /** @returns {Tables} */
  copy() {
    const regions = this.regions.map((region) => ({ ...region, table: region.table.slice() }));
    return Object.assign(Object.create(Tables.prototype), this, { regions });
  }

  get clusters() {
    return this.regions.slice(this.counts.length + this.edgeCount);
  }

  /** A table of zeros changes neither the bound nor any energy. @param {Region} cluster */
  add(cluster) {
    this.regions.push({ ...cluster, table: new Float64Array(cluster.entries[0].length) });
  }

  /** D = sum over A of min theta_A. */
  lowerBound() {
    return sum(this.regions, ({ table }) => least(table));
  }

  /** E(x) = sum over A of theta_A(x_A). @param {number[]} labels */
  energy(labels) {
    return sum(this.regions, (region) => region.table[entryOf(region, labels)]);
  }

  /** x_i = argmin theta_i, for each node on its own. */
  decode() {
    return this.counts.map((_, node) => this.regions[node].table.indexOf(least(this.regions[node].table)));
  }

  /** l(A) = theta_A(x_A) - min theta_A (equation 8). @param {number[]} labels */
  localGaps(labels) {
    return this.regions.map((region) => region.table[entryOf(region, labels)] - least(region.table));
  }

  /** The sum of the tables of a region's children, as one table over the region. @param {Region} region */
  pooled({ children, entries }) {
    const total = new Float64Array(entries[0].length);
    children.forEach((child, k) => {
      const [table, entry] = [this.regions[child].table, entries[k]];
      for (let at = 0; at < total.length; at++) total[at] += table[entry[at]];
    });
    return total;
  }

  /** The MPLP update: pool the children's costs, and hand each an equal share of its min-marginal. */
  update(/** @type {Region} */ region) {
    const { table: joint, children, entries } = region;
    const before = this.pooled(region);
    for (let at = 0; at < joint.length; at++) joint[at] += before[at];
    const lowest = least(joint);
    children.forEach((child, k) => {
      const [table, entry] = [this.regions[child].table.fill(Infinity), entries[k]];
      for (let at = 0; at < joint.length; at++) if (joint[at] < table[entry[at]]) table[entry[at]] = joint[at];
      for (let at = 0; at < table.length; at++) table[at] = (table[at] - lowest) / children.length;
    });
    const after = this.pooled(region);
    for (let at = 0; at < joint.length; at++) joint[at] -= after[at];
  }

  /** Update every cluster, newest first, and then every edge. */
  sweep() {
    for (const cluster of this.clusters.reverse()) this.update(cluster);
    for (let edge = 0; edge < this.edgeCount; edge++) this.update(this.regions[this.counts.length + edge]);
  }

  /** The sum of the local gaps of a cluster's nodes and edges (equation 9). @param {number[]} gaps @param {Region} cluster */
  lpdgScore(gaps, cluster) {
    const score = sum(cluster.nodes, (node) => gaps[node]) + sum(cluster.children, (edge) => gaps[edge]);
    return score > ROUNDING ? score : 0;
  }

  /** The gain in D from the cluster's first update (equation 10). @param {Region} cluster */
  sontagScore(cluster) {
    const score = least(this.pooled(cluster)) - sum(cluster.children, (edge) => least(this.regions[edge].table));
    return score > ROUNDING ? score : 0;
  }
}

/** Highest first, and ties in their old order. @template T @param {T[]} items @param {(item: T) => number} scoreOf */
export const ranked = (items, scoreOf) =>
  items
    .map((item) => ({ item, score: scoreOf(item) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);

/** Numbers from 0 to 1 that depend only on the seed: a linear congruential generator. @param {number} seed */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => ((state = (Math.imul(state, 1664525) + 1013904223) | 0) >>> 0) / 2 ** 32;
}

export const DEFAULTS = {
  score: /** @type {(typeof SCORES)[number]} */ ("hybrid"),
  batch: 20,
  topK: 60,
  firstSweeps: 1000,
  sweepsPerRound: 20,
  tolerance: TOLERANCE,
  /**
   * A second decoder, which the paper lacks. With one, clusters are scored against the best labelling so far.
   * @type {((theta: Tables, model: Tables) => number[]) | null}
   */
  decoder: null,
};

/** Algorithm 1, one step at a time. */
export class Pursuit {
  /** @type {Phase} */
  phase = "start";
  /** @type {Phase} */
  nextPhase = "relax";
  /** @type {Status} */
  status = null;
  /** The clusters of the latest round. @type {Region[]} */
  chosen = [];
  sweeps = 0;
  rounds = 0;
  sweepsInRound = 0;
  boundBeforeRound = 0;

  /** @param {Tables} model @param {Nodes[]} candidates @param {Partial<typeof DEFAULTS>} options */
  constructor(model, candidates, options = {}) {
    this.model = model;
    this.theta = model.copy();
    this.options = { ...DEFAULTS, ...options };
    this.candidates = candidates.map((nodes) => model.region(nodes));
    this.best = model.decode();
    this.energy = model.energy(this.best);
    this.bound = model.lowerBound();
  }

  /** @returns {Pursuit} */
  copy() {
    return Object.assign(Object.create(Pursuit.prototype), this, { theta: this.theta.copy() });
  }

  /** The local gaps that clusters are scored by. */
  scoredGaps() {
    return this.theta.localGaps(this.options.decoder ? this.best : this.theta.decode());
  }

  /** The best candidates under one of the five scores (line 13). */
  choose() {
    const [{ theta, candidates }, { score, batch, topK }, gaps] = [this, this.options, this.scoredGaps()];
    const withGap = candidates.filter((cluster) => theta.lpdgScore(gaps, cluster) > 0);
    const byLpdg = ranked(withGap, (cluster) => theta.lpdgScore(gaps, cluster));
    if (score === "random") return ranked(candidates, seeded(this.rounds)).slice(0, batch);
    if (score === "lpdg") return byLpdg.slice(0, batch);
    const proposed = new Set(byLpdg.slice(0, score === "hybrid" ? Math.max(topK, batch) : Infinity));
    const shortlist = score === "sontag" ? candidates : withGap.filter((cluster) => proposed.has(cluster));
    return ranked(shortlist, (cluster) => theta.sontagScore(cluster)).slice(0, batch);
  }

  step() {
    const [{ theta, options }, before] = [this, this.bound];
    this.phase = this.nextPhase;
    if (this.phase === "score") [this.chosen, this.nextPhase] = [this.choose(), "add"];
    else if (this.phase === "add") {
      for (const cluster of this.chosen) theta.add(cluster);
      this.candidates = this.candidates.filter((cluster) => !this.chosen.includes(cluster));
      [this.nextPhase, this.sweepsInRound, this.boundBeforeRound] = ["tighten", 0, before];
      this.rounds++;
    } else {
      theta.sweep();
      this.sweeps++;
      this.report();
      const isOver =
        this.phase === "relax"
          ? this.bound - before < options.tolerance || this.sweeps >= options.firstSweeps
          : ++this.sweepsInRound >= options.sweepsPerRound;
      if (isOver) this.nextPhase = "score";
      if (isOver && this.phase === "tighten" && !this.candidates.length) this.status ??= "exhausted";
      if (isOver && this.phase === "tighten" && this.bound - this.boundBeforeRound <= options.tolerance)
        this.status ??= "stalled";
    }
  }

  /** Keep the best labelling, and stop if the bound has met its energy (lines 10 to 12). */
  report() {
    const { theta, model, options } = this;
    for (const labels of [theta.decode(), ...(options.decoder ? [options.decoder(theta, model)] : [])]) {
      const energy = model.energy(labels);
      if (energy < this.energy - ROUNDING) [this.best, this.energy] = [labels, energy];
    }
    this.bound = theta.lowerBound();
    if (this.energy - this.bound <= options.tolerance) this.status = "optimal";
  }
}
