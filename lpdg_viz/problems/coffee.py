"""The example `coffee`: a photograph, cut into superpixels and labelled from a few clicks."""

import numpy as np
import skimage

from lpdg_viz.problems.edits import FREE
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.segmentation import Segmentation, segmentation_problem

# A few clicks (x, y) on each thing in the photograph.
_CLICKS = {
    "floor": [(20, 20), (80, 15), (10, 70)],
    "coffee": [(285, 160), (235, 130), (330, 130)],
    "table": [(40, 170), (50, 330), (160, 15), (480, 40), (560, 180), (530, 340), (420, 385), (110, 375),
              (70, 280), (200, 392), (130, 345), (495, 250)],
    "cup": [(285, 45), (200, 85), (375, 90), (290, 200), (275, 235), (220, 265), (360, 205)],
    "saucer": [(120, 200), (140, 290), (250, 345), (340, 355), (445, 200), (440, 270), (150, 120),
               (200, 335), (290, 310), (100, 240)],
    "spoon": [(365, 280), (350, 300), (410, 85)],
}  # fmt: skip

# Neighbours across a contour repel, and cycles with one repelling edge make the relaxation loose.
SETTINGS = Segmentation(
    smoothness=3.0, repulsion=0.4, superpixels=900, label_names=", ".join(_CLICKS), most_pixels=240_000
)


def coffee(settings: Segmentation) -> Problem:
    """Return the problem of labelling the things in a photograph of a cup of coffee."""
    photo = skimage.data.coffee()
    marks = np.full(photo.shape[:2], FREE)
    for label, clicks in enumerate(_CLICKS.values()):
        marks[tuple(np.transpose(clicks)[::-1])] = label
    return segmentation_problem(photo, settings, scribbles=marks)
