"""The experiments of the Compare page.

Each has a generator, `job`, that yields often so that the page stays responsive, and writes its results to `report`.
"""

import colorsys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.experiments import parameters, quality
from lpdg_viz.experiments.race import RELAXATIONS, Race, note_on_stalling, relax, verdict, with_errors
from lpdg_viz.exports.page import race_page
from lpdg_viz.figures.payloads import frame_payload
from lpdg_viz.figures.scene import Payload, scene_payload
from lpdg_viz.figures.style import LANE_COLOURS
from lpdg_viz.figures.words import counted
from lpdg_viz.history.packing import pack
from lpdg_viz.history.run import DEFAULT_BUDGET
from lpdg_viz.history.step_store import StepStore
from lpdg_viz.history.trace import spread
from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.methods import check_methods
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import finite_or_none
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.strategies.scores import SCORE_LABELS

_MOST_FRAMES = 400
_TITLES = {"sontag": "Sontag's score"}


class Experiment:
    """The base class of experiments. A plain instance shows the problem before any experiment has begun."""

    against = "decoded"

    def __init__(self, problem: Problem) -> None:
        self.problem, self.scene = problem, pack(*scene_payload(problem, self.against))
        self.job: Iterator[None] | None = None
        self.report: dict[str, Any] = {"colours": LANE_COLOURS, "problem": problem.title}
        self.frames: StepStore[list[bytes]] = StepStore(0, _MOST_FRAMES)  # by step, one for each lane
        self.position: int | None = None  # the step on show, or None for the latest
        self.set_status("Set up the experiment in the sidebar, and press Start.", 0)

    def set_status(self, text: str, done: float) -> None:
        """Set the status text, and the fraction of the work that is done."""
        self.report |= {"text": text, "done": done}

    def cancel(self) -> None:
        self.job, self.report["text"] = None, f"Cancelled, {self.report['done']:.0%} of the way through."

    def end_slice(self) -> None:
        """Record, after a slice of work, whatever is too slow to record after every step."""

    def state(self) -> Payload:
        return self.report, {}

    def keep_frames(self, step: int, solvers: Sequence[Solver]) -> None:
        if step not in self.frames:
            frames = [pack(*frame_payload(self.problem, solver.frame())) for solver in solvers]
            self.frames.put(step, frames, sum(map(len, frames)))


class Racing(Experiment):
    """A race between several sets of options on one problem. Each set runs in its own lane."""

    against, kind = "best", "race"  # each heatmap then sums to the gap in the standings

    def __init__(self, problem: Problem, entrants: Mapping[str, Options], time_limit: float) -> None:
        super().__init__(problem)
        self.race: Race | None = None
        self._standings: dict[int, list[dict[str, Any]]] = {}  # by step, as the frames are
        self.job = self._run(entrants, time_limit)

    @classmethod
    def of(cls, problem: Problem, race: Race) -> Self:
        """Wrap a race that the caller advances itself, to record its frames."""
        racing = cls(problem, {}, 0)
        racing.job, racing.race, racing.frames.budget = None, race, DEFAULT_BUDGET
        racing.end_slice()
        return racing

    def page(self) -> Callable[[], bytes]:
        """Return a function that exports the race so far as an HTML page. Any thread may call it."""
        if not (steps := self.frames.steps):
            raise InputError("no race has been run")
        words = {"text": self._explained("Play the race, or drag its timeline.", self._standings[steps[-1]])}
        header, curves = self.state()
        states = {step: header | self._moment(step, self._standings[step]) | words for step in steps}
        return partial(race_page, self.scene, {step: self.frames[step] for step in steps}, states, curves)

    def end_slice(self) -> None:
        if self.race:
            self.keep_frames(self.race.step, [lane.solver for lane in self.race.lanes.values()])
            self._standings[self.race.step] = self.race.standings()

    def state(self) -> Payload:
        if (race := self.race) is None:
            return super().state()
        position = race.step if self.position is None else self.position
        lanes = race.standings() if self.position is None else self._standings[position]
        header = {"head": race.step, "kind": self.kind} | self._moment(position, lanes)
        header["colours"] = _lane_colours(len(lanes))
        curves = {f"curve.{index}": spread(lane.curve, 150) for index, lane in enumerate(race.lanes.values())}
        return self.report | header, curves

    @staticmethod
    def _moment(step: int, lanes: list[dict[str, Any]]) -> dict[str, Any]:
        return {"position": step, "lanes": lanes, "verdict": verdict(lanes)}

    def _run(self, entrants: Mapping[str, Options], time_limit: float) -> Iterator[None]:
        for start in relax(self.problem.mrf, next(iter(entrants.values()))):
            self.set_status(
                f"Passing the messages that every run starts from: sweep {start.inspect().sweeps:,}.",
                0,
            )
            yield
        yield from self._follow(Race(start, entrants, time_limit), time_limit)

    def _follow(self, race: Race, time_limit: float) -> Iterator[None]:
        self.race = race
        self.end_slice()
        while not race.has_ended:
            race.advance()
            done = np.mean([1 if lane.solver.status else lane.seconds / time_limit for lane in race.lanes.values()])
            self.set_status(f"Racing. Each run has {time_limit:g} s of its own CPU time.", min(float(done), 1))
            yield
        self.set_status(self._explained("Every run has ended. Drag the timeline to look back.", race.standings()), 1)

    def _explained(self, text: str, lanes: list[dict[str, Any]]) -> str:
        return f"{text} {note_on_stalling(lanes)}".strip() if self.kind == "race" else text


