// Keyboard shortcuts, and the overlay that lists them.
import { fill, h, once } from "./dom.js";
import { focusCell } from "./host.js";
import { embedding, isPresenting, setPresenting } from "./presenter.js";
import { togglePlay } from "./playback.js";

const LAYER_KEYS = "1234567890-=";

const FIELDS =
  "input:not([type=checkbox], [type=radio], [type=range]), textarea, select, [role=combobox], [role=grid], .gallery";

/** The name of a press, unless it belongs to the browser or to the control that has the focus. */
function keyOf({ target, key, ctrlKey, metaKey, altKey, shiftKey }) {
  const name = key?.length === 1 ? key.toLowerCase() : key;
  const isIn = (selector) => target.closest?.(selector);
  if (altKey) return null;
  // Text that is not yet sent has the browser's own undo.
  if (ctrlKey || metaKey) return !isIn(".typing") && { z: shiftKey ? "Redo" : "Undo", y: ctrlKey && "Redo" }[name];
  if (isIn(`${FIELDS}, [data-testid=stDataFrame]`)) return null;
  if (name === " ") return !isIn("button, summary, input:not([type=range])") && name;
  return !(isIn("input, [data-testid=stSidebar]") && /^(Arrow|Home|End)/.test(name)) && name;
}

/** Call `act(key)` for presses meant for `root`, and not for a control. It returns whether it used the key. */
export function onKey(root, act) {
  const press = (event) => {
    const key = keyOf(event);
    if (!key || event.defaultPrevented || !act(key)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  // A click anywhere in the viewer then gives it the focus.
  root.tabIndex = -1;
  root.addEventListener("keydown", press);
  document.addEventListener("keydown", (event) => root.isConnected && !embedding(root) && press(event));
}

/** The scoring before the latest round that lies behind us, or else the start. */
const previousRound = ({ arrays, position }) => (arrays.rounds?.findLast((step) => step <= position) ?? 1) - 1;

function nextReference({ references, against }) {
  const keys = Object.keys(references);
  return keys.at(keys.indexOf(against) - 1);
}

export function attachKeys(store, root, isLive) {
  const request = (body) => () => store.send(body);
  const help = h("dialog.help", { "aria-label": "Keyboard shortcuts", onclick: once(() => help.close()) });
  const escape = () => {
    if (help.open) help.close();
    else if (store.selection.length) store.select([]);
    else if (isPresenting(store)) setPresenting(store, false);
    else focusCell(embedding(root));
  };
  const shortcuts = [
    ["Space", [" ", "."], "Play or pause", () => togglePlay(store)],
    ["→", ["ArrowRight"], "One step", request({ do: "step", by: 1 })],
    ["←", ["ArrowLeft"], "One step back", request({ do: "step", by: -1 })],
    ["PgDn", ["PageDown", "n"], "Next round (also N)", request({ do: "round" })],
    ["PgUp", ["PageUp"], "Previous round", () => store.send({ do: "seek", step: previousRound(store.state) })],
    ["Home", ["Home"], "Back to the start", request({ do: "seek", step: 0 })],
    ["End", ["End"], "Run to the end", request({ do: "end" })],
    ["B", ["b"], "Best labelling, the relaxation's own, or yours", () => store.setAgainst(nextReference(store))],
    ["V", ["v"], "The next view", () => store.emit("next-view")],
    ["F", ["f"], "Show the whole picture", () => store.camera.move(1, 0, 0)],
    isLive && ["C", ["c"], "Choose a cluster", () => store.setTool(store.tool === "choose" ? "inspect" : "choose")],
    isLive && ["Ctrl-Z", ["Undo"], "Undo (⌘Z on a Mac)", request({ do: "undo" })],
    isLive && ["Ctrl-Y", ["Redo"], "Redo (also Ctrl-Shift-Z or ⇧⌘Z)", request({ do: "redo" })],
    ["P", ["p"], "Presenter mode", () => setPresenting(store)],
    ["Esc", ["Escape"], "Clear the selection, or stop presenting", escape],
    ["?", ["?"], "This list", () => (help.open ? help.close() : store.emit("help"))],
  ].filter(Boolean);
  const row = (key, words) => h("p", {}, h("kbd", {}, key), words);
  const list = (title, rows) => h("div", {}, h("h4", {}, title), rows);
  store.on("help", () => {
    const keys = shortcuts.map(([name, , words]) => row(name, words));
    const layers = store.offeredLayers.map(({ title }, index) => row(LAYER_KEYS[index], title));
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
