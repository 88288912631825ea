"""The Markov random field (MRF): how it is stored, built and checked. Start with `mrf.py`."""

from lpdg_viz.model.factors import Potts, TruncatedLinear
from lpdg_viz.model.mrf import MRF, HasModel, model_of

__all__ = ["MRF", "HasModel", "Potts", "TruncatedLinear", "model_of"]
