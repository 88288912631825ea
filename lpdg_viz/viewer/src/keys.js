// @ts-check
// Keyboard shortcuts, and the overlay that lists them.
import { brushKeys } from "./brush.js";
import { fill, h, once } from "./dom.js";
import { buildingKeys } from "./playground/tools.js";
import { focusCell } from "./host.js";
import { embedding, isPresenting, setPresenting } from "./presenter.js";

const LAYER_KEYS = "1234567890-=";

const TEXT_FIELDS = "input:not([type=checkbox], [type=radio], [type=range])";
const WITH_OWN_KEYS = "textarea, [role=combobox], [role=grid], [data-testid=stDataFrame], .gallery";
const ONCE_WHEN_HELD = [" ", ".", "PageDown", "PageUp", "n"];

/**
 * The name of a press, unless it belongs to the browser or to the control that has the focus. A control that was merely
 * clicked has no claim to it, except a field for text. A clicker's page keys are never a control's.
 */
function keyOf({ target, key, ctrlKey, metaKey, altKey, shiftKey }, wasClicked) {
  const name = key?.length === 1 ? key.toLowerCase() : key;
  const isIn = (selector) => target.closest?.(selector);
  if (altKey) return null;
  // Text that is not yet sent has the browser's own undo.
  if (ctrlKey || metaKey) return !isIn(".typing") && { z: shiftKey ? "Redo" : "Undo", y: ctrlKey && "Redo" }[name];
  if (isIn(WITH_OWN_KEYS)) return null;
  if (/^Page/.test(name) || (wasClicked && !isIn(TEXT_FIELDS))) return name;
  if (isIn(`${TEXT_FIELDS}, select`)) return null;
  if (name === " ") return !isIn("button, summary, input:not([type=range])") && name;
  return !(isIn("input, [role=slider], .aim, [data-testid=stSidebar]") && /^(Arrow|Home|End)/.test(name)) && name;
}

/** Call `act(key)` for presses meant for `root`, and not for a control. It returns whether it used the key. */
export function onKey(root, act) {
  let clicked = null;
  const listeners = {
    pointerdown({ target }) {
      clicked = target.closest?.("label")?.control ?? target.closest?.("button, select, input, summary, [tabindex]");
    },
    focusin: ({ target }) => target === clicked || (clicked = null),
    keydown(event) {
      const wasClicked = event.target === clicked;
      const key = keyOf(event, wasClicked);
      if (!key || event.defaultPrevented || !((event.repeat && ONCE_WHEN_HELD.includes(key)) || act(key))) return;
      event.preventDefault();
      event.stopPropagation();
      // Some browsers would still press a button that has the focus when Space comes up.
      if (wasClicked && event.target.matches(`:focus:not(${TEXT_FIELDS})`)) root.focus({ preventScroll: true });
    },
  };
  // A click anywhere in the viewer then gives it the focus.
  root.tabIndex = -1;
  for (const [name, listener] of Object.entries(listeners)) {
    const isBeside = (event) => root.isConnected && !embedding(root) && !event.composedPath().includes(root);
    root.addEventListener(name, listener, { capture: true });
    document.addEventListener(name, (event) => isBeside(event) && listener(event));
  }
}

function nextReference({ references, against }) {
  const keys = Object.keys(references);
  return keys.at(keys.indexOf(against) - 1);
}

/** @param {import("./store.js").Store} store */
export function attachKeys(store, root, isLive) {
  const request = (/** @type {import("./messages").Command} */ body) => () => store.send(body);
  const help = h("dialog.help", { "aria-label": "Keyboard shortcuts", onclick: once(() => help.close()) });
  const escape = () => {
    if (help.open) help.close();
    else if (store.why?.isAsked) store.send({ do: "dismiss" });
    else if (!store.isPointing) store.setTool("inspect");
    else if (document.activeElement?.matches(".aim")) root.focus({ preventScroll: true });
    else if (store.selection.length) store.select([]);
    else if (isPresenting(store)) setPresenting(store, false);
    else focusCell(embedding(root));
  };
  /** @type {any[][]} */
  const shortcuts = [
    ["Space", [" ", "."], "Play or pause", request({ do: "toggle" })],
    ["→", ["ArrowRight"], "One step", request({ do: "step", by: 1 })],
    ["←", ["ArrowLeft"], "One step back", request({ do: "step", by: -1 })],
    ["PgDn", ["PageDown", "n"], "Next round (also N)", request({ do: "round" })],
    ["PgUp", ["PageUp"], "Previous round", request({ do: "previous_round" })],
    ["Home", ["Home"], "Back to the start", request({ do: "seek", step: 0 })],
    ["End", ["End"], "Run to the end", request({ do: "end" })],
    ["B", ["b"], "Best labelling, the relaxation's own, or yours", () => store.setAgainst(nextReference(store))],
    !store.isPlayground && ["W", ["w"], "Why is there a gap?", () => store.askWhy(store.selection)],
    ["V", ["v"], "The next view", () => store.emit("next-view")],
    ["F", ["f"], "Show the whole picture", () => store.camera.move(1, 0, 0)],
    isLive && ["C", ["c"], "Choose a cluster", () => store.setTool(store.tool === "choose" ? "inspect" : "choose")],
    ["A", ["a"], "Point with the arrows; Enter clicks, Shift draws", () => store.emit("aim")],
    ...(store.isPlayground ? buildingKeys(store) : isLive ? brushKeys(store) : []),
    isLive && ["Ctrl-Z", ["Undo"], "Undo (⌘Z on a Mac)", request({ do: "undo" })],
    isLive && ["Ctrl-Y", ["Redo"], "Redo (also Ctrl-Shift-Z or ⇧⌘Z)", request({ do: "redo" })],
    ["P", ["p"], "Presenter mode", () => setPresenting(store)],
    ["Esc", ["Escape"], "Close the answer, tool or selection, or stop presenting", escape],
    ["?", ["?"], "This list", () => (help.open ? help.close() : store.emit("help"))],
  ].filter(Boolean);
  const row = (key, words) => h("p", {}, h("kbd", {}, key), words);
  const list = (title, rows) => h("div", {}, h("h4", {}, title), rows);
  store.on("help", () => {
    const keys = shortcuts.map(([name, , words]) => row(name, words));
    const layers = store.offeredLayers
      .slice(0, LAYER_KEYS.length)
      .map(({ title }, index) => row(LAYER_KEYS[index], title));
    fill(help, list("Keys", keys), list("Layers on and off", layers));
    help.showModal();
  });
  root.append(help);
  onKey(root, (key) => {
    const layer = store.scene && store.offeredLayers[LAYER_KEYS.indexOf(key)];
    const action = store.scene && shortcuts.find(([, keys]) => keys.includes(key))?.at(-1);
    if (layer) store.setLayer(layer.key, { visible: !store.layers[layer.key].visible });
    action?.();
    return Boolean(layer || action);
  });
}
