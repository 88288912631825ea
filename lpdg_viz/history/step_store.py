"""A store for a run's packed frames or checkpoints, keyed by step and held within a memory budget."""

import bisect
from typing import Generic, TypeVar

import numpy as np

Item = TypeVar("Item")


class StepStore(Generic[Item]):
    """At most `most` items, of at most `budget` bytes together.

    When full, it drops the item whose neighbours are closest, so the remaining steps are spread evenly.
    """

    def __init__(self, budget: int, most: int) -> None:
        self.budget, self._most = budget, most
        self.nbytes = 0
        self.steps: list[int] = []
        self._items: dict[int, tuple[Item, int]] = {}

    def __contains__(self, step: int) -> bool:
        return step in self._items

    def __getitem__(self, step: int) -> Item:
        return self._items[step][0]

    def copy(self) -> "StepStore[Item]":
        """Return another store with the same items."""
        twin: StepStore[Item] = StepStore(self.budget, self._most)
        for step, item in self._items.copy().items():
            twin.put(step, *item)
        return twin

    def put(self, step: int, item: Item, nbytes: int) -> None:
        """Keep an item in place of any at that step, unless it alone is over the budget."""
        if step in self._items:
            self._drop(self.steps.index(step))
        if nbytes > self.budget:
            return
        bisect.insort(self.steps, step)
        self._items[step], self.nbytes = (item, nbytes), self.nbytes + nbytes
        self.thin()

    def thin(self) -> None:
        """Drop items until the store is within its limits. The earliest and the latest are dropped last."""
        while self.steps and (self.nbytes > self.budget or len(self.steps) > self._most):
            steps = np.array(self.steps)
            self._drop(int(np.argmin(steps[2:] - steps[:-2])) + 1 if len(steps) > 2 else 0)

    def at_or_before(self, step: int) -> int | None:
        """The latest kept step that is not after this one."""
        place = bisect.bisect_right(self.steps, step)
        return self.steps[place - 1] if place else None

    def cut_after(self, step: int) -> None:
        """Drop the items of all steps after `step`."""
        while self.steps and self.steps[-1] > step:
            self._drop(-1)

    def _drop(self, place: int) -> None:
        self.nbytes -= self._items.pop(self.steps.pop(place))[1]
