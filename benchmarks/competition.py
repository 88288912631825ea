"""UAI models by default, with --prove, and by toulbar2 alone: python -m benchmarks.competition [FOLDER|FILE ...]"""

import argparse
import json
import lzma
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measure import DATA, lpdg, print_table
from lpdg_viz import read_uai

_COLUMNS = {"default": "Default", "prove": "With --prove", "toulbar2": "toulbar2 alone"}
_PROOFS = ("optimal", "infeasible")
# With its own reader, which finds the evidence beside the model, and its default options.
_ALONE = """
import json, sys, time, pytoulbar2
network = pytoulbar2.CFN()
try:
    network.Read(sys.argv[1])
    start = time.perf_counter()
    best = network.Solve()
    print("\\n" + json.dumps([time.perf_counter() - start, best and best[0]]))
except network.Contradiction:
    print("\\n[0, null]")
"""
_READING_SECONDS = 2


def models_in(paths: list[Path]) -> list[Path]:
    folders = ([*path.glob("*.uai"), *path.glob("*.uai.xz")] if path.is_dir() else [path] for path in paths)
    return [model for models in folders for model in sorted(models)]


def evidence_of(model: Path) -> Path | None:
    path = model.with_name(f"{model.name.removesuffix('.xz')}.evid")
    return path if path.exists() else None


def alone(model: Path, time_limit: float) -> dict[str, Any]:
    """toulbar2's seconds, without reading, and its labelling, if it finishes in time."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "model.uai")
        copy.write_bytes(lzma.decompress(model.read_bytes()) if model.suffix == ".xz" else model.read_bytes())
        if evidence := evidence_of(model):
            shutil.copyfile(evidence, f"{copy}.evid")
        try:
            words = [sys.executable, "-c", _ALONE, copy]
            output = subprocess.run(
                words, capture_output=True, check=True, timeout=time_limit + _READING_SECONDS
            ).stdout
        except subprocess.TimeoutExpired:
            return {"status": "time_limit", "seconds": time_limit}
        except subprocess.CalledProcessError:
            return {"status": "failed", "seconds": 0}
    seconds, labelling = json.loads(output.splitlines()[-1])
    status = "time_limit" if seconds > time_limit else "optimal" if labelling else "infeasible"
    return {"status": status, "seconds": seconds, "labelling": labelling}


def run_of(column: str, model: Path, time_limit: float) -> dict[str, Any]:
    evidence = evidence_of(model)
    if column != "toulbar2":
        flags = [*(["--evidence", evidence] if evidence else []), *(["--prove"] if column == "prove" else [])]
        return lpdg("solve", model, "--time-limit", time_limit, *flags)
    run = alone(model, time_limit)
    return run | ({"energy": read_uai(model, evidence).energy(run["labelling"])} if run.get("labelling") else {})


def _row(model: Path, runs: dict[str, dict[str, Any]]) -> dict[str, str]:
    row = {"Model": model.name.removesuffix(".xz").removesuffix(".uai")}
    for column, run in runs.items():
        proof = f" by {run['proof']}" if run.get("proof") else ""
        gap = f", gap {run['gap']:.3g}" if run.get("gap") and not proof else ""
        row[_COLUMNS[column]] = f"{run['status']}{proof} at {run['seconds']:.2f} s{gap}"
    proven = [run["energy"] for run in runs.values() if run["status"] == "optimal"]
    if len(runs) > 1:
        row["Spread of the optima"] = f"{max(proven) - min(proven):.1g}" if len(proven) > 1 else ""
    return row


def _counts(results: dict[Path, dict[str, dict[str, Any]]], columns: list[str], time_limit: float) -> dict[str, str]:
    proven = {column: {model for model in results if results[model][column]["status"] in _PROOFS} for column in columns}
    counts = {_COLUMNS[column]: f"{len(models)} of {len(results)}" for column, models in proven.items()}
    if {"prove", "toulbar2"} <= set(columns):
        missed = proven["toulbar2"] - proven["prove"]
        names = sorted(model.name for model in missed if results[model]["toulbar2"]["seconds"] <= time_limit / 2)
        counts["By toulbar2 alone in half the time, but not with --prove"] = ", ".join(names) or "none"
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[DATA / "uai"], help="a model's evidence is MODEL.evid")
    parser.add_argument("--time-limit", type=float, default=20, metavar="SECONDS", help="for each run (default: 20)")
    parser.add_argument("--columns", nargs="+", choices=_COLUMNS, default=list(_COLUMNS), help="(default: all)")
    arguments = parser.parse_args()
    limit, results = arguments.time_limit, {}
    if not (models := models_in(arguments.paths)):
        parser.error("there is no UAI model there")
    for model in models:
        results[model] = {column: run_of(column, model, limit) for column in arguments.columns}
        print(*_row(model, results[model]).values(), sep=" | ", file=sys.stderr, flush=True)
    print_table(f"UAI models, within {limit:g} s", [_row(*result) for result in results.items()])
    print_table("Proven", [_counts(results, arguments.columns, limit)])


if __name__ == "__main__":
    main()
