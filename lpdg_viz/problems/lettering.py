"""Draw text as a picture. Letters are copied from a stored image, since Pillow's versions draw fonts differently."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from lpdg_viz.arrays import Bools
from lpdg_viz.errors import warn

_FEWEST_COLUMNS = 50


def render_text(text: str, sheet: Path) -> Bools:
    """Draw bold text in 20 rows and at least 50 columns. `sheet` is the image of letters that data/make.py draws."""
    with Image.open(sheet) as image:
        about = json.loads(image.info["glyphs"])
        glyphs = np.split(np.asarray(image.convert("L")) > 0, len(about["advances"]), axis=1)
    # The last glyph is the box that stands for any other letter.
    indices = [about["letters"].find(letter) for letter in text]
    if missing := dict.fromkeys(letter for letter, index in zip(text, indices, strict=True) if index < 0):
        warn(f"the font lacks {', '.join(map(repr, missing))}, so a box is drawn instead")
    advances = [about["advances"][index] for index in indices]
    (rows, width), columns = glyphs[0].shape, max(_FEWEST_COLUMNS, sum(advances) + 4)
    picture, left = np.zeros((rows, columns + width), bool), (columns - sum(advances)) // 2
    for index, advance in zip(indices, advances, strict=True):
        picture[:, left : left + width] |= glyphs[index]
        left += advance
    return picture[:, about["margin"] : about["margin"] + columns]
