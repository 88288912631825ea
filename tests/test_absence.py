"""Visitors who leave, or are away for a while, and pages that fail: nobody else is held up, and no work is lost."""

import sys
import threading
import time
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from headless import Tab
from test_visitors import is_idle, tell, wait_for

from lpdg_viz.errors import InputError
from lpdg_viz.exports import EXPORTS
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.run import Run
from lpdg_viz.hosts.streamlit import visitors
from lpdg_viz.slices import tracked
from lpdg_viz.solver.scheduler import Scheduler
from lpdg_viz.workspace import workspace as workspaces

PATIENCE = 60


def in_thread(action, *arguments):
    """Unlike an executor's, this thread lets the tests end if the action never does."""
    answer = Future()

    def run():
        try:
            answer.set_result(action(*arguments))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return answer


def settle(worker):
    wait_for(lambda: worker.ask(worker.page.due).result(PATIENCE) is None)
    return unpack(worker.page.blocks["state"])[0]


@pytest.fixture
def opened(monkeypatch):
    """Open workspaces on the triangle, with export locks of their own."""
    monkeypatch.setattr(workspaces, "_DATA", threading.Lock())
    made = []

    def open_workspace():
        made.append(workspaces.Workspace())
        tell(made[-1].explore, "arrive", query="example=triangle&step=3", isLink=True)
        settle(made[-1].explore)
        return made[-1]

    yield open_workspace
    for workspace in made:
        workspace.close()


@pytest.mark.parametrize("name", ["trace.csv", "race.csv", "race.html"])
def test_an_export_for_a_visitor_who_has_left_ends_and_frees_the_line(opened, name):
    before, gone = set(threading.enumerate()), opened()
    gone.compare.ask(lambda: None).result()
    threads = [thread for thread in set(threading.enumerate()) - before if thread.name == "lpdg-worker"]
    gone.close()
    wait_for(lambda: not any(thread.is_alive() for thread in threads))
    with pytest.raises(InputError, match="forgotten this tab"):
        in_thread(gone.export, name).result(PATIENCE)
    assert opened().export("trace.csv").startswith(b"step")


def test_a_busy_page_holds_up_no_other_visitors_export(opened):
    busy, other, release = opened(), opened(), threading.Event()
    busy.explore.ask(release.wait)
    wait_for(lambda: not busy.explore._commands)
    waiting = in_thread(busy.export, "trace.csv")
    wait_for(lambda: busy.explore._commands)
    assert in_thread(other.export, "trace.csv").result(PATIENCE).startswith(b"step")
    busy.close()
    assert isinstance(waiting.exception(PATIENCE), InputError)
    release.set()


def test_an_export_under_way_stops_when_its_visitor_is_dismissed(opened, monkeypatch):
    workspace, done = opened(), []

    def make(_request):
        for frame in tracked("drawing frames", range(100)):
            done.append(frame)
            workspace.close()

    monkeypatch.setitem(EXPORTS, "trace.csv", EXPORTS["trace.csv"]._replace(make=make))
    with pytest.raises(InputError, match="cancelled"):
        workspace.export("trace.csv")
    assert done == [0]


def run_out_of_memory(*_):
    raise MemoryError


def fail_after_a_step(scheduler, take_step=Scheduler.take_step):
    take_step(scheduler)
    raise MemoryError


@pytest.mark.parametrize(
    ("failure", "request_"),
    [
        ((Run, "_cursor_at", run_out_of_memory), {"do": "seek", "step": 1}),
        ((Run, "_cursor_at", run_out_of_memory), {"do": "step", "by": -1}),
        ((Scheduler, "take_step", fail_after_a_step), {"do": "end"}),
        ((Scheduler, "take_step", fail_after_a_step), {"do": "play"}),
    ],
)
def test_a_page_outlives_a_lack_of_memory_and_its_run_goes_on(opened, monkeypatch, failure, request_):
    worker, unbroken = opened().explore, opened().explore
    with monkeypatch.context() as patch:
        patch.setattr(*failure)
        worker.ask(worker.page.command, request_)
        state = settle(worker)
        assert "too little memory" in state["notice"] and state["head"] == 3
        assert unpack(worker.page.blocks["frame"])[0]["step"] == state["position"]
    for each in (worker, unbroken):
        tell(each, "end")
        settle(each)
    bounds = [each.page.playback.record.trace.rows["lower_bound"].tolist() for each in (worker, unbroken)]
    assert bounds[0] == bounds[1] and worker.page.playback.run.solver.status == "optimal"


