// @ts-check
// Shows a race between solver runs (lanes): a heatmap for each, the paper's three plots, and how each spent its time.
import { SMALLEST_GAP } from "./chart.js";
import { amount, fill, h, number, once, setText } from "./dom.js";
import { legend } from "./legend.js";
import { Plot } from "./plots.js";

const COLUMNS = ["sweeps", "seconds", "bound", "energy"];
const [REPLAY_TICKS, TICK_MS] = [120, 100];
const FEW_LANES = 5; // these leave a cell of their grid for the table; with more it stands beside them
const TITLES = { sweeps: "Sweeps", seconds: "CPU seconds", bound: "Lower bound", gap: "Gap" };

function curves({ lanes = [], arrays }) {
  return lanes.map((_, index) => {
    const flat = Array.from(arrays[`curve.${index}`]);
    const curve = Object.fromEntries(
      COLUMNS.map((name, column) => [name, flat.filter((_, place) => place % 4 === column)]),
    );
    return { ...curve, gap: curve.energy.map((energy, step) => Math.max(energy - curve.bound[step], SMALLEST_GAP)) };
  });
}

function plotOf(page, x, y) {
  return new Plot(() => {
    const { state } = page;
    if (!state?.lanes) return null;
    const all = curves(state);
    const lines = all.map((curve, index) => {
      const { name } = state.lanes[index];
      return {
        kind: "line",
        name,
        x: curve[x],
        y: curve[y],
        colour: state.colours[index],
        isDashed: name.includes("crisp"),
      };
    });
    const cursors = state.lanes.map((lane, index) => ({
      kind: "dots",
      x: [lane[x]],
      y: [y === "gap" ? Math.max(lane.gap ?? Infinity, SMALLEST_GAP) : lane[y]],
      colour: state.colours[index],
    }));
    const gaps = all.flatMap((curve) => curve.gap);
    const title = x === "sweeps" && state.kind === "relaxations" ? "Sweeps, or descents of the vectors" : TITLES[x];
    const isLog = y === "gap" && Math.max(...gaps) > 30 * Math.min(...gaps);
    const marks = [...lines, ...(state.position < state.head ? cursors : [])];
    return { panes: [{ x: { title, fromZero: true }, y: { title: TITLES[y], isLog }, marks }], keys: [] };
  }, 200);
}

function table({ lanes, colours, kind }) {
  const headings = ["Run", "Bound", "Gap", "Search", kind === "race" ? "Messages" : "Solving", "Total"];
  const hasLeader = lanes.some((lane) => !lane.leads);
  const texts = lanes.map((lane) => [
    amount(lane.bound, lane),
    amount(lane.gap, lane),
    ...[lane.search_seconds, lane.message_passing_seconds, lane.seconds].map((each) => `${each.toFixed(2)} s`),
  ]);
  const row = (lane, index) =>
    h(
      hasLeader && lane.leads ? "tr.leads" : "tr",
      {},
      h("td", { style: `border-left: 4px solid ${colours[index]}`, title: lane.name }, lane.name),
      texts[index].map((text) => h("td", {}, text)),
    );
  // The longer the numbers are, the smaller the type must be.
  const widths = headings
    .slice(1)
    .map((name, column) => Math.max(name.length, ...texts.map((own) => own[column].length)));
  const top = h(
    "tr",
    {},
    headings.map((text) => h("th", {}, text)),
  );
  return h("table", { style: `--letters: ${widths.reduce((a, b) => a + b)}` }, top, lanes.map(row));
}

/**
 * Moves the timeline through the whole race.
 * @param {import("./compare.js").Comparison} page
 */
function replayButton(page, slider) {
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    [timer, button.textContent] = [null, "Play"];
  };
  const start = () => {
    const { head, position } = page.state;
    let step = position < head ? position : 0;
    button.textContent = "Pause";
    timer = setInterval(() => {
      page.send({ do: "seek", step: Math.min(Math.round((step += head / REPLAY_TICKS)), head) });
      if (step >= head || page.state.head !== head) stop();
    }, TICK_MS);
  };
  const button = h("button.primary.play", { onclick: once(() => (timer ? stop() : start())) }, "Play");
  slider.addEventListener("input", stop);
  page.on("state", () => (button.disabled = Boolean(page.state.isRunning)));
  return button;
}

/** @param {import("./compare.js").Comparison} page */
export function raceView(page) {
  const times = h("div.view.times", { tabindex: 0, role: "group", "aria-label": "The standings" });
  const plots = [plotOf(page, "sweeps", "bound"), plotOf(page, "seconds", "bound"), plotOf(page, "seconds", "gap")];
  const cellOf = ({ store, panel }) => {
    const [name, note, totals] = [h("b"), h("span"), h("p.totals")];
    store.on("frame", () => {
      const { arrays, status } = store.frame;
      const ending = status ? `, ${status.replace("_", " ")}` : "";
      const count = arrays["clusters.cycle"].length;
      const nouns = store.hasVectors ? ["inequality", "inequalities"] : ["cluster", "clusters"];
      setText(note, `${number(count)} ${nouns[Number(count !== 1)]}${ending}`);
      setText(totals, `Local gaps sum to ${amount(store.frame.gap, store.frame)}`);
    });
    return { name, element: h("section", {}, h("div.caption", {}, name, note), totals, panel().element) };
  };
  const [cells, grid] = [[], h("div.lanes", { tabindex: 0, role: "group", "aria-label": "The runs" })];
  const standings = h("div.standings", {}, grid);
  const addCells = () => {
    cells.push(...page.lanes.slice(cells.length).map(cellOf));
    grid.append(...cells.map((cell) => cell.element).filter((element) => !element.parentNode));
  };
  addCells();
  page.on("lanes", addCells);
  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": "Timeline",
    oninput: () => page.send({ do: "seek", step: Number(slider.value) }),
  });
  const step = h("span.step");
  const charts = plots.map((plot) => plot.element);
  const timeline = h("div.timeline", {}, replayButton(page, slider), slider, step, legend(page.lanes[0].store));
  const element = h("div.race", {}, standings, timeline, h("div.plots", {}, charts));
  page.on("state", () => {
    const { lanes, colours, head, position, kind } = page.state;
    element.hidden = !lanes;
    if (element.hidden) return;
    element.classList.toggle("relaxations", kind === "relaxations");
    const holder = lanes.length > FEW_LANES ? standings : grid;
    if (holder.lastChild !== times) holder.append(times);
    element.classList.toggle("many", holder === standings);
    grid.style.setProperty("--columns", lanes.length > 6 ? 4 : 3);
    cells.forEach((cell, index) => {
      cell.element.hidden = index >= lanes.length;
      cell.name.style.borderBottom = `3px solid ${colours[index]}`;
      setText(cell.name, lanes[index]?.name ?? "");
    });
    slider.max = head;
    if (!slider.matches(":active")) slider.value = position;
    setText(step, `Step ${number(position)}`);
    fill(times, h("b.verdict", {}, page.state.verdict), table(page.state));
    plots.forEach((plot) => plot.update());
  });
  return element;
}
