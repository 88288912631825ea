// @ts-check
// The exact numbers of the selected pixel, edge or cluster, and adding a cluster by hand.
import { costEditor } from "./cost_editor.js";
import { costsFigure, costTables, hasCostsFigure, pastFigure } from "./costs.js";
import { alike, capitalised, counted, fill, h, number, once, rough, setText } from "./dom.js";
import { Plot } from "./plots.js";
import { changedBy } from "./rounds.js";
import { inequalities, leanings } from "./spins.js";
import { labelName, table, value } from "./tables.js";
import { whyButton } from "./why.js";

function hintOf({ hasVectors, tool, isPlayground }) {
  if (hasVectors) return "spins";
  return tool === "choose" ? "choose" : isPlayground ? "costs" : "inspect";
}

const HINTS = {
  inspect: (node) => `Click a ${node}, an edge or a cluster to see its costs, and to ask why it has a gap.`,
  costs: (node) => `With the tool Costs, click a ${node} or an edge to see its costs, or click inside a cycle.`,
  spins: (node) => `Click a ${node}, an edge or an inequality to see its gap. The solver finds its own inequalities.`,
  choose: (node) => `Click a square or a triangle, or drag a box round some ${node}s, then add it.`,
};

function equation({ equation: { value: atLabels, least, gap }, labels, isForbidden }, shown) {
  const write = alike([atLabels, least, gap]);
  const term = (words, name, amount) => h("span", {}, value(name, amount, write), h("small", {}, words));
  return h(
    "div.equation",
    { title: "Equation 8 of the paper, on the reparameterised costs" },
    term("local gap", "gap", isForbidden ? Infinity : gap),
    "=",
    term(`cost at ${labels.length > 4 ? "the labels" : shown(labels)}`, "value", isForbidden ? Infinity : atLabels),
    "−",
    term("least cost", "least", least),
  );
}

function facts({ facts: listed, labels }, shown) {
  const rows = listed.map(([name, amount]) => [[name, h("b", {}, rough(amount))]]);
  return table([labels.length > 1 ? "Labels" : "Label", labels.length > 8 ? "…" : shown(labels)], rows);
}

function shrunk({ shrinkage }) {
  const part = shrinkage < 0.005 ? "next to nothing" : `${number(100 * shrinkage, 0)}% of these`;
  return h(
    "p.count",
    {},
    `The run has proved a higher bound than these messages do, so the gaps in the picture are ${part}.`,
  );
}

/** An added cluster has passed its gap on, so the scores that tell are those that it had when it was chosen. */
function scores({ addedAt, choice, ...now }, store) {
  if (addedAt && !choice) return h("p", {}, "Added at step ", value("addedAt", addedAt));
  const { lpdg, sontag } = choice ?? now;
  const write = alike([lpdg, sontag]);
  const both = ["LPDG ", value("lpdg", lpdg, write), " · Sontag's score ", value("sontag", sontag, write)];
  if (!choice) return h("p", {}, both);
  const { outcome, count } = choice;
  const others = count > 1 ? `, with ${counted(count - 1, "other cluster")},` : "";
  const changed = outcome && counted(changedBy(store, outcome), "label");
  return [
    h("p", {}, "When it was chosen, for step ", value("addedAt", addedAt), ": ", both),
    outcome &&
      h("p", {}, `Its round${others} raised the bound by `, value("gain", outcome.gain), ` and changed ${changed}.`),
  ];
}

function terms({ terms: all, facts: isRough, addedAt }, names) {
  const write = alike(all.map(({ gap }) => gap));
  const rows = all
    .toSorted((a, b) => b.gap - a.gap)
    .map(({ nodes, gap }) => [[names(nodes), isRough ? rough(gap) : value("term", gap, write)]]);
  return [
    h("h4", {}, `${isRough ? "The gap" : addedAt ? "The gap within it now" : "LPDG"}, term by term`),
    table(["Region", "Local gap"], rows),
  ];
}

