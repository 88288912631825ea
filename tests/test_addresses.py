"""The host names that the app answers to, and its redirects. Every request goes to the test's own server."""

import contextlib
import http.client
import json
import socket
import sys
from urllib.parse import urljoin

import pytest
from driving import ROOT, running
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

PATHS = ["/", "/lesson", "/lesson/", "/_stcore/health", "/_lpdg/viewer/bundle.js", "/_lpdg/progress/run.lpdg"]
SOCKETS = ["/_lpdg/socket/explore", "/_stcore/stream"]


def get(server, path, host="127.0.0.1", **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", path, headers={"Host": host} | headers)
        response = connection.getresponse()
        return response.status, response.getheader("Location"), response.read().decode()


def opens(server, path, host, origin=None, **headers):
    """Whether a socket opens. The connection is made here, so `host` is only a header."""
    line = socket.create_connection(("127.0.0.1", server.port))
    try:
        with connect(f"ws://{host}{path}", sock=line, origin=origin or f"http://{host}", additional_headers=headers):
            return True
    except InvalidStatus:
        return False


def answers(server, host, **headers):
    """The set of whether each of the app's routes answers to this name."""
    pages = {get(server, path, host, **headers)[0] != 403 for path in [*PATHS, "/_lpdg/download/run.lpdg"]}
    return pages | {opens(server, path, host, **headers) for path in SOCKETS}


def test_by_default_every_route_answers_to_loopback_names_only(server):
    for host in ("127.0.0.1", "localhost:9000", "[::1]:8501", "lpdg.localhost"):
        assert answers(server, host) == {True}, host
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example:8501", "notlocalhost"):
        assert answers(server, host) == {False}, host
    assert answers(server, "site.example", **{"X-Forwarded-Host": "localhost"}) == {False}
    assert {get(server, "/", host)[0] for host in ("", "[", "localhost:x", "site.example@localhost")} == {403}
    assert get(server, "/", "LocalHost.")[0] == 200
    assert "--allow-host hub.example`" in get(server, "/", "hub.example:8000")[2]


def test_only_the_apps_own_pages_open_its_socket(server):
    for origin in ("http://site.example", "null", "http://["):
        assert not opens(server, SOCKETS[0], "localhost", origin)


@pytest.mark.slow
def test_the_flag_adds_names_to_the_loopback_names(refusal):
    with running(extra=["--allow-host", "https://Hub.example:8000/", "--allow-host", "*.class.example"]) as server:
        for host in ("hub.example", "a.class.example:443", "localhost", "127.0.0.1"):
            assert answers(server, host) == {True}, host
        for host in ("site.example", "a.hub.example", "subclass.example"):
            assert answers(server, host) == {False}, host
    assert "takes one name" in refusal("app", "--allow-host", "a.example,b.example")


@pytest.mark.slow
@pytest.mark.parametrize("is_checkout", [False, True])
def test_streamlits_own_list_holds_on_every_route(tmp_path, is_checkout):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(f"server.allowedHosts = {json.dumps(['hub.example'])}")
    checkout = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.headless", "true"]
    checkout += ["--server.address", "127.0.0.1", "--server.port"]
    start = {"command": checkout} if is_checkout else {}
    with running(**start, cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}) as server:
        assert (answers(server, "hub.example"), answers(server, "site.example")) == ({True}, {False})


@pytest.mark.parametrize("path", ["lesson/", "compare/", "explore/?example=triangle&step=2", "lesson//"])
def test_a_last_slash_keeps_a_prefix_that_the_proxy_strips(server, path):
    location = get(server, f"/{path}")[1]
    assert urljoin(f"https://hub.example/lpdg/{path.replace('//', '/x/')}", location) == (
        f"https://hub.example/lpdg/{path.replace('/', '')}"
    )


@pytest.mark.slow
def test_redirects_under_a_base_url_keep_what_the_browser_sees():
    with running(extra=["--base-url", "/a/lpdg"]) as server:
        assert get(server, "/a/lpdg/")[0] == 200
        for path, wanted in {"/a/lpdg?step=1": "/a/lpdg/?step=1", "/a/lpdg/lesson/": "/a/lpdg/lesson"}.items():
            assert urljoin(f"https://hub.example/x{path}", get(server, path)[1]) == f"https://hub.example/x{wanted}"


def test_the_spaces_image_compiles_as_the_user_who_runs_it():
    text = (ROOT / "docs" / "hosting.md").read_text(encoding="utf-8")
    steps = text.partition("```dockerfile\n")[2].partition("```")[0].splitlines()
    before = steps[: steps.index("RUN lpdg example triangle")]
    assert "USER 1000" in before and sum(step.startswith("USER") for step in steps) == 1
    assert any("NUMBA_CACHE_DIR=/home/user/" in step for step in before)
