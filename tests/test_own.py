"""Scores and families of the user's, and runs as a script holds them."""

import html
import json
import zipfile

import numpy as np
import pytest
from headless import Tab
from PIL import Image

import lpdg_viz as lv
from lpdg_viz import InputError, InputWarning, Options, PluginError, Solver, example, solve
from lpdg_viz.cli import main
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.solver.strategies import own, scores
from lpdg_viz.workspace.compare import Comparison

GRID = example("potts-grid")
PLUGIN = """from lpdg_viz import register_score
register_score("mine", lambda them: them.lpdg / [len(nodes) for nodes in them.nodes])
register_score("broken", lambda them: 1 / 0)
"""


def forget():
    for name in ("mine", "broken"):
        for registry in (scores.SCORES, scores.SCORE_LABELS):
            registry.pop(name, None)
    own.PLUGIN_FILES.clear()


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "plugin.py").write_text(PLUGIN)
    yield "plugin.py"
    forget()


def trace(problem, **options):
    result = solve(problem, Options(batch=3, **options), callback=lambda solver: solver.inspect().rounds == 6)
    assert result.clusters
    return [row[1:] for row in result.trace]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["potts-grid", "k30"])
def test_lpdg_as_a_function_retraces_the_built_in_one_on_any_scale(name):
    def shifted(them):
        return np.where(them.lpdg > 0, -1 / them.lpdg.clip(1e-300), -np.inf)

    problem = example(name)
    assert trace(problem, score=lambda them: them.lpdg) == trace(problem, score="lpdg")
    assert trace(problem, score=shifted) == trace(problem, score="lpdg")


def test_the_highest_are_chosen_when_they_are_zero_or_negative():
    solver = Solver(GRID, Options(score=lambda them: -np.arange(len(them)), batch=2, family="squares"))
    assert list(next(frame for frame in solver.steps() if frame.phase == "score").chosen) == [
        (0, 1, 21, 20),
        (1, 2, 22, 21),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"score": lambda them: {}["x"]}, r"raised KeyError: 'x' \(test_own.py, line"),
        ({"score": lambda them: them.lpdg * np.nan}, "NaN for the nodes"),
        ({"score": lambda them: them.random.random(2)}, "returned 2 numbers"),
        ({"score": lambda them: None}, "returned None"),
        ({"score": lambda them: them.beliefs(10**6)}, "nodes must be whole numbers"),
        ({"family": lambda now: [1, 2, 3]}, "must return sets of nodes"),
        ({"family": lambda now: [(0, 1, 2)]}, "proposed 0, 1, 2: these nodes contain no cycle"),
        ({"family": lambda now: [(0, 1, 400)]}, "from 0 to 399"),
    ],
)
def test_a_failing_function_is_named_and_leaves_the_run_as_it_was(options, words):
    with pytest.raises(PluginError, match=words) as caught:
        solve(GRID, Options(**options))
    before_scoring = solve(GRID, callback=lambda solver: solver.inspect().next_phase == "score")
    assert caught.value.result.lower_bound == before_scoring.lower_bound
    solver, clean = Solver(GRID, Options(**options)), Solver(GRID, Options(score="random"))
    with pytest.raises(PluginError):
        list(solver.steps())
    solver.options = clean.options
    while clean.inspect().step < solver.inspect().step:
        clean.advance()
    assert [solver.step().lower_bound for _ in range(30)] == [clean.step().lower_bound for _ in range(30)]


def test_a_family_of_tables_closes_the_gap_and_is_saved(tmp_path):
    def everything(now):
        return [[0, *now.neighbours(0)]]

    mrf = lv.MRF.from_factors([2] * 6, [lv.Potts(first, second, -1.0) for first in range(6) for second in range(first)])
    run = lv.record(mrf, Options(family=everything))
    assert (run.result.status, {len(nodes) for nodes in run.frame().clusters.nodes}) == ("optimal", {6})
    run.save(tmp_path / "a.lpdg")
    with pytest.warns(InputWarning, match="family 'everything' is not loaded"):
        assert lv.open_run(tmp_path / "a.lpdg").result.status == "optimal"