def _lane_colours(count: int) -> list[str]:
    """A different colour for each lane. Past the palette's end, each hue lies a golden angle after the last."""
    if count == 2:
        return list(LANE_COLOURS[:3:2])  # the first two are both blue
    extras = (colorsys.hls_to_rgb((0.2 + 0.382 * index) % 1, 0.36, 0.7) for index in range(count - len(LANE_COLOURS)))
    return [*LANE_COLOURS, *(f"#{bytes(round(255 * part) for part in colour).hex()}" for colour in extras)]


class RelaxationRacing(Racing):
    """A race between the LP with clusters and the semidefinite relaxation."""

    kind = "relaxations"

    def __init__(self, problem: Problem, time_limit: float) -> None:
        check_methods(problem.mrf, RELAXATIONS.values())
        super().__init__(problem, RELAXATIONS, time_limit)

    def _run(self, entrants: Mapping[str, Options], time_limit: float) -> Iterator[None]:
        yield from self._follow(Race.of_relaxations(self.problem.mrf, time_limit), time_limit)


class ScoreQuality(Experiment):
    """Adds candidate clusters one at a time, to see how well each score predicts the rise of the bound."""

    def __init__(
        self, problem: Problem, options: Options, entrants: Mapping[str, Options], count: int, sweeps: int
    ) -> None:
        super().__init__(problem)
        self.job = self._run(options, entrants, count, sweeps)

    def _run(self, options: Options, entrants: Mapping[str, Options], count: int, sweeps: int) -> Iterator[None]:
        self.set_status("Solving the pairwise relaxation.", 0)
        for solver in quality.converge(self.problem.mrf, options):  # noqa: B007
            yield
        self.keep_frames(0, [solver])
        found: list[quality.Sample] = []
        sampling = quality.Sampling(solver, entrants, count, sweeps)
        judged = sampling.scores
        self.report["titles"] = [[name, _TITLES.get(name) or SCORE_LABELS.get(name, name)] for name in judged]
        for sample in sampling:
            if sample:
                found.append(sample)
                gains = [each.gain for each in found]
                scores = {name: [each.scores[name] for each in found] for name in judged}
                correlations = {
                    name: quality.rank_correlation(values, gains, is_exact=True) for name, values in scores.items()
                }
                self.report |= {"samples": list(map(_plain, found)), "correlations": correlations}
            self.set_status(
                f"Adding candidate {len(found) + 1} of {count} alone, for {counted(sweeps, 'sweep')}.",
                len(found) / count,
            )
            yield
        summary = f"{counted(len(found), 'candidate')} tried. Click a point to see where that cluster lies."
        self.set_status(
            with_errors(
                summary if found else "This model has no candidate clusters of the chosen kind.",
                sampling.errors.values(),
            ),
            1,
        )


def _plain(sample: quality.Sample) -> dict[str, Any]:
    return sample._asdict() | {"scores": {name: finite_or_none(value) for name, value in sample.scores.items()}}


class ParameterStudy(Experiment):
    """Solves the problem for each value of one option and each seed."""

    def __init__(
        self, problem: Problem, build: Callable[[int], MRF], parameter: str, runs: list[Options], time_limit: float
    ) -> None:
        super().__init__(problem)
        self._parameter, self._runs, self._time_limit = parameter, runs, time_limit
        self._rows: list[dict[str, Any]] = []
        self.report |= {"parameter": Options.specs()[parameter].label, "runs": self._rows}
        self.set_status("Passing the messages that the first seed's runs start from.", 0)
        self.job = self._run(parameters.Study(build, parameter, time_limit))

    def cancel(self) -> None:
        self.job, self.report["text"] = None, self._summary("Cancelled after")

    def _run(self, study: parameters.Study) -> Iterator[None]:
        for options in self._runs:
            for row in study.steps(options):
                if row:
                    self._rows.append(row)
                    self.set_status(self._summary("Finished"), len(self._rows) / len(self._runs))
                yield

    def _summary(self, opening: str) -> str:
        rows, caveat = self._rows, parameters.caveat(self._parameter, self._runs)
        late, idle = sum(row["status"] == "time_limit" for row in rows), sum(not row["clusters"] for row in rows)
        sentences = [f"{opening} {len(rows)} of {counted(len(self._runs), 'run')}."]
        if late:
            sentences.append(f"{late} ran out of time, at {self._time_limit:g} s of CPU time.")
        if idle == len(rows) > 0:
            sentences.append("None added a cluster, so the parameter played no part.")
        elif idle:
            sentences.append(f"{idle} added no cluster, so the means leave out their seeds.")
        return " ".join([*sentences, f"{caveat}."] if caveat else sentences)
