"""A labelling of the user's own: reading it, its gaps, and starting from it."""

import io

import numpy as np
import pytest
from headless import Tab
from oracles import random_model
from PIL import Image

from lpdg_viz import MRF, InputError, Problem, Solver, example
from lpdg_viz.errors import InputWarning
from lpdg_viz.exports import EXPORTS
from lpdg_viz.figures.inspection import Inspection
from lpdg_viz.formats.files import File
from lpdg_viz.history.packing import decode_gaps, unpack
from lpdg_viz.problems.given import labelling_for

LABELS = np.array([[0, 1, 2], [2, 2, 0]])


def grid(labels=3):
    return Problem("Grid", MRF.from_cost_volume(np.zeros((2, 3, labels)), np.ones((2, 2)), np.ones((1, 3))))


def npy(array, name="mine.npy"):
    np.save(stream := io.BytesIO(), array)
    return File(name, stream.getvalue())


def png(array, mode=None):
    image = Image.fromarray(array)
    if mode == "P":
        image.putpalette([200, 0, 0, 0, 90, 0, 7, 7, 7])
    image.convert(mode or image.mode).save(stream := io.BytesIO(), "png")
    return File("mine.PNG", stream.getvalue())


def noise(name="deconv-text", seed=0):
    mrf = example(name).mrf
    return np.random.default_rng(seed).integers(mrf.label_counts).reshape(mrf.shape)


def test_every_form_gives_the_same_labelling():
    files = [png(LABELS.astype(np.uint8), mode) for mode in ("L", "P", "RGB", "LA")] + [png(LABELS.astype(np.uint16))]
    texts = ["MPE\r\n6 0 1 2 2 2 0\r\n", "MPE\n1\n6 0 1 2 2 2 0", "MPE\n6 0 0 0 0 0 0\n-BEGIN-\n6 0 1 2 2 2 0"]
    files += [File("a.MPE", text.encode()) for text in texts] + [npy(LABELS[None].astype(np.float32))]
    for source in [LABELS, LABELS.ravel().tolist(), np.asfortranarray(LABELS * 1.0), *files]:
        assert labelling_for(grid(), source).tolist() == [0, 1, 2, 2, 2, 0]
    for mask in (png(LABELS > 0), png(np.uint8(255 * (LABELS > 0)))):
        assert labelling_for(grid(2), mask).tolist() == [0, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (LABELS.T, r"shape \(3, 2\), but the model needs \(2, 3\) or \(6,\)"),
        (LABELS / 2, "whole numbers, not 0.5"),
        (LABELS * np.nan, "whole numbers, not nan"),
        (npy(LABELS + 1), "mine.npy: the labelling holds 3, but the model's labels go from 0 to 2"),
        (png(np.arange(18, dtype=np.uint8).reshape(2, 3, 3)), "not colours"),
        (File("a.MPE", b"MPE\n6 0 1"), "that many labels"),
        (File("a.jpg", b""), "NPY, PNG or MPE"),
    ],
)
def test_a_labelling_that_does_not_fit_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        labelling_for(grid(), source)


def test_pixels_vote_within_their_segment():
    mrf = MRF.from_factors([3, 3], [((0, 1), np.eye(3))])
    problem = Problem("Segments", mrf, segments=np.array([[1, 1, 0], [0, 0, 1]]))
    with pytest.warns(InputWarning, match="varies within 1 of"):
        assert labelling_for(problem, LABELS).tolist() == [2, 0]


@pytest.mark.parametrize("seed", range(12))
def test_the_heatmap_sums_to_the_energy_less_the_bound(seed):
    model, random = random_model(seed, forbidden=0.1 * (seed % 2)), np.random.default_rng(seed)
    solver = Solver(mrf := model.mrf())
    for frame in solver.steps():
        given = random.integers(mrf.label_counts)
        if frame.status != "infeasible":
            assert solver.gaps(given).total == pytest.approx(model.energy(given) - frame.lower_bound, abs=1e-6)
    assert Solver(Problem("Again", mrf), initial=solver.frame().labelling).energy == pytest.approx(solver.energy)


def test_a_huge_cost_is_shown_in_full():
    unary = [((0,), [0, 1e12]), ((1,), [1, 0])]
    solver, given = Solver(MRF.from_factors([2, 2], [*unary, ((0, 1), 2 - 2 * np.eye(2))])), np.array([1, 1])
    assert list(solver.steps())[-1].lower_bound == pytest.approx(1)
    gaps = solver.gaps(given)
    assert gaps.total == pytest.approx(1e12 - 1, abs=1e-3)
    assert Inspection(solver, "given", given).of([0])[0]["equation"]["gap"] == gaps.per_node[0]


