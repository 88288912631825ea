"""The built-in examples. None needs a download."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import skimage

from lpdg_viz.arrays import read_only
from lpdg_viz.formats.images import read_disparity, read_image
from lpdg_viz.problems import coffee, synthetic
from lpdg_viz.problems.deconvolution import USUAL_SMOOTHNESS, Deconvolution, deconvolution_problem, smoothness_setting
from lpdg_viz.problems.junction import junction_problem
from lpdg_viz.problems.kind import Kind
from lpdg_viz.problems.lettering import render_text
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.qr_example import PHOTOGRAPHED, photographed_code
from lpdg_viz.problems.stereo import Stereo, stereo_problem
from lpdg_viz.settings import Settings, setting
from lpdg_viz.solver.options import CLUSTERS_ONLY, Options

# A wheel holds the pictures inside the package; a checkout holds them beside it.
_PACKAGE = Path(__file__).parents[1]
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


@dataclass(frozen=True, kw_only=True)
class ExampleDeconvolution(Deconvolution):
    smoothness: float = smoothness_setting(USUAL_SMOOTHNESS)


@dataclass(frozen=True, kw_only=True)
class TextDeconvolution(ExampleDeconvolution):
    main = ("text", *Deconvolution.main)
    text: str = setting("LPDG", "Text", "the text to blur and restore", low=1, high=40)


def _text(settings: TextDeconvolution) -> Problem:
    return deconvolution_problem(render_text(settings.text, DATA / "glyphs.png"), settings)


def _picture(name: str, settings: Deconvolution) -> Problem:
    return deconvolution_problem(read_image(DATA / name) > 127, settings)


@cache
def _motorcycle_pair() -> tuple[np.ndarray, ...]:
    """Decoding takes longer than building the model, which a slider does many times a second."""
    return tuple(map(read_only, skimage.data.stereo_motorcycle()))


def _motorcycle(settings: Stereo) -> Problem:
    left, right, truth = _motorcycle_pair()
    return stereo_problem(left, right, settings, truth=truth)


def _layers(settings: Stereo) -> Problem:
    left, right = read_image(DATA / "layers-left.png"), read_image(DATA / "layers-right.png")
    return stereo_problem(left, right, settings, truth=read_disparity(DATA / "layers-truth.png", 16))


_EXAMPLES = (
    Kind(
        "deconv-text",
        "Blurred text",
        "As in the paper, the pairwise relaxation garbles the text, and clusters of three pixels restore it.",
        TextDeconvolution(smoothness=5.0),
        _text,
        {"schedule": "mplp", "family": "triplets", "score_against": "current"},
    ),
    Kind(
        "motorcycle",
        "Motorcycle (stereo)",
        "A real stereo pair from Middlebury. A handful of its 46,000 edges hold the whole gap.",
        Stereo(scale=0.25, data_cap=40.0, smoothness_term="potts", smoothness=10.0, contrast_factor=2.0),
        _motorcycle,
        {"batch": 5, "top_k": 50, "head_start": 0, "elimination": "never"},
    ),
    Kind(
        "motorcycle-accurate",
        "Accurate motorcycle (stereo)",
        "The same pair at twice the size, with a matching cost (census) that suits photographs.",
        Stereo.accurate(scale=0.5, labels=32),
        _motorcycle,
    ),
    Kind(
        "layers",
        "Layered scene (stereo)",
        "Three textured layers before a wall, with exact ground truth.",
        Stereo(labels=12),
        _layers,
    ),
    Kind(
        "coffee",
        "Coffee (superpixels)",
        "Find six things in a photograph from a few clicks. A reward for cuts at contours loosens the relaxation.",
        coffee.SETTINGS,
        coffee.coffee,
        {"batch": 4, "top_k": 40},
    ),
    Kind(
        "deconv-rings",
        "Blurred rings",
        "Curves at every angle: the gap follows the borders, wherever they run.",
        ExampleDeconvolution(),
        partial(_picture, "rings.png"),
    ),
    Kind(
        "deconv-maze",
        "Blurred maze",
        "With no smoothness term, clusters of three pixels are not enough, and the solver grows larger ones.",
        ExampleDeconvolution(noise=0.05, smoothness=0.0),
        partial(_picture, "maze.png"),
    ),
    Kind(
        "deconv-blobs",
        "Blurred blobs",
        "A Gaussian blur under heavy noise: a proven optimum can still have wrong pixels.",
        ExampleDeconvolution(kernel="gauss3", noise=0.2),
        partial(_picture, "blobs.png"),
    ),
    Kind(
        "deconv-wide",
        "Wide blur",
        "Under a 5×5 blur the LP's bound is thousands too low. The semidefinite relaxation gets much closer.",
        TextDeconvolution(kernel="box5", noise=0.01, smoothness=0.5),
        _text,
        {"relaxation": "semidefinite"},
    ),
    Kind(
        "junction",
        "Three-colour junction",
        "Three colours must meet inside a hole. The pairwise relaxation mixes them instead.",
        Settings(),
        lambda _: junction_problem(),
    ),
    Kind(
        "deconv-qr",
        "Blurred QR code",
        "A blurred QR code in uneven light. Scan the result, then try a wrong kernel and look at the residual.",
        PHOTOGRAPHED,
        lambda settings: photographed_code(read_image(DATA / "qr.png")[..., 0] < 128, settings),
    ),
    Kind(
        "k30",
        "Complete graph K30",
        "The paper's first synthetic problem: 20 labels and random tables. Its gap stays wide.",
        synthetic.RandomModel(),
        synthetic.complete_graph,
        {"batch": 20, "top_k": 60},
    ),
    Kind(
        "potts-grid",
        "Potts grid 20×20",
        "The paper's second synthetic problem: 50 labels, weights of either sign. Few seeds leave a gap.",
        synthetic.RandomModel(seed=20),
        synthetic.potts_grid,
        {"batch": 1, "top_k": 10},
    ),
    Kind(
        "spin-glass",
        "Spin glass",
        "All pairs of spins are coupled at random. Clusters are slow, and the semidefinite relaxation finds the proof.",
        synthetic.SpinGlass(),
        synthetic.spin_glass,
        {"relaxation": "semidefinite"},
    ),
    Kind(
        "triangle",
        "Frustrated triangle",
        "Three binary nodes that cannot all differ. Check by hand that the pairwise bound is 3 and the optimum 5.",
        Settings(),
        lambda _: synthetic.frustrated_triangle(),
        {"schedule": "mplp", "family": "triplets"},
    ),
)
EXAMPLES = {kind.name: kind for kind in _EXAMPLES}


def lesson_options(name: str) -> Options:
    """Return an example's options, with every method that the paper lacks switched off."""
    return Options(**{**EXAMPLES[name].options, **CLUSTERS_ONLY})
