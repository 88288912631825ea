"""Draw the gallery's thumbnails again: python docs/thumbnails.py [EXAMPLE ...]

Each shows the gaps that its example's first relaxation leaves, and on the right the labelling that the run ends with.
"""

import io
import sys

from matplotlib.figure import Figure
from PIL import Image

from lpdg_viz import Options, Solver, example
from lpdg_viz.exports.painter import paint
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.payloads import frame_payload
from lpdg_viz.figures.scene import first_reference, scene_payload
from lpdg_viz.figures.style import COLOURS
from lpdg_viz.figures.view import View
from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.viewer import THUMBNAILS

_WIDTH, _HEIGHT, _MOST_STEPS = 440, 220, 1500


def thumbnail(name: str) -> Image.Image:
    problem, options = example(name), Options(**EXAMPLES[name].options)
    solver, scene = Solver(problem, options), scene_payload(problem, first_reference(options))
    first = next(frame for frame in solver.steps() if frame.phase != "relax" or frame.status)
    while solver.status is None and solver.inspect().step < _MOST_STEPS:
        solver.advance()
    lists, sides = DrawLists(scene, View()), []
    width, height = scene[0]["width"], scene[0]["height"]
    for frame, only in ((first, None), (solver.frame(), scene[0]["layers"][0])):
        figure = Figure((_WIDTH / 100, _HEIGHT / 100), facecolor=COLOURS["backdrop"])
        axes = figure.add_axes(
            (0, 0, 1, 1), frameon=False, xlim=(0, width), ylim=(height, 0), aspect=1, xticks=[], yticks=[]
        )
        paint(
            axes,
            lists.of(frame_payload(problem, frame), only).shapes,
            (width, height),
            0.72 * min(_WIDTH, _HEIGHT * width / height),
        )
        if scene[0]["layout"] in ("pixels", "segments"):  # a picture is cropped to fill the card
            across = min(width, height * _WIDTH / _HEIGHT) / 2
            down = across * _HEIGHT / _WIDTH
            axes.set(xlim=(width / 2 - across, width / 2 + across), ylim=(height / 2 + down, height / 2 - down))
        figure.savefig(stream := io.BytesIO(), format="png", dpi=100)
        sides.append(Image.open(stream).convert("RGB"))
    if scene[0]["layout"] in ("pixels", "segments"):
        sides[0].paste(sides[1].crop((_WIDTH * 3 // 5, 0, _WIDTH, _HEIGHT)), (_WIDTH * 3 // 5, 0))
    return sides[0]


if __name__ == "__main__":
    for name in sys.argv[1:] or EXAMPLES:
        thumbnail(name).save(THUMBNAILS / f"{name}.webp", quality=72)
