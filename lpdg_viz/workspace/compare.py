"""The Compare page, on which a visitor sets up experiments, runs them, and sees the latest result of each."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from lpdg_viz.errors import InputError, as_sentence
from lpdg_viz.experiments.parameters import PARAMETERS, plan
from lpdg_viz.experiments.quality import own_among
from lpdg_viz.experiments.race import Race, all_scores, fair, options_for_example
from lpdg_viz.formats.files import File
from lpdg_viz.history.packing import pack
from lpdg_viz.model import MRF
from lpdg_viz.problems.kinds import KINDS
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.settings import Settings, setting
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.warmup import warm_up_progress
from lpdg_viz.workspace import forms
from lpdg_viz.workspace.experiments import Experiment, ParameterStudy, Racing, RelaxationRacing, ScoreQuality
from lpdg_viz.workspace.own_functions import OwnFunctions
from lpdg_viz.workspace.page import Page, Request
from lpdg_viz.workspace.playback import SLICE_SECONDS
from lpdg_viz.workspace.undo import Snapshot

_EXPERIMENTS = {
    "race": "Race the scores",
    "relaxations": "Race the relaxations",
    "quality": "Is the score any good?",
    "sweep": "Sweep a parameter",
}
_SIZES = ("batch", "top_k", "sweeps_per_round")
_RELAXATIONS = (
    "This races the LP with clusters against the semidefinite relaxation, which is beyond the paper. "
    "It needs a binary pairwise model: try the wide blur or the spin glass"
)
_FILES = {"race.html": "Save the race as a page (HTML)", "race.csv": "Download the race (CSV)"}
_EXPLORED = "explored/"  # the source that means the Explore page's problem; no scene's name ends in a slash
Explored = tuple[Recipe, Problem, str]  # a problem with its recipe, and the score in use


@dataclass(frozen=True, kw_only=True)
class Setup(Settings):
    experiment: str = setting("race", "Experiment", "what to compare", choices=_EXPERIMENTS)
    seconds: float = setting(3.0, "Seconds each", "the CPU time of each run", low=0.1, high=600)
    relaxation_seconds: float = setting(8.0, "Seconds each", "the CPU time of each run", low=0.1, high=600)
    is_duel: bool = setting(False, "Two sets of options, not all scores", "race the options A against the options B")
    count: int = setting(
        60,
        "Candidates to try",
        "how many clusters to try; half are the best by LPDG, and half are drawn at random",
        low=4,
        high=1000,
    )
    sweeps: int = setting(
        100, "Sweeps to converge", "how many sweeps follow each candidate, to measure its true gain", low=1, high=5000
    )
    parameter: str = setting(
        "batch", "Parameter", "the option to vary", choices={name: Options.specs()[name].label for name in PARAMETERS}
    )
    values: str = setting(
        "10, 30, 100, 300", "Values", "the values to try, as whole numbers with commas between", low=1, high=200
    )
    seeds: int = setting(
        3, "Seeds", "how many runs each value gets, each with its own random noise or costs", low=1, high=50
    )
    study_seconds: float = setting(1.0, "Seconds each", "the CPU time of each run", low=0.1, high=600)


class Comparison(Page):
    """The state of the Compare page.

    `explored` returns the recipe, problem and score of the Explore page, if it has any yet. `opening` is the run that
    the server was started with; if there is one, this page starts on the Explore page's problem.
    """

    def __init__(self, explored: Callable[[], Explored | None] = lambda: None, opening: Snapshot | None = None) -> None:
        super().__init__()
        self.setup, self.source, self._on_explore_page, self._opening = Setup(), "", explored, opening
        self._functions = OwnFunctions()
        if opening:
            self._functions.note_run(opening.record)
        self.options: dict[str, Options] = {}  # by lane, "A" or "B"; everything but a duel uses only A
        self.results: dict[str, Experiment] = {}
        self._result_recipes: dict[str, Recipe] = {}  # the problem of each result
        self._unstarted: Experiment | None = None
        self._recipe = Recipe.of(next(iter(KINDS)))
        self._edits = 0

    @property
    def shown(self) -> Experiment | None:
        return self.results.get(self.setup.experiment, self._unstarted)

    def handle(self, request: Request, file: File | None) -> None:
        self.notice, self._edits = "", self._edits + 1
        if self.source == _EXPLORED:  # the Explore page may have another problem by now
            self._choose(_EXPLORED)
        match request:
            case {"do": "arrive"}:
                if not self.source:
                    self._choose(_EXPLORED if self._opening else self._recipe.source)
            case {"do": "source", "text": str(source)}:
                self._choose(source)
            case {"do": "setup", "name": str(name), "text": str(text)}:
                self.setup = self.setup.with_texts({name: text})
            case {"do": "option", "lane": str(lane), "name": str(name), "text": str(text)} if lane in self.options:
                self.options[lane] = fair(self._functions.with_texts(self.options[lane], {name: text}))
            case {"do": "start"}:
                started = self._begin()
                self.halt()
                self.results[self.setup.experiment], self._result_recipes[self.setup.experiment] = started, self._recipe
                self.fit_budget()
            case {"do": "cancel"}:
                self.halt()
            case {"do": "seek", "step": int(step)} if shown := self.shown:
                kept = shown.frames.at_or_before(step)
                shown.position = None if kept is None or kept == shown.frames.steps[-1] else kept
            case _:
                super().handle(request, file)

    def csv(self) -> bytes:
        return self._raced()[1].csv().encode()

    def page(self) -> Callable[[], bytes]:
        return self._raced()[0].page()

    def _raced(self) -> tuple[Racing, Race]:
        racing = self.results.get("relaxations" if self.setup.experiment == "relaxations" else "race")
        if not (isinstance(racing, Racing) and racing.race):
            raise InputError("no race has been run")
        return racing, racing.race

    def due(self) -> float | None:
        return 0.0 if any(result.job for result in self.results.values()) else None

    def work(self) -> None:
        deadline, running = time.monotonic() + SLICE_SECONDS, next(each for each in self.results.values() if each.job)
        try:
            for _ in running.job or ():
                if time.monotonic() > deadline or self.is_interrupted():
                    break
            else:
                running.job = None
        except InputError as error:  # otherwise `halt` would report it as cancelled
            running.job, running.report["text"] = None, as_sentence(str(error))
            raise
        running.end_slice()

    def halt(self) -> None:
        for result in self.results.values():
            if result.job:
                result.cancel()

    def fit_budget(self) -> None:
        for result in self.results.values():
            result.frames.budget = self.budget
            result.frames.thin()

    def announce(self) -> None:
        if (shown := self.shown) is None:
            return
        kept = shown.frames.steps[-1:] if shown.position is None else [shown.frames.at_or_before(shown.position) or 0]
        frames = {f"frame.{lane}": frame for step in kept for lane, frame in enumerate(shown.frames[step])}
        self.blocks = {
            "scene": shown.scene,
            **frames,
            **{name: self.blocks[name] for name in {"form"} & {*self.blocks}},
        }
        self.describe("form", {"items": self._form(), "edits": self._edits})
        header, arrays = shown.state()
        header = header | {"kind": self.setup.experiment, "isRunning": bool(shown.job), "notice": self.notice}
        header["isOfAnother"] = self._result_recipes.get(self.setup.experiment, self._recipe) != self._recipe
        if preparing := warm_up_progress():
            header["text"] = f"{preparing[1]}."
        self.publish(state=pack(header, arrays, level=0))

    def _explored(self) -> Explored | None:
        """Return what the Explore page shows or, until it is visited, what it will show."""
        opening = self._opening
        first = (opening.recipe, opening.problem, opening.record.last_options.score) if opening else None
        return self._on_explore_page() or first

    def _choose(self, source: str) -> None:
        explored = self._explored() if source == _EXPLORED else None
        recipe, problem, score = explored or (Recipe.of(source), None, None)
        if problem is None and recipe.missing:
            raise InputError("open your own files on the Explore page first")
        problem = problem or recipe.build()
        if not (self._unstarted and self._unstarted.problem.mrf is problem.mrf):
            self._unstarted = Experiment(problem)
        if score:
            self._functions.note(Options(score=score))
        if source != self.source or recipe.source != self._recipe.source:
            options = self._first_options(recipe, problem)
            self.source, self.options = source, {"A": options, "B": replace(options, score="sontag")}
        self._recipe = recipe

    def _first_options(self, recipe: Recipe, problem: Problem) -> Options:
        """Return the paper's options with the problem's batch and K, and any score or family that a program gave."""
        usual = options_for_example(recipe.kind.options)
        if not (self._opening and self._opening.problem.mrf is problem.mrf):
            return usual
        given, pinned = self._opening.record.last_options, Options(**recipe.kind.options)
        if (given.batch, given.top_k) != (pinned.batch, pinned.top_k):
            usual = replace(usual, batch=given.batch, top_k=given.top_k)
        # A saved run may name a function that is not loaded, and a race needs a fixed family.
        usable = {
            name: value
            for name, functions in self._functions.by_option.items()
            if (value := getattr(given, name)) != "auto"
            and value in (*functions, *(Options.specs()[name].choices or ()))
        }
        return replace(usual, **usable)

    def _begin(self) -> Experiment:
        assert self._unstarted is not None
        setup, problem, recipe, options = self.setup, self._unstarted.problem, self._recipe, self.options["A"]
        entrants = all_scores(options, self._functions.by_option["score"].values())
        if setup.experiment == "race":
            duel = {f"{lane}: {each.score}": each for lane, each in self.options.items()}
            return Racing(problem, duel if setup.is_duel else entrants, setup.seconds)
        if setup.experiment == "relaxations":
            return RelaxationRacing(problem, setup.relaxation_seconds)
        if setup.experiment == "quality":
            return ScoreQuality(problem, options, own_among(entrants), setup.count, setup.sweeps)
        spec = Options.specs()[setup.parameter]
        values = sorted({spec.parse("each value", word) for word in setup.values.replace(",", " ").split() or [""]})

        def build(seed: int) -> MRF:
            is_seeded = "seed" in recipe.settings.specs() and not (problem.edits or recipe.kind.is_held)
            return recipe.with_settings(seed=seed).build().mrf if is_seeded else problem.mrf

        runs = plan(setup.parameter, values, range(setup.seeds), options)
        if setup.parameter == "top_k" and values[0] < options.batch:
            raise InputError(f"K cannot be below the batch: set Batch to {values[0]:,}, or start at {options.batch:,}")
        return ParameterStudy(problem, build, setup.parameter, runs, setup.study_seconds)

    def _form(self) -> list[forms.Item]:
        setup = self.setup

        def own(*names: str) -> list[forms.Item]:
            return forms.fields(setup, names, do="setup")

        def lane(letter: str, *names: str) -> list[forms.Item]:
            items = forms.fields(self.options[letter], names, self._functions, do="option", lane=letter)
            # A race compares scores on one fixed family.
            items = [
                item | {"choices": [each for each in item.get("choices", ()) if each[0] != "auto"]} for item in items
            ]
            if {"batch", "top_k"} <= {*names} and (options := self.options[letter]).top_k < options.batch:
                items.append(forms.note(f"K is never below the batch, so it counts as {options.batch:,}"))
            return items

        sources = {name: kind for name, kind in KINDS.items() if not kind.needed}
        if explored := self._explored():
            line = "With the files and settings that it has there."
            sources[_EXPLORED] = replace(
                explored[0].kind, title="The explorer's problem", description=line, is_held=True
            )
        items = [own("experiment")[0] | {"type": "radio"}, forms.gallery(sources, self.source)]
        items.append({"type": "button", "label": "Start", "request": {"do": "start"}})
        if setup.experiment == "quality":
            return items + own("count", "sweeps") + lane("A", "family", "score_against")
        if setup.experiment == "sweep":
            fixed = [name for name in ("score", *_SIZES) if name != setup.parameter]
            return items + own("parameter", "values", "seeds", "study_seconds") + lane("A", *fixed)
        has_race = getattr(self.shown, "race", None)
        download = [{"type": "download", "label": label, "value": name} for name, label in _FILES.items() if has_race]
        if setup.experiment == "relaxations":
            return [*items, *own("relaxation_seconds"), forms.note(_RELAXATIONS), *download]
        items += own("seconds", "is_duel") + ([] if setup.is_duel else lane("A", *_SIZES, "family"))
        for letter in self.options if setup.is_duel else ():
            items += forms.group(letter, lane(letter, "score", *_SIZES, "family", "score_against", "schedule"), True)
        return items + download
