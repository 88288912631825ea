"""How quickly the explorer responds, in headless Chromium: python -m benchmarks.explorer"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Browser

from benchmarks.measure import DATA, lpdg, print_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from driving import App, chromium, running
from jupyterlab_driving import notebook, run_cell

# Counts the frames that were drawn, and the animation frames that put a new one on the screen.
_COUNT_FRAMES = """(() => {
  const meter = (window.meter = {shown: 0, first: 0, last: 0});
  let drawn = store.frame;
  (function look() {
    if (window.meter !== meter) return;
    if (store.frame !== drawn) {
      [drawn, meter.last] = [store.frame, performance.now()];
      meter.first ||= meter.last;
      meter.shown++;
    }
    requestAnimationFrame(look);
  })();
})()"""
_RATE = "1000 * (meter.shown - 1) / (meter.last - meter.first)"


def play(app: App) -> tuple[float, float]:
    """Frames a second and seconds of one click on Play, pauses for the eye included."""
    app.read(_COUNT_FRAMES)
    start = time.perf_counter()
    app.click("Play")
    app.settle("store.frame.status")
    return app.read(_RATE), time.perf_counter() - start


def answer_time(app: App, act: Callable[[int], object], event: str, condition: str) -> str:
    """From an input event in the page to the answer being drawn, over ten tries."""
    times = []
    for attempt in range(10):
        app.read(f"""(window.answer = null, document.addEventListener("{event}", (event) => {{
          const before = {{...store}};
          const look = () => ({condition})
            ? (window.answer = performance.now() - event.timeStamp) : requestAnimationFrame(look);
          look();
        }}, {{once: true, capture: true}}))""")
        act(attempt)
        app.until("window.answer")
        times.append(app.read("window.answer"))
        app.page.wait_for_timeout(400)
    return f"{statistics.median(times):.0f} ms; slowest {max(times):.0f} ms"


def scrub(app: App) -> float:
    """Frames a second while the timeline is moved on every animation frame."""
    app.read(_COUNT_FRAMES)
    app.read("""new Promise((done) => {
      const slider = document.querySelector(".timeline input");
      let count = 0;
      (function move() {
        slider.value = (7 * count++) % store.state.head;
        slider.dispatchEvent(new Event("input"));
        if (count < 240) requestAnimationFrame(move); else done();
      })();
    })""")
    return app.read(_RATE)


def steer(app: App) -> dict[str, str]:
    """On a finished run."""
    rows = {"Scrubbing it": f"{scrub(app):.0f} frames/s"}
    app.click("Reset")
    app.settle("store.state.head === 0").next_round()
    rows["A click on it, to the inspector's numbers"] = answer_time(
        app,
        lambda attempt: app.page.mouse.click(*app.screen_point(30.5 + 9 * attempt, 60.5)),
        "pointerdown",
        "store.inspection !== before.inspection && store.inspection.nodes",
    )
    app.tab("Pursuit")
    rows["A change of batch, to the solver having it"] = answer_time(
        app, lambda attempt: app.enter("Batch", 10 + attempt), "keydown", "store.share !== before.share"
    )
    return rows


def endure(app: App, server: psutil.Process) -> dict[str, str]:
    """Play full Tsukuba, then run it for 7,500 steps with stopping switched off."""
    rows = {"Playing full Tsukuba": "{:.0f} frames/s, {:.0f} s in all".format(*play(app))}
    app.tab("Pursuit")
    app.page.get_by_text("More options").click()
    app.choose("Stopping", "Never stop")
    app.until("store.state.changes.length")
    app.click("Run to the end")
    tools = app.context.new_cdp_session(app.page)
    for step in (2500, 5000, 7500):
        app.until(f"store.state.head >= {step}", seconds=900)
        tools.send("HeapProfiler.collectGarbage")
        heap = tools.send("Runtime.getHeapUsage")
        sizes = (
            server.memory_info().rss,
            heap["usedSize"] + heap["backingStorageSize"],
            app.read("store.state.historyBytes"),
        )
        rows[f"Full Tsukuba at step {step:,}"] = "server {:.0f} MB, page {:.0f} MB, history {:.0f} MB".format(
            *(size / 2**20 for size in sizes)
        )
    return rows


def in_notebook(browser: Browser) -> str:
    cell = "from lpdg_viz import *\nexplore(example('motorcycle'), Options(batch=5, top_k=50))"
    with tempfile.TemporaryDirectory() as folder, notebook(browser, Path(folder), [cell]) as tab:
        run_cell(tab, 0)
        return "{:.0f} frames/s, {:.0f} s in all".format(*play(tab.settle()))


def bare_start(browser: Browser) -> float:
    """The seconds that Streamlit needs to show a page of one button."""
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "bare.py").write_text("import streamlit as st; st.button('Bare')")
        start = time.perf_counter()
        with running(
            [sys.executable, "-m", "streamlit", "run", script, "--server.headless=true", "--server.port"]
        ) as server:
            app = App(browser, server.url)
            app.page.wait_for_function("document.querySelector('.stButton')", polling=20)
            seconds = time.perf_counter() - start
            app.context.close()
    return seconds


def _report(title: str, rows: dict[str, str]) -> None:
    print_table(title, [{"Measure": name, "Result": value} for name, value in rows.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds stereo/tsukuba")
    parser.add_argument("--quick", action="store_true", help="leave out full Tsukuba in the app")
    arguments = parser.parse_args()
    tsukuba = arguments.data / "stereo" / "tsukuba"
    result = lpdg("stereo", tsukuba / "imL.png", tsukuba / "imR.png")  # also fills the cache of kernels
    rows = {"Peak memory of `lpdg stereo` on full Tsukuba": f"{result['megabytes']:.0f} MB"}
    with chromium() as browser:
        rows["Playing `motorcycle` in JupyterLab"] = in_notebook(browser)
        bare, start = bare_start(browser), time.perf_counter()
        with running(extra=["--data", tsukuba]) as server:
            app = App(browser, server.url).settle()
            seconds = time.perf_counter() - start
            rows["From a second start to the first picture"] = (
                f"{seconds:.1f} s, {seconds / bare:.1f}× a bare Streamlit page"
            )
            rows["Playing `deconv-text`"] = "{:.0f} frames/s, {:.0f} s in all".format(*play(app))
            rows["Playing `motorcycle`"] = "{:.0f} frames/s, {:.0f} s in all".format(*play(app.open("Motorcycle")))
            _report("The explorer", rows | steer(app))
            if not arguments.quick:
                app.context.close()
                _report("A long run", endure(App(browser, server.url).open("tsukuba"), psutil.Process(server.pid)))


if __name__ == "__main__":
    main()
