"""What each heuristic gains: python -m benchmarks.ablation [HEURISTIC ...] [--models NAME ...] [--all]

Each model is first solved with the default options on one thread. Its goal is the certificate or, if that takes longer
than the limit, the gap at half of the limit. Each heuristic is then switched off in turn, and the table gives the CPU
time to the same goal as a multiple of the default's. A run is given up at three times. Once a heuristic has gained 1.4
times on a model that takes over 0.2 s, the slower models are left out, unless --all is given.
"""

import argparse
import math
import multiprocessing
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest import mock

from benchmarks.measure import DATA, one_thread, print_table
from benchmarks.models import builders, model_named
from lpdg_viz import MRF, Options, Solver
from lpdg_viz.solver import tuning
from lpdg_viz.solver.warmup import warm_up

# What switches each heuristic off. A name in capitals is a constant in solver/tuning.py, and any other is an option.
HEURISTICS: dict[str, dict[str, Any]] = {
    "momentum": {"MOST_MOMENTUM": 0},
    "gentler momentum on grids with a matrix": {"GENTLE_MOMENTUM": tuning.MOMENTUM},
    "head start": {"head_start": 0},
    "several decodings in the head start": {"HEAD_START_DECODINGS": {0: 0.0}},
    "focus": {"LARGEST_FOCUS": 0},
    "narrow focus": {"FEW_LOOSE": 0},
    "keeping the momentum of a narrow focus": {"KEEPS_FOCUS": False},
    "full sweeps while they are fast": {"FAST": 1},
    "full sweeps where they beat a focus": {"FULL_SWEEPS_COMPETE": False},
    "early review": {"EARLY_REVIEW": -1},
    "clusters once sweeps crawl": {"CRAWLING": 0},
    "escaping jams": {"MOST_ESCAPES": 0},
    "ignoring negligible gaps": {"NEGLIGIBLE_GAP": 0},
    "gaps updated within the focus": {"UPDATES_GAPS": False},
    "exact repair": {"REPAIR_SHARE": 0},
    "several sizes of repair": {"REPAIR_SIZES": ((200, 2**8),)},
    "large moves": {"large_moves": False},
    "coarse grids": {"VERY_POOR": 1},
    "several coarse grids": {"COARSE_GRIDS": tuning.COARSE_GRIDS[:1]},
    "rounding the bound up": {"round_bound": False},
    "annealing": {"WIDE_GAP": 1, "annealing": False},
    "cliques first on dense graphs": {"DENSE_GRAPH": math.inf},
    "searching for triplets": {"LISTABLE_PAIRS": math.inf},
    "only squares near gaps": {"LISTS_NEAR_GAPS": False},
    "small clusters first": {"FIRST_STATES": 2**16},
    "dear clusters last": {"DEARNESS_POWER": 0},
    "waiting rounds": {"WAITING_ROUNDS": 0},
    "fewer states in a round on a large grid": {"STATES_PER_ROUND_ON_A_LARGE_GRID": tuning.STATES_PER_ROUND},
    "frustrated cycles": {"PROMISING_CYCLES": 0},
    "elimination": {"elimination": "never"},
    "the whole model once the gap hardly moves": {"HARDLY_MOVED": math.inf},
    "semidefinite relaxation": {"relaxation": "local"},
    "vectors sooner on dense graphs": {"DENSE_HURRY": 1},
    "branch and bound": {"BRANCHING_SHARE": 0},
    "noise in the vectors": {"NOISE": 0},
    "sets of five and seven": {"NEARLY_MET": math.inf},
    "a lower rank for many spins": {"LARGE_RANK": 48},
}
_PATIENCE, _DECISIVE = 3, 1.4
_SAME_STEPS = {"UPDATES_GAPS", "LISTS_NEAR_GAPS"}  # these change the time of a run, but not its steps
_LONG = ("teddy", "field venus", "deconv-text, box5")  # they get eight times the limit, to reach their last phases


class Run(NamedTuple):
    seconds: float  # infinite if it missed its goal
    gaps: list[tuple[float, float]]  # the seconds and the gap after each step; a certificate is a gap of 0


class Baseline(NamedTuple):
    run: Run
    goal: float
    constants: set[str]  # those that the run read


_models: dict[str, MRF] = {}  # forked workers inherit these
_baselines: dict[str, Baseline] = {}


