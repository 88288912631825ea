"""Read-only installs, numba's cache, and Windows' clock and shell."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from driving import ROOT

from lpdg_viz import Options, example
from lpdg_viz.experiments import race
from lpdg_viz.workspace.scripts import _quoted

# Warms up with one small kernel in place of them all.
ONE_KERNEL = """
import numpy as np
from lpdg_viz.cli.solving import prepare_kernels
from lpdg_viz.solver import warmup

def exercise():
    yield "nothing"
    yield "one kernel"
    warmup.restore(np.zeros(1), np.zeros((0, 2), np.int64), np.zeros(1))
    print(warmup.warm_up_progress()[1])

warmup._exercise = exercise
prepare_kernels()
"""


def python(*words, **settings):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True, **settings)


@pytest.mark.skipif(sys.platform == "win32", reason="the cache folder does not follow HOME")
def test_an_install_with_nowhere_to_write_works_uncached(tmp_path):
    shutil.copytree(ROOT / "lpdg_viz", tmp_path / "lpdg_viz", ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the place of each folder stops root too.
    for folder in {path.parent for path in tmp_path.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    settings = {"cwd": tmp_path, "env": {"HOME": str(home)}}
    assert python("-m", "lpdg_viz", "--help", **settings).stdout.startswith("usage: lpdg")
    assert "one kernel, 9% (compiled on every start; set NUMBA_CACHE" in python("-c", ONE_KERNEL, **settings).stderr


def test_compiling_is_mentioned_only_when_it_happens(tmp_path):
    cold, warm = (python("-c", ONE_KERNEL, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) for _ in range(2))
    assert cold.stderr == "preparing one kernel, 9% (compiled on the first start only)\n"
    assert cold.stdout == "Preparing one kernel (compiled on the first start only)\n"
    assert (warm.stderr, warm.stdout) == ("", "Preparing one kernel\n")
    assert python("-m", "lpdg_viz", "example", "triangle").stderr.count("compil") == 0


def test_every_step_of_a_race_takes_time_on_windows(monkeypatch):
    monkeypatch.setattr(race, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(time, "thread_time", lambda: 0.015625)
    lane = race.Lane(race.relaxed(example("triangle").mrf, Options.paper()), 60)
    while lane.solver.status is None:
        lane.advance()
    assert lane.search_seconds > 0 and lane.passing_seconds > 0


@pytest.mark.parametrize("word", ["./my pair (1).png", "1,2;3,4", "12:batch=7;40:cluster=3-4", "it's & 5% <é>", "@a"])
def test_a_word_gets_the_double_quotes_that_every_shell_reads(word):
    assert _quoted(word) == f'"{word}"' and shlex.split(_quoted(word)) == [word]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")
def test_sh_reads_every_word_back():
    words = [f"a{chr(code)}b {chr(code)}" for code in range(32, 127)] + ["$HOME", "`id`", "%PATH%", "./a-1.png"]
    output = subprocess.check_output(["sh", "-c", "printf '%s\\n' " + " ".join(map(_quoted, words))], text=True)
    assert output.splitlines() == words
