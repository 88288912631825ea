"""What the command line and the app say and export at a step of a saved run that the solver does not retrace."""

import io

import numpy as np
import pytest
from headless import Tab
from test_saved import rewritten

from lpdg_viz import example, record
from lpdg_viz.cli import main
from lpdg_viz.workspace.workspace import Workspace


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """The path of a run that is not retraced, and the exact frame of its step 2."""
    (run := record(example("triangle"))).save(path := tmp_path / "run.lpdg")
    exact = run.frame(2)
    monkeypatch.setattr("lpdg_viz.history.trace.Trace.agrees_with", lambda *_: False)
    return path, exact


def test_the_command_line_warns_once_and_exports_the_stored_frame(saved, tmp_path, capsys, recwarn):
    (path, exact), gaps, labels = saved, tmp_path / "gaps.npz", tmp_path / "labels.npy"
    assert main(["replay", str(path), "--step", "2", "--save-gaps", str(gaps), "--save-labelling", str(labels)]) == 0
    (warning,) = (line for line in capsys.readouterr().err.splitlines() if "warning" in line.lower())
    assert warning.startswith("warning: this solver does not retrace step 2") and not recwarn.list
    assert np.load(gaps)["per_edge"] == pytest.approx(exact.gaps.per_edge, rel=1e-3) and not np.load(gaps)["is_exact"]
    assert np.load(labels).tolist() == exact.labelling.tolist()


def test_the_app_says_which_stored_frame_it_shows_and_downloads(saved, recwarn):
    (path, exact), workspace = saved, Workspace()
    tab = Tab(page=workspace.explore.page).open("saved").upload("run", path).send("seek", step=2)
    assert "downloads use the stored frame of step 2." in tab.block("state")["notice"]
    assert tab.block("frame")["step"] == 2
    try:
        gaps = np.load(io.BytesIO(workspace.export("gaps.npz")))
    finally:
        workspace.close()
    assert (gaps["step"], gaps["lower_bound"], gaps["is_exact"]) == (2, exact.lower_bound, False)
    assert not recwarn.list


def test_a_figure_of_a_step_that_the_file_lacks_says_which_step_it_shows(saved, tmp_path, capsys):
    path, _ = saved
    path.write_bytes(rewritten(path.read_bytes(), lambda members: members.pop("frames/2")))
    assert main(["replay", str(path), "--step", "2", "--save-figure", str(tmp_path / "figure.png")]) == 0
    assert "so the figure shows the nearest stored frame, that of step 1\n" in capsys.readouterr().err
