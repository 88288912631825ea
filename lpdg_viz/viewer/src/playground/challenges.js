// @ts-check
// Homework that checks itself. Each challenge is judged from the student's model, and holds no answer.
import { number } from "../dom.js";
import { longCycles, neighboursOf, shortCycles } from "./cycles.js";
import { lpValue, optimum } from "./exact.js";
import { demand, Refusal, strengthOf, tablesOf } from "./model.js";
import { Run } from "./run.js";
import { grid, ring } from "./starts.js";
/** @import { Model, Sheet } from "./model.js" */
/** @import { Tables } from "./pursuit.js" */

const MOST_NODES = 8;
const NOTICEABLE = 0.01; // a smaller gap does not count
const NOTHING = 1e-6;

/** Demand that the LP with these clusters is loose, and return its value and the optimum in words. */
function looseness(/** @type {Tables} */ tables, clusters = [], lp = "the LP") {
  const [value, best] = [lpValue(tables, clusters), optimum(tables)];
  demand(best - value > NOTHING, `${lp} is tight: its value is the optimum, ${number(best)}`);
  demand(best - value >= NOTICEABLE, `${lp} is loose by under ${NOTICEABLE}; make the gap larger`);
  return `${lp} has the value ${number(value)}, and the optimum is ${number(best)}`;
}

const isRing = (/** @type {Tables} */ tables, count) =>
  tables.counts.length === count && neighboursOf(tables).every(({ length }) => length === 2);

const allCycles = (/** @type {Tables} */ tables) => [
  ...shortCycles(tables),
  ...longCycles(tables, [...tables.counts.keys()]),
];

const ladder = () =>
  grid(
    "Two clusters",
    [4, 2],
    (x, y) =>
      [
        [0.3, 0, -0.2, 0.1],
        [0, 0.2, 0, -0.3],
      ][y][x],
    (x, y, [across]) => (across ? (x === 1 ? 1 : 3) * (x !== 1 && x / 2 === y ? -1 : 1) : 2),
  );

/**
 * A judge returns the words for a solution, and refuses anything else with a hint. `judgeRun` also sees the step on show.
 * @type {Record<string, {name: string, task: string, start: () => Model, judge: (tables: Tables, sheet: Sheet) => string, judgeRun?: (run: Run) => string}>}
 */
export const CHALLENGES = {
  square: {
    name: "A loose square",
    task: "Make a square on which the LP is loose.",
    start: () => ring("A loose square", [0.5, 0, -0.3, 0], [2, 2, 2, 2]),
    judge(tables) {
      demand(isRing(tables, 4), "the model must be a square: four nodes, and four edges round them");
      return looseness(tables);
    },
  },
  tight: {
    name: "Frustrated, yet tight",
    task: "Make the LP of this triangle tight, while each edge still repels with a strength of 1 or more.",
    start: () => ring("Frustrated, yet tight", [0.5, 1, 1.5], [-2, -2, -2]),
    judge(tables, { model }) {
      const repels = model.edges.every(({ costs }) => strengthOf([2, 2], costs) <= -1);
      demand(
        isRing(tables, 3) && repels,
        "the model must be a triangle whose edges all repel, with a strength of 1 or more",
      );
      const gap = optimum(tables) - lpValue(tables);
      demand(gap < NOTHING, `the LP is still ${number(gap)} below the optimum`);
      return "half of each label no longer costs less than the best labelling";
    },
  },
  two: {
    name: "Two clusters",
    task: "Close this gap with two clusters that you choose yourself. Click inside a square, and add it.",
    start: ladder,
    judge(_, { model }) {
      const costs = ({ nodes, edges }) => JSON.stringify([nodes.map((node) => node.costs), edges]);
      demand(costs(model) === costs(ladder()), "the model must stay as it was; Undo brings it back");
      return "";
    },
    judgeRun({ now: { rounds, pursuit } }) {
      const { length } = pursuit.theta.clusters;
      demand(
        rounds.every(({ isByHand, count }) => isByHand || !count),
        "the solver has chosen a cluster for you; go back to before that",
      );
      demand(length <= 2, `you have added ${length} clusters; Undo takes one back`);
      demand(pursuit.status === "optimal", `a gap of ${number(pursuit.energy - pursuit.bound)} is left`);
      return "your clusters cover the frustrated cycles, and the labelling is certified";
    },
  },
  misled: {
    name: "LPDG misleads",
    task: "Build a model whose LP is loose, yet where the candidate with the highest LPDG gains nothing.",
    start: () => ring("LPDG misleads", [0.3, 0, -0.2, 0, 0.1], [1, 2, 2, 2, 2]),
    judge(tables, sheet) {
      looseness(tables);
      const run = new Run({ ...sheet, clusters: [] });
      while (!run.hasEnded && run.now.pursuit.phase !== "score") run.advance();
      const [{ theta, candidates }, gaps] = [run.now.pursuit, run.now.pursuit.scoredGaps()];
      const scores = candidates.map((cluster) => theta.lpdgScore(gaps, cluster));
      const highest = Math.max(...scores, 0);
      demand(highest >= NOTICEABLE, "no candidate has an LPDG above 0 at the first scoring");
      const leaders = candidates.filter((_, place) => scores[place] > highest - NOTICEABLE / 10);
      const gain = Math.min(...leaders.map(({ nodes }) => lpValue(tables, [nodes]) - lpValue(tables)));
      demand(gain < NOTHING, `the candidate with the highest LPDG raises the LP by ${number(gain)}`);
      return `a candidate has the highest LPDG, ${number(highest)}, and adding it leaves the LP where it was`;
    },
  },
  long: {
    name: "A longer cycle",
    task: "Build a model whose gap no triangle or square closes, but longer cycles do.",
    start: () =>
      grid(
        "A longer cycle",
        [3, 2],
        (x, y) => (x - y) / 10,
        (x, y, [across]) => (across && !x && !y ? -2 : 2),
      ),
    judge(tables) {
      const words = looseness(tables, shortCycles(tables), "with all triangles and squares, the LP");
      demand(optimum(tables) - lpValue(tables, allCycles(tables)) < NOTHING, "even all longer cycles leave a gap");
      return `${words}, which longer cycles reach`;
    },
  },
  beyond: {
    name: "Beyond all cycles",
    task: "Build a model that keeps a gap even with every cycle as a cluster. Five nodes are enough.",
    start: () => ring("Beyond all cycles", [0.1, 0, 0, 0, 0], [-2, -2, -2, -2, -2]),
    judge: (tables) => looseness(tables, allCycles(tables), "with every cycle, the LP"),
  },
};

/** Return a function that judges a sheet's challenge at a run's present step. The model is judged only once. */
export function judgeOf(/** @type {Sheet} */ sheet) {
  const { judge, judgeRun } = CHALLENGES[sheet.challenge];
  const outcome = (/** @type {() => string} */ act) => {
    try {
      return { isSolved: true, words: act() };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { isSolved: false, words: error.message };
    }
  };
  const ofModel = outcome(() => {
    const tables = tablesOf(sheet.model);
    const isSmall = tables.counts.length <= MOST_NODES && tables.counts.every((count) => count === 2);
    demand(isSmall, `a challenge takes at most ${MOST_NODES} nodes, with two labels each`);
    return judge(tables, sheet);
  });
  return (/** @type {Run} */ run) => (ofModel.isSolved && judgeRun ? outcome(() => judgeRun(run)) : ofModel);
}
