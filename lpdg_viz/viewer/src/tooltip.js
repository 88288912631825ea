// The tooltip with the values under the pointer, which updates as the run plays.
import { capitalised, fill, h, number, rough } from "./dom.js";
import { drawList, isOfScopes } from "./draw_list.js";
import { contains } from "./geometry.js";
import { GAPS } from "./packing.js";
import { chosenLayers } from "./panel.js";
import { labelName } from "./tables.js";

export function attachTooltip(panel) {
  const { store } = panel;
  const tooltip = h("div.tooltip.values", { hidden: "" });
  const update = () => {
    const { pointer } = store.camera;
    const isWanted = pointer && pointer === panel.pointer && store.frame && store.isPointing;
    const groups = isWanted ? describe(panel.seenAt(pointer), pointer) : [];
    tooltip.hidden = !groups.length;
    if (tooltip.hidden) return;
    const row = ([name, value]) =>
      value === undefined ? h("b", {}, name) : [h("span", {}, name), h("span", {}, value)];
    fill(
      tooltip,
      groups.map((rows) => h("div", {}, rows.map(row))),
    );
    // It stays inside its panel, clear of the legend. In a low panel, its groups stand side by side.
    tooltip.classList.remove("beside");
    tooltip.classList.toggle("beside", tooltip.scrollHeight > panel.height);
    const [x, y] = panel.toScreen(pointer);
    tooltip.hidden = x < 0 || y < 0 || x > panel.width || y > panel.height;
    const left = x + 16 + tooltip.offsetWidth > panel.width ? x - 16 - tooltip.offsetWidth : x + 16;
    tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(Math.min(y + 12, panel.height - tooltip.offsetHeight), 0)}px`;
  };
  panel.element.append(tooltip);
  new ResizeObserver(update).observe(panel.element);
  store.camera.on("point move", update);
  store.on("frame style", update);
}

function describe(panel, pointer) {
  const { store } = panel;
  const node = store.geometry.nodeAt(pointer, 1.5 * panel.painter.radius);
  const items = drawList(store, chosenLayers(store)());
  // Of each layer's clusters, one is described.
  const scopes = new Map();
  for (const item of items.filter(({ mark }) => isOfScopes(mark))) {
    const rows = !scopes.has(item.key) && scopeRows(store, item, pointer, node);
    if (rows && ![...scopes.values()].some((other) => `${other}` === `${rows}`)) scopes.set(item.key, rows);
  }
  return [
    node !== null && nodeRows(store, node, items),
    store.showsReference && edgeRows(panel, pointer, node, items),
    ...scopes.values(),
  ].filter(Boolean);
}

/** The words for one entry of an array on this scale. */
function reading(scene, scale, code) {
  if (scale === "refined") return labelName(scene, code / scene.labelParts);
  if (scale === "change") return `${code ? (code % 2 ? "+" : "−") : ""}${rough(GAPS[code])}`;
  if (scale === "residual")
    return `${code % 255 ? "" : "beyond "}${number((code / 127.5 - 1) * scene.residualRange, 2)}`;
  return scene.ramps[scale] ? rough(GAPS[code]) : code ? "yes" : "no";
}

/** The label and the gaps are always told, and so is the value of each layer on show. */
function nodeRows(store, node, items) {
  const { scene, geometry } = store;
  const truth = scene.arrays.truth?.[node];
  const label = labelName(scene, store.plane("{}.labels")[node]);
  const always = [
    store.refined && scene.refinedLayer,
    ...scene.layers.filter(({ is_always_told: is }) => is && store.showsReference),
  ];
  const marks = new Set([...always.flatMap((layer) => layer?.marks ?? []), ...items.map(({ mark }) => mark)]);
  return [
    [`${geometry.nodeWord} ${geometry.name(node)}`],
    [capitalised(scene.labelName), `${label}${Number.isFinite(truth) ? ` (truth ${labelName(scene, truth)})` : ""}`],
    ...[...marks]
      .filter(({ shape, name, values }) => ["nodes", "rim"].includes(shape) && name && store.plane(values))
      .map(({ name, scale, values }) => [name, reading(scene, scale, store.plane(values)[node])]),
  ];
}

function edgeRows(panel, pointer, node, items) {
  const { store } = panel;
  const [{ geometry }, gaps] = [store, store.plane("{}.edge")];
  const drawn = items.filter(({ mark }) => mark.shape === "edges");
  const hottest = node === null ? null : geometry.edgesAt(node).sort((a, b) => gaps[b] - gaps[a])[0];
  const near = geometry.nearestEdge(
    drawn.flatMap(({ indices }) => indices),
    pointer,
    Math.min(0.3, 6 / panel.scale),
  );
  const edge = near ?? hottest;
  if (near === null && !(gaps[edge] > 0)) return null;
  const values = drawn
    .filter(({ mark, codes }) => codes[edge] || store.scene.ramps[mark.scale])
    .map(({ mark, codes }) => [mark.name, reading(store.scene, mark.scale, codes[edge])]);
  const names = geometry.ends(edge).map((end) => geometry.name(end));
  return [[`Edge ${names.join(" – ")}`], ...(values.length ? values : [["Gap", rough(GAPS[gaps[edge]])]])];
}

/** The first scope that surrounds the pointer or, since a pixel may be too small to aim at, holds its node. */
function scopeRows(store, { mark, indices }, pointer, node) {
  const scopes = store.geometry.scopes(mark.shape);
  const index =
    indices.find((each) => contains(scopes.outline(each), pointer)) ??
    indices.find((each) => scopes.at(each).includes(node));
  if (index === undefined) return null;
  const known = mark.rows.filter(
    ([, plane]) => index < store.plane(plane)?.length && (store.showsReference || !plane.startsWith("{}")),
  );
  return [
    [`${mark.name} of ${scopes.at(index).length} nodes`],
    ...known.map(([name, plane]) => [name, rough(GAPS[store.plane(plane)[index]])]),
  ];
}
