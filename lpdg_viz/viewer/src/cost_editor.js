// @ts-check
// Fields in the inspector, in which the model's own costs of a node or a small edge table can be typed.
import { fill, h } from "./dom.js";
import { labelName } from "./tables.js";

const MOST_FIELDS = 64;

const written = (cost) => (cost === Infinity ? "inf" : `${Number(cost.toPrecision(6))}`);

/** @param {import("./store.js").Store} store */
export function costEditor(store) {
  const fields = h("div.fields");
  const advice = h("p", {}, "Enter applies a cost, and the solver goes on. Type inf to forbid a state.");
  const element = h("details.editor", { hidden: "" }, h("summary", {}, "Change these costs"), fields, advice);
  let [inputs, subject, costs] = [[], "", []];
  const isTyped = (input) => input.classList.contains("typing");

  /** A cost that was not touched is sent with all its digits. */
  function send(nodes) {
    if (!inputs.some(isTyped)) return;
    costs = inputs.map((input, index) => (isTyped(input) ? input.value : costs[index]));
    for (const input of inputs) input.classList.remove("typing");
    store.send({ do: "costs", nodes, texts: costs.map(String) });
  }

  function build({ nodes, shape }) {
    const [rows, columns] = shape.map((length) => Array.from({ length }, (_, label) => labelName(store.scene, label)));
    const field = (name) => {
      const input = h("input", { type: "text", "aria-label": `Cost of ${name}`, onchange: () => send(nodes) });
      input.addEventListener("input", () => input.classList.add("typing"));
      inputs.push(input);
      return input;
    };
    const heading = (name) => h("span", {}, name);
    inputs = [];
    fields.style.gridTemplateColumns = columns ? `fit-content(6em) repeat(${columns.length}, minmax(0, 7em))` : "";
    if (!columns)
      return fill(
        fields,
        rows.map((name) => h("label", {}, heading(name), field(name))),
      );
    const row = (name) => [heading(name), columns.map((column) => field(`${name}, ${column}`))];
    fill(fields, ["", ...columns].map(heading), rows.map(row));
  }

  const show = (inspection) => {
    const own = inspection?.arrays.own;
    element.hidden = !own || own.length > MOST_FIELDS;
    if (element.hidden) return;
    costs = Array.from(own);
    if (subject !== (subject = `${inspection.nodes};${inspection.shape}`)) build(inspection);
    inputs.forEach(
      (input, index) =>
        isTyped(input) || input.value === written(costs[index]) || (input.value = written(costs[index])),
    );
  };
  return { element, show };
}
