"""The layers that can be drawn over a problem's picture. Each says here, once, what every painter draws for it.

A layer is a list of *marks*, such as "colour each node by this array" or "outline the newest clusters". `draw_list.py`
and viewer/src/draw_list.js turn marks into shapes for one frame, and know no layer by name. Menus, legends, tooltips
and links come from `LAYERS` too, so a new layer is one call of `add_layer`.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Literal, get_args

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.frame import Gaps, Phase

PARTS_OF_A_LABEL = 16  # the unit of a refined disparity map
_RUNNING = tuple(phase for phase in get_args(Phase) if phase != "audit")


@dataclass(frozen=True)
class Mark:
    """One kind of thing that a layer draws. In the name of an array, "{}" stands for the labelling on show."""

    # "rim" is a line round the flagged nodes, and "picture" an array of RGB bytes. The last three draw an explanation.
    shape: Literal[
        "nodes", "rim", "picture", "edges", "factors", "clusters", "chosen", "candidates", "cycle", "pies", "letters"
    ]
    values: str  # the frame's array with a value for each; or "", to draw them without one
    scale: str  # "label", "pin", a key of `RAMPS`, or a flat colour: a key of `COLOURS` or "#rrggbb"
    name: str = ""  # in the tooltip and, for a flat colour, in the legend
    most: str = ""  # the key of `MOST` that limits their number: to the largest values, or else to the newest
    fill: float = 0  # the opacity of nodes, if not 1; or that inside an outline, which is then drawn without a line
    is_dashed: bool = False
    has_halos: bool = False  # a few of them, too small to be seen, get rings
    where: tuple[str, int] | None = None  # an array, and the value that it must have for one to be drawn
    unless: str = ""  # an array; in a frame that has it, the mark is left out
    phases: tuple[str, ...] | None = None  # in which it is drawn, until the run ends
    with_vectors: bool | None = None  # only under the semidefinite relaxation, or never there
    rows: tuple[tuple[str, str], ...] = ()  # of a cluster's tooltip: each a name, and an array of gaps


@dataclass(frozen=True)
class Layer:
    """One switch in the Layers panel."""

    key: str
    title: str
    help: str
    marks: tuple[Mark, ...]
    visible: bool = False
    opacity: float = 1.0
    is_always_told: bool = False  # the tooltip has its value even while it is hidden
    applies: Callable[[Problem], object] = lambda _problem: True
    # Makes the first mark's array, of booleans or of numbers, for a labelling and its local gaps.
    compute: Callable[[Problem, Ints, Gaps], Any] | None = None
    needs: str = ""  # what its array comes from, if a `Frame` does not suffice
    lacks: str = ""  # what a problem lacks if the layer does not apply
    with_vectors: tuple[str, str] | None = None  # its title and help under the semidefinite relaxation

    @property
    def is_optional(self) -> bool:
        """Whether frames may leave out its array while it is hidden."""
        return bool(self.compute or self.needs)

    def described(self, node_word: str = "pixel", error_words: str = "wrong") -> dict[str, Any]:
        """Return the layer as a scene's header holds it, worded for the problem."""
        title, help = (
            text.replace("pixel", node_word).replace("Pixel", node_word.title()).replace("{wrong}", error_words)
            for text in (self.title, self.help)
        )
        fields = asdict(replace(self, title=title, help=help))
        return {name: value for name, value in fields.items() if name not in ("applies", "compute", "needs", "lacks")}


LAYERS: dict[str, Layer] = {}


def add_layer(key: str, title: str, help: str, *marks: Mark, **settings: Any) -> None:
    """Offer a layer everywhere. It is drawn over those that were added before it."""
    LAYERS[key] = Layer(key, title, help, marks, **settings)


def _has_truth(problem: Problem) -> bool:
    return problem.truth is not None


def _residual(problem: Problem, labelling: Ints, _gaps: Gaps) -> np.ndarray | None:
    return problem.observation.residual(labelling) if problem.observation else None


