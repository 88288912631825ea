"""The package as users get it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys

from driving import APP, ROOT, running


def test_a_built_wheel_runs_the_examples_and_the_app(tmp_path, visit):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "node_modules", "build", "*.egg-info", "__pycache__")
    )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, source], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    for folder, installed in ((source / "lpdg_viz", site / "lpdg_viz"), (source / "data", site / "lpdg_viz" / "data")):
        assert [path for path in folder.rglob("*") if not (installed / path.relative_to(folder)).exists()] == []

    env = {"PYTHONPATH": str(site)}
    # The server is the first to start here, so it also shows that it is compiling.
    with running(APP, cwd=site, env=env) as server:
        app = visit(url=server.url)
        app.page.get_by_text("compiled on the first start only").wait_for()
        assert app.open("Layered").finish().read("store.frame.status") == "optimal"
    script = shutil.which("lpdg", path=site / "bin")
    output = subprocess.check_output([script, "example", "motorcycle", "--json"], cwd=site, env=os.environ | env)
    assert json.loads(output)["status"] == "optimal"
