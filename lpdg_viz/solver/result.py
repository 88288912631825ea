"""`Result`, the outcome of a run, and how it is gathered from a solver."""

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
    """The outcome of a run: the best labelling, and how close to optimal it is proven to be.

    An attribute that does not apply is None.

    Attributes
    ----------
    status : str
        Why the run ended: "optimal", "within_tolerance", "stalled" (the bound stopped rising), "exhausted" (no cluster
        is left to add), "relaxed" (a gap is left and `tighten` is off), "time_limit", "interrupted", "infeasible"
        (every labelling is forbidden) or "audited" (see `audit`).
    labelling : ndarray of int
        The best labelling found, flat.
    energy, lower_bound, gap : float
        The labelling's energy in the original model, a bound that no energy is below, and their difference.
    pairwise_bound : float
        The lower bound before any cluster was added.
    clusters, sweeps : int
        The number of clusters in the relaxation, and of sweeps of message passing.
    seconds : float
        The time taken, with set-up but without compiling.
    trace : tuple of (seconds, lower_bound, energy)
        One row for each step since the model was last edited.
    frame : Frame
        The state after the last step, with the local gaps.
    proof : {"messages", "elimination", "semidefinite", "branching", "search"} or None
        What proves the status "optimal" or "infeasible". "search" is toulbar2's proof, the only kind that this package
        cannot check.
    search : str or None
        A sentence on what toulbar2's search achieved.
    beyond : tuple of str
        What the run used that the paper lacks: "annealing", "large moves", "elimination", "semidefinite",
        "branch and bound" or "rounding".
    outlook : dict or None
        If a gap is left, sentences on what is "known", "where" the gap lies, and "advice".
    warnings : tuple of str
        The warnings about the input.
    error_percent, refined_error_percent : float or None
        The percentage of nodes that are wrong by the ground truth, before and after a stereo problem's filling of
        occlusions and sub-pixel refinement.
    error_threshold : float or None
        For stereo with a ground truth, how far off a disparity may be, in pixels of the original.
    smoothness : float or None
        For a deconvolution, the smoothness that was given or chosen.
    initial_energy : float or None
        The energy of the labelling that the run started from.
    given : dict or None
        For a labelling passed as `against`: its "energy", its "gap" to the bound, how far it is "above_best", and the
        count of "differing" nodes.

    Examples
    --------
    >>> from lpdg_viz import example, solve
    >>> result = solve(example("triangle"))
    >>> result.status, result.energy, round(result.gap, 3)
    ('optimal', 5.0, 0.0)
    """

    status: Status
    energy: float
    lower_bound: float
    pairwise_bound: float
    labelling: Ints = field(repr=False)
    clusters: int
    sweeps: int
    seconds: float
    trace: tuple[Row, ...] = field(repr=False)
    frame: Frame = field(repr=False)
    proof: Proof | None = None
    search: str | None = None
    beyond: tuple[str, ...] = ()
    outlook: dict[str, str] | None = field(default=None, repr=False)
    warnings: tuple[str, ...] = ()
    error_percent: float | None = None
    refined_error_percent: float | None = None
    error_threshold: float | None = None
    smoothness: float | None = None
    initial_energy: float | None = None
    given: dict[str, float] | None = None

    def __getattribute__(self, name: str) -> Any:
        """Build `frame` on first use. A run stopped in mid-step stores a function there, so as to return on time."""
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
        """Convert the result to what the command line prints with `--json`.

        Returns
        -------
        dict
            Values that strict JSON can hold, so an infinite number becomes None. `frame` is left out.

        Examples
        --------
        >>> from lpdg_viz import example, solve
        >>> solve(example("triangle")).to_json()["energy"]
        5.0
        """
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
    """Replace an infinite number or NaN, which strict JSON cannot hold, by None."""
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
