"""A visitor's own files, in a real browser."""

import pytest
from driving import running
from oracles import random_model
from playwright.sync_api import expect

from lpdg_viz import write_uai
from lpdg_viz.problems.examples import DATA


def play_to_the_end(app, title):
    app.settle(f"store.scene.title === {title!r}")
    app.page.get_by_label("Speed").select_option("16")
    app.click("Play")
    return app.settle("store.frame.status").read("store.frame.status")


def test_a_stereo_pair_with_its_truth(app):
    app.pick("Your stereo pair")
    app.upload("Left image", DATA / "layers-right.png")
    app.upload("Right image", DATA / "layers-left.png")
    expect(app.page.get_by_role("alert")).to_contain_text("look swapped", timeout=30_000)
    app.upload("Left image", DATA / "layers-left.png")
    app.upload("Right image", DATA / "layers-right.png")
    expect(app.page.get_by_role("alert")).to_have_count(0)
    app.page.get_by_text("Optional files").click()
    app.upload("Ground truth", DATA / "layers-truth.png")
    expect(app.page.get_by_role("alert")).to_contain_text("check the truth scale")
    app.enter("Truth scale", 16)
    app.until("store.scene.arrays.truth?.[0] === 2")
    expect(app.page.get_by_text("120x80, solved at 120x80")).to_be_visible()
    assert play_to_the_end(app, "layers-left.png") == "optimal"
    assert app.read("store.frame.best.errorPercent") < 10


def test_a_binary_picture_with_a_kernel_from_a_file(app):
    app.pick("Your picture")
    app.upload("Picture", DATA / "rings.png")
    expect(app.page.get_by_text("Ink is white")).to_be_visible(timeout=30_000)
    app.page.get_by_text("Edit the kernel").click()
    app.upload("Or load them", {"name": "k.txt", "mimeType": "text/plain", "buffer": b"1 4 1"})
    app.until("store.scene.arrays.ends.length === 2 * (32 * 47 + 32 * 46 + 31 * 48)")
    assert play_to_the_end(app, "rings.png") == "optimal"
    assert app.read("store.frame.best.errorPercent") < 2


def test_a_uai_model_is_drawn_as_a_graph_and_its_name_stays_text(app, tmp_path):
    plain, name = random_model(0, 9, forbidden=0.02), "<img src=x onerror=alert(1)>*b*.uai"
    write_uai(plain.mrf(), tmp_path / "m.uai")
    app.step().pick("Your UAI model")
    app.upload("Model", {"name": name, "mimeType": "text/plain", "buffer": b"MARKOV 1 2 1 1 0 2 nan 1"})
    expect(app.page.get_by_role("alert")).to_contain_text(f"{name}: factor 0 holds nan")
    assert app.read("[store.scene.title, store.frame.step]") == ["Blurred text", 1]
    app.upload("Model", {"name": name, "mimeType": "text/plain", "buffer": (tmp_path / "m.uai").read_bytes()})
    assert play_to_the_end(app, name) == "optimal"
    assert app.read("store.frame.best.energy") == pytest.approx(plain.optimum(), abs=1e-4)
    expect(app.page.locator(".main .caption b")).to_have_text(name)
    expect(app.page.locator("img[src=x]")).to_have_count(0)
    app.page.mouse.click(*app.screen_point(*app.read("store.geometry.at(4)")))
    expect(app.page.locator(".inspector h4").first).to_contain_text("Node 4")


def test_bad_images_keep_the_run(app):
    app.step().pick("Your stereo pair")
    app.upload("Left image", DATA / "layers-left.png")
    for file, cause in (("maze.png", "must have the same size"), ("make.py", "not an image")):
        app.upload("Right image", DATA / file)
        expect(app.page.get_by_role("alert")).to_contain_text(cause)
    assert app.read("[store.scene.title, store.frame.step]") == ["Blurred text", 1]


def test_the_server_hands_out_only_the_viewers_files(app):
    for name in ("..%2Froutes.py", "..%5Croutes.py", "%2Fetc%2Fhostname"):
        assert b"import" not in app.page.request.get(f"{app.url}/_lpdg/viewer/{name}").body()[:200]
    assert app.page.request.get(f"{app.url}/_lpdg/viewer/routes.py").status == 404


def test_scenes_join_the_menu(visit, shared):
    with running(extra=["--data", shared / "stereo"]) as server:
        assert visit(url=server.url).open("venus").read("[store.scene.width, store.scene.labelCount]") == [434, 20]


def test_a_readers_warning_is_shown(app):
    app.pick("Your UAI model")
    model = b"BAYES 2 2 2 2 1 0 2 0 1 2 0.6 0.4 4 0.1 0.05 0.9 0.95"
    app.upload("Model", {"name": "m.uai", "mimeType": "text/plain", "buffer": model})
    expect(app.page.get_by_role("alert")).to_contain_text("sums to 0.15, not 1")
