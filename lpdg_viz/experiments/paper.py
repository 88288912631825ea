"""The paper's experiments. Each gives plain JSON values for one seed.

An experiment takes its published model if the user has it, and otherwise draws one of the same size and form.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from lpdg_viz.experiments.exact import exact_samples
from lpdg_viz.experiments.race import DEFAULTS, Race, relaxed
from lpdg_viz.history.trace import spread
from lpdg_viz.model import MRF
from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.problems.kinds import Kind, example
from lpdg_viz.problems.published import STUDY_TSUKUBA
from lpdg_viz.running.timed_solve import TimedSolve
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result
from lpdg_viz.solver.strategies.scores import PAPER_SCORES
from lpdg_viz.solver.trial import bound_after_sweeps

Outcome = dict[str, Any]
_STEREO_SHAPE = (116, 154)
_CURVE_POINTS = 300
_LOOSE, _MOST_DRAWS, _DRAW_STRIDE = 0.01, 1000, 100
RESTORATION_BUDGETS = 8  # Figure 8 runs to its end, for up to this many budgets
_REFERENCE_SECONDS = 60  # to find the optimum of a model that has no truth
_PUBLISHED = {"figure-5": "cvpr3", "figure-6": "cvpr5", "figure-7": STUDY_TSUKUBA, "figure-8": "cvpr3"}


@dataclass(frozen=True)
class Plan:
    """The time and the number of seeds that the experiments get, and the examples in the user's folder of data."""

    seconds: float  # of CPU time for each run, after the pairwise relaxation
    seeds: int
    data: Mapping[str, Kind] = field(default_factory=dict)

    @property
    def tsukuba(self) -> Kind | None:
        """The Middlebury scene that stereo models are cropped from, if there is no published model."""
        return next((kind for name, kind in self.data.items() if "tsukuba" in name.lower()), None)

    def published(self, experiment: str) -> Kind | None:
        return self.data.get(_PUBLISHED.get(experiment, ""))

    def seeds_of(self, experiment: str) -> range:
        """Return an experiment's seeds. On a published model only a race leaves anything to chance."""
        return range(1 if self.published(experiment) and experiment not in RACES else self.seeds)

    def model_name(self, experiment: str) -> str:
        """Name the published model or the scene that an experiment takes, or return "" if it generates its models."""
        if kind := self.published(experiment):
            return kind.name
        return ("Tsukuba" if self.tsukuba else "motorcycle") if experiment == "figure-7" else ""


def _stereo(plan: Plan, seed: int) -> MRF:
    """Build a Potts stereo model of the paper's size, on a crop whose position depends on the seed."""
    motorcycle = EXAMPLES["motorcycle"]
    scale, shape = (1, (288, 384)) if plan.tsukuba else (0.25, (125, 185))
    top, left = np.random.default_rng(seed).integers(np.subtract(shape, _STEREO_SHAPE))
    pixels = {"crop_top": top, "crop_left": left, "crop_height": _STEREO_SHAPE[0], "crop_width": _STEREO_SHAPE[1]}
    changes = {name: int(length / scale) for name, length in pixels.items()}
    settings = vars(motorcycle.settings) | changes | {"scale": scale, "data_term": "birchfield-tomasi"}
    return (plan.tsukuba or motorcycle).pose(settings).mrf


def _untightened(mrf: MRF) -> Result:
    return TimedSolve(mrf, Options(tighten=False, first_sweeps=300), np.inf).result()


def _loose(build: Callable[[Plan, int], MRF], plan: Plan, seed: int) -> tuple[MRF, int]:
    """Draw models until one has a loose pairwise relaxation, since a tight one leaves nothing to race.

    Return that model and the number of draws.
    """
    for draw in range(_MOST_DRAWS):
        mrf = build(plan, seed + _DRAW_STRIDE * draw)
        if _untightened(mrf).gap > _LOOSE:
            break
    return mrf, draw + 1


def _generated(name: str, _: Plan, seed: int, **settings: Any) -> MRF:
    return example(name, seed=seed, **settings).mrf


