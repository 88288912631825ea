"""Record docs/editing.gif from the running app: python docs/editing_movie.py"""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from driving import App, chromium, running

_SIZE, _SHOWN = {"width": 1180, "height": 680}, (826, 476)
_RESULT = "store.frame.status && store.frame.step === store.state.head"


def recorded(app: App) -> list[tuple[Image.Image, int]]:
    """Drag the smoothness with tightening off, go on to the proof, and draw a stroke. Return frames and their times."""
    frames, mouse = [], app.page.mouse

    def shoot(milliseconds: int) -> None:
        app.page.wait_for_timeout(300)
        frames.append(
            (
                Image.open(io.BytesIO(app.page.screenshot())).convert("RGB").resize(_SHOWN, Image.Resampling.LANCZOS),
                milliseconds,
            )
        )

    app.read("store.layers.edited.visible = false")
    app.field("Go on to the proof").uncheck()
    for value in ("2", "5", "9", "14", "19", "25"):
        app.field("Slider: Smoothness").fill(value)
        app.settle(f"{_RESULT} && store.share.python.includes('smoothness={value}.0')")
        shoot(650)
    app.field("Go on to the proof").check()
    app.settle("store.frame.status === 'optimal'").click("Brush")
    app.field("Label to pin to").select_option("14")
    shoot(1000)
    path = np.linspace((128, 14), (160, 34), 4) + np.array([[0, 0], [0, 5], [0, 5], [0, 0]])
    mouse.move(*app.screen_point(*path[0]))
    mouse.down()
    for point in path:
        mouse.move(*app.screen_point(*point))
        shoot(160)
    app.read("store.layers.edited.visible = true")
    mouse.up()
    app.settle(f"{_RESULT} && store.frame.pinsCost")
    shoot(2500)
    return frames


if __name__ == "__main__":
    with running() as server, chromium() as browser:
        tab = App(browser, server.url, "?example=motorcycle", browser.new_context(viewport=_SIZE))
        (first, *rest), times = zip(*recorded(tab.settle()), strict=True)
    first.save(Path(__file__).with_name("editing.gif"), save_all=True, append_images=rest, duration=times, loop=0)
