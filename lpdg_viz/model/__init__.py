"""The Markov random field, and where its nodes lie."""

from lpdg_viz.model.mrf import MRF, Potts, TruncatedLinear

__all__ = ["MRF", "Potts", "TruncatedLinear"]
