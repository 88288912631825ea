"""The paper's figures, redrawn from the outcomes of its experiments."""

import numpy as np
from matplotlib.figure import Figure

from lpdg_viz.experiments.claims import TIGHT
from lpdg_viz.experiments.paper import RACES, Outcome
from lpdg_viz.figures.style import LANE_COLOURS


def draw_experiment(name: str, seeds: list[Outcome], model: str = "") -> Figure:
    """Draw an experiment's figure. The title names the `model`, if one is given."""
    source = f" ({model})" if model else ""
    if name in RACES:
        return _race(f"{name.replace('figure-', 'Figure ')}: {RACES[name]}{source}", seeds)
    return _restoration(seeds[0], source) if name == "figure-8" else _exact_gains(seeds)


def _race(title: str, seeds: list[Outcome]) -> Figure:
    """Plot a race, with the first seed in full colour and the others faint. Bounds are relative to their start."""
    figure = Figure((13, 4.2), layout="constrained")
    panels = figure.subplots(1, 3)
    for seed, outcome in enumerate(seeds):
        for colour, (name, lane) in zip(LANE_COLOURS, outcome["lanes"].items(), strict=False):
            sweeps, seconds, bound, energy = np.array(lane["curve"]).T
            style = {"color": colour, "alpha": 0.2 if seed else 1, "linestyle": "--" if "crisp" in name else "-"}
            panels[0].plot(sweeps, bound - bound[0], label=None if seed else name, **style)
            panels[1].plot(seconds, bound - bound[0], **style)
            panels[2].plot(seconds, (energy - bound).clip(min=0), **style)
    axes = [("Sweeps", "Rise of the bound"), ("CPU seconds", "Rise of the bound"), ("CPU seconds", "Primal-dual gap")]
    for panel, (x, y) in zip(panels, axes, strict=True):
        panel.set(xlabel=x, ylabel=y)
        panel.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=8, frameon=False)
    if seeds[0].get("is_tight"):  # the axes would otherwise magnify the last digits
        title += f"\nIts {TIGHT}."
        for panel in panels:
            panel.set_ylim(-0.05, max(1, 1.1 * panel.get_ylim()[1]))
    figure.suptitle(title)
    return figure


def _restoration(outcome: Outcome, source: str) -> Figure:
    pictures, reference = outcome["pictures"], outcome.get("reference", "original")
    is_off = "wrong" if reference == "original" else "of pixels differ"
    figure = Figure((9, 4.4) if "blurred" in pictures else (12, 2.4), layout="constrained")
    panels = figure.subplots(2, 2) if "blurred" in pictures else figure.subplots(1, len(pictures))
    for panel, (name, picture) in zip(panels.flat, pictures.items(), strict=True):
        wrong = f": {outcome['errors'][name]:.1f}% {is_off}" if name in outcome["errors"] else ""
        panel.imshow(picture, cmap="gray", vmin=0, vmax=1)
        panel.set(title=name.capitalize() + wrong, xticks=[], yticks=[])
    figure.suptitle(f"Figure 8: deconvolution with a 3×3 blur{source}")
    return figure


def _exact_gains(seeds: list[Outcome]) -> Figure:
    figure = Figure((9, 4.2), layout="constrained")
    lpdg, sontag, gain = np.array([sample for outcome in seeds for sample in outcome["samples"]]).reshape(-1, 3).T
    for panel, scores, name in zip(figure.subplots(1, 2), (lpdg, sontag), ("LPDG", "Sontag's score"), strict=True):
        panel.scatter(scores, gain, s=8, alpha=0.5)
        panel.axline((0, 0), slope=1, color="grey", linewidth=1)
        panel.set(xlabel=name, ylabel="Exact gain of the triplet")
    return figure
