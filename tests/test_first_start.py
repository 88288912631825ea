"""What works while only some kernels are ready. The others are in the cache, but calling one counts as a fault."""

import threading

import pytest

import lpdg_viz
from lpdg_viz.figures.lesson_tables import lesson_tables
from lpdg_viz.history.packing import unpack
from lpdg_viz.solver import warmup
from lpdg_viz.solver.compiling.jit import Kernel, kernel_named
from lpdg_viz.solver.warmup import PARTS, Stage
from lpdg_viz.workspace import worker as workers
from lpdg_viz.workspace.explore import Explorer
from lpdg_viz.workspace.lesson import Lesson
from lpdg_viz.workspace.needed_kernels import stage_for

ARRIVE = {"do": "arrive", "query": "", "isLink": False}


@pytest.fixture
def reach(monkeypatch):
    """Pretend that compiling has come as far as a stage."""
    lesson_tables()  # which needs no kernel to be ready
    ready, early, call = set(), set(), Kernel.__call__

    def checked(kernel, *arguments):
        early.update({kernel} - ready)
        return call(kernel, *arguments)

    def reach(stage):
        parts = [part for part in PARTS if part.stage <= stage]
        ready.update(kernel_named(name) for part in parts for name in part.kernels)
        monkeypatch.setattr(warmup, "_ready", len(parts))

    monkeypatch.setattr(Kernel, "__call__", checked)
    monkeypatch.setattr(workers, "warm_up_in_background", lambda: None)
    yield reach
    assert [kernel.function.__name__ for kernel in early] == []


def state_once(worker, condition):
    found, is_found = [], threading.Event()

    def look():
        if condition(state := unpack(worker.page.blocks["state"])[0]):
            found.append(state)
            is_found.set()

    worker.listeners.add(look)
    worker.ask(lambda: None)
    assert is_found.wait(120)
    return found[0]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "first"), [(Explorer, ARRIVE), (Lesson, {"do": "open", "example": "deconv-text"})])
def test_the_opening_example_plays_as_far_as_its_kernels_are_ready(reach, kind, first):
    reach(0)
    worker = workers.Worker(page := kind())
    try:
        worker.ask(page.command, first)
        worker.ask(page.command, {"do": "end"}).result()
        assert state_once(worker, lambda state: True)["busy"] == {"done": 0, "text": mentioning("message passing")}
        assert "scene" in page.blocks and page.playback.run is None
        reach(Stage.RELAXING)
        waiting = state_once(worker, lambda state: state["busy"] and state["position"] > 0)
        assert waiting["busy"]["text"] == mentioning("triplets")
        assert page.playback.run.solver.inspect().next_phase == "score"
        reach(Stage.TRIPLETS)
        worker.ask(page.command, {"do": "select", "nodes": [500, 501], "against": "best"}).result()
        assert not state_once(worker, lambda state: state["mode"] == "paused")["busy"]
        assert page.playback.run.solver.status == "optimal"
    finally:
        worker.close()


def mentioning(what):
    return f"Preparing {what}" + (f" ({warmup.compiling_note()})" if warmup._is_compiling else "")


@pytest.mark.parametrize(
    "request_",
    [
        {"do": "source", "text": "triangle"},
        {"do": "option", "name": "schedule", "text": "trws"},
        {"do": "setting", "name": "smoothness", "text": "4"},
        {"do": "select", "nodes": [0, 1, 50, 51], "against": "best"},
    ],
)
def test_anything_else_waits_for_all_kernels(request_):
    page = Explorer()
    page.handle(ARRIVE, None)
    assert stage_for(page) == Stage.RELAXING
    page.handle(request_, None)
    assert not page.faults and stage_for(page) == Stage.ALL


def test_the_lesson_has_the_same_numbers_with_no_kernel_compiled(monkeypatch):
    compiled = lesson_tables.__wrapped__()
    for name in (name for part in PARTS for name in part.kernels):
        monkeypatch.setattr(kernel_named(name), "dispatcher", type("Unready", (), {"overloads": {}})())
    assert lesson_tables.__wrapped__() == compiled


def test_every_public_name_is_imported_on_demand():
    assert {"MRF", "Options", "solve"} < set(lpdg_viz.__all__)
    assert all(getattr(lpdg_viz, name).__name__ == name and name in dir(lpdg_viz) for name in lpdg_viz.__all__)
    assert not hasattr(lpdg_viz, "nothing")
