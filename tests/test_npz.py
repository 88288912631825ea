"""Models in .npz files, wherever a model is accepted."""

import io
import itertools
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from lpdg_viz import InputError, InputWarning, Options, open_run, read_model
from lpdg_viz.figures.view import View
from lpdg_viz.formats import files
from lpdg_viz.formats.files import File, load
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.links import Link
from lpdg_viz.workspace.scripts import command_of, python_of

RANDOM = np.random.default_rng(0)
ARRAYS = {
    "unary": RANDOM.integers(0, 9, (2, 2, 3)),
    "edges": np.array([(0, 1), (2, 0), (1, 2), (3, 1)]),
    "tables": RANDOM.integers(0, 9, (4, 3, 3)),
}
LABELLINGS = list(itertools.product(range(3), repeat=4))


def energy(x):
    own = sum(costs[label] for costs, label in zip(ARRAYS["unary"].reshape(4, 3), x, strict=True))
    return own + sum(table[x[i], x[j]] for (i, j), table in zip(ARRAYS["edges"], ARRAYS["tables"], strict=True))


LEAST = min(map(energy, LABELLINGS))


def packed(save=np.savez, **arrays):
    save(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


def with_unary(content):
    """A model whose member unary.npy holds these bytes."""
    with zipfile.ZipFile(stream := io.BytesIO(packed(edges=ARRAYS["edges"], tables=ARRAYS["tables"])), "a") as archive:
        archive.writestr("unary.npy", content)
    return stream.getvalue()


def header(shape):
    np.lib.format.write_array_header_1_0(
        stream := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    return stream.getvalue()


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("m.npz", **ARRAYS)
    return "m.npz"


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("shape", [(2, 2, 3), (4, 3)])
def test_every_labelling_has_the_energy_of_the_arrays(save, shape):
    mrf = read_model(File("m.NPZ", packed(save, **ARRAYS | {"unary": ARRAYS["unary"].reshape(shape)})))
    assert [mrf.energy(x) for x in LABELLINGS] == list(map(energy, LABELLINGS))
    assert mrf.shape == (2, 2) or len(shape) == 2


@pytest.mark.parametrize(
    ("arrays", "expected"),
    [
        ({"unary": np.ones((2, 2, 3)), "horizontal": 1, "vertical": [[10, 20]]}, 4 + 1 + 20),
        ({"costs": np.ones((2, 2, 3)), "horizontal": 1, "vertical": 10, "cap": 2}, 4 + 2 + 20),
        ({"costs": np.ones((2, 2, 3)), "horizontal": 1, "vertical": 0, "label_costs": np.arange(9).reshape(3, 3)}, 6),
        ({"unary": np.ones((4, 3)), "edges": [(0, 1), (0, 3)], "weights": [5, 7]}, 4 + 5),
    ],
)
def test_grids_and_weights(arrays, expected):
    assert read_model(File("m.npz", packed(**arrays))).energy([0, 2, 0, 0]) == expected


def test_an_unused_array_gives_a_warning():
    with pytest.warns(InputWarning, match="ignored: 'labelcosts'"):
        read_model(File("m.npz", packed(**ARRAYS, labelcosts=np.eye(3))))


REFUSED = {
    "holds 'unary', 'edges', 'pairwise'": packed(unary=ARRAYS["unary"], edges=ARRAYS["edges"], pairwise=[]),
    "holds none": packed(),
    "tables must have the shape (4, 3, 3), not (3, 3, 3)": packed(**ARRAYS | {"tables": ARRAYS["tables"][1:]}),
    "edge 3 names node 4": packed(**ARRAYS | {"edges": ARRAYS["edges"] + 1}),
    "tables must not contain NaN": packed(**ARRAYS | {"tables": ARRAYS["tables"] * np.nan}),
    "Object arrays cannot be loaded": packed(**ARRAYS | {"unary": ARRAYS["unary"].astype(object)}),
    "real numbers": packed(**ARRAYS | {"unary": "text"}),
    "cut short or damaged": packed(**ARRAYS)[:-30],
    "not an .npz file": b"MARKOV 1 2 0",
    "unary: not a NumPy array": with_unary(header((10**9, 10**6))),
    "not a NumPy array": with_unary(header((10**30,))),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_bad_file_is_refused_in_one_line(reason, model, refusal):
    Path(model).write_bytes(REFUSED[reason])
    line = refusal("solve", model)
    assert "m.npz: " in line and reason in line


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_byte_is_refused_or_changes_nothing(save):
    whole = packed(save, **ARRAYS)
    for at in range(len(whole)):
        try:
            mrf = read_model(File("m.npz", whole[:at] + bytes([whole[at] ^ 0x8D]) + whole[at + 1 :]))
        except InputError:
            continue
        assert mrf.energy([0, 1, 2, 1]) == energy([0, 1, 2, 1])


def test_the_unpacked_size_is_checked_before_unpacking(monkeypatch):
    file = File("m.npz", packed(np.savez_compressed, **ARRAYS | {"unary": np.zeros((2**16, 3))}))
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(InputError, match="larger than the limit of 1 MB unpacked"):
        read_model(file)


def test_solving_saving_and_comparing(model, lpdg, refusal):
    saves = ["--save-run", "run.lpdg", "--save-model", "m.uai.LG", "--save-figure", "page.html"]
    assert lpdg("solve", model, *saves)["energy"] == LEAST
    assert lpdg("replay", "run.lpdg")["energy"] == lpdg("solve", "m.uai.LG")["energy"] == LEAST
    assert open_run("run.lpdg").problem.mrf.shape == (2, 2)
    assert lpdg("compare", model)["hybrid"]["energy"] == LEAST
    Path("e.evid").write_text("1 3 2")
    assert lpdg("solve", model, "--evidence", "e.evid")["energy"] == min(energy(x) for x in LABELLINGS if x[3] == 2)
    Path("run.npz").write_bytes(Path("run.lpdg").read_bytes())
    assert all("a saved run, not a model" in refusal("solve", name) for name in ("run.lpdg", "run.npz"))


def test_copy_as_repeats_the_run(model, lpdg):
    link = Link(Recipe.of("model").with_file("model", load(model)), Options(), {}, View(), 0)
    assert lpdg(*shlex.split(command_of(link))[1:])["energy"] == LEAST
    exec(python_of(link), names := {})
    assert names["frame"].energy == LEAST


def test_an_upload_is_solved_and_a_bad_one_keeps_the_run(app, model):
    app.pick("Your UAI model").upload("Model", Path(model).resolve())
    assert app.settle("store.scene.title === 'm.npz'").finish().read("store.frame.best.energy") == LEAST
    app.upload("Model", {"name": "bad.npz", "mimeType": "application/zip", "buffer": packed(unaries=[1])})
    expect(app.page.get_by_role("alert")).to_contain_text("this file holds 'unaries'")
    assert app.read("[store.scene.title, store.frame.status]") == ["m.npz", "optimal"]
