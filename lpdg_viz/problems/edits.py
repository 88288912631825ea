"""What a user has done to a model: pinned nodes, and typed the costs of nodes and edges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints, read_only
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.model.conversion import as_integers, as_numbers

FREE = -1  # in place of a label, for a node with no pin
_GROWTH = 1.5  # a label's scribbles may grow by this factor before its colours are learnt again


@dataclass(frozen=True, eq=False)
class Edits:
    """A model as it was built, and the changes to it. Many of these share their arrays, so they take little memory."""

    built: MRF
    pins: Ints  # a label or FREE for each node
    typed: Mapping[tuple[int, ...], Floats] = field(default_factory=dict)  # the tables, by their nodes
    learnt_from: Ints | None = None  # in a segmentation, the pins whose colours gave `built` its unary costs

    def __deepcopy__(self, _memo: object) -> Edits:
        return self

    @classmethod
    def none_of(cls, mrf: MRF) -> Edits:
        return cls(mrf, read_only(np.full(mrf.node_count, FREE, np.int16)))

    @cached_property
    def pin_count(self) -> int:
        return int(np.count_nonzero(self.pins != FREE))

    def unpinned(self) -> MRF:
        """Return the model with the typed costs, but without the pins."""
        mrf = self.built
        for nodes, costs in self.typed.items():
            mrf = mrf.with_costs(nodes, costs)
        return mrf

    @property
    def mrf(self) -> MRF:
        """The model with all its changes. It is kept only while something else uses it."""
        if not (self.pin_count or self.typed):
            return self.built
        return _MODELS.get(self) or _MODELS.setdefault(self, self.unpinned().with_evidence(self.pins))

    def with_pins(self, nodes: ArrayLike, label: int | None) -> Edits:
        """Pin the nodes with these numbers or these flags, or free them if `label` is None."""
        given, mrf = np.asarray(nodes), self.built
        if given.dtype == bool:
            given = np.flatnonzero(mrf.by_node(given, "the mask of nodes"))
        which, pins = as_integers(as_numbers(given, "the nodes"), "nodes").ravel(), self.pins.copy()
        if len(outside := which[(which < 0) | (which >= mrf.node_count)]):
            raise InputError(f"there is no node {outside[0]} to pin; the model has {mrf.node_count:,}")
        if label is not None and len(which):
            mrf.relabelled(pins, {int(which[mrf.label_counts[which].argmin()]): label}, "the pin")
        pins[which] = FREE if label is None else label
        return replace(self, pins=read_only(pins))

    def with_costs(self, nodes: Iterable[int], costs: ArrayLike) -> Edits:
        """Give a node or an edge another table."""
        mrf = self.built.with_costs(scope := list(nodes), costs)
        key = tuple(sorted(map(int, scope)))
        return replace(self, typed={**self.typed, key: _table_of(mrf, key)})

    def table(self, nodes: Sequence[int]) -> Floats:
        """Return the costs of a node, or of the edge between two ascending nodes, without the effect of any pin."""
        return self.typed[tuple(nodes)] if tuple(nodes) in self.typed else _table_of(self.built, nodes)

    def has_costs_of(self, other: Edits) -> bool:
        """Whether the two differ at most in their pins."""
        return self.built is other.built and (self.typed is other.typed or not (self.typed or other.typed))

    @property
    def needs_learning(self) -> bool:
        """Whether a scribble that the colours were learnt from has changed, or a label has many new ones.

        A small correction does not count, so that it changes only its surroundings.
        """
        if (used := self.learnt_from) is None:
            return False
        most = int(self.built.label_counts.max())
        before, now = (np.bincount(pins[pins != FREE], minlength=most) for pins in (used, self.pins))
        return bool(((used != FREE) & (used != self.pins)).any() or (now > _GROWTH * before).any())

    def having_learnt(self, unary: Floats) -> Edits:
        """Return these edits of a model whose unary costs were learnt from the present pins."""
        return replace(self, built=replace(self.built, unary=unary.ravel()), learnt_from=self.pins)


def _table_of(mrf: MRF, nodes: Sequence[int]) -> Floats:
    if len(nodes) == 1:
        return mrf.unary[mrf.unary_starts[nodes[0]] : mrf.unary_starts[nodes[0] + 1]].copy()
    return mrf.edges.table(mrf.edges.between(*nodes), *mrf.label_counts[list(nodes)].tolist()).copy()


_MODELS: WeakValueDictionary[Edits, MRF] = WeakValueDictionary()
