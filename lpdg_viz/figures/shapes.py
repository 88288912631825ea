"""What a draw list holds: the few shapes that a painter must know, and the entries of a legend.

Points are in the scene's units, and colours are RGBA from 0 to 1. Widths and radii are in the pixels of a panel that is
`PANEL_WIDTH` across, and grow with the panel.
"""

from typing import Literal, NamedTuple

from lpdg_viz.arrays import Floats

PANEL_WIDTH = 450


class Image(NamedTuple):
    """Pixels that cover the whole scene."""

    pixels: Floats  # (rows, columns, 3 or 4)
    is_smooth: bool = False  # its pixels are not nodes, so they may be blended


class Lines(NamedTuple):
    """Paths of one width. NaN separates the pieces of a path."""

    paths: list[Floats]
    colours: Floats  # (paths, 4)
    width: float
    is_dashed: bool = False
    is_cased: bool = False  # in a dark line, so that it shows on any background


class Polygons(NamedTuple):
    """Filled shapes."""

    rings: list[Floats]
    colours: Floats


class Discs(NamedTuple):
    """Discs or, with a `width`, rings."""

    points: Floats
    colours: Floats
    radius: float
    width: float = 0


class Texts(NamedTuple):
    """Short white texts with a dark casing, each centred on a point."""

    points: Floats
    texts: list[str]
    size: float


Shape = Image | Lines | Polygons | Discs | Texts


class Bar(NamedTuple):
    """A colour bar. The axis "signed" is logarithmic on both sides of 0, and "whole" has a colour for each number."""

    colours: Floats  # (stops, 4)
    axis: Literal["log", "signed", "linear", "whole"]
    low: float
    high: float


class Swatch(NamedTuple):
    """A sample of a flat colour."""

    colour: tuple[float, ...]
    style: Literal["filled", "solid", "dashed"]


class DrawList(NamedTuple):
    """All that one panel shows."""

    shapes: list[Shape]  # from the bottom up
    keys: dict[str, Bar | Swatch]  # the legend, by name
    readings: dict[str, Floats]  # a value for each node, by name, for a painter that has tooltips
