// The Layers panel: a switch and an opacity for each layer, and what the gaps are measured against.
import { fill, h } from "./dom.js";
import { strongest } from "./geometry.js";
import { GAPS } from "./packing.js";

/** Four decades that end at the present frame's largest finite gap. */
function fittedRange(store) {
  const largest = ["{}.share", "{}.edge"].flatMap((name) => {
    const codes = store.plane(name) ?? [];
    return strongest(codes, 50)
      .map((index) => GAPS[codes[index]])
      .filter(Number.isFinite);
  });
  const top = Math.ceil(Math.log10(Math.max(...largest, 1e-5)));
  return [10 ** (top - 4), 10 ** top];
}

export function layersPanel(store) {
  const element = h("div.lpdg.layers");
  let [inputs, words, hadVectors] = [[], [], false];
  const row = ({ key, title, help, with_vectors: withVectors }) => {
    const toggle = h("input", { type: "checkbox", onchange: () => store.setLayer(key, { visible: toggle.checked }) });
    const opacity = h("input", {
      type: "range",
      min: 0.05,
      max: 1,
      step: 0.05,
      title: "Opacity",
      oninput: () => store.setLayer(key, { opacity: Number(opacity.value) }),
    });
    inputs.push(() => {
      ({ visible: toggle.checked, opacity: opacity.value } = store.layers[key]);
      opacity.hidden = !toggle.checked;
    });
    const name = h("span");
    const label = h("label", {}, toggle, name);
    words.push(() => {
      [name.textContent, label.title] = (store.hasVectors && withVectors) || [title, help];
      opacity.ariaLabel = `${name.textContent}: opacity`;
    });
    words.at(-1)();
    return h("div.layer", {}, label, opacity);
  };
  const choice = ([value, title]) => {
    const radio = h("input", { type: "radio", name: "against", onchange: () => store.setAgainst(value) });
    inputs.push(() => (radio.checked = store.against === value));
    return h("label", {}, radio, title);
  };
  const sync = () => inputs.forEach((update) => update());
  const build = () => {
    [inputs, words, hadVectors] = [[], [], store.hasVectors];
    fill(
      element,
      h("h4", {}, "Measure gaps against"),
      // A form keeps these radio buttons apart from another viewer's.
      h("form", {}, Object.entries(store.references).map(choice)),
      h("h4", {}, "Layers"),
      store.offeredLayers.map(row),
      h("h4", {}, "Colour range"),
      h(
        "div.buttons",
        {},
        h("button", { onclick: () => store.setRange(fittedRange(store)) }, "Fit to this step"),
        h("button", { onclick: () => store.setRange(store.scene.gapRange) }, "Whole run"),
      ),
    );
    sync();
  };
  store.on("scene given", build);
  store.on("style", sync);
  store.on("frame", () => {
    if (hadVectors !== store.hasVectors) words.forEach((reword) => reword());
    hadVectors = store.hasVectors;
  });
  if (store.scene) build();
  return element;
}
