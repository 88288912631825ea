"""The solver against its C++ peers, and on its largest inputs: python -m benchmarks.solver --srmp PATH --mplp PATH"""

import argparse
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measure import DATA, Measured, lpdg, measure, one_thread, print_table

_STEREO = ("tsukuba-crop", "motorcycle-quarter", "tsukuba-full")
_REPEATS = 3


def _unpacked(data: Path, name: str, folder: Path) -> Path:
    path = folder / f"{name}.UAI.LG"
    # Not in this process: a child's peak memory is at least its parent's, which would flatter us against small peers.
    unpack = "import lzma, shutil, sys; shutil.copyfileobj(lzma.open(sys.argv[1]), open(sys.argv[2], 'wb'))"
    measure([sys.executable, "-c", unpack, data / "models" / f"{path.name}.xz", path])
    return path


def _certify(model: Path) -> list[dict[str, Any]]:
    runs = [lpdg("solve", model) for _ in range(_REPEATS)]
    if any(run["status"] != "optimal" for run in runs):
        raise SystemExit(f"{model.name} was not certified")
    return runs


def _seconds_to(bound: float, trace: list[Any]) -> float:
    return next(row[0] for row in trace if row[1] >= bound - 1e-6 * abs(bound))


def _versus(peer: float, times: list[float]) -> str:
    return f"{statistics.median(times):.2f} s, {peer / statistics.median(times):.0f}×"


def _memory(run: dict[str, Any], peer: Measured) -> str:
    return f"{run['megabytes']:.0f} MB, {run['megabytes'] / peer.megabytes:.1f}×"


def against_srmp(binary: Path, model: Path) -> dict[str, str]:
    peer = measure([binary, "-iter=1000", model])
    trace = [tuple(map(float, row)) for row in re.findall(r"\[([\d.]+) secs\]: lower bound=(-?[\d.]+)", peer.output)]
    whole, bound = trace[-1]
    reached, runs = _seconds_to(bound, trace), _certify(model)
    with one_thread():
        alone = _certify(model)
    return {
        "Model": model.name.split(".")[0],
        "SRMP: to its bound, whole run": f"{reached:.1f} s, {whole:.1f} s",
        "To that bound": _versus(reached, [_seconds_to(bound, run["trace"]) for run in runs]),
        "The same, one thread": _versus(reached, [_seconds_to(bound, run["trace"]) for run in alone]),
        "To a certificate, against the whole run": _versus(whole, [run["seconds"] for run in runs]),
        "Certificate, one thread": _versus(whole, [run["seconds"] for run in alone]),
        "Peak memory, against SRMP's": _memory(runs[0], peer),
    }


def against_mplp(binary: Path, models: list[Path]) -> list[dict[str, str]]:
    folder = models[0].parent
    (folder / "no.evid").write_text("0\n")
    # It can crash before it has a certificate. Its log then tells how far it had come.
    peer = measure([binary, models[0], "no.evid", 0, "MPE", "mplp.log"], cwd=folder, may_fail=True)
    seconds, bound, value = map(float, (folder / "mplp.log").read_text().splitlines()[-1].split())
    return [
        {
            "Model": model.name.split(".")[0],
            "MPLP on deconv-smooth": f"{seconds:.0f} s, gap {abs(bound - value):.4f}",
            "To a certificate (one thread)": _versus(seconds, [run["seconds"] for run in runs]),
            "Peak memory, against MPLP's": _memory(runs[0], peer),
        }
        for model in models
        for runs in [_certify(model)]
    ]


def _outcome(name: str, *words: object) -> dict[str, str]:
    run = lpdg(*words)
    close = next(
        (f"{seconds:.0f} s" for seconds, low, high in run["trace"] if high - low < 1e-5 * abs(high)), "not reached"
    )
    return {
        "Problem": name,
        "Outcome": f"{run['status']} at {run['seconds']:.0f} s",
        "Gap": f"{run['gap']:.3g}" if run["gap"] < 100 else f"{run['gap']:,.0f}",
        "Relative gap under 1e-5": close,
        "Peak memory": f"{run['megabytes']:,.0f} MB",
    }


def large_inputs(data: Path) -> list[dict[str, str]]:
    venus = ["stereo", data / "stereo/venus/im2.ppm", data / "stereo/venus/im6.ppm", "--labels", 20]
    teddy = ["stereo", data / "stereo/teddy-2014/im0.png", data / "stereo/teddy-2014/im1.png", "--labels", 64]
    return [_outcome("Venus, 20 labels", *venus), _outcome("Teddy, 64 labels", *teddy)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--srmp", type=Path, help="the binary of opengm/SRMP")
    parser.add_argument("--mplp", type=Path, help="the binary of opengm/MPLP")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds models/ and stereo/")
    parser.add_argument("--quick", action="store_true", help="leave out the runs of a minute each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.srmp:
            models = [_unpacked(arguments.data, model, folder) for model in _STEREO]
            print_table("Against SRMP", [against_srmp(arguments.srmp.resolve(), model) for model in models])
        if arguments.mplp:
            models = [_unpacked(arguments.data, model, folder) for model in ("deconv-smooth", "deconv-plain")]
            print_table("Against Sontag's MPLP", against_mplp(arguments.mplp.resolve(), models))
    if not arguments.quick:
        print_table("Large inputs, within 60 s", large_inputs(arguments.data))
    # Imported last, since a child's peak memory is at least its parent's at the fork.
    from benchmarks import sweeps

    sweeps.report(arguments.data)


if __name__ == "__main__":
    main()
