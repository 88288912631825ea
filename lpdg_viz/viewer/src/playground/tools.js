// @ts-check
// The playground's tools, with which a click adds a node, joins two nodes, or removes something.
import { h } from "../dom.js";

/** Each tool's name, key and advice. */
const TOOLS = {
  inspect: ["Costs", "i", "Click a node or an edge for its costs, or inside a cycle"],
  node: ["Add a node", "o", "Click a free place to put a node there"],
  attract: ["Attract", "t", "Click an edge, or two nodes, to favour equal labels"],
  repel: ["Repel", "r", "Click an edge, or two nodes, to favour different labels"],
  remove: ["Remove", "x", "Click a node or an edge to remove it"],
};
const REACH = 14; // pixels of the screen, within which a click hits an edge

/** Let a panel's clicks change the model, and return the bar of tools. */
export function buildingBar(panel) {
  const { store, onclick: inspect } = panel;
  let first = null; // of the two nodes to join
  const note = h("p", { role: "status" });
  const setFirst = (node) => {
    first = node;
    note.textContent = first === null ? (TOOLS[store.tool]?.[2] ?? "") : `Now click the node to join to node ${first}`;
    panel.drawMarks();
  };
  panel.onclick = (point) => {
    const { tool, geometry } = store;
    if (!(tool in TOOLS) || tool === "inspect") return inspect(point);
    const build = (nodes) => store.send({ do: "build", tool, nodes: nodes.toSorted((a, b) => a - b), at: point });
    const node = geometry.nodeAt(point, Math.max(1.3 * panel.painter.radius, Math.min(REACH / panel.scale, 0.3)));
    const edge = geometry.nearestEdge(Array(geometry.edgeCount).keys(), point, REACH / panel.scale);
    const joins = node !== null && tool !== "node" && tool !== "remove";
    if (joins && first !== null && first !== node) build([first, node]);
    else if (!joins && (tool === "node" || node !== null)) build(tool === "node" ? [] : [node]);
    else if (!joins && edge !== null) build(geometry.ends(edge));
    setFirst(joins && first === null ? node : null);
  };
  const hadMarks = panel.hasMarks;
  panel.hasMarks = () => hadMarks() || first !== null;
  panel.marks.push((marker) => {
    if (first === null) return;
    marker.context.beginPath();
    marker.circle(...store.geometry.at(first), 1.25 * marker.radius);
    marker.stroke(store.scene.colours.chosen, 3, 2);
  });
  const buttons = Object.entries(TOOLS).map(([tool, [name, key, advice]]) => {
    const button = h("button", { title: `${advice} (${key.toUpperCase()})`, onclick: () => store.setTool(tool) }, name);
    store.on("scene tool", () => (button.ariaPressed = `${store.tool === tool}`));
    return button;
  });
  const undo = h("button", { onclick: () => store.send({ do: "undo" }) }, "Undo");
  store.on("form", () => (undo.disabled = !store.form.undo));
  store.on("scene tool", () => {
    first = null;
    if (store.tool in TOOLS && store.tool !== "inspect" && store.selection.length) store.select([]);
    queueMicrotask(() => setFirst(null));
  });
  return h("div.brush", { role: "toolbar", "aria-label": "Change the model" }, buttons, undo, note);
}

/** The tools' keyboard shortcuts, in the form of keys.js. */
export const buildingKeys = (store) =>
  Object.entries(TOOLS).map(([tool, [name, key]]) => [
    key.toUpperCase(),
    [key],
    `The tool “${name}”`,
    () => store.setTool(tool),
  ]);
