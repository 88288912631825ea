// A ranked table of the regions with the largest gaps, and a summary of how all gaps are distributed.
import { alike, h, number, rough, setText } from "./dom.js";
import { strongest } from "./geometry.js";
import { GAPS, INFINITE } from "./packing.js";
import { Plot } from "./plots.js";
import { whyButton } from "./why.js";

const ROWS = 10;
const KINDS = { node: "Node", edge: "Edge", factor: "Factor", cluster: "Cluster" };
const [LOWEST_DECADE, BINS_PER_DECADE] = [-6, 2];

function ranked(store) {
  const { geometry } = store;
  const nodesOf = {
    node: (index) => [index],
    edge: (index) => geometry.ends(index),
    factor: (index) => geometry.scopes("factors").at(index),
    cluster: (index) => geometry.scopes("clusters").at(index),
  };
  const spots = Object.keys(KINDS).flatMap((kind) => {
    const codes = store.plane(`{}.${kind}`);
    return strongest(codes, ROWS).map((index) => ({
      kind,
      gap: GAPS[codes[index]],
      nodes: Array.from(nodesOf[kind](index)),
    }));
  });
  return spots
    .filter(({ gap }) => gap > 10 ** LOWEST_DECADE)
    .sort((a, b) => b.gap - a.gap)
    .slice(0, ROWS);
}

function histogram(store) {
  if (!store.frame) return null;
  const counts = [];
  for (const kind of Object.keys(KINDS)) {
    for (const code of store.plane(`{}.${kind}`)) {
      const bin = code && code < INFINITE ? Math.floor((Math.log10(GAPS[code]) - LOWEST_DECADE) * BINS_PER_DECADE) : -1;
      if (bin >= 0) counts[bin] = (counts[bin] ?? 0) + 1;
    }
  }
  const [x, y] = [
    Array.from(counts, (_, bin) => 10 ** (LOWEST_DECADE + (bin + 0.5) / BINS_PER_DECADE)),
    Array.from(counts, (count) => count ?? 0),
  ];
  const tip = (bin) => `Regions near ${rough(x[bin])}: ${number(y[bin])}`;
  const bars = { kind: "bars", x, y, width: 0.9, colour: store.scene.colours.gap, tip };
  const gaps = {
    title: store.scene.keys.gap,
    isLog: true,
    range: [10 ** LOWEST_DECADE, 3 * Math.max(store.palette.range[1], ...x)],
  };
  return {
    panes: [{ x: gaps, y: { title: "Regions", isLog: true, range: [0.5, 1.5 * Math.max(10, ...y)] }, marks: [bars] }],
  };
}

export function hotSpots(store) {
  let spots = [];
  const visit = (rank) => {
    if (!spots[rank]) return;
    const [{ geometry }, { nodes }] = [store, spots[rank]];
    store.camera.flyTo(...(geometry.outline(nodes)[0] ?? geometry.at(nodes[0])), 24);
    store.select(spots[rank].nodes);
  };
  // The rows stay in place and only their text changes, so a click during play always lands.
  const rows = Array.from({ length: ROWS }, (_, rank) => {
    const onkeydown = ({ key }) => key === "Enter" && visit(rank);
    const why = h(
      "td",
      {},
      whyButton(store, () => spots[rank]?.nodes ?? []),
    );
    return h("tr", { tabindex: 0, onclick: () => visit(rank), onkeydown }, h("td"), h("td"), h("td"), why);
  });
  const [count, plot] = [h("p.count"), new Plot(() => histogram(store), 400)];
  const headings = ["Region", "Where", "Gap", store.isPlayground ? "" : "Cause"].map((name) => h("th", {}, name));
  const table = h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
  const element = h("div.view.spots", {}, table, count, plot.element);
  store.on("frame style view", () => {
    if (element.hidden || !store.frame) return;
    spots = ranked(store);
    // A frame holds three digits. Gaps far below the largest are written as powers of ten.
    const gaps = spots.map(({ gap }) => Number(gap.toPrecision(3)));
    const isPlain = (gap) => gap >= Math.max((gaps.find(Number.isFinite) ?? 0) / 100, 1e-3);
    const write = alike(gaps.filter(isPlain));
    const texts = gaps.map((gap) => (isPlain(gap) ? write(gap) : gap.toExponential(1)));
    rows.forEach((row, rank) => {
      const spot = spots[rank];
      row.hidden = !spot;
      if (!spot) return;
      const names = spot.nodes.slice(0, 2).map((node) => store.geometry.name(node));
      const where = names.join(" – ") + (spot.nodes.length > 2 ? " …" : "");
      [store.hasVectors && spot.kind === "cluster" ? "Inequality" : KINDS[spot.kind], where, texts[rank]].forEach(
        (text, cell) => setText(row.cells[cell], text),
      );
    });
    const { looseCount, openCount } = store.frame;
    const listed = openCount
      ? `Candidate clusters that hold part of the gap: ${number(looseCount)} of ${number(openCount)}.`
      : "There are no candidate clusters at this step.";
    const candidates = store.hasVectors
      ? `Violated inequalities chosen in the latest round: ${number(openCount)}.`
      : listed;
    if (!store.frame.isUnranked) setText(count, `${spots.length ? "" : "No gap is left. "}${candidates}`);
    plot.update();
  });
  return element;
}
