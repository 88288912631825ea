"""Write a labelling as a PNG file whose stored values are the labels, and recognise such a file."""

import colorsys
import io
import zlib

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from plotly.colors import sample_colorscale, sequential

from lpdg_viz.arrays import Ints

_KEY, _MARK = "Description", "lpdg-viz labelling"
_PALETTE_KEY = "lpdg-viz palette"  # a checksum, since an editor that reorders the palette may keep the text


# Colours for named labels: Okabe and Ito's palette, then some of Tol's.
_CATEGORIES = ["#0072b2", "#e69f00", "#009e73", "#f4f6f8", "#d55e00", "#56b4e9", "#cc79a7", "#f0e442"]
_CATEGORIES += ["#882255", "#999933", "#332288"]
_GOLDEN = 0.381966  # the golden angle, in turns; further hues are this far apart, so that none repeats


def label_ramp(label_count: int, is_named: bool = False, is_ink_dark: bool = False) -> list[str]:
    """The colours of labels, in files and on screen. Named labels have no order, and one colour each."""
    if is_named:
        more = (
            colorsys.hsv_to_rgb(_GOLDEN * n % 1, 0.6, 240 - 50 * (n % 3)) for n in range(len(_CATEGORIES), label_count)
        )
        return [*_CATEGORIES, *("#" + bytes(map(round, colour)).hex() for colour in more)][: max(label_count, 2)]
    return ["#101418", "#f4f6f8"][:: -1 if is_ink_dark else 1] if label_count <= 2 else sequential.Viridis


def encode_labelling(labels: Ints, label_count: int, ramp: list[str] | None = None) -> bytes:
    """Return a PNG of the labels, with the ramp's colours as its palette or, past 256 labels, in 16-bit grey."""
    image, about = Image.fromarray(labels.astype(np.min_scalar_type(label_count - 1))), PngInfo()
    if label_count <= 256:
        image.putpalette(palette := _palette(label_count, ramp or label_ramp(label_count)).astype(np.uint8).tobytes())
        about.add_text(_PALETTE_KEY, str(zlib.crc32(palette)))
    about.add_text(_KEY, _MARK)
    image.save(stream := io.BytesIO(), "png", pnginfo=about)
    return stream.getvalue()


def is_labelling(image: Image.Image) -> bool:
    """Return whether `encode_labelling` wrote an image. In any other palette, the indices may mean nothing."""
    if image.mode != "P":
        return image.info.get(_KEY) == _MARK
    if image.info.get(_PALETTE_KEY) == str(zlib.crc32(bytes(image.getpalette() or []))):
        return True
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    return len(colours) >= 2 and any(
        np.allclose(colours, _palette(len(colours), label_ramp(len(colours), *style)), atol=1)
        for style in ((False, False), (True, False), (False, True))
    )


def _palette(label_count: int, ramp: list[str]) -> np.ndarray:
    return np.rint(
        255 * np.array(sample_colorscale(ramp * (1 + (len(ramp) == 1)), max(label_count, 2), colortype="tuple"))
    )
