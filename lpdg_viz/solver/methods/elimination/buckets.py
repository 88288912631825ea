"""Variable elimination: finding an order, and minimising a sum of tables along it."""

import heapq
import math
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import groupby
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.certificate.core import MOST_ENTRIES, MOST_IN_ALL

Table = tuple[list[int], Floats]  # variables, and costs with an axis for each of them

_MOST_WAITING = 2**26  # entries of the tables that are alive at once
_SLAB = 2**20  # entries of a joint table that are written out at a time, or those of one label
_PER_VISIT = 250  # operations to look at one neighbour while ordering
_RUN = 64  # NumPy is slow where the innermost run of a broadcast is shorter


class Order(NamedTuple):
    """An order of elimination, and what it costs."""

    variables: list[int]
    entries: float  # of all tables; infinite if they pass a limit, and the order is then cut short
    operations: int  # the work that finding the order took


def min_fill(counts: list[int], pairs: Iterable[tuple[int, int]], seed: int) -> Order:
    """Find an order by always eliminating the variable that joins the fewest new pairs of its neighbours.

    `counts` gives each variable's number of labels, `pairs` are the edges, and `seed` breaks ties.
    """
    near = [0] * len(counts)  # sets of variables, as bits
    for one, other in pairs:
        if min(counts[one], counts[other]) > 1:
            near[one], near[other] = near[one] | 1 << other, near[other] | 1 << one
    ties, visits = np.random.default_rng(seed).random(len(counts)).tolist(), 0

    def priority(variable: int) -> tuple[bool, float, int]:
        nonlocal visits
        if (around := near[variable]).bit_count() >= MOST_ENTRIES.bit_length():
            return True, 0.0, variable  # too large whatever its fill, which takes long to count at a hub
        others = list(_members(around))
        visits += len(others) + 4
        fill = sum((around & ~near[other]).bit_count() - 1 for other in others) / 2
        entries = counts[variable] * math.prod(counts[other] for other in others)
        return entries > MOST_ENTRIES, fill + ties[variable] * (1 + fill / 2 * bool(seed)), variable

    current = {variable: priority(variable) for variable in range(len(counts))}
    heap, order, total, waiting = sorted(current.values()), list[int](), 0, dict[int, int]()
    while current:
        is_too_large, _, variable = first = heapq.heappop(heap)
        if current.get(variable) != first:
            continue
        around = changed = near[variable]
        entries = math.prod(counts[other] for other in _members(around))
        total += counts[variable] * entries
        if entries > _MOST_WAITING >> 10:
            waiting = {scope: size for scope, size in waiting.items() if not scope >> variable & 1} | {around: entries}
        if is_too_large or total > MOST_IN_ALL or sum(waiting.values()) > _MOST_WAITING:
            return Order(order, np.inf, _PER_VISIT * visits)
        order.append(current.pop(variable)[-1])
        # A variable whose fill changes has two neighbours among these, so the one of highest degree is skipped.
        busiest = max(_members(around), key=lambda other: near[other].bit_count(), default=-1)
        for other in _members(around):
            before, near[other] = near[other], (near[other] | around) & ~(1 << other | 1 << variable)
            changed |= near[other] if near[other] & ~before and other != busiest else 0
        for other in _members(changed):
            if (near[other] & around).bit_count() > 1 or around >> other & 1:
                current[other] = priority(other)
                heapq.heappush(heap, current[other])
        if len(order) % 256 == 0:
            allow_stop()
    return Order(order, total, _PER_VISIT * visits)


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (highest := bits.bit_length() - 1)
        bits ^= 1 << highest


def minimise(tables: list[Table], order: list[int]) -> tuple[float, dict[int, int]]:
    """Return the least sum of the tables, and the labels that reach it. A tie goes to the lower label."""
    ranks = {variable: rank for rank, variable in enumerate(order)}
    buckets: list[list[Table]] = [[] for _ in range(len(order) + 1)]
    for variables, table in tables:
        scope = [ranks[variable] for variable in variables]
        buckets[min(scope, default=-1)].append((sorted(scope), table.transpose(np.argsort(scope))))
    choices = []
    for rank, bucket in enumerate(buckets[:-1]):
        if not bucket:
            continue
        sizes = {variable: size for scope, table in bucket for variable, size in zip(scope, table.shape, strict=True)}
        scope = sorted(sizes)
        labels, *shape = (sizes[variable] for variable in scope)
        least, choice = np.full(shape, np.inf), np.zeros(shape, np.min_scalar_type(labels - 1))
        for first in range(0, labels, step := max(_SLAB // least.size, 1)):
            sizes[rank] = min(step, labels - first)
            slab = [(variables, table[first : first + step]) for variables, table in bucket]
            for label, table in enumerate(_summed(slab, scope, sizes), first):
                np.maximum(choice, (table < least) * choice.dtype.type(label), out=choice)
                np.minimum(least, table, out=least)
        bucket.clear()
        buckets[min(scope[1:], default=-1)].append((scope[1:], least))
        choices.append((rank, scope[1:], choice))
        allow_stop()
    chosen = [0] * len(order)
    for rank, scope, choice in reversed(choices):
        chosen[rank] = int(choice[tuple(chosen[other] for other in scope)])
    return math.fsum(table for _, table in buckets[-1]), dict(zip(order, chosen, strict=True))


def _summed(bucket: list[Table], outer: list[int], sizes: dict[int, int]) -> Floats:
    """Add up tables with ascending scopes into one over the variables `outer`.

    Tables with the same leading variables are added first, while the sums are still small.
    """
    shape = [sizes[variable] for variable in outer]
    inner = int(np.searchsorted(np.cumprod(shape[::-1]), _RUN)) + 1 if math.prod(shape) > _RUN**2 else len(outer)

    def widened(scope: list[int], table: Floats) -> Floats:
        table = table.reshape([sizes[variable] if variable in scope else 1 for variable in outer])
        if inner >= len(outer):
            return table
        return np.ascontiguousarray(np.broadcast_to(table, (*table.shape[:-inner], *shape[-inner:])))

    def total(tables: list[Table], axis: int) -> Floats:
        if len(tables) == 1 or axis >= len(outer) - inner:
            return reduce(np.add, (widened(*table) for table in tables))
        ordered = sorted(tables, key=(has_axis := lambda table: outer[axis] in table[0]))
        return reduce(np.add, (total(list(group), axis + 1) for _, group in groupby(ordered, has_axis)))

    return total(bucket, 0)
