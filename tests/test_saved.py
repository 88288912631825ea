"""Saved runs: whole on reopening, able to go on, and safe against bad files."""

import contextlib
import io
import itertools
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import partial, reduce
from unittest import mock

import numpy as np
import pytest
from driving import ROOT
from oracles import random_grid, random_model

from lpdg_viz import (
    MRF,
    Deconvolution,
    InputError,
    InputWarning,
    Options,
    Problem,
    Stereo,
    deconvolution_problem,
    example,
    open_run,
    solve,
    stereo_problem,
)
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import read_run, saved_run
from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.formats.files import File
from lpdg_viz.history.events import Event
from lpdg_viz.history.packing import pack, unpack
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.run import Run
from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.slices import Stopped, between_slices
from lpdg_viz.solver import snapshot
from lpdg_viz.solver.dual.focus import Focus

FIXTURES = ROOT / "tests" / "fixtures"
OPTIONS = Options(batch=2, sweeps_per_round=4, first_sweeps=20, stopping="never")


def run_of(problem, start):
    return Run(problem.mrf, start, partial(packed_frame_of, problem))


def reopened(content):
    problem, past = read_run(File("run.lpdg", content))
    return problem, run_of(problem, past)


def steered():
    """A run with a branch, a change of options and a manual cluster, which has not ended."""
    problem = Problem("<b>grid</b>", random_grid(0, 16, 16, 5).mrf())
    run = run_of(problem, OPTIONS)
    run.seek(40)
    run.seek(25)
    run.retune(25, replace(OPTIONS, family="patches", max_states=300))
    run.seek(33)
    run.add_cluster([0, 1, 16, 17])
    run.seek(50)
    assert run.solver.frame().gap > 0.01
    return problem, run


