"""The solver's options: one type from which the flags and the widgets are generated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from lpdg_viz.settings import NamedFunction, Settings, setting
from lpdg_viz.solver.certificate import CERTIFICATE_GAP
from lpdg_viz.solver.strategies.families import FAMILY_LABELS
from lpdg_viz.solver.strategies.own import is_own
from lpdg_viz.solver.strategies.scores import SCORE_LABELS

CLUSTERS_ONLY: dict[str, Any] = {
    "relaxation": "local",
    "elimination": "never",
    "annealing": False,
    "large_moves": False,
    "round_bound": False,
}


@dataclass(frozen=True, kw_only=True)
class Options(Settings):
    """How to solve. The defaults are the fastest; `Options.paper()` is the method as published.

    Options are immutable, and are given by keyword. docs/method.md explains the values.

    Parameters
    ----------
    score : str or callable, default "hybrid"
        How candidate clusters are ranked: "lpdg" (the local primal-dual gap), "sontag", "crisp-sontag", "hybrid" (LPDG,
        then Sontag's score for the best), "random", or your own (see `register_score`). For a function, the attribute
        holds its name.
    batch : int, default 100
        The most clusters added in a round.
    top_k : int, default 300
        How many candidates "hybrid" scores again, and how many a search proposes. It counts as at least `batch`.
    sweeps_per_round : int, default 20
        The sweeps of message passing after each addition of clusters.
    tolerance : float, default 1e-4
        The gap between the best energy and the lower bound at which to stop.
    family : str or callable, default "auto"
        Which clusters are candidates: "dictionary", "triplets", "squares", "greedy", "cliques", "patches", "cycles", or
        your own (see `register_family`). "auto" moves to larger clusters when progress slows.
    max_states : int, default 65536
        The most joint labellings of a cluster that the solver grows.
    schedule : {"trws", "mplp"}, default "trws"
        How messages are passed: by accelerated TRW-S, or by MPLP as in the paper.
    decoder : {"repair", "sequential", "independent"}, default "repair"
        How a labelling is read from the messages.
    score_against : {"best", "current"}, default "best"
        Whether LPDG is measured against the best labelling so far or the one decoded from the present messages.
    stopping : {"patient", "paper", "never"}, default "patient"
        When to give up. "patient" waits several rounds for the bound to rise, and breaks ties by LPDG.
    first_sweeps : int, default 1000
        The most sweeps before the first cluster is added.
    head_start : int, default 32
        How many quick sweeps a large grid gets within the first step.
    tighten : bool, default True
        Whether to add clusters at all.
    seed : int, default 0
        The seed for the random score, annealing and the semidefinite relaxation.
    relaxation : {"auto", "local", "semidefinite"}, default "auto"
        Which relaxation gives the bound. "local" is the linear programme with clusters.
    elimination : {"auto", "eager", "never"}, default "auto"
        When to solve exactly the part of the model where the relaxation is loose. "never" also forbids branch and
        bound on the semidefinite relaxation.
    annealing : bool, default True
        Whether to look for better labellings by simulated annealing.
    large_moves : bool, default True
        Whether to look for better labellings by minimum cuts, as in alpha-expansion.
    round_bound : bool, default True
        Whether to round the final bound up if all costs are whole multiples of one number. A smaller gap than that
        number is then a proof.

    Examples
    --------
    >>> from lpdg_viz import Options, example, solve
    >>> result = solve(example("triangle"), Options(tighten=False))
    >>> result.status, round(result.lower_bound, 3)
    ('relaxed', 3.0)
    """

    score: Any = setting(
        "hybrid", "Score", "how candidate clusters are ranked", choices=SCORE_LABELS, takes_function=True
    )
    batch: int = setting(100, "Batch", "the most clusters that are added in one round", low=1, high=100_000)
    top_k: int = setting(
        300,
        "K",
        "how many of the best candidates by LPDG the hybrid score ranks again with Sontag's slower score, "
        "and how many candidates a search proposes; it counts as at least the batch",
        low=1,
        high=1_000_000,
    )
    sweeps_per_round: int = setting(
        20,
        "Sweeps per round",
        "how many sweeps of message passing follow each addition of clusters",
        low=1,
        high=10_000,
    )
    tolerance: float = setting(
        CERTIFICATE_GAP, "Tolerance", "stop once the best energy is this close to the lower bound", low=0, high=10**12
    )
    family: Any = setting(
        "auto",
        "Clusters",
        "which kinds of cluster may be added; auto moves on to larger ones when progress slows",
        choices=FAMILY_LABELS,
        takes_function=True,
    )
    max_states: int = setting(
        2**16,
        "Largest cluster (states)",
        "the most combinations of labels in a cluster that the solver grows",
        low=8,
        high=2**22,
    )
    schedule: str = setting(
        "trws",
        "Schedule",
        "how messages are passed: TRW-S is sped up by momentum and works most where the gaps are; "
        "MPLP is the paper's method",
        choices={"trws": "Accelerated TRW-S", "mplp": "MPLP"},
    )
    decoder: str = setting(
        "repair",
        "Decoder",
        "how a labelling is read from the messages: each node on its own, the nodes in turn, "
        "or in turn and then improved by solving small regions exactly",
        choices={
            "repair": "Sequential, with exact repair",
            "sequential": "Sequential",
            "independent": "Independent",
        },
    )
    score_against: str = setting(
        "best",
        "Score against",
        "which labelling the local gaps are measured against when candidates are scored",
        choices={"best": "Best labelling", "current": "Relaxation's decoding"},
    )
    stopping: str = setting(
        "patient",
        "Stopping",
        "when to give up: the patient rule waits several rounds for the bound to rise, and uses LPDG to choose among "
        "candidates with equal scores; the paper's rules do neither",
        choices={"patient": "Patient", "paper": "The paper's rules", "never": "Never stop"},
    )
    first_sweeps: int = setting(
        1000,
        "First sweeps",
        "the most sweeps of message passing before the first cluster is added",
        low=1,
        high=1_000_000,
    )
    head_start: int = setting(
        32,
        "Head start",
        "how many quick sweeps a large grid gets at the start; together they count as one step",
        low=0,
        high=10_000,
    )
    tighten: bool = setting(True, "Add clusters", "once the lower bound stops rising, add clusters to raise it")
    seed: int = setting(
        0, "Seed", "the seed for the random score, annealing and the semidefinite relaxation", low=0, high=2**32 - 1
    )
    relaxation: str = setting(
        "auto",
        "Relaxation",
        "where the lower bound comes from: local is the linear programme with clusters; "
        "auto switches to the semidefinite relaxation if that raises the bound faster",
        choices={"auto": "Automatic", "local": "Local, with clusters", "semidefinite": "Semidefinite"},
    )
    elimination: str = setting(
        "auto",
        "Solve the loose core",
        "when to solve exactly the part of the model where the local relaxation is loose; "
        "auto waits until clusters raise the bound only slowly",
        choices={"auto": "Automatic", "eager": "At once", "never": "Never"},
    )
    annealing: bool = setting(
        True, "Annealing", "look for better labellings by simulated annealing when the gap is wide"
    )
    large_moves: bool = setting(
        True, "Large moves", "look for better labellings by minimum cuts, which change whole regions at once"
    )
    round_bound: bool = setting(
        True,
        "Round the bound up",
        "if all costs are whole multiples of one number, so are the differences between energies, "
        "and a smaller gap than that number proves the labelling optimal",
    )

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
        """Return the options of the method as Batra, Nowozin and Kohli published it in 2011.

        These are MPLP, independent decoding, the paper's candidates and its stopping rules, and nothing that the paper
        lacks.

        Parameters
        ----------
        **changes
            Any fields of `Options` to set otherwise.

        Returns
        -------
        Options

        Examples
        --------
        >>> from lpdg_viz import Options
        >>> options = Options.paper(score="lpdg")
        >>> options.schedule, options.score
        ('mplp', 'lpdg')
        """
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


_AS_IN_VERSION_1 = {"head_start": 0, **CLUSTERS_ONLY}  # for options that older runs lack
_CHOICES = {"score": SCORE_LABELS, "family": FAMILY_LABELS}


def is_told_to_leave_clusters(options: Options) -> bool:
    """Whether a method beyond the paper is asked for by name."""
    return options.relaxation == "semidefinite" or options.elimination == "eager"


def options_from_file(values: Mapping[str, Any]) -> Options:
    """Return the options of a saved run. A score or family that is not registered is kept as a name alone."""
    values = {**_AS_IN_VERSION_1, **values}
    names = {role: values[role] for role in _CHOICES if isinstance(values.get(role), str)}
    return Options(
        **{**values, **{role: NamedFunction(name) for role, name in names.items() if name not in _CHOICES[role]}}
    )


def own_choices(used: Iterable[Options | None]) -> list[tuple[str, str]]:
    """List the user's own scores and families in these options, each as ("score" or "family", name)."""
    pairs = ((role, str(getattr(options, role))) for options in used if options for role in _CHOICES)
    return [pair for pair in dict.fromkeys(pairs) if is_own(*pair)]
