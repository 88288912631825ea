// @ts-check
// Keeps the page's URL up to date with what is shown, and fills the Share tab.
import { fill, h, setText } from "./dom.js";
import { downloadButton } from "./form.js";
import { presenter } from "./presenter.js";
import { applyView, viewTexts } from "./view.js";

const REST_MS = 200; // browsers limit how often an address may change

function atRest(act) {
  let timer = null;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, REST_MS);
  };
}

/**
 * The workspace is told of the view. It hands that back after a reload, and for a new link.
 * @param {import("./store.js").Store} store
 */
export function linkView(store) {
  let applied = null;
  const look = atRest(() => applied !== null && store.send({ do: "look", view: viewTexts(store) }));
  store.on("share", () => {
    if (applied !== store.share.opening) applyView(store, store.share.view);
    applied = store.share.opening;
  });
  store.on("style scene", look);
  store.camera.on("move", look);
  presenter.on("change", look);
}

export function linkAddress(store, root) {
  const write = () => root.isConnected && store.share && history.replaceState(history.state, "", address(store));
  store.on("share mount", atRest(write));
  linkView(store);
}

const address = ({ share }) => Object.assign(new URL(location.href), { search: share.query }).href;

const hasSingleQuotes = (command) => command.replace(/"[^"]*"/g, "").includes("'");

/** What a figure or a movie holds. `query` has it as lpdg_viz/exports/design.py reads it. */
function designer() {
  const field = (kind, label, control) => h(`label.field.${kind}`, {}, h("span", {}, label), control);
  const panels = h("div.form.checks", { role: "group", "aria-label": "Panels" });
  const width = h("input", { type: "number", step: "any", "aria-label": "Width in inches" });
  const axes = ["Steps", "Seconds"].map((name) => h("option", { value: name.toLowerCase() }, name));
  const x = h("select", { "aria-label": "Charts along" }, axes);
  const inset = h("input", { type: "text", placeholder: "auto, or ZOOM,X,Y", "aria-label": "Zoomed inset" });
  const fields = [field("half", "Width in inches", width), field("half", "Charts along", x)];
  const steps = h("input", { type: "text", placeholder: "such as 40,60,-1", "aria-label": "Steps side by side" });
  const more = [field("whole", "Zoomed inset", inset), field("whole", "Steps side by side", steps)];
  const element = h("div.form", {}, panels, fields, more);
  const boxes = new Map();
  let offered = [];
  const show = (design) => {
    element.hidden = !design;
    if (!design || `${offered}` === `${Object.keys(design.titles)}`) return;
    if (!boxes.size) [width.value, width.min, width.max] = [design.width, ...design.widths];
    offered = Object.keys(design.titles);
    for (const name of offered.filter((name) => !boxes.has(name)))
      boxes.set(name, Object.assign(h("input", { type: "checkbox" }), { checked: design.panels.includes(name) }));
    const checks = offered.map((name) => h("label.check.half", {}, boxes.get(name), design.titles[name]));
    fill(panels, [h("span", {}, "Panels"), ...checks]);
  };
  const query = () => {
    const choices = { panels: `${offered.filter((name) => boxes.get(name).checked)}`, width: width.value, x: x.value };
    const typed = Object.entries({ inset, steps }).map(([name, input]) => [name, input.value.trim().toLowerCase()]);
    return element.hidden
      ? ""
      : `?${new URLSearchParams({ ...choices, ...Object.fromEntries(typed.filter(([, text]) => text)) })}`;
  };
  return { element, show, query };
}

function downloads(store) {
  const design = designer();
  let offers = [];
  const chosen = () => offers.find(({ name }) => name === menu.value);
  const describe = () => {
    const { refusal, ifInfeasible, note } = chosen();
    const reason = refusal ?? (store.frame?.status === "infeasible" && ifInfeasible);
    design.show(reason ? null : chosen().design);
    setText(caption, reason || note);
    button.hidden = Boolean(reason);
  };
  const [menu, caption] = [h("select", { "aria-label": "Export", onchange: describe }), h("p.note")];
  const button = downloadButton(
    store,
    "Download",
    () => menu.value + design.query(),
    () => chosen().file,
  );
  store.on("form", () => {
    offers = store.form.exports;
    if (!menu.length)
      fill(
        menu,
        offers.map(({ name, title }) => h("option", { value: name }, title)),
      );
    describe();
  });
  store.on("frame", () => offers.length && describe());
  return [h("label.field", {}, h("span", {}, "Export"), menu), design.element, button, caption];
}

export function sharePanel(store) {
  const kinds = {
    "Copy link": () => store.share?.address ?? (store.share?.query ? address(store) : ""),
    ...(!store.isPlayground && {
      "Copy as command": () => store.share.command,
      "Copy as Python": () => store.share.python,
    }),
  };
  const text = h("textarea", { readonly: "", rows: 4, "aria-label": "Text to copy" });
  const note = h("p", { role: "status" });
  let shown = kinds["Copy link"];
  const update = () => {
    text.value = store.share ? shown() : "";
    text.placeholder = store.isPlayground
      ? ""
      : "No link can hold your own files, or so many edits. Download the saved run instead.";
  };
  const copy = (kind) => {
    shown = kind;
    update();
    text.select();
    note.textContent = "";
    // The newer clipboard interface is missing on the plain HTTP that a class uses.
    if (text.value) note.textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl-C to copy it.";
    if (kind === kinds["Copy as command"] && hasSingleQuotes(text.value))
      note.textContent += " Its single quotes are for sh, not for cmd.exe.";
  };
  store.on("share", update);
  update();
  return h(
    "div.form.share",
    {},
    Object.entries(kinds).map(([name, kind]) => h("button", { onclick: () => copy(kind) }, name)),
    text,
    note,
    downloads(store),
  );
}
