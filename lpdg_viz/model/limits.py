"""The largest models that are accepted. Each limit is checked before the memory is allocated."""

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.errors import InputError

MAX_NODES = 4_000_000
MAX_LABELS = 4096
MAX_TABLE_SIZE = 2**24
MAX_ARITY = 32
MAX_COST = 1e30  # of one factor, as it is given
# The limit once factors on one scope, or constants, are added up. No model that fits in memory can pass it.
MAX_SUMMED_COST = 1e40
MAX_MEMORY = 4 * 2**30
# The solver replaces +inf in the shared matrix by a large finite cost. Times a weight below this, that cost would no
# longer forbid the pair, so such an edge gets a table of its own.
LEAST_FORBIDDING_WEIGHT = 1e-50
MATRIX_COPIES = 3  # the solver stores the shared matrix of label costs twice, and its transpose once
# Listing one pair of a larger factor's nodes takes about as much memory as this many entries of a message.
ENTRIES_PER_TIE = 7

# What the solver holds for each region (node, edge or factor) besides costs and messages, candidate clusters included.
_BYTES_PER_REGION = 400
_WORK_SPACE = 2**26
_BYTES_PER_LISTED_EDGE = 128  # while repeated edges are added up


def check_label_counts(label_counts: np.ndarray) -> None:
    """Refuse too many nodes, and nodes with no label or too many."""
    if not 1 <= len(label_counts) <= MAX_NODES:
        raise InputError(f"a model needs 1 to {MAX_NODES:,} variables, not {len(label_counts):,}")
    wrong = np.flatnonzero((label_counts < 1) | (label_counts > MAX_LABELS))
    if len(wrong):
        raise InputError(f"variable {wrong[0]} has {label_counts[wrong[0]]:,} labels; it needs 1 to {MAX_LABELS:,}")


def check_costs(costs: np.ndarray, what: str, largest: float = MAX_COST) -> None:
    """Refuse NaN, minus infinity and costs beyond ±`largest`. Plus infinity is allowed, and forbids a state."""
    if costs.dtype.kind != "f":
        return
    least, greatest = float(costs.min(initial=0)), float(costs.max(initial=0))
    if np.isnan(least):
        raise InputError(f"{what} must not contain NaN")
    if least < -largest or (greatest > largest and float(costs.max(initial=0, where=costs < np.inf)) > largest):
        raise InputError(f"{what} must lie between -{largest:g} and {largest:g}, or be +inf to forbid")


def check_weighted(weights: Floats, matrix: Floats) -> None:
    """Refuse weights whose products with a matrix of valid costs are not valid costs."""
    if weights.min(initial=0) < 0 and matrix.max() == np.inf:
        raise InputError("label costs that forbid a pair with +inf need weights of at least 0")
    largest = np.abs(matrix).max(initial=0, where=matrix < np.inf)
    if np.abs(weights).max(initial=0) * max(largest, 1) > MAX_COST:
        raise InputError(f"weights, and their products with label costs, must lie within ±{MAX_COST:g}")


def check_listed_edges(count: int) -> None:
    """Refuse a list of edges that is too long to sort, however many of them are repeats."""
    if count > (most := MAX_MEMORY // _BYTES_PER_LISTED_EDGE):
        raise InputError(
            f"{count:,} edges are over the limit of {MAX_MEMORY / 2**30:g} GB, within which {most:,} can be listed"
        )


def memory_needed(regions: int, table_entries: int, message_entries: int) -> int:
    """Estimate the peak bytes of a model and its solver. `regions` counts nodes, edges and larger factors.

    Each table is held four times: by the model, as finite costs, as reparameterised costs and for the momentum. Each
    message is held twice.
    """
    return _WORK_SPACE + _BYTES_PER_REGION * regions + 8 * (4 * table_entries + 2 * message_entries)


def check_memory(regions: int, table_entries: int, message_entries: int, advice: str) -> None:
    """Refuse a model whose solver would not fit."""
    if (needed := memory_needed(regions, table_entries, message_entries)) > MAX_MEMORY:
        raise InputError(
            f"solving this model needs about {needed / 2**30:,.1f} GB, over the limit of "
            f"{MAX_MEMORY / 2**30:g} GB: {advice}"
        )
