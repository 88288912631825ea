// A colour bar or a swatch for every layer on show.
import { css, faded } from "./colours.js";
import { capitalised, fill, h, number } from "./dom.js";

const tick = (value) => (value >= 0.001 && value < 1e6 ? number(value, 4) : value.toExponential(0));

export function colourBar(title, stops, ticks) {
  const ramp = h("div", { style: `background: linear-gradient(to right, ${stops.join(",")})` });
  const marks = ticks.map((text) => h("span", {}, text));
  return h("div.key", {}, h("span", {}, title), h("div.bar", {}, ramp, h("div.ticks", {}, marks)));
}

const outlined = (colour, style = "solid") => h("i", { style: `border: 2px ${style} ${colour}` });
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

/** The entries that one layer needs, by name. */
function keys(store, layer) {
  const { scene, palette, frame, reference } = store;
  const [low, high] = palette.range;
  const ticks =
    layer.scale === "change" ? [`−${tick(high)}`, "0", `+${tick(high)}`] : [low, Math.sqrt(low * high), high].map(tick);
  const swatch = (name, draw, colour = scene.colours[name]) => ({
    [name]: h("div.key", {}, draw(colour), store.keys[name]),
  });
  if (layer.scale === "label") return { label: labelBar(scene) };
  if (layer.scale === "residual") {
    const ends = [`−${scene.residualRange}`, "0", `+${scene.residualRange}`];
    return { residual: colourBar(scene.keys.residual, scene.ramps.residual, ends) };
  }
  if (["error", "occluded", "differs"].includes(layer.scale)) return swatch(layer.scale, filled);
  if (layer.kind === "outline") {
    const cased = (colour) =>
      h("i", { style: `border: 2px solid ${colour}; box-shadow: 0 0 0 1px #333, inset 0 0 0 1px #333` });
    return store.plane(layer.plane) ? swatch(layer.scale, cased) : {};
  }
  // The key holds still while a round goes through its phases.
  if (store.hasVectors && layer.kind === "shapes") {
    if (layer.key === "clusters") return { ...swatch("cluster", outlined), ...swatch("chosen", outlined) };
    return layer.key === "sontag"
      ? {}
      : swatch(layer.key, (colour) => outlined(colour, "dashed"), scene.colours.chosen);
  }
  if (layer.scale === "cluster") {
    const kinds = [
      "cluster",
      !store.showsOutcome && "chosen",
      frame?.arrays["clusters.frozen"].includes(1) && "frozen",
    ].filter(Boolean);
    return Object.assign(...kinds.map((kind) => swatch(kind, outlined)));
  }
  if (layer.key === "candidates")
    return swatch(layer.key, (colour) => h("i", { style: `border: 2px dashed ${colour}; background: #333` }));
  // Sontag's candidates are coloured by their scores, so the swatch is that of the strongest.
  const top = () => frame?.arrays[layer.plane]?.reduce((a, b) => Math.max(a, b), 0) ?? 0;
  const strongest = () => css(faded(palette.table("gap")[Math.max(top(), palette.faintest)], 1));
  return {
    [layer.scale]: colourBar(scene.keys[layer.scale], scene.ramps[layer.scale], ticks),
    ...(layer.scale === "gap" && frame?.[reference].energy === null && swatch("infinite", filled)),
    ...(layer.kind === "shapes" && swatch(layer.key, filled, strongest())),
  };
}

export function legend(store) {
  const element = h("div.legend");
  let shown = "";
  store.on("scene frame style before", () => {
    const entries = Object.values(Object.assign({}, ...store.visibleLayers.map((layer) => keys(store, layer))));
    const markup = entries.map((entry) => entry.outerHTML).join();
    if (markup !== shown) fill(element, entries);
    shown = markup;
  });
  return element;
}
