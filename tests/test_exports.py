"""Figures, movies and data files, read back by other libraries."""

import csv
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from oracles import random_model
from PIL import Image, ImageSequence

from lpdg_viz import Solver, example, write_uai
from lpdg_viz.figures.layers import LAYERS

SMALL = ["example", "layers", "--scale", 0.4, "--labels", 5]


def texts_of(svg):
    """matplotlib draws each text as paths, after a comment that holds it."""
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    return [node.text.strip() for node in ElementTree.parse(svg, parser).iter(ElementTree.Comment)]


@pytest.mark.slow
def test_figures_have_titles_and_colour_bars(lpdg, tmp_path):
    paths = [tmp_path / f"figure.{suffix}" for suffix in ("PNG", "svg", "pdf")]
    lpdg("example", "deconv-rings", *(word for path in paths for word in ("--save-figure", path)))
    with Image.open(paths[0]) as image:
        assert image.width == 2000 and len(image.getcolors(10**6)) > 1000
    texts = texts_of(paths[1])
    assert {"Local gap", "Ink 1", "Lower bound"} <= set(texts)
    assert any(text.startswith("Optimal labelling") for text in texts)
    assert paths[2].read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_every_layer_changes_the_figure(lpdg, tmp_path):
    saved, figure, seen = tmp_path / "run.lpdg", tmp_path / "figure.png", set()
    np.save(blank := tmp_path / "blank.npy", np.zeros(example("deconv-text", crop_width=20).mrf.shape))
    lpdg("example", "deconv-text", "--crop-width", 20, "--first-sweeps", 9, "--against", blank, "--save-run", saved)
    keys = [key for key in LAYERS if key not in ("occluded", "core", "edited", "pins")]  # other tests draw those
    for layers in ["none", *keys]:
        lpdg("replay", saved, "--step", 13, "--against", "best", "--layers", layers, "--save-figure", figure)
        with Image.open(figure) as image:
            seen.add(image.tobytes())
    assert len(seen) == len(keys) + 1


def test_a_graph_is_drawn_and_its_name_stays_text(lpdg, tmp_path):
    write_uai(random_model(1, forbidden=0.1).mrf(), model := tmp_path / "$\\x$ & a.uai")
    lpdg("solve", model, "--step", 1, "--save-figure", tmp_path / "a.svg", "--save-figure", tmp_path / "a.html")
    assert any(text.startswith("$\\x$ &amp; a.uai, step 1") for text in texts_of(tmp_path / "a.svg"))
    assert "<title>$\\x$ &amp; a.uai</title>" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_movies_move(lpdg, tmp_path):
    gif, mp4 = tmp_path / "run.gif", tmp_path / "run.mp4"
    lpdg("example", "triangle", "--first-sweeps", 2, "--save-figure", gif, "--save-figure", mp4)
    with Image.open(gif) as image:
        assert len({frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(image)}) > 3
    with av.open(str(mp4)) as container:
        frames = [frame.to_ndarray(format="gray").astype(int) for frame in container.decode(video=0)]
    assert len(frames) > 40 and np.abs(frames[0] - frames[-1]).max() > 100


def test_data_files_hold_the_librarys_numbers(lpdg, tmp_path):
    files = {"labelling": ["a.png", "a.npy"], "gaps": ["a.npz"], "trace": ["a.csv"]}
    flags = [word for kind, names in files.items() for name in names for word in (f"--save-{kind}", tmp_path / name)]
    result = lpdg(*SMALL, "--step", 2, *flags)
    solver = Solver(mrf := example("layers", scale=0.4, labels=5).mrf)
    frame = [solver.step(), solver.step()][-1]
    with Image.open(tmp_path / "a.png") as image:
        assert np.array_equal(image, frame.labelling.reshape(mrf.shape))
    assert np.array_equal(np.load(tmp_path / "a.npy"), frame.labelling.reshape(mrf.shape))
    with np.load(tmp_path / "a.npz") as gaps:
        assert np.array_equal(gaps["per_edge"], frame.gaps.per_edge)
        assert gaps["per_pixel"].sum() == pytest.approx(gaps["energy"] - gaps["lower_bound"])
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [float(row["lower_bound"]) for row in rows] == [bound for _, bound, _ in result["trace"]]
    assert (rows[2]["step"], rows[2]["phase"], float(rows[2]["energy"])) == ("2", "relax", frame.energy)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--save-figure", "a.doc"], ".png, .svg"),
        (["--save-run", "missing/a.lpdg"], "no such folder"),
        (["--save-labelling", "a.png"], "no grid"),
        (["--layers", "heat"], "no layer 'heat'"),
        (["--view", "1,2"], "ZOOM,X,Y"),
        (["--step", "-1"], "at least 0"),
        (["--changes", "3:batch"], "must look like"),
    ],
)
def test_a_slip_is_refused_before_solving(refusal, flags, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert words in refusal("example", "k30", *flags)


@pytest.mark.slow
def test_a_figure_gives_the_total_of_the_gaps_that_it_shows(lpdg, tmp_path):
    svg, npz = tmp_path / "a.svg", tmp_path / "a.npz"

    def totals(*view):
        lpdg("example", "deconv-text", "--crop-width", 20, "--step", 5, *view, "--save-figure", svg, "--save-gaps", npz)
        lines = [text.split(" ", 2) for text in texts_of(svg) if " against the " in text]
        return {words: float(total.replace(",", "")) for _, total, words in lines}

    both = totals("--against", "decoded", "--layers", "share,truth")
    with np.load(npz) as gaps:
        assert both.pop("against the relaxation's own decoding") == pytest.approx(
            gaps["decoded_per_pixel"].sum(), abs=0.06
        )
        problem = example("deconv-text", crop_width=20)
        truth = problem.mrf.energy(problem.truth.astype(int).ravel()) - gaps["lower_bound"]
    assert both == totals("--layers", "truth") == {"against the truth": pytest.approx(truth, rel=0.01)}
