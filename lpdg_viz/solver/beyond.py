"""What a run knows of the methods beyond the paper: annealing, elimination and the semidefinite relaxation."""

from contextlib import suppress
from typing import cast, get_args

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver.certificate import Proofs
from lpdg_viz.solver.core.growth import Core
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.frame import Method
from lpdg_viz.solver.notes import Noted, Notes, require
from lpdg_viz.solver.primal.annealing import Annealer
from lpdg_viz.solver.semidefinite.spins import Spins, spins_of
from lpdg_viz.solver.semidefinite.vectors import Vectors

_NUMBERS = "work", "next_core", "next_vectors", "tried_gap"


class Beyond:
    def __init__(self) -> None:
        self.method: Method = "clusters"  # of the latest step
        self.next_method: Method = "clusters"
        self.annealer, self.core = Annealer(), Core()
        self.vectors: Vectors | None = None
        self.work = 0.0  # the operations of all sweeps
        self.next_core = self.next_vectors = 0.0  # the work at which each is worth another try
        self.tried_gap = np.inf  # when the core was last considered
        self.marks: list[float] = []  # the semidefinite bound after recent rounds
        self.is_relaxed = False  # the messages, before any cluster
        self.has_stalled = False  # the clusters, in their latest round
        self._spins: Spins | None = None

    @property
    def used(self) -> tuple[str, ...]:
        """The methods that have had a part in the run."""
        parts = {"annealing": self.annealer.wins, "elimination": len(self.core.order), "semidefinite": self.vectors}
        return tuple(name for name, has_part in parts.items() if has_part)

    @property
    def lower_bound(self) -> float:
        return self.vectors.lower_bound if self.vectors else -np.inf

    def spins(self, mrf: MRF) -> Spins:
        """Says why if the model has no such form."""
        self._spins = self._spins or spins_of(mrf)
        return self._spins

    def has_spins(self, mrf: MRF) -> bool:
        with suppress(InputError):
            self.spins(mrf)
        return self._spins is not None

    def proofs(self) -> Proofs:
        return Proofs(self.core.order if self.core.is_closed else None, self.vectors.proof if self.vectors else None)

    def adopt(self, mrf: MRF, proofs: Proofs, seed: int) -> None:
        """Take over the proofs in a file."""
        if proofs.core is not None:
            require(np.isin(np.arange(mrf.node_count), proofs.core).sum() == len(proofs.core), "the core")
            self.core.order, self.core.is_closed = proofs.core, True
        if proofs.squares is not None:
            self.vectors = Vectors(self.spins(mrf), seed)
            self.vectors.adopt(proofs.squares)

    def notes(self) -> Noted:
        own = {name: getattr(self, name) for name in ("method", "next_method", "is_relaxed", "has_stalled", *_NUMBERS)}
        parts = self.annealer.notes() | self.core.notes() | (self.vectors.notes() if self.vectors else {})
        return own | parts | {"spin_marks": self.marks}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        """Once the proofs are adopted. A run of clusters alone needs none of these notes."""
        if "method" not in notes:
            return
        self.method, self.next_method = (cast(Method, notes.text(name)) for name in ("method", "next_method"))
        possible = get_args(Method)[: None if self.has_spins(relaxation.mrf) else -1]
        require({self.method, self.next_method} <= {*possible}, "method")
        require(self.vectors or self.method != "semidefinite", "method")
        self.work, self.next_core, self.next_vectors, self.tried_gap = map(notes.number, _NUMBERS)
        self.is_relaxed, self.has_stalled = bool(notes.count("is_relaxed")), bool(notes.count("has_stalled"))
        self.marks = notes.costs("spin_marks").tolist()
        require(0 <= self.work < np.inf, "work")
        self.annealer.recall(notes)
        self.core.recall(relaxation, notes)
        if self.vectors:
            self.vectors.recall(notes)
