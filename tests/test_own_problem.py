"""Links, menus and the Compare page, when a program opens the explorer on its own problem and functions."""

from dataclasses import replace

import numpy as np
import pytest
from headless import Tab

from lpdg_viz import Options, Problem, example, record, score_quality
from lpdg_viz.errors import PluginError
from lpdg_viz.formats.files import File
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.compare import Comparison
from lpdg_viz.workspace.explore import Explorer, opening_of
from lpdg_viz.workspace.workspace import Workspace

MINE = Problem("Mine", example("triangle").mrf)


def widest(candidates):
    return candidates.lpdg


def whole(_):
    return [(0, 1, 2)]


def broken(_):
    raise KeyError("no such key")


def opening(run=None, **options):
    return opening_of(Recipe.holding(MINE), MINE, run or RunRecord(Options(**options)))


def visit(first, query=""):
    return Tab(query, Explorer(first))


def on_show(tab):
    playback = tab.page.playback
    return tab.block("scene")["title"], playback.position, playback.options, tab.block("frame")["bound"], tab.errors()


def follow_link(tab, first):
    return visit(first, tab.block("share")["query"])


def menu(tab, form, name):
    item = next(item for item in tab.items(form) if item.get("request", {}).get("name") == name)
    return [value for value, _ in item["choices"]]


@pytest.mark.parametrize("query", ["step=2", "present=1", "layers=share", "batch=3", "example=nothing"])
def test_a_link_that_names_no_example_is_to_the_programs_problem(query):
    tab = visit(opening(score=widest), query)
    assert (tab.block("scene")["title"], tab.page.playback.options.score.function) == ("Mine", widest)


def test_the_link_of_the_programs_problem_repeats_its_run():
    first = opening(RunRecord(Options(score=widest, family=whole, batch=9), initial=np.array([1, 1, 0])))
    tab = visit(first).set("option", "batch", 100).send("step", by=1).set("option", "seed", 3).send("end")
    again = follow_link(tab, first)
    assert on_show(again) == on_show(tab) and again.page.playback.record.initial is first.record.initial
    assert "started with none" in Tab(tab.block("share")["query"]).errors()[0]
    assert not tab.send("initial", text="false").block("share")["query"]


def test_links_to_a_recorded_run_keep_its_steps():
    first = opening(record(MINE, Options(tighten=False)).record)
    tab = visit(first)
    assert on_show(visit(first, "present=1")) == on_show(tab)
    assert follow_link(tab.send("seek", step=0), first).block("state")["head"] == first.position > 0
    tab.send("seek", step=first.position).set("option", "tighten", True).send("end")
    assert on_show(follow_link(tab, first)) == on_show(tab) and tab.block("frame")["status"] == "optimal"


def test_a_link_can_leave_out_the_changes_of_the_opening_run():
    first = opening(visit(opening()).send("step", by=1).set("option", "batch", 2).send("end").page.playback.record)
    tab = visit(first).send("seek", step=0).send("reset").send("end")
    assert on_show(follow_link(tab, first)) == on_show(tab) and tab.page.playback.options.batch == 100


def test_links_and_compare_open_the_model_that_the_app_was_started_with():
    recipe = Recipe.of("model").with_file("model", File("m.uai", b"MARKOV 2 2 2 1 2 0 1 4 4 1 1 2"))
    first = opening_of(recipe, recipe.build(), RunRecord(Options()))
    assert follow_link(visit(first).send("end"), first).block("scene")["title"] == "m.uai"
    assert Tab(page=Comparison(opening=first)).block("state")["problem"] == "m.uai"


@pytest.mark.parametrize(("name", "function", "other"), [("score", widest, "lpdg"), ("family", whole, "cycles")])
def test_a_function_stays_in_the_menu_and_can_be_chosen_again(name, function, other):
    first = opening(**{name: function})
    tab = visit(first).set("option", name, other)
    assert function.__name__ in menu(tab, "pursuit", name)
    tab.open("triangle").set("option", name, function.__name__)
    for each in (tab, follow_link(tab, first)):
        assert getattr(each.page.playback.options, name).function is function and not each.errors()
    assert function.__name__ not in menu(Tab("example=triangle"), "pursuit", name)


def test_a_function_that_a_notebook_assigns_stays_in_the_menu():
    tab = visit(opening())
    tab.page.retune("the change of options", replace(tab.page.playback.options, score=widest))
    assert "widest" in menu(tab.set("option", "score", "lpdg"), "pursuit", "score")


def test_a_link_can_change_to_the_programs_function_on_the_way():
    first = opening(score=widest)
    tab = visit(first).set("option", "score", "lpdg").send("step", by=1).set("option", "score", "widest").send("end")
    assert on_show(follow_link(tab, first)) == on_show(tab)


def test_the_apps_compare_page_opens_on_the_programs_problem_before_the_explorer_is_visited():
    state = Tab(page=Workspace(opening(score=widest)).compare.page).send("start").block("state")
    assert (state["problem"], state["lanes"][-1]["name"]) == ("Mine", "widest")


def test_compare_races_the_programs_score_on_its_family():
    tab = Tab(page=Comparison(opening=opening(score=widest, family=whole, batch=9)))
    assert (tab.values("items")["family"], tab.values("items")["batch"]) == ("whole", 9)
    state = tab.send("start").block("state")
    assert (state["problem"], state["lanes"][-1]["name"], state["lanes"][-1]["status"]) == ("Mine", "widest", "optimal")
    tab.set("setup", "is_duel", True).send("option", lane="A", name="score", text="lpdg")
    tab.send("option", lane="B", name="score", text="widest").send("start")
    assert [lane["name"] for lane in tab.block("state")["lanes"]] == ["A: lpdg", "B: widest"]
    tab.set("setup", "is_duel", False).open("triangle").send("start")
    assert tab.block("state")["lanes"][-1]["name"] == "widest" and "whole" in menu(tab, "items", "family")


def test_compare_starts_on_the_problem_that_the_explorer_has_now():
    explorer = Tab("example=k30")
    tab = Tab(page=Comparison(lambda: (explorer.page.recipe, explorer.page.playback.problem, "hybrid")))
    tab.open("explored/")
    explorer.open("triangle")
    assert tab.send("start").block("state")["problem"] == example("triangle").title


@pytest.mark.parametrize("score", [broken, lambda them: [np.nan] * len(them), lambda _: [1, 2], lambda _: None])
def test_a_broken_score_drops_out_of_score_quality(score):
    found = score_quality(MINE, {"bad": score, "good": widest}, count=4, sweeps=5)
    assert list(found.scores) == list(found.correlations) == ["lpdg", "sontag", "good"] and found.gains[0] > 0
    assert list(found.errors) == ["bad"] and isinstance(found.errors["bad"], PluginError)
    assert str(found.errors["bad"])[1:] in repr(found)


def test_a_broken_score_drops_out_of_the_compare_pages_judgement():
    tab = Tab(page=Comparison(lambda: (Recipe.holding(MINE), MINE, Options(score=broken).score))).open("explored/")
    state = tab.set("setup", "experiment", "quality").send("start").block("state")
    assert [name for name, _ in state["titles"]] == ["lpdg", "sontag"] and state["samples"]
    assert "'broken' raised KeyError" in state["text"] and not state["notice"]


def test_an_experiment_that_failed_is_not_called_cancelled():
    tab = Tab(page=Comparison(opening=opening(family=broken))).set("setup", "experiment", "quality").send("start")
    assert "'broken' raised KeyError" in tab.set("setup", "count", 5).block("state")["text"]
