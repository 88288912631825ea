// Assembles the Explore page from its panels and controls.
import { attachAiming } from "./aiming.js";
import { attachBrush, brushBar } from "./brush.js";
import { boundsChart } from "./chart.js";
import { h, number, once, setText } from "./dom.js";
import { header } from "./header.js";
import { hotSpots } from "./hotspots.js";
import { inspector } from "./inspector.js";
import { attachKeys } from "./keys.js";
import { labelBar, legend } from "./legend.js";
import { chosenLayers, Panel } from "./panel.js";
import { attachPicking } from "./picking.js";
import { presentButton } from "./presenter.js";
import { attachOutcome } from "./before_after.js";
import { viewMenu } from "./view.js";
import { attachTooltip } from "./tooltip.js";
import { narration, transport } from "./playback.js";
import { roundsView } from "./rounds.js";
import { whyButton, whyView } from "./why.js";

// A picture wider than this has its labelling beneath it, not beside it.
const WIDE = 1.9;

function zoomButtons({ camera }) {
  const zoom = (title, text, factor) =>
    h(
      "button",
      { title, "aria-label": title, onclick: () => camera.move(camera.zoom * factor, camera.x, camera.y) },
      text,
    );
  return h(
    "div.zoom",
    {},
    zoom("Zoom in", "+", 1.6),
    zoom("Zoom out", "−", 1 / 1.6),
    zoom("Fit the whole picture", "Fit", 0),
  );
}

function toolButtons(store) {
  const button = (tool, text, title, isUseless) => {
    const element = h(
      "button.tool",
      { title, onclick: once(() => store.setTool(store.tool === tool ? "inspect" : tool)) },
      text,
    );
    store.on("scene tool", () => (element.ariaPressed = store.tool === tool));
    store.on("frame", () => (element.disabled = isUseless() && store.tool !== tool));
    return element;
  };
  return [
    button("choose", "Choose a cluster", "Click a square or triangle, or drag a box (C)", () => store.hasVectors),
    !store.isPlayground &&
      button(
        "brush",
        "Brush",
        "Pin nodes to a label by drawing on the picture (D)",
        () => store.frame?.phase === "audit",
      ),
  ];
}

/** One of several views at a time. A selection brings the inspector forward, and a question its answer. */
function side(store, views, onshow) {
  let [current, chosen] = ["", "Overview"];
  const show = (shown) => {
    current = shown;
    // The styles decide whether the overview's chart has room beside another view.
    for (const [name, view] of Object.entries(views)) view.hidden = name !== shown && name !== "Overview";
    for (const tab of tabs) tab.ariaSelected = tab.textContent === shown;
    onshow(shown);
    store.emit("view");
  };
  const leaveAnswer = () => store.why?.isAsked && store.send({ do: "dismiss" });
  const choose = (name) => {
    leaveAnswer();
    show((chosen = name));
  };
  const tabs = Object.keys(views)
    .filter((name) => name !== "Why")
    .map((name) => h("button", { role: "tab", onclick: () => choose(name) }, name));
  queueMicrotask(() => show(chosen));
  const usual = () => (store.selection.length || store.tool === "choose" ? "Inspector" : chosen);
  store.on("select tool", () => {
    if (usual() === "Inspector") leaveAnswer();
    if (usual() !== current && !(current === "Why" && usual() !== "Inspector")) show(usual());
  });
  store.on("why scene", () => {
    if (Boolean(store.why?.isAsked) !== (current === "Why")) show(current === "Why" ? usual() : "Why");
  });
  return h("section.side", {}, h("div.tabs", { role: "tablist" }, tabs), Object.values(views));
}

