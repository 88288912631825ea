// Turning clicks and boxes on the picture into a selection, and marking it.
import { drawList, isOfScopes } from "./draw_list.js";
import { contains } from "./geometry.js";
import { chosenLayers } from "./panel.js";

export function attachPicking(panel) {
  const { store } = panel;
  panel.drawsBox = (event) => store.tool === "choose" || event.shiftKey;
  panel.onclick = (point) => {
    if (!store.frame) return null;
    const [seen, { selection, frame }] = [panel.seenAt(point), store];
    const nodes = store.tool === "choose" ? chosenAt(panel, point) : inspectedAt(seen, point);
    // The "before" half of a certified run shows an earlier step, and that is the one to inspect.
    const isEarlier = seen !== panel && nodes.length > 0;
    if (isEarlier) store.send({ do: "seek", step: seen.store.frame.step });
    store.select(nodes);
    return () => {
      if (isEarlier) store.send({ do: "seek", step: frame.step });
      store.select(selection);
    };
  };
  panel.onbox = ([x0, y0, x1, y1]) => {
    const nodes = [];
    for (let node = 0; node < store.scene.nodeCount && nodes.length <= 5000; node++) {
      const [x, y] = store.geometry.at(node);
      if ((x - x0) * (x - x1) <= 0 && (y - y0) * (y - y1) <= 0) nodes.push(node);
    }
    store.select(nodes);
  };
  panel.hasMarks = () => store.selection.length > 0;
  panel.marks.unshift((marker) => markSelection(panel, marker));
}

/** A pixel's middle is the pixel; then come the edges and clusters on show, and last the pixel again. */
function inspectedAt(panel, point) {
  const { store, scale } = panel;
  const { scene, geometry } = store;
  const node = geometry.nodeAt(point, panel.painter.radius);
  const offset = node === null ? Infinity : Math.hypot(...geometry.at(node).map((value, axis) => value - point[axis]));
  if (offset < (geometry.hasAreas ? 0.25 : Infinity)) return [node];
  const items = drawList(store, chosenLayers(store)());
  const drawn = items
    .filter(({ mark }) => isOfScopes(mark))
    .map(({ mark, indices }) => ({ name: mark.shape, indices }));
  const shapes = [...drawn, { name: "factors" }];
  const shapeAt = (isHit) => {
    for (const { name, indices } of shapes) {
      const scopes = geometry.scopes(name);
      for (const index of indices ?? [...Array(scopes.length).keys()].reverse())
        if (isHit(scopes.outline(index))) return scopes.at(index);
    }
    return null;
  };
  // On a 4-connected grid, edges meet at the middle of a square, which is the square's.
  const isCorner = scene.isFourConnected && point.every((value) => Math.abs(value - Math.round(value)) < 0.25);
  let edges = [];
  if (scene.layout === "segments" && node !== null) edges = geometry.edgesAt(node);
  else if (!scene.isGrid) edges = Array(Math.min(geometry.edgeCount, scene.most.links)).keys();
  else if (scene.isFourConnected && node !== null && scale > 12) edges = geometry.edgesAt(node);
  else edges = items.flatMap(({ mark, indices }) => (mark.shape === "edges" ? indices : []));
  const edge = isCorner ? null : geometry.nearestEdge(edges, point, Math.min(0.2, (scene.isTiny ? 12 : 6) / scale));
  if (edge !== null) return geometry.ends(edge);
  return (
    shapeAt((outline) => contains(outline, point)) ??
    (node === null ? (store.isPlayground && candidateAt(geometry, point)) || [] : [node])
  );
}

/** The smallest of the listed candidates that surround a point. */
function candidateAt(geometry, point) {
  const scopes = geometry.scopes("candidates");
  const around = [...Array(scopes.length).keys()].filter((index) => contains(scopes.outline(index), point));
  return around.map(scopes.at).sort((a, b) => a.length - b.length)[0];
}

/** On a grid, the square or triangle of pixel centres round the point. Other nodes are picked one by one, or a cell's two. */
function chosenAt(panel, point) {
  const { scene, geometry, selection } = panel.store;
  const nearest = (nodes, count) => {
    const distance = (node) => Math.hypot(...geometry.at(node).map((value, axis) => value - point[axis]));
    return nodes.toSorted((a, b) => distance(a) - distance(b)).slice(0, count);
  };
  if (scene.isGrid) {
    const [column, row] = [scene.width, scene.height].map((length, axis) =>
      Math.max(Math.min(Math.round(point[axis]), length - 1), 1),
    );
    const corner = row * scene.width + column;
    const square = [corner, corner - 1, corner - scene.width, corner - scene.width - 1].filter(
      (node) => node < scene.nodeCount,
    );
    return nearest(square, scene.isFourConnected ? 4 : 3);
  }
  const node = geometry.nodeAt(point, 1.5 * panel.painter.radius);
  const edge = geometry.cellAt(point);
  if (edge !== null) return new Set([...selection, ...geometry.ends(edge)]);
  if (node === null) return candidateAt(geometry, point) ?? nearest([...Array(scene.nodeCount).keys()], 3);
  return selection.includes(node) ? selection.filter((other) => other !== node) : [...selection, node];
}

function markSelection(panel, marker) {
  const { selection, geometry, inspection, scene } = panel.store;
  const { context } = marker;
  context.beginPath();
  if (panel.box) context.rect(panel.box[0], panel.box[1], panel.box[2] - panel.box[0], panel.box[3] - panel.box[1]);
  const ring = `${inspection?.nodes}` === `${selection}` && inspection.ring;
  if (scene.layout === "segments") marker.lines(selection.length ? geometry.rim(selection) : []);
  else if (scene.layout === "matrix" && selection.length === 2) marker.cells(selection);
  else if (selection.length > 1) marker.trace(geometry.outline(ring || selection, ring));
  for (const node of selection.slice(0, 64))
    marker.circle(...geometry.at(node), geometry.hasAreas ? Math.max(0.16, 3 / marker.scale) : marker.radius);
  marker.stroke("#fff", 2, 3);
}
