"""The Lesson page, a guided tour of the method. Its text is in viewer/src/scenes.js."""

import json
from typing import Any

from lpdg_viz.exports.page import lesson_block
from lpdg_viz.formats.files import File
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.examples import EXAMPLES, lesson_options
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.page import Request
from lpdg_viz.workspace.playback import Playback
from lpdg_viz.workspace.player import Player


class Lesson(Player):
    """Plays whichever example the lesson asks for.

    `place` remembers how far the visitor has come: the scene, the beat (a stage within it), and the state of its
    controls.
    """

    def __init__(self) -> None:
        super().__init__()
        self.place: dict[str, Any] = {}
        self.recipe: Recipe | None = None

    def handle(self, request: Request, file: File | None) -> None:
        match request:
            case {"do": "open", "example": str(name)} if name in EXAMPLES:
                recipe = Recipe.of(name)
                self.show(Playback(recipe.build(), RunRecord(lesson_options(name))))
                self.recipe = recipe
            case {"do": "place", "scene": int(scene), "beat": int(beat), "now": dict(now)}:
                self.place = {"scene": scene, "beat": beat, "now": json.loads(json.dumps(now, allow_nan=False))}
            case _:
                super().handle(request, file)

    def announce(self) -> None:
        self.describe("place", self.place)
        self.describe("lesson", lesson_block())
        super().announce()
