"""The playground from a file, by mouse, touch and keyboard, and at the end of the lesson."""

import time

import pytest
from driving import PATIENCE
from oracles import random_model
from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from lpdg_viz import read_uai, solve, write_uai
from lpdg_viz.cli import main

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SIZES = "[store.scene.nodeCount, store.geometry.edgeCount]"
ADDRESS_SECONDS = 1.2  # ample for the address to follow
TOP_EDGE = 2.5, 1.08  # of the first challenge's square


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    page = tmp_path_factory.mktemp("playground") / "page.html"
    assert main(["playground", "--save", str(page)]) == 0
    return page


def click(app, x, y):
    app.page.mouse.click(*app.screen_point(x, y))


def link_of(app):
    time.sleep(ADDRESS_SECONDS)
    return app.read("location.href")


def test_a_student_builds_a_model_and_hands_in_its_link(offline, path, tmp_path):
    assert path.stat().st_size < 10**6
    app = offline(path).settle()
    assert app.read("[store.frame.bound, store.frame.best.energy]") == pytest.approx([3, 5], abs=1e-3)
    app.click("Add a node")
    click(app, 4.3, 1)
    app.click("Attract")
    for node in (3, 0, 1, 3):
        click(app, *app.read(f"store.geometry.at({node})"))
    assert app.settle().read(SIZES) == [4, 5]
    app.click("Remove")
    click(app, *app.read("store.geometry.at(2)"))
    assert app.settle().read(SIZES) == [3, 3]
    app.page.keyboard.press("Control+z")
    app.choose("Score", "Hybrid").settle().tab("Options")
    app.enter("Title", title := "<img src=x onerror=alert(1)> & Zoë")
    app.settle().finish().tab("Share")
    expect(app.page.locator("header")).to_contain_text("Certified optimal")
    with app.page.expect_download() as download:
        app.click("Download")
    download.value.save_as(model := tmp_path / "model.uai")
    assert solve(read_uai(model)).energy == pytest.approx(app.read("store.frame.best.energy"))

    state = f"[{SIZES}, store.frame.step, store.frame.bound, store.frame.sentence]"
    marker = offline(path)
    marker.page.goto(link_of(app))
    assert marker.settle("store.frame.status").read(state) == app.read(state)
    expect(marker.page.locator(".caption b").first).to_have_text(title)
    expect(marker.field("Score")).to_have_value("hybrid")
    assert app.read("performance.getEntriesByType('resource').filter(({name}) => !/^(data|blob):/.test(name))") == []


def test_a_damaged_link_and_a_bad_cost_get_a_message_and_lose_nothing(offline, path):
    app = offline(path).settle().choose("Start from", "Ring").settle("store.scene.nodeCount === 6")
    app.page.goto(link_of(app)[:-9])
    expect(app.page.locator(".sentence")).to_contain_text("This link cannot be opened: it is damaged")
    app.read("store.select([0])")
    app.page.get_by_role("textbox", name="Cost of").first.fill("1,5")
    app.page.keyboard.press("Enter")
    expect(app.page.locator(".sentence")).to_contain_text("A cost must be a number")
    assert app.read(SIZES) == [6, 6]


def test_removing_what_is_selected_or_undoing_it_leaves_no_fault(offline, path):
    app = offline(path).settle().choose("Start from", "Small grid").settle("store.scene.nodeCount === 20")
    app.read("store.select([18, 19])")
    app.until("store.inspection.kind === 'edge'")
    app.page.locator(".brush").get_by_role("button", name="Undo").click()
    assert app.settle("store.scene.nodeCount === 3").read("store.selection") == []
    app.click("Remove")
    for left in (2, 1, 1):
        click(app, *app.read("store.geometry.at(store.scene.nodeCount - 1)"))
        app.settle(f"store.scene.nodeCount === {left}")
    expect(app.page.locator(".sentence")).to_contain_text("from 1 to 400 nodes")


