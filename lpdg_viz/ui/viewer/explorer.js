// The explorer's screen.
import { boundsChart } from "./chart.js";
import { h, number, setText } from "./dom.js";
import { header } from "./header.js";
import { REFERENCES } from "./layers.js";
import { labelBar, legend } from "./legend.js";
import { chosenLayers, Panel } from "./panel.js";
import { attachTooltip } from "./tooltip.js";
import { narration, transport } from "./transport.js";

// A picture wider than this has its labelling beneath it, not beside it.
const WIDE = 1.9;

function zoomButtons({ camera }) {
  const zoom = (title, text, factor) =>
    h("button", { title, "aria-label": title, onclick: () => camera.move(camera.zoom * factor, camera.x, camera.y) }, text);
  return h("div.zoom", {}, zoom("Zoom in", "+", 1.6), zoom("Zoom out", "−", 1 / 1.6), zoom("Show the whole picture", "Fit", 0));
}

export function explorer(store) {
  const main = new Panel(store, chosenLayers(store));
  const labelling = new Panel(store, () => [{ ...store.scene.layers[0], opacity: 1 }], false);
  [main, labelling].forEach(attachTooltip);
  const [title, subtitle, labellingTitle, labellingNote, labellingKey] = ["b", "span", "b", "span", "div"].map((tag) => h(tag));
  const root = h(
    "div.lpdg.explorer",
    {},
    header(store),
    h("section.main", {}, h("div.caption", {}, title, subtitle, zoomButtons(store)), main.element, legend(store)),
    h("section.labelling", {}, h("div.caption", {}, labellingTitle, labellingNote), labelling.element, labellingKey),
    h("section.side", {}, boundsChart(store)),
    h("footer", {}, transport(store), narration(store)),
  );
  store.on("scene", () => {
    const { scene } = store;
    root.classList.toggle("wide", scene.width / scene.height > WIDE);
    root.style.setProperty("--aspect", Math.max(scene.width / scene.height, 1.3));
    labellingKey.replaceChildren(labelBar(scene));
    setText(title, scene.title);
    main.canvas.ariaLabel = `${scene.title}: where the gap lies`;
    labelling.canvas.ariaLabel = `${scene.title}: the labelling`;
  });
  store.on("scene frame style", () => {
    const { frame, reference } = store;
    const name = frame?.status === "optimal" ? "Optimal labelling" : REFERENCES[reference];
    const error = frame?.[reference].errorPercent;
    setText(subtitle, store.showsInput ? "the input" : `gaps against the ${name.toLowerCase()}`);
    setText(labellingTitle, name);
    setText(labellingNote, error == null ? "" : `${number(error, 1)}% wrong`);
    Object.assign(root.dataset, { step: frame?.step ?? "", status: frame?.status ?? "" });
  });
  store.on("state", () => Object.assign(root.dataset, { mode: store.state.mode, exact: store.state.isExact }));
  // For scripts that drive the page: the tests and benchmarks.
  return Object.assign(root, { store, panel: main });
}
