"""Freeing messages that have jammed below the LP's optimum.

With more than two labels, sweeps can come to rest where no one message can raise the bound, though several together
could. The cause lies among the labels that are nearly tied, near the gaps. Their LP is small, so it is solved exactly,
and its dual solution says in which direction the messages should move together.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints, ranges
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.focus import Focus, around, joined_to
from lpdg_viz.solver.dual.momentum import segments_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.schedules import Schedule
from lpdg_viz.solver.dual.sweeper import Sweeper
from lpdg_viz.solver.dual.window import Limits, TooLargeError, UnsolvedError, Window


class Move(NamedTuple):
    """A change of messages that may free a jam."""

    nodes: Ints  # at whose edges it lies
    places: Ints  # in the pool
    changes: Floats
    least_gain: float  # that would make it worth keeping


def can_jam(relaxation: Relaxation) -> bool:
    """Whether the relaxation is of a kind whose jams can be freed."""
    return relaxation.mrf.label_counts.max() > 2 and not len(relaxation.larger_regions)


def way_out(relaxation: Relaxation, labelling: Ints, shares: Floats, gap: float, margins: Floats) -> Move | None:
    """Return the move that the LP suggests, or None if the bound is at its optimum or the LP would be too large.

    `shares` has each node's part of the labelling's `gap`, and `margins` has the lead of each node's best label.
    """
    least = tuning.LEAST_JAM * gap
    loose = shares > least / max(int(np.count_nonzero(shares)), 1)
    if least <= relaxation.graph.tiny or relaxation.nodes["degree"][loose].sum() > tuning.JAM_EDGES:
        return None
    for tie in tuning.JAM_TIES:
        nodes = np.flatnonzero(joined_to(relaxation, np.flatnonzero(loose), loose | (margins <= tie * gap)))
        if loose.any() and relaxation.nodes["degree"][nodes].sum() <= tuning.JAM_EDGES:
            with suppress(TooLargeError, UnsolvedError):
                window = Window(relaxation, labelling, nodes, gap, Limits(tuning.JAM_PAIRS, tie))
                is_solved = gap - window.saving <= 2 * least
                return None if is_solved else Move(nodes, *_in_pool(relaxation, *window.better_messages()), least / 10)
    return None


def take(relaxation: Relaxation, schedule: Schedule, move: Move) -> bool:
    """Make the move and sweep round it, if that raises the bound. Returns whether it does."""
    active = around(relaxation, np.isin(np.arange(relaxation.mrf.node_count), move.nodes), tuning.JAM_RADIUS)
    focus, pool, bound = Focus.on(relaxation, active), relaxation.graph.pool, relaxation.lower_bound()
    changing = ranges(*segments_of(relaxation, focus).T)
    before = pool[changing]
    # The labels that the LP left out may become the cheapest after a whole move, so shorter ones are tried too.
    for part in tuning.JAM_MOVES:
        np.add.at(pool, move.places, part * move.changes)
        sweeper, reached = Sweeper(focus), -np.inf
        for _ in range(tuning.JAM_SWEEPS):
            reached = schedule.sweep(relaxation, sweeper, reached)
        if reached - bound > move.least_gain:
            return True
        pool[changing] = before
    schedule.pass_messages(relaxation, focus)
    return False


def _in_pool(relaxation: Relaxation, edges: Ints, sides: Ints, labels: Ints, changes: Floats) -> tuple[Ints, Floats]:
    """Return the entries of the pool that these changes of messages alter, and by how much."""
    records = relaxation.graph.regions[edges]
    is_stored = (sides == 1) | (records["is_folded"] == 0)
    messages = records["messages"] + sides * records["rows"] * (1 - records["is_folded"]) + labels
    tables = relaxation.nodes["table"][np.where(sides, records["second"], records["first"])]
    places = np.append(messages[is_stored], (tables + labels)[tables >= 0])
    return places, np.append(changes[is_stored], -changes[tables >= 0])