/** Without a sidebar, its controls come as `otherViews`, and as `parameters` above the timeline. */
export function explorer(store, otherViews, parameters) {
  const isLive = !store.transport.isRecorded;
  const main = new Panel(store, chosenLayers(store));
  const labelling = new Panel(
    store,
    () => [store.refined ? store.scene.refinedLayer : { ...store.scene.layers[0], opacity: 1 }],
    false,
  );
  [main, labelling].forEach(attachTooltip);
  const [title, subtitle, labellingTitle, labellingNote, labellingKey] = ["b", "p.totals", "b", "span", "div"].map(
    (tag) => h(tag),
  );
  const [caveat, beyond] = [h("p.caveat"), h("span.beyond")];
  beyond.title = "This run has used methods that Batra, Nowozin and Kohli did not. The Pursuit tab switches each off.";
  [main, labelling].forEach(attachPicking);
  const hasBrush = isLive && !store.isPlayground;
  if (hasBrush) [main, labelling].forEach(attachBrush);
  attachAiming(main);
  attachOutcome(main);
  const views = {
    Overview: boundsChart(store),
    "Hot spots": hotSpots(store),
    Rounds: roundsView(store),
    Inspector: inspector(store),
    Why: whyView(store),
    ...otherViews,
  };
  const why = whyButton(
    store,
    () => store.selection,
    "Why is there a gap at the selection, or at the hottest spot? (W)",
  );
  const caption = h("div.caption", {}, title, h("div.tools", {}, why, viewMenu(store), isLive && toolButtons(store)));
  main.element.append(zoomButtons(store));
  const root = h(
    "div.lpdg.explorer",
    {},
    header(store),
    h(
      "section.main",
      {},
      caption,
      h("div.subtitle", {}, subtitle, beyond, hasBrush && brushBar(store)),
      main.element,
      legend(store),
    ),
    h(
      "section.labelling",
      {},
      h("div.caption", {}, labellingTitle, labellingNote),
      labelling.element,
      h("div.keys", {}, labellingKey, caveat),
    ),
    side(store, views, (name) => root.classList.toggle("reading", name !== "Overview")),
    h("footer", {}, parameters, transport(store, presentButton(store)), narration(store)),
  );
  store.on("scene", () => {
    const { scene } = store;
    root.classList.toggle("wide", store.isPlayground || scene.width / scene.height > WIDE);
    root.style.setProperty("--aspect", Math.max(scene.width / scene.height, 1.3));
    labellingKey.replaceChildren(labelBar(scene));
    setText(title, scene.title);
    main.canvas.ariaLabel = `${scene.title}: where the gap lies`;
    labelling.canvas.ariaLabel = `${scene.title}: the labelling`;
  });
  store.on("scene frame style", () => {
    const { frame, reference, refined } = store;
    const { energy, errorPercent: error, differing } = refined ?? frame?.[reference] ?? {};
    root.classList.toggle("brushing", store.tool === "brush");
    const notes = [energy === null && "forbidden", error != null && `${number(error, 1)}% ${store.scene.errorWords}`];
    if (differing !== undefined) notes.push(`${number(differing)} unlike the best`);
    setText(
      subtitle,
      store.showsInput
        ? store.tool === "brush"
          ? "Draw on the picture to pin its labels"
          : "The input"
        : store.totals,
    );
    setText(labellingTitle, refined ? store.scene.refinedLayer.title : frame ? store.referenceName : "The input");
    setText(beyond, frame?.beyond ?? "");
    setText(caveat, (refined ?? frame?.[reference])?.caveat ?? "");
    labellingKey.style.visibility = !refined && store.plane("{}.picture") ? "hidden" : "";
    setText(labellingNote, notes.filter(Boolean).join(", "));
    labellingNote.title = labellingNote.textContent; // a narrow panel cuts the note short
    Object.assign(root.dataset, { step: frame?.step ?? "", status: frame?.status ?? "" });
  });
  store.root = root;
  attachKeys(store, root, isLive);
  store.on("state", () => Object.assign(root.dataset, { mode: store.state.mode, exact: store.state.isExact }));
  // For scripts that drive the page: the tests and benchmarks.
  return Object.assign(root, { store, panel: main });
}