def test_a_challenge_is_solved_by_touch_on_a_phone(offline, path):
    app = offline(path, **PHONE).settle().choose("Challenge", "A loose square").settle("store.scene.nodeCount === 4")
    expect(app.page.locator("header .note")).to_contain_text("Not yet")
    app.page.touchscreen.tap(*app.screen_point(*TOP_EDGE))
    app.field("Slider: strength").tap(position={"x": 30, "y": 8})
    expect(app.page.locator("header .note")).to_contain_text("Solved")
    app.page.get_by_role("button", name="Play").tap()
    app.settle("store.frame.status === 'optimal'")
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_challenge_is_solved_by_keyboard(offline, path):
    app = offline(path).settle()
    press = app.page.keyboard.press
    for _ in range(3):
        press("Tab")
    expect(app.field("Challenge")).to_be_focused()
    press("ArrowDown")
    app.settle("store.scene.nodeCount === 4")
    for key in (
        "Tab",
        "Tab",
        "r",
        "a",
        *["ArrowUp"] * round((2 - TOP_EDGE[1]) * app.read("panel.scale") / 10),
        "Enter",
    ):
        press(key)
    expect(app.page.locator("header .note")).to_contain_text("Solved")
    press("Escape"), press("Escape"), press("End")
    app.settle("store.frame.status === 'optimal' && store.frame.rounds === 1")


def test_clusters_by_hand_are_kept_in_the_link(offline, path):
    app = offline(path).settle().choose("Challenge", "Two clusters").settle("store.scene.nodeCount === 8")
    for x in (1.5, 3.5):
        click(app, x, 1.5)
        app.click("Add this cluster")
        app.settle(f"store.frame.rounds === {1 + (x > 2)}")
    time.sleep(ADDRESS_SECONDS)
    app.page.reload()
    expect(app.page.locator("header .note")).to_contain_text("Solved")


def test_it_opens_on_the_lecturers_model(offline, tmp_path):
    write_uai((plain := random_model(3, higher=False)).mrf(), model := tmp_path / "<b>mine.uai")
    assert main(["playground", str(model), "--save", str(tmp_path / "page.html")]) == 0
    app = offline(tmp_path / "page.html").settle()
    expect(app.page.locator(".caption b").first).to_have_text("<b>mine.uai")
    app.page.keyboard.press("End")
    assert app.settle("store.frame.status").read("store.frame.best.energy") == pytest.approx(plain.optimum())


def test_it_works_from_a_file_in_webkit(safari, path):
    driver = safari.open(path.as_uri()).settle().driver
    Select(driver.find_elements(By.CSS_SELECTOR, "header select")[2]).select_by_index(1)
    safari.settle("store.scene.nodeCount === 4").click("Repel")
    time.sleep(0.3)  # the challenge's words take room from the picture
    above = round((2 - TOP_EDGE[1]) * safari.read("panel.scale"))
    picture = driver.find_element(By.CSS_SELECTOR, ".main .overlay")
    ActionChains(driver).move_to_element_with_offset(picture, 0, -above).click().perform()
    safari.until("document.querySelector('.note.solved')").click("Run to the end").settle("store.frame.status")
    for key, condition in ((Keys.HOME, "store.frame.step === 0"), (Keys.END, "store.frame.status")):
        ActionChains(driver).send_keys(key).perform()
        safari.settle(condition)
    time.sleep(ADDRESS_SECONDS)
    link = safari.read("location.href")
    safari.open("about:blank").open(link).settle("store.scene.nodeCount === 4").until(
        "document.querySelector('.note.solved')"
    )


def test_the_live_lesson_ends_in_it(visit):
    app = visit("lesson?scene=9")
    app.page.locator(".lesson .term").first.wait_for(timeout=1000 * PATIENCE)
    app.click("10")
    app.settle().choose("Start from", "Ring").settle("store.scene.nodeCount === 6").finish()
    time.sleep(ADDRESS_SECONDS)
    app.page.reload()
    app.settle("store.scene.nodeCount === 6 && store.frame.status === 'optimal'")
    app.page.keyboard.press("PageUp")
    expect(app.page.locator(".lesson")).to_have_attribute("data-scene", "9")
