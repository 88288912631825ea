// @ts-check
// The strip above the picture, which shows the algorithm's current stage and the run's main numbers.
import { amount, h, number, setText } from "./dom.js";

const STAGES = {
  audit: "Audit",
  relax: "Relax",
  score: "Score",
  tighten: "Tighten",
  eliminate: "Eliminate",
  end: "Certified",
};
const SECOND_GAPS = { decoded: "Decoding's gap", given: "Your gap" };
const STAGE_OF = { start: "relax", edit: "relax", add: "tighten" };

/** @param {import("./store.js").Store} store */
export function header(store) {
  const stages = Object.fromEntries(Object.entries(STAGES).map(([key, name]) => [key, h("li", {}, name)]));
  const values = {};
  const stat = ([key, title]) => h(`div.stat.${key}`, {}, h("span", {}, title), (values[key] = h("b", {}, "–")));
  const stats = Object.entries({
    energy: "Best energy",
    bound: "Lower bound",
    gap: "Gap",
    shown: "",
    given: "Yours above best",
    pins: "Cost of the pins",
    clusters: "Clusters",
  });
  const element = h("header", {}, h("ol.stages", {}, Object.values(stages)), h("div.stats", {}, stats.map(stat)));
  const offer = (key, isOffered) => (values[key].parentElement.hidden = !isOffered);
  values.gap.parentElement.title = "The best energy minus the lower bound";
  values.shown.parentElement.title =
    "The energy of the labelling on show minus the lower bound. The local gaps sum to it";
  values.pins.parentElement.title = "The best energy with the pins minus the certified optimum without them";
  stages.audit.hidden = true;
  for (const key of ["shown", "given", "pins"]) offer(key, false);
  store.on("scene frame state style", () => {
    const { frame, scene } = store;
    if (!scene) return;
    // A certificate of our own comes first.
    const proof = !["optimal", "infeasible"].includes(frame?.status) && store.state?.search?.proof;
    for (const key of ["energy", "bound", "gap"])
      values[key].style.color = `color-mix(in srgb, ${scene.colours[key]} 76%, var(--text))`;
    const isOver = frame?.status || (proof && store.state.search.isReached);
    const current = isOver ? "end" : (STAGE_OF[frame?.phase] ?? frame?.phase);
    stages.eliminate.hidden = !(store.state?.arrays.eliminations?.length || frame?.phase === "eliminate");
    const isAudit = frame?.phase === "audit";
    for (const key of ["audit", "relax", "score", "tighten"]) stages[key].hidden = isAudit !== (key === "audit");
    setText(values.energy.previousSibling, isAudit ? "Energy" : "Best energy");
    // "The gap" is always that of the best labelling. If the picture shows another's, that is named beside it.
    const second = frame && !store.showsInput && store.showsReference && SECOND_GAPS[store.reference];
    offer("shown", second);
    offer("given", store.state?.given);
    const hasCost = frame?.pinsCost !== undefined;
    offer("pins", hasCost);
    if (hasCost) setText(values.pins, `${frame.status === "optimal" ? "" : "≤ "}${amount(frame.pinsCost, frame)}`);
    element.dataset.extras = Math.min(
      [!stages.eliminate.hidden, second, store.state?.given, hasCost].filter(Boolean).length,
      3,
    );
    setText(values.clusters.previousSibling, store.hasVectors ? "Inequalities" : "Clusters");
    values.clusters.parentElement.title = store.hasVectors ? "Those on three nodes or more" : "";
    for (const [key, stage] of Object.entries(stages)) stage.classList.toggle("current", key === current);
    stages.end.classList.toggle("proven", (proof || frame?.status) === "optimal");
    setText(
      stages.end,
      proof
        ? "Proved by toulbar2"
        : (frame?.verdict?.split(/[:,]/)[0].replace("optimal with the", "with") ?? STAGES.end),
    );
    const write = (key, value) => setText(values[key], value === undefined ? "–" : amount(value, frame));
    write("energy", frame?.best.energy);
    // A certified bound is the energy, though rounding might set their last digits apart.
    write("bound", frame?.status === "optimal" && frame.gap < 1e-3 ? frame.best.energy : frame?.bound);
    write("gap", frame?.gap);
    write("given", frame?.given?.aboveBest);
    if (frame?.given?.aboveBest === null && frame.given.energy !== null) setText(values.given, "−∞");
    if (second) write("shown", store.gapOf(store.reference));
    setText(values.shown.previousSibling, second || "");
    setText(values.clusters, frame ? number(frame.arrays["clusters.cycle"].length) : "–");
  });
  return element;
}
