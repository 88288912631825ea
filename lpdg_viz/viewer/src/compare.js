// The Compare page: a race, the scores against the true gain, or a sweep of one parameter.
import { h, number, setText } from "./dom.js";
import { legend } from "./legend.js";
import { chosenLayers, Panel } from "./panel.js";
import { Plot } from "./plots.js";
import { raceView } from "./race.js";
import { reading } from "./scales.js";
import { Camera, Emitter, Store } from "./store.js";
import { attachTooltip } from "./tooltip.js";

/** One store for each lane, under one camera. */
export class Comparison extends Emitter {
  state = null;
  /** @type {import("./mount.js").Transport["send"]} */
  send = () => {};

  constructor() {
    super();
    this.camera = new Camera();
    this.lanes = [];
    this.#addLane();
  }

  #addLane() {
    const store = new Store(this.camera);
    const panel = () => {
      const made = new Panel(store, chosenLayers(store));
      attachTooltip(made);
      return made;
    };
    this.lanes.push({ store, panel });
  }

  receive({ scene, state, form, ...frames }) {
    const known = this.lanes.length;
    while (frames[`frame.${this.lanes.length}`]) this.#addLane();
    if (this.lanes.length > known) this.emit("lanes");
    this.scene = scene ?? this.scene;
    this.lanes.forEach(({ store }, index) => {
      const frame = frames[`frame.${index}`];
      if (scene || index >= known) {
        store.receive({ scene: this.scene });
        store.setAgainst(this.scene.against);
        // Small panels have no room for candidates, nor for a picture's edges.
        store.setLayers(["share", "clusters", ...(store.geometry.hasAreas ? [] : ["edge"])]);
        if (!this.scene.isTiny) store.setLayer("clusters", { opacity: 0.5 });
      }
      if (frame) store.receive({ frame });
    });
    this.state = state ?? this.state;
    this.form = form ?? this.form;
    this.emit(this.state && "state", form && "form");
  }
}

function qualityView(page) {
  const { store, panel: makePanel } = page.lanes[0];
  const panel = makePanel();
  let picked = null;
  panel.marks.push((marker) => {
    if (!picked) return;
    marker.context.beginPath();
    marker.trace(store.geometry.outline(picked, true));
    marker.stroke("#fff", 3, 3);
  });
  const scatter = (index) => {
    const plot = new Plot(() => {
      const { samples, correlations, colours, titles } = page.state ?? {};
      if (!samples || !titles[index]) return null;
      const [key, title] = titles[index];
      const [x, y] = [samples.map((sample) => sample.scores[key]), samples.map((sample) => sample.gain)];
      // Only the paper's two scores are in the gain's units.
      const top = index < 2 ? Math.min(Math.max(...x), Math.max(...y)) : null;
      const correlation = correlations[key] === null ? "none, as one side is constant" : number(correlations[key], 2);
      const dots = {
        kind: "dots",
        x,
        y,
        colour: colours[[0, 2][index] ?? 5 + ((index - 2) % 3)],
        tip: (at) => `Score ${reading(x[at])}, gain ${reading(y[at])}`,
        onclick: (at) => {
          picked = samples[at].nodes;
          page.camera.flyTo(...store.geometry.at(picked[0]), 20);
        },
      };
      const diagonal = { kind: "line", x: top ? [0, top] : [], y: top ? [0, top] : [], colour: "#888", isDashed: true };
      const scores = { title: `${title} (rank correlation: ${correlation})` };
      return { panes: [{ x: scores, y: { title: "True gain" }, marks: [diagonal, dots] }] };
    }, 400);
    page.on("state", () => plot.update());
    plot.update();
    return plot.element;
  };
  const plots = h("div.scatters", { tabindex: 0, role: "group", "aria-label": "Each score against the true gain" });
  const element = h("div.quality", {}, h("section", {}, panel.element, legend(store)), plots);
  page.on("state", () => {
    element.hidden = page.state.kind !== "quality" || !page.state.samples;
    if (element.hidden) picked = null;
    else while (plots.children.length < page.state.titles.length) plots.append(scatter(plots.children.length));
    [...plots.children].forEach((plot, index) => (plot.hidden = !page.state.titles?.[index]));
    if (store.scene && store.layers.clusters.visible !== element.hidden)
      store.setLayer("clusters", { visible: element.hidden });
  });
  return element;
}

