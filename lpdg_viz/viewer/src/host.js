// @ts-check
// Fits the viewer into a notebook's page: it follows the page's theme, and shares the keyboard with it.

const THEME_CHECK_MS = 200;

/** A canvas reads a colour in any of the ways that CSS can write one. */
function isLight(colour) {
  const context = document.createElement("canvas").getContext("2d");
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return red + green + blue > 384;
}

/**
 * Notebooks name their themes in many ways, but all give light text a dark ground. No event tells of a change in an
 * inherited colour (a transition does not run while JupyterLab hides the page to change it), so it is checked often.
 */
export function followTheme(element, signal) {
  let seen = "";
  const check = () => {
    const { color } = getComputedStyle(element.parentElement ?? element);
    if (color && color !== seen) element.style.colorScheme = isLight((seen = color)) ? "dark" : "light";
  };
  check();
  const timer = setInterval(check, THEME_CHECK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/**
 * Whether a press is a command to the notebook, such as Ctrl-S or Shift-Enter. Plain keys are not, even those that the
 * viewer has no use for: a slip from C to X would cut the cell. Undo and Redo are the viewer's own.
 */
function isForNotebook({ key = "", ctrlKey, metaKey, altKey, shiftKey }) {
  if (ctrlKey || metaKey) return !["z", "y"].includes(key.toLowerCase());
  return altKey || (shiftKey && key === "Enter") || /^F\d+$/.test(key);
}

const SUPPRESS = "data-lm-suppress-shortcuts";

/**
 * JupyterLab looks for a shortcut from the focused element outwards, and stops at one with this attribute. Its keys for
 * cells match the focused element itself, so that is the one to mark, before each press gets there.
 */
export function shareKeys(element, signal) {
  const decide = (event) => {
    element.querySelector(`[${SUPPRESS}]`)?.removeAttribute(SUPPRESS);
    if (element.contains(event.target) && !isForNotebook(event)) event.target.setAttribute(SUPPRESS, "true");
  };
  window.addEventListener("keydown", decide, { capture: true, signal });
}

/** The frame in which a notebook shows a recorded run, if this page is in one. */
export const notebookFrame = () => (location.href === "about:srcdoc" ? window.frameElement : null);

/** Give the keyboard back to the cell that holds this element or this frame, and return that cell. */
export function focusCell(element) {
  const cell = (element ?? notebookFrame())?.closest(".jp-Cell");
  cell?.focus({ preventScroll: true });
  return cell;
}

/** Presses do not leave a frame by themselves, so the notebook's commands are repeated outside it. */
export function passKeysOutOfFrame() {
  const frame = notebookFrame();
  if (!frame) return;
  document.addEventListener("keydown", (event) => {
    if (!isForNotebook(event) || ["Control", "Meta", "Alt", "Shift"].includes(event.key)) return;
    const cell = focusCell();
    if (cell && !cell.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    else window.focus();
  });
}
