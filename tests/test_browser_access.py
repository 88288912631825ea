"""axe-core finds no serious fault on any page, in either theme."""

import pytest
from conftest import require
from driving import ROOT, App, new_context

from lpdg_viz import example, record

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
FAULTS = """axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .flatMap(({id, nodes}) => nodes.map(({target, any}) => `${id}: ${target} ${any[0]?.message ?? ""}`)))"""


def explore(app):
    yield app.settle()
    app.page.locator("button.opener").click()
    yield
    app.page.keyboard.press("Escape")
    app.next_round()
    for tab, view in (("Pursuit", "Hot spots"), ("Layers", "Inspector"), ("Share", "Overview")):
        app.read("store.select([0, 1])")
        app.until("store.inspection.nodes")
        app.tab(tab)
        yield app.tab(view)
    yield app.finish()
    yield app.click("Keyboard shortcuts")


def lesson(app):
    for scene in "12345678":
        app.click(scene)
        yield app.click("Next")
    app.click("10")
    app.settle().choose("Challenge", "A loose square").settle("store.scene.nodeCount === 4").read(
        "store.select([0, 1])"
    )
    yield app.until("store.inspection.nodes")


def compare(app):
    yield app.page.get_by_text("press Start").wait_for()
    app.pick("Frustrated")
    for experiment, done in (
        ("Race the scores", "Every run"),
        ("any good?", "tried. Click a point"),
        ("Sweep a", "12 of 12"),
    ):
        app.page.get_by_text(experiment).click()
        app.click("Start")
        yield app.page.get_by_text(done).wait_for(timeout=120_000)


def saved(app):
    yield app.settle().next_round()
    app.read("store.select([0, 1])")
    yield
    yield app.tab("Layers")


@pytest.mark.parametrize("tour", [explore, lesson, compare, saved])
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(browser, server, tmp_path, theme, tour):
    require(AXE.exists(), "axe-core is missing; run npm install")
    url = f"{server.url}/{'?example=triangle' if tour is explore else tour.__name__}"
    if tour is saved:
        record(example("triangle")).save(path := tmp_path / "run.html")
        url = path.as_uri()
    with new_context(browser, color_scheme=theme) as context:
        context.add_init_script(path=AXE)
        app = App(browser, url, None, context)
        faults = {fault for _ in tour(app) for fault in app.page.evaluate(FAULTS)}
    assert not faults, "\n".join(sorted(faults))
