"""A fair race: several sets of options, from one solved pairwise relaxation.

A lane is the run of one set of options. It is charged the CPU time of its own steps only, so neither drawing nor
another lane counts.
Windows counts CPU time in ticks of 15.6 ms, longer than most steps, so there a step is charged its wall time.
"""

import csv
import io
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.errors import InputError, PluginError, as_sentence
from lpdg_viz.model import MRF
from lpdg_viz.running.loop import steps
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.certificate import CERTIFICATE_GAP
from lpdg_viz.solver.frame import Status, gap_between
from lpdg_viz.solver.options import CLUSTERS_ONLY, Options, is_told_to_leave_clusters
from lpdg_viz.solver.result import Result, finite_or_none, result_of
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.strategies.scores import SCORES

COLUMNS = ("sweeps", "seconds", "lower_bound", "energy")
FIXED = {"stopping": "paper", "decoder": "independent", "tighten": True, **CLUSTERS_ONLY}
DEFAULTS = Options.paper(first_sweeps=10_000)  # a dense model needs more than a thousand to be solved
RELAXATIONS = {
    "LP with clusters": Options(**CLUSTERS_ONLY),
    "Semidefinite": Options(relaxation="semidefinite", round_bound=False),
}
PROVEN = ("optimal", "infeasible")
_SETTLING_SWEEPS = 50
# A race ends a run at its first fruitless round. With fewer clusters in a round, luck decides when that comes.
_LEAST_BATCH, _LEAST_TOP_K = 20, 60
_NOISE_SECONDS, _NOISE_PART = 0.02, 0.05  # two times that differ by less than both together count as equal


def clock() -> float:
    """Return the clock that lanes are timed by: this thread's CPU seconds, or wall time on Windows."""
    return time.perf_counter() if sys.platform == "win32" else time.thread_time()


def all_scores(options: Options, others: Iterable[str] = ()) -> dict[str, Options]:
    """Return options for each score to race: the paper's five, registered ones, `others`, and `options.score`."""
    return {str(score): replace(options, score=score) for score in (*SCORES, *others, options.score)}


def options_for_example(example: Mapping[str, Any]) -> Options:
    """Return the options that an example is raced with: the paper's, with its own batch and K unless they are small."""
    own = Options(**example)
    return replace(DEFAULTS, batch=max(own.batch, _LEAST_BATCH), top_k=max(own.top_k, _LEAST_TOP_K))


def fair(options: Options) -> Options:
    """Return the options with the paper's stopping rules and tie-breaking, and with no repair or other methods."""
    if options.family == "auto":
        raise InputError("a race needs one fixed family of clusters, not auto")
    if is_told_to_leave_clusters(options):
        raise InputError("scores are raced on the paper's clusters, with no semidefinite relaxation or elimination")
    return replace(options, **FIXED)


def relax(mrf: MRF, options: Options) -> Iterator[Solver]:
    """Solve the pairwise relaxation, yielding the solver at the start and after each sweep. Its next step scores.

    MPLP slows to the paper's threshold far below the optimum, where any cluster seems to gain. So TRW-S solves,
    and MPLP then spreads the costs as the paper's scores expect them.
    """
    options = fair(options)
    solver = Solver(mrf, replace(options, schedule="trws", tighten=False))
    yield solver
    while solver.status is None:
        solver.advance()
        yield solver
    solver.options = replace(options, schedule="mplp", tighten=False, stopping="never")
    for _ in range(_SETTLING_SWEEPS - 1):
        solver.advance()
        yield solver
    solver.options = replace(options, schedule="mplp", first_sweeps=1)  # so this sweep ends the relaxation
    solver.advance()
    yield solver


def relaxed(mrf: MRF, options: Options) -> Solver:
    """Return a solver that has solved the pairwise relaxation, as the starting point of a race."""
    *_, solver = relax(mrf, options)
    return solver


class Lane:
    """One run of a race: a solver that may spend `time_limit` seconds from now on, and the record of its steps."""

    def __init__(self, solver: Solver, time_limit: float) -> None:
        self.solver, self.time_limit = solver, time_limit
        self.search_seconds = self.passing_seconds = 0.0
        self.searches = 0
        self.error: PluginError | None = None
        self._first_sweeps = solver.inspect().sweeps
        self.rows = [(0, 0.0, solver.lower_bound, solver.energy)]

    @property
    def seconds(self) -> float:
        return self.search_seconds + self.passing_seconds

    @property
    def gap(self) -> float:
        return gap_between(self.solver.energy, self.solver.lower_bound)

    @property
    def curve(self) -> Floats:
        """A row of `COLUMNS` for each step."""
        return np.array(self.rows)

    @property
    def has_ended(self) -> bool:
        return self.solver.status is not None

    def keeps_up_with(self, other: Self) -> bool:
        """Whether this lane took no longer, but for noise. Lanes with the same bounds differ only in searching."""
        is_same = [row[2] for row in self.rows] == [row[2] for row in other.rows]
        own, others = (lane.search_seconds if is_same else lane.seconds for lane in (self, other))
        return own <= others * (1 + _NOISE_PART) + _NOISE_SECONDS

    def steps(self) -> Iterator[bool]:
        """Take steps until the solver ends or its time is spent, and yield after each."""
        return steps(self, lambda: "time_limit" if self.seconds >= self.time_limit else None)

    def stop(self, reason: Status) -> None:
        self.solver.interrupt(reason)

    def advance(self) -> None:
        solver, start = self.solver, clock()
        solver.advance()
        spent = clock() - start
        if solver.inspect().phase == "score":
            self.search_seconds, self.searches = self.search_seconds + spent, self.searches + 1
        else:
            self.passing_seconds += spent
        sweeps = solver.inspect().sweeps - self._first_sweeps
        self.rows.append((sweeps, self.seconds, solver.lower_bound, solver.energy))

    def result(self) -> Result:
        self.stop("interrupted")
        return result_of(self.solver, self.seconds, [row[1:] for row in self.rows[:-1]])

    def summary(self) -> dict[str, Any]:
        """Return the time spent on searching and on message passing, and the number of searches."""
        return {
            "search_seconds": self.search_seconds,
            "message_passing_seconds": self.passing_seconds,
            "searches": self.searches,
        }


