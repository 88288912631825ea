"""The solver's options: one type from which the flags and the widgets are generated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from lpdg_viz.settings import NamedFunction, Settings, setting
from lpdg_viz.solver.certificate import CERTIFICATE_GAP
from lpdg_viz.solver.strategies.families import FAMILY_LABELS
from lpdg_viz.solver.strategies.own import is_own
from lpdg_viz.solver.strategies.scores import SCORE_LABELS

CLUSTERS_ONLY: dict[str, Any] = {"relaxation": "local", "elimination": "never", "annealing": False}


@dataclass(frozen=True, kw_only=True)
class Options(Settings):
    """How to solve. The defaults are the fastest; `Options.paper()` is the method as published.

    `score` and `family` take a name or a function, and hold a name.
    """

    score: Any = setting(
        "hybrid", "Score", "how candidate clusters are ranked", choices=SCORE_LABELS, takes_function=True
    )
    batch: int = setting(100, "Batch", "clusters added in each round", low=1, high=100_000)
    top_k: int = setting(
        300,
        "K",
        "candidates that hybrid rescores and a search proposes; at least the batch",
        low=1,
        high=1_000_000,
    )
    sweeps_per_round: int = setting(20, "Sweeps per round", "sweeps after each addition", low=1, high=10_000)
    tolerance: float = setting(CERTIFICATE_GAP, "Tolerance", "stop at this gap", low=0, high=10**12)
    family: Any = setting(
        "auto",
        "Clusters",
        "which clusters are candidates; auto moves on to larger ones when progress slows",
        choices=FAMILY_LABELS,
        takes_function=True,
    )
    max_states: int = setting(
        2**16, "Largest cluster (states)", "the most joint states of a grown cluster", low=8, high=2**22
    )
    schedule: str = setting(
        "trws",
        "Schedule",
        "trws is TRW-S with momentum, focused on the gaps; mplp is the paper's",
        choices={"trws": "Accelerated TRW-S", "mplp": "MPLP"},
    )
    decoder: str = setting(
        "repair",
        "Decoder",
        "where the best labelling comes from",
        choices={
            "repair": "Sequential, with exact repair",
            "sequential": "Sequential",
            "independent": "Independent",
        },
    )
    score_against: str = setting(
        "best",
        "Score against",
        "the labelling whose gaps LPDG sums",
        choices={"best": "Best labelling", "current": "Relaxation's decoding"},
    )
    stopping: str = setting(
        "patient",
        "Stopping",
        "patient breaks ties by LPDG and judges a stall over several rounds; paper does neither",
        choices={"patient": "Patient", "paper": "The paper's rules", "never": "Never stop"},
    )
    first_sweeps: int = setting(1000, "First sweeps", "the most sweeps before any cluster", low=1, high=1_000_000)
    head_start: int = setting(
        32, "Head start", "quick sweeps of a large grid, all within the first step", low=0, high=10_000
    )
    tighten: bool = setting(True, "Add clusters", "add clusters once the first relaxation is solved")
    seed: int = setting(0, "Seed", "seeds the random score, annealing and the vectors", low=0, high=2**32 - 1)
    relaxation: str = setting(
        "auto",
        "Relaxation",
        "local is the LP with clusters; auto turns to the semidefinite one where that gains faster",
        choices={"auto": "Automatic", "local": "Local, with clusters", "semidefinite": "Semidefinite"},
    )
    elimination: str = setting(
        "auto",
        "Solve the loose core",
        "when to solve the local relaxation's loose core exactly; auto waits until clusters are slow",
        choices={"auto": "Automatic", "eager": "At once", "never": "Never"},
    )
    annealing: bool = setting(True, "Annealing", "look for better labellings by annealing where the gap is wide")

    @property
    def is_automatic(self) -> bool:
        """Whether the solver may choose its methods. Naming a family or a stopping rule keeps it to clusters."""
        return self.family == "auto" and self.tighten and self.stopping == "patient"

    @property
    def may_leave_clusters(self) -> bool:
        """Whether the run may use anything that the paper lacks."""
        return self.is_automatic or is_told_to_leave_clusters(self)

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """The schedule, decoding, clusters and stopping rules of Batra, Nowozin and Kohli."""
        published: dict[str, Any] = {
            "schedule": "mplp",
            "decoder": "independent",
            "family": "dictionary",
            "score_against": "current",
            "stopping": "paper",
            "head_start": 0,
            "batch": 20,
            "top_k": 60,
        }
        return cls(**published | CLUSTERS_ONLY | changes)


_AS_IN_VERSION_1 = {"head_start": 0, **CLUSTERS_ONLY}  # for the options that its files lack
_CHOICES = {"score": SCORE_LABELS, "family": FAMILY_LABELS}


def is_told_to_leave_clusters(options: Options) -> bool:
    """Whether a method beyond the paper is asked for by name."""
    return options.relaxation == "semidefinite" or options.elimination == "eager"


def options_from_file(values: Mapping[str, Any]) -> Options:
    """A score or family that is not registered is kept as a bare name."""
    values = {**_AS_IN_VERSION_1, **values}
    names = {role: values[role] for role in _CHOICES if isinstance(values.get(role), str)}
    return Options(
        **{**values, **{role: NamedFunction(name) for role, name in names.items() if name not in _CHOICES[role]}}
    )


def own_choices(used: Iterable[Options | None]) -> list[tuple[str, str]]:
    """The role and name of each score and family of the user's among some options."""
    pairs = ((role, str(getattr(options, role))) for options in used if options for role in _CHOICES)
    return [pair for pair in dict.fromkeys(pairs) if is_own(*pair)]
