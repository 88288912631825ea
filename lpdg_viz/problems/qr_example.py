"""A QR code as a poor camera sees it: grey, blurred, noisy and unevenly lit."""

from dataclasses import dataclass, replace

import numpy as np

from lpdg_viz.arrays import Bools
from lpdg_viz.problems.blurs import blur_matrix, normalised
from lpdg_viz.problems.deconvolution import (
    Deconvolution,
    binarise,
    deconvolution_problem,
    kernel_setting,
    smoothness_setting,
)
from lpdg_viz.problems.pictures import to_bytes
from lpdg_viz.problems.problem import Problem

_INK, _PAPER = 90, 180
_LIGHT = (0.85, 1.15)  # the brightness of the light at the left and at the right
_QUIET_ZONE = 4  # the width of the blank margin, in modules (the code's small squares)
_MODULE = 2  # the side of a module, in pixels


@dataclass(frozen=True, kw_only=True)
class PhotographedCode(Deconvolution):
    main = ("kernel", "true_kernel", "levels", "noise", "smoothness")
    smoothness: float = smoothness_setting(1.0)
    true_kernel: str = kernel_setting("motion:5,0", "Camera's blur", "the blur that the picture really has")


PHOTOGRAPHED = PhotographedCode(kernel="motion:5,0", noise=0.04, blurred=True, levels="auto", invert=True)


def photographed_code(modules: Bools, settings: PhotographedCode) -> Problem:
    """Simulate a photograph of a QR code, given its dark squares, and return the problem of restoring it."""
    ink = np.pad(modules, _QUIET_ZONE).repeat(_MODULE, 0).repeat(_MODULE, 1)
    sharp = np.where(ink, _INK, _PAPER).astype(np.uint8)
    if not settings.blurred:
        return deconvolution_problem(sharp, settings)
    cover = blur_matrix(ink.shape, normalised(settings.true_kernel), "zero") @ ink.ravel()
    cover += np.random.default_rng(settings.seed).normal(0, settings.noise, ink.size)
    grey = (_PAPER + (_INK - _PAPER) * cover.reshape(ink.shape)) * np.linspace(*_LIGHT, ink.shape[1])
    problem = deconvolution_problem(to_bytes(grey), settings)
    truth, _ = binarise(sharp[..., None], replace(settings, levels="full", invert=problem.is_ink_dark))
    return replace(problem, truth=truth.astype(float))
