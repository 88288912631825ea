// A colour bar or a swatch for every layer on show.
import { capitalised, fill, h, number } from "./dom.js";
import { applies } from "./draw_list.js";

const tick = (value) => (value >= 0.001 && value < 1e6 ? number(value, 4) : value.toExponential(0));

export function colourBar(title, stops, ticks) {
  const ramp = h("div", { style: `background: linear-gradient(to right, ${stops.join(",")})` });
  const marks = ticks.map((text) => h("span", {}, text));
  return h("div.key", {}, h("span", {}, title), h("div.bar", {}, ramp, h("div.ticks", {}, marks)));
}

const filled = (colour) => h("i.filled", { style: `background: ${colour}` });

export function labelBar({ ramps, labelName, labelNames, labelCount, firstLabel, most }) {
  const title = capitalised(labelName);
  if (labelCount > (labelNames ? most.names : 2))
    return colourBar(
      title,
      ramps.label,
      labelNames ? [labelNames[0], labelNames.at(-1)] : [`${firstLabel}`, `${firstLabel + labelCount - 1}`],
    );
  if (!labelNames)
    return h(
      "div.key",
      {},
      title,
      ramps.label.map((colour, label) => [filled(colour), `${firstLabel + label}`]),
    );
  const swatches = labelNames.map((name, label) =>
    h("span.key", { style: "font-size: 1em" }, filled(ramps.label[label]), name),
  );
  return h("div.key", { style: "flex-wrap: wrap; gap: 0 10px" }, swatches);
}

/** A sample of a line, in the dark casing that it has on the picture. */
function line(colour, isDashed) {
  const dashes = `repeating-linear-gradient(to right, ${colour} 0 4px, transparent 0 ${isDashed ? 7 : 4}px)`;
  return h("i.line", { style: `background: ${dashes} center / 100% 3px no-repeat, #444` });
}

/** The entries that one mark needs, by name. They hold still while a round goes through its phases. */
function keys(store, mark) {
  const { scene, palette, frame, reference } = store;
  const { scale, name, where } = mark;
  const [low, high] = palette.range;
  const swatch = (words, sample) => ({ [words]: h("div.key", {}, sample, words) });
  if (!scale || scale === "pin" || !applies(store, mark) || (where?.[1] && !store.plane(where[0])?.includes(where[1])))
    return {};
  if (scale === "label") return { label: labelBar(scene) };
  if (!scene.ramps[scale]) {
    const colour = scene.colours[scale] ?? scale;
    return swatch(name, mark.shape === "nodes" || mark.fill ? filled(colour) : line(colour, mark.is_dashed));
  }
  const end = { residual: scene.residualRange, change: high }[scale];
  const ticks = end ? [`−${tick(end)}`, "0", `+${tick(end)}`] : [low, Math.sqrt(low * high), high].map(tick);
  return {
    [scale]: colourBar(scene.keys[scale], scene.ramps[scale], ticks),
    ...(scale === "gap" &&
      frame?.[reference].energy === null &&
      swatch(scene.keys.infinite, filled(scene.colours.infinite))),
  };
}

export function legend(store) {
  const element = h("div.legend");
  let shown = "";
  store.on("scene frame style before", () => {
    const marks = store.visibleLayers.flatMap((layer) => layer.marks);
    const entries = Object.values(Object.assign({}, ...marks.map((mark) => keys(store, mark))));
    const markup = entries.map((entry) => entry.outerHTML).join();
    if (markup !== shown) fill(element, entries);
    shown = markup;
  });
  return element;
}
