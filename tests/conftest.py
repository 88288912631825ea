import json
import os

import driving
import pytest
import webkit
from playwright.sync_api import expect

from lpdg_viz.cli import main
from lpdg_viz.solver.warmup import warm_up

expect.set_options(timeout=20_000)  # the tests share few cores with a server and a browser


def require(condition, reason):
    """Skip for want of something outside the project, except in CI, which must have it."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def pytest_collection_modifyitems(items):
    """Mark as slow every test that needs a browser, a server or the public data."""
    for item in items:
        if {"browser", "safari", "server", "shared"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def kernels():
    """Compile once, so that the servers and commands which tests start find the cache."""
    warm_up()


@pytest.fixture(scope="session")
def shared():
    folder = driving.ROOT.parent / "shared" / "data"
    if not folder.is_dir():  # a public clone has none, in CI too
        pytest.skip("the public test data is not in ../shared/data")
    return folder


@pytest.fixture
def lpdg(capsys):
    """Run a command with --json, and return its result."""

    def reject(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    def run(*words):
        code = main([*map(str, words), "--json"])
        output = capsys.readouterr()
        assert code == 0, output.err
        return json.loads(output.out, parse_constant=reject)

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must fail, and return its one line."""

    def run(*words):
        assert main(list(map(str, words))) != 0
        output = capsys.readouterr()
        assert not output.out
        assert len(output.err.splitlines()) == 1, output.err
        return output.err

    return run


@pytest.fixture(scope="session")
def browser():
    require(driving.find_chromium(), "no Chromium on the PATH or in LPDG_CHROMIUM")
    with driving.chromium() as instance:
        yield instance


@pytest.fixture
def offline(browser):
    """Open saved pages. None may end with a script error or a request."""
    tabs = []

    def open_page(path, **settings):
        tabs.append(driving.App(browser, path.as_uri(), None, driving.new_context(browser, offline=True, **settings)))
        return tabs[-1]

    yield open_page
    for tab in tabs:
        tab.context.close()
    assert not [fault for tab in tabs for fault in tab.faults]


@pytest.fixture(scope="session")
def safari():
    """WebKit, the engine of Safari and of every browser on an iPad."""
    require(webkit.is_installed(), "no WebKitWebDriver and Xvfb on the PATH")
    with webkit.browser() as instance:
        yield instance


@pytest.fixture(scope="session")
def server():
    with driving.running() as process:
        yield process


@pytest.fixture(scope="session")
def context(browser):
    """Tabs that share a cache open much sooner."""
    return driving.new_context(browser)


@pytest.fixture
def visit(browser, context, server):
    """Open tabs. None may end with a script error, an outside request or a traceback on show."""
    tabs = []

    def open_tab(path="", url=server.url):
        tabs.append(driving.App(browser, url, path, context))
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults + tab.page.get_by_test_id("stException").all_inner_texts()]
    for tab in tabs:
        tab.page.close()
    assert not faults


@pytest.fixture
def app(visit):
    return visit().settle()