def _race(
    build: Callable[[Plan, int], MRF], batch: int, top_k: int, name: str, plan: Plan, seed: int, greedy: bool = False
) -> Outcome:
    options = replace(DEFAULTS, batch=batch, top_k=top_k, seed=seed)
    entrants = {score: replace(options, score=score) for score in PAPER_SCORES}
    entrants |= {"hybrid, against the best": replace(options, score_against="best")}
    if greedy:
        entrants |= {f"{score}, greedy": replace(options, score=score, family="greedy") for score in ("lpdg", "hybrid")}
    kind = plan.published(name)
    mrf, draws = (kind.pose({}).mrf, 0) if kind else _loose(build, plan, seed)
    start = relaxed(mrf, options)
    race = Race(start, entrants, plan.seconds)
    while not race.has_ended:
        race.advance()
    ranking = start.copy().step().candidates
    lanes = {
        name: lane.summary() | {"status": lane.solver.status, "curve": spread(lane.curve, _CURVE_POINTS).tolist()}
        for name, lane in race.lanes.items()
    }
    bounds = {name: lane.curve[:, 2] for name, lane in race.lanes.items()}

    def at_equal_steps(*names: str) -> list[np.ndarray]:
        return [bounds[name][: min(len(bounds[other]) for other in names)] for name in names]

    sweeps = int(race.lanes["hybrid"].curve[len(at_equal_steps("hybrid", "random")[0]) - 1, 0])
    return {
        "draws": draws,
        "is_tight": bool(kind and _untightened(mrf).energy - start.lower_bound <= _LOOSE),
        "lanes": lanes,
        "candidates": ranking.open_count,
        "loose": ranking.loose_count,
        "crisp_matches": not np.subtract(*at_equal_steps("sontag", "crisp-sontag")).any(),
        "best_less_current": float(np.subtract(*at_equal_steps("hybrid, against the best", "hybrid"))[-1]),
        "over_control": [
            float(curve[-1] - control)
            for control in [bound_after_sweeps(start, sweeps)]
            for curve in at_equal_steps("hybrid", "random")
        ],
    }


def _restoration(name: str, plan: Plan, seed: int) -> Outcome:
    """Compare the labellings before and after tightening with the truth or, if there is none, the best one known."""
    kind = plan.published(name)
    problem = kind.pose({}) if kind else example("deconv-text", seed=seed)
    options = Options.paper(batch=100, top_k=300)
    result = TimedSolve(problem.mrf, options, RESTORATION_BUDGETS * plan.seconds).result()
    labellings = {"pairwise": relaxed(problem.mrf, options).frame().decoded, "tightened": result.labelling}
    if problem.truth is None or problem.image is None:
        best = TimedSolve(problem.mrf, Options(), _REFERENCE_SECONDS).result()
        reference = "proven optimum" if best.status == "optimal" else "best labelling known"
        pictures: dict[str, np.ndarray] = {reference: best.labelling}
    else:
        reference, pictures = "original", {"original": problem.truth, "blurred": problem.image / 255}
    assert problem.mrf.shape
    return {
        "status": result.status,
        "reference": reference,
        "errors": {name: 100 * np.mean(labels != pictures[reference]) for name, labels in labellings.items()},
        "pictures": {
            name: np.reshape(picture, problem.mrf.shape).round(2).tolist()
            for name, picture in (pictures | labellings).items()
        },
    }


def _exact(_: str, plan: Plan, seed: int) -> Outcome:
    return {
        "samples": [
            (sample.lpdg, sample.sontag, sample.gain)
            for sample in exact_samples(seed, models=int(10 + 10 * plan.seconds))
        ]
    }


RACES = {
    "figure-3": "K30",
    "figure-4": "20×20 grid",
    "figure-5": "3×3 blur",
    "figure-6": "5×5 blur",
    "figure-7": "stereo",
}
# Each is called with its own name, the plan and a seed.
EXPERIMENTS: dict[str, Callable[[str, Plan, int], Outcome]] = {
    "figure-3": partial(_race, partial(_generated, "k30"), 20, 60),
    "figure-4": partial(_race, partial(_generated, "potts-grid"), 1, 10),
    "figure-5": partial(_race, partial(_generated, "deconv-text"), 20, 100),
    "figure-6": partial(_race, partial(_generated, "deconv-text", kernel="box5"), 20, 100, greedy=True),
    "figure-7": partial(_race, _stereo, 20, 100),
    "figure-8": _restoration,
    "exact-gains": _exact,
}