function trial({ chosen, own_pick: ownPick, own_nodes: ownNodes, sweeps_alone: alone, sweeps }, names) {
  if (chosen === undefined) return h("p", {}, "Trying the alternatives…");
  const write = alike([chosen, ownPick, alone], 6);
  const rows = [
    ["Your cluster", value("chosen", chosen, write)],
    [
      ownNodes.length ? `The algorithm's pick, at ${names(ownNodes.slice(0, 1))}` : "The algorithm finds none",
      value("ownPick", ownPick, write),
    ],
    ["No new cluster", value("alone", alone, write)],
  ];
  return table(
    [`Over ${counted(sweeps, "sweep")}`, "Bound gained"],
    rows.map((cells) => [cells]),
  );
}

/** @param {import("./store.js").Store} store */
export function inspector(store) {
  const [title, summary, details] = [h("h4"), h("div"), h("div")];
  const add = h(
    "button.primary",
    { onclick: once(() => store.send({ do: "add", nodes: store.selection })) },
    "Add this cluster",
  );
  const [costs, past] = [costsFigure, pastFigure].map((figure) => new Plot(() => figure(store), 300));
  costs.element.classList.add("costs");
  const editor = costEditor(store);
  const [tables, why] = [h("div"), whyButton(store, () => store.selection)];
  const element = h(
    "div.view.inspector",
    {},
    h("div.heading", {}, title, why),
    summary,
    add,
    editor.element,
    tables,
    costs.element,
    past.element,
    details,
  );
  store.on("scene inspection state select tool view", () => {
    if (element.hidden || !store.scene) return;
    const { selection, geometry, state } = store;
    const found = selection.length && `${store.inspection?.nodes}` === `${selection}` ? store.inspection : null;
    const names = (nodes) =>
      nodes.length > 3
        ? `${nodes.length} nodes from ${geometry.name(nodes[0])}`
        : nodes.map((node) => geometry.name(node)).join(" – ");
    const shown = (labels) => labels.map((label) => labelName(store.scene, label)).join(", ");
    const isShown = Boolean(found) && found.kind !== "refused";
    const isStale = found?.step !== state?.position && state?.mode === "paused";
    const kind = found?.kind === "node" ? geometry.nodeWord : found?.kind;
    const place = isShown && `${capitalised(kind)} ${names(selection).replace(/^(?=\d+ nodes)/, "of ")}`;
    setText(title, place ? `${place}, at step ${number(found.step)}` : "");
    element.classList.toggle("stale", isShown && isStale);
    Object.assign(element.dataset, { kind: found?.kind ?? "", step: found?.step ?? "" });
    add.hidden = found?.kind !== "candidate" || Boolean(store.transport.isRecorded);
    [add.disabled, why.hidden] = [isStale, !selection.length || store.isPlayground];
    costs.element.hidden = !hasCostsFigure(found);
    // It holds steps and gaps, and one point makes no curve.
    past.element.hidden = !isShown || found.arrays.past.length < 4;
    fill(
      summary,
      !selection.length && h("p", {}, HINTS[hintOf(store)](geometry.nodeWord.toLowerCase())),
      found?.reason && h("p.refusal", { role: "status" }, `This cannot be added: ${found.reason}.`),
      found?.equation && equation(found, shown),
      found?.facts && facts(found, shown),
      found?.note && h("p.count", {}, found.note),
      found?.lpdg !== undefined && scores(found, store),
      found?.spins && [leanings(found, store), inequalities(found, store)],
      found?.shrinkage < 0.995 && shrunk(found),
      isShown &&
        `${state?.trial?.nodes}` === `${selection}` &&
        state.position >= state.trial.step - 1 &&
        trial(state.trial, names),
    );
    editor.show(found);
    fill(tables, costTables(found, store));
    fill(details, found?.terms && terms(found, names));
  });
  store.on("inspection", () => [costs, past].forEach((plot) => plot.update()));
  return element;
}
