// @ts-check
// What the viewer is told of the playground's run, in the blocks that lpdg_viz/figures makes of a Python solver's.
import { counted, number } from "../dom.js";
import { codeOf } from "../packing.js";
import { keyOf } from "./cycles.js";
import { labelCount, Refusal, shapeOf, strengthOf } from "./model.js";
import { entryOf, least, ranked, sum } from "./pursuit.js";
/** @import { Model } from "./model.js" */
/** @import { Moment, Run } from "./run.js" */

const TINY_MODEL = 40; // nodes
const [LISTED, RESCORED, STATES_SHOWN] = [2000, 100, 10];
const codes = (gaps) => Uint16Array.from(gaps, codeOf);
const labelsOf = ({ pursuit }, against) => (against === "decoded" ? pursuit.theta.decode() : pursuit.best);

function scopes(name, regions) {
  const starts = [0];
  for (const { nodes } of regions) starts.push(starts.at(-1) + nodes.length);
  return {
    [`${name}.starts`]: Int32Array.from(starts),
    [`${name}.nodes`]: Int32Array.from(regions.flatMap(({ nodes }) => nodes)),
    [`${name}.cycle`]: new Uint8Array(regions.length).fill(1),
  };
}

/** The largest cost that a model's tables charge above their least, as a scale for gaps and sliders. @param {Model} model */
export const spanOf = ({ nodes, edges }) =>
  Math.max(...[...nodes, ...edges].map(({ costs }) => Math.max(...costs) - least(costs))) || 1;

/** @param {any} looks From lpdg_viz/exports/playground.py. @param {Model} model */
export function sceneOf(looks, model) {
  const { title, size, nodes, edges, picture } = model;
  const [count, top] = [labelCount(model), 10 ** Math.ceil(Math.log10(2 * spanOf(model)))];
  const arrays = {
    positions: Float32Array.from(nodes.flatMap(({ at }) => at)),
    ends: Int32Array.from(edges.flatMap(({ ends }) => ends)),
    ...scopes("factors", []),
    ...(picture && { image: Uint8Array.from(picture) }),
  };
  return {
    ...looks.scene,
    ...(nodes.length >= TINY_MODEL && looks.larger),
    ...{ title, nodeCount: nodes.length, width: size[0], height: size[1], labelCount: count, arrays },
    sizes: picture ? { image: size } : {},
    gapRange: [top / 100, top],
    ramps: { ...looks.scene.ramps, label: looks.labelColours[Math.max(count, 2) - 2] },
    labelNames: count > 2 ? Array.from({ length: count }, (_, label) => `${label}`) : null,
  };
}

/** @param {any} looks @param {Model} model @param {Run} run @param {boolean} isAtRest Only then is Sontag's slow score shown. */
export function frameOf(looks, model, run, isAtRest) {
  const { step, pursuit, before } = run.now;
  const { theta, phase, status, sweeps, rounds, bound, energy, chosen } = pursuit;
  const [count, scored] = [theta.counts.length, pursuit.scoredGaps()];
  const candidates = ranked(pursuit.candidates, (cluster) => theta.lpdgScore(scored, cluster));
  const [listed, lpdg] = [candidates.slice(0, LISTED), candidates.map((cluster) => theta.lpdgScore(scored, cluster))];
  const strengths = model.edges.map(({ ends, costs }) => strengthOf(shapeOf(model, ends), costs));
  const arrays = {
    ...scopes("clusters", theta.clusters),
    ...scopes("candidates", listed),
    ...scopes("chosen", chosen),
    chords: new Int32Array(0),
    attracts: codes(strengths.map((strength) => (strength > 0 ? Infinity : 0))),
    repels: codes(strengths.map((strength) => (strength < 0 ? Infinity : 0))),
    "clusters.frozen": new Uint8Array(theta.clusters.length),
    "candidates.lpdg": codes(lpdg.slice(0, LISTED)),
    "candidates.sontag": codes(listed.map((each, rank) => (isAtRest && rank < RESCORED ? theta.sontagScore(each) : 0))),
  };
  const about = ["best", "decoded"].map((name, which) => {
    const labels = labelsOf(run.now, name);
    const [gaps, shares] = [theta.localGaps(labels), labels.map(() => 0)];
    theta.regions.forEach(({ nodes }, place) => nodes.forEach((node) => (shares[node] += gaps[place] / nodes.length)));
    const parts = {
      node: gaps.slice(0, count),
      edge: gaps.slice(count, count + theta.edgeCount),
      cluster: gaps.slice(count + theta.edgeCount),
    };
    for (const [part, values] of Object.entries({ ...parts, factor: [], share: shares }))
      arrays[`${name}.${part}`] = codes(values);
    arrays[`${name}.labels`] = Uint8Array.from(labels);
    arrays[`${name}.relabelled`] = Uint8Array.from(labels, (label, node) =>
      Number(label !== (before?.[which][node] ?? label)),
    );
    return [name, { energy: pursuit.model.energy(labels) }];
  });
  const frame = {
    step,
    phase,
    status,
    sweeps,
    rounds,
    bound,
    gap: Math.max(energy - bound, 0),
    verdict: looks.verdicts[status],
  };
  const counts = { openCount: candidates.length, looseCount: lpdg.filter(Boolean).length };
  return {
    ...frame,
    ...counts,
    ...Object.fromEntries(about),
    method: "clusters",
    arrays,
    sentence: sentenceOf(run, { ...frame, ...counts }),
  };
}

