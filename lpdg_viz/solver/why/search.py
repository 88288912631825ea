"""Explaining a hot spot by the LP of a window round it (`dual/window.py`), which grows until it accounts for the gap.

If the LP's solution is whole, it is a better labelling. If it is fractional, the window's own best labelling is found
too, and the difference between the two is the looseness of the relaxation.
"""

import heapq
import itertools
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model.holding import held_outside
from lpdg_viz.solver.dual.focus import around, joined_to
from lpdg_viz.solver.dual.gaps import region_gaps, split_gaps
from lpdg_viz.solver.dual.window import Limits, TooLargeError, UnsolvedError, Window
from lpdg_viz.solver.methods import uses_inequalities
from lpdg_viz.solver.primal.decoding import decode_independently, margins
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.why.cycles import contradiction_in
from lpdg_viz.solver.why.explanation import Explanation

# The nodes of each window in turn, and the pairs of labels that its LP may have.
WINDOWS = ((40, 3000), (120, 8000), (360, 20_000), (800, 40_000), (2000, 40_000))
_FEWEST_NODES = 6
_MOST_SECONDS = 3  # for one LP, since HiGHS cannot be cancelled
_REACH, _FEWER_LABELS = 4, (np.inf, 8, 4, 2)  # a state that is dearer by 4 times the gap has under 1/4 of the weight
_MOST_ENTRIES = 2**24  # of the tables and messages at a window's nodes
_FAINT = 1e-3  # part of a hot spot's gap, or of its largest share, that does not count
_NEGLIGIBLE = 1e-5  # the same for the whole gap
_DETOUR = 8  # a window takes this many undecided nodes in a row as readily as one whose label is clear
_MOST_STEPS, _BYTES_PER_PAIR = 2000, 60_000  # the search for a window's best labelling passes over so much memory