function sweepView(page) {
  const plotOf = ([key, title]) => {
    const plot = new Plot(() => {
      const { runs, parameter, colours } = page.state ?? {};
      if (!runs?.length) return null;
      const values = [...new Set(runs.map((run) => run.value))];
      // The means are over the same seeds for every value: those that added clusters under each.
      const isFair = ({ seed }) => runs.filter((run) => run.seed === seed && run.clusters).length === values.length;
      const fair = runs.filter(isFair);
      const mean = (value) =>
        fair.filter((run) => run.value === value).reduce((sum, run, _, all) => sum + run[key] / all.length, 0);
      const kindOf = (run) => (!run.clusters ? "No cluster" : run.status === "time_limit" ? "Out of time" : "Finished");
      const points = (name, style) => {
        const some = runs.filter((run) => kindOf(run) === name);
        const [x, y] = ["value", key].map((column) => some.map((run) => run[column]));
        const tip = (at) => `Seed ${some[at].seed}, ${some[at].status.replace("_", " ")}: ${reading(y[at])}`;
        return { kind: "dots", name, x, y, tip, ...style };
      };
      const marks = [
        points("Finished", { colour: "#8b949e" }),
        points("Out of time", { colour: "#d9581e", shape: "cross" }),
        points("No cluster", { colour: "#8b949e", shape: "cross" }),
        { kind: "line", name: "Mean", x: fair.length ? values : [], y: values.map(mean), colour: colours[0] },
      ].filter(({ x }) => x.length);
      const range = [Math.min(...values) / 1.2, Math.max(...values) * 1.2];
      const x = { title: parameter, isLog: true, range, ticks: values.map((value) => [value, number(value)]) };
      // The gaps of certified runs are rounding, which the axis must not magnify.
      const isClosed = key === "gap" && runs.every(({ status }) => status === "optimal");
      return {
        panes: [{ x, y: { title, fromZero: true, range: isClosed ? [0, 1] : undefined }, marks }],
        ...(key !== "gap" && { keys: [] }),
      };
    }, 300);
    page.on("state", () => plot.update());
    return plot.element;
  };
  const titles = { gap: "Gap at the end", seconds: "CPU seconds", clusters: "Clusters", sweeps: "Sweeps" };
  const element = h("div.sweep", {}, Object.entries(titles).map(plotOf));
  page.on("state", () => (element.hidden = page.state.kind !== "sweep" || !page.state.runs?.length));
  return element;
}

export function compare(page) {
  const [text, progress] = [h("span"), h("progress")];
  const cancel = h("button", { onclick: () => page.send({ do: "cancel" }) }, "Cancel");
  const preview = new Panel(page.lanes[0].store, () => []).element;
  const views = [raceView, qualityView, sweepView].map((view) => Object.assign(view(page), { hidden: true }));
  const [title, other] = [h("b"), h("span.other", {}, "The sidebar has another problem now.")];
  const fit = h("button", { title: "Show the whole picture", onclick: () => page.camera.move(1, 0, 0) }, "Fit");
  const heading = h("p.heading", {}, title, other, fit);
  const status = h("p.sentence", {}, cancel, progress, text);
  page.on("state", () => {
    const { isRunning, done, notice } = page.state;
    cancel.hidden = progress.hidden = !isRunning;
    progress.value = done ?? 0;
    status.classList.toggle("notice", Boolean(notice));
    setText(text, notice || page.state.text || "");
    setText(title, page.state.problem);
    other.hidden = !page.state.isOfAnother;
    preview.hidden = views.some((view) => !view.hidden);
    fit.hidden = !views.at(-1).hidden;
  });
  return Object.assign(h("div.lpdg.compare", {}, heading, status, preview, views), { page });
}
