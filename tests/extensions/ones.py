"""A trivial layer, in one file. `test_browser_layers.py` loads it as a plugin."""

from lpdg_viz.figures.layers import Mark, add_layer

add_layer(
    "ones",
    "Label 1",
    "The pixels that have the label 1.",
    Mark("nodes", "{}.ones", "#12ab34", "Has label 1"),
    compute=lambda problem, labelling, gaps: labelling == 1,
)
