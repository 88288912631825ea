// What a mouse, a pen or fingers do on a panel: point, click, drag, draw, zoom and fit.

const SLOP = { mouse: 4, other: 12 }; // pixels that a click may move
const DOUBLE_MS = 300;
const ERASER = 5; // the button that a pen's other end presses

const slopOf = (event) => SLOP[event.pointerType] ?? SLOP.other;
const apart = (a, b) => Math.hypot(a.offsetX - b.offsetX, a.offsetY - b.offsetY);
const between = (a, b) => ({ offsetX: (a.offsetX + b.offsetX) / 2, offsetY: (a.offsetY + b.offsetY) / 2 });

/** A click acts at once. If it proves to be half of a double-click, which only fits the picture, it is taken back. */
function clicks(panel) {
  let last = null;
  const fit = () => {
    last?.undo?.();
    last = null;
    panel.camera.move(1, 0, 0);
  };
  const click = (place, time) => {
    const [offsetX, offsetY] = last ? panel.toScreen(last.point) : [];
    const since = apart({ offsetX, offsetY }, place) <= 2 * slopOf(place) ? time - last.time : Infinity;
    if (since < DOUBLE_MS && panel.store.isPointing) return fit();
    // The browser's own double-click may be slower than ours, and then takes back both of its clicks.
    const [first, point] = [since < 3 * DOUBLE_MS && last.undo, panel.toScene(place)];
    const undo = panel.onclick(point);
    last = { point, time, undo: first || undo };
  };
  return { click, fit };
}

export function attachGestures(panel) {
  const { overlay, camera, store } = panel;
  const { click, fit } = clicks(panel);
  const pressed = new Map(); // where each pointer that is down was last
  let drag = null;
  const listen = (name, handler) =>
    overlay.addEventListener(name, (event) => store.scene && handler(event), { passive: false });
  // Some browsers forget an event's offsets once it is handled.
  const placeOf = ({ offsetX, offsetY, pointerType }) => ({ offsetX, offsetY, pointerType });
  const point = (place) => camera.point((panel.pointer = place && panel.toScene(place)));
  /** Zoom by a factor, and bring what lay under one place on the screen to another. */
  const carry = (from, to, factor = 1) => {
    const [x, y] = panel.toScene(from);
    camera.move(camera.zoom * factor, camera.x, camera.y);
    const [nowX, nowY] = panel.toScene(to);
    camera.move(camera.zoom, camera.x + x - nowX, camera.y + y - nowY);
  };
  const release = (event) => {
    pressed.delete(event.pointerId);
    drag = panel.box = panel.stroke = null;
    panel.drawMarks();
  };
  listen("wheel", (event) => {
    event.preventDefault();
    carry(event, event, Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)));
  });
  listen("pointerdown", (event) => {
    const isBrush = store.tool === "brush" && Boolean(panel.onstroke);
    if (event.button !== 0 && !(isBrush && event.button === ERASER)) return;
    overlay.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    const isAlone = pressed.size === 1;
    // With the brush, Shift or a second finger moves the picture.
    const draws = isAlone && isBrush && !event.shiftKey;
    drag = isAlone && !isBrush ? { start: placeOf(event), moved: false, isBox: panel.drawsBox(event) } : null;
    panel.stroke = draws ? { points: [panel.toScene(event)], isErasing: event.button === ERASER } : null;
    panel.box = null;
    point(isAlone ? event : null);
  });
  listen("pointermove", (event) => {
    const last = pressed.get(event.pointerId);
    if (last) panel.stroke?.points.push(panel.toScene(event));
    if (last && panel.stroke) pressed.set(event.pointerId, placeOf(event));
    if (!last || panel.stroke) return point(event);
    if (drag && !(drag.moved ||= apart(drag.start, event) > slopOf(event))) return;
    const other = [...pressed.values()].find((place) => place !== last);
    pressed.set(event.pointerId, placeOf(event));
    if (other)
      return carry(between(last, other), between(event, other), apart(event, other) / (apart(last, other) || 1));
    if (!drag?.isBox) return carry(last, event);
    panel.box = [...panel.toScene(drag.start), ...panel.toScene(event)];
    point(event);
  });
  listen("pointerup", (event) => {
    if (drag && !drag.moved) click(placeOf(event), event.timeStamp);
    if (panel.box) panel.onbox(panel.box);
    if (panel.stroke && pressed.has(event.pointerId)) panel.onstroke(panel.stroke);
    release(event);
  });
  listen("pointercancel", release);
  // A finger hides what it points at, so its values stay when it lifts.
  listen("pointerleave", (event) => event.pointerType === "touch" || point(null));
  listen("dblclick", () => store.isPointing && fit());
}
