"""How quickly the explorer responds, in headless Chromium: python -m benchmarks.explorer"""

import argparse
import time
from pathlib import Path

from benchmarks.measure import DATA, lpdg, print_table
from tests.driving import App, chromium, running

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds stereo/tsukuba")
    tsukuba = parser.parse_args().data / "stereo" / "tsukuba"
    rows = {}
    result = lpdg("stereo", tsukuba / "imL.png", tsukuba / "imR.png")  # also fills the cache of kernels
    rows["Peak memory of `lpdg stereo` on full Tsukuba"] = f"{result['megabytes']:.0f} MB"
    with chromium() as browser:
        start = time.perf_counter()
        with running() as server:
            app = App(browser, server.url).settle()
            rows["From a second start to the first picture"] = f"{time.perf_counter() - start:.1f} s"
            rows["Playing `deconv-text`"] = "{:.0f} frames/s, {:.0f} s in all".format(*play(app))
            rows["Playing `motorcycle`"] = "{:.0f} frames/s, {:.0f} s in all".format(*play(app.open("Motorcycle")))
    print_table("The explorer", [{"Measure": name, "Result": value} for name, value in rows.items()])


if __name__ == "__main__":
    main()
