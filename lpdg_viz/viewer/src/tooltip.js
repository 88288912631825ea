// The tooltip with the values under the pointer, which updates as the run plays.
import { capitalised, fill, h, number, rough } from "./dom.js";
import { contains, strongest } from "./geometry.js";
import { GAPS } from "./packing.js";

export function attachTooltip(panel) {
  const { store } = panel;
  const tooltip = h("div.tooltip", { hidden: "" });
  const update = () => {
    const { pointer } = store.camera;
    const rows = pointer && pointer === panel.pointer && store.frame ? describe(panel.seenAt(pointer), pointer) : [];
    tooltip.hidden = !rows.length;
    if (tooltip.hidden) return;
    fill(
      tooltip,
      rows
        .map(([name, value]) => (value === undefined ? h("b", {}, name) : [h("span", {}, name), h("span", {}, value)]))
        .flat(),
    );
    const [x, y] = panel.toScreen(pointer);
    tooltip.hidden = x < 0 || y < 0 || x > panel.width || y > panel.height;
    const left = x + 16 + tooltip.offsetWidth > panel.width ? x - 16 - tooltip.offsetWidth : x + 16;
    tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(Math.min(y + 12, panel.height - tooltip.offsetHeight), 0)}px`;
  };
  panel.element.append(tooltip);
  store.camera.on("point move", update);
  store.on("frame style", update);
}

function describe(panel, pointer) {
  const { store } = panel;
  const node = store.geometry.nodeAt(pointer, 1.5 * panel.painter.radius);
  const shown = new Set(store.visibleLayers.map(({ key }) => key));
  const hasClusters = !store.hasVectors;
  return [
    node !== null && nodeRows(store, node, shown),
    store.showsReference && edgeRows(panel, pointer, node),
    store.hasVectors && inequalityRows(store, pointer, node, shown),
    hasClusters && shown.has("clusters") && clusterRows(store, pointer, node),
    hasClusters && (shown.has("candidates") || shown.has("sontag")) && candidateRows(store, pointer, node),
  ].flatMap((rows) => rows || []);
}

const gapAt = (store, plane, index) => rough(GAPS[store.plane(plane)[index]]);

function nodeRows(store, node, shown) {
  const { scene, geometry, showsReference } = store;
  const truth = scene.arrays.truth?.[node];
  // A passing frame may lack the plane of a layer that was just switched on.
  const row = (isWanted, name, plane, words = (code) => rough(GAPS[code])) =>
    isWanted && store.plane(plane) && [name, words(store.plane(plane)[node])];
  const name = (value) => scene.labelNames?.[value] ?? number(value + scene.firstLabel, 1);
  const label = (value) => `${name(value)}${Number.isFinite(truth) ? ` (truth ${name(truth)})` : ""}`;
  const change = (code) => `${code ? (code % 2 ? "+" : "−") : ""}${rough(GAPS[code])}`;
  const residual = (code) => `${code % 255 ? "" : "beyond "}${number((code / 127.5 - 1) * scene.residualRange, 2)}`;
  return [
    [`${geometry.nodeWord} ${geometry.name(node)}`],
    row(true, capitalised(scene.labelName), "{}.labels", label),
    row(store.refined, "Once refined", scene.refinedLayer.plane, (parts) => name(parts / scene.labelParts)),
    row(shown.has("occluded"), scene.keys.occluded, "{}.occluded", (is) => (is ? "yes" : "no")),
    row(showsReference, "Share of the gap", "{}.share"),
    row(showsReference, "Node's own gap", "{}.node"),
    row(shown.has("truth"), "Share against the truth", "truth.share"),
    row(shown.has("residual"), scene.keys.residual, "{}.residual", residual),
    row(shown.has("doubt"), scene.keys.doubt, "margin"),
    row(shown.has("change"), scene.keys.change, "{}.change", change),
  ].filter(Boolean);
}

function edgeRows(panel, pointer, node) {
  const { store } = panel;
  const [{ geometry }, codes] = [store, store.plane("{}.edge")];
  const hottest = node === null ? null : geometry.edgesAt(node).sort((a, b) => codes[b] - codes[a])[0];
  const edge = geometry.nearestEdge(panel.painter.shownEdges(), pointer, Math.min(0.3, 6 / panel.scale)) ?? hottest;
  if (!(codes[edge] > 0) && geometry.cellAt(pointer) === null) return null;
  const names = geometry.ends(edge).map((end) => geometry.name(end));
  return [[`Edge ${names.join(" – ")}`], ["Gap", gapAt(store, "{}.edge", edge)]];
}

/** The first of these scopes that surrounds the pointer or, since a pixel may be too small to aim at, holds its node. */
function scopeAt(scopes, indices, pointer, node) {
  return (
    indices.find((index) => contains(scopes.outline(index), pointer)) ??
    indices.find((index) => scopes.at(index).includes(node))
  );
}

function inequalityRows(store, pointer, node, shown) {
  return [...shown]
    .flatMap((key) => store.inequalities(key))
    .flatMap(({ kind, name, indices }) => {
      const scopes = store.geometry.scopes(name);
      const index = scopeAt(scopes, indices, pointer, node);
      if (index === undefined) return [];
      const title = `Inequality on ${scopes.at(index).length} nodes`;
      if (kind === "cluster") return [[title], ["Its gap", gapAt(store, "{}.cluster", index)]];
      // The chosen ones and the candidates are the same, in the same order.
      const isRanked = index < store.plane("candidates.lpdg").length;
      return [
        [`${title}, just ${kind === "chosen" ? "added" : "found"}`],
        ...(isRanked ? [["Violation", gapAt(store, "candidates.lpdg", index)]] : []),
      ];
    });
}

function clusterRows(store, pointer, node) {
  const { geometry, frame, scene } = store;
  const find = (name) => {
    const scopes = geometry.scopes(name);
    const newest = Array.from(
      { length: Math.min(scopes.length, scene.most.clusters) },
      (_, age) => scopes.length - 1 - age,
    );
    const index = scopeAt(scopes, newest, pointer, node);
    return index === undefined ? null : { index, size: scopes.at(index).length };
  };
  const chosen = frame.phase === "score" && !frame.status && find("chosen");
  if (chosen) return [[`Cluster of ${chosen.size} nodes, just chosen`]];
  const { index, size } = find("clusters") ?? {};
  if (!size) return null;
  const title = `Cluster of ${size} nodes${frame.arrays["clusters.frozen"][index] ? ", frozen" : ""}`;
  return [[title], ...(store.showsReference ? [["Cluster's own gap", gapAt(store, "{}.cluster", index)]] : [])];
}

function candidateRows(store, pointer, node) {
  const { scene, geometry, palette } = store;
  const drawn = store.visibleLayers
    .filter(({ plane }) => plane.startsWith("candidates."))
    .flatMap(({ plane }) => strongest(store.plane(plane), scene.most.candidates, palette.faintest));
  const scopes = geometry.scopes("candidates");
  const index = scopeAt(scopes, drawn, pointer, node);
  if (index === undefined) return null;
  return [
    [`Candidate of ${scopes.at(index).length} nodes`],
    ["LPDG", gapAt(store, "candidates.lpdg", index)],
    [scene.keys.sontag, gapAt(store, "candidates.sontag", index)],
  ];
}
