// @ts-check
// Draws the controls that workspace/forms.py describes. They keep no state: each shows a value and sends a request.
import { h } from "./dom.js";
import { gallery } from "./gallery.js";

/**
 * @typedef {any} Item
 * @typedef {{element: HTMLElement, show?: (item: Item) => void}} Control
 */

const labelled = ({ label, help }, kind, ...controls) =>
  h(`label.field.${kind}`, { title: help }, h("span", {}, label), controls);

/** What is being typed stays until it is sent, or left. */
function typed(model, item, input, kind, { toText = (value) => value } = {}) {
  const isTyping = () => input.classList.contains("typing");
  const commit = () => {
    if (isTyping()) model.send({ ...item.request, text: input.value });
    input.classList.remove("typing");
  };
  input.ariaLabel = item.label;
  input.addEventListener("input", () => input.classList.add("typing"));
  for (const name of ["change", "blur"]) input.addEventListener(name, commit);
  return { element: labelled(item, kind, input), show: ({ value }) => isTyping() || (input.value = toText(value)) };
}

/** Arrows move a real number by its leading digit, so that 0.0001 becomes 0.0002. */
function numeric(model, item) {
  const input = h("input", { type: "number", min: item.low, max: item.high, step: item.type === "int" ? 1 : "any" });
  const control = typed(model, item, input, "half");
  const nudge = (sign) => {
    const value = Number(input.value);
    const size = item.type === "int" ? 1 : 10 ** Math.floor(Math.log10(value * (1 + 1e-6 * sign) || 0.1));
    input.value = Math.min(Math.max(Number((value + sign * size).toPrecision(12)), item.low), item.high);
    for (const name of ["input", "change"]) input.dispatchEvent(new Event(name));
  };
  input.addEventListener("keydown", (event) => {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (sign) nudge(sign);
    if (sign) event.preventDefault();
  });
  const button = (sign, text, words) =>
    h("button", { tabindex: -1, "aria-label": `${words}: ${item.label}`, onclick: () => nudge(sign) }, text);
  control.element.append(h("div.stepper", {}, input, button(-1, "−", "Less"), button(1, "+", "More")));
  return control;
}

/** A slider beside a field. One move at a time is on its way, so that a slow solver skips values and never lags. */
function withSlider(model, item, field) {
  const [min, max, step] = item.slider;
  let [wanted, sentAt, drag, isHeld] = [null, null, "first", false];
  const send = () => {
    if (wanted === null || sentAt === model.form.edits) return;
    model.send({ ...item.request, text: wanted, drag });
    [wanted, sentAt, drag] = [null, model.form.edits, "further"];
  };
  const oninput = () => {
    field.show({ value: (wanted = slider.value) });
    send();
  };
  const begin = (isPointer) => ([drag, isHeld] = ["first", isPointer]);
  const release = () => (isHeld = false);
  const slider = h("input", {
    ...{ type: "range", min, max, step, "aria-label": `Slider: ${item.label}`, oninput },
    ...{
      onpointerdown: () => begin(true),
      onfocus: () => isHeld || begin(false),
      onpointerup: release,
      onpointercancel: release,
    },
  });
  field.element.className = "field whole slid";
  field.element.lastChild.before(slider);
  const show = ({ value }) => {
    send();
    if (sentAt === model.form.edits) return;
    field.show({ value });
    if (!isHeld && Number.isFinite(Number(value))) slider.value = value;
  };
  return { element: field.element, show };
}

function fileSlot(model, item) {
  const send = (file) => file && model.send(item.request, file);
  const input = h("input", { type: "file", "aria-label": item.label });
  input.addEventListener("change", () => {
    send(input.files[0]);
    input.value = "";
  });
  const name = h("span.name");
  const remove = h("button", { "aria-label": `Remove: ${item.label}`, onclick: () => model.send(item.request) }, "✕");
  const slot = h("div.slot", {}, h("label", {}, input, name), remove);
  slot.addEventListener("dragover", (event) => event.preventDefault());
  slot.addEventListener("drop", (event) => {
    event.preventDefault();
    send(event.dataTransfer.files[0]);
  });
  const show = ({ value }) => {
    name.textContent = name.title = value || "Choose or drop a file…";
    remove.hidden = !value;
    slot.classList.toggle("filled", Boolean(value));
  };
  return { element: h("div.field", {}, h("span", {}, item.label), slot), show };
}

