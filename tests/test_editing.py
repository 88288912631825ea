"""Editing a model in the explorer: pins, typed costs and settings, with Undo, links, saved runs and "Copy as"."""

import io
import itertools
import shlex
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from headless import Tab
from oracles import grid_edges, spread

from lpdg_viz import MRF, InputError, Options, Potts, Problem, example, open_run, read_uai, solve
from lpdg_viz.exports import EXPORTS
from lpdg_viz.formats.files import File
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.parameters import recipe_from
from lpdg_viz.solver.strategies.own import describe_error
from lpdg_viz.workspace.explore import Explorer, opening_of

OPTIONS = [Options(), Options.paper(), Options(elimination="never", batch=2), Options(tighten=False)]


def exploring(build, parameters=None, options=None):
    recipe, problem = recipe_from(build, parameters, describe_error)
    return Tab(page=Explorer(opening_of(recipe, problem, RunRecord(options or Options()))))


def saved(tab, folder, name="run.lpdg"):
    (path := folder / name).write_bytes(EXPORTS[name].make(tab.page.export_request()))
    return path


class Family:
    """A small model with a parameter, and every labelling's energy after any list of edits, by brute force."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        is_grid = seed % 3 == 0
        self.counts = [2 + seed % 2] * 9 if is_grid else random.integers(2, 4, 6).tolist()
        self.edges = [*map(tuple, grid_edges(3, 3).tolist())] if is_grid else [*itertools.combinations(range(6), 2)]
        self.weights = {edge: random.uniform(0 if seed % 2 else -2, 2) for edge in self.edges} if is_grid else {}
        scopes = [*((node,) for node in range(len(self.counts))), *([] if is_grid else [*self.edges, (0, 2, 5)])]
        self.tables = {scope: self.table(scope) for scope in scopes}

    def table(self, scope, forbidden=0.0):
        costs = self.random.normal(0, len(scope), [self.counts[node] for node in scope]).round(2)
        return np.where(self.random.random(costs.shape) < forbidden, np.inf, costs)

    def build(self, strength=1.0):
        factors = [(scope, table * strength ** (len(scope) > 1)) for scope, table in self.tables.items()]
        return MRF.from_factors(self.counts, factors + [Potts(*edge, strength * w) for edge, w in self.weights.items()])

    def energies(self, edits):
        strength = [1.0, *(value for kind, _, value in edits if kind == "setting")][-1]
        tables = {scope: table * strength ** (len(scope) > 1) for scope, table in self.tables.items()}
        tables |= {edge: strength * weight * (1 - np.eye(self.counts[0])) for edge, weight in self.weights.items()}
        tables |= {scope: table for kind, scope, table in edits if kind == "costs"}
        pins = {node: label for kind, nodes, label in edits if kind == "pin" for node in nodes}
        tables = [*tables.items()] + [
            ((node,), np.where(np.arange(self.counts[node]) == label, 0, np.inf))
            for node, label in pins.items()
            if label is not None
        ]
        return sum(spread(table, scope, tuple(range(len(self.counts)))) for scope, table in tables)

    def edit(self):
        """Return a random edit, and the request that makes it."""
        random, count = self.random, len(self.counts)
        kind = random.choice(["pin", "pin", "costs", "setting"]).item()
        if kind == "pin":
            nodes, label = (
                random.choice(count, random.integers(1, 4), replace=False).tolist(),
                [0, 1, None][random.integers(3)],
            )
            return (kind, nodes, label), {"nodes": nodes, "label": label}
        if kind == "setting":
            return (kind, None, value := round(random.uniform(0.1, 3), 3)), {"name": "strength", "text": str(value)}
        scope = self.edges[random.integers(len(self.edges))][: random.integers(1, 3)]
        table = self.table(scope, forbidden=0.3)
        return (kind, scope, table), {"nodes": list(scope), "texts": [*map(str, table.ravel())]}


def assert_true_of(family, edits, tab):
    """Check the frame on show and the whole trace. `edits` holds each edit by the step that it follows."""
    rows, frame = tab.page.playback.record.trace.rows, tab.block("frame")
    for first, end in itertools.pairwise([0, *sorted(step + 1 for step in edits), len(rows)]):
        energies = family.energies([edits[step] for step in sorted(edits) if step < first])
        assert (rows["lower_bound"][first:end] <= energies.min() + 1e-7).all()
        assert (rows["energy"][first:end] >= energies.min() - 1e-7).all()
        if first <= frame["step"] < end:
            energy = energies[tuple(unpack(tab.page.blocks["frame"])[1]["best.labels"])]
            assert frame["best"]["energy"] == (None if energy == np.inf else pytest.approx(energy))
            assert frame["status"] != "optimal" or energy == pytest.approx(energies.min(), abs=1e-4)
            assert frame["status"] != "infeasible" or energies.min() == np.inf
            if "pinsCost" in frame:
                unpinned = family.energies([edits[at] for at in sorted(edits) if at < first and edits[at][0] != "pin"])
                assert frame["pinsCost"] == pytest.approx(energy - unpinned.min(), abs=1e-4)
    return frame["status"]


@pytest.mark.parametrize("seeds", np.arange(200).reshape(10, -1).tolist(), ids=lambda seeds: f"from {seeds[0]}")
def test_every_bound_and_verdict_is_true_of_the_model_in_force(seeds, tmp_path, monkeypatch):
    monkeypatch.setattr("lpdg_viz.workspace.playback._SETTLE_SECONDS", 0)
    statuses = []
    for seed in seeds:
        family = Family(seed)
        tab = exploring(family.build, {"strength": (0.0, 3.0)}, replace(OPTIONS[seed % 4], first_sweeps=40)).send("end")
        edits, earlier, later = {}, [], []
        for action in family.random.choice(["edit", "seek", "undo", "redo"], 8, p=[0.5, 0.25, 0.15, 0.1]):
            playback = tab.page.playback
            if action == "edit":
                (edit, request), step, before = family.edit(), playback.position, len(tab.page.undo.earlier)
                tab.send(edit[0], **request)
                if len(tab.page.undo.earlier) > before:  # freeing nodes that have no pin is no edit
                    earlier, later = [*earlier, edits], []
                    edits = {at: each for at, each in edits.items() if at < step} | {step: edit}
            elif action == "seek":
                tab.send("seek", step=int(family.random.integers(playback.head + 1)))
            elif source := (earlier if action == "undo" else later):
                (later if action == "undo" else earlier).append(edits)
                edits = source.pop()
                tab.send(action)
            assert tab.errors() == []
            statuses.append(assert_true_of(family, edits, tab))
        if seed % 5 == 0:
            rows = tab.page.playback.record.trace.rows.copy()
            tab.open("saved").upload("run", saved(tab, tmp_path))
            assert tab.errors() == [] and np.array_equal(tab.page.playback.record.trace.rows, rows)
            for step in [*edits, len(rows) - 1]:
                assert_true_of(family, edits, tab.send("seek", step=step + 1))
    assert statuses.count("optimal") > len(statuses) / 4


@pytest.fixture
def edited():
    """A small stereo run with a stroke, a typed cost, a dragged setting, and an eraser."""
    tab = Tab("example=motorcycle&scale=0.05").send("end").send("pin", nodes=[*range(300, 320), 400], label=9)
    tab.send("costs", nodes=[10, 11], texts=["1e-3", "inf", *["2"] * 254])
    for drag, text in (("first", "11"), ("further", "12.5")):
        tab.send("setting", name="smoothness", text=text, drag=drag)
    return tab.send("pin", nodes=[300, 301], label=None)


def test_a_link_a_command_a_program_and_a_saved_run_repeat_the_edits(edited, lpdg, tmp_path):
    frame, share = edited.block("frame"), edited.block("share")
    wanted = "optimal", frame["best"]["energy"]
    again = Tab(share["query"])
    assert again.errors() == [] and again.block("frame") == frame and again.values("problem")["smoothness"] == 12.5
    result = lpdg(*shlex.split(share["command"])[1:])
    assert (result["status"], result["energy"]) == wanted
    exec(share["python"], names := {})
    assert (names["frame"].status, names["frame"].energy, names["frame"].step) == (*wanted, frame["step"])
    run = open_run(saved(edited, tmp_path))
    assert (run.result.status, run.result.energy) == wanted and run.record.events == edited.page.playback.record.events
    assert solve(run.problem_at()).energy == pytest.approx(wanted[1]) != solve(run.problem).energy
    assert len(run.result.trace) == run.last_step - run.record.trace.model_began() + 1
    labelling = run.result.labelling
    assert read_uai(saved(edited, tmp_path, "model.uai.LG")).energy(labelling) == pytest.approx(wanted[1])
    assert labelling[302:320].tolist() == [9] * 18
    for name in ("a.png", "a.html", "a.gif"):
        run.save(tmp_path / name)


def test_the_pins_and_what_an_edit_changed_are_drawn_in_figures(edited, lpdg, tmp_path):
    path, figure, seen = (
        saved(edited.send("pin", nodes=[*range(500, 520)], label=0), tmp_path),
        tmp_path / "a.png",
        set(),
    )
    for layers in ("none", "pins", "edited"):
        lpdg("replay", path, "--step", edited.block("frame")["step"], "--layers", layers, "--save-figure", figure)
        seen.add(figure.read_bytes())
    assert len(seen) == 3


def test_a_saved_run_can_be_edited_further(edited, tmp_path, lpdg):
    path, step = saved(edited, tmp_path), edited.block("frame")["step"]
    tab = Tab().open("saved").upload("run", path).send("pin", nodes=[*range(302, 320), 400], label=None)
    energy = edited.send("pin", nodes=None, label=None).block("frame")["best"]["energy"]
    assert tab.errors() == [] and tab.block("frame")["best"]["energy"] == pytest.approx(energy)
    assert lpdg("replay", path, "--continue", "--changes", f"{step}:pin=x@0-500")["energy"] == pytest.approx(energy)
    exec(tab.block("share")["python"].replace("'run.lpdg'", repr(str(path))), names := {})
    assert names["frame"].energy == pytest.approx(energy)


def test_a_drag_is_one_undo_and_the_form_follows_the_timeline(edited):
    assert edited.send("undo").send("undo").values("problem")["smoothness"] == 10
    assert edited.send("redo").values("problem")["smoothness"] == 12.5
    assert edited.send("seek", step=3).values("problem")["smoothness"] == 10


def test_curves_of_different_models_are_not_joined(edited):
    arrays = unpack(edited.page.blocks["state"])[1]
    steps, bounds, _ = arrays["curve"].reshape(3, -1)
    for edit in arrays["edits"]:
        assert np.isnan(bounds[np.flatnonzero(steps == edit)[0]])
    assert len(arrays["edits"]) == np.isnan(bounds).sum() == 5


def test_reset_and_a_new_start_keep_the_edited_model(edited):
    energy = edited.block("frame")["best"]["energy"]
    assert edited.send("reset").page.playback.head == 1
    assert edited.send("end").block("frame")["best"]["energy"] == pytest.approx(energy)


def test_a_new_graph_starts_afresh_and_says_what_became_of_the_pins(edited):
    assert edited.set("setting", "labels", 12).page.playback.head == 0
    assert any("do not fit" in item.get("label", "") for item in edited.items())
    assert edited.values("problem")["smoothness"] == 12.5
    assert "pins" in unpack(edited.send("undo").page.blocks["frame"])[1]


def test_edits_past_the_memory_budget_become_the_start_of_a_new_timeline():
    tab = Tab("example=motorcycle&scale=0.05").send("end")
    tab.page.budget = 50_000
    for node in range(12):
        tab.send("pin", nodes=[node], label=5).set("setting", "smoothness", 11 + node)
    wanted = solve(example("motorcycle", scale=0.05, smoothness=22.0).with_pins(range(12), 5)).energy
    assert len(tab.page.playback.record.events) < 12 and tab.block("frame")["best"]["energy"] == pytest.approx(wanted)


def test_the_screen_says_what_the_pins_cost_and_that_the_proof_is_for_them():
    tab = Tab("example=triangle").send("pin", nodes=[0], label=1)
    assert "pinsCost" not in tab.block("frame")  # the optimum without pins was never proved
    frame = tab.send("undo").send("end").send("pin", nodes=[0, 1, 2], label=1).block("frame")
    assert (frame["pinsCost"], frame["verdict"]) == (pytest.approx(18 - 5), "Certified optimal with the pins")
    assert "no labelling that obeys them is better" in frame["sentence"]
    assert tab.send("pin", nodes=[2], label=0).block("frame")["pinsCost"] == pytest.approx(
        example("triangle").mrf.energy([1, 1, 0]) - 5
    )
    assert tab.send("pin", nodes=None, label=None).block("frame")["verdict"] == "Certified optimal"


def test_the_user_chooses_between_the_pairwise_relaxation_and_the_proof():
    tab = Tab("example=motorcycle").send("end").set("option", "tighten", "false")
    frame = tab.send("setting", name="smoothness", text="10.5", drag="first").block("frame")
    assert (
        frame["status"] == "relaxed" and frame["gap"] > 0.1 and not len(tab.page.playback.run.solver.frame().clusters)
    )
    assert tab.set("option", "tighten", "true").block("frame")["status"] == "optimal"


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"do": "costs", "nodes": [0], "texts": ["1,5", "0"]}, "must be a number"),
        ({"do": "costs", "nodes": [0], "texts": ["nan", "0"]}, "NaN"),
        ({"do": "costs", "nodes": [0], "texts": ["-inf", "0"]}, "inf"),
        ({"do": "costs", "nodes": [0, 7], "texts": ["0"] * 4}, "one node or one edge"),
        ({"do": "pin", "nodes": [3], "label": 0}, "leaves the model"),
        ({"do": "pin", "nodes": [0], "label": 2}, "no label 2"),
    ],
)
def test_a_wrong_edit_is_named_and_changes_nothing(request_, words):
    tab = Tab("example=triangle").send("end")
    before = tab.block("frame")
    tab.send(request_.pop("do"), **request_)
    assert words in tab.errors()[0] and tab.block("frame") == before and not tab.page.playback.record.events


@pytest.mark.parametrize(
    "text",
    ["pin=0@0-99999999999", "pin=9@0", "pin=0", "cost=0@1_x", "set.scale=0.1", "set.no=1", "pin=0@1,cluster=0-1-2"],
)
def test_a_link_with_a_wrong_edit_opens_without_it(text):
    tab = Tab(f"example=motorcycle&scale=0.05&labels=4&changes=2:{text}&step=4")
    assert len(tab.errors()) == 1 and tab.block("frame")["step"] == 4 and not tab.page.playback.record.events


def test_too_many_edits_give_no_link():
    tab = Tab("example=motorcycle&scale=0.15").send("pin", nodes=[*range(0, 6000, 2)], label=1)
    assert tab.block("share")["query"] == ""


def test_parameters_become_sliders_menus_and_switches():
    calls = []

    def build(weight=2.0, size=3, cap=2, batch="b", is_tilted=False, step=0.5):
        calls.append((weight, size, cap, batch, is_tilted, step))
        return Problem("Own", MRF.from_cost_volume(np.arange(size * 9.0).reshape(size, 3, 3) % 4, weight, weight, cap))

    shorts = {
        "weight": (0.0, 50.0),
        "size": (1, 5),
        "cap": [1, 2, 4],
        "batch": {"A": "a", "B": "b"},
        "is_tilted": False,
        "step": 0.5,
    }
    tab = exploring(build, shorts)
    items = {item["request"].get("name"): item for item in tab.items("controls")}
    assert calls == [(2.0, 3, 2, "b", False, 0.5)]
    assert [items[name]["slider"] for name in ("weight", "size", "step")] == [
        [0, 50, 0.1],
        [1, 5, 1],
        [-0.5, 1.5, 0.01],
    ]
    assert [items[name]["type"] for name in ("cap", "batch", "is_tilted")] == ["menu", "menu", "bool"]
    tab.set("setting", "batch", "A").set("setting", "size", 4).set("setting", "cap", 1)
    assert calls[-1] == (2.0, 4, 1, "a", False, 0.5) and tab.block("frame")["status"] == "optimal"
    assert len(tab.page.playback.record.trace.steps_of("edit")) == 1  # the size changed the graph
    again = Tab(tab.block("share")["query"], Explorer(tab.page._opening))
    assert again.errors() == [] and again.block("frame") == tab.block("frame")
    exec(tab.block("share")["python"], names := {"build": build})
    assert names["frame"].energy == tab.block("frame")["best"]["energy"]


def test_a_build_that_raises_keeps_the_run_and_names_its_line():
    def build(weight=1.0):
        return MRF.from_cost_volume(np.ones((2, 2, 2)), 1 / weight, 1)

    tab = exploring(build).send("end")
    before = tab.block("frame")
    (fault,) = tab.set("setting", "weight", 0).errors()
    assert "ZeroDivisionError" in fault and f"test_editing.py, line {build.__code__.co_firstlineno + 1}" in fault
    assert tab.block("frame") == before and tab.values("controls")["weight"] == 1


@pytest.mark.parametrize("parameters", [{"a": (2, 1)}, {"a": []}, {"a": None}, {"specs": 1}, {"a b": 1}, [1]])
def test_wrong_parameters_are_refused(parameters):
    with pytest.raises(InputError, match="parameter"):
        exploring(lambda **_: example("triangle"), parameters)


def test_a_saved_run_whose_edits_were_tampered_with_is_refused(edited, tmp_path):
    with zipfile.ZipFile(saved(edited, tmp_path)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    last = [name for name in members if name.endswith("/pins.npy")][-1]
    np.save(pins := io.BytesIO(), np.full(len(np.load(io.BytesIO(members[last]))), 99, np.int16))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in (members | {last: pins.getvalue()}).items():
            archive.writestr(name, content)
    assert "a pin does not fit" in Tab().open("saved").upload("run", File("a.lpdg", stream.getvalue())).errors()[0]
