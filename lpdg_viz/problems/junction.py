"""An example in which three colours must meet inside a hole. It is built with the public interface alone."""

import numpy as np

from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem

_SIZE = 48
_TURN = 0.3  # radians, so that no border follows the grid
_COLOURS = {"blue": (0, 114, 178), "orange": (230, 159, 0), "green": (0, 158, 115)}
_HOLE = (200, 200, 200)
_KNOWN = 10.0  # the cost of changing a known pixel, which is more than all its edges weigh together


def junction_problem() -> Problem:
    """Return the problem of filling the hole with the shortest borders between the colours.

    The relaxation is loose, because mixing the colours in the hole costs less than any labelling.
    """
    y, x = np.indices((_SIZE, _SIZE)) - (_SIZE - 1) / 2
    sector = ((np.arctan2(x, -y) + _TURN) % (2 * np.pi) // (2 * np.pi / 3)).astype(int)
    is_known = (np.hypot(x, y) > 0.4 * _SIZE)[..., None]
    unary = _KNOWN * (is_known & (sector[..., None] != np.arange(3)))
    at = np.arange(_SIZE**2).reshape(_SIZE, _SIZE)
    sides = [(at[:, :-1], at[:, 1:]), (at[:-1], at[1:]), (at[:-1, :-1], at[1:, 1:]), (at[:-1, 1:], at[1:, :-1])]
    edges = np.concatenate([np.stack(pair, axis=-1).reshape(-1, 2) for pair in sides])
    lengths = np.hypot(np.diff(x.flat[edges]), np.diff(y.flat[edges])).ravel()
    mrf = MRF.from_edges(unary.reshape(-1, 3), edges, 1 / lengths)
    image = np.where(is_known, np.array([*_COLOURS.values()])[sector], _HOLE).astype(np.uint8)
    return Problem("Three-colour junction", mrf, image=image, label_name="colour", label_names=list(_COLOURS))
