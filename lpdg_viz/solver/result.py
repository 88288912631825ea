"""How a run ended."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lpdg_viz.arrays import Ints, read_only
from lpdg_viz.solver.frame import Frame, Proof, Status, gap_between
from lpdg_viz.solver.solver import Solver

Row = tuple[float, float, float]  # seconds, lower bound, energy


@dataclass(frozen=True, eq=False)
class Result:
    """How a run ended. The energy is that of the best labelling, rescored on the original model."""

    status: Status
    energy: float
    lower_bound: float
    pairwise_bound: float  # the bound before any cluster
    labelling: Ints = field(repr=False)
    clusters: int
    sweeps: int
    seconds: float  # set-up included, compiling not
    trace: tuple[Row, ...] = field(repr=False)
    frame: Frame = field(repr=False)  # of the last step
    proof: Proof | None = None  # of the status optimal or infeasible
    search: str | None = None  # what came of toulbar2's search, as a sentence
    beyond: tuple[str, ...] = ()  # what the run has used that the paper lacks
    outlook: dict[str, str] | None = field(default=None, repr=False)  # for an open gap: known, where and advice
    warnings: tuple[str, ...] = ()
    error_percent: float | None = None  # only with a ground truth
    refined_error_percent: float | None = None  # only with that, and filling or sub-pixel refinement
    error_threshold: float | None = None  # only with that, for stereo: in pixels of the original
    smoothness: float | None = None  # only for a deconvolution
    initial_energy: float | None = None  # only with a labelling to start from
    given: dict[str, float] | None = None  # only with a labelling to measure against

    def __getattribute__(self, name: str) -> Any:
        """A run that was left in mid-step holds a function for its frame, which would have taken too long."""
        value = super().__getattribute__(name)
        if name == "frame" and callable(value):
            value = vars(self)[name] = value()
        return value

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"frame": self.frame}

    @property
    def gap(self) -> float:
        """The energy less the lower bound."""
        return gap_between(self.energy, self.lower_bound)

    @property
    def has_frame(self) -> bool:
        """Whether `frame` can be had without waiting."""
        return not callable(vars(self)["frame"])

    def to_json(self) -> dict[str, Any]:
        """The result as strict JSON values: an infinite number becomes None."""
        numbers = ("energy", "lower_bound", "gap", "pairwise_bound", "clusters", "sweeps", "seconds")
        optional = ("error_percent", "refined_error_percent", "error_threshold", "smoothness", "initial_energy")
        given = {name: finite_or_none(value) for name, value in (self.given or {}).items()}
        return {
            "status": self.status,
            "proof": self.proof,
            "search": self.search,
            "beyond": list(self.beyond),
            **{name: finite_or_none(getattr(self, name)) for name in numbers},
            "labelling": self.labelling.tolist(),
            "trace": [[finite_or_none(value) for value in row] for row in self.trace],
            "outlook": self.outlook,
            "warnings": list(self.warnings),
            **{name: finite_or_none(value) for name in optional if (value := getattr(self, name)) is not None},
            **({"given": given} if given else {}),
        }


def finite_or_none(value: float) -> float | None:
    """A number that strict JSON can hold."""
    return value if math.isfinite(value) else None


def result_fields(solver: Solver, before: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a result that a solver knows. The labelling is copied only if it has changed since `before`."""
    energy, view = solver.energy, solver.inspect()
    is_same = before.get("energy") == energy < math.inf
    # Two sums of the same costs in another order may differ in the last digits.
    bound = min(solver.lower_bound, energy)
    return {
        "status": solver.status,
        "proof": view.proof,
        "beyond": view.beyond,
        "energy": energy,
        "lower_bound": bound,
        "pairwise_bound": bound if view.pairwise_bound is None else min(bound, view.pairwise_bound),
        "labelling": before["labelling"] if is_same else read_only(view.labelling()),
        "clusters": view.cluster_count,
        "sweeps": view.sweeps,
    }


def result_of(solver: Solver, seconds: float, trace: list[Row]) -> Result:
    """The result of a solver that has ended. The trace gets its last row."""
    frame, known = solver.frame(), result_fields(solver, {})  # the frame first, since making it is the peak of memory
    last = seconds, known["lower_bound"], known["energy"]
    return Result(**known, seconds=seconds, trace=(*trace, last), frame=frame)