def test_a_lack_of_memory_while_a_branch_begins_keeps_the_old_future(monkeypatch):
    tab = Tab("example=triangle&changes=3:batch=9").send("end")
    before = tab.page.playback.record.copy()
    with monkeypatch.context() as patch:
        patch.setattr(Run, "_cursor_at", run_out_of_memory)
        tab.page.command({"do": "seek", "step": 1})  # the solver is still at the end when the option changes
        tab.set("option", "batch", 7)
    after = tab.page.playback.record
    assert "too little memory" in tab.page.notice
    assert (len(after.trace), after.events, after.branches) == (len(before.trace), before.events, [])
    assert tab.send("end").page.playback.run.solver.status == "optimal"


@pytest.mark.parametrize(("method", "failure"), [("announce", run_out_of_memory), ("work", sys.exit)])
def test_no_failure_ends_a_pages_thread(opened, monkeypatch, method, failure):
    worker, calls = opened().explore, []
    with monkeypatch.context() as patch:
        patch.setattr(worker.page, method, lambda: (calls.append(1), failure()))
        tell(worker, "step", by=1)
        wait_for(lambda: calls and worker.page.notice)
    tell(worker, "end")
    settle(worker)
    assert worker.page.playback.run.solver.status == "optimal"


@pytest.fixture
def room(monkeypatch):
    """Visitors under a clock that `room.wait` moves."""
    room, skipped = visitors.Visitors(), []
    monkeypatch.setattr(visitors, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + sum(skipped)))
    monkeypatch.setattr(visitors, "is_memory_short", lambda: False, raising=False)
    room.wait = lambda seconds: (skipped.append(seconds), room.tidy())
    yield room
    for visitor in room._by_token.values():
        visitor.workspace.close()


def test_an_absent_tab_keeps_its_run_and_takes_no_turns_until_it_returns(room):
    tab = room.admit("", "tab")
    worker = tab.workspace.explore
    tell(worker, "arrive", query="example=triangle&stopping=never", isLink=True)
    tell(worker, "play")
    wait_for(lambda: worker.page.playback and worker.page.playback.head > 1)
    room.wait(24 * 3600)
    assert room.find(tab.token) is tab
    head = worker.ask(lambda: worker.page.playback.head).result()
    for _ in range(10):
        time.sleep(0.03)
        assert worker.ask(lambda: worker.page.playback.head).result() == head
    assert not is_idle(worker)
    assert room.admit(tab.token, "tab") is tab
    wait_for(lambda: worker.page.playback.head > head)


def test_a_newcomer_takes_the_place_of_the_longest_absent(room):
    room.most = 3
    here, second, first = (room.admit("", load) for load in "abc")
    here.workspace.explore.listeners.add(lambda: None)
    room.wait(10)
    room.admit(second.token, "b")
    assert room.admit("", "too soon") is None
    room.wait(100)
    for kept in ([here, second, None], [here, None, None]):
        room.admit("", str(kept)).workspace.explore.listeners.add(lambda: None)
        assert [room.find(each.token) for each in (here, second, first)] == kept
    room.wait(100)
    assert room.admit("", "one too many") is None


def test_when_memory_is_short_the_absent_go_one_at_a_time(room, monkeypatch):
    tabs = []
    for load in "abc":
        tabs.append(room.admit("", load))
        room.wait(100)
    tabs[0].workspace.explore.listeners.add(lambda: None)
    monkeypatch.setattr(visitors, "is_memory_short", lambda: True)
    for kept in ([True, False, True], [True, False, False], [True, False, False]):
        room.wait(2)
        assert [room.find(tab.token) is tab for tab in tabs] == kept


def test_absent_visitors_take_no_share_of_the_history(room):
    alone = room.admit("", "first").workspace.explore.page.budget
    for load in range(20):
        room.wait(100)
        assert room.admit("", str(load)).workspace.explore.page.budget == alone


def test_a_containers_limit_counts_as_the_memory(monkeypatch, tmp_path):
    from lpdg_viz.hosts.streamlit import memory

    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [limit := tmp_path / "memory.max", tmp_path / "missing"])
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(total=2**50))
    for text, is_short in {"max\n": False, f"{2**49}\n": False, f"{2**20}\n": True}.items():
        limit.write_text(text)
        assert memory.is_memory_short() == is_short
