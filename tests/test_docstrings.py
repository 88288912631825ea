"""Every public name can be learnt from `help()`: it documents its parameters, and has an example that runs."""

import doctest
import inspect
import re
from operator import attrgetter

import pytest

import lpdg_viz
from lpdg_viz.scripting.experiments import RaceResults, ScoreQuality
from lpdg_viz.scripting.recorded import RecordedRun
from lpdg_viz.solver.strategies.families import FAMILIES, FAMILY_LABELS
from lpdg_viz.solver.strategies.scores import SCORE_LABELS, SCORES

# The methods that docs/api.md shows.
METHODS = {
    "MRF": ["from_factors", "from_cost_volume", "from_edges", "energy", "with_evidence", "with_costs"],
    "Options": ["paper"],
    "Problem": ["disparity_map", "error_percent", "truth_labelling", "with_pins", "with_costs", "with_edits_of"],
    "Result": ["to_json"],
    "Solver": ["step", "steps", "advance", "frame", "gaps", "add_cluster", "offer", "update", "copy"],
    "Stereo": ["accurate"],
}
NAMES = [*lpdg_viz.__all__, *(f"{owner}.{method}" for owner, methods in METHODS.items() for method in methods)]
RETURNED = [RaceResults, ScoreQuality, RecordedRun, RecordedRun.frame, RecordedRun.solver_at, RecordedRun.save]
RETURNED += [RecordedRun.problem_at]
PUBLIC = {name: attrgetter(name)(lpdg_viz) for name in NAMES} | {each.__qualname__: each for each in RETURNED}


def names_under(heading, thing):
    """The names that one section of a NumPy-style docstring describes."""
    section = re.search(rf"^{heading}\n-+\n(.*?)(?=\n\n|\Z)", inspect.getdoc(thing), re.M | re.S)
    entries = re.findall(r"^(\S.*)\n    \S", section[1], re.M) if section else []
    return {name.strip("* ") for entry in entries for name in entry.split(" : ")[0].split(",")}


@pytest.fixture
def registries_restored():
    """Forget the scores and families that an example registers."""
    copies = [(registry, dict(registry)) for registry in (SCORES, SCORE_LABELS, FAMILIES, FAMILY_LABELS)]
    yield
    for registry, copy in copies:
        registry.clear()
        registry.update(copy)


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch, registries_restored):
    monkeypatch.chdir(tmp_path)
    text = inspect.cleandoc(PUBLIC[name].__doc__)
    assert "\nExamples\n--------\n" in text
    report = []
    outcome = doctest.DocTestRunner(verbose=False).run(
        doctest.DocTestParser().get_doctest(text, {}, name, None, 0), out=report.append
    )
    assert outcome.attempted
    assert not outcome.failed, "".join(report)


@pytest.mark.parametrize("name", PUBLIC)
def test_parameters_and_returned_values_are_documented(name):
    thing = PUBLIC[name]
    if inspect.isclass(thing) and issubclass(thing, Exception | RaceResults | RecordedRun):
        return  # users never call these constructors
    signature = inspect.signature(thing)
    parameters, documented = set(signature.parameters) - {"self"}, names_under("Parameters", thing)
    assert documented <= parameters
    assert parameters <= documented | names_under("Attributes", thing)
    if not inspect.isclass(thing) and signature.return_annotation not in (None, "None"):
        assert re.search(r"^(Returns|Yields)\n-+\n\S", inspect.getdoc(thing), re.M)
