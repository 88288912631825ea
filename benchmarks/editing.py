"""How much sooner an edited model is solved than a new one, and how quickly the screen follows.

python -m benchmarks.editing
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import skimage
from PIL import Image

from benchmarks.measure import print_table
from lpdg_viz import Options, Problem, Solver, example, segmentation_problem
from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.solver.warmup import warm_up

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from driving import App, chromium, running

_STROKES = 9
# For each photograph at 450 by 300, level strokes (row, first column, last column) on the background and on the object.
_SCRIBBLES = {
    "chelsea": ([(20, 400, 445), (100, 420, 448), (250, 5, 40)], [(100, 120, 300), (200, 150, 320)]),
    "coffee": ([(15, 10, 440), (280, 10, 100), (150, 400, 445)], [(80, 150, 280), (230, 110, 300)]),
    "astronaut": ([(10, 10, 140), (60, 280, 440), (100, 10, 60)], [(60, 170, 230), (160, 90, 250), (250, 40, 200)]),
}
# Times the first frame with more pins after a stroke ends, and counts the frames that belong to a new edit.
_WATCH = """(() => {
  const meter = (window.meter = {delays: [], edits: new Set()});
  let [liftedAt, pins] = [0, null];
  addEventListener("pointerup", () => ([liftedAt, pins] = [performance.now(), store.plane("pins")]), true);
  store.on("picture", () => {
    meter.edits.add(store.state.arrays.edits.findLast((step) => step < store.frame.step));
    if (liftedAt && store.plane("pins") !== pins) meter.delays.push(performance.now() - liftedAt), (liftedAt = 0);
  });
})()"""


def _photo(name: str) -> np.ndarray:
    return np.asarray(Image.fromarray(getattr(skimage.data, name)()).resize((450, 300)))


def _marks(name: str) -> np.ndarray:
    marks = np.full((300, 450), -1)
    for label, strokes in enumerate(_SCRIBBLES[name]):
        for row, first, last in strokes:
            marks[row : row + 5, first:last] = label
    return marks


def _certified(solver: Solver) -> Solver:
    while solver.status is None:
        solver.advance()
    assert solver.status == "optimal"
    return solver


def _strokes(problem: Problem, solved: Solver, rows: int, columns: int) -> Iterator[Callable[[], Problem]]:
    """Yield functions that each add one stroke, at a seeded place, with a label that the optimum lacks there."""
    random, best = np.random.default_rng(1), solved.frame().labelling.reshape(problem.mrf.shape or -1)
    is_free, count = problem.present_edits.pins.reshape(best.shape) < 0, problem.mrf.label_counts[0]
    for _ in range(_STROKES):
        top, left = random.integers(np.subtract(best.shape, (rows, columns)))
        under = np.zeros(best.shape, bool)
        under[top : top + rows, left : left + columns] = True
        label = (best[top, left] + random.integers(1, count)) % count
        yield lambda under=under, label=label: problem.with_pins(under & is_free, label)


def _compared(title: str, solved: Solver, edits: list[Callable[[], Problem]]) -> dict[str, str]:
    """Each solver gets a model of its own, so that neither gains from what the other has cached."""
    times = []
    for edit in edits:
        first, second, warm, start = edit(), edit(), solved.copy(), time.perf_counter()
        cold, middle = _certified(Solver(first, solved.options)), time.perf_counter()
        warm.update(second)
        assert abs(_certified(warm).energy - cold.energy) < 1e-3
        times.append((middle - start, time.perf_counter() - middle))
    (cold_time, warm_time), ratios = np.median(times, axis=0), np.divide(*np.transpose(times))
    row = {"Edit": title, "Cold": f"{1000 * cold_time:.0f} ms", "Warm": f"{1000 * warm_time:.0f} ms"}
    return row | {"Median ratio": f"{np.median(ratios):.1f}×", "Range": f"{ratios.min():.1f} to {ratios.max():.1f}"}


def _solver_rows() -> Iterator[dict[str, str]]:
    problem = example("motorcycle")
    for name, options in (("the app's", Options(**EXAMPLES["motorcycle"].options)), ("default", Options())):
        solved = _certified(Solver(problem, options))
        yield _compared(f"`motorcycle`, {name} options: a stroke", solved, [*_strokes(problem, solved, 3, 30)])
    changes = [lambda value=value: example("motorcycle", smoothness=value) for value in (9.0, 9.5, 10.5, 11.0, 12.0)]
    yield _compared("`motorcycle`, default options: the smoothness", solved, changes)
    for name in _SCRIBBLES:
        problem = segmentation_problem(_photo(name), scribbles=_marks(name))
        solved = _certified(Solver(problem))
        yield _compared(f"`{name}`: a correcting stroke", solved, [*_strokes(problem, solved, 4, 20)])
    yield _compared(f"`{name}`: a stroke that changes the colour models", solved, [*_strokes(problem, solved, 30, 120)])


def _picture_delay(app: App) -> str:
    app.read(_WATCH)
    width, height = app.read("store.camera.size")
    for turn in range(_STROKES):
        app.page.mouse.move(*app.screen_point(width * (0.1 + 0.08 * turn), height * 0.55))
        app.page.mouse.down()
        app.page.mouse.move(*app.screen_point(width * (0.1 + 0.08 * turn), height * 0.58), steps=3)
        app.page.mouse.up()
        app.settle(f"meter.delays.length > {turn} && store.frame.status")
    return f"{statistics.median(app.read('meter.delays')):.0f} ms"


def _drag_rate(app: App) -> str:
    app.read(_WATCH)
    box, mouse = app.field("Slider: Smoothness").bounding_box(), app.page.mouse
    mouse.move(box["x"] + 0.22 * box["width"], middle := box["y"] + box["height"] / 2)
    mouse.down()
    start = time.perf_counter()
    while (seconds := time.perf_counter() - start) < 4:
        mouse.move(box["x"] + (0.22 + 0.18 * seconds) * box["width"], middle)
    rate = (app.read("meter.edits.size") - 1) / seconds
    mouse.up()
    return f"{rate:.1f} a second"


def _screen_rows() -> Iterator[dict[str, str]]:
    with running() as server, chromium() as browser, tempfile.TemporaryDirectory() as folder:
        app = App(browser, server.url, "?example=motorcycle").settle().finish()
        yield {"What": "New results while Smoothness is dragged on `motorcycle`", "Measured": _drag_rate(app)}
        app.settle().click("Undo")
        app.settle("!store.state.arrays.edits.length").click("Brush")
        yield {"What": "From the end of a stroke to a new frame, on `motorcycle`", "Measured": _picture_delay(app)}
        Image.fromarray(_photo("coffee")).save(photo := Path(folder, "photo.png"))
        np.save(marks := Path(folder, "marks.npy"), _marks("coffee"))
        app.pick("Your photograph").upload("Photograph", photo)
        app.settle("store.scene.title === 'photo.png'").upload("Scribbles", marks)
        app.settle("store.plane('pins')").finish()
        yield {"What": "The same on a segmentation of 450 by 300 pixels", "Measured": _picture_delay(app)}


def main() -> None:
    warm_up()
    print_table("From an edit to the certificate", [*_solver_rows()])
    print_table("On screen", [*_screen_rows()])


if __name__ == "__main__":
    main()
