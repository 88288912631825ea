"""Texts of numbers: kernels, positions, and tokens so long that a careless reader would never finish."""

import subprocess
import sys

import numpy as np
import pytest

from lpdg_viz import Deconvolution, InputError
from lpdg_viz.formats import images
from lpdg_viz.formats.files import File
from lpdg_viz.problems.blurs import normalised, weights_text
from lpdg_viz.problems.recipe import Recipe

KERNEL = Deconvolution.specs()["kernel"]
WAYS_IN = {
    "file": lambda text: KERNEL.from_file(File("k.csv", text.encode())),
    "flag or form": lambda text: KERNEL.parse("kernel", text),
}


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("1,1;1,1", "1,1;1,1"),
        ("1,2;3,4\r\n", "1,2;3,4"),
        ("1;2;1", "1;2;1"),
        ("1 2; 3 4;", "1,2;3,4"),
        ("0,25 0,5 0,25", "0.25,0.5,0.25"),
        ("0,25\t0,5\n0,5\t1", "0.25,0.5;0.5,1"),
        ("0,25;0,5\n0,5;1", "0.25,0.5;0.5,1"),
        ("0,5 1; 1 0,5", "0.5,1;1,0.5"),
        ("1, 2\n3, 4", "1,2;3,4"),
        ("[[1, 2], [3, 4]]", "1,2;3,4"),
    ],
)
def test_a_kernel_means_the_same_wherever_it_is_written(way, text, weights):
    assert WAYS_IN[way](text) == weights


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,\n1,1,\n", "empty cell"),
        (",0,1\n,1,1\n", "empty cell"),
        ("0;1;\r\n1;1;\r\n", "empty cell"),
        ("0\t1\t\n1\t1\t\n", "empty cell"),
        ("1,1\n,\n1,1", "line 2 has an empty cell"),
        ("1,1\n1,1\n,\n", "line 3 has an empty cell"),
        ("0,25;0,5;0,25", "decimal marks"),
        ("0,25\n0,5\n0,25", "decimal marks"),
        ("1;0,5;1", "decimal marks"),
        ("1,000 2,000", "thousands"),
        ("[0,25 0,5]", "both commas and spaces"),
    ],
)
def test_an_ambiguous_kernel_is_refused(way, text, cause):
    with pytest.raises(InputError, match=cause):
        WAYS_IN[way](text)


def test_one_row_of_a_spreadsheet_is_not_taken_for_a_column():
    with pytest.raises(InputError, match="one row or one column"):
        WAYS_IN["file"]("1;2;1\r\n")


@pytest.mark.parametrize("weights", [[[0, 25], [0, 5]], [[1, 5]], [[1], [2]], [[1, 234]], [[1e-20, 1e20], [-1, 0.5]]])
def test_the_text_of_a_kernel_reads_back(weights):
    assert (normalised(weights_text(weights)) == normalised(weights)).all()


@pytest.mark.parametrize(
    "text",
    [
        "1.5 5\n3 4",
        "x,y\r\n1.5,5\r\n3,4\r\n,\r\n",
        "Positions of 2 nodes\n\nX (px);Y (px);\n1,5;5;\n3;4;\n",
        "y x\n5 1.5\n4 3",
        "row\tcol\n5\t1.5\n4\t3",
        ",x,y\n0,1.5,5\n1,3,4",
        ",0,1\n0,1.5,5\n1,3,4",
        '"x" "y"\n"1" 1.5 5\n"2" 3 4',
        "name,pos_y,pos_x\nfirst one,5,1.5\nsecond,4,3",
        "label,centroid-0,centroid-1\n1,5,1.5\n2,4,3",
        "east,north\n1.5,5\n3,4",
        "array([[1.5, 5. ],\n       [3. , 4. ]])",
    ],
)
def test_positions_with_or_without_a_header(text):
    np.testing.assert_array_equal(images.read_positions(File("p.csv", text.encode())), [[1.5, 5], [3, 4]])


@pytest.mark.parametrize(("row", "cause"), [("n/a,2", "'n/a'"), (",2", "an empty cell")])
def test_a_spoilt_first_position_is_not_taken_for_a_header(row, cause):
    with pytest.raises(InputError, match=f"line 2 .* {cause}"):
        images.read_positions(File("p.csv", f"x,y\n{row}\n3,4".encode()))


def test_a_model_takes_positions_with_a_header():
    recipe = Recipe.of("model").with_file("model", File("m.uai", b"MARKOV 2 2 2 0"))
    problem = recipe.with_file("positions", File("p.csv", b"y,x\n5,1\n4,3\n")).build()
    assert problem.positions.tolist() == [[1, 5], [3, 4]]


@pytest.mark.slow
def test_very_long_tokens_do_not_freeze_a_reader():
    """Each text takes a moment to read once, and up to an hour if it is read again from each of its characters."""
    program = """if True:
        import math, pytest
        from lpdg_viz import InputError, read_uai
        from lpdg_viz.formats.files import File
        from lpdg_viz.formats.images import read_kernel, read_positions

        for run in ("1", "1.", " ", "[", "#", "#A", ",1", '"', "1 ", ";", "e"):
            long = run * 200_000
            for read, start in ((read_uai, "MARKOV 1 2 1 1 0 2 1 "), (read_kernel, ""), (read_positions, "1 2\\n")):
                try:
                    read(File("long.txt", f"{start}{long}x".encode()))
                except InputError:
                    pass
        tiny = File("a.uai", f"MARKOV 1 2 1 1 0 2 1 1.{'0' * 300_000}1e-400".encode())
        assert read_uai(tiny).energy([1]) == pytest.approx(400 * math.log(10))
    """
    subprocess.run([sys.executable, "-c", program], check=True, timeout=300)
