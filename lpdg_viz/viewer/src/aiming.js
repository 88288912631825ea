// @ts-check
// Pointing at the picture by keyboard: arrows move the pointer, Enter clicks, and Shift with the arrows draws a stroke.
import { h } from "./dom.js";

const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STRIDE = 10; // pixels of the screen
const WORDS = "The picture. Arrows move the pointer, Enter clicks, and with the brush Shift and the arrows draw.";

export function attachAiming(panel) {
  const { store, camera } = panel;
  let point = [0, 0];
  const aim = (to) => {
    point = to.map((value, axis) => Math.min(Math.max(value, 0.01), camera.size[axis] - 0.01));
    const [x, y] = panel.toScreen(point);
    if (x < 0 || y < 0 || x > panel.width || y > panel.height) camera.move(camera.zoom, ...point);
    camera.point((panel.pointer = point));
  };
  const endStroke = () => {
    const stroke = panel.stroke;
    panel.stroke = null;
    if (stroke) panel.onstroke(stroke);
  };
  const onkeydown = (event) => {
    const [move, isBrush] = [MOVES[event.key], store.tool === "brush"];
    if (!move && (event.key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    if (!move) return void (isBrush ? panel.onstroke({ points: [point] }) : panel.onclick(point));
    // Half a pixel of a grid leads from its middle to an edge.
    const stride = store.scene.isGrid ? Math.round(STRIDE / panel.scale) || 0.5 : STRIDE / panel.scale;
    if (isBrush && event.shiftKey) panel.stroke ??= { points: [point] };
    const to = point.map((value, axis) => value + stride * move[axis]);
    panel.stroke?.points.push(to);
    aim(to);
  };
  const element = h("div.aim", {
    tabindex: 0,
    role: "application",
    "aria-label": WORDS,
    onkeydown,
    onkeyup: ({ key }) => key === "Shift" && endStroke(),
    onfocus: () =>
      store.scene && aim([camera.x, camera.y].map((value) => (store.scene.isGrid ? Math.floor(value) + 0.5 : value))),
    onblur() {
      endStroke();
      if (camera.pointer === point) camera.point(null);
    },
  });
  panel.element.append(element);
  store.on("aim", () => element.focus({ preventScroll: true }));
}
