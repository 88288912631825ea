"""Ctrl-C, SIGTERM and a closed terminal, at each stage of each command that solves or saves."""

import itertools
import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from lpdg_viz import open_run
from lpdg_viz.cli import experiments, main, solving

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture(params=["SIGINT", "SIGTERM", "SIGHUP"])
def send(request):
    """Send this process a signal. One that the command does not handle fails the test, and does not end pytest."""
    number = getattr(signal, request.param)
    previous = signal.signal(number, lambda *_: pytest.fail(f"{request.param} was not handled"))
    yield lambda: signal.raise_signal(number)
    signal.signal(number, previous)


def before(monkeypatch, owner, name, action):
    """Call `action` each time that the command is about to call this function."""
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **keywords: (action(), original(*args, **keywords))[1])


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.slow
def test_sigterm_as_timeout_sends_it_saves_the_run_so_far(tmp_path):
    words = ["example", "k30", "--stopping", "never", "--json", "--save-run", tmp_path / "a.lpdg"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "lpdg_viz", *words], start_new_session=True, **pipes) as process:
        next(line for line in process.stderr if " s   bound" in line)
        process.terminate()
        os.killpg(process.pid, signal.SIGTERM)
        printed = process.communicate(timeout=120)[0]
    assert process.returncode == 0 and names_in(tmp_path) == ["a.lpdg"]
    result = json.loads(printed)
    assert result["status"] == "interrupted"
    assert open_run(tmp_path / "a.lpdg").result.energy == result["energy"]


@pytest.mark.slow
@pytest.mark.parametrize("moment", [(solving, "play_out"), (solving, "_text"), (os, "fsync")], ids=lambda at: at[1])
@pytest.mark.parametrize("command", ["example", "replay"])
def test_one_signal_from_solving_on_loses_nothing(lpdg, send, monkeypatch, tmp_path, command, moment):
    lpdg("example", "triangle", "--stop-at-step", 1, "--save-run", tmp_path / "old.lpdg")
    start = ["triangle"] if command == "example" else [tmp_path / "old.lpdg", "--continue"]
    before(monkeypatch, *moment, send)
    result = lpdg(command, *start, "--save-run", tmp_path / "a.lpdg")
    assert names_in(tmp_path) == ["a.lpdg", "old.lpdg"]
    assert open_run(tmp_path / "a.lpdg").result.energy == result["energy"]
    assert result["status"] == ("interrupted" if moment[1] == "play_out" else "optimal")


def test_a_second_signal_gives_up_the_files_and_names_them(send, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("lpdg_viz.cli.signals.time", SimpleNamespace(monotonic=itertools.count().__next__))
    before(monkeypatch, os, "fsync", send)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.npy").write_text("old")
    flags = ["--save-run", "a.lpdg", "--save-labelling", "a.npy", "--save-trace", "a.csv", "--json"]
    assert main(["example", "triangle", *flags]) == 130
    printed, told = capsys.readouterr()
    assert json.loads(printed)["energy"] == open_run("a.lpdg").result.energy == 5
    assert "interrupt again" in told and "a.lpdg was not" not in told
    assert "a.npy was not saved" in told and "a.csv was not saved" in told
    assert names_in(tmp_path) == ["a.lpdg", "a.npy"] and (tmp_path / "a.npy").read_text() == "old"


@pytest.mark.parametrize("moment", [(experiments, "relax"), (experiments, "RaceResults"), (os, "fsync")])
def test_a_race_is_reported_and_saved(lpdg, send, monkeypatch, tmp_path, moment):
    before(monkeypatch, *moment, send)
    assert "lpdg" in lpdg("compare", "triangle", "--csv", tmp_path / "race.csv")
    assert names_in(tmp_path) == ["race.csv"]


@pytest.mark.parametrize(
    ("words", "moment", "line"),
    [
        ("example triangle --save-model m.uai", (os, "fsync"), "m.uai was not saved"),
        ("example triangle --save-run a.lpdg", (solving, "warm_up"), "a.lpdg was not saved"),
        ("compare triangle --csv a.csv", (solving, "warm_up"), "a.csv was not saved"),
        ("lesson --save a.html", (experiments, "lesson_page"), "a.html was not saved"),
        ("reproduce --quick", (experiments, "_outcome"), "the same command goes on"),
    ],
)
def test_a_signal_before_any_result_says_so_and_leaves_no_file(
    send, monkeypatch, tmp_path, capsys, words, moment, line
):
    monkeypatch.chdir(tmp_path)
    before(monkeypatch, *moment, send)
    assert main(words.split()) == 130
    assert line in capsys.readouterr().err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_nohup_is_obeyed(lpdg, monkeypatch):
    before(monkeypatch, solving, "TimedSolve", lambda: signal.raise_signal(signal.SIGHUP))
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert lpdg("example", "triangle")["status"] == "optimal"
    finally:
        signal.signal(signal.SIGHUP, previous)