def heat(tab):
    """The heatmap's sum, and the energy less the bound."""
    header, arrays = unpack(tab.page.blocks["frame"])
    energy = tab.page.playback.problem.mrf.energy(arrays["given.labels"])
    assert (arrays["given.differs"] == (arrays["given.labels"] != arrays["best.labels"])).all()
    assert header["given"]["aboveBest"] == pytest.approx(energy - header["best"]["energy"], abs=1e-9)
    assert decode_gaps(arrays["given.share"]).sum() == pytest.approx(energy - header["bound"], rel=1e-3)
    return arrays["given.labels"].tolist()


@pytest.mark.slow
def test_giving_a_labelling_leaves_the_run_alone():
    tab, first, second = Tab().send("end"), noise(), noise(seed=1)
    solver, end = tab.page.playback.run.solver, tab.block("frame")["step"]
    assert heat(tab.send("labelling", npy(first))) == first.ravel().tolist()
    assert tab.page.playback.run.solver is solver and tab.block("frame")["status"] == "optimal"
    inspection = tab.send("select", nodes=[3, 4], against="given").block("inspection")
    assert (inspection["against"], inspection["labels"]) == ("given", first.ravel()[3:5].tolist())
    assert "mine.npy: the labelling has the shape" in tab.send("labelling", npy(LABELS)).errors()[0]
    assert heat(tab.send("seek", step=0)) == first.ravel().tolist()
    tab.send("labelling", npy(second, "other.npy"))
    assert heat(tab) == heat(tab.send("seek", step=end)) == second.ravel().tolist()
    assert "given" not in tab.send("labelling").block("frame") and not tab.block("state")["given"]
    assert heat(tab.send("undo")) == heat(tab.send("reset")) == second.ravel().tolist()
    assert "given" not in tab.open("motorcycle").block("frame")
    assert any("other.npy does not fit" in item["label"] for item in tab.items())


@pytest.mark.slow
def test_a_start_is_saved_and_copied(lpdg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tab = Tab().send("end")
    optimum, file = tab.block("frame")["best"]["energy"], npy(tab.page.playback.run.solver.frame().labelling)
    (tmp_path / file.name).write_bytes(file.content)
    tab.send("labelling", file).send("initial", text="true").send("step", by=1)
    assert tab.block("frame")["step"] == 1 and tab.block("frame")["best"]["energy"] == pytest.approx(optimum)
    share, names = tab.block("share"), {}
    result = lpdg(*share["command"].split()[1:])
    exec(share["python"], names)
    assert result["energy"] == result["initial_energy"] == pytest.approx(names["frame"].energy) == optimum
    assert result["given"]["gap"] == pytest.approx(names["gaps"].total) and not share["query"]
    saved = File("a.lpdg", EXPORTS["run.lpdg"].make(tab.page.export_request()))
    again = Tab().open("saved").upload("run", saved).send("seek", step=0)
    assert again.block("state")["isExact"] and again.block("frame")["best"]["energy"] == pytest.approx(optimum)
    assert heat(again) == result["labelling"]


@pytest.mark.slow
def test_against_a_file_on_the_command_line(lpdg, refusal, tmp_path):
    np.save(mine := tmp_path / "mine.npy", given := noise())
    lpdg("example", "deconv-text", "--save-run", saved := tmp_path / "a.lpdg")
    files = "--save-gaps", tmp_path / "g.npz", "--save-figure", tmp_path / "f.svg", "--layers", "share,differs"
    result, energy = lpdg("replay", saved, "--against", mine, *files), example("deconv-text").mrf.energy(given)
    differing = (given.ravel() != result["labelling"]).sum()
    excess = {"gap": energy - result["lower_bound"], "above_best": energy - result["energy"]}
    assert result["given"] == pytest.approx({"energy": energy, "differing": differing, **excess})
    assert np.load(tmp_path / "g.npz")["given_per_pixel"].sum() == pytest.approx(excess["gap"])
    assert "against your labelling" in (tmp_path / "f.svg").read_text()
    assert "best, decoded, or" in refusal("replay", saved, "--against", "bets")
    assert "needs --continue" in refusal("replay", saved, "--initial", mine)