def _run(mrf: MRF, changes: dict[str, Any], goal: float, limit: float) -> Run:
    with ExitStack() as stack:
        for name in filter(str.isupper, changes):
            stack.enter_context(mock.patch.object(tuning, name, changes[name]))
        start, gaps = time.thread_time(), []
        solver = Solver(mrf, Options(**{name: value for name, value in changes.items() if name.islower()}))
        while solver.status is None and time.thread_time() - start < limit and not (gaps and gaps[-1][1] <= goal):
            solver.advance()
            gap = 0 if solver.status == "optimal" else max(solver.energy - solver.lower_bound, 1e-300)
            gaps.append((time.thread_time() - start, gap))
    return Run(gaps[-1][0] if gaps[-1][1] <= goal else math.inf, gaps)


def _quickest(mrf: MRF, changes: dict[str, Any], goal: float, limit: float) -> Run:
    first = _run(mrf, changes, goal, limit)
    return min([first, *(_run(mrf, changes, goal, limit) for _ in range(first.seconds < 0.3))])


def _baseline(name: str, limit: float) -> Baseline:
    constants: set[str] = set()

    class Watched(ModuleType):
        def __getattribute__(self, constant: str) -> Any:
            constants.add(constant)
            return super().__getattribute__(constant)

    tuning.__class__ = Watched
    run = _quickest(_models[name], {}, 0, limit)
    tuning.__class__ = ModuleType
    if run.seconds < math.inf:
        return Baseline(run, 0, constants)
    goal = next(gap for seconds, gap in run.gaps if seconds >= min(limit / 2, run.gaps[-1][0]))
    reached = next(step for step, (_, gap) in enumerate(run.gaps) if gap <= goal)
    return Baseline(Run(run.gaps[reached][0], run.gaps[: reached + 1]), goal, constants)


def _ratios(heuristic: str, is_thorough: bool) -> dict[str, float]:
    """Return the time without a heuristic over the time with it, for the models whose run it changes."""
    changes, ratios = HEURISTICS[heuristic], {}
    for name, (default, goal, constants) in sorted(_baselines.items(), key=lambda item: item[1].run.seconds):
        if any(map(str.isupper, changes)) and not constants & set(changes):
            continue
        run = _quickest(_models[name], changes, goal, _PATIENCE * default.seconds)
        if [gap for _, gap in run.gaps] != [gap for _, gap in default.gaps] or _SAME_STEPS & set(changes):
            ratios[name] = min(run.seconds / default.seconds, _PATIENCE)
            if ratios[name] >= _DECISIVE and default.seconds > 0.2 and not is_thorough:
                break
    print(heuristic, {name: round(ratio, 2) for name, ratio in ratios.items()}, file=sys.stderr, flush=True)
    return ratios


def _row(heuristic: str, ratios: dict[str, float]) -> dict[str, str]:
    def told(name: str) -> str:
        return f"{'over 3' if ratios[name] == _PATIENCE else f'{ratios[name]:.2f}'}×, {Path(name).stem}"

    row = {"Heuristic": heuristic, "Models changed": str(len(ratios))}
    if not ratios:
        return row | dict.fromkeys(("Largest gain", "Smallest", "Geometric mean"), "")
    row |= {"Largest gain": told(max(reversed(ratios), key=ratios.get)), "Smallest": told(min(ratios, key=ratios.get))}
    return row | {"Geometric mean": f"{statistics.geometric_mean(ratios.values()):.2f}×"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("heuristics", nargs="*", default=list(HEURISTICS), metavar="HEURISTIC")
    parser.add_argument("--models", nargs="+", metavar="NAME", help="(default: all)")
    parser.add_argument("--also", nargs="+", default=[], metavar="FILE", help="more models, as UAI files")
    parser.add_argument("--limit", type=float, default=5, metavar="SECONDS", help="of a default run (default: 5)")
    parser.add_argument("--all", action="store_true", help="try each heuristic on every model")
    parser.add_argument("--jobs", type=int, default=2, help="runs at a time; each needs a core (default: 2)")
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    warm_up()
    names = [*(arguments.models or builders(arguments.data)), *arguments.also]
    _models.update({name: model_named(name, arguments.data) for name in names})
    limits = [(name, arguments.limit * (8 if name in _LONG else 1)) for name in names]
    forking = multiprocessing.get_context("fork")
    with one_thread():
        with forking.Pool(arguments.jobs) as pool:
            _baselines.update(zip(names, pool.starmap(_baseline, limits, 1), strict=True))
        print({name: (round(each.run.seconds, 2), each.goal) for name, each in _baselines.items()}, file=sys.stderr)
        with forking.Pool(arguments.jobs) as pool:
            found = pool.starmap(_ratios, [(heuristic, arguments.all) for heuristic in arguments.heuristics], 1)
    print_table("Time without each heuristic", list(map(_row, arguments.heuristics, found)))


if __name__ == "__main__":
    main()
