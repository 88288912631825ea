"""Inspecting, rewinding and steering in a real browser, against the library's numbers."""

import random
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from lpdg_viz import Options, Solver, example
from lpdg_viz.history.packing import decode_gaps
from lpdg_viz.problems.examples import EXAMPLES

OPTIONS = Options(**EXAMPLES["motorcycle"].options)


def library_at(step):
    solver = Solver(example("motorcycle").mrf, OPTIONS)
    for _ in range(step):
        solver.advance()
    return solver


@pytest.fixture
def loose(app):
    """Motorcycle at its first scoring."""
    return app.open("Motorcycle").next_round()


def shown(app, name, kind):
    step = app.read("store.state.position")
    number = app.page.locator(f'.inspector[data-kind="{kind}"][data-step="{step}"] [data-name="{name}"]')
    return float(number.get_attribute("data-value"))


def click_between(app, nodes):
    points = [(node % 185 + 0.5, node // 185 + 0.5) for node in nodes]
    middle = [sum(axis) / len(points) for axis in zip(*points, strict=True)]
    app.read(f"store.camera.move(10, ...{middle})")
    app.page.wait_for_timeout(310)  # a quicker click at the last one's place would make a double click
    app.page.mouse.click(*app.screen_point(*middle))


def scrub(app, step):
    app.page.get_by_label("Timeline").fill(str(step))
    app.settle(f"store.frame.step === {step}")


def test_the_inspector_agrees_with_the_library_now_and_in_the_past(loose):
    app, step = loose, loose.read("store.frame.step")
    frame = library_at(step).frame()
    edge = frame.gaps.per_edge.argmax()
    ends = frame.edges[edge].tolist()
    click_between(app, ends[:1])
    assert shown(app, "gap", "node") == pytest.approx(frame.gaps.per_node[ends[0]], abs=1e-12)
    expect(app.page.locator(".inspector .costs .bars")).to_have_count(2)
    assert app.read(
        "document.querySelector('.costs').plot.figure().panes.map(({marks}) => Math.min(...marks[0].y))"
    ) == [0, 0]
    click_between(app, ends)
    assert shown(app, "gap", "edge") == frame.gaps.per_edge[edge]
    assert shown(app, "value", "edge") - shown(app, "least", "edge") == pytest.approx(frame.gaps.per_edge[edge])
    expect(app.page.locator(".inspector .costs image")).to_have_count(2)
    assert app.read("store.inspection.arrays.past.at(-1)") == pytest.approx(frame.gaps.per_edge[edge], rel=1e-3)

    scrub(app, 7)
    assert shown(app, "gap", "edge") == library_at(7).frame().gaps.per_edge[edge]
    scrub(app, step)
    click_between(app, frame.candidates.nodes[0])
    assert shown(app, "lpdg", "candidate") == pytest.approx(frame.candidates.lpdg[0])
    assert shown(app, "sontag", "candidate") == pytest.approx(frame.candidates.sontag[0], abs=1e-9)
    expect(app.page.locator('.inspector [data-name="term"]')).to_have_count(8)

    app.step()
    click_between(app, frame.chosen[0])
    assert shown(app, "addedAt", "cluster") == step + 1
    app.next_round()
    expect(app.page.locator(".inspector")).to_contain_text("raised the bound by")
    assert shown(app, "lpdg", "cluster") == pytest.approx(
        frame.candidates.lpdg[[*frame.candidates.nodes].index(frame.chosen[0])]
    )


def test_a_click_during_play_is_caught_and_followed(app):
    app.click("Play")
    app.until("store.frame.step > 3")
    app.page.mouse.click(*app.screen_point(10.5, 9.5))
    app.until("store.inspection.nodes?.[0] === 460")
    app.until(f"store.inspection.step > {app.read('store.inspection.step')} && store.state.mode === 'play'")


def test_hot_spots_are_ranked_and_a_click_flies_there(loose):
    frame = library_at(loose.read("store.frame.step")).frame()
    loose.tab("Hot spots")
    gaps = [float(text) for text in loose.page.locator(".spots tbody tr:visible td:nth-child(3)").all_inner_texts()]
    largest = sorted([*frame.gaps.per_node, *frame.gaps.per_edge], reverse=True)[:5]
    as_written = [gap if gap > largest[0] / 100 else float(f"{gap:.1e}") for gap in largest]  # two digits if small
    assert gaps[:5] == pytest.approx(as_written, rel=0.01)
    expect(loose.page.locator(".spots .count")).to_contain_text(f"{frame.candidates.loose_count} of 22,816")
    expect(loose.page.locator(".spots .bars")).to_be_visible()
    loose.page.locator(".spots tbody tr").first.click()
    assert shown(loose, "gap", "edge") == pytest.approx(frame.gaps.per_edge.max(), rel=1e-3)
    loose.until("store.camera.zoom > 7 && Math.abs(store.camera.y - store.selection[0] / 185) < 2")


def test_a_cluster_of_ones_own_and_an_impossible_one(loose):
    app, solver = loose, library_at(loose.read("store.frame.step"))
    square, before, own = solver.frame().candidates.nodes[1], solver.lower_bound, library_at(solver.frame().step - 1)
    app.click("Choose a cluster")
    app.page.mouse.move(*app.screen_point(50, 50))
    app.page.mouse.down()
    app.page.mouse.move(*app.screen_point(54, 54), steps=3)
    app.page.mouse.up()
    expect(app.page.locator(".refusal")).to_contain_text("16 nodes have 1.84e+19 joint states")
    click_between(app, square)
    app.click("Add this cluster")
    app.settle("store.state.trial?.sweeps && store.frame.rounds === 1")
    solver.add_cluster(square)
    for _ in range(OPTIONS.sweeps_per_round):
        solver.advance()
    assert shown(app, "chosen", "cluster") == pytest.approx(solver.lower_bound - before, abs=1e-9)
    assert app.read("store.frame.bound") == solver.lower_bound
    own.options = replace(OPTIONS, batch=1)
    for _ in range(2 + OPTIONS.sweeps_per_round):
        own.advance()
    assert shown(app, "ownPick", "cluster") == pytest.approx(own.lower_bound - before, abs=1e-10)
    assert app.read("store.state.trial.own_nodes") == list(own.frame().chosen[0])


def test_a_change_in_the_past_starts_a_branch(loose):
    app, step = loose, loose.read("store.frame.step")
    app.finish()
    scrub(app, step - 1)
    app.tab("Pursuit")
    app.enter("Batch", 1)
    app.until(f"store.state.head === {step - 1}")
    solver = library_at(step - 1)
    solver.options = replace(OPTIONS, batch=1)
    last = list(solver.steps())[-1]
    assert app.finish().read("[store.frame.step, store.frame.bound]") == [last.step, last.lower_bound]
    expect(app.page.get_by_text("Earlier branch")).to_be_visible()


def test_a_change_of_model_keeps_the_view_and_can_be_undone(app):
    before = app.next_round().read("store.frame.bound")
    app.click("Zoom in")
    app.enter("Noise", 0.2)
    app.settle("store.frame.step === 0")
    assert app.read("store.camera.zoom") == 1.6
    app.click("Undo")
    app.settle(f"store.frame.bound === {before}")
    expect(app.page.get_by_role("spinbutton", name="Noise", exact=True)).to_have_value("0.1")


def test_the_keyboard(app):
    press = app.page.keyboard.press
    for key, condition in [("ArrowRight", "=== 1"), ("ArrowRight", "=== 2"), ("ArrowLeft", "=== 1"), ("n", "> 100")]:
        press(key)
        app.settle(f"store.frame.step {condition}")
    press(" ")
    app.until("store.state.mode === 'play'")
    press(" ")
    app.settle("!store.frame.status")
    press("1")
    assert app.read("store.layers.labelling.visible")
    press("?")
    expect(app.page.get_by_role("dialog")).to_contain_text("Next round")
    press("Escape")
    expect(app.page.get_by_role("dialog")).to_be_hidden()


def test_fifty_quick_changes_during_play_leave_a_consistent_picture(app):
    chance = random.Random(0)
    app.page.get_by_label("Speed").select_option("0.25")
    app.click("Play")
    app.tab("Pursuit")
    for change in range(50):
        label = chance.choice(["Batch", "K", "Sweeps per round"])
        app.enter(label, 60 + change)
    app.enter("Batch", 7)
    app.page.wait_for_timeout(1000)
    app.click("Pause")
    app.settle()
    assert app.read("[store.state.notice, store.frame.step === store.state.position]") == ["", True]
    assert app.next_round().read("store.geometry.scopes('chosen').length") == 7
    total = decode_gaps(np.array(app.read("[...store.plane('best.share')]"))).sum()
    assert total == pytest.approx(app.read("store.frame.gap"), rel=1e-3)


def test_a_proof_by_toulbar2_is_named_and_belongs_to_its_step(visit):
    pytest.importorskip("pytoulbar2")
    app = visit("?example=triangle&tighten=false").settle().finish()
    stage, button = app.page.locator(".stages .current"), app.page.get_by_role("button", name="Prove with toulbar2")
    expect(stage).to_have_text("Not certified")
    button.click()
    expect(stage).to_have_text("Proved by toulbar2")
    expect(button).to_be_hidden()
    app.click("Step back")
    expect(stage).to_have_text("Relax")