/** A button that fetches the file that `name()` gives, shows how far that has come, and says so if it fails. */
export function downloadButton(model, label, name, saveAs = name) {
  const note = h("p.note.error", { role: "alert", hidden: "" });
  const [bar, words] = [h("progress", { "aria-label": "Progress of the download" }), h("p.note")];
  const progress = h("div.progress", { hidden: "" }, bar, words);
  const watch = (stage, done) => {
    const isNew = progress.hidden;
    [progress.hidden, bar.value] = [false, done];
    words.textContent = `${stage[0].toUpperCase()}${stage.slice(1)}, ${Math.round(100 * done)}%`;
    if (isNew) progress.scrollIntoView({ block: "nearest" });
  };
  const onclick = async () => {
    const download = saveAs();
    Object.assign(button, { disabled: true, textContent: "Making it…" });
    note.hidden = true;
    try {
      const href = URL.createObjectURL(await model.transport.download(name(), watch));
      h("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      Object.assign(note, { hidden: false, textContent: /** @type {Error} */ (error).message });
    }
    Object.assign(button, { disabled: false, textContent: label });
    progress.hidden = true;
  };
  const button = h("button", { onclick }, label);
  return h("div.field", {}, button, progress, note);
}

/** @type {Record<string, (model: any, item: Item) => Control>} */
const CONTROLS = {
  int: numeric,
  float: numeric,
  str: (model, item) => typed(model, item, h("input", { type: "text", maxlength: item.high }), "whole"),
  table: (model, item) =>
    typed(model, item, h("textarea", { rows: 5, wrap: "off", spellcheck: "false" }), "whole", {
      toText: (value) =>
        value
          .replace(/\d\.\d{5,}/g, (long) => Number(long).toPrecision(4))
          .replaceAll(";", "\n")
          .replaceAll(",", "  "),
    }),
  file: fileSlot,
  gallery,
  bool(model, item) {
    const onchange = () => model.send({ ...item.request, text: `${input.checked}` });
    const input = h("input", { type: "checkbox", onchange });
    const element = h("label.check", { title: item.help }, input, item.label);
    return { element, show: ({ value }) => (input.checked = value) };
  },
  menu(model, item) {
    const onchange = () => model.send({ ...item.request, text: select.value });
    const options = item.choices.map(([value, name]) => h("option", { value }, name));
    const select = h("select", { "aria-label": item.label, onchange }, options);
    return { element: labelled(item, "whole", select), show: ({ value }) => (select.value = value) };
  },
  radio(model, item) {
    const radio = ([text]) =>
      h("input", { type: "radio", name: "radio", onchange: () => model.send({ ...item.request, text }) });
    const radios = item.choices.map(radio);
    const labels = item.choices.map(([, name], index) => h("label.check", {}, radios[index], name));
    const show = ({ value }) => item.choices.forEach(([text], index) => (radios[index].checked = text === value));
    return { element: h("form.field", { role: "radiogroup", "aria-label": item.label }, labels), show };
  },
  group(model, item) {
    const inner = form(model);
    const element = h("details", {}, h("summary", {}, item.label), inner.element);
    let wasOpen = false;
    const show = ({ items, isOpen }) => {
      inner.show(items);
      element.open ||= isOpen && !wasOpen;
      wasOpen = isOpen;
    };
    return { element, show };
  },
  note: (_, { label, tone }) => ({ element: h(`p.note.${tone}`, { role: tone !== "plain" && "alert" }, label) }),
  picture(_, { label }) {
    const image = h("img", { alt: "What will be solved" });
    const element = h("figure", {}, image, h("figcaption", {}, label));
    return { element, show: ({ value }) => (image.src = `data:image/png;base64,${value}`) };
  },
  button: (model, { label, request }) => ({
    element: h("button.primary", { onclick: () => model.send(request) }, label),
  }),
  download: (model, { label, value }) => ({ element: downloadButton(model, label, () => value) }),
};

/** A control that is still wanted stays in its place, and so keeps the focus. */
export function form(model) {
  const element = h("div.form");
  /** @type {Map<string, Control>} */
  let controls = new Map();
  /** @param {Item[]} items */
  const show = (items) => {
    const before = controls;
    controls = new Map();
    for (const item of items) {
      const key = JSON.stringify({ ...item, value: null, items: null, isOpen: null });
      const made = () => CONTROLS[item.type](model, item);
      controls.set(key, before.get(key) ?? (item.slider ? withSlider(model, item, made()) : made()));
      controls.get(key).show?.(item);
    }
    for (const [key, control] of before) if (!controls.has(key)) control.element.remove();
    [...controls.values()].forEach((control, place) => {
      if (element.children[place] !== control.element)
        element.insertBefore(control.element, element.children[place] ?? null);
    });
  };
  return { element, show };
}
