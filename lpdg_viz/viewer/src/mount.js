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
 * @property {boolean} [isRecorded] No solver stands behind it, so nothing can be changed.
 */

/**
 * Build a page inside `element`, with its controls in `sidebar`, and return its model.
 * @param {Element} element
 * @param {Transport} transport
 * @param {{page?: "explore" | "lesson" | "compare", sidebar?: Element}} [options]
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
      presentStyle,
    ),
    h("div.lpdg-page", {}, build[page]()),
  );
  if (page !== "lesson") sidebar?.append((page === "compare" ? compareSidebar : exploreSidebar)(model));
  transport.onMessage((news) => model.receive(news));
  return model;
}

/** The lesson's numbers come from the solver. */
function onceReady(store) {
  const waiting = h("p.lpdg");
  store.on("lesson", () => {
    if (waiting.parentNode) waiting.replaceWith(lesson(store, store.lesson));
  });
  return waiting;
}
