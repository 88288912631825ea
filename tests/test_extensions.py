"""A new method or edge type takes one new file and one line. Each is added to a copy of the package, and used there."""

import os
import shutil
import subprocess
import sys

import pytest
from driving import ROOT

WITH_METHOD = """
plain = Plain([2] * 5, [Potts(node, (node + 1) % 5, -1.0) for node in range(5)])
run = record(plain.mrf())
run.save("run.lpdg")
for result in (run.result, open_run("run.lpdg").result):
    assert (result.status, result.frame.method, result.beyond) == ("optimal", "enumeration", ("enumeration",))
    assert abs(result.energy - plain.optimum()) < 1e-9
"""
WITH_EDGE_TYPE = """
random = np.random.default_rng(0)
grid = [(node, node + step) for step in (1, 3) for node in range(9 - step) if step == 3 or node % 3 < 2]
for edges in (grid, [(0, 1), (1, 2), (0, 2), (2, 3), (3, 1)]):
    plain = OnMatrix(random.random((np.max(edges) + 1, 3)), edges, random.random(len(edges)), np.tri(3, k=-1))
    for options in (Options(), Options.paper()):
        solver = Solver(plain.mrf(), options)
        assert (solver._state.relaxation.graph.regions["edge_type"] == 6).sum() == sum(i < j for i, j in edges)
        frame = [*solver.steps()][-1]
        assert frame.status == "optimal" and abs(frame.energy - plain.optimum()) < 1e-4
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "folder", "place", "line", "use"),
    [
        ("enumeration.py", "methods", "}\nMETHODS", '    "enumeration": "enumeration:Enumeration",\n', WITH_METHOD),
        ("step.py", "dual/edges", "]\nEDGE_TYPES", ', "step"', WITH_EDGE_TYPE),
    ],
    ids=["method", "edge type"],
)
def test_one_file_and_one_line_add_it(file, folder, place, line, use, tmp_path):
    shutil.copytree(ROOT / "lpdg_viz", tmp_path / "lpdg_viz", ignore=shutil.ignore_patterns("*.nb[ci]"))
    shutil.copy(ROOT / "tests" / "extensions" / file, package := tmp_path / "lpdg_viz" / "solver" / folder)
    before, after = (package / "__init__.py").read_text().split(place)
    (package / "__init__.py").write_text(before + line + place + after)
    code = f"import numpy as np\nfrom lpdg_viz import *\nfrom oracles import *\n{use}"
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT / "tests")}
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
