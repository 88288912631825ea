// The menu of named views, and the display settings (layers, zoom, colour range) of lpdg_viz/figures/view.py.
import { h } from "./dom.js";
import { isPresenting, setPresenting } from "./presenter.js";

/** The layers of each named view. */
const VIEWS = {
  "Follow the phases": null,
  Gaps: ["share", "edge", "core"],
  Clusters: ["clusters", "core"],
  Labelling: ["labelling"],
  Errors: ["errors"],
  Undecided: ["share", "undecided"],
  Everything: ["share", "edge", "clusters", "candidates", "core"],
};

/** A menu of the named views. It shows "Your layers" for any other set. */
export function viewMenu(store) {
  const options = Object.keys(VIEWS).map((name) => h("option", { value: name }, name));
  const own = h("option", { hidden: "", disabled: "" }, "Your layers");
  const onchange = () => store.setLayers(VIEWS[menu.value]);
  const menu = h("select", { "aria-label": "View", title: "What the picture shows (V)", onchange }, options, own);
  store.on("scene style", () => {
    const offered = store.offeredLayers.map(({ key }) => key);
    const shown = store.isStyled ? offered.filter((key) => store.layers[key].visible) : null;
    for (const option of options)
      option.hidden = option.disabled = VIEWS[option.value]?.some((key) => !offered.includes(key)) ?? false;
    (options.find(({ value }) => `${VIEWS[value]}` === `${shown}`) ?? own).selected = true;
  });
  store.on("next-view", () => {
    const next = options.slice(menu.selectedIndex + 1).find(({ disabled }) => !disabled) ?? options[0];
    store.setLayers(VIEWS[next.value]);
  });
  return menu;
}

export function applyView(store, { layers, against, camera, gap_range: range, present }) {
  for (const key of layers ? Object.keys(store.layers) : [])
    store.setLayer(key, key in layers ? { visible: true, opacity: layers[key] } : { visible: false });
  if (against) store.setAgainst(against);
  if (range) store.setRange(range);
  if (camera) store.camera.move(...camera);
  setPresenting(store, Boolean(present));
}

/** The text of each part that is not the scene's own choice. */
export function viewTexts(store) {
  const { scene, camera, palette, layers, against, isStyled } = store;
  const shown = scene.layers.filter(({ key }) => layers[key].visible);
  return {
    against,
    ...(isStyled && { layers: shown.map(({ key }) => `${key}:${layers[key].opacity}`).join() }),
    ...(camera.zoom > 1 && { view: [camera.zoom, camera.x, camera.y].join() }),
    ...(`${palette.range}` !== `${scene.gapRange}` && { range: palette.range.join() }),
    ...(isPresenting(store) && { present: "1" }),
  };
}