/** @param {Run} run */
function sentenceOf({ now, rows }, { step, phase, status, verdict, bound, gap, openCount, looseCount }) {
  const { theta, chosen, sweeps, energy, candidates } = now.pursuit;
  const [clusters, standing] = [
    counted(theta.clusters.length, "cluster"),
    `${number(bound)}, which is ${number(gap)} below the best energy`,
  ];
  if (status === "optimal")
    return `${verdict}: the bound has met the energy, ${number(energy)}, so no labelling is better. That took ${counted(sweeps, "sweep")} and ${clusters}.`;
  if (status)
    return `${verdict}. A gap of ${number(gap)} remains after ${clusters}, so the optimum lies between ${number(bound)} and ${number(energy)}.`;
  if (phase === "start") return `The solver has not begun. The lower bound starts at ${standing}. Press Play.`;
  if (phase === "add")
    return `Round ${now.rounds.length} added ${counted(chosen.length, "cluster")}, whose ${chosen.length === 1 ? "table starts" : "tables start"} as zeros.`;
  if (phase !== "score")
    return `Sweep ${number(sweeps)} raised the bound by ${number(Math.max(bound - rows[step - 1].bound, 0))} to ${standing}.`;
  const isWide = candidates.some(({ nodes }) => nodes.length > 4);
  const kinds = isWide ? " Triangles and squares have left it, so longer cycles are candidates too." : "";
  const holders = `Of ${counted(openCount, "candidate")}, ${number(looseCount)} ${looseCount === 1 ? "holds" : "hold"} part of it`;
  return `A gap of ${number(gap)} is left.${kinds} ${holders}, and the next step adds ${chosen.length || "none"}.`;
}

/** The curves and the marks of the timeline. @param {Run} run */
export function timelineOf({ rows, head, clusters }) {
  const steps = [...rows.keys()];
  const some = steps.filter((step) => step % Math.ceil(rows.length / 400) === 0 || step === head);
  const [rounds, none] = [Int32Array.from(steps.filter((step) => rows[step].phase === "add")), new Int32Array(0)];
  const curve = Float64Array.from([
    ...some,
    ...some.map((step) => rows[step].bound),
    ...some.map((step) => rows[step].energy),
  ]);
  return {
    head,
    changes: [...clusters.keys()],
    arrays: { curve, rounds, additions: rounds, eliminations: none, semidefinite: none },
  };
}

/** What the inspector shows of a node, an edge, a cluster or a candidate. @param {Moment} moment @param {number} span */
export function inspectionOf(moment, /** @type {number[]} */ nodes, /** @type {string} */ against, span) {
  const [{ theta, model, status }, { step, rounds }] = [moment.pursuit, moment];
  const labels = labelsOf(moment, status === "optimal" ? "best" : against);
  const [gaps, place] = [
    theta.localGaps(labels),
    theta.regions.findIndex((region) => keyOf(region.nodes) === `${nodes}`),
  ];
  let region;
  try {
    region = theta.regions[place] ?? moment.candidateOn(nodes);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { kind: "refused", step, nodes, reason: error.message, arrays: {} };
  }
  const [table, taken] = [place < 0 ? theta.pooled(region) : region.table, entryOf(region, labels)];
  const stateAt = (entry) => {
    const own = region.shape.map(
      (count, axis) => Math.floor(entry / region.shape.slice(axis + 1).reduce((a, b) => a * b, 1)) % count,
    );
    return nodes.map((node) => own[region.nodes.indexOf(node)]);
  };
  const common = {
    step,
    nodes,
    labels: nodes.map((node) => labels[node]),
    shape: nodes.map((node) => theta.counts[node]),
  };
  const equation = place < 0 ? undefined : { value: table[taken], least: least(table), gap: gaps[place] };
  const past = new Float64Array(0);
  if (nodes.length < 3) {
    const own = model.regions[place].table;
    const arrays = { own, original: own, reparameterised: table, past };
    return {
      ...common,
      equation,
      kind: nodes.length > 1 ? "edge" : "node",
      minimiser: stateAt(table.indexOf(least(table))),
      span,
      arrays,
    };
  }
  const cheapest = ranked([...table.keys()], (entry) => -table[entry]);
  const shown = [...new Set([...cheapest.slice(0, STATES_SHOWN), taken])];
  const [original, terms] = [model.pooled(region), [...region.nodes, ...region.children]];
  const round =
    place < 0 ? undefined : rounds.find(({ clusters }) => clusters.some((each) => keyOf(each.nodes) === `${nodes}`));
  const choice = round && {
    ...round.clusters.find((each) => keyOf(each.nodes) === `${nodes}`),
    count: round.count,
    outcome: round.outcome,
  };
  return {
    ...{
      ...common,
      equation,
      kind: place < 0 ? "candidate" : "cluster",
      ring: region.nodes,
      addedAt: round?.step,
      choice,
    },
    ...{
      lpdg: sum(terms, (term) => gaps[term]),
      sontag: theta.sontagScore(region),
      states: shown.map(stateAt),
      decodedState: shown.indexOf(taken),
    },
    terms: terms.map((term) => ({ nodes: theta.regions[term].nodes, gap: gaps[term] })),
    arrays: {
      original: Float64Array.from(shown, (entry) => original[entry]),
      reparameterised: Float64Array.from(shown, (entry) => table[entry]),
      past,
    },
  };
}
