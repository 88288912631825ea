// @ts-check
// Fields in the inspector, in which the model's own costs of a node or a small edge table can be typed or dragged.
import { fill, h } from "./dom.js";
import { coupling, strengthOf } from "./playground/model.js";
import { labelName } from "./tables.js";

const MOST_FIELDS = 64;

const written = (cost) => (cost === Infinity ? "inf" : `${Number(cost.toPrecision(6))}`);

/** @param {import("./store.js").Store} store */
export function costEditor(store) {
  const fields = h("div.fields");
  const [advice, strengthRow] = [h("p"), h("div.strength")];
  const element = h(
    "details.editor",
    { hidden: "" },
    h("summary", {}, "Change these costs"),
    strengthRow,
    fields,
    advice,
  );
  let [inputs, sliders, subject, costs] = [[], [], "", []];
  const isTyped = (input) => input.classList.contains("typing");

  /** A cost that was not touched is sent with all its digits. */
  function send(nodes, drag) {
    costs = inputs.map((input, index) => (isTyped(input) ? input.value : costs[index]));
    for (const input of inputs) input.classList.remove("typing");
    store.send({ do: "costs", nodes, texts: costs.map(String), drag });
  }

  /** Where the solver is quick enough, costs can be dragged too. */
  function slider(name, nodes, { low, high }, costsAt, valueOf) {
    /** @type {"first" | "further"} */
    let drag = "first";
    const oninput = () => {
      costs = costsAt(input.valueAsNumber);
      send(nodes, drag);
      drag = "further";
    };
    const step = 10 ** Math.floor(Math.log10(high / 50));
    const input = h("input", { type: "range", min: low, max: high, step, "aria-label": `Slider: ${name}`, oninput });
    for (const event of ["pointerdown", "focus"]) input.addEventListener(event, () => (drag = "first"));
    sliders.push(() => (input.value = valueOf()));
    return input;
  }

  function build({ nodes, shape, span }) {
    const [rows, columns] = shape.map((length) => Array.from({ length }, (_, label) => labelName(store.scene, label)));
    const high = span && Number((2.5 * span).toPrecision(1));
    const field = (name) => {
      const input = h("input", {
        type: "text",
        "aria-label": `Cost of ${name}`,
        onchange: () => isTyped(input) && send(nodes),
      });
      input.addEventListener("input", () => input.classList.add("typing"));
      const index = inputs.push(input) - 1;
      const range = { low: costs[index] < 0 ? -high : 0, high };
      return h(
        "div",
        {},
        input,
        span &&
          slider(
            `cost of ${name}`,
            nodes,
            range,
            (cost) => costs.with(index, cost),
            () => costs[index],
          ),
      );
    };
    const heading = (name) => h("span", {}, name);
    [inputs, sliders] = [[], []];
    const strength =
      span &&
      columns &&
      slider(
        "strength",
        nodes,
        { low: -high, high },
        (value) => coupling(shape, value),
        () => strengthOf(shape, costs.map(Number)),
      );
    fill(strengthRow, strength && ["Repel", strength, "Attract"]);
    if (span) element.open = true;
    advice.textContent = span ? "" : "Enter applies a cost, and the solver goes on. Type inf to forbid a state.";
    fields.style.gridTemplateColumns = columns ? `fit-content(6em) repeat(${columns.length}, minmax(0, 9em))` : "";
    if (!columns)
      return fill(
        fields,
        rows.map((name) => h("div", {}, heading(name), field(name))),
      );
    const row = (name) => [heading(name), columns.map((column) => field(`${name}, ${column}`))];
    fill(fields, ["", ...columns].map(heading), rows.map(row));
  }

  const show = (inspection) => {
    const own = inspection?.arrays.own;
    element.hidden = !own || own.length > MOST_FIELDS;
    if (element.hidden) return;
    costs = Array.from(own);
    if (subject !== (subject = `${inspection.nodes};${inspection.shape};${store.scene.title}`)) build(inspection);
    for (const [index, input] of inputs.entries())
      if (!isTyped(input) && input.value !== written(costs[index])) input.value = written(costs[index]);
    for (const update of sliders) update();
  };
  return { element, show };
}
