// @ts-check
// A table of what each round of clusters did, with the scores that its clusters had when they were chosen.
import { counted, fill, h, number, rough } from "./dom.js";
import { table } from "./tables.js";

/** How many labels a round changed in the labelling on show. */
export const changedBy = (store, { changed }) => changed[store.against === "decoded" ? "decoded" : "best"];

/** @param {import("./store.js").Store} store */
export function roundsView(store) {
  const element = h("div.view.rounds");
  let opened = null;
  const activates = (act) => ({ tabindex: 0, onclick: act, onkeydown: ({ key }) => key === "Enter" && act() });
  const open = ({ step, outcome }) => {
    opened = opened === step ? null : step;
    if (opened) store.send({ do: "seek", step: outcome?.lastStep ?? step });
    store.setLayers(opened && ["share", "clusters", "relabelled"]);
    element.querySelector(`[data-step="${step}"]`)?.focus();
  };
  const visit = (nodes) => {
    store.camera.flyTo(...store.geometry.at(nodes[0]), 24);
    store.select(nodes);
  };
  const clusters = ({ clusters: listed, count }) => {
    const rows = listed.map(({ nodes, lpdg, sontag }) => {
      const cells = [`${nodes.length} nodes from ${store.geometry.name(nodes[0])}`, rough(lpdg), rough(sontag)];
      return h(
        "tr",
        activates(() => visit(nodes)),
        cells.map((text) => h("td", {}, text)),
      );
    });
    const inner = table(["Cluster", "LPDG when chosen", "Sontag's score"], []);
    inner.append(...rows);
    const more =
      count > listed.length && h("p.count", {}, `The first ${listed.length} of ${counted(count, "cluster")}.`);
    return h("tr.details", {}, h("td", { colspan: 4 }, inner, more));
  };
  const row = (round) => {
    const { outcome } = round;
    const after = outcome ? [rough(outcome.gain), number(changedBy(store, outcome))] : ["…", "…"];
    const cells = [number(round.number), number(round.count), ...after].map((text) => h("td", {}, text));
    const attributes = { ...activates(() => open(round)), "data-step": round.step };
    return [
      h(opened === round.step ? "tr.opened" : "tr", attributes, cells),
      opened === round.step && round.count > 0 && clusters(round),
    ];
  };
  store.on("rounds view style", () => {
    if (element.hidden || !store.scene) return;
    const rounds = store.rounds?.rounds ?? [];
    const headings = ["Round", "Clusters", "Bound gained", "Labels changed"].map((name) => h("th", {}, name));
    fill(
      element,
      h(
        "p.count",
        {},
        rounds.length
          ? "Click a round to see its clusters, and the labels that it changed."
          : "No round of clusters has begun.",
      ),
      rounds.length > 0 && h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rounds.map(row))),
    );
  });
  return element;
}
