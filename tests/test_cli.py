import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from lpdg_viz import example
from lpdg_viz.cli import experiments, main
from lpdg_viz.errors import warn
from lpdg_viz.problems.examples import DATA, EXAMPLES

PAIR = [DATA / "layers-left.png", DATA / "layers-right.png"]


def test_the_json_result(lpdg):
    result = lpdg("example", "motorcycle")
    keys = "status energy lower_bound gap pairwise_bound labelling clusters sweeps seconds trace warnings error_percent"
    assert set(result) == {*keys.split(), "proof", "search", "beyond", "outlook", "error_threshold"}
    assert result["proof"] == "messages" and result["status"] == "optimal" and result["clusters"] >= 1
    assert result["energy"] == example("motorcycle").mrf.energy(result["labelling"])
    assert result["pairwise_bound"] < result["lower_bound"] <= result["energy"] <= result["lower_bound"] + 1e-4
    assert result["trace"][-1] == [result["seconds"], result["lower_bound"], result["energy"]]


def test_warnings_reach_the_terminal_and_the_json(lpdg, capsys, tmp_path):
    saved, swapped = tmp_path / "a.lpdg", ["stereo", *PAIR[::-1], "--labels", 6, "--time-limit", 0]
    warnings = lpdg(*swapped, "--save-run", saved)["warnings"]
    assert any("swap" in warning for warning in warnings) and lpdg("replay", saved)["warnings"] == warnings
    assert main(list(map(str, swapped))) == 0
    assert capsys.readouterr().err.splitlines() == [f"warning: {warning}" for warning in warnings]
    assert lpdg("example", "triangle")["warnings"] == []


def test_compare_warns_too(capsys, monkeypatch):
    monkeypatch.setattr(experiments, "read_model", lambda *_: warn("Odd.") or example("triangle").mrf)
    assert main(["compare", "m.uai", "--json"]) == 0
    output = capsys.readouterr()
    assert output.err.count("warning: Odd.") == 1
    assert [result["warnings"] for result in json.loads(output.out).values()] == [["Odd."]] * 5


def test_the_report_and_the_list_of_examples(capsys):
    assert main(["example", "triangle"]) == 0
    assert "Certified optimal" in capsys.readouterr().out
    assert main(["example", "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(EXAMPLES)


@pytest.mark.parametrize("score", ["sontag", "crisp-sontag", "lpdg", "hybrid", "random"])
def test_each_score_with_the_papers_method(lpdg, score):
    assert lpdg("example", "triangle", "--paper", "--score", score, "--seed", 3)["energy"] == 5


def test_runs_that_end_without_a_certificate_exit_normally(lpdg):
    assert lpdg("example", "deconv-text", "--no-tighten")["status"] == "relaxed"
    assert lpdg("example", "deconv-text", "--time-limit", 0)["status"] == "time_limit"


def test_a_saved_model_has_the_same_optimum(lpdg, tmp_path):
    path = tmp_path / "saved.UAI.LG"
    truth = ["--truth", DATA / "layers-truth.png", "--truth-scale", 32]
    direct = lpdg("stereo", *PAIR, "--labels", 6, "--scale", 0.5, *truth, "--save-model", path)
    assert len(direct["labelling"]) == 40 * 60
    assert lpdg("solve", path)["energy"] == pytest.approx(direct["energy"])


@pytest.mark.slow
def test_deconvolve_restores_a_sharp_picture_and_a_blurred_one(lpdg, tmp_path):
    (tmp_path / "kernel.txt").write_text("1 2 1\n2 8 2\n1 2 1\n")
    assert (
        lpdg("deconvolve", DATA / "rings.png", "--kernel", tmp_path / "kernel.txt", "--noise", 0.02)["error_percent"]
        < 1
    )
    problem = example("deconv-rings", noise=0.0)
    Image.fromarray(problem.image[..., 0]).save(tmp_path / "blurred.png")
    result = lpdg("deconvolve", tmp_path / "blurred.png", "--blurred", "--smoothness", 1)
    assert "error_percent" not in result
    assert problem.error_percent(np.array(result["labelling"])) < 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["example", "nothing"], "no example 'nothing'"),
        (["example", "triangle", "--score", "best"], "score must be one of"),
        (["example", "triangle", "--batch", "many"], "--batch"),
        (["example", "triangle", "--time-limit", "nan"], "time limit"),
        (["example", "triangle", "--labels", "3"], "--labels does not apply"),
        (["example", "triangle", "--save-model", "no/such/folder.UAI.LG"], "No such file"),
        (["solve", "missing.uai"], "missing.uai: No such file"),
        (["solve", DATA], "directory"),
        (["solve", PAIR[0]], "not UTF-8"),
        (["stereo", PAIR[0]], "RIGHT"),
        (["stereo", PAIR[0], DATA / "maze.png"], "120x80 and the right is 38x22"),
        (["stereo", PAIR[0], DATA / "make.py"], "make.py: not an image"),
        (["stereo", *PAIR, "--labels", "1"], "labels must be"),
        (["stereo", *PAIR, "--scale", "4"], "scale must be"),
        (["stereo", *PAIR, "--crop-left", "500"], "outside"),
        (["stereo", *PAIR, "--truth", DATA / "maze.png"], "ground truth is 38x22"),
        (["deconvolve", PAIR[0], "--kernel", "box4"], "no file 'box4', and kernel must be one of box3"),
        (["app", "--port", "70000"], "port"),
        (["nonsense"], "invalid choice"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(refusal, words, cause):
    assert cause in refusal(*words)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_reports_the_best_so_far():
    command = [sys.executable, "-m", "lpdg_viz", "example", "deconv-text", "--stopping", "never", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "bound" in line)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=30)[0])
    assert process.returncode == 0
    assert result["status"] in ("interrupted", "optimal") and len(result["labelling"]) == 1000


def test_the_list_of_examples_has_the_scenes_of_data(tmp_path, capsys, refusal):
    (tmp_path / "attic").mkdir()
    for name, picture in zip(("im0.png", "im1.png"), PAIR, strict=True):
        (tmp_path / "attic" / name).write_bytes(picture.read_bytes())
    for words in (["--list", "--data", str(tmp_path)], ["--data", str(tmp_path), "--list"]):
        assert main(["example", *words]) == 0
        assert {"triangle", "attic"} <= {line.split()[0] for line in capsys.readouterr().out.splitlines()}
    assert "missing" in refusal("example", "--list", "--data", tmp_path / "missing")
    assert "NAME" in refusal("example")
