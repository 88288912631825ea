"""Running the playground's modules in Node."""

import json
import shutil
import subprocess

from conftest import require
from driving import ROOT

_MODULES = ("pursuit", "cycles", "run", "model", "starts", "exact", "challenges", "link")
_FOLDER = ROOT / "lpdg_viz" / "viewer" / "src" / "playground"
_SCRIPT = """
import { readFileSync } from "node:fs";
for (const address of %s) Object.assign(globalThis, await import(address));
const answers = [];
for (const item of JSON.parse(readFileSync(0, "utf8"))) answers.push(await (%s)(item));
console.log(JSON.stringify(answers));
"""


def apply(function, items):
    """The results of a JavaScript function on each item. All that the modules export is in its scope."""
    require(node := shutil.which("node"), "no Node on the PATH")
    script = _SCRIPT % (json.dumps([(_FOLDER / f"{name}.js").as_uri() for name in _MODULES]), function)
    done = subprocess.run(
        [node, "--input-type=module", "-e", script], input=json.dumps(items).encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def model_of(theta):
    """The playground's form of a model that reference.py takes."""
    nodes = [{"at": [1, 1], "costs": table.tolist()} for region, table in sorted(theta.items()) if len(region) == 1]
    edges = [{"ends": ends, "costs": table.ravel().tolist()} for ends, table in sorted(theta.items()) if len(ends) == 2]
    return {"title": "A model", "size": [2, 2], "nodes": nodes, "edges": edges}


def sheet_of(theta, **changes):
    """All that a link holds."""
    settings = {"score": "lpdg", "batch": 1, "isPaper": False, "goesOn": False, "clusters": [], "step": 0}
    return {"model": model_of(theta), "challenge": ""} | settings | changes
