"""How soon an edit in the playground shows, in Chromium without a graphics card.

python -m benchmarks.playground
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import print_table
from lpdg_viz.exports.page import playground_page

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from driving import App, chromium

_EDITS = 20
# Turns an edge round. Gives the milliseconds to the first drawn picture, and to that of the solved relaxation.
_EDIT = """new Promise((done) => {
  const edge = (37 * %d) %% store.geometry.edgeCount;
  const [start, times] = [performance.now(), []];
  const look = () => requestAnimationFrame(() => setTimeout(() => {
    times.push(performance.now() - start);
    store.state.mode === "paused" ? done([times[0], times.at(-1)]) : look();
  }));
  store.send({do: "build", tool: store.plane("repels")[edge] ? "attract" : "repel", nodes: store.geometry.ends(edge)});
  look();
})"""


def _row(app: App, start: str) -> dict[str, str]:
    app.choose("Start from", start).settle()
    first, solved = zip(*(app.read(_EDIT % turn) for turn in range(_EDITS)), strict=True)
    spans = {"First picture": first, "Solved relaxation": solved}
    return {"Model": start} | {name: f"{statistics.median(ms):.0f} ms ({max(ms):.0f})" for name, ms in spans.items()}


def main() -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        size = (page := Path(folder, "page.html")).write_bytes(playground_page())
        app = App(browser, page.as_uri(), None).settle()
        rows = [_row(app, start) for start in ("Small grid", "Blurred picture", "Large grid")]
    print_table(f"The median and the longest of {_EDITS} edits, on a page of {size / 1000:.0f} kB", rows)


if __name__ == "__main__":
    main()
