"""Offer the published benchmark models that a user's folder holds as further examples."""

from functools import partial
from pathlib import Path

from lpdg_viz.formats.images import read_images
from lpdg_viz.formats.model_files import read_model
from lpdg_viz.problems.kind import Kind
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.stereo import Stereo, stereo_problem
from lpdg_viz.settings import Settings

STUDY_TSUKUBA = "tsukuba-study"
_ROTHER = "By Rother, Kolmogorov, Lempitsky and Szummer (2007). Costs only: no blurred picture and no truth."
_NOWOZIN = "By Nowozin and others (Decision Tree Fields, 2011). Costs only: no picture and no truth."
# The title and the description of each model, by the name of its .npz file.
_STORED = {
    "cvpr3": ("“CVPR”, 3×3 blur", f"The deconvolution model of the paper's Figures 5 and 8. {_ROTHER}"),
    "cvpr5": ("“CVPR”, 5×5 blur", f"The deconvolution model of the paper's Figure 6. {_ROTHER}"),
    "chinese9": (
        "Chinese character 9",
        f"Fill in a character's hidden middle. Even the optimum loses strokes. {_NOWOZIN}",
    ),
    "chinese5": ("Chinese character 5", f"A larger character to fill in, with 344,000 edges. {_NOWOZIN}"),
}


def published(data: Path) -> dict[str, Kind]:
    """Find the published models, by the names of their files, in `data` and two levels below it."""
    paths = {path.name: path for depth in (2, 1, 0) for path in sorted(data.glob("*/" * depth + "*.*"))}
    kinds = [
        Kind(name, title, description, Settings(), partial(_stored, path), is_from_data=True)
        for name, (title, description) in _STORED.items()
        if (path := paths.get(f"{name}.npz"))
    ]
    if (left := paths.get("tsukuba-imL.png")) and (right := paths.get("tsukuba-imR.png")):
        description = (
            "The University of Tsukuba's pair, with the energy of the Middlebury MRF study "
            "by Szeliski and others (2006). It comes with no truth."
        )
        settings, build = Stereo(labels=16).with_values({"preset": "study"}), partial(_pair, left, right)
        kinds.append(Kind(STUDY_TSUKUBA, "Tsukuba (MRF study)", description, settings, build, is_from_data=True))
    return {kind.name: kind for kind in kinds}


def _stored(path: Path, _: Settings) -> Problem:
    return Problem(path.name, read_model(path))


def _pair(left: Path, right: Path, settings: Stereo) -> Problem:
    views = read_images(left, right)
    return stereo_problem(views[0], views[1], settings)
