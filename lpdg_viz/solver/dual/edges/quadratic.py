"""Quadratic edges, which cost min(weight * (a - b)^2, ceiling) with a positive weight. A message takes O(k)."""

import numpy as np

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.model import MRF
from lpdg_viz.model.parts import quadratic_form
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, as_int, helper, inlined
from lpdg_viz.solver.compiling.simd import WIDTH, Lanes, Scalar, after, rowwise
from lpdg_viz.solver.dual.costs import Costs
from lpdg_viz.solver.dual.edges.interface import EdgeType, Storage

_SHORT_REACH = 32  # up to this, shifted vector minima beat the scalar passes over the lower envelope
_LEAST_WEIGHT = 1e-200  # the envelope divides by the weight


def _takes(mrf: MRF, costs: Costs) -> Bools:
    edges, is_taken = mrf.edges, np.zeros(len(mrf.edges), bool)
    if form := quadratic_form(edges.matrix):
        is_taken[edges.on_matrix] = edges.weights[edges.on_matrix] * form[0] > _LEAST_WEIGHT
    return is_taken


def _storage(mrf: MRF, costs: Costs, edges: Ints) -> Storage:
    by_distance = mrf.edges.matrix[0]
    weights, ceilings = ((mrf.edges.weights[edges] * cost).clip(max=costs.penalty) for cost in by_distance[[1, -1]])
    labels, reach = len(by_distance), int((by_distance[1:] < by_distance[-1]).sum())
    return Storage(weights, ceilings, reach, np.append(np.arange(labels) + 0.5, np.arange(-labels, labels + WIDTH)))


@inlined
def _cost(numbers: Row, edge: Record, first_label: int, second_label: int) -> float:
    return min(edge.weight * (first_label - second_label) ** 2, edge.ceiling)


@rowwise(writes=1)
def _lower_by_four(
    out: Lanes,
    same: Lanes,
    below: Lanes,
    above: Lanes,
    near: Scalar,
    under: Lanes,
    over: Lanes,
    far: Scalar,
    most: Scalar,
) -> rows.Results:
    return (same.min(most).min((below.min(above) + near).min(under.min(over) + far)),)


@inlined
def _within_reach(edge: Record, source: Row, out: Row, work: Row) -> None:
    """Try each distance up to the edge's reach, two at a time, on a copy of `source` that is padded with infinity."""
    labels, weight, margin = as_int(edge.rows), edge.weight, as_int(edge.reach) + 2
    rows.fill(work, np.inf, margin)
    rows.fill(after(work, margin + labels), np.inf, margin)
    most, so_far = rows.copy(after(work, margin), source, labels) + edge.ceiling, source
    for near in range(1, max(margin - 1, 2), 2):
        far = near + 1
        nearer = after(work, margin - near), after(work, margin + near), weight * (near * near)
        further = after(work, margin - far), after(work, margin + far), weight * (far * far)
        _lower_by_four(out, so_far, *nearer, *further, most, labels)
        so_far = out


@rowwise(writes=1)
def _cross(out: Lanes, one: Lanes, following: Lanes, middle: Lanes, scale: Scalar) -> rows.Results:
    return ((following - one) * scale + middle,)


@rowwise(writes=1)
def _parabola(out: Lanes, distance: Lanes, weight: Scalar, height: Scalar) -> rows.Results:
    return (distance * distance * weight + height,)


@helper
def _by_envelope(numbers: Row, edge: Record, source: Row, out: Row, work: Row) -> None:
    """Read the result off the lower envelope of the parabolas source[b] + weight * (a - b)^2, one for each label b.

    The envelope is a stack of the parabolas that are lowest somewhere, each with the place from which it is lowest
    (Felzenszwalb and Huttenlocher, Distance Transforms of Sampled Functions, 2012).
    """
    labels, weight, scale = as_int(edge.rows), edge.weight, 0.5 / edge.weight
    middles, distances = numbers, after(numbers, labels)  # b + 1/2 for each b, and the whole numbers from -labels on
    places, parabolas, values = work, after(work, labels + WIDTH), after(work, 2 * labels + 4 * WIDTH)
    _cross(values, source, after(source, 1), middles, scale, labels - 1)
    places[0], parabolas[0], top, last = -np.inf, 0.0, 0, -np.inf
    for label in range(1, labels):
        crossing = values[label - 1]
        while crossing <= last and top > 0:
            top -= 1
            other, last = as_int(parabolas[top]), places[top]
            crossing = (source[label] - source[other]) * scale / (label - other) + (label + other) / 2
        top, last = top + 1, crossing
        places[top], parabolas[top] = crossing, distances[labels + label]
    # Each parabola writes whole vectors from its first label on, and the next one overwrites what is too much.
    places[top + 1], start = np.inf, 0
    for entry in range(top + 1):
        label, place = as_int(parabolas[entry]), places[entry + 1]
        if place >= start:
            stop = as_int(place) + 1 if place < labels - 1 else labels
            while start < stop:
                _parabola(after(values, start), after(distances, labels + start - label), weight, source[label], WIDTH)
                start += WIDTH
            start = stop
    rows.clip(out, values, rows.smallest(source, labels) + edge.ceiling, labels)


@helper
def _min_sum(numbers: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    if edge.reach <= _SHORT_REACH:
        _within_reach(edge, source, out, work)
    else:
        _by_envelope(numbers, edge, source, out, work)


TYPE = EdgeType(takes=_takes, storage=_storage, cost=_cost, min_sum=_min_sum)
