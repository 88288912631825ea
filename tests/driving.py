"""Starting the app and driving it in Chromium, for the browser tests and the benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-sync"
QUIET += " --disable-background-networking --disable-component-update"
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE = float(os.environ.get("LPDG_PATIENCE", 120))  # seconds; a first start compiles
APP = [sys.executable, "-m", "lpdg_viz", "app", "--no-browser", "--port"]


def find_chromium():
    """The browser named by LPDG_CHROMIUM, or one on the PATH."""
    names = [os.environ.get("LPDG_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=[*QUIET.split(), _OFFLINE])


@contextlib.contextmanager
def running(command=APP, extra=(), cwd=ROOT, env=None, port=0):
    """A server on a free loopback port, which follows `command`. Yields its process, with a `url`."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    words = [*map(str, command), str(port), *map(str, extra)]
    process = subprocess.Popen(words, cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.DEVNULL)
    process.port, process.url = port, f"http://127.0.0.1:{port}"
    try:
        for _ in range(3000):
            assert process.poll() is None, "the server did not start"
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.02)
        yield process
    finally:
        process.kill()
        process.wait()


def new_context(browser, **settings):
    return browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | settings)


class App:
    """One tab. It records script errors, and any request that would leave the server; `chromium` blocks those."""

    def __init__(self, browser, url, path="", context=None):
        self.context = context or new_context(browser)
        self.page = self.context.new_page()
        self.page.set_default_timeout(20_000)
        self.url, self.faults = url, []
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("request", self._check)
        self.page.goto(url if path is None else f"{url}/{path}")

    def _check(self, request):
        if not request.url.startswith((self.url, "blob:", "data:")):
            self.faults.append(f"outside request: {request.url}")

    def read(self, expression):
        """Evaluate JavaScript in which `store` and `panel` are the explorer's."""
        return self.page.evaluate(self._scoped(expression))

    def until(self, expression, seconds=PATIENCE):
        self.page.wait_for_function(
            self._scoped(f"store?.frame && store.state && ({expression})"), polling=20, timeout=seconds * 1000
        )

    @staticmethod
    def _scoped(expression):
        return f"() => {{ const {{store, panel}} = document.querySelector('.explorer') ?? {{}}; return {expression}; }}"

    def settle(self, condition="true"):
        """Wait until the explorer is at rest on an exact frame."""
        self.until(f"store.state.mode === 'paused' && store.state.isExact && ({condition})")
        return self

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def choose(self, label, option):
        menu = self.field(label)
        menu.select_option(menu.locator("option", has_text=option).first.get_attribute("value"))
        return self

    def pick(self, title):
        """Choose a problem in the gallery."""
        self.page.locator("button.opener").click()
        self.page.locator(".gallery button", has=self.page.locator("b", has_text=title)).first.click()
        return self

    def enter(self, label, value):
        self.field(label).fill(str(value))
        self.field(label).press("Enter")

    def upload(self, label, file):
        self.page.locator(f'input[type=file][aria-label^="{label}"]').set_input_files(file)

    def open(self, title):
        """Choose an example."""
        self.settle().pick(title)
        return self.settle(f"store.scene.title.startsWith({title!r})")

    def step(self):
        before = self.read("store.frame.step")
        self.click("Step")
        return self.settle(f"store.frame.step === {before + 1}")

    def next_round(self):
        before = self.read("store.frame.step")
        self.click("Next round")
        return self.settle(f"store.frame.step > {before}")

    def finish(self):
        self.click("Run to the end")
        return self.settle("store.frame.status")

    def screen_point(self, x, y):
        """Where a point of the scene is on the page."""
        box = self.page.locator(".main > .panel > .overlay").bounding_box()
        scale, centre_x, centre_y = self.read("[panel.scale, store.camera.x, store.camera.y]")
        return box["x"] + box["width"] / 2 + (x - centre_x) * scale, box["y"] + box["height"] / 2 + (
            y - centre_y
        ) * scale
