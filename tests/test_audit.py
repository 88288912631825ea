"""Another solver's labellings as the steps of a run."""

import io

import numpy as np
import pytest
from headless import Tab
from oracles import random_model

from lpdg_viz import InputError, audit, example, explain, open_run, plot
from lpdg_viz.formats.files import File


def stack(labellings):
    np.save(stream := io.BytesIO(), labellings)
    return File("steps.npy", stream.getvalue())


@pytest.mark.parametrize("seed", range(8))
def test_each_step_has_its_labelling_and_gaps_that_sum_to_its_distance_from_the_bound(seed, tmp_path):
    plain = random_model(seed, forbidden=0.1 * (seed % 2))
    labellings = np.random.default_rng(seed).integers(plain.counts, size=(5, 6))
    audit(plain.mrf(), iter(labellings)).save(tmp_path / "audit.lpdg")
    run = open_run(tmp_path / "audit.lpdg")
    assert run.last_step == 4
    for step in (3, 0, 4, 1):
        frame = run.frame(step)
        assert frame.labelling.tolist() == labellings[step].tolist()
        assert frame.energy == pytest.approx(plain.energy(labellings[step]))
        assert frame.gaps.total == pytest.approx(frame.energy - plain.optimum(), abs=1e-3)
    assert run.result.status == "audited"
    assert run.result.trace[2][2] == pytest.approx(plain.energy(labellings[2]))


def test_an_audit_is_explained_drawn_and_certified(tmp_path):
    run = audit(example("triangle"), [[0, 0, 0], [0, 1, 0], [1, 0, 0]])
    (spot,) = explain(run, step=0)
    assert (run.result.status, spot.cause, spot.better) == ("optimal", "labelling", {0: 1})
    assert "Audited labelling" in plot(run, 1).layout.annotations[1].text
    for name in ("a.png", "a.html", "a.csv", "a.npz"):
        run.save(tmp_path / name, step=1)
    assert np.load(tmp_path / "a.npz")["labelling"].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("labellings", "reason"),
    [
        ([], "from 1 to"),
        (np.zeros(3), "several labellings"),
        ([[0, 0, 0], [0, 2, 0]], "labelling 1: .* holds 2"),
        (7, "several"),
    ],
)
def test_a_bad_stack_is_refused(labellings, reason):
    with pytest.raises(InputError, match=reason):
        audit(example("triangle"), labellings)


def test_an_uploaded_stack_becomes_the_timeline_until_it_is_removed(tmp_path, monkeypatch):
    tab = Tab("example=triangle").send("audit", stack(np.zeros((2, 4))))
    assert "steps.npy: labelling 0" in tab.errors()[0]
    tab.send("audit", file := stack([[0, 0, 0], [0, 1, 0]])).send("end")
    assert (tab.block("state")["head"], tab.block("frame")["status"], tab.block("share")["query"]) == (1, "audited", "")
    monkeypatch.chdir(tmp_path)
    (tmp_path / file.name).write_bytes(file.content)
    exec(tab.block("share")["python"], names := {})
    assert names["frame"].energy == 6
    assert "cannot be steered" in tab.set("option", "batch", 3).errors()[0]
    assert tab.send("audit").send("end").block("frame")["status"] == "optimal"
    assert tab.send("undo").block("frame")["phase"] == "audit"
