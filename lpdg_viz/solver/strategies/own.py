"""Scores and families that the user wrote: what they see, and the checks on what they return."""

import contextlib
import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.errors import InputError, PluginError
from lpdg_viz.settings import NAME, NamedFunction
from lpdg_viz.slices import Stopped
from lpdg_viz.solver.dual.candidates import NO_CANDIDATES, Candidates
from lpdg_viz.solver.dual.layout import CYCLE, TABLE
from lpdg_viz.solver.dual.tables import Tables
from lpdg_viz.solver.strategies.families import (
    FAMILIES,
    FAMILY_LABELS,
    Family,
    Search,
    Situation,
    add_family,
    checked_nodes,
)
from lpdg_viz.solver.strategies.manual import check_table, ring_through
from lpdg_viz.solver.strategies.scores import SCORES, OpenCandidates, Score, add_score

OwnScore = Callable[[OpenCandidates], Any]
OwnFamily = Callable[[Situation], Iterable[Iterable[int]]]
_BUILT_IN = {"score": tuple(SCORES), "family": tuple(FAMILY_LABELS)}
PLUGIN_FILES: dict[tuple[str, str], str] = {}  # the file that registered each role and name, if --plugin ran it


def register_score(name: str, score: OwnScore, label: str = "") -> None:
    """Add your own way of ranking candidate clusters, under a name for options, menus, links and races.

    `Options(score=function)` also works without registering.

    Parameters
    ----------
    name : str
        Up to 60 letters, digits, hyphens and underscores. Registering a name again replaces its function.
    score : callable
        `score(candidates)` returns one number for each candidate, and the highest are added. A score of 0 is never
        added or, if any is negative, a score of `-inf`. The argument has a length, `nodes`, `lpdg`, `sontag`,
        `sontag_of(indices)`, `gaps`, `beliefs(node)`, `batch`, `top_k` and `random`. Steps are replayed, so draw random
        numbers only from `candidates.random`.
    label : str, optional
        The text in menus, by default the name.

    Examples
    --------
    >>> from lpdg_viz import Options, example, register_score, solve
    >>> def gap_per_node(candidates):
    ...     return candidates.lpdg / [len(nodes) for nodes in candidates.nodes]
    >>> register_score("gap-per-node", gap_per_node)
    >>> solve(example("triangle"), Options(score="gap-per-node")).status
    'optimal'
    """
    _check_registration("score", name, score)
    add_score(name, partial(_scores, name, score), label or name)


def register_family(name: str, family: OwnFamily, label: str = "") -> None:
    """Add your own way of proposing candidate clusters, under a name for options, menus and links.

    `Options(family=function)` also works without registering.

    Parameters
    ----------
    name : str
        Up to 60 letters, digits, hyphens and underscores. Registering a name again replaces its function.
    family : callable
        `family(situation)` is called once a round, and returns sets of nodes for the score to choose from. Each set
        must be connected and contain a cycle. The argument has `mrf`, `labelling`, `gaps`, `beliefs(node)`,
        `neighbours(node)` and `top_k`. Steps are replayed, so the same situation must give the same answer.
    label : str, optional
        The text in menus, by default the name.

    Examples
    --------
    >>> from lpdg_viz import Options, example, register_family, solve
    >>> register_family("first-three", lambda situation: [(0, 1, 2)])
    >>> solve(example("triangle"), Options(family="first-three")).status
    'optimal'
    """
    _check_registration("family", name, family)
    add_family(name, partial(_candidates, name, family), label or name)


def is_own(role: str, name: str) -> bool:
    """Return whether a name is not built in. `role` is "score" or "family"."""
    return name not in _BUILT_IN[role]


def registered() -> dict[tuple[str, str], object]:
    """All scores and families, by role and name."""
    scores: dict[tuple[str, str], object] = {("score", name): score for name, score in SCORES.items()}
    return scores | {("family", name): family for name, family in FAMILIES.items()}


def score_named(name: str) -> Score:
    function = _function(name)
    return partial(_scores, name, function) if function else _registered("score", name, SCORES)


