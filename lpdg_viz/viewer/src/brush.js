// @ts-check
// The brush, which pins the nodes under a stroke to a label or frees them, and the bar with its settings.
import { css } from "./colours.js";
import { capitalised, fill, h } from "./dom.js";
import { labelName } from "./tables.js";

const FEW_LABELS = 8; // up to this many have a button each, and more have a menu
const SIZES = { min: 1, max: 40, step: 1 }; // the brush's radius, in pixels of the screen
const PATIENCE_MS = 1500; // for which a stroke is drawn while the solver has not answered

/** The nodes within `radius` of a path, both in the scene's units. */
function nodesAlong(panel, points, radius) {
  const [{ scene, geometry }, nodes] = [panel.store, new Set()];
  const cell = scene.width / (scene.sizes.segments?.[0] ?? scene.width);
  const reach = geometry.hasAreas ? Math.floor(radius / cell + 0.5) : 0;
  const dab = (x, y) => {
    for (let down = -reach; down <= reach; down++)
      for (let across = -reach; across <= reach; across++)
        if (Math.hypot(across, down) <= reach + 0.2)
          nodes.add(geometry.nodeAt([x + across * cell, y + down * cell], radius + panel.painter.radius));
  };
  points.forEach(([x, y], index) => {
    const [fromX, fromY] = points[Math.max(index - 1, 0)];
    const dabs = Math.ceil(Math.hypot(x - fromX, y - fromY) / Math.max(cell / 4, radius / 3)) || 1;
    for (let part = 1; part <= dabs; part++)
      dab(fromX + ((x - fromX) * part) / dabs, fromY + ((y - fromY) * part) / dabs);
  });
  nodes.delete(null);
  return [...nodes];
}

/** Let a panel take strokes. Each is drawn until a frame has its pins. */
export function attachBrush(panel) {
  const { store } = panel;
  let sent = [];
  const forget = (isOver) => {
    const before = sent.length;
    sent = sent.filter((stroke) => !isOver(stroke));
    if (sent.length < before) panel.drawMarks();
  };
  const styled = ({ points, isErasing }) => ({
    points,
    label: isErasing ? null : store.brush.label,
    radius: store.brush.size / panel.scale,
  });
  panel.onstroke = (drawn) => {
    const stroke = { ...styled(drawn), edits: store.form?.edits };
    const nodes = nodesAlong(panel, stroke.points, stroke.radius);
    if (!nodes.length) return;
    store.send({ do: "pin", nodes, label: stroke.label });
    sent.push(stroke);
    setTimeout(forget, PATIENCE_MS, (each) => each === stroke);
  };
  store.on("picture", () => forget(({ edits }) => edits !== store.form?.edits));
  const hadMarks = panel.hasMarks;
  panel.hasMarks = () => hadMarks() || sent.length > 0 || Boolean(panel.stroke);
  panel.marks.push((marker) => {
    const { context } = marker;
    context.lineCap = context.lineJoin = "round";
    for (const { points, label, radius } of [...sent, ...(panel.stroke ? [styled(panel.stroke)] : [])]) {
      context.beginPath();
      for (const point of [points[0], ...points]) context.lineTo(...point);
      marker.stroke(label === null ? "#fff8" : css(store.palette.table("label")[label]), 2 * radius * panel.scale, 2);
    }
    if (store.tool !== "brush" || !store.camera.pointer) return;
    context.beginPath();
    marker.circle(...store.camera.pointer, store.brush.size / panel.scale);
    marker.stroke("#fff", 1.5, 2);
  });
}

/** @param {import("./store.js").Store} store */
export function brushBar(store) {
  const [labels, choose] = [h("div.labels"), (label) => store.setBrush({ label })];
  const swatch = (label) => h("i", { style: `background: ${css(store.palette.table("label")[label])}` });
  const eraser = h("button", { title: "Free the pins under the brush (E)", onclick: () => choose(null) }, "Eraser");
  const size = h("input", {
    type: "range",
    ...SIZES,
    "aria-label": "Size of the brush",
    title: "Size of the brush ([ and ])",
    oninput: () => store.setBrush({ size: size.valueAsNumber }),
  });
  const clear = h(
    "button",
    { title: "Free all pins", onclick: () => store.send({ do: "pin", nodes: null, label: null }) },
    "Clear",
  );
  const element = h("div.brush", { role: "toolbar", "aria-label": "Brush", hidden: "" }, labels, eraser, clear, size);
  let title = "";
  let showLabel = (/** @type {number | null} */ label) => void label;
  store.on("scene", () => {
    const { scene } = store;
    const all = Array.from({ length: scene.labelCount }, (_, label) => label);
    if (all.length <= FEW_LABELS) {
      const button = (label) =>
        h(
          "button",
          { title: `Pin to ${labelName(scene, label)} (L for the next)`, onclick: () => choose(label) },
          swatch(label),
          labelName(scene, label),
        );
      const buttons = all.map(button);
      fill(labels, buttons);
      showLabel = (chosen) => buttons.forEach((each, label) => (each.ariaPressed = `${label === chosen}`));
    } else {
      const name = (label) => `${scene.labelNames ? "" : `${capitalised(scene.labelName)} `}${labelName(scene, label)}`;
      const options = all.map((label) => h("option", { value: label }, name(label)));
      const menu = h(
        "select",
        { "aria-label": "Label to pin to", onchange: () => choose(Number(menu.value)) },
        options,
      );
      const sample = h("button", { "aria-label": "Pin to this label", onclick: () => choose(Number(menu.value)) });
      fill(labels, sample, menu);
      showLabel = (label) => {
        if (label !== null) menu.value = label;
        fill(sample, swatch(Number(menu.value)));
        sample.ariaPressed = `${label !== null}`;
      };
    }
    if (scene.title !== title || store.brush.label >= all.length) store.brush.label = Math.min(1, all.length - 1);
    title = scene.title;
  });
  store.on("scene tool brush", () => {
    element.hidden = store.tool !== "brush";
    showLabel(store.brush.label);
    [eraser.ariaPressed, size.value] = [`${store.brush.label === null}`, store.brush.size];
  });
  store.on("frame", () => (clear.disabled = !store.plane("pins")));
  return element;
}

/** The brush's keyboard shortcuts, in the form of keys.js. */
export function brushKeys(store) {
  const change = (changes) => () => {
    store.setTool("brush");
    store.setBrush(changes(store.brush));
  };
  const resize = (factor) => change(({ size }) => ({ size: Math.min(Math.max(size * factor, SIZES.min), SIZES.max) }));
  const toggle = () => {
    store.setTool(store.tool === "brush" ? "inspect" : "brush");
    if (store.tool === "brush") store.emit("aim");
  };
  return [
    ["D", ["d"], "Draw pins with the brush", toggle],
    [
      "L",
      ["l"],
      "The brush's next label",
      change(({ label }) => ({ label: ((label ?? -1) + 1) % store.scene.labelCount })),
    ],
    ["E", ["e"], "The eraser", change(() => ({ label: null }))],
    ["[", ["["], "A smaller brush", resize(1 / 1.5)],
    ["]", ["]"], "A larger brush", resize(1.5)],
  ];
}
