// @ts-check
// A run of cluster pursuit that can be rewound, takes clusters from the user, and turns to longer cycles in the end.
import { cycleThrough, keyOf, longCycles, MOST_STATES, shortCycles, statesOf } from "./cycles.js";
import { Refusal, tablesOf } from "./model.js";
import { entryOf, least, Pursuit, ranked, TOLERANCE } from "./pursuit.js";
/** @import { Nodes, Tables } from "./pursuit.js" */

const CHECKPOINT_ENTRIES = 2 ** 23; // of all copies of the tables together
const MOST_ENTRIES = 2 ** 20; // of the clusters' tables, past which a sweep would hold the page up
const PATIENCE = 12; // rounds in a row that may gain nothing
const MOST_LONG_CYCLES = 200;
export const MOST_STEPS = 20_000;

/**
 * Label the nodes in turn, each given the earlier ones, and then improve them one at a time. The paper's decoding
 * fails wherever two labellings tie, which they often do in a model that was made by hand.
 * @param {Tables} theta @param {Tables} model
 */
function decodeInTurn(theta, model) {
  const labels = theta.counts.map(() => 0);
  const relabel = (/** @type {Tables} */ tables, /** @type {boolean} */ isFirst) => {
    const around = labels.map(() => /** @type {typeof tables.regions} */ ([]));
    for (const region of tables.regions)
      for (const node of isFirst ? [Math.max(...region.nodes)] : region.nodes) around[node].push(region);
    around.forEach((regions, node) => {
      let [best, lowest] = [0, Infinity];
      for (labels[node] = 0; labels[node] < theta.counts[node]; labels[node]++) {
        let cost = 0;
        for (const region of regions) cost += region.table[entryOf(region, labels)];
        if (cost < lowest - 1e-9) [best, lowest] = [labels[node], cost];
      }
      labels[node] = best;
    });
  };
  relabel(theta, true);
  relabel(model, false);
  return labels;
}

/** Where a run stands after one step. */
export class Moment {
  step = 0;
  /** The rounds in a row that have gained nothing. */
  failures = 0;
  /** What each round did. @type {any[]} */
  rounds = [];
  /** The best and the decoded labelling when the latest round began. @type {number[][]} */
  before = null;

  /** @param {Pursuit} pursuit */
  constructor(pursuit) {
    this.pursuit = pursuit;
  }

  /** @returns {Moment} */
  copy() {
    return Object.assign(new Moment(null), this, { pursuit: this.pursuit.copy() });
  }

  get entries() {
    return this.pursuit.theta.clusters.reduce((total, { table }) => total + table.length, 0);
  }

  /** Return the cluster that could be added on these nodes, or refuse with the reason. @param {Nodes} nodes */
  candidateOn(nodes) {
    const { theta, candidates, status } = this.pursuit;
    const isSame = (cluster) => keyOf(cluster.nodes) === keyOf(nodes);
    if (status === "optimal")
      throw new Refusal("the run is over and needs no further cluster; go back to an earlier step");
    if (theta.clusters.some(isSame)) throw new Refusal("it has been added already");
    if (statesOf(theta, nodes) > Math.min(MOST_STATES, MOST_ENTRIES - this.entries))
      throw new Refusal("its table would be too large for this page");
    const cycle = cycleThrough(theta, nodes);
    if (!cycle) throw new Refusal("no cycle of edges passes through exactly these nodes");
    return candidates.find(isSame) ?? theta.region(cycle);
  }

  /** Take the next step, which adds the cluster on these nodes if any are given. @param {Nodes} [nodes] */
  advance(nodes) {
    const { pursuit } = this;
    if (nodes) {
      const chosen = [this.candidateOn(nodes)];
      this.#endRound();
      Object.assign(pursuit, { chosen, nextPhase: "add", status: null });
    }
    if (pursuit.nextPhase === "add") this.#beginRound(Boolean(nodes));
    pursuit.step();
    this.step++;
    if (pursuit.phase === "tighten" && (pursuit.status || pursuit.nextPhase === "score")) this.#endRound();
    if (pursuit.status === "optimal") return;
    if (pursuit.status || (pursuit.nextPhase === "score" && !pursuit.candidates.length)) this.#widen();
    if (this.step >= MOST_STEPS || (pursuit.nextPhase === "score" && this.entries > MOST_ENTRIES))
      pursuit.status = "exhausted";
  }

