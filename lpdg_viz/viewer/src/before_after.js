// @ts-check
// The before-and-after view of a certified run: the first relaxation's gaps on one side, and the optimal labelling on
// the other.
import { h, number, setText } from "./dom.js";
import { chosenLayers, Panel } from "./panel.js";
import { Store } from "./store.js";

const KEY_MOVES = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5, Home: -100, End: 100 };

/** A second panel under the same camera, which shows the earlier frame. The first takes all gestures. */
function earlierPanel(main) {
  const { store } = main;
  const earlier = new Store(store.camera);
  const panel = new Panel(earlier, chosenLayers(earlier));
  panel.element.classList.add("earlier");
  panel.canvas.ariaLabel = "Before: where the gap lay";
  panel.overlay.remove();
  const update = () => {
    if (earlier.scene !== store.scene) earlier.receive({ scene: store.scene });
    if (earlier.frame !== store.before) earlier.receive({ frame: store.before });
    Object.assign(earlier, { against: store.against, palette: store.palette });
    earlier.setLayers(["share", "edge"].filter((key) => store.layers[key].visible));
  };
  return { panel, update };
}

export function attachOutcome(main) {
  const { store } = main;
  const { panel, update } = earlierPanel(main);
  const [was, is] = [h("span.was"), h("span.is", {}, "After: optimal")];
  const divider = h("div.divider", { role: "slider", tabindex: 0, "aria-label": "Before and after" });
  const wipe = h("div.wipe", { hidden: "" }, was, is, divider);
  let [percent, split] = [50, 0];
  main.seenAt = (point) => (!wipe.hidden && main.toScreen(point)[0] < split ? panel : main);

  /** The divider keeps to the picture, which may not fill its panel. */
  function place() {
    if (wipe.hidden || !main.width) return;
    const corners = [main.toScreen([0, 0]), main.toScreen([store.scene.width, store.scene.height])];
    const inside = ([x = 0, y = 0]) => [Math.min(Math.max(x, 0), main.width), Math.min(Math.max(y, 0), main.height)];
    const [[left, top], [right, bottom]] = corners.map(inside);
    const box = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
    wipe.style.cssText = `${box}; --part: ${percent}%`;
    split = left + ((right - left) * percent) / 100;
    panel.canvas.style.clipPath = `inset(0 ${main.width - split}px 0 0)`;
    divider.ariaValueNow = `${Math.round(percent)}`;
    [was.hidden, is.hidden] = [percent < 25, percent > 75];
  }

  function move(to) {
    percent = Math.min(Math.max(to, 0), 100);
    place();
  }

  divider.addEventListener("pointerdown", ({ pointerId }) => divider.setPointerCapture(pointerId));
  divider.addEventListener("pointermove", ({ pointerId, clientX }) => {
    const { left, width } = wipe.getBoundingClientRect();
    if (divider.hasPointerCapture(pointerId)) move((100 * (clientX - left)) / width);
  });
  divider.addEventListener("keydown", (event) => {
    if (!(event.key in KEY_MOVES)) return;
    event.preventDefault();
    move(percent + KEY_MOVES[event.key]);
  });
  main.element.append(wipe);
  new ResizeObserver(place).observe(main.element);
  store.camera.on("move", place);
  store.on("scene frame style before", () => {
    wipe.hidden = !store.showsOutcome || Boolean(store.tightness);
    if (wipe.hidden) return panel.element.remove();
    if (!panel.element.parentNode) main.overlay.before(panel.element);
    update();
    setText(was, `Before: step ${number(store.before.step)}`);
    place();
  });
}
