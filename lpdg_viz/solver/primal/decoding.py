"""The labelling that the beliefs suggest by themselves, as in the paper."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal.kernels import decode


def decode_independently(relaxation: Relaxation) -> Ints:
    """Give each node the label at which its belief is least."""
    labelling = np.empty(relaxation.mrf.node_count, np.int64)
    decode.decode_independently(relaxation.graph, labelling)
    return labelling


def margins(relaxation: Relaxation) -> Floats:
    """Return how far each node's second-best label is behind its best."""
    values = np.empty(relaxation.mrf.node_count)
    decode.measure_margins(relaxation.graph, values)
    return values
