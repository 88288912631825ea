// The inspector under the semidefinite relaxation: squares, vectors and inequalities.
import { alike, h, number } from "./dom.js";
import { labelName, table, value } from "./tables.js";

const UNDECIDED = 0.005;

/** Each node's spin and square, and how its vector leans: a cosine of ±1 is a label, and 0 is halfway. */
export function leanings({ spins: { nodes, product }, labels }, { scene, geometry }) {
  const name = (label) => labelName(scene, label);
  const write = alike(nodes.map(({ square }) => square));
  const rows = nodes.map(({ node, square, lean, sides }, place) => {
    const side =
      Math.abs(lean) < UNDECIDED ? "neither way" : `${number(Math.abs(lean), 2)} to ${name(sides[Number(lean > 0)])}`;
    const needle = h("span.lean", { style: `rotate: ${Math.asin(Math.min(Math.max(lean, -1), 1))}rad` }, "↑");
    const spin = `${name(labels[place])} (${labels[place] === sides[1] ? "+1" : "−1"})`;
    return [
      [geometry.name(node), spin, sides[0] === sides[1] ? "fixed" : [needle, side], value("square", square, write)],
    ];
  });
  return [
    table([geometry.nodeWord, "Label (spin)", "Vector leans", "Square"], rows),
    product !== null && h("p", {}, "The vectors' product is ", value("product", product), "; labels would give ±1."),
  ];
}

export function inequalities({ spins: { inequalities: listed, count, gap } }, { geometry }) {
  if (!count) return h("p", {}, "No inequality is held here.");
  const sum = (members) =>
    members.map(([node, isPlus], place) => [
      place ? " " : "",
      h(
        "span.spin",
        {},
        place > 0 && (isPlus ? "+ " : "− "),
        node === null ? "1" : ["s", h("sub", {}, geometry.name(node))],
      ),
    ]);
  const write = alike(listed.flatMap(({ multiplier, slack, gap: own }) => [multiplier, slack, own]));
  const rows = listed.map(({ members, multiplier, slack, gap: own }) => [
    [sum(members), value("multiplier", multiplier, write), value("slack", slack, write), value("gap", own, write)],
  ]);
  const some = count > listed.length ? ` The first ${listed.length}, by gap and multiplier:` : "";
  return [
    h(
      "p",
      {},
      count === 1 ? "One inequality holds" : `${number(count)} inequalities hold`,
      " a gap of ",
      value("total", gap),
      `.${some}`,
    ),
    table(["Sum of spins", "Multiplier", "Slack", "Gap"], rows),
    h(
      "p.count",
      {},
      "An odd number of spins never sums to 0, so sum²\u00a0≥\u00a01. Slack = (sum² − 1) / 2, and gap = multiplier × slack.",
    ),
  ];
}
