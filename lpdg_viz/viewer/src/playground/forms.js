// @ts-check
// The playground's controls, described as workspace/forms.py describes the explorer's.
import { CHALLENGES } from "./challenges.js";
import { MOST_BATCH } from "./link.js";
import { labelCount, LIMITS } from "./model.js";

const EXPORTS = [
  { name: "model.uai", title: "Model (UAI)", note: "Potentials, for lpdg solve, toulbar2 and other solvers." },
  { name: "model.uai.LG", title: "Model in logarithms (UAI.LG)", note: "It holds any cost exactly." },
].map((offer) => ({ ...offer, file: offer.name }));

const field = (type, name, label, value, more = {}) => ({
  type,
  label,
  value,
  request: { do: "option", name },
  ...more,
});

/**
 * @param {any} looks @param {import("./model.js").Sheet} sheet @param {string[]} starts
 * @param {{isSolved: boolean, words: string}} [verdict] Of the challenge, if there is one.
 */
export function formsOf(looks, { model, score, batch, isPaper, goesOn, challenge }, starts, verdict) {
  const challenges = Object.entries(CHALLENGES).map(([key, { name }], index) => [key, `${index + 1}. ${name}`]);
  const outcome = verdict && `${verdict.isSolved ? "Solved" : "Not yet"}: ${verdict.words}.`;
  return {
    controls: [
      field("menu", "start", "Start from", "", { choices: [["", "Choose…"], ...starts.map((name) => [name, name])] }),
      field("menu", "score", "Score", score, { choices: looks.scores, help: "How the next cluster is chosen" }),
      field("menu", "challenge", "Challenge", challenge, { choices: [["", "None"], ...challenges] }),
      ...(verdict
        ? [
            {
              type: "note",
              tone: verdict.isSolved ? "solved" : "warning",
              label: `${CHALLENGES[challenge].task} ${outcome}`,
            },
          ]
        : []),
    ],
    pursuit: [
      field("str", "title", "Title", model.title, {
        high: LIMITS.title,
        help: "A link keeps it, so it can hold your name",
      }),
      field("int", "labels", "Labels", labelCount(model), {
        low: 2,
        high: LIMITS.labels,
        help: "How many labels each node has",
      }),
      field("int", "batch", "Batch", batch, { low: 1, high: MOST_BATCH, help: "The most clusters added in a round" }),
      field("bool", "goesOn", "Go on to the proof after each edit", goesOn, {
        help: "Otherwise the run waits at the first scoring",
      }),
      field("bool", "isPaper", "Decode only as the paper does", isPaper, {
        help: "Each node takes its own cheapest label, which fails where labels tie. Otherwise nodes are also labelled in turn",
      }),
    ],
    exports: EXPORTS,
  };
}
