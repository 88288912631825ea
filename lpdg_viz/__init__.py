"""See where a MAP-MRF relaxation is loose, and close the gap. docs/api.md describes this interface.

Only the names listed here are public. Importing them does not import Streamlit.
"""

from lpdg_viz.errors import InputError
from lpdg_viz.formats.uai import read_uai, write_uai
from lpdg_viz.model import MRF, Potts, TruncatedLinear
from lpdg_viz.solver.frame import Frame, Gaps
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result, solve
from lpdg_viz.solver.solver import Solver

__all__ = [
    "MRF",
    "Frame",
    "Gaps",
    "InputError",
    "Options",
    "Potts",
    "Result",
    "Solver",
    "TruncatedLinear",
    "read_uai",
    "solve",
    "write_uai",
]