  #beginRound(isByHand) {
    const [{ theta, chosen, bound, best }, gaps] = [this.pursuit, this.pursuit.scoredGaps()];
    const clusters = chosen.map((each) => ({
      nodes: each.nodes,
      lpdg: theta.lpdgScore(gaps, each),
      sontag: theta.sontagScore(each),
    }));
    const round = {
      number: this.rounds.length + 1,
      step: this.step + 1,
      count: chosen.length,
      clusters,
      bound,
      isByHand,
    };
    [this.rounds, this.before] = [
      [...this.rounds, round],
      [best, theta.decode()],
    ];
  }

  #endRound() {
    const [round, { theta, bound, best, options }] = [this.rounds.at(-1), this.pursuit];
    if (!round || round.outcome) return;
    const counts = [best, theta.decode()].map(
      (labels, which) => labels.filter((label, node) => label !== this.before[which][node]).length,
    );
    const outcome = {
      lastStep: this.step,
      gain: Math.max(bound - round.bound, 0),
      changed: { best: counts[0], decoded: counts[1] },
    };
    this.rounds = this.rounds.with(-1, { ...round, outcome });
    this.failures = outcome.gain > options.tolerance ? 0 : this.failures + 1;
  }

  /** The paper would stop here. Offer longer cycles through the gaps too, and go on while that may still help. */
  #widen() {
    const { pursuit } = this;
    const [{ theta, candidates }, gaps] = [pursuit, pursuit.scoredGaps()];
    const loose = ranked(
      [...gaps.keys()].filter((place) => gaps[place] > pursuit.options.tolerance),
      (place) => gaps[place],
    );
    const known = new Set([...candidates, ...theta.clusters].map(({ nodes }) => keyOf(nodes)));
    const starts = [...new Set(loose.map((place) => theta.regions[place].nodes[0]))];
    const cycles = longCycles(theta, starts, MOST_LONG_CYCLES).filter((nodes) => !known.has(keyOf(nodes)));
    pursuit.candidates = [...candidates, ...cycles.map((nodes) => theta.region(nodes))];
    const hasHope = pursuit.candidates.length ? this.failures < PATIENCE : !this.failures;
    pursuit.status = hasHope ? null : pursuit.candidates.length ? "stalled" : "exhausted";
  }
}

export class Run {
  /** The phase, the bound and the best energy of each step so far. */
  rows = [];
  /** @type {Moment[]} */
  #checkpoints = [];
  #every = 25;

  /** @param {import("./model.js").Sheet} sheet */
  constructor({ model, score, batch, isPaper, clusters }) {
    const tables = tablesOf(model);
    // As in the Python solver, the gap that counts as closed shrinks with the costs.
    const range = Math.max(...tables.regions.map(({ table }) => Math.max(...table) - least(table)));
    const options = { score, batch, tolerance: TOLERANCE * Math.min(range, 1), decoder: isPaper ? null : decodeInTurn };
    /** The user's clusters, by the step that they follow. */
    this.clusters = new Map(clusters);
    this.now = new Moment(new Pursuit(tables, shortCycles(tables), options));
    this.#note();
  }

  get head() {
    return this.rows.length - 1;
  }

  get hasEnded() {
    return Boolean(this.now.pursuit.status) && !this.clusters.has(this.now.step);
  }

  advance() {
    const { step } = this.now;
    try {
      this.now.advance(this.clusters.get(step));
    } catch (error) {
      this.clusters.delete(step);
      throw error;
    }
    if (this.now.step > this.head) this.#note();
  }

  #note() {
    const { step, pursuit } = this.now;
    this.rows.push({ phase: pursuit.phase, bound: pursuit.bound, energy: pursuit.energy });
    if (step % this.#every) return;
    this.#checkpoints.push(this.now.copy());
    const entries = pursuit.theta.regions.reduce((total, { table }) => total + table.length + 40, 0);
    if (entries * this.#checkpoints.length < CHECKPOINT_ENTRIES) return;
    this.#every *= 2;
    this.#checkpoints = this.#checkpoints.filter((each) => each.step % this.#every === 0);
  }

  /** Go to the latest kept step that is not after this one, unless the run is nearer already. */
  approach(/** @type {number} */ step) {
    const kept = this.#checkpoints.findLast((each) => each.step <= step);
    if (this.now.step > step || this.now.step < kept.step) this.now = kept.copy();
  }

  /** Make the cluster on these nodes the next step, in place of all later ones. @param {Nodes} nodes */
  add(nodes) {
    const { step } = this.now;
    this.now.candidateOn(nodes);
    this.clusters = new Map([...[...this.clusters].filter(([at]) => at < step), [step, nodes]]);
    this.rows.length = step + 1;
    this.#checkpoints = this.#checkpoints.filter((each) => each.step <= step);
  }
}
