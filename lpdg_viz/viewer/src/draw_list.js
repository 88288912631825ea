// @ts-check
// Chooses what the marks of some layers draw in the present frame, as lpdg_viz/figures/draw_list.py does in Python.
// lpdg_viz/figures/layers.py defines the marks. Nothing here, or in the painter, knows a layer by name.
import { strongest } from "./geometry.js";

const ON_EVERY_NODE = ["nodes", "rim", "picture"];
const OF_AN_EXPLANATION = ["cycle", "pies", "letters"];
const known = new WeakMap();

/** The indices of an array's largest gaps. They are kept, since a frame is drawn again at each move of the camera. */
function largest({ palette }, codes, most) {
  if (known.get(codes)?.palette !== palette) known.set(codes, { palette });
  return (known.get(codes)[most] ??= strongest(codes, most, palette.faintest));
}

function chosen(store, mark, codes) {
  const most = store.scene.most[mark.most];
  if ([...ON_EVERY_NODE, ...OF_AN_EXPLANATION].includes(mark.shape)) return [];
  if (codes) return largest(store, codes, most);
  const { length } = store.geometry.scopes(mark.shape);
  const indices = Array.from({ length: Math.min(length, most) }, (_, at) =>
    mark.shape === "clusters" ? length - 1 - at : at,
  );
  return mark.where ? indices.filter((index) => store.plane(mark.where[0])[index] === mark.where[1]) : indices;
}

/** Whether a mark has anything to draw in frames like the present one, in some phase or other. */
export function applies(store, mark) {
  const isThere = (!mark.values || store.plane(mark.values)) && !store.plane(mark.unless);
  if (mark.shape === "cycle") return store.explanation.cycle.length > 0;
  return (
    isThere && (mark.with_vectors ?? store.hasVectors) === store.hasVectors && !(mark.phases && store.frame?.status)
  );
}

/** Whether a mark draws clusters, candidates or factors. */
export const isOfScopes = ({ shape }) => ![...ON_EVERY_NODE, ...OF_AN_EXPLANATION, "edges"].includes(shape);

/** Each item has its mark, its opacity, the mark's array, and the indices to draw, the most important first. */
export function drawList(store, layers) {
  return (store.frame ? layers : []).flatMap(({ key, marks, opacity: own, strength }) =>
    marks.flatMap((mark) => {
      const [codes, opacity] = [store.plane(mark.values), own * (strength?.(mark.scale) ?? 1)];
      const isDue = opacity > 0 && (mark.phases?.includes(store.frame.phase) ?? true) && applies(store, mark);
      return isDue ? [{ key, mark, opacity, codes, indices: chosen(store, mark, codes) }] : [];
    }),
  );
}

const across = ({ scene, camera }) => scene.width / camera.zoom;

/** Whether an item's outlines are so many, and so small, that only that of their union is drawn. */
export function isUnited(store, { indices }) {
  const [few, near] = store.scene.union;
  return store.geometry.hasAreas && indices.length > few && across(store) > near;
}

/** Rings round a few hot places, so that one edge in 35,000 is seen from the back row. */
export function halos(store, items) {
  const { scene, geometry } = store;
  const { mark, codes } = items.find((item) => item.mark.has_halos) ?? {};
  const hot = mark && scene.isGrid && across(store) > scene.farWidth ? largest(store, codes, scene.most.halos + 1) : [];
  const [spacing, rings] = [across(store) * scene.haloSpacing, []];
  for (const index of hot.length > scene.most.halos ? [] : hot) {
    const [x, y] = geometry.at(mark.shape === "nodes" ? index : geometry.ends(index)[0]);
    if (rings.every((ring) => Math.hypot(ring.x - x, ring.y - y) >= spacing))
      rings.push({ x, y, radius: 0.6 * spacing, pixel: store.palette.table(mark.scale)[codes[index]] });
  }
  return rings;
}
