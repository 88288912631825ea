// @ts-check
// Small charts in SVG. They take the page's colours from CSS, redraw within a frame, and add little to a saved page.
import { drawn, fill, h } from "./dom.js";
import { reading, scaleOf } from "./scales.js";

/**
 * @typedef {object} Mark
 * @property {"line" | "dots" | "bars" | "cells" | "rule"} kind
 * @property {number[]} x
 * @property {number[]} [y]
 * @property {string} [colour]
 * @property {string} [name] In the tooltip and, unless the figure has its own, in the key.
 * @property {boolean} [isDashed]
 * @property {keyof typeof SHAPES} [shape] Of dots.
 * @property {number} [width] Of bars, as a part of their spacing.
 * @property {string} [image] Of cells. `x` and `y` are its corners.
 * @property {(at: any) => string} [tip] Given a point's index or, over cells, the parts of their width and height.
 * @property {(index: number) => void} [onclick]
 *
 * @typedef {{x: import("./scales.js").Axis, y: import("./scales.js").Axis, marks: Mark[]}} Pane
 * @typedef {{panes: Pane[], isBeside?: boolean, keys?: HTMLElement[]}} Figure Panes one above another share their x.
 */

const SHAPES = {
  disc: { d: "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", "fill-opacity": 0.8, stroke: "none" },
  ring: { d: "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0", fill: "none", "stroke-width": 3 },
  diamond: { d: "m0-5.5 5.5 5.5-5.5 5.5-5.5-5.5z", stroke: "#000" },
  cross: { d: "m-4-4 8 8m0-8-8 8", "stroke-width": 2 },
};
const REACH = 14; // pixels from a dot
const SMALLEST_TYPE = 11; // pixels
const LETTER = 0.6; // of the font's size

function draw(mark, toX, toY, height) {
  const { kind, colour, x, y } = mark;
  const points = x.map((value, index) => [toX(value), y ? toY(y[index]) : 0]);
  const isSeen = (point) => point && Number.isFinite(point[0] + point[1]);
  const at = (point) => point.map((value) => Math.min(Math.max(value, -1e4), 1e4).toFixed(1)).join(" ");
  const path = (piece, style) => {
    const d = points.map((point, index) => (isSeen(point) ? piece(point, index) : "")).join("");
    return drawn("path", { class: kind, d, fill: colour, stroke: colour, ...style });
  };
  if (kind === "rule") return path(([left]) => `M${left} 0V${height}`, { "stroke-width": 1.5 });
  if (kind === "line") {
    const style = { fill: "none", "stroke-width": mark.isDashed ? 2 : 2.5, "stroke-dasharray": mark.isDashed && "3 5" };
    return path((point, index) => (isSeen(points[index - 1]) ? `L${at(point)}` : `M${at(point)}h0`), style);
  }
  if (kind === "bars") {
    const width = mark.width * (x.length > 1 ? toX(x[1]) - toX(x[0]) : 30);
    return path(([middle, top]) => `M${middle - width / 2} ${height}V${top}h${width}V${height}z`, { stroke: "none" });
  }
  if (kind === "cells") {
    const [[left, bottom], [right, top]] = points;
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    return drawn("image", { href: mark.image, preserveAspectRatio: "none", ...box });
  }
  const { d, ...style } = SHAPES[mark.shape ?? "disc"];
  return path((point) => `M${at(point)}${d}`, style);
}

/** A mark's swatch and name. */
export function keyOf(mark) {
  const sample = { ...mark, ...(mark.kind === "line" ? { x: [1, 17], y: [9, 9] } : { x: [9], y: [9] }) };
  return h("div.key", {}, drawn("svg", { viewBox: "0 0 18 18" }, draw(sample, Number, Number, 18)), mark.name);
}

const widest = (ticks, em) => LETTER * em * Math.max(1, ...ticks.map(([, text]) => text.length));

/** Where each pane lies, with its scales. */
function laidOut({ panes, isBeside = false }, width, height, em) {
  const [across, down] = isBeside ? [panes.length, 1] : [1, panes.length];
  const tall = Math.max((height - 3.1 * em - (down - 1) * em) / down, em);
  const valuesOf = (pane, axis) => pane.marks.flatMap((mark) => mark[axis] ?? []);
  const ys = panes.map((pane) => scaleOf(pane.y, valuesOf(pane, "y"), Math.max(tall / em / 1.8, 2)));
  const margins = ys.map(({ ticks }) => 1.9 * em + widest(ticks, em));
  return panes.map((pane, index) => {
    const margin = isBeside ? margins[index] : Math.max(...margins);
    const wide = Math.max(width / across - margin - em, em);
    const [x, y] = [scaleOf(pane.x, valuesOf(pane, "x"), Math.max(wide / em / 4, 2)), ys[index]];
    const left = margin + (isBeside ? (index * width) / across : 0);
    const top = 0.5 * em + (isBeside ? 0 : index * (tall + em));
    const [toX, toY] = [(value) => wide * x.place(value), (value) => tall * (1 - y.place(value))];
    const hasFoot = isBeside || index === down - 1;
    return { pane, left, top, wide, tall, margin, toX, toY, xTicks: x.ticks, yTicks: y.ticks, hasFoot };
  });
}

