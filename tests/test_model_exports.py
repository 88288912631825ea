"""Which solver reads which model file."""

import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import require
from oracles import random_model

from lpdg_viz import MRF, InputError, Potts, Problem, TruncatedLinear, example, read_uai, record, write_uai
from lpdg_viz.exports import check_available

TOULBAR2 = (
    "import pytoulbar2, sys; n = pytoulbar2.CFN(resolution=7, verbose=-1); n.Read(sys.argv[1]); print(*n.Solve()[0])"
)
MODELS = {
    "distances": lambda: MRF.from_factors(
        [3] * 3, [((0,), [0, 4, 9]), ((2,), [9, 5, 0]), Potts(0, 1, 2), TruncatedLinear(1, 2, 1.5, 2), Potts(0, 2, -1)]
    ),
    "forbidden": lambda: random_model(1, 5, labels=(3, 3), forbidden=0.03).mrf(),
    "large constant": lambda: example("deconv-rings", crop_width=8, crop_height=6, crop_left=12, crop_top=12).mrf,
}


def toulbar2(path):
    """In a process of its own, since toulbar2 keeps state between models."""
    require(find_spec("pytoulbar2"), "pytoulbar2 has no wheel here")
    return subprocess.run([sys.executable, "-c", TOULBAR2, path], capture_output=True, text=True)


@pytest.mark.parametrize("name", MODELS)
def test_toulbar2_finds_our_optimum_in_the_plain_export(name, tmp_path):
    problem = Problem(name, mrf := MODELS[name]())
    assert name != "large constant" or mrf.constant > 709
    check_available("model.uai", problem)
    (run := record(problem)).save(path := tmp_path / "model.uai")
    labelling, ours = np.array(toulbar2(path).stdout.split(), int), run.result
    assert ours.status == "optimal"
    assert [mrf.energy(labelling), read_uai(path).energy(labelling)] == pytest.approx([ours.energy] * 2, abs=1e-4)


def test_toulbar2_reads_logarithms_but_not_the_shorthand(tmp_path):
    write_uai(MRF.from_factors([2, 2], [((0, 1), [[900, 901], [800, 850]])]), path := tmp_path / "m.uai.LG")
    assert toulbar2(path).stdout.split() == ["1", "0"]
    write_uai(MODELS["distances"](), path)
    assert toulbar2(path).returncode != 0


def test_one_command_writes_both(tmp_path, lpdg):
    plain, short = tmp_path / "m.uai", tmp_path / "m.uai.LG"
    flags = ["--scale", 0.2, "--labels", 4, "--save-model", plain, "--save-model", short]
    result = lpdg("example", "layers", *flags)
    for path in (plain, short):
        assert read_uai(path).energy(result["labelling"]) == pytest.approx(result["energy"])


@pytest.mark.parametrize(
    ("counts", "factors", "words"),
    [
        ([2], [((0,), [0, 900])], "save the model as .UAI.LG"),
        ([9, 9], [TruncatedLinear(0, 1, 100, 8)], "save the model as .UAI.LG"),
        ([4096] * 2, [Potts(0, 1, 1)], "about 352 MB"),
    ],
)
def test_the_app_says_why_there_is_no_plain_export(counts, factors, words):
    with pytest.raises(InputError, match=words):
        check_available("model.uai", Problem("", MRF.from_factors(counts, factors)))