def rewritten(content, change):
    """A saved run, after `change` has had a dictionary of its members."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    parsers = {"npy": lambda raw: np.load(io.BytesIO(raw)), "json": json.loads}
    members = {name: parsers.get(name.rpartition(".")[2], bytes)(raw) for name, raw in members.items()}
    change(members)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, value in members.items():
            with archive.open(name, "w") as member:
                if isinstance(value, np.ndarray):
                    np.save(member, value)
                else:
                    member.write(value if isinstance(value, bytes) else json.dumps(value).encode())
    return stream.getvalue()


@pytest.fixture(scope="module")
def content():
    return saved_run(ExportRequest(*steered()))


def test_a_saved_run_reopens_with_identical_frames(content):
    (problem, before), (again, after) = steered(), reopened(content)
    assert again.title == problem.title
    assert (after.head, after.events, after.first_options) == (before.head, before.events, before.first_options)
    assert [curve.tolist() for curve in after.branches] == [curve.tolist() for curve in before.branches] != []
    assert after.frames.steps == list(range(51))
    for step in after.frames.steps:
        before.seek(step)
        assert after.frames[step] == before.packed_frame()
    for step in (49, 0, 34):
        before.seek(step), after.seek(step)
        assert after.solver.frame().gaps.per_pixel.tobytes() == before.solver.frame().gaps.per_pixel.tobytes()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_run_saved_at_any_step_keeps_its_bound_and_goes_on_to_the_optimum(seed):
    plain = random_model(seed, nodes=7, higher=seed % 2, forbidden=0.05 * (seed % 3 == 0))
    problem = Problem("model", plain.mrf())
    run = run_of(problem, Options(schedule=("trws", "mplp")[seed // 2 % 2], first_sweeps=5, sweeps_per_round=3))
    run.seek(3 + 4 * seed)
    _, again = reopened(saved_run(ExportRequest(problem, run)))
    assert again.solver.lower_bound == pytest.approx(run.solver.lower_bound, abs=1e-7)
    assert again.solver.frame().gaps.per_pixel == pytest.approx(run.solver.frame().gaps.per_pixel, abs=1e-7)
    again.retune(again.head, Options())
    again.seek(10**6)
    assert again.solver.status == "optimal"
    assert again.solver.energy == pytest.approx(plain.optimum(), abs=1e-4)


def swamped():
    """Its huge costs are narrowed once a labelling avoids them."""
    random, pairs = np.random.default_rng(5), itertools.combinations(range(8), 2)
    tables = [(pair, random.random((4, 4)) + 1e15 * (random.random((4, 4)) < 0.15)) for pair in pairs]
    return MRF.from_factors([4] * 8, tables)


def knotted():
    """A long chain, loose only at one end."""
    random = np.random.default_rng(0)
    pairs = sorted({*itertools.combinations(range(7), 2), *itertools.pairwise(range(200))})
    return MRF.from_factors([2] * 200, [(pair, np.eye(2) + 0.1 * random.random((2, 2))) for pair in pairs])


QUICK = replace(OPTIONS, first_sweeps=6)
UNBROKEN = {
    "focus": (knotted, QUICK, range(6, 30, 3)),
    "ladder": (lambda: random_grid(0, 8, 8, 4).mrf(), replace(QUICK, sweeps_per_round=2), range(0, 130, 7)),
    "random": (lambda: random_grid(1, 6, 6, 3).mrf(), replace(QUICK, score="random", family="triplets"), range(22)),
    "factors": (lambda: random_model(3, 9, forbidden=0.05).mrf(), QUICK, range(0, 30, 2)),
    "narrowed": (swamped, QUICK, range(0, 40, 3)),
    "folded": (lambda: random_grid(2, 7, 7, 9, cap=3, signed=False).mrf(), QUICK, range(2, 20, 4)),
    "narrow": (lambda: random_grid(2, 30, 30, 8, signed=False).mrf(), OPTIONS, range(3, 40, 6)),
    "paper": (knotted, Options.paper(first_sweeps=4, sweeps_per_round=3, batch=1), range(3, 12)),
}


def traits_of(solver):
    state, sweeper = solver._state, solver._state.sweeper
    traits = {"a focus": not sweeper.is_everywhere, "narrow": sweeper.is_narrow, "momentum": sweeper.momentum.streak}
    traits |= {"folded": state.relaxation.is_folded, "narrowed_to": state.relaxation.costs.narrowed_to}
    return {
        name for name, is_met in (traits | {"listed": solver._scheduler.clusters.pursuit.listed_by}).items() if is_met
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", UNBROKEN)
def test_a_run_saved_at_any_step_goes_on_to_the_bit(name, monkeypatch):
    monkeypatch.setattr("lpdg_viz.exports.saved.key_steps", lambda *_: None)
    if name == "narrow":
        monkeypatch.setattr("lpdg_viz.solver.tuning.LARGE_MODEL", 0)
    model, options, steps = UNBROKEN[name]
    problem, events = Problem(name, model()), {steps[-2]: Event(replace(options, batch=5))}
    run, unbroken, noted = *(run_of(problem, RunRecord(options, dict(events))) for _ in range(2)), set()
    for step in steps:
        run.seek(step)
        again, opened = reopened(saved_run(ExportRequest(problem, run)))
        noted |= traits_of(opened.solver)
        opened.seek(step + 15), unbroken.seek(step + 15)
        assert (again.warnings, opened.packed_frame()) == ((), unbroken.packed_frame())
        assert opened.solver.inspect().messages().tobytes() == unbroken.solver.inspect().messages().tobytes()
    expected = {"focus": "a focus", "narrowed": "narrowed_to", "paper": "listed"}
    assert expected.get(name, name if name in ("folded", "narrow") else "momentum") in noted


@pytest.mark.parametrize("is_torn", [False, True])
def test_a_run_stopped_from_outside_goes_on_to_the_bit(is_torn):
    (problem, run), (_, unbroken) = steered(), steered()
    run.seek(52)
    if is_torn:
        with pytest.raises(Stopped), mock.patch.object(Focus, "update_clusters", side_effect=Stopped):
            run.advance()
    run.stop("time_limit")
    _, again = reopened(saved_run(ExportRequest(problem, run)))
    again.seek(70), unbroken.seek(70)
    assert again.trace.curve().tobytes() == unbroken.trace.curve().tobytes()


@pytest.mark.slow
def test_a_run_saved_twice_is_retraced_and_exports_the_step_asked_for(lpdg, refusal, tmp_path):
    first, second, gaps = tmp_path / "a.lpdg", tmp_path / "b.lpdg", tmp_path / "gaps.npz"
    start = "example", "deconv-rings", "--crop-width", 16, "--first-sweeps", 8, "--batch", 3, "--stop-at-step"
    lpdg(*start, 14, "--save-run", first)
    continued, unbroken = (
        lpdg("replay", first, "--continue", "--stop-at-step", 25, "--save-run", second),
        lpdg(*start, 25),
    )
    assert [row[1:] for row in continued["trace"]] == [row[1:] for row in unbroken["trace"]]
    assert (len(unbroken["trace"]), unbroken["status"]) == (26, "interrupted")
    lpdg("replay", second, "--step", 19, "--save-gaps", gaps)
    assert (np.load(gaps)["step"], np.load(gaps)["lower_bound"]) == (19, unbroken["trace"][19][1])
    assert lpdg("replay", second, "--stop-at-step", 5)["labelling"] == lpdg(*start, 5)["labelling"]
    assert "at least 0" in refusal(*start, -1)


def forged(content, change):
    """A saved run whose snapshot has a right checksum, after `change` has had its fields and its arrays."""

    def forge(members):
        arrays = {name[9:-4]: members.pop(name) for name in [*members] if name.startswith("snapshot/")}
        fields, build, _ = json.loads(arrays.pop("fields").tobytes()), arrays.pop("build"), arrays.pop("checksum")
        change(fields, arrays)
        arrays["fields"] = np.frombuffer(json.dumps(fields).encode(), np.uint8)
        arrays |= {"checksum": np.array(snapshot._checksum(arrays)), "build": build}
        members |= {f"snapshot/{name}.npy": array for name, array in arrays.items()}

    return rewritten(content, forge)


@pytest.mark.parametrize(
    "path", ["state sweeper momentum previous", "tables", "minima", "state bound", "state best energy"]
)
def test_a_snapshot_that_would_falsify_a_number_gives_way_to_the_messages(content, path):
    def change(fields, arrays):
        *outer, name = path.split()
        owner = reduce(dict.get, outer, fields["scheduler" if outer else "relaxation"])
        if isinstance(owner[name], dict):
            arrays[owner[name]["array"]] = np.roll(arrays[owner[name]["array"]], 1)
        else:
            owner[name] -= 1

    (problem, run), (_, whole) = reopened(forged(content, change)), reopened(forged(content, lambda *_: None))
    assert "does not fit" in problem.warnings[0] and run.saved.snapshot is None is not whole.saved.snapshot
    assert run.solver.lower_bound == pytest.approx(whole.solver.lower_bound, abs=1e-7)


@pytest.mark.parametrize("member", ["build", "checksum"])
def test_a_snapshot_of_another_build_is_passed_over_and_a_damaged_one_is_told(content, member):
    problem, run = reopened(
        rewritten(content, lambda members: members.update({f"snapshot/{member}.npy": np.array("0")}))
    )
    assert run.saved.snapshot is None and len(problem.warnings) == (member == "checksum")
    assert run.frames.steps == list(range(51))
    run.seek(70)
    assert run.solver.lower_bound > run.trace.rows["lower_bound"][50]


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_can_be_saved(name):
    problem = example(name, **{"scale": 0.2} if name.startswith("motorcycle") else {})
    run = run_of(problem, Options(first_sweeps=3, sweeps_per_round=2))
    run.seek(9)
    again, opened = reopened(saved_run(ExportRequest(problem, run)))
    assert (opened.solver.lower_bound, again.warnings) == (run.solver.lower_bound, problem.warnings)
    assert again.error_percent(opened.solver.frame().labelling) == problem.error_percent(run.solver.frame().labelling)


def test_a_run_that_other_kernels_made_shows_its_own_frames_and_goes_on(content):
    def round_differently(members):
        members["trace/lower_bound.npy"][10:] += 1e-12

    _, run = reopened(rewritten(content, round_differently))
    frames = [run.frames[step] for step in range(51)]
    run.seek(30)
    assert [run.can_reach(step) for step in (9, 10, 49, 50)] == [True, False, False, True]
    with pytest.raises(InputError, match="does not retrace step 30"):
        run.cut_at(30)
    bound = run.trace.rows["lower_bound"][50]
    run.seek(70)
    assert run.solver.lower_bound > bound
    assert [run.frames[step] for step in range(51)] == frames


@pytest.mark.slow
@pytest.mark.parametrize(("step", "shown"), [(30, 30), (40, 39)])
def test_a_step_that_is_not_retraced_gives_what_the_file_stores(step, shown, tmp_path):
    def round_differently(members):
        members["trace/lower_bound.npy"][10:] += 1e-12
        del members["frames/40"]

    problem, run = steered()
    run.give(given := np.ones(256, np.int64))
    (path := tmp_path / "run.lpdg").write_bytes(rewritten(saved_run(ExportRequest(problem, run)), round_differently))
    run.seek(shown)
    exact, opened = run.solver.frame(), open_run(path)
    with pytest.warns(InputWarning, match="three digits"):
        frame = opened.frame(step)
        opened.save(tmp_path / "labels.npy", step=step)
        opened.save(tmp_path / "gaps.npz", step=step)
    for name in ("step", "phase", "sweeps", "rounds", "energy", "decoded_energy", "labelling", "decoded", "edges"):
        np.testing.assert_equal(getattr(frame, name), getattr(exact, name))
    assert frame.lower_bound == pytest.approx(exact.lower_bound, abs=1e-11)
    assert [*frame.clusters.nodes] == [*exact.clusters.nodes] != [] and [*frame.chosen] == [*exact.chosen]
    assert np.all((frame.clusters.added_at == exact.clusters.added_at) | (frame.clusters.added_at == -1))
    assert np.load(tmp_path / "labels.npy").ravel().tolist() == exact.labelling.tolist()
    stored = np.load(tmp_path / "gaps.npz")
    assert (stored["step"], stored["is_exact"]) == (shown, False)
    for prefix, gaps in (("", exact.gaps), ("decoded_", exact.decoded_gaps), ("given_", run.solver.gaps(given))):
        for name, values in vars(gaps).items():
            assert stored[prefix + name] == pytest.approx(values, rel=1e-3, abs=1e-9)


@pytest.mark.filterwarnings("ignore::lpdg_viz.InputWarning")
@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.lpdg")), ids=lambda path: path.stem)
def test_every_step_of_an_earlier_release_has_a_frame_though_none_is_retraced(path, monkeypatch):
    monkeypatch.setattr("lpdg_viz.history.trace.Trace.agrees_with", lambda *_: False)
    run = open_run(path)
    for step in range(run.last_step + 1):
        frame = run.frame(step)
        assert frame.step == step and frame.energy == pytest.approx(run.problem.mrf.energy(frame.labelling))
        assert frame.gaps.total == pytest.approx(frame.gap, rel=2e-3, abs=1e-6)


@pytest.mark.slow
def test_replay_reports_exports_and_continues(lpdg, refusal, tmp_path):
    saved, again = tmp_path / "a.lpdg", tmp_path / "b.lpdg"
    first = lpdg("example", "deconv-rings", "--no-tighten", "--save-run", saved)
    replayed = lpdg("replay", saved, "--save-labelling", tmp_path / "x.npy")
    assert np.allclose(replayed.pop("trace"), first.pop("trace"))
    assert replayed == {name: pytest.approx(value) for name, value in first.items()}
    assert np.load(tmp_path / "x.npy").ravel().tolist() == first["labelling"]
    assert "--continue" in refusal("replay", saved, "--tighten")
    ended = lpdg("replay", saved, "--continue", "--tighten", "--save-run", again)
    assert (first["status"], ended["status"], lpdg("replay", again)["status"]) == ("relaxed", "optimal", "optimal")
    assert ended["energy"] == pytest.approx(lpdg("example", "deconv-rings")["energy"])


def test_a_run_is_never_watched_or_stopped_while_it_reopens_its_saved_state(monkeypatch):
    monkeypatch.setattr("lpdg_viz.solver.certificate.regions.CHUNK", 1)
    problem = example("triangle")
    (run := run_of(problem, Options())).seek(100)
    _, opened = reopened(saved_run(ExportRequest(problem, run)))
    opened.seek(1)
    opened.checkpoints.cut_after(0)
    with between_slices(lambda: opened.step):
        opened.seek(opened.head)
    assert opened.solver.status == "optimal"


def test_a_run_that_ran_out_of_time_says_so_and_goes_on(lpdg, tmp_path):
    saved = tmp_path / "a.lpdg"
    assert lpdg("example", "triangle", "--time-limit", 0, "--save-run", saved)["status"] == "time_limit"
    assert lpdg("replay", saved)["status"] == "time_limit"
    assert lpdg("replay", saved, "--continue")["energy"] == 5


def test_version_1_files_open_whole(lpdg):
    plain = random_model(3, nodes=7, forbidden=0.05)
    problem, past = read_run(FIXTURES / "graph-v1.lpdg")
    labelling = past.saved.labelling
    assert problem.mrf.energy(labelling) == pytest.approx(plain.energy(labelling))
    assert lpdg("replay", FIXTURES / "graph-v1.lpdg", "--continue")["energy"] == pytest.approx(plain.optimum())

    problem, past = read_run(FIXTURES / "stereo-v1.lpdg")
    assert problem.image.shape == (*problem.mrf.shape, 3) and len(problem.truth) == problem.mrf.node_count
    assert (past.last_options.batch, past.events[3].cluster, len(past.branches)) == (7, (0, 1, 16, 17), 1)
    assert [unpack(past.frames[step])[0]["step"] for step in past.frames.steps] == list(range(len(past.trace)))
    result = lpdg("replay", FIXTURES / "stereo-v1.lpdg")
    assert result["status"] == "optimal" and result["clusters"] >= 1
    assert result["lower_bound"] == pytest.approx(past.trace.rows["lower_bound"][-1], abs=1e-6)


def version_2_problems():
    """What the fixtures of version 2 hold."""
    random = np.random.default_rng(0)
    left, sharp = random.integers(256, size=(12, 16, 3)), random.random((8, 9)) < 0.4
    stereo = Stereo.accurate(labels=5, min_disparity=-2, fill_occlusions=True, subpixel=True)
    graph = MRF.from_edges(random.random((4, 3)), [[0, 1], [2, 1], [2, 0], [3, 2]], 2, random.random((3, 3)))
    return {
        "stereo": stereo_problem(left, np.roll(left, 1, axis=1), stereo),
        "blur": deconvolution_problem(sharp, Deconvolution(kernel="motion:3,0", border="reflect")),
        "segments": Problem("Cut", graph, left, segments=np.arange(192).reshape(12, 16) // 48, label_names=[*"abc"]),
    }


@pytest.mark.parametrize("name", ["stereo", "blur", "segments"])
def test_version_2_files_open_whole(name, lpdg):
    made, run = version_2_problems()[name], open_run(path := FIXTURES / f"{name}-v2.lpdg")
    problem, labelling = run.problem, np.arange(made.mrf.node_count) % 2
    assert problem.mrf.energy(labelling) == pytest.approx(made.mrf.energy(labelling))
    for field in ("image", "segments", "label_names", "disparities", "warnings"):
        np.testing.assert_equal(getattr(problem, field), getattr(made, field))
    for field in ("kernel", "border", "is_ink_dark", "values"):
        np.testing.assert_equal(*(getattr(each.observation, field, None) for each in (problem, made)))
    assert (run.record.first_options.batch, {*run.record.initial}, {*run.record.given}) == (7, {0}, {1})
    assert run.record.frames.steps == list(range(run.last_step + 1))
    assert lpdg("replay", path, "--continue", "--tighten")["energy"] == pytest.approx(solve(made).energy)


# What the fixtures of version 3 hold: a model, the options, and the step at which the unfinished run was saved.
VERSION_3_RUNS = {
    "clusters": (lambda: random_grid(0, 16, 16, 5).mrf(), Options(batch=2, sweeps_per_round=2, first_sweeps=6), 20),
    "semidefinite": (lambda: example("spin-glass").mrf, Options(relaxation="semidefinite"), 8),
}


@pytest.mark.parametrize("name", VERSION_3_RUNS)
def test_version_3_files_open_whole_and_go_on(name, lpdg):
    (model, options, step), run = VERSION_3_RUNS[name], open_run(path := FIXTURES / f"{name}-v3.lpdg")
    labelling = np.arange(model().node_count) % 2
    assert run.problem.mrf.energy(labelling) == pytest.approx(model().energy(labelling))
    assert (run.record.first_options, run.record.frames.steps) == (options, list(range(step + 1)))
    saved, continued = lpdg("replay", path), lpdg("replay", path, "--continue")
    assert saved["lower_bound"] < continued["lower_bound"] and continued["status"] == "optimal"
    assert continued["energy"] == pytest.approx(solve(model()).energy)


def test_truncated_foreign_and_newer_files_get_a_clear_message(content, refusal, tmp_path):
    np.savez(other := io.BytesIO(), a=[1])
    cases = [
        (content[: len(content) // 2], "cut short"),
        (content[:-5], "cut short"),
        (content[:5000] + bytes(50) + content[5050:], "damaged"),
        (b"", "not a saved run"),
        (b"MARKOV 1 2 0", "not a saved run"),
        (other.getvalue(), "not a saved run"),
        (rewritten(content, lambda members: members["run.json"].update(version=4)), "newer lpdg-viz"),
        (rewritten(content, lambda members: members["run.json"]["final"].update(status="optimal")), "do not prove"),
        (rewritten(content, lambda members: members.update({"model/unary.npy": np.array([{}])})), "damaged"),
    ]
    for damaged, words in cases:
        (tmp_path / "run.lpdg").write_bytes(damaged)
        assert words in refusal("replay", tmp_path / "run.lpdg")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["graph", "stereo"])
def test_a_mutated_file_is_refused_or_keeps_a_true_bound(name):
    random, whole, refused = np.random.default_rng(0), (FIXTURES / f"{name}-v1.lpdg").read_bytes(), 0

    def mutate(members):
        name = random.choice([name for name in members if name.endswith("npy") and members[name].size])
        if random.random() < 0.3:
            members[name] = members[name][1:]
        else:
            strange = np.array(random.choice([-1, 0, 1, 3, 10**6])).astype(members[name].dtype)
            members[name].flat[random.integers(members[name].size)] = strange

    for _ in range(120):
        refused += 1
        with contextlib.suppress(InputError):
            _, run = reopened(rewritten(whole, mutate))
            run.seek(run.head + 3)
            assert run.solver.lower_bound <= run.solver.energy + 1e-6
            refused -= 1
    assert 30 < refused < 120


@pytest.mark.slow
def test_a_forged_snapshot_keeps_a_true_bound_and_claims_nothing(monkeypatch):
    monkeypatch.setattr("lpdg_viz.exports.saved.key_steps", lambda *_: None)
    plain, random, dropped = random_model(3, 7), np.random.default_rng(0), []
    problem, optimum = Problem("model", plain.mrf()), plain.optimum()
    run = run_of(problem, replace(OPTIONS, first_sweeps=2, sweeps_per_round=3, batch=1))
    run.seek(6)
    whole = saved_run(ExportRequest(problem, run))

    def mutate(name, way, _fields, arrays):
        values = arrays.pop(name)
        if way == "short":
            arrays[name] = values.ravel()[1:]
        elif values.size:
            arrays[name] = values.astype(np.result_type(values, float) if way is np.nan else values.dtype)
            arrays[name].flat[random.integers(values.size)] = np.array(way).astype(arrays[name].dtype)

    names = [name for name in reopened(whole)[1].saved.snapshot if name.isdecimal()]
    for name, way in itertools.product(names, ["short", -1, 10**6, np.nan]):
        _, opened = reopened(forged(whole, partial(mutate, name, way)))
        dropped.append(opened.saved.snapshot is None)
        opened.retune(opened.head, replace(opened.solver.options, stopping="patient"))
        opened.seek(opened.head + 7), opened.packed_frame()
        assert opened.trace.rows["lower_bound"].max() - 1e-6 <= optimum <= opened.solver.energy + 1e-6
        assert opened.solver.status != "optimal" or opened.solver.energy == pytest.approx(optimum, abs=1e-4)
    assert 0.5 < np.mean(dropped) < 1


@pytest.mark.parametrize("size", [1e12, 1e20, -1e20, 1e300])
def test_huge_messages_pass_for_no_certificate(size):
    def forge(members):
        members["final/messages.npy"] += size * np.random.default_rng(0).random(len(members["final/messages.npy"]))
        members["final/labelling.npy"][:] = 0

    with pytest.raises(InputError, match="messages do not"):
        reopened(rewritten((FIXTURES / "stereo-v1.lpdg").read_bytes(), forge))


def test_a_stored_frame_cannot_claim_a_certificate(content):
    def forge(members):
        header, arrays = unpack(members["frames/50"])
        members["frames/50"] = pack(header | {"status": "optimal"}, arrays)

    assert unpack(reopened(rewritten(content, forge))[1].packed_frame())[0]["status"] is None


@pytest.mark.slow
def test_killing_a_save_leaves_the_old_file_whole(content, tmp_path):
    (saved := tmp_path / "run.lpdg").write_bytes(content)
    stall = "import os, sys, time; os.fsync = lambda _: (print('saving', flush=True), time.sleep(600))"
    command = [sys.executable, "-c", f"{stall}; from lpdg_viz.cli import main; main()", "example", "triangle"]
    with subprocess.Popen([*command, "--save-run", saved], stdout=subprocess.PIPE, text=True) as process:
        is_saving = "saving\n" in process.stdout
        process.kill()
    assert is_saving and saved.read_bytes() == content