function paneOf({ pane, left, top, wide, tall, margin, toX, toY, xTicks, yTicks, hasFoot }, em) {
  const text = (words, x, y, more) => drawn("text", { x, y, ...more }, words);
  const grid = [...xTicks.map(([x]) => `M${toX(x)} 0V${tall}`), ...yTicks.map(([y]) => `M0 ${toY(y)}H${wide}`)];
  const marks = (isDots) =>
    pane.marks.filter(({ kind }) => (kind === "dots") === isDots).map((mark) => draw(mark, toX, toY, tall));
  /** Words shrink to the room that they have. Once they are as small as can be read, they only get narrower. */
  const fitted = (needed, room) => {
    const size = Math.min(Math.max((em * room) / needed, SMALLEST_TYPE), em);
    const isSqueezed = (needed * size) / em > 1.1 * room;
    return { "font-size": `${size}px`, textLength: isSqueezed && room, lengthAdjust: "spacingAndGlyphs" };
  };
  const title = (words, room) => fitted(0.85 * LETTER * em * words.length, room);
  return drawn(
    "g",
    { transform: `translate(${left} ${top})` },
    drawn("path", { class: "grid", d: grid.join("") }),
    drawn("svg", { width: wide, height: tall }, marks(false)),
    marks(true),
    yTicks.map(([y, words]) => text(words, -0.4 * em, toY(y), { "text-anchor": "end" })),
    text(pane.y.title, -tall / 2, 0.7 * em - margin, { transform: "rotate(-90)", ...title(pane.y.title, tall + em) }),
    hasFoot && [
      xTicks.map(([x, words]) =>
        text(words, toX(x), tall + 0.9 * em, { ...fitted(widest(xTicks, em), wide / xTicks.length), textLength: null }),
      ),
      text(pane.x.title, wide / 2, tall + 2 * em, title(pane.x.title, wide + 2 * em)),
    ],
  );
}

/** What the pointer is on: a dot, a cell, or else each curve and bar at its x. */
function pointedAt({ pane, wide, tall, toX, toY }, x, y) {
  const nearest = (mark) => {
    const apart = mark.x.map((value, at) => Math.hypot(toX(value) - x, mark.kind === "dots" ? toY(mark.y[at]) - y : 0));
    const index = apart.reduce((best, each, at) => (each < apart[best] ? at : best), 0);
    return { mark, index, apart: apart[index] };
  };
  const found = pane.marks
    .filter((mark) => mark.x.length && (mark.tip || (mark.name && mark.kind !== "dots")))
    .map(nearest);
  const [dot] = found
    .filter(({ mark, apart }) => mark.kind === "dots" && apart < REACH)
    .sort((a, b) => a.apart - b.apart);
  if (dot) return { lines: [dot.mark.tip(dot.index)], onclick: dot.mark.onclick?.bind(null, dot.index) };
  const lines = found
    .filter(({ mark }) => mark.kind !== "dots")
    .map(
      ({ mark, index }) =>
        mark.tip?.(mark.kind === "cells" ? [x / wide, 1 - y / tall] : index) ??
        `${mark.name}: ${reading(mark.y[index])}`,
    );
  const curve = found.find(({ mark }) => mark.kind === "line");
  return { lines: [curve && `${pane.x.title} ${reading(curve.mark.x[curve.index])}`, ...lines].filter(Boolean) };
}

export class Plot {
  #timer = null;
  #dueAt = 0;
  #panes = [];

  /** @param {() => Figure | null} figure It is drawn at most every `interval` ms. */
  constructor(figure, interval = 0) {
    this.figure = figure;
    this.interval = interval;
    this.keys = h("div.legend");
    this.svg = drawn("svg", { role: "img", "aria-label": "A chart" });
    this.tooltip = h("div.tooltip", { hidden: "" });
    const listeners = {
      onpointermove: (event) => this.#point(event),
      onpointerleave: () => (this.tooltip.hidden = true),
      onclick: (event) => this.#point(event)?.(),
    };
    this.area = h("div.area", listeners, this.svg, this.tooltip);
    this.element = Object.assign(h("div.plot", {}, this.keys, this.area), { plot: this });
    new ResizeObserver(() => this.update()).observe(this.area);
  }

  update() {
    if (this.#timer === null) this.#timer = setTimeout(() => this.#draw(), this.#dueAt - performance.now());
  }

  #draw() {
    [this.#timer, this.#dueAt] = [null, performance.now() + this.interval];
    const figure = this.area.clientWidth > 20 && this.figure();
    if (!figure) return;
    const named = new Map(figure.panes.flatMap(({ marks }) => marks).map((mark) => [mark.name, mark]));
    fill(this.keys, figure.keys ?? [...named.values()].filter(({ name }) => name).map(keyOf));
    const em = parseFloat(getComputedStyle(this.area).fontSize);
    this.#panes = laidOut(figure, this.area.clientWidth, this.area.clientHeight, em);
    this.svg.setAttribute("aria-label", figure.panes.map(({ x, y }) => `${y.title} by ${x.title}`).join("; "));
    fill(
      this.svg,
      this.#panes.map((pane) => paneOf(pane, em)),
    );
  }

  /** Returns what a click there does. */
  #point({ clientX, clientY }) {
    const { tooltip, area } = this;
    const box = area.getBoundingClientRect();
    const [x, y] = [clientX - box.left, clientY - box.top];
    const pane = this.#panes.find(
      ({ left, top, wide, tall }) => x >= left && x < left + wide && y > top && y <= top + tall,
    );
    const { lines = [], onclick = null } = pane ? pointedAt(pane, x - pane.left, y - pane.top) : {};
    fill(
      tooltip,
      lines.map((line) => h("b", {}, line)),
    );
    tooltip.hidden = !lines.length;
    const left = x + 14 + tooltip.offsetWidth > box.width ? x - 14 - tooltip.offsetWidth : x + 14;
    tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(Math.min(y, box.height - tooltip.offsetHeight), 0)}px`;
    area.style.cursor = onclick ? "pointer" : "";
    return onclick;
  }
}
