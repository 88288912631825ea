// The strip above the picture, which shows the algorithm's current stage and the run's main numbers.
import { gapText, h, number, setText } from "./dom.js";

const STAGES = { relax: "Relax", score: "Score", tighten: "Tighten", eliminate: "Eliminate", end: "Certified" };
const STAGE_OF = { start: "relax", add: "tighten" };

export function header(store) {
  const stages = Object.fromEntries(Object.entries(STAGES).map(([key, name]) => [key, h("li", {}, name)]));
  const values = {};
  const stat = ([key, title]) => h(`div.stat.${key}`, {}, h("span", {}, title), (values[key] = h("b", {}, "–")));
  const stats = Object.entries({
    given: "Yours above best",
    energy: "Best energy",
    bound: "Lower bound",
    gap: "Best gap",
    clusters: "Clusters",
  });
  const element = h("header", {}, h("ol.stages", {}, Object.values(stages)), h("div.stats", {}, stats.map(stat)));
  const offer = () => (values.given.parentElement.style.display = store.state?.given ? "" : "none");
  offer();
  store.on("given", offer);
  store.on("scene frame state", () => {
    const { frame, scene } = store;
    if (!scene) return;
    // A certificate of our own comes first.
    const proof = !["optimal", "infeasible"].includes(frame?.status) && store.state?.search?.proof;
    for (const key of ["energy", "bound", "gap"])
      values[key].style.color = `color-mix(in srgb, ${scene.colours[key]} 76%, var(--text))`;
    const isOver = frame?.status || (proof && store.state.search.isReached);
    const current = isOver ? "end" : (STAGE_OF[frame?.phase] ?? frame?.phase);
    stages.eliminate.hidden = !(store.state?.arrays.eliminations?.length || frame?.phase === "eliminate");
    element.classList.toggle("eliminating", !stages.eliminate.hidden);
    setText(values.clusters.previousSibling, store.hasVectors ? "Inequalities" : "Clusters");
    values.clusters.parentElement.title = store.hasVectors ? "Those on three nodes or more" : "";
    for (const [key, stage] of Object.entries(stages)) stage.classList.toggle("current", key === current);
    stages.end.classList.toggle("proven", (proof || frame?.status) === "optimal");
    setText(stages.end, proof ? "Proved by toulbar2" : (frame?.verdict?.split(/[:,]/)[0] ?? STAGES.end));
    const decimals = Math.abs(frame?.bound) < 1e4 ? 3 : 2;
    const { aboveBest, energy } = frame?.given ?? {};
    const excess =
      aboveBest === null && energy !== null
        ? "−∞"
        : frame?.given && number(aboveBest, Math.abs(aboveBest) < 1000 ? 3 : 1);
    setText(values.given, excess ?? "–");
    setText(values.energy, frame ? number(frame.best.energy, decimals) : "–");
    setText(values.bound, frame ? number(frame.bound, decimals) : "–");
    setText(values.gap, frame ? gapText(frame.gap, frame) : "–");
    setText(values.clusters, frame ? number(frame.arrays["clusters.cycle"].length) : "–");
  });
  return element;
}