class Explainer:
    """Explains the gap between a labelling, by default the best, and a solver's bound. The solver must stand still."""

    def __init__(self, solver: Solver, labelling: Ints | None = None, windows: int = len(WINDOWS)) -> None:
        self._windows, view = WINDOWS[:windows], solver.inspect()
        if uses_inequalities(view.method):
            raise InputError(
                "only the local relaxation can be explained, and this step belongs to the semidefinite one"
            )
        state = view.scheduler().state
        self._relaxation, self._tables = state.relaxation, view.tables()
        self.labelling = view.labelling() if labelling is None else labelling.copy()
        energy = view.mrf.energy(self.labelling)
        if energy == np.inf:
            raise InputError("this labelling takes a forbidden state, so it has no finite gap to explain")
        self.shares = split_gaps(
            state.relaxation, self.labelling, region_gaps(state.relaxation, self.labelling)
        ).per_pixel
        self.gap, self._noise = float(self.shares.sum()), max(1e-6 * state.precision.unit, 1e-13 * abs(energy))
        if self.gap <= self._noise or (solver.status == "optimal" and energy <= solver.energy + self._noise):
            self.gap, self.shares = 0.0, 0 * self.shares
        self._noise = max(self._noise, _NEGLIGIBLE * self.gap / len(self.shares))
        self._margins = np.where(decode_independently(state.relaxation) == self.labelling, margins(state.relaxation), 0)

    def hot_spots(self) -> Iterator[Explanation | None]:
        """Yield what `at` does for each hot spot, from the hottest on.

        The last explanations of two hot spots never change the same node or edge, so their savings add up.
        """
        heat, is_held = self.shares.copy(), np.zeros(len(self.shares), bool)
        while heat.sum() > _NEGLIGIBLE * self.gap and heat.max() > self._noise:
            spot = Explanation(int(heat.argmax()), 0)
            for found in self._growing(spot.node, heat, is_held):
                spot = found or spot
                yield found
            heat[spot.area] = heat[spot.node] = 0
            is_held |= around(self._relaxation, np.isin(np.arange(len(heat)), list(spot.fractions)), 1)

    def at(self, node: int) -> Iterator[Explanation | None]:
        """Yield ever fuller explanations at a node, one for each size of window, and None in between."""
        return self._growing(node, self.shares, np.zeros(len(self.shares), bool))

    def _growing(self, node: int, heat: Floats, is_held: Bools) -> Iterator[Explanation | None]:
        # A node without heat may lie in the undecided area of any hot spot.
        scale = heat[node] if heat[node] > _FAINT * heat.max() else heat.max()
        is_hot = heat > max(_FAINT * min(scale, heat[node] if heat[node] > self._noise else scale), self._noise)
        best = Explanation(node, float(heat[node] * is_hot[node]), area=np.array([node]))
        if not is_hot[node] and not self._margins[node] < scale:
            yield best
            return
        nearest, known = self._by_distance(node, is_hot, scale), list[int]()
        for size, pairs in self._windows:
            known += itertools.islice(nearest, size - len(known))
            try:
                window, order = self._largest_window(known, is_held, heat, scale, pairs, len(known) < size)
            except UnsolvedError:
                break
            yield None
            if window is None:
                continue
            area = self._area(node, is_hot, list(window.fractions()))
            found = yield from self._read(window, node, np.sort(order[~is_held[order]]), area, pairs)
            if found.saving > (1 + _NEGLIGIBLE) * best.saving or not best.saving:
                ranks = {each: rank for rank, each in enumerate(order.tolist())}
                gap = max(float(heat[order][area[order] & is_hot[order]].sum()), found.saving)
                cycle = contradiction_in(found.fractions, found.pairs, ranks)
                yield (best := replace(found, gap=gap, area=order[area[order]], contradiction=cycle))
            if window.is_complete or (best.saving and best.saving >= (1 - _FAINT) * heat[area].sum()):
                return
        if not len(best.window):
            yield best

    def _by_distance(self, start: int, is_hot: Bools, scale: float) -> Iterator[int]:
        """Yield the nodes from `start` outwards. Paths through hot or undecided nodes count as short."""
        queue, seen = [(0.0, start)], {start}
        while queue:
            distance, node = heapq.heappop(queue)
            yield node
            for other in self._tables.edges_at(node).keys() - seen:
                doubt = 0 if is_hot[other] else min(self._margins[other] / scale, 1)
                heapq.heappush(queue, (distance + 1 + _DETOUR * doubt, other))
                seen.add(other)

    def _largest_window(
        self, known: list[int], is_held: Bools, heat: Floats, scale: float, pairs: int, is_whole: bool
    ) -> tuple[Window | None, Ints]:
        """Return an LP with at most so many pairs, and the first of the `known` nodes that it takes.

        If it would be larger, it gets fewer labels, and then fewer nodes.
        """
        order = np.array(known)
        while len(nodes := np.sort(order[~is_held[order]])) >= min(_FEWEST_NODES, len(known)) and len(nodes):
            records, gap = self._relaxation.nodes[nodes], max(float(heat[order].sum()), _FAINT * scale)
            tries = [(np.inf, np.inf)] * (is_whole and len(order) == len(known))
            tries += [(_REACH, labels) for labels in _FEWER_LABELS if not records["labels"].max() <= labels < np.inf]
            for reach, labels in tries * bool(records["degree"] @ records["labels"].astype(np.int64) <= _MOST_ENTRIES):
                with suppress(TooLargeError):
                    limits = Limits(pairs, reach, labels, _MOST_SECONDS)
                    return Window(self._relaxation, self.labelling, nodes, gap, limits), order
            order = order[: 2 * len(order) // 3]
        return None, order

    def _area(self, node: int, is_hot: Bools, moved: list[int]) -> Bools:
        """Flag the hot and the moved nodes that a chain of such nodes joins to `node`. Others are other hot spots."""
        is_in = is_hot.copy()
        is_in[[node, *moved]] = True
        return joined_to(self._relaxation, np.array([node]), is_in)

    def _read(
        self, window: Window, node: int, nodes: Ints, area: Bools, pairs: int
    ) -> Generator[None, None, Explanation]:
        """Return what the LP's solution says about an area, and compare it with the best real labelling."""
        fractions = window.fractions()
        saving = sum(part for each, part in window.savings().items() if area[each])
        elsewhere = np.isin(np.arange(len(area)), list(fractions)) & ~area
        nodes = nodes[~around(self._relaxation, elsewhere, 1)[nodes]]
        if saving <= self._noise:
            return Explanation(node, 0, window=nodes)
        fractions = {each: weights for each, weights in fractions.items() if area[each]}
        if all(len(weights) == 1 for weights in fractions.values()):
            better, improvement, most = {each: min(weights) for each, weights in fractions.items()}, saving, saving
        else:
            better, improvement, most = yield from self._best_labelling(nodes, pairs)
        if improvement >= saving - max(self._noise, _NEGLIGIBLE * saving):
            whole = {each: {label: 1.0} for each, label in better.items()}
            return Explanation(
                node, 0, improvement, improvement, 0, whole, self._pairs_of(better), better, window=nodes
            )
        joint = {ends: weights for ends, weights in window.pairs().items() if area[ends[0]]}
        looseness = saving - most if saving - most > self._noise else 0.0
        return Explanation(node, 0, saving, improvement, looseness, fractions, joint, better, window=nodes)

    def _best_labelling(self, nodes: Ints, pairs: int) -> Generator[None, None, tuple[dict[int, int], float, float]]:
        """Return the best changes of these nodes' labels that are found, what they gain, and the most that any can."""
        part, numbers = held_outside(self._relaxation.mrf, nodes, self.labelling)
        solver, before = Solver(part, initial=self.labelling[numbers]), part.energy(self.labelling[numbers])
        while solver.status is None and solver.inspect().step < min(
            _MOST_STEPS, pairs * _BYTES_PER_PAIR / solver.nbytes
        ):
            solver.advance()
            yield
        labels = solver.inspect().labelling()
        gain = before - part.energy(labels)
        changed = np.flatnonzero(labels != self.labelling[numbers]) if gain > self._noise else labels[:0]
        gain = gain if len(changed) else 0.0
        most = gain if solver.status == "optimal" else max(before - solver.lower_bound, gain)
        return dict(zip(numbers[changed].tolist(), labels[changed].tolist(), strict=True)), gain, most

    def _pairs_of(self, labels: dict[int, int]) -> dict[tuple[int, int], dict[tuple[int, int], float]]:
        ends = ((node, other) for node in labels for other in self._tables.edges_at(node) if node < other in labels)
        return {(first, second): {(labels[first], labels[second]): 1.0} for first, second in ends}
