"""See where a MAP-MRF relaxation is loose, and close the gap. docs/api.md describes this interface.

Only the names listed here are public. Importing them does not import Streamlit.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lpdg_viz.errors import InputError, InputWarning, PluginError
    from lpdg_viz.experiments.parameters import sweep_parameter
    from lpdg_viz.figures.notebook import plot
    from lpdg_viz.formats.images import read_disparity, read_image
    from lpdg_viz.formats.uai import read_uai
    from lpdg_viz.formats.uai_writing import write_uai
    from lpdg_viz.hosts.explore import explore
    from lpdg_viz.model import MRF, Potts, TruncatedLinear
    from lpdg_viz.problems.deconvolution import Deconvolution, deconvolution_problem
    from lpdg_viz.problems.given import labelling_for
    from lpdg_viz.problems.kinds import example
    from lpdg_viz.problems.problem import Problem
    from lpdg_viz.problems.stereo import Stereo, stereo_problem
    from lpdg_viz.scripting.experiments import race, score_quality
    from lpdg_viz.scripting.recorded import open_run, record
    from lpdg_viz.scripting.solving import solve
    from lpdg_viz.solver.frame import Frame, Gaps
    from lpdg_viz.solver.options import Options
    from lpdg_viz.solver.result import Result
    from lpdg_viz.solver.solver import Solver
    from lpdg_viz.solver.strategies.own import register_family, register_score

__all__ = [
    "MRF",
    "Deconvolution",
    "Frame",
    "Gaps",
    "InputError",
    "InputWarning",
    "Options",
    "PluginError",
    "Potts",
    "Problem",
    "Result",
    "Solver",
    "Stereo",
    "TruncatedLinear",
    "deconvolution_problem",
    "example",
    "explore",
    "labelling_for",
    "open_run",
    "plot",
    "race",
    "read_disparity",
    "read_image",
    "read_uai",
    "record",
    "register_family",
    "register_score",
    "score_quality",
    "solve",
    "stereo_problem",
    "sweep_parameter",
    "write_uai",
]

# A name is imported when it is first used, so that the command can start compiling before it imports the rest.
_NAMES = {
    "errors": "InputError InputWarning PluginError",
    "experiments.parameters": "sweep_parameter",
    "figures.notebook": "plot",
    "formats.images": "read_disparity read_image",
    "formats.uai": "read_uai",
    "formats.uai_writing": "write_uai",
    "hosts.explore": "explore",
    "model": "MRF Potts TruncatedLinear",
    "problems.deconvolution": "Deconvolution deconvolution_problem",
    "problems.given": "labelling_for",
    "problems.kinds": "example",
    "problems.problem": "Problem",
    "problems.stereo": "Stereo stereo_problem",
    "scripting.experiments": "race score_quality",
    "scripting.recorded": "open_run record",
    "scripting.solving": "solve",
    "solver.frame": "Frame Gaps",
    "solver.options": "Options",
    "solver.result": "Result",
    "solver.solver": "Solver",
    "solver.strategies.own": "register_family register_score",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names.split():
                return globals().setdefault(name, getattr(import_module(f"{__name__}.{module}"), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