def test_a_run_whose_score_is_absent_opens_on_its_frames(plugin, lpdg):
    lpdg("example", "potts-grid", "--plugin", plugin, "--score", "mine", "--save-run", "a.lpdg")
    share = Tab().open("saved").upload("run", "a.lpdg").block("share")
    assert "--plugin ./plugin.py" in share["command"]
    forget()
    exec(share["python"], names := {})
    exact = names["run"].frame(-2)
    assert (names["frame"].status, exact.status) == ("optimal", None)
    forget()
    with pytest.warns(InputWarning, match="score 'mine' is not loaded"):
        run = lv.open_run("a.lpdg")
    with pytest.warns(InputWarning, match="its stored frame"):
        stored = run.frame(-2)
    assert (stored.step, stored.lower_bound) == (exact.step, exact.lower_bound)
    assert stored.gaps.per_edge == pytest.approx(exact.gaps.per_edge, rel=1e-3, abs=1e-9)
    run.save("again.lpdg")
    run.save("a.html")
    tab = Tab().open("saved").upload("run", "again.lpdg").send("seek", step=run.last_step - 2)
    assert tab.block("frame")["step"] == run.last_step - 2
    assert sum("stored frames" in item["label"] for item in tab.items()) == 1
    assert "score must be one of" in Tab("example=triangle&score=mine").errors()[0]


def test_the_command_line_and_the_explorer_keep_a_run_whose_score_fails(plugin, capsys):
    assert main(["example", "potts-grid", "--plugin", plugin, "--score", "broken", "--save-run", "a.lpdg"]) == 2
    assert "'broken' raised ZeroDivisionError: division by zero (plugin.py, line 3)" in capsys.readouterr().err
    assert main(["replay", "a.lpdg", "--continue", "--score", "mine", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["status"] == "optimal"
    tab = Tab("example=potts-grid&score=broken").send("end")
    assert "ZeroDivisionError" in tab.page.notice
    assert tab.block("frame")["step"] == tab.block("state")["head"] > 0
    assert tab.set("option", "score", "mine").send("end").block("frame")["status"] == "optimal"
    assert main(["example", "triangle", "--plugin", "missing.py"]) == 2


def test_registered_scores_race_and_are_judged(plugin):
    exec(PLUGIN)
    results = lv.race(example("triangle"))
    assert (len(results), results["mine"].status, list(results.errors)) == (7, "optimal", ["broken"])
    assert "&lt;b&gt;" in lv.race(example("triangle"), {"<b>": "lpdg"})._repr_html_()
    found = lv.score_quality(GRID, {"less": lambda them: -them.sontag}, count=8, sweeps=10).correlations
    assert found["less"] == pytest.approx(-found["sontag"])
    tab = Tab(page=Comparison()).send("source", text="triangle").send("start")
    assert "frame.6" in tab.page.blocks
    assert "ZeroDivisionError" in tab.block("state")["verdict"]
    with pytest.raises(InputError, match="built in"):
        lv.register_score("lpdg", len)


@pytest.mark.slow
def test_a_recorded_run_saves_by_suffix_and_shows_itself(tmp_path):
    labelling = np.zeros(GRID.mrf.shape, int)
    run = lv.record(GRID, initial=labelling.ravel(), against=labelling)
    assert run.result.energy == solve(GRID, initial=labelling).energy == run.frame().energy
    for name in ("a.npy", "a.MPE", "a.csv", "a.uai.LG.gz", "a.lpdg"):
        run.save(tmp_path / name)
    run.save(tmp_path / "a.npz", step=3)
    run.save(tmp_path / "labels.png", kind="labelling")
    run.save(tmp_path / "figure.png", step=3, layers={"share": 0.5}, against=1 - labelling, view=(2, 5, 5))
    assert Image.open(tmp_path / "labels.png").size == (20, 20) != Image.open(tmp_path / "figure.png").size
    assert np.load(tmp_path / "a.npz")["lower_bound"] == lv.open_run(tmp_path / "a.lpdg").frame(3).lower_bound
    assert lv.read_uai(tmp_path / "a.uai.LG.gz").energy(np.load(tmp_path / "a.npy").ravel()) == pytest.approx(
        run.result.energy
    )
    assert zipfile.is_zipfile(tmp_path / "a.lpdg")
    assert not run.record.given.any()
    assert html.unescape(run._repr_html_().split('srcdoc="')[1].split('"')[0]).startswith("<!doctype html>")
    for wrong in ({"path": "a.doc"}, {"path": "a.png", "kind": "x"}, {"path": "a.png", "step": 10**6}):
        with pytest.raises(InputError):
            run.save(**wrong)
    lv.write_uai(GRID, tmp_path / "b.uai")
    assert next(lv.sweep_parameter(lambda _: GRID, "batch", [5], [0]))["status"] == "optimal"


def test_the_explorers_function_is_compared_without_being_registered():
    def widest(them):
        return them.lpdg

    problem = example("triangle")
    tab = Tab(page=Comparison(lambda: (Recipe.holding(problem), problem, Options(score=widest).score)))
    assert "frame.5" in tab.open("explored/").send("start").page.blocks
    tab.set("setup", "experiment", "quality").send("start")
    assert tab.block("state")["titles"][-1] == ["widest", "widest"]
