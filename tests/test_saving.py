"""No fault in writing one thing loses another, or the file that was there."""

import json
import os
import stat
import subprocess
import sys

import pytest

from lpdg_viz import MRF, example, read_uai, write_uai
from lpdg_viz.cli import main, solving
from lpdg_viz.errors import InputWarning
from lpdg_viz.exports import EXPORTS, Export
from lpdg_viz.formats import files
from lpdg_viz.formats.writing import write_atomically

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and modes")
LPDG = [sys.executable, "-m", "lpdg_viz"]
SAVES = {"model": "a.uai", "run": "a.lpdg", "trace": "a.csv"}


def test_every_file_is_tried_and_each_failure_reported(tmp_path, monkeypatch, capsys, lpdg):
    def crash(_):
        assert (tmp_path / "a.lpdg").exists()
        raise RuntimeError("no fonts")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(EXPORTS, "figure.png", Export("", crash))
    monkeypatch.setattr("lpdg_viz.cli.saving._SECONDS_PER_LINE", float("inf"))  # a slow machine would add progress
    (tmp_path / "gone").mkdir()
    monkeypatch.setattr(solving, "prepare_kernels", (tmp_path / "gone").rmdir)
    flags = "--save-figure a.png --save-figure a.html --save-trace gone/a.csv --save-run a.lpdg --json"
    assert main(["example", "triangle", *flags.split()]) == 2
    output = capsys.readouterr()
    monkeypatch.setattr(solving, "prepare_kernels", lambda: None)
    assert output.err.splitlines() == [
        "lpdg: gone/a.csv was not saved: No such file or directory",
        "lpdg: a.png was not saved: RuntimeError('no fonts')",
    ]
    assert sorted(os.listdir()) == ["a.html", "a.lpdg"]
    assert json.loads(output.out)["energy"] == lpdg("replay", "a.lpdg")["energy"] == 5


@pytest.mark.slow
def test_closed_pipes_lose_nothing(tmp_path, lpdg):
    reader, writer = os.pipe()
    os.close(reader)
    (model := tmp_path / "m.uai").write_text("MARKOV 1 2 1 1 0 2 0.5 1")
    lpdg("solve", model, "--save-run", saved := tmp_path / "a.lpdg")
    script = "from lpdg_viz.cli import main, console; console.say('progress'); raise SystemExit(main())"
    command = [sys.executable, "-c", script, "replay", saved, "--save-result", tmp_path / "a.MPE"]
    code = subprocess.call(command, stdout=writer, stderr=writer)
    os.close(writer)
    assert (code, (tmp_path / "a.MPE").read_text()) == (0, "MPE\n1 1\n")


@pytest.mark.slow
def test_a_name_that_the_console_lacks_is_escaped(tmp_path, lpdg):
    write_uai(example("triangle").mrf, model := tmp_path / "模型.uai")
    command = [*LPDG, "solve", model, "--save-run", tmp_path / "a.lpdg"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert output.startswith(rb"\u6a21\u578b.uai: Certified optimal")
    assert lpdg("replay", tmp_path / "a.lpdg")["energy"] == pytest.approx(5)


@pytest.mark.skipif(sys.platform != "linux", reason="others allow only text in names")
def test_a_name_that_is_no_text_goes_into_a_page(tmp_path, lpdg):
    write_uai(example("triangle").mrf, model := tmp_path / os.fsdecode(b"caf\xe9.uai"))
    lpdg("solve", model, "--save-figure", tmp_path / "a.html")
    assert "<title>caf?.uai</title>" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("words", ["example k30 --save-run", "example k30 --save-model", "compare k30 --csv"])
def test_an_unwritable_folder_is_refused_before_solving(words, tmp_path, refusal, monkeypatch):
    def deny(path, *_, **__):  # modes do not stop root
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(tmp_path), "touch", deny)
    monkeypatch.setattr(solving, "warm_up", lambda _: pytest.fail("solving began"))
    assert "a.uai: Permission denied" in refusal(*words.split(), tmp_path / "a.uai")


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name"), SAVES.items())
def test_a_full_disk_leaves_the_old_file(kind, name, tmp_path):
    (path := tmp_path / name).write_text("old")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))"
    script = f"from lpdg_viz.cli import main; {limit}; raise SystemExit(main())"
    command = [sys.executable, "-B", "-c", script, "example", "triangle", f"--save-{kind}", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.endswith("File too large\n")
    assert (os.listdir(tmp_path), path.read_text()) == ([name], "old")


@pytest.mark.parametrize(("kind", "name"), SAVES.items())
def test_a_link_and_a_private_mode_are_kept(kind, name, tmp_path, lpdg):
    (target := tmp_path / "target").touch(0o600)
    (link := tmp_path / name).symlink_to("target")
    lpdg("example", "triangle", f"--save-{kind}", link)
    assert link.is_symlink() and target.stat().st_size > 64 and stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_pipe_is_written_to(tmp_path, lpdg):
    os.mkfifo(pipe := tmp_path / "a.MPE")
    with open(pipe, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as reader:
        labels = lpdg("example", "triangle", "--save-result", pipe)["labelling"]
        assert reader.read().split() == [b"MPE", b"3", *(b"%d" % label for label in labels)]
    assert pipe.is_fifo()


def test_a_new_file_may_have_the_longest_name_and_gets_the_usual_mode(tmp_path):
    write_atomically(path := tmp_path / ("a" * 255), b"new")
    (usual := tmp_path / "usual").touch()
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", usual.stat().st_mode)


@pytest.mark.parametrize("name", ["a.uai", "a.uai.LG.gz"])
def test_a_model_too_large_to_read_again_is_written_with_a_warning(name, tmp_path, monkeypatch, lpdg):
    with monkeypatch.context() as patch:
        patch.setattr(files, "MAX_UNPACKED_BYTES", 64)
        (warning,) = lpdg("example", "triangle", "--save-model", tmp_path / name)["warnings"]
        with pytest.warns(InputWarning, match="cannot open it again"):
            write_uai(MRF.from_factors([99], []), tmp_path / f"b{name}")
    assert name in warning and "cannot open it again" in warning
    assert read_uai(tmp_path / name).node_count == 3


def test_a_final_labelling_is_saved_without_history_and_is_the_same(lpdg, tmp_path, monkeypatch):
    def save(stem, *more):
        files = {"labelling": f"{stem}.png", "disparity": f"{stem}.pfm", "result": f"{stem}.MPE"}
        flags = [word for kind, name in files.items() for word in (f"--save-{kind}", tmp_path / name)]
        lpdg("example", "motorcycle", "--scale", 0.1, *flags, *more)
        return [(tmp_path / name).read_bytes() for name in files.values()]

    from_history, earlier = save("a", "--save-trace", tmp_path / "trace.csv"), save("b", "--step", 1)
    monkeypatch.delattr("lpdg_viz.cli.solving.Run")
    assert save("c") == from_history != earlier
