"""Saved pages: the lesson, a run and a race, from files and with no network."""

import pytest
from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys

from lpdg_viz import Options, Solver, example, record
from lpdg_viz.cli import main
from lpdg_viz.figures.inspection import Inspection

LESSON = "document.querySelector('.lesson')"
# The parts of a scene that overlap, or that reach past the window or their column.
CLASHES = """(() => {
  const [all, box] = [(selector) => [...document.querySelectorAll(selector)], (part) => part.getBoundingClientRect()];
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const covers = (a, b) => meet(box(a.contains(b) ? a.querySelector(".cells") : a), box(b));
  const [parts, name] = [all(".card, .offer, .card em"), (part) => part.dataset.region ?? part.innerText];
  const pairs = parts.flatMap((a, index) => parts.slice(index + 1).filter((b) => covers(a, b)).map((b) => [a, b]));
  const isOutside = ({left, top, right}) => left < 0 || top < -scrollY || right > innerWidth;
  const cut = all(".term").filter((term) => box(term).right > box(all(".words")[0]).right + 1);
  return [...pairs.flat(), ...parts.filter((part) => isOutside(box(part))), ...cut].map(name);
})()"""
OPTIONS = Options(schedule="mplp", family="triplets", score_against="current", first_sweeps=40)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    record(example("deconv-text", text="Hi"), OPTIONS).save(folder / "run.html")
    assert main(["compare", "motorcycle", "--time-limit", "0.2", "--save", str(folder / "race.html")]) == 0
    return folder


def walk(press, wait, read):
    """Through every beat of the lesson. Each example is played to its certificate."""
    wait(f"{LESSON}?.dataset.scene")
    seen = []
    while not seen or seen[-1] != ["8", "2"]:
        place = f"[{LESSON}.dataset.scene, {LESSON}.dataset.beat]"
        if seen:
            press()
            wait(f"{place}.join() !== '{','.join(seen[-1])}'")
        seen.append(read(place))
        if seen[-1] in (["7", "1"], ["8", "1"]):
            wait(f"{LESSON}.store.frame?.phase === 'score'")
            read(f"{LESSON}.store.send({{do: 'speed', speed: 16}})")
        if seen[-1] in (["7", "2"], ["8", "2"]):
            wait(f"{LESSON}.innerText.includes('no labelling is better') && {LESSON}.store.showsOutcome")
    assert len(seen) == 21 and read(f"{LESSON}.store.scene.title").startswith("Motorcycle")
    assert read("performance.getEntriesByType('resource').filter(({name}) => !name.startsWith('data:'))") == []


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    page = tmp_path_factory.mktemp("lesson") / "lesson.html"
    assert main(["lesson", "--save", str(page)]) == 0
    return page


def test_the_saved_lesson_is_walked_by_keyboard_in_both_engines(offline, safari, path):
    assert path.stat().st_size < 8 * 10**6
    page = offline(path).page
    walk(lambda: page.keyboard.press("PageDown"), page.wait_for_function, page.evaluate)
    page.reload()
    expect(page.locator(".lesson")).to_have_attribute("data-scene", "8")
    safari.open(path.as_uri())
    walk(lambda: ActionChains(safari.driver).send_keys(Keys.ARROW_RIGHT).perform(), safari.until, safari.read)
    safari.click("10").settle().click("Run to the end").settle("store.frame.status === 'optimal'")


@pytest.mark.parametrize("size", [(390, 844), (768, 1024), (1024, 768), (1366, 768), (1920, 1080)], ids=str)
def test_no_table_of_the_lesson_is_covered_or_cut_off(offline, path, size):
    page = offline(path, viewport={"width": size[0], "height": size[1]}).page
    page.locator(".card").first.wait_for()
    while (place := page.evaluate(f"[{LESSON}.dataset.scene, {LESSON}.dataset.beat]"))[0] != "7":
        assert page.evaluate(CLASHES) == [], place
        if place[0] == "5":
            taken = page.locator(".card .taken").all_inner_texts()
            assert len(taken) == 9 + (place[1] != "0") and sum(map(float, taken)) == pytest.approx(5, abs=0.03)
        page.keyboard.press("PageDown")


