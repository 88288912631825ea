"""Read-only installs, numba's cache, and Windows' clock and shell."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
from driving import ROOT

from lpdg_viz import Options, example
from lpdg_viz.experiments import race
from lpdg_viz.workspace.scripts import _quoted

# Warms up with one small kernel in place of them all.
ONE_KERNEL = """
import sys
from lpdg_viz.cli.solving import prepare_kernels
from lpdg_viz.solver import warmup
from lpdg_viz.solver.dual.kernels.focus import restore

warmup.PARTS = (warmup._part(warmup.Stage.ALL, "one kernel", "dual focus restore"),)
sys.executable = sys.argv[1] if sys.argv[1:] else sys.executable
prepare_kernels()
print("loaded" if restore.dispatcher.stats.cache_hits else "compiled here", warmup.warm_up_progress())
"""


def python(*words, **settings):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True, **settings)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the cache folder does not follow HOME")
def test_an_install_with_nowhere_to_write_works_uncached(tmp_path):
    shutil.copytree(ROOT / "lpdg_viz", tmp_path / "lpdg_viz", ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the place of each folder stops root too.
    for folder in {path.parent for path in tmp_path.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    settings = {"cwd": tmp_path, "env": {"HOME": str(home)}}
    assert python("-m", "lpdg_viz", "--help", **settings).stdout.startswith("usage: lpdg")
    assert "one kernel, 0% (compiled on every start; set NUMBA_CACHE" in python("-c", ONE_KERNEL, **settings).stderr


@pytest.mark.slow
def test_compiling_is_mentioned_only_when_it_happens(tmp_path):
    cold, warm = (python("-c", ONE_KERNEL, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) for _ in range(2))
    assert cold.stderr == "preparing one kernel, 0% (compiled on the first start only)\n"
    assert (cold.stdout, warm.stderr, warm.stdout) == ("loaded None\n", "", "loaded None\n")
    assert python("-m", "lpdg_viz", "example", "triangle").stderr.count("compil") == 0


@pytest.mark.slow
def test_a_full_disk_under_the_cache_only_costs_time(tmp_path):
    resource = pytest.importorskip("resource")
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    full = python("-c", ONE_KERNEL, env=env, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)))
    assert full.stdout == "compiled here None\n" and "Traceback" not in full.stderr


@pytest.mark.slow
@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_only_costs_time_and_is_mended(damaged, tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    python("-c", ONE_KERNEL, env=env)
    (path,) = tmp_path.rglob(damaged)
    path.write_bytes(path.read_bytes()[:100])
    assert "Traceback" not in python("-c", ONE_KERNEL, env=env).stderr
    assert python("-c", ONE_KERNEL, env=env).stderr == ""


@pytest.mark.slow
def test_where_no_child_can_start_the_parent_compiles(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert python("-c", ONE_KERNEL, tmp_path / "no-python", env=env).stdout == "compiled here None\n"


@pytest.mark.slow
def test_a_child_fills_the_gaps_in_a_cache(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    python("-c", ONE_KERNEL.replace("focus restore", "focus extrapolate"), env=env)
    assert (
        python("-c", ONE_KERNEL.replace("focus restore", "focus extrapolate restore"), env=env).stdout
        == "loaded None\n"
    )


@pytest.mark.slow
def test_two_starts_of_a_script_with_no_guard_may_race(tmp_path):
    (script := tmp_path / "script.py").write_text(ONE_KERNEL)
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(ROOT)}
    with ThreadPoolExecutor() as pool:
        assert [run.stdout for run in pool.map(lambda _: python(script, env=env), range(2))] == ["loaded None\n"] * 2


@pytest.mark.slow
def test_the_compiling_children_end_with_a_killed_parent(tmp_path):
    code = "from lpdg_viz.solver import warmup; warmup.start_compiling(); input()"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with psutil.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, env=env) as parent:
        while not any(tmp_path.rglob("*.nbc")):
            assert parent.poll() is None
            time.sleep(0.05)
        children = parent.children(recursive=True)
        parent.kill()
    # An orphan stays a zombie where nothing reaps it.
    assert children and all(child.status() == "zombie" for child in psutil.wait_procs(children, 3)[1])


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