def _occluded(problem: Problem, labelling: Ints, _gaps: Gaps) -> np.ndarray | None:
    return problem.disparities.occluded(problem.mrf, labelling) if problem.disparities else None


# The refined disparity map replaces the labelling once a run has ended.
REFINED = Layer("refined", "Refined map", "", (Mark("nodes", "best.refined", "refined", "Once refined"),))
# An explanation replaces all other layers while it is on show.
EXPLANATION = Layer(
    "why",
    "Explanation",
    "",
    (
        Mark("nodes", "{}.labels", "label", fill=0.45),
        Mark("rim", "why.window", "window", "Free to move", is_dashed=True),
        Mark("pies", "why.weights", "label"),
        Mark("cycle", "", "cycle", "Contradictory cycle", most="clusters"),
        Mark("letters", "", "", most="clusters"),
    ),
)

add_layer(
    "labelling",
    "Labelling",
    "The label of each pixel.",
    Mark("nodes", "{}.labels", "label", unless="{}.picture"),
    Mark("picture", "{}.picture", ""),
    opacity=0.7,
)
add_layer(
    "residual",
    "Residual",
    "The picture minus the blurred labelling. With the right kernel it looks like noise, and otherwise shows outlines.",
    Mark("nodes", "{}.residual", "residual", "Residual / contrast"),
    applies=lambda problem: problem.observation,
    lacks="a deconvolution",
    compute=_residual,
)
add_layer(
    "errors",
    "Errors against the truth",
    "Pixels that are {wrong}.",
    Mark("nodes", "{}.errors", "error", "Wrong"),
    opacity=0.8,
    applies=_has_truth,
    lacks="a problem with a truth",
    compute=lambda problem, labelling, _gaps: problem.errors(labelling),
)
add_layer(
    "occluded",
    "Occlusions",
    "Pixels that the right view probably does not see, since the two views disagree on their match.",
    Mark("nodes", "{}.occluded", "occluded", "Occluded"),
    opacity=0.8,
    applies=lambda problem: problem.disparities,
    lacks="a stereo problem",
    compute=_occluded,
)
add_layer(
    "doubt",
    "Ambiguity",
    "How little more a pixel's second-best label costs than its best, after message passing. Ties are brightest.",
    Mark("nodes", "margin", "doubt", "Margin to the next label"),
    needs="a Solver or a recorded run",
)
add_layer(
    "truth",
    "Gap against the truth",
    "Each pixel's share of the gap, if the ground truth were the labelling.",
    Mark("nodes", "truth.share", "gap", "Share against the truth", has_halos=True),
    applies=_has_truth,
    lacks="a problem with a truth",
    needs="a Solver or a recorded run",
)
add_layer(
    "change",
    "Change since the last round",
    "Where a pixel's share of the gap has fallen or risen since the latest round began.",
    Mark("nodes", "{}.change", "change", "Change in the gap"),
    needs="a recorded run",
)
add_layer(
    "share",
    "Pixel's share of the gap",
    "Where the labelling costs more than the bound. A pixel's share is its own local gap, plus an equal part of "
    "the gap of each edge and cluster that contains it. The shares sum to the whole gap.",
    Mark("nodes", "{}.share", "gap", "Share of the gap", has_halos=True),
    is_always_told=True,
    visible=True,
)
add_layer(
    "node",
    "Gap of each node",
    "How much more a node's label costs than its cheapest label, after message passing.",
    Mark("nodes", "{}.node", "gap", "Node's own gap", has_halos=True),
    is_always_told=True,
    with_vectors=("Gap of each node", "The node's term when the gap is written as a sum of squares."),
)
add_layer(
    "edge",
    "Gap of each edge",
    "How much more an edge's two labels cost than its cheapest pair. If many have a gap, only the largest are drawn.",
    Mark("edges", "{}.edge", "gap", "Gap", "edges", has_halos=True),
    Mark("factors", "{}.factor", "gap", "Factor", "factors", fill=0.4, rows=(("Gap", "{}.factor"),)),
    visible=True,
    with_vectors=("Gap of each edge", "The gap of the inequalities that involve only the edge's two nodes."),
)