def test_a_page_needs_its_suffix(refusal, tmp_path):
    assert "saved as .html" in refusal("lesson", "--save", tmp_path / "lesson.pdf")
    assert "saved as .html" in refusal("compare", "triangle", "--save", tmp_path / "race.csv")


def test_a_pages_inspector_agrees_with_the_solver(offline, pages):
    app = offline(pages / "run.html").settle().next_round()
    solver = Solver(example("deconv-text", text="Hi"), OPTIONS)
    frame = next(frame for frame in solver.steps() if frame.step == app.read("store.frame.step"))
    assert app.read("[...store.plane('decoded.labels')]") == frame.decoded.tolist()
    app.tab("Hot spots")
    app.page.locator(".spots tbody tr").first.click()
    expect(app.page.locator(".inspector .tables td")).to_have_count(8)
    header, tables = Inspection(solver, "decoded").of(app.read("store.selection"))
    assert app.read("store.inspection.equation") == header["equation"]
    assert header["equation"]["gap"] == pytest.approx(frame.decoded_gaps.per_edge.max(), rel=2e-3)
    assert app.read("[...store.inspection.arrays.reparameterised]") == tables["reparameterised"].ravel().tolist()

    node = int(frame.decoded_gaps.per_pixel.argmax())
    for nodes, gap in (
        ([node], frame.decoded_gaps.per_pixel[node]),
        (frame.candidates.nodes[0], frame.candidates.lpdg[0]),
    ):
        app.read(f"store.select({list(nodes)})")
        expect(app.page.locator(".inspector")).to_contain_text("three digits")
        app.until(f"store.inspection.nodes.length === {len(nodes)}")
        assert app.read("store.inspection.facts[0][1]") == pytest.approx(gap, rel=2e-3)
    expect(app.page.get_by_role("button", name="Add this cluster")).to_be_hidden()


@pytest.mark.parametrize(("name", "parts"), [("run", ".stats, .timeline, .main .panel"), ("race", ".times, .timeline")])
def test_a_page_fits_a_phone(offline, pages, name, parts):
    page = offline(pages / f"{name}.html", viewport={"width": 390, "height": 844}).page
    expect(page.get_by_label("Timeline")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    boxes = [box for part in page.locator(parts).all() if (box := part.bounding_box())]
    assert len(boxes) > parts.count(",")
    assert all(box["x"] >= 0 and box["width"] > 150 and box["x"] + box["width"] <= 390 for box in boxes)


@pytest.mark.parametrize("width", [390, 1366])
def test_a_races_table_is_whole_and_play_is_beside_the_lanes(offline, pages, width):
    page = offline(pages / "race.html", viewport={"width": width, "height": 844}).page
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)
    for lane in page.locator(".lanes .panel").all():
        lane.scroll_into_view_if_needed()
        expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)
    assert page.locator(".times").evaluate(
        "(t) => [t.scrollWidth - t.clientWidth, t.scrollHeight - t.clientHeight]"
    ) == [0, 0]


def test_a_page_follows_a_change_of_theme(offline, pages):
    page = offline(pages / "run.html", color_scheme="light").page
    for theme, colour in (("light", "rgb(29, 35, 44)"), ("dark", "rgb(240, 242, 245)")):
        page.emulate_media(color_scheme=theme)
        expect(page.locator(".side .area text").first).to_have_css("fill", colour)


def test_a_race_plays_from_its_page(offline, pages):
    app = offline(pages / "race.html")
    expect(app.page.locator(".times tr")).to_have_count(6)
    final = app.page.locator(".times").inner_text()
    app.page.get_by_label("Timeline").fill("0")
    expect(app.page.locator(".times")).to_contain_text("Level so far")
    app.click("Play")
    expect(app.page.locator(".times")).to_have_text(final, use_inner_text=True)
