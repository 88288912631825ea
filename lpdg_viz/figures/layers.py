"""The layers that can be drawn over a problem's picture, and their colours, defined once for every renderer."""

from dataclasses import dataclass, replace
from typing import Literal

from plotly.colors import diverging, sequential

COLOURS = {
    "infinite": "#ffffff",
    "error": "#ff5a1f",
    "differs": "#5ee35e",
    "occluded": "#19c2a0",
    "cluster": "#35c4f0",
    "frozen": "#9aa5b1",
    "chosen": "#3dffb0",
    "candidates": "#ffffff",
    "core": "#f4f7fb",
    "elimination": "#9a6bf0",
    "semidefinite": "#e0b020",
    "bound": "#2f81e0",
    "energy": "#e0701f",
    "gap": "#b8489a",
    "branch": "#8b949e",
    # A model without a picture is drawn as a graph.
    "backdrop": "#151a22",
    "link": "#465063",
    "node": "#8894a8",
}

# Okabe and Ito's colours, for the runs of a race.
LANE_COLOURS = ("#0072b2", "#56b4e9", "#e69f00", "#d55e00", "#999999", "#009e73", "#cc79a7", "#7a52c7")

# Perceptually uniform, and safe for the common kinds of colour blindness.
RAMPS = {
    "gap": sequential.Plasma[1:],
    "doubt": sequential.Cividis[::-1],
    "change": diverging.RdBu[::-1],
    "residual": diverging.RdBu[::-1],
}


@dataclass(frozen=True)
class Layer:
    """One switch in the Layers panel. Layers are drawn in the order of `LAYERS`."""

    key: str
    title: str
    help: str
    kind: Literal["nodes", "edges", "shapes", "outline"]
    scale: str  # a key of RAMPS, or of COLOURS for a flat colour
    plane: str = ""  # the name of its array in a frame; "{}" stands for the labelling that gaps are measured against
    visible: bool = False
    opacity: float = 0.9
    needs_truth: bool = False
    needs_stereo: bool = False
    needs_observation: bool = False
    with_vectors: tuple[str, str] | None = None  # its title and help under the semidefinite relaxation

    def worded_for(self, layout: str) -> "Layer":
        """Return a copy whose title and help say pixel, segment or node, as suits the layout."""
        word = {"pixels": "pixel", "segments": "segment"}.get(layout, "node")
        title, help = (text.replace("pixel", word).replace("Pixel", word.title()) for text in (self.title, self.help))
        return replace(self, title=title, help=help)


# The refined disparity map replaces the labelling once a run has ended. Its values are in sixteenths of a label.
REFINED = Layer("refined", "Refined map", "", "nodes", "refined", "best.refined", opacity=1)
PARTS_OF_A_LABEL = 16

LAYERS = (
    Layer("labelling", "Labelling", "The label of each pixel.", "nodes", "label", "{}.labels", opacity=0.7),
    Layer(
        "residual",
        "Residual",
        "The picture less the blurred labelling. Noise if the kernel is right, and outlines if it is wrong.",
        "nodes",
        "residual",
        "{}.residual",
        opacity=1.0,
        needs_observation=True,
    ),
    Layer(
        "errors",
        "Errors against the truth",
        "Pixels that differ from the truth.",
        "nodes",
        "error",
        "{}.errors",
        opacity=0.8,
        needs_truth=True,
    ),
    Layer(
        "occluded",
        "Occlusions",
        "Pixels that fail the left-right check: the right view does not see them.",
        "nodes",
        "occluded",
        "{}.occluded",
        opacity=0.8,
        needs_stereo=True,
    ),
    Layer(
        "doubt",
        "Ambiguity",
        "How close the second-best label is to the best. Ties are brightest.",
        "nodes",
        "doubt",
        "margin",
    ),
    Layer(
        "truth",
        "Gap against the truth",
        "Each pixel's share of the gap, were the ground truth the labelling.",
        "nodes",
        "gap",
        "truth.share",
        needs_truth=True,
    ),
    Layer(
        "change",
        "Change since the last round",
        "Where the pixel's share has fallen or risen since clusters were last added.",
        "nodes",
        "change",
        "{}.change",
    ),
    Layer(
        "share",
        "Pixel's share of the gap",
        "The pixel's own gap plus an equal part of each edge and cluster at it. Shares sum to the whole gap.",
        "nodes",
        "gap",
        "{}.share",
        visible=True,
        opacity=0.8,
    ),
    Layer(
        "node",
        "Gap of each node",
        "Zero against the relaxation's own decoding, which minimises each node.",
        "nodes",
        "gap",
        "{}.node",
        with_vectors=("Gap of each node", "The node's term in the sum of squares."),
    ),
    Layer(
        "edge",
        "Gap of each edge",
        "Where there are many, the strongest only.",
        "edges",
        "gap",
        "{}.edge",
        visible=True,
        with_vectors=("Gap of each edge", "That of the inequalities on its two nodes and the constant spin."),
    ),
    Layer(
        "clusters",
        "Clusters",
        "Those in the relaxation, and those just chosen.",
        "shapes",
        "cluster",
        visible=True,
        with_vectors=("Inequalities", "Those with the largest gaps, and the most violated of those just added."),
    ),
    Layer(
        "candidates",
        "Candidates by LPDG",
        "The best clusters not yet added, dashed.",
        "shapes",
        "candidates",
        "candidates.lpdg",
        visible=True,
        with_vectors=("Violated inequalities", "The most violated of those just found, dashed."),
    ),
    Layer(
        "sontag",
        "Candidates by Sontag's score",
        "The same candidates, filled by the gain that one update guarantees.",
        "shapes",
        "gap",
        "candidates.sontag",
        with_vectors=("Guaranteed gains (clusters only)", "Inequalities have no such score."),
    ),
    Layer(
        "core",
        "Core",
        "The nodes that this step solved exactly, by elimination.",
        "outline",
        "core",
        "core",
        visible=True,
    ),
    Layer(
        "differs",
        "Yours unlike the best",
        "The pixels at which your labelling and the best one so far disagree.",
        "nodes",
        "differs",
        "given.differs",
        opacity=0.6,
    ),
)