_OWN_GAP = (("Its own gap", "{}.cluster"),)
_CLUSTER = partial(Mark, most="clusters", with_vectors=False)
_INEQUALITY = partial(Mark, most="inequalities", with_vectors=True)
_VIOLATION = (("Violation", "candidates.lpdg"),)  # the chosen ones are the candidates, in the same order
add_layer(
    "clusters",
    "Clusters",
    "Groups of nodes that were added to tighten the relaxation, and those just chosen. Sweeps skip a frozen one.",
    _CLUSTER("clusters", "", "frozen", "Frozen cluster", where=("clusters.frozen", 1), rows=_OWN_GAP),
    _CLUSTER("clusters", "", "cluster", "Cluster", where=("clusters.frozen", 0), rows=_OWN_GAP),
    _CLUSTER("chosen", "", "chosen", "Chosen cluster", phases=_RUNNING),
    _INEQUALITY("clusters", "{}.cluster", "cluster", "Loose inequality", rows=_OWN_GAP),
    _INEQUALITY("chosen", "", "chosen", "New inequality", phases=("add", "tighten"), rows=_VIOLATION),
    visible=True,
    with_vectors=("Inequalities", "The inequalities with the largest gaps, and the most violated of the new ones."),
)

_SCORES = (("LPDG", "candidates.lpdg"), ("Sontag's score", "candidates.sontag"))
_CANDIDATE = partial(Mark, "candidates", name="Candidate", most="candidates", with_vectors=False, rows=_SCORES)
add_layer(
    "candidates",
    "Candidates by LPDG",
    "The clusters not yet added that have the highest LPDG, which is the sum of the local gaps inside a cluster.",
    _CANDIDATE("candidates.lpdg", "candidates", is_dashed=True),
    _INEQUALITY("chosen", "", "candidates", "Violated inequality", is_dashed=True, phases=("score",), rows=_VIOLATION),
    visible=True,
    with_vectors=("Violated inequalities", "The newly found inequalities that the vectors violate most."),
)
add_layer(
    "sontag",
    "Candidates by Sontag's score",
    "The candidates with the highest LPDG, coloured by how far one update of each is sure to raise the bound.",
    _CANDIDATE("candidates.sontag", "sontag", fill=1),
    with_vectors=("Guaranteed gains (clusters only)", "Inequalities have no such score."),
)
add_layer(
    "core",
    "Core",
    "The loose part of the model, which this step solved exactly by variable elimination.",
    Mark("rim", "core", "core", "Core, solved exactly"),
    visible=True,
)
add_layer(
    "differs",
    "Differences from the best",
    "The pixels at which your labelling and the best one so far disagree.",
    Mark("nodes", "given.differs", "differs", "Differs from the best"),
    opacity=0.6,
    needs="a labelling of your own",
)
add_layer(
    "undecided",
    "Undecided pixels",
    "The pixels whose two cheapest labels are tied after message passing. They are in doubt even if they show no gap.",
    Mark("nodes", "undecided", "undecided", "Undecided"),
    opacity=0.7,
    needs="a Solver or a recorded run",
)
add_layer(
    "relabelled",
    "Labels changed in this round",
    "The pixels whose label has changed since the latest round began.",
    Mark("nodes", "{}.relabelled", "relabelled", "Label changed"),
    opacity=0.7,
    needs="a recorded run",
)
add_layer(
    "edited",
    "Labels changed by the edit",
    "The pixels whose label in the best labelling has changed since the model was last edited.",
    Mark("rim", "edited", "edited", "Changed by the edit"),
    visible=True,
)
add_layer(
    "pins",
    "Pins",
    "The pixels that are pinned to a label, in that label's colour.",
    Mark("nodes", "pins", "pin"),
    Mark("rim", "pins", "pinned", "Pinned"),
    visible=True,
)
