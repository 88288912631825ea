// The chart of the lower bound, the energy and the gap over the steps of a run.
import { keyOf, Plot } from "./plots.js";

export const SMALLEST_GAP = 1e-5;

/** The columns of a curve from the server. */
function columns(curve) {
  const count = curve.length / 3;
  const [steps, bounds, energies] = [0, 1, 2].map((row) => Array.from(curve.subarray(row * count, (row + 1) * count)));
  return {
    steps,
    bounds,
    energies,
    gaps: energies.map((energy, index) => Math.max(energy - bounds[index], SMALLEST_GAP)),
  };
}

/** The first sweeps start far away and would flatten all that follows, so the axis leaves them out. */
function boundsRange(run, step, edits = []) {
  // It is fitted to the model on show, since another's energies may lie far away.
  const [first, last] = [edits.findLast((edit) => edit <= step) ?? 0, edits.find((edit) => edit > step) ?? Infinity];
  const isOwn = (value, index) => run.steps[index] >= first && run.steps[index] < last && !Number.isNaN(value);
  const [bounds, energies] = [run.bounds.filter(isOwn), run.energies.filter(isOwn)];
  const from = Math.floor(bounds.length / 5);
  const finite = [bounds[from], bounds.at(-1), energies[from], energies.at(-1)].filter(Number.isFinite);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 0];
  const margin = Math.max(0.12 * (high - low), 1e-9 * Math.abs(high)) || 1;
  return [low - 2 * margin, high + margin];
}

export function boundsChart(store) {
  const plot = new Plot(() => {
    const { state, scene, frame } = store;
    if (!state?.arrays.curve || !frame) return null;
    const [run, { colours }] = [columns(state.arrays.curve), scene];
    const branches = Object.keys(state.arrays)
      .filter((name) => name.startsWith("branch."))
      .map((name) => columns(state.arrays[name]));
    const line = (name, colour, column, curve = run) => ({
      kind: "line",
      name,
      colour,
      x: curve.steps,
      y: curve[column],
    });
    const ghosts = (column) =>
      branches.map((old) => ({ ...line("Earlier branch", colours.branch, column, old), isDashed: true }));
    const cursor = { kind: "rule", x: frame.step < state.head ? [frame.step] : [], colour: colours.branch };
    const last = Math.max(10, state.head, ...branches.map((old) => old.steps.at(-1)));
    const x = { title: "Step", isWhole: true, range: [-0.01 * last, 1.02 * last] };
    const bounds = [
      line(frame.phase === "audit" ? "Energy" : "Best energy", colours.energy, "energies"),
      line("Lower bound", colours.bound, "bounds"),
    ];
    return {
      // A low, wide place has room for the two plots only side by side.
      isBeside: plot.element.clientWidth > 2.2 * plot.element.clientHeight,
      keys: [...bounds, ...ghosts("bounds").slice(0, 1)].map(keyOf),
      panes: [
        {
          x,
          y: { title: "Energy", range: boundsRange(run, frame.step, state.arrays.edits) },
          marks: [cursor, ...ghosts("bounds"), ...bounds],
        },
        { x, y: { title: "Gap", isLog: true }, marks: [cursor, ...ghosts("gaps"), line("Gap", colours.gap, "gaps")] },
      ],
    };
  }, 200);
  store.on("state", () => plot.update());
  return plot.element;
}
