"""Any model over any picture."""

import numpy as np
import pytest
from PIL import Image
from test_painters import canvas  # noqa: F401

from lpdg_viz import MRF, InputError, Options, Problem, Solver, example, open_run, plot, record, solve, write_uai
from lpdg_viz.cli import main
from lpdg_viz.figures.drawing import Drawing
from lpdg_viz.figures.payloads import frame_payload
from lpdg_viz.figures.scene import scene_payload

SEGMENTS = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 2, 1]])
PHOTO = np.random.default_rng(0).integers(256, size=(3, 4, 3), dtype=np.uint8)
TRIANGLE = MRF.from_edges([[0, 1], [0, 2], [0, 3]], [[0, 1], [0, 2], [1, 2]], -4)
CUT = Problem("Cut", TRIANGLE, PHOTO, segments=SEGMENTS + 1, label_names=["sky", "sea"])


def test_segments_count_from_zero_or_one_and_a_photograph_may_be_larger():
    assert (CUT.segments == SEGMENTS).all() and (Problem("", TRIANGLE, segments=SEGMENTS).segments == SEGMENTS).all()
    grid = MRF.from_cost_volume(np.zeros((12, 18, 2)), 1, 1)
    assert scene_payload(Problem("", grid, np.zeros((50, 74))))[0]["sizes"] == {"image": (74, 50)}
    with pytest.raises(InputError, match="an enlargement"):
        Problem("", grid, np.zeros((74, 50)))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"segments": [[0, 1, 2, 3]]}, "4 segments"),
        ({"segments": [[0, 2]]}, "2 segments"),
        ({"segments": SEGMENTS / 2}, "whole numbers"),
        ({"segments": SEGMENTS, "image": PHOTO[:2]}, "the segments are 4x3"),
        ({"image": PHOTO}, "segments or positions"),
        ({"positions": [[0, 0]]}, "shape"),
        ({"positions": [[0, 0], [1, 1], [1, 9]], "image": PHOTO}, "node 2"),
        ({"positions": np.full((3, 2), np.nan)}, "not finite"),
        ({"label_names": "ab"}, "a list"),
        ({"label_names": ["a"]}, "2 labels"),
    ],
)
def test_what_does_not_fit_is_refused(fields, words):
    with pytest.raises(InputError, match=words):
        Problem("", TRIANGLE, **fields)


def test_both_painters_put_edges_on_the_borders(canvas):  # noqa: F811
    scene = scene_payload(CUT)
    pixel = scene[0]["width"] / 4
    borders = [[[2, 0, 2, 2]], [[0, 2, 2, 2]], [[2, 2, 3, 2], [3, 2, 3, 3]]]
    script = f"""const {{ geometry }} = store;
    answer([[0, 1, 2].map((edge) => geometry.lines(edge)), geometry.nodeAt([{3.5 * pixel}, {2.5 * pixel}])]);"""
    theirs, node = canvas(scene, frame_payload(CUT, Solver(TRIANGLE).step()), script)
    for border, lines, path in zip(borders, theirs, Drawing(scene).lines(range(3), TRIANGLE.edges.ends), strict=True):
        assert np.allclose(np.divide(lines, pixel), border)
        assert np.allclose(path[np.isfinite(path)].reshape(-1, 4) / pixel, border)
    assert node == 1


def test_a_dense_graph_is_a_matrix_whose_cells_are_edges(canvas):  # noqa: F811
    problem = Problem("", MRF.from_edges(np.zeros((12, 2)), np.transpose(np.triu_indices(12, 1)), 1))
    scene, frame = scene_payload(problem), frame_payload(problem, Solver(problem).step())
    script = "const g = store.geometry; answer([g.ends(g.cellAt([2.5, 7.5])), g.outline([1, 4, 9], false)]);"
    ends, outline = canvas(scene, frame, script)
    assert ends == [2, 7]
    assert (
        outline == Drawing(scene).outline(np.array([1, 4, 9]), False).tolist() == [[4.5, 1.5], [9.5, 1.5], [9.5, 4.5]]
    )


def test_files_reach_the_saved_run_and_the_labelling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_uai(TRIANGLE, "m.uai")
    Image.fromarray(PHOTO).save("photo.png")
    Image.fromarray(SEGMENTS.astype(np.uint16) + 1).save("cut.png")
    flags = "--image photo.png --segments cut.png --label-names sky,sea --save-run a.lpdg --save-labelling a.png"
    main(["solve", "m.uai", *flags.split()])
    problem = open_run("a.lpdg").problem
    assert (problem.image == PHOTO).all() and (problem.segments == SEGMENTS).all()
    assert problem.label_names == ("sky", "sea")
    assert (np.asarray(Image.open("a.png")) == (SEGMENTS == 0)).all()
    places = [[0, 0], [3, 1], [1.5, 2]]
    record(Problem("", TRIANGLE, PHOTO, positions=places)).save("b.lpdg")
    assert open_run("b.lpdg").problem.positions.tolist() == places


def test_plot_draws_the_photograph_and_the_gaps_of_any_labelling():
    solver = Solver(TRIANGLE)
    frame, mine = solver.step(), np.ones(3, int)
    figure = plot(CUT, solver, layers=["share", "edge", "differs"], against=mine[SEGMENTS])
    shares = np.asarray(next(figure.select_traces({"type": "heatmap"})).z)[[0, 0, 2], [0, 2, 0]]
    assert shares.sum() == pytest.approx(TRIANGLE.energy(mine) - frame.lower_bound, rel=1e-3)
    assert figure.data[0].type == "image" and [trace.name for trace in figure.data[-2:]] == ["sky", "sea"]
    with pytest.raises(InputError, match="Solver"):
        plot(CUT, frame, against=mine)


def test_the_superpixel_example_is_loose_and_can_be_certified():
    result = solve(example("coffee"), Options(batch=4, top_k=40))
    assert result.status == "optimal" and result.energy - result.pairwise_bound > 1
    assert len(np.unique(result.labelling)) == 6


@pytest.mark.parametrize(("problem", "word"), [(CUT, "Segment"), (Problem("", TRIANGLE), "Node")])
def test_layers_speak_of_pixels_only_where_nodes_are_pixels(problem, word):
    layers = str(scene_payload(problem)[0]["layers"])
    assert f"{word}'s share of the gap" in layers and "pixel" not in layers.lower()
