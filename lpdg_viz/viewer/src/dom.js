// Building elements and formatting numbers. Text always goes in as text, never as markup.

/** h("div.name", {title: "x", onclick: f}, ...children) */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") element.style.cssText = value;
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === "");

/** A click handler for which a double-click is one click. */
export const once = (act) => (event) => event.detail > 1 || act();

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Like `h`, for SVG. */
export function drawn(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== false && value != null) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

/** A filled icon on a 16 by 16 grid. */
export const icon = (path) => drawn("svg", { viewBox: "0 0 16 16" }, drawn("path", { d: path }));

const formats = new Map();

/** JSON has no infinity, so null stands for it. Zeros at the end are left out, down to the `fewest` decimals. */
export function number(value, decimals = 3, fewest = 0) {
  if (value === null || value === Infinity) return "∞";
  const smallest = fewest ? 10 ** -decimals / 2 : 10 ** (1 - decimals);
  if ((Math.abs(value) > 1e-9 && Math.abs(value) < smallest && decimals > 1) || Math.abs(value) >= 1e12) {
    return value.toExponential(1).replace(/^-/, "−");
  }
  const key = 100 * decimals + fewest;
  if (!formats.has(key)) {
    const digits = { maximumFractionDigits: decimals, minimumFractionDigits: fewest };
    formats.set(key, new Intl.NumberFormat("en-US", { ...digits, signDisplay: "negative", roundingMode: "halfEven" }));
  }
  return formats.get(key).format(value).replace(/^-/, "−");
}

/** A writer for numbers that stand side by side. All get the same decimals: as few as these values need. */
export function alike(values, most = 4) {
  const needed = (value) => (Number.isFinite(value) ? value.toFixed(most).replace(/0*$/, "").split(".")[1].length : 0);
  const decimals = Math.max(0, ...Array.from(values, (value) => (Math.abs(value) < 1e12 ? needed(value) : 0)));
  return (value) => number(Number.isFinite(value) ? Number(value.toFixed(decimals)) : value, decimals, decimals);
}

/** A frame's energies, bound and gaps, all with the same decimals. What is left of a certified gap is rounding. */
export function amount(value, { bound, status }) {
  const decimals = Math.abs(bound) < 1e7 ? 3 : 1;
  const isRounding = status === "optimal" && value !== null && Math.abs(value) < 10 ** -decimals;
  return number(isRounding ? 0 : value, decimals, decimals);
}

/** A value from a compact frame, which holds three digits. */
export const rough = (value) => number(Number(value.toPrecision(3)), 4);

/** "1 sweep", "2 sweeps". */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
