// @ts-check
// The controls beside each page.
import { h } from "./dom.js";
import { form } from "./form.js";
import { layersPanel } from "./layers.js";
import { sharePanel } from "./share.js";

/** @param {import("./store.js").Store} store */
function undoButtons(store) {
  const button = (/** @type {"undo" | "redo"} */ action, text, keys) => {
    const element = h("button", { disabled: "", onclick: () => store.send({ do: action }) }, text);
    store.on("form", () => {
      element.disabled = !store.form[action];
      element.title = store.form[action] ? `${text} ${store.form[action]} (${keys})` : `Nothing to ${action}`;
    });
    return element;
  };
  return h("div.undo", {}, button("undo", "Undo", "Ctrl-Z"), button("redo", "Redo", "Ctrl-Shift-Z"));
}

export function exploreSidebar(store) {
  const [problem, pursuit] = [form(store), form(store)];
  store.on("form", () => {
    problem.show(store.form.problem);
    pursuit.show(store.form.pursuit);
  });
  const views = {
    Problem: problem.element,
    Pursuit: pursuit.element,
    Layers: layersPanel(store),
    Share: sharePanel(store),
  };
  const show = (shown) => {
    for (const [name, view] of Object.entries(views)) view.hidden = name !== shown;
    for (const tab of tabs) tab.ariaSelected = `${tab.textContent === shown}`;
  };
  const tabs = Object.keys(views).map((name) => h("button", { role: "tab", onclick: () => show(name) }, name));
  show("Problem");
  const bar = h("div.tabs", { role: "tablist" }, tabs);
  return h("div.lpdg.sidebar", {}, bar, Object.values(views), undoButtons(store));
}

/** The pursuit's options, where there is no sidebar. */
export function optionsView(store) {
  const pursuit = form(store);
  store.on("form", () => pursuit.show(store.form.pursuit));
  return h("div.view", {}, pursuit.element, undoButtons(store));
}

/** The controls of a user's own parameters, where there is no sidebar. */
export function parametersBar(store) {
  const controls = form(store);
  controls.element.classList.add("controls");
  store.on("form", () => controls.show(store.form.controls));
  return controls.element;
}

export function compareSidebar(page) {
  const controls = form(page);
  page.on("form", () => controls.show(page.form.items));
  return h("div.lpdg.sidebar", {}, controls.element);
}
