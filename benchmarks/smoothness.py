"""The automatic smoothness against a fixed one of 4, on pictures, blurs and noise that played no part in setting it.

python -m benchmarks.smoothness
"""

import itertools
import time

import cv2
import numpy as np

from lpdg_viz import Deconvolution, Problem, Solver, deconvolution_problem, read_image
from lpdg_viz.problems.blurs import blur_matrix, normalised
from lpdg_viz.problems.deconvolution import smoothness_of
from lpdg_viz.problems.examples import DATA
from lpdg_viz.problems.lettering import render_text

_KERNELS = ("gauss3", "disc:2", "motion:7,30", "motion:11,90")
_NOISES = (0.015, 0.05, 0.12)
_SECONDS = 3  # of CPU time for each run


def _pictures() -> dict[str, np.ndarray]:
    code = cv2.QRCodeEncoder.create().encode("not tuned on") == 0
    return {
        "QR code": code.repeat(2, 0).repeat(2, 1),
        "text": np.squeeze(render_text("Proof 42", DATA / "glyphs.png")),
        **{name: read_image(DATA / f"{name}.png")[..., 0] > 127 for name in ("maze", "blobs")},
    }


def _photographed(ink: np.ndarray, kernel: str, noise: float) -> np.ndarray:
    cover = blur_matrix(ink.shape, normalised(kernel), "zero") @ ink.ravel()
    cover += np.random.default_rng(7).normal(0, noise, ink.size)
    return np.rint(185 - 110 * cover).clip(0, 255).astype(np.uint8).reshape(ink.shape)


def _wrong_percent(problem: Problem, ink: np.ndarray) -> float:
    solver, start = Solver(problem), time.process_time()
    while solver.status is None and time.process_time() - start < _SECONDS:
        solver.advance()
    solver.interrupt()
    return 100 * float(np.mean(solver.frame().labelling != ink.ravel()))


def main() -> None:
    print("| Picture | Kernel | Noise | Smoothness | Wrong | Wrong at 4 |\n|---|---|---|---|---|---|")
    cases = itertools.product(_pictures().items(), _KERNELS)
    for ((name, ink), kernel), noise in zip(cases, itertools.cycle(_NOISES)):
        seen, settings = _photographed(ink, kernel, noise), Deconvolution(kernel=kernel, blurred=True, levels="auto")
        chosen, fixed = (
            deconvolution_problem(seen, settings.with_values({"smoothness": each})) for each in ("auto", 4)
        )
        wrong = " | ".join(f"{_wrong_percent(problem, ink):.1f}%" for problem in (chosen, fixed))
        print(f"| {name} | `{kernel}` | {noise} | {smoothness_of(chosen):g} | {wrong} |", flush=True)


if __name__ == "__main__":
    main()