def family_named(name: str) -> Family:
    function = _function(name)
    return Family(partial(_candidates, name, function), False) if function else _registered("family", name, FAMILIES)


def _function(name: str) -> Callable[..., Any] | None:
    return name.function if isinstance(name, NamedFunction) else None


def _registered(role: str, name: str, registry: Mapping[str, Any]) -> Any:
    if name not in registry:
        raise PluginError(
            f"the {role} {name!r} is not loaded; load it with --plugin or register_{role}, or choose another"
        )
    return registry[name]


def _check_registration(role: str, name: str, function: object) -> None:
    if not (isinstance(name, str) and re.fullmatch(NAME, name)):
        raise InputError(f"a {role}'s name must be up to 60 letters, digits, hyphens and underscores, not {name!r}")
    if not is_own(role, name):
        raise InputError(f"the {role} {name!r} is built in; choose another name")
    if not callable(function):
        raise InputError(f"the {role} {name!r} must be a function, not {function!r}")


def describe_error(error: BaseException) -> str:
    """Describe an exception in one line, with the first file and line of the user's code in its traceback."""
    own = [each for each in traceback.extract_tb(error.__traceback__) if not _is_library(each.filename)]
    place = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": ") + place


def _is_library(file: str) -> bool:
    return Path(file).is_relative_to(Path(__file__).parents[2]) or file.startswith(("<frozen", contextlib.__file__))


@contextlib.contextmanager
def _as_plugin_error(role: str, name: str) -> Iterator[None]:
    try:
        yield
    except Stopped:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"the {role} {name!r} raised {describe_error(error)}") from error


def _scores(name: str, score: OwnScore, candidates: OpenCandidates) -> Floats:
    """Call a user's score, and check that it returned one number for each candidate."""
    if not len(candidates):
        return np.zeros(0)
    with _as_plugin_error("score", name):
        returned = score(candidates)
        values = np.asarray(list(returned) if isinstance(returned, Iterator) else returned)
    if values.dtype.kind not in "biuf":
        fault = "None" if returned is None else "values that are not real numbers"
    elif values.shape != (len(candidates),):
        fault = f"{values.size:,} number{'s' * (values.size != 1)}" if values.ndim < 2 else f"the shape {values.shape}"
    elif (unknown := np.flatnonzero(np.isnan(values))).size:
        fault = f"NaN for the nodes {candidates.nodes[unknown[0]]}"
    else:
        return values.astype(np.float64, copy=False)
    wanted = f"one number for each of the {len(candidates):,} candidates"
    raise PluginError(f"the score {name!r} returned {fault}; it must return {wanted}")


def _candidates(name: str, family: OwnFamily, search: Search) -> Candidates:
    """Call a user's family and check its sets of nodes. They become cycles if all are rings, and else tables."""
    relaxation, rings = search.relaxation, {}
    tables = Tables(relaxation)
    with _as_plugin_error("family", name):
        returned = family(Situation(search))
        proposed = list(returned) if isinstance(returned, Iterable) else None
    if proposed is None or not all(isinstance(nodes, Iterable) for nodes in proposed):
        raise PluginError(f"the family {name!r} must return sets of nodes, as in [(0, 1, 2), (1, 2, 3)]")
    scope: list[int] = []
    try:
        for scope in map(list, proposed):
            scope = checked_nodes(relaxation, scope)
            rings[tuple(scope)] = ring_through(scope, tables)
        if not (are_cycles := all(rings.values())):
            for scope in map(list, rings):
                check_table(relaxation, scope, search.max_states)
    except InputError as error:
        raise PluginError(f"the family {name!r} proposed {', '.join(map(str, scope[:12]))}: {error}") from None
    if not rings:
        return NO_CANDIDATES
    scopes: list[Any] = list(rings.values() if are_cycles else rings)
    sizes = np.array(list(map(len, scopes)))
    return Candidates.describe(relaxation.graph, CYCLE if are_cycles else TABLE, sizes, np.concatenate(scopes))
