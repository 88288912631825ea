"""The one loop that runs a solver. `solve`, recorded runs, races and the explorer all take their steps from it."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from numbers import Real
from typing import Protocol

from lpdg_viz.errors import InputError
from lpdg_viz.slices import Stopped, between_slices
from lpdg_viz.solver.frame import Status


class Steppable(Protocol):
    """A solver, with whatever its owner records about each step."""

    @property
    def has_ended(self) -> bool:
        """Whether no further step follows."""

    def advance(self) -> None:
        """Take one step."""

    def stop(self, reason: Status) -> None:
        """End now, with this status."""


def steps(
    run: Steppable, reason_to_stop: Callable[[], Status | None] = lambda: None, *, mid_step: bool = False
) -> Iterator[bool]:
    """Advance a run until it ends or there is a reason to stop it, and yield True after each step.

    `reason_to_stop` is asked before each step. With `mid_step` it is also asked between the slices of a step, which is
    then given up halfway. A caller that leaves the loop early only pauses the run.
    """
    reason = None

    def give_up_if_told() -> None:
        nonlocal reason
        if reason := reason_to_stop():
            raise Stopped

    while not run.has_ended:
        try:
            give_up_if_told()
            with between_slices(give_up_if_told) if mid_step else nullcontext():
                run.advance()
        except Stopped:
            if reason is None:  # an outer caller raised it, and will handle it
                raise
            return run.stop(reason)
        yield True


def check_time_limit(time_limit: float) -> None:
    if not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"the time limit must be at least 0 seconds, not {time_limit!r}")
