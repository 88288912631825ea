"""How soon a hot spot is explained, and how often the first relaxation jams: python -m benchmarks.why"""

import time
from unittest import mock

import numpy as np

from benchmarks.measure import print_table
from lpdg_viz import MRF, Options, Solver, example
from lpdg_viz.solver import tuning
from lpdg_viz.solver.warmup import warm_up
from lpdg_viz.solver.why.search import Explainer
from tests.oracles import potts_grid, potts_lp

_EXAMPLES = ("motorcycle", "deconv-text", "deconv-qr", "deconv-wide", "coffee", "junction", "spin-glass", "k30")
_GRIDS = range(1000, 1100)  # no constant was tuned on these


def _relaxed(mrf: MRF) -> Solver:
    solver = Solver(mrf, Options(relaxation="local", elimination="never", round_bound=False))
    while solver.status is None and solver.inspect().phase != "score":
        solver.advance()
    return solver


def _explained(name: str) -> dict[str, str]:
    mrf, start = example(name).mrf, time.perf_counter()
    solver = _relaxed(mrf)
    solving, start = time.perf_counter() - start, time.perf_counter()
    explainer = Explainer(solver)
    answers = [(time.perf_counter() - start, found) for found in explainer.at(int(explainer.shares.argmax())) if found]
    last, total = answers[-1][1], time.perf_counter() - start
    row = {"Model": name, "First relaxation": f"{solving:.2f} s", "First answer": f"{answers[0][0]:.2f} s"}
    return row | {
        "Last": f"{total:.1f} s",
        "Window": f"{len(last.window):,}",
        "Explained": f"{last.saving / last.gap:.0%}",
    }


def _jams(escapes: int, grids: list[tuple[np.ndarray, ...]], values: list[float]) -> dict[str, str]:
    with mock.patch.object(tuning, "MOST_ESCAPES", escapes):
        start = time.perf_counter()
        solvers = [_relaxed(MRF.from_cost_volume(*grid)) for grid in grids]
        seconds = time.perf_counter() - start
    short = [
        (value - each.lower_bound, each.energy - each.lower_bound) for value, each in zip(values, solvers, strict=True)
    ]
    jammed = sum(shortfall > max(0.01 * gap, 2e-4) for shortfall, gap in short)
    return {
        "Escapes": "on" if escapes else "off",
        "Over 1% of the gap below the LP": str(jammed),
        "Time": f"{seconds:.1f} s",
    }


def main() -> None:
    warm_up()
    grids = [potts_grid(seed) for seed in _GRIDS]
    values = [potts_lp(*grid) for grid in grids]
    print_table("The hottest spot after the first relaxation", [_explained(name) for name in _EXAMPLES])
    print_table(f"{len(grids)} Potts grids", [_jams(escapes, grids, values) for escapes in (0, tuning.MOST_ESCAPES)])


if __name__ == "__main__":
    main()
