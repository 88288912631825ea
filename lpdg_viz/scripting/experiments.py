"""`race` and `score_quality`: two experiments that compare ways of scoring candidate clusters."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.errors import InputError, PluginError
from lpdg_viz.experiments import quality
from lpdg_viz.experiments.race import DEFAULTS, Race, all_scores, relax, verdict, with_errors
from lpdg_viz.figures.words import counted, number
from lpdg_viz.model import MRF, model_of
from lpdg_viz.problems.problem import Problem, as_problem
from lpdg_viz.running.loop import check_time_limit
from lpdg_viz.scripting.progress import progress
from lpdg_viz.scripting.solving import with_problem
from lpdg_viz.scripting.tables import Tabular
from lpdg_viz.settings import Spec
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result
from lpdg_viz.solver.strategies.own import OwnScore

Scores = Iterable[str | OwnScore] | Mapping[str, str | OwnScore] | str | OwnScore
_COUNT = Spec(int, "Count", "", low=1, high=10**6)


class RaceResults(Tabular, Mapping[str, Result]):
    """What `race` returns: a mapping from the name of each score to its `Result`. It prints as a table.

    Attributes
    ----------
    errors : dict of str to PluginError
        The error of each score that failed and dropped out.

    Examples
    --------
    >>> from lpdg_viz import example, race
    >>> results = race(example("triangle"), ["lpdg", "sontag"])
    >>> list(results), results.errors
    (['lpdg', 'sontag'], {})
    """

    def __init__(self, race: Race, problem: Problem) -> None:
        self._results = {name: with_problem(lane.result(), problem) for name, lane in race.lanes.items()}
        self._standings = race.standings()
        self.errors = {name: lane.error for name, lane in race.lanes.items() if lane.error}

    def __getitem__(self, name: str) -> Result:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def table(self) -> tuple[str, list[list[str]]]:
        rows = [["score", "status", "bound", "gap", "clusters", "search (s)", "messages (s)"]]
        for lane, (name, result) in zip(self._standings, self.items(), strict=True):
            times = lane["search_seconds"], lane["message_passing_seconds"]
            values = result.lower_bound, result.gap, result.clusters, *times
            rows.append([name, result.status, *(number(value, 3) for value in values)])
        return verdict(self._standings), rows


def race(
    problem: Problem | MRF, scores: Scores | None = None, options: Options | None = None, *, time_limit: float = 3.0
) -> RaceResults:
    """Compare scores by how quickly the clusters that they choose close the gap.

    The pairwise relaxation is solved once, and each score goes on from a copy of it.

    Parameters
    ----------
    problem : Problem or MRF
        The model to solve.
    scores : list or dict, optional
        Names of scores and functions (see `register_score`), or a dict that names them. By default the five built-in
        scores race with all registered ones.
    options : Options, optional
        The other options, by default the paper's. The paper's stopping rules and decoder are always used, and the
        family "auto" counts as "dictionary".
    time_limit : float, default 3
        The seconds of CPU time for each score.

    Returns
    -------
    RaceResults
        A mapping from each score's name to its `Result`, which prints as a table. Its `errors` has the error of each
        score that dropped out.

    Examples
    --------
    >>> from lpdg_viz import example, race
    >>> race(example("triangle"), ["lpdg", "sontag"])["lpdg"].status
    'optimal'
    """
    check_time_limit(time_limit)
    options = _on_one_family(options)
    entrants = all_scores(options) if scores is None else _entrants(scores, options)
    with progress() as tell:
        for start in relax(model_of(problem), options):
            tell(f"solving the pairwise relaxation: bound {number(start.lower_bound)}")
        running = Race(start, entrants, time_limit)
        while not running.has_ended:
            running.advance()
            tell(f"racing: {sum(not lane.solver.status for lane in running.lanes.values())} of {len(entrants)} go on")
    return RaceResults(running, as_problem(problem))


@dataclass(frozen=True, eq=False, repr=False)
class ScoreQuality(Tabular):
    """What `score_quality` returns: the scores of some candidates, and their true gains. It prints as a table.

    Attributes
    ----------
    nodes : list of tuple of int
        The nodes of each candidate that was tried.
    gains : ndarray of float
        How far the lower bound rose when each candidate was added alone.
    scores : dict of str to ndarray
        Each score's value for each candidate. A score that failed is left out.
    correlations : dict of str to float or None
        Spearman's rank correlation of each score with the gains; None if either is constant.
    errors : dict of str to PluginError
        The error of each score that failed.

    Examples
    --------
    >>> from lpdg_viz import example, score_quality
    >>> quality = score_quality(example("triangle"))
    >>> quality.nodes, quality.gains.round(3).tolist()
    ([(0, 1, 2)], [2.0])
    """

    nodes: list[tuple[int, ...]]
    gains: Floats
    scores: dict[str, Floats]
    errors: dict[str, PluginError] = field(default_factory=dict)

    @property
    def correlations(self) -> dict[str, float | None]:
        """Spearman's rank correlation of each score with the gains; None if either is constant."""
        return {
            name: quality.rank_correlation(values, self.gains, is_exact=True) for name, values in self.scores.items()
        }

    def table(self) -> tuple[str, list[list[str]]]:
        rows = [[name, "none" if value is None else f"{value:.2f}"] for name, value in self.correlations.items()]
        sentence = with_errors(
            f"Tried {counted(len(self.nodes), 'candidate')}, each added alone.", self.errors.values()
        )
        return sentence, [["score", "rank correlation with the true gain"], *rows]