class Race:
    """Lanes that step together, so that one timeline fits them all."""

    def __init__(self, start: Solver, entrants: Mapping[str, Options], time_limit: float) -> None:
        self.lanes = {name: Lane(start.copy(), time_limit) for name in entrants}
        for name, options in entrants.items():
            self.lanes[name].solver.options = fair(options)
        self.step = 0

    @classmethod
    def of_relaxations(cls, mrf: MRF, time_limit: float) -> Self:
        """Set up a race of the LP with clusters against the semidefinite relaxation.

        The two share no starting point, so each begins from nothing and does the best that it can alone.
        """
        solvers = {name: Solver(mrf, options) for name, options in RELAXATIONS.items()}
        race = cls(next(iter(solvers.values())), {}, time_limit)
        race.lanes = {name: Lane(solver, time_limit) for name, solver in solvers.items()}
        return race

    @property
    def has_ended(self) -> bool:
        return all(lane.has_ended for lane in self.lanes.values())

    def advance(self) -> None:
        """Take one step in every lane. A lane whose score fails drops out, and the others go on."""
        for lane in self.lanes.values():
            try:
                next(lane.steps(), None)
            except PluginError as error:
                lane.error = error
                lane.stop("interrupted")
            allow_stop()
        self.step += 1

    def standings(self) -> list[dict[str, Any]]:
        """Return each lane's state as JSON values. The quickest proof leads or, if there is none, the highest bound."""
        lanes = self.lanes.values()
        proven = [lane for lane in lanes if lane.solver.status in PROVEN]
        quickest = min(proven, key=lambda lane: lane.seconds, default=None)
        highest = max(lane.solver.lower_bound for lane in lanes)

        def leads(lane: Lane) -> bool:
            if quickest is None:
                return lane.solver.lower_bound >= highest - CERTIFICATE_GAP
            return lane in proven and lane.keeps_up_with(quickest)

        return [
            lane.summary()
            | {
                "name": name,
                "status": lane.solver.status,
                "leads": leads(lane),
                "has_gained": bool(lane.solver.lower_bound > lane.rows[0][2] + CERTIFICATE_GAP),
                "error": lane.error and str(lane.error),
            }
            | {"sweeps": lane.rows[-1][0], "seconds": lane.seconds, "clusters": lane.solver.inspect().cluster_count}
            | {"bound": finite_or_none(lane.solver.lower_bound), "gap": finite_or_none(lane.gap)}
            for name, lane in self.lanes.items()
        ]

    def csv(self) -> str:
        """Return CSV text with a row for each step of each lane."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["run", *COLUMNS])
        writer.writerows([name, *row] for name, lane in self.lanes.items() for row in list(lane.rows))
        return text.getvalue()


def verdict(standings: list[dict[str, Any]]) -> str:
    """Say which lane has won or is ahead, and why any lane has dropped out."""
    return with_errors(_lead(standings), (lane["error"] for lane in standings if lane.get("error")))


def with_errors(sentence: str, errors: Iterable[object]) -> str:
    """An experiment's summary, followed by each distinct error of the scores that dropped out."""
    return " ".join([sentence, *dict.fromkeys(as_sentence(str(error)) for error in errors)])


def _lead(standings: list[dict[str, Any]]) -> str:
    leaders = [lane for lane in standings if lane["leads"]]
    names, first = " and ".join(", ".join(lane["name"] for lane in leaders).rsplit(", ", 1)), leaders[0]
    is_over = all(lane["status"] for lane in standings)
    is_proven, is_tie = first["status"] in PROVEN, len(leaders) > 1
    if len(leaders) == len(standings) and is_proven:
        if not first["searches"] and not first["sweeps"]:
            return "Nothing to race: the pairwise relaxation is tight."
        return "A tie: all have a proof, in times too close to tell apart."
    if len(leaders) == len(standings):
        return f"{'A tie' if is_over else 'Level so far'}: all have the same bound."
    reason = f"a proof in {first['seconds']:.2g} s" if is_proven else "the highest bound"
    return f"{('A tie between' if is_tie else 'Won by') if is_over else 'Ahead:'} {names}, with {reason}."


def note_on_stalling(standings: list[dict[str, Any]]) -> str:
    """Say what "stalled" means, if any lane has."""
    if not any(lane["status"] == "stalled" for lane in standings):
        return ""
    if any(lane["has_gained"] for lane in standings):
        return (
            "“Stalled” means that a round gained under 0.0001. The paper stops there, though other clusters may help."
        )
    return "“Stalled” means that a round gained nothing. No run raised the bound, so the labelling may be at fault."
