// Helpers that format the inspector's numbers and tables.
import { h, number } from "./dom.js";

export const labelName = ({ labelNames, firstLabel }, label) => labelNames?.[label] ?? number(label + firstLabel, 1);

/** `write` is for numbers that stand side by side, and comes from `alike`. */
export const value = (name, amount, write = (each) => number(each, 4)) =>
  h("b", { "data-name": name, "data-value": amount }, write(amount));

/** Each row is its cells and, if it has one, a class. */
export function table(headings, rows) {
  const cells = (tag, contents) => contents.map((content) => h(tag, {}, content));
  const row = ([contents, style]) => h(style ? `tr.${style}` : "tr", {}, cells("td", contents));
  return h("table", {}, h("tr", {}, cells("th", headings)), rows.map(row));
}