def score_quality(
    problem: Problem | MRF,
    scores: Scores | None = None,
    options: Options | None = None,
    *,
    count: int = 60,
    sweeps: int = 100,
) -> ScoreQuality:
    """Measure how well scores predict the rise in the lower bound that a cluster brings.

    The pairwise relaxation is solved, and then each of some candidate clusters is added alone to a copy of it.

    Parameters
    ----------
    problem : Problem or MRF
        The model to solve.
    scores : list or dict, optional
        Names of scores and functions, or a dict that names them; by default all registered scores. The local
        primal-dual gap (LPDG) and Sontag's score are always measured too.
    options : Options, optional
        The other options, as for `race`.
    count : int, default 60
        The most candidates to try.
    sweeps : int, default 100
        The sweeps of message passing after which a candidate's gain is measured.

    Returns
    -------
    ScoreQuality
        The candidates' `nodes` and true `gains`, and by name the `scores`, their rank `correlations` with the gains,
        and any `errors`. It prints as a table.

    Examples
    --------
    >>> from lpdg_viz import example, score_quality
    >>> score_quality(example("triangle"), count=1).gains.round(3).tolist()
    [2.0]
    """
    count, sweeps, options = _COUNT.check("count", count), _COUNT.check("sweeps", sweeps), _on_one_family(options)
    entrants = quality.own_among(all_scores(options)) if scores is None else _entrants(scores, options)
    found = []
    with progress() as tell:
        for solver in quality.converge(model_of(problem), options):
            tell(f"solving the pairwise relaxation: bound {number(solver.lower_bound)}")
        sampling = quality.Sampling(solver, entrants, count, sweeps)
        for sample in sampling:
            found += [sample] if sample else []
            tell(f"{len(found)} of {counted(count, 'candidate')} tried")
    columns = {name: np.array([each.scores[name] for each in found]) for name in sampling.scores}
    gains = np.array([each.gain for each in found])
    return ScoreQuality([each.nodes for each in found], gains, columns, sampling.errors)


def _on_one_family(options: Options | None) -> Options:
    """Replace the family "auto", which changes during a run, so that all scores see the same candidates."""
    options = options or DEFAULTS
    return replace(options, family=DEFAULTS.family) if options.family == "auto" else options


def _entrants(scores: Scores, options: Options) -> dict[str, Options]:
    """Return the options of each score to compare, by the score's name."""
    listed: Any = [scores] if isinstance(scores, str) or callable(scores) else scores
    if isinstance(listed, Mapping):
        named = [(str(name), replace(options, score=score)) for name, score in listed.items()]
    else:
        named = [(str(each.score), each) for each in (replace(options, score=score) for score in listed)]
    if not named or len(dict(named)) < len(named):
        raise InputError("scores must be one or more with different names; a dict gives each its name")
    return dict(named)
