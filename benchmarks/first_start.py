"""Seconds from the command `lpdg`, with an empty kernel cache, until each thing works: python benchmarks/first_start.py

The browser is open beforehand. Play is clicked as soon as the page says that it is ready, or with --eager as soon as
the picture is up. The lesson gets a first start of its own. Python's own bytecode is not removed.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving

from lpdg_viz.solver.warmup import PARTS

_STORE = "document.querySelector('.explorer')?.store"
# When each step came on show, by the page's clock.
_WATCH = f"""() => {{
  const store = {_STORE};
  window.steps = [];
  setInterval(() => {{
    const step = store.frame?.step;
    if (step && step !== steps.at(-1)?.[0]) steps.push([step, Date.now() / 1000, store.frame.phase]);
  }}, 10);
}}"""


@contextmanager
def _first_start(browser: Any, path: str) -> Iterator[tuple[driving.App, float, Path, psutil.Process]]:
    with tempfile.TemporaryDirectory() as cache, driving.new_context(browser) as context:
        start = time.time()
        with driving.running(env={"NUMBA_CACHE_DIR": cache}) as server:
            yield driving.App(browser, server.url, path, context), start, Path(cache), psutil.Process(server.pid)


def _cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children()))


def explore(browser: Any, is_eager: bool) -> dict[str, float]:
    with _first_start(browser, "") as (app, start, cache, server):
        app.page.wait_for_function(f"{_STORE}?.scene && {_STORE}.state", polling=20, timeout=120_000)
        app.page.evaluate("new Promise(requestAnimationFrame)")
        figures = {"first picture": time.time() - start}
        app.page.evaluate(_WATCH)
        if not is_eager:
            app.until("!store.state.busy")
        app.page.get_by_role("button", name="Play", exact=True).dispatch_event("click")
        app.until("store.frame.step > 0")
        cpu = _cpu_seconds(server)
        app.until("store.frame.status && steps.at(-1)[0] === store.frame.step")
        assert app.read("store.frame.status") == "optimal" and not app.faults
        steps = app.read("steps")
        # Play dwells on a scoring and an addition on purpose.
        pauses = [(later[1] - step[1], step) for step, later in pairwise(steps)]
        stall, (step, _, _) = max(pause for pause in pauses if pause[1][2] not in ("score", "add"))
        while len(cached := list(cache.rglob("*.nbc"))) < sum(len(part.kernels) for part in PARTS):
            time.sleep(0.2)
        return figures | {
            "first step after Play": steps[0][1] - start,
            "  CPU seconds of the server and its children by then": cpu,
            "certificate": steps[-1][1] - start,
            f"longest stall in play (at step {step})": stall,
            "longest time on a scoring or an addition (play dwells there)": max(
                seconds for seconds, step in pauses if step[2] in ("score", "add")
            ),
            "all kernels ready": max(path.stat().st_mtime for path in cached) - start,
        }


def lesson(browser: Any) -> dict[str, float]:
    with _first_start(browser, "lesson") as (app, start, _, _):
        app.page.locator(".lesson svg").first.wait_for(timeout=120_000)
        return {"the lesson's first scene": time.time() - start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eager", action="store_true", help="click Play as soon as the picture is up")
    arguments = parser.parse_args()
    with driving.chromium() as browser:
        for name, seconds in (explore(browser, arguments.eager) | lesson(browser)).items():
            print(f"{seconds:6.2f} s  {name}")


if __name__ == "__main__":
    main()
