// The inspector's data in a saved page, which has no solver: the exact tables stored for the largest gaps, or else the
// gaps in the frames.
import { Geometry } from "./geometry.js";
import { GAPS } from "./packing.js";

const MOST_NODES = 64;

const indexOfScope = (scopes, nodes) =>
  Array.from({ length: scopes.length }).findIndex(
    (_, index) => scopes.at(index).length === nodes.length && scopes.at(index).every((node) => nodes.includes(node)),
  );

/** The nodes, edges, factors and clusters of one frame that lie within these nodes, with their gaps. */
function termsIn(scene, frame, against, nodes, edges) {
  const [geometry, gapOf] = [
    new Geometry(scene, frame),
    (kind, index) => GAPS[frame.arrays[`${against}.${kind}`][index]],
  ];
  const sets = (kind) => {
    const scopes = geometry.scopes(`${kind}s`);
    const inside = [...Array(scopes.length).keys()].filter((index) =>
      scopes.at(index).every((node) => nodes.includes(node)),
    );
    return inside.map((index) => ({ nodes: [...scopes.at(index)], gap: gapOf(kind, index) }));
  };
  const pairs = edges.map((edge) => ({ nodes: geometry.ends(edge), gap: gapOf("edge", edge) }));
  if (nodes.length === 2) return pairs;
  return [
    ...nodes.map((node) => ({ nodes: [node], gap: gapOf("node", node) })),
    ...pairs,
    ...sets("factor"),
    ...sets("cluster"),
  ];
}

/** The inspection of these ascending nodes in one frame of a reel. */
export function recollect({ scene, frames, spots }, index, nodes, asked) {
  const [frame, isNode] = [frames[index], nodes.length === 1];
  const { step, arrays } = frame;
  if (nodes.length > MOST_NODES)
    return { kind: "refused", step, nodes, note: `Select at most ${MOST_NODES} nodes.`, arrays: {} };
  const referenceOf = (each) =>
    each.arrays[`${asked}.labels`] && (asked === "given" || !scene.settled[each.status]) ? asked : "best";
  const [against, geometry] = [referenceOf(frame), new Geometry(scene, frame)];
  const edges = [...new Set(isNode ? [] : nodes.flatMap((node) => geometry.edgesAt(node)))].filter((edge) =>
    geometry.ends(edge).every((end) => nodes.includes(end)),
  );
  // The edges that a solver adds are numbered anew in each frame, so the past leaves them out.
  const own = edges.filter((edge) => 2 * edge < scene.arrays.ends.length);
  const gapIn = (each, among = own) =>
    isNode
      ? GAPS[each.arrays[`${referenceOf(each)}.share`][nodes[0]]]
      : termsIn(scene, each, referenceOf(each), nodes, among).reduce((sum, { gap }) => sum + gap, 0);
  const past = Float64Array.from([...frames.map((each) => each.step), ...frames.map((each) => gapIn(each))]);

  const kept = spots[index];
  const rank = kept.spots.findIndex((spot) => `${spot.nodes}` === `${nodes}` && spot.against === against);
  if (rank >= 0) {
    const [original, reparameterised] = ["original", "reparameterised"].map((name) => kept.arrays[`${rank}.${name}`]);
    return { ...kept.spots[rank], arrays: { original, reparameterised, past } };
  }
  const [candidate, cluster, factor] = ["candidates", "clusters", "factors"].map((name) =>
    indexOfScope(geometry.scopes(name), nodes),
  );
  const isRanked = candidate >= 0 && frame.method !== "semidefinite";
  const kind = isNode
    ? "node"
    : nodes.length === 2 && edges.length
      ? "edge"
      : factor >= 0
        ? "factor"
        : cluster >= 0
          ? "cluster"
          : isRanked
            ? "candidate"
            : "set";
  return {
    kind,
    step,
    nodes,
    labels: nodes.map((node) => arrays[`${against}.labels`][node]),
    facts: [
      [isNode ? "Share of the gap" : kind === "edge" ? "Local gap" : "Gap within", gapIn(frame, edges)],
      isNode && ["Its own gap", GAPS[arrays[`${against}.node`][nodes[0]]]],
      isRanked && ["Sontag's score", GAPS[arrays["candidates.sontag"][candidate]]],
    ].filter(Boolean),
    terms: nodes.length > 2 && termsIn(scene, frame, against, nodes, edges),
    note: "A saved page rounds gaps to three digits, and has tables of costs only for its hot spots.",
    arrays: { past },
  };
}
