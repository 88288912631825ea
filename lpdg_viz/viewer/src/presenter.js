// Presenter mode: the whole window, large type, and nothing that a talk does not need.
import { h, once } from "./dom.js";
import { notebookFrame } from "./host.js";
import { Emitter } from "./store.js";

/** A viewer owns the page, unless its host has put it in an element of this class. */
export const embedding = (element) => element?.closest(".lpdg-embedded");

const territory = (store) => embedding(store.root) ?? document.documentElement;

/** Says "change" when any viewer starts or stops presenting. */
export const presenter = new Emitter();

export const isPresenting = (store) => territory(store).classList.contains("lpdg-presenting");

/**
 * A notebook clips whatever lies in a cell, even at a fixed position. A popover is drawn above the whole page instead.
 * The cell keeps its height meanwhile, so that the notebook does not scroll or take the cell off the page.
 */
function raise(element, isOn) {
  if (!element.isConnected || isOn === element.matches(":popover-open")) return;
  const cell = element.parentElement;
  cell.style.minHeight = isOn ? `${cell.offsetHeight}px` : "";
  element.popover = isOn ? "manual" : null;
  if (isOn) element.showPopover();
}

/** A recorded run lies in a frame of a notebook, which it can leave only by taking the whole screen. */
function fillScreenFromFrame(isOn) {
  if (!notebookFrame() || isOn === Boolean(document.fullscreenElement)) return;
  // A browser may refuse, and then the frame is all the room that there is.
  (isOn ? document.documentElement.requestFullscreen?.() : document.exitFullscreen())?.catch(() => {});
}

export function setPresenting(store, isOn = !isPresenting(store)) {
  if (embedding(store.root)) raise(embedding(store.root), isOn);
  territory(store).classList.toggle("lpdg-presenting", isOn);
  fillScreenFromFrame(isOn);
  presenter.emit("change");
}

export function presentButton(store) {
  const toggle = () => {
    setPresenting(store);
    store.root.focus({ preventScroll: true }); // or a clicker's Space would press this button again
  };
  const button = h("button.present", { title: "Presenter mode (P)", onclick: once(toggle) });
  const name = () => (button.textContent = isPresenting(store) ? "Exit" : "Present");
  presenter.on("change", name);
  if (notebookFrame())
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || setPresenting(store, false));
  name();
  return button;
}
