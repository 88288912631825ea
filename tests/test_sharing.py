"""Links, commands and programs that reproduce a run."""

import contextlib
import shlex
from functools import partial
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest
from headless import Tab

from lpdg_viz import Options
from lpdg_viz.exports import EXPORTS
from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import File, load
from lpdg_viz.history.events import Event
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.run import Run
from lpdg_viz.problems.examples import DATA, EXAMPLES
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.links import Link, parameters_of, read_link
from lpdg_viz.workspace.scripts import command_of, python_of


def recipe_of(source, options=None, files=(), **settings):
    recipe = Recipe.of(source)
    for role, name in files:
        recipe = recipe.with_file(role, load(DATA / name))
    return recipe.with_settings(**settings), options or Options(**recipe.kind.options)


KERNEL = ((0.0, 1.0, 0.5), (1.0, 4.0, 1.0), (0.0, 1.0, 0.0))
PAIR = (("left", "layers-left.png"), ("right", "layers-right.png"))
EVENTS = {2: Event(Options(batch=7)), 5: Event(Options(batch=7, schedule="mplp"), (0, 1, 2)), 6: Event(Options())}
RUNS = {
    "changes": (*recipe_of("deconv-rings", crop_width=16, crop_height=16), EVENTS),
    "text": (*recipe_of("deconv-text", text="-a'&$ b", seed=3, kernel=KERNEL), {}),
    "seeds": (*recipe_of("deconv-rings", Options(seed=5, score="random", batch=3000), crop_width=16), {}),
    "switches": (*recipe_of("layers", Options(tighten=False), scale=0.5, labels=6), {}),
    "stereo": (*recipe_of("stereo", files=PAIR, scale=0.5, labels=6), {}),
    "picture": (*recipe_of("picture", files=[("picture", "rings.png")], kernel=KERNEL, invert=True, seed=2), {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_the_command_and_the_program_reproduce_the_run(name, lpdg, monkeypatch):
    recipe, options, events = RUNS[name]
    link = Link(recipe, options, events, View(), 0)
    problem = recipe.build()
    run = Run(problem.mrf, RunRecord(options, dict(events)), partial(packed_frame_of, problem))
    run.seek(10**6)
    wanted = run.solver.frame()
    monkeypatch.chdir(DATA)
    result = lpdg(*shlex.split(command_of(link))[1:])
    assert (result["lower_bound"], result["sweeps"]) == (min(wanted.lower_bound, result["energy"]), wanted.sweeps)
    exec(python_of(link), names := {})
    assert (names["frame"].lower_bound, names["frame"].step) == (wanted.lower_bound, wanted.step)


@pytest.mark.parametrize("name", [name for name, (recipe, *_) in RUNS.items() if not recipe.files])
def test_a_link_holds_the_whole_run(name):
    link = Link(*RUNS[name], View({"edge": 0.25, "share": 0.8}, "decoded", (2.5, 10.0, 4.0), (0.1, 10.0), True), 12)
    again, faults = read_link(dict(parse_qsl(urlencode(parameters_of(link)))))
    assert (again, faults) == (link, [])


def assert_repeats(tab, lpdg):
    share, frame = tab.block("share"), tab.block("frame")
    words = shlex.split(share["command"], comments=True)[1:]
    result = lpdg(*words, *["--no-round-bound"] * (words[0] != "replay"))  # the screen's bound is that of mid-run
    assert (len(result["trace"]) - 1, result["energy"]) == (frame["step"], pytest.approx(frame["best"]["energy"]))
    assert result["lower_bound"] == pytest.approx(frame["bound"], abs=1e-9)
    with contextlib.redirect_stdout(None):
        exec(share["python"], names := {})
    assert (names["frame"].step, names["frame"].lower_bound) == (frame["step"], pytest.approx(frame["bound"], abs=1e-9))


def go_to(tab, step):
    while (position := tab.block("state")["position"]) != step:
        tab.send("step", by=1 if position < step else -1)
        assert tab.block("state")["position"] != position
    return tab


@pytest.mark.slow
def test_scripts_run_to_the_step_on_show_also_in_a_saved_run_that_was_steered(lpdg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = Tab("example=k30&first_sweeps=4&sweeps_per_round=3&batch=2&changes=3:batch=4;8:batch=9&step=14")
    for name, export in (("run.lpdg", "run.lpdg"), ("model.uai.LG", "model.uai.LG")):
        (tmp_path / name).write_bytes(EXPORTS[export].make(tab.page.export_request()))
    assert_repeats(go_to(tab, 7), lpdg)
    tab.open("saved").upload("run", tmp_path / "run.lpdg")
    for step in (14, 7, 18):
        assert_repeats(go_to(tab, step), lpdg)
    for step, name, value in ((16, "schedule", "mplp"), (8, "batch", 4), (2, "score", "random"), (0, "batch", 1)):
        assert_repeats(go_to(go_to(tab, step).set("option", name, value), 19), lpdg)


def test_two_files_of_one_name_are_told_apart(lpdg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = Tab("example=triangle").open("stereo")
    for role, name in PAIR:
        tab.upload(role, File("0.png", content := (DATA / name).read_bytes()))
        (tmp_path / f"{role}-0.png").write_bytes(content)
    assert_repeats(go_to(tab.set("setting", "preset", "plain"), 2), lpdg)
    assert all("the left file as left-0.png" in tab.block("share")[script] for script in ("command", "python"))


def test_no_link_holds_uploads():
    assert parameters_of(Link(*RUNS["stereo"], View(), 0)) == {}


@pytest.mark.parametrize(
    "bad",
    ["batch=0", "score=best", "noise=nan", "step=-1", "layers=heat", "view=2", "changes=x", "crop_left=900", "hue=1"],
)
def test_a_bad_parameter_falls_back_and_the_rest_hold(bad):
    link, faults = read_link(dict(parse_qsl(f"example=deconv-maze&top_k=9&{bad}")))
    assert (link, len(faults)) == (Link(Recipe.of("deconv-maze"), Options(top_k=9), {}, View(), 0), 1)


@pytest.mark.slow
def test_random_links_give_a_problem():
    random = np.random.default_rng(0)
    names = [*Options.specs(), "kernel", "text", "labels", "scale", "crop_top", "changes", "view", "range", "layers"]
    values = ["", "0", "-1", "2", "1e999", "nan", "true", "1,2;3", "0,0,0", "../README.md", "1:cluster=0", "é", "1:a=b"]
    for _ in range(150):
        parameters = {str(random.choice(names)): str(random.choice(values)) for _ in range(3)}
        link, _ = read_link(parameters | {"example": str(random.choice([*EXAMPLES, "model", "/etc"]))})
        assert link.recipe.source in EXAMPLES and link.recipe.build().mrf.node_count
