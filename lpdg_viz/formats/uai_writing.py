"""Models and labellings as UAI text. docs/formats.md gives the rules."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats import files
from lpdg_viz.formats.files import COMPRESSORS, FilePath, format_of
from lpdg_viz.formats.uai import POTTS_SIZE
from lpdg_viz.formats.writing import replacing
from lpdg_viz.model import MRF, HasModel, limits, model_of
from lpdg_viz.model.parts import distance_table

_LARGEST_COST = -math.log(np.finfo(float).tiny)


def write_uai(mrf: MRF | HasModel, path: FilePath) -> None:
    """Write a model in the format of the UAI inference competitions, for other solvers or for `read_uai`.

    Parameters
    ----------
    mrf : MRF or Problem
        The model.
    path : str or path
        The file. It gets the potentials exp(-cost) or, if its name ends in .LG, their logarithms, which large costs
        need. A further .gz or .xz compresses it.

    Examples
    --------
    >>> from lpdg_viz import example, read_uai, write_uai
    >>> write_uai(example("triangle"), "triangle.uai.LG")
    >>> read_uai("triangle.uai.LG").node_count
    3
    """
    mrf, pack = model_of(mrf), COMPRESSORS.get(Path(path).suffix.lower())
    with replacing(path) as file, pack(file, "wb") if pack else nullcontext(file) as stream:
        size = sum(stream.write(line.encode()) for line in model_lines(mrf, logarithmic=format_of(path) == ".lg"))
    if size > files.MAX_UNPACKED_BYTES:
        warn(
            f"{path} holds {math.ceil(size / 2**20):,} MB of text, so lpdg, which reads up to "
            f"{files.MAX_UNPACKED_BYTES >> 20} MB, cannot open it again."
        )


def result_text(labelling: Ints) -> str:
    """A labelling in the result format of the UAI competitions."""
    return f"MPE\n{len(labelling)} {' '.join(map(str, labelling.tolist()))}\n"


def model_lines(mrf: MRF, logarithmic: bool) -> Iterator[str]:
    """The text of a model, piece by piece. Potts shorthand is used only among log-potentials."""

    def entry(costs: Floats, copies: int = 1) -> str:
        values = 0.0 - costs / copies if logarithmic else np.exp(-costs / copies)
        return f"\n{costs.size}\n{' '.join(map(repr, values.ravel().tolist()))}\n" * copies

    @lru_cache(16)
    def distances(rows: int, columns: int, weight: float, cap: float) -> str:
        return entry(distance_table(rows, columns, weight, cap))

    if not logarithmic:
        check_potentials(mrf)
    edges, counts = mrf.edges, mrf.label_counts.tolist()
    unary = _unary(mrf, logarithmic)
    scopes = [*([node] for node in range(mrf.node_count)), *edges.ends.tolist()]
    scopes += [list(factor.scope) for factor in mrf.factors]
    copies = _copies(mrf, unary)
    yield f"MARKOV\n{mrf.node_count}\n{' '.join(map(str, counts))}\n{sum(copies)}\n"
    for scope, count in zip(scopes, copies, strict=True):
        yield f"{len(scope)} {' '.join(map(str, scope))}\n" * count
    remaining = iter(copies)
    for costs in np.split(unary, mrf.unary_starts[1:-1]):
        yield entry(costs, next(remaining))
    is_table = edges.table_starts >= 0
    is_table[edges.on_matrix] = True
    columns = (np.arange(len(edges)), edges.ends, edges.weights, edges.caps, is_table)
    for edge, (first, second), weight, cap, has_table in zip(*(column.tolist() for column in columns), strict=True):
        if (count := next(remaining)) > 1 or has_table:
            yield entry(edges.table(edge, counts[first], counts[second]), count)
        elif cap == 1 and logarithmic:
            yield f"\n{POTTS_SIZE}\n{-weight!r}\n"
        else:
            yield distances(counts[first], counts[second], weight, cap)
    for factor in mrf.factors:
        yield entry(factor.table, next(remaining))


def _copies(mrf: MRF, unary: Floats) -> list[int]:
    """How many equal factors each node, edge and larger factor is written as.

    Costs that have added up past the limit for one factor could not be read back, so they are divided by a power of 2.
    """
    values, starts, places = replace(mrf, unary=unary).tables()
    largest = np.concatenate([np.zeros(mrf.node_count), _largest_compact_costs(mrf), np.zeros(len(mrf.factors))])
    largest[places] = np.maximum.reduceat(np.abs(np.nan_to_num(values, posinf=0)), starts)
    return (2 ** np.ceil(np.log2((largest / limits.MAX_COST).clip(min=1)))).astype(np.int64).tolist()


def _largest_compact_costs(mrf: MRF) -> Floats:
    """Return the largest finite cost, in absolute value, of each edge that stores no table."""
    edges = mrf.edges
    largest = np.abs(edges.weights) * np.minimum(mrf.label_counts[edges.ends].max(axis=1) - 1, edges.caps).clip(min=1)
    largest[edges.on_matrix] = np.abs(edges.matrix_range()).max(axis=0)
    return largest


def check_potentials(mrf: MRF) -> None:
    """Refuse a model with a potential that would overflow, or be read as a forbidden state."""
    edges, largest = mrf.edges, _largest_compact_costs(mrf)
    for costs in (_unary(mrf, False), edges.tables, largest, *(each.table for each in mrf.factors)):
        if np.abs(costs).max(initial=0, where=np.isfinite(costs)) > _LARGEST_COST:
            raise InputError(
                f"costs beyond {_LARGEST_COST:.0f} are too large to write as potentials; save the model as .UAI.LG"
            )


def entry_count(mrf: MRF) -> int:
    """Count the potentials that the model has when every edge is written as a full table."""
    pairs = int(mrf.label_counts[mrf.edges.ends].prod(axis=1).sum())
    return len(mrf.unary) + pairs + sum(factor.table.size for factor in mrf.factors)


def _unary(mrf: MRF, logarithmic: bool) -> Floats:
    """Return the nodes' costs with the model's constant added, since other programs refuse a factor on no node.

    Potentials share the constant among all nodes, because exp(-constant) may overflow or underflow in one.
    """
    carriers = 1 if logarithmic else mrf.node_count
    costs = mrf.unary.copy()
    costs[: mrf.unary_starts[carriers]] += mrf.constant / carriers
    return costs
