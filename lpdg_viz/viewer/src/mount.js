// @ts-check
// Creates the viewer inside an element. Every host calls this, and supplies the transport that carries its messages.
import compareStyle from "./compare.css";
import { compare, Comparison } from "./compare.js";
import galleryStyle from "./gallery.css";
import { h } from "./dom.js";
import editingStyle from "./editing.css";
import { explorer } from "./explorer.js";
import { layersPanel } from "./layers.js";
import lessonStyle from "./lesson.css";
import { lesson } from "./lesson.js";
import narrowStyle from "./narrow.css";
import playgroundStyle from "./playground/playground.css";
import { buildingBar } from "./playground/tools.js";
import { Playground } from "./playground/transport.js";
import { sharePanel } from "./share.js";
import presentStyle from "./present.css";
import sidebarStyle from "./sidebar.css";
import { compareSidebar, exploreSidebar, optionsView, parametersBar } from "./sidebar.js";
import { Store } from "./store.js";
import viewerStyle from "./viewer.css";
import whyStyle from "./why.css";

/**
 * @typedef {object} Transport
 * @property {(request: import("./messages").Command, file?: File) => void} send
 * @property {(listener: (news: Record<string, any>) => void) => void} onMessage The listener gets unpacked blocks by name.
 * @property {(name: string) => Promise<Blob>} [download] Makes an export.
 * @property {(name: string) => string} [addressOf] Where one of the viewer's own files is.
 * @property {boolean} [isPlayground] The solver runs in the page itself.
 * @property {boolean} [isRecorded] No solver stands behind it, so nothing can be changed.
 */

/**
 * Build a page inside `element`, with its controls in `sidebar`, and return its model.
 * @param {Element} element
 * @param {Transport} transport
 * @param {{page?: "explore" | "lesson" | "compare" | "playground", sidebar?: Element}} [options]
 */
export function mount(element, transport, { page = "explore", sidebar } = {}) {
  /** @type {any} */
  const model = page === "compare" ? new Comparison() : new Store();
  Object.assign(model, { transport, send: (request, file) => transport.send(request, file) });
  const build = {
    explore: () =>
      explorer(
        model,
        sidebar ? {} : { ...(!transport.isRecorded && { Options: optionsView(model) }), Layers: layersPanel(model) },
        !sidebar && parametersBar(model),
      ),
    playground: () => playground(model),
    lesson: () => onceReady(model),
    compare: () => compare(model),
  };
  // The styles go beside the page, so that they also reach it inside a shadow root.
  element.append(
    h(
      "style",
      {},
      viewerStyle,
      whyStyle,
      compareStyle,
      lessonStyle,
      sidebarStyle,
      editingStyle,
      galleryStyle,
      narrowStyle,
      playgroundStyle,
      presentStyle,
    ),
    h("div.lpdg-page", {}, build[page]()),
  );
  if (page !== "lesson") sidebar?.append((page === "compare" ? compareSidebar : exploreSidebar)(model));
  transport.onMessage((news) => model.receive(news));
  return model;
}

function playground(store) {
  const share = h("div.view", {}, sharePanel(store));
  const root = explorer(store, { Options: optionsView(store), Layers: layersPanel(store), Share: share });
  root.querySelector("header > *").after(parametersBar(store));
  root.querySelector(".subtitle").append(buildingBar(root.panel));
  root.classList.add("playground");
  return root;
}

/** Fill `element` with the playground. `looks` comes from lpdg_viz/exports/playground.py. */
export const mountPlayground = (element, looks, ownsAddress) =>
  mount(element, new Playground(looks, ownsAddress), { page: "playground" });

/** The lesson's numbers come from the solver. */
function onceReady(store) {
  const waiting = h("p.lpdg");
  store.on("lesson", () => {
    if (waiting.parentNode) waiting.replaceWith(lesson(store, store.lesson, mountPlayground));
  });
  return waiting;
}
