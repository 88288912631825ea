"""Sharing one server's memory and cores."""

import gc
import random
import threading
import time
import weakref
from types import SimpleNamespace

import pytest
from headless import Tab

from lpdg_viz.hosts.streamlit import visitors
from lpdg_viz.workspace.worker import Turns


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def tell(worker, action, **details):
    return worker.ask(worker.page.command, {"do": action, **details})


def is_idle(worker):
    return worker.ask(worker.page.due).result() is None


def test_a_parameter_study_outlasts_a_newcomer():
    worker = visitors.Visitors().admit("", "first").workspace.compare
    tell(worker, "source", text="triangle")
    for name, text in {"experiment": "sweep", "values": "1, 2", "seeds": "2"}.items():
        tell(worker, "setup", name=name, text=text)
    tell(worker, "start")
    worker.allow(2**20)
    wait_for(lambda: is_idle(worker))
    assert [(row["seed"], row["value"]) for row in worker.page.shown.report["runs"]] == [(0, 1), (0, 2), (1, 1), (1, 2)]
    worker.close()


@pytest.mark.slow
def test_visitors_share_one_budget_and_leave_nothing_behind(monkeypatch):
    monkeypatch.setattr(visitors, "SHARED_BUDGET", 12 * 2**20)
    room = visitors.Visitors()
    room.most = 4
    token = room.admit("", "0").token
    worker = room.find(token).workspace.explore
    tell(worker, "arrive", query="stopping=never&step=200", isLink=True)
    wait_for(lambda: is_idle(worker))
    run = weakref.ref(worker.page.playback.run)
    alone, others = run().nbytes, [room.admit("", load) for load in "123"]
    assert room.admit("guess", "4") is None and room.find("guess") is None
    pages = [each.page for visitor in (room.find(token), *others) for each in visitor.workspace.workers.values()]
    assert sum(page.budget for page in pages) <= 12 * 2**20
    assert worker.ask(lambda: run().nbytes).result() <= worker.page.budget < alone

    monkeypatch.setattr(visitors, "GRACE_SECONDS", 0)
    others[0].workspace.explore.listeners.add(lambda: None)
    monkeypatch.setattr(visitors, "is_memory_short", lambda: True)
    for _ in range(4):
        room.tidy()
    assert [room.find(each) for each in (token, *(other.token for other in others))] == [None, others[0], None, None]
    pages = worker = None
    wait_for(lambda: gc.collect() >= 0 and run() is None)
    assert room.admit("", "5")


def test_a_tab_keeps_its_place_in_a_full_room_and_a_copy_of_it_does_not():
    room = visitors.Visitors()
    room.most = 1
    tab = room.admit("", "first load")
    assert room.admit(tab.token, "after Back, or a link") is tab
    tab.workspace.explore.listeners.add(lambda: None)
    assert room.admit("", "after Back, or a link") is tab
    assert room.admit(tab.token, "a copy") is None
    assert room.admit(tab.token, "a reload", is_reload=True) is tab


@pytest.mark.slow
def test_a_storm_of_commands_leaves_one_worker():
    before, chance = set(threading.enumerate()), random.Random(1)
    worker = visitors.Visitors().admit("", "").workspace.explore
    tell(worker, "arrive", query="example=deconv-rings&crop_width=20", isLink=True)
    for _ in range(200):
        action, details = chance.choice(
            [
                ("option", {"name": "batch", "text": str(chance.randint(1, 99))}),
                ("setting", {"name": "seed", "text": str(chance.randint(0, 1))}),
                ("seek", {"step": chance.randint(0, 60)}),
                ("select", {"nodes": chance.sample(range(4), 3), "against": "best"}),
                *((action, {}) for action in ("play", "end", "round", "undo", "redo")),
            ]
        )
        tell(worker, action, **details).result()
        assert not worker.page.notice and not worker.page.faults
    tell(worker, "end")
    wait_for(lambda: is_idle(worker))
    assert worker.page.playback.run.solver.status == "optimal"
    assert [thread.name for thread in set(threading.enumerate()) - before].count("lpdg-worker") == 1
    worker.close()


def test_cores_are_handed_out_in_order_of_asking():
    turns, bells = Turns(2), [threading.Event() for _ in range(4)]
    assert [turns.is_up(bell) for bell in bells] == [True, True, False, False]
    turns.leave(bells[0])
    assert bells[2].is_set() and not bells[3].is_set()
    assert [turns.is_up(bell) for bell in bells] == [False, True, True, False]


def test_play_makes_up_for_time_lost_to_other_visitors_and_for_no_other(monkeypatch):
    now, page = [time.monotonic()], Tab("example=deconv-text").page
    monkeypatch.setattr("lpdg_viz.workspace.playback.time", SimpleNamespace(monotonic=lambda: now[0]))
    page.command({"do": "play"})
    positions = []
    for page.waited in (0, 0, 0.2):
        now[0] += 0.2
        page.take_turn()
        positions.append(page.playback.position)
    assert positions[:2] == [1, 2] and positions[2] >= 13
