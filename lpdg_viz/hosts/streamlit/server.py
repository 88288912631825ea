"""Starting the app's web server, in the foreground or on a background thread."""

import socket
import threading
import time
import webbrowser
from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

from lpdg_viz.errors import InputError
from lpdg_viz.hosts.streamlit.addresses import EVERY_NETWORK, LOOPBACK_NAMES, MIDDLEWARE
from lpdg_viz.hosts.streamlit.pages import main, viewer_component
from lpdg_viz.hosts.streamlit.routes import ROUTES, lifespan
from lpdg_viz.hosts.streamlit.visitors import VISITORS
from lpdg_viz.problems.kinds import register
from lpdg_viz.workspace.undo import Snapshot

# `App.run` reads no packaged config file. A checkout's .streamlit/config.toml repeats these for `streamlit run`.
CONFIG: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "runner.postScriptGC": False,
    "server.address": "127.0.0.1",
    "server.fileWatcherType": "none",
    "server.showEmailPrompt": False,
    "theme.baseFontSize": 15,
    "theme.dark.primaryColor": "#4c9aff",
    "theme.light.primaryColor": "#1f6fd0",
}
_PORTS = range(8501, 8601)
_background: tuple[threading.Thread, int] | None = None  # the server that `serve_in_background` started, and its port


def serve(
    host: str,
    port: int | None,
    open_browser: bool,
    most_visitors: int | None = None,
    base_url: str = "",
    opening: Snapshot | None = None,
    allowed_hosts: Sequence[str] = (),
) -> None:
    """Run the app until it is stopped. `allowed_hosts` are names that it answers to, beside the loopback names."""
    VISITORS.most = most_visitors or VISITORS.most
    _set_opening(opening)
    port = _free_port(host, port)
    announcement = (threading.current_thread(), host, port, base_url, open_browser, "Ctrl-C")
    threading.Thread(target=_announce, args=announcement, daemon=True).start()
    _run(host, port, base_url, allowed_hosts)


def serve_in_background(port: int | None, open_browser: bool, opening: Snapshot) -> None:
    """Serve on loopback from a thread, for a console whose own event loop occupies the caller's thread.

    Streamlit allows a process one server, so a later call keeps the port, and changes what new tabs open.
    """
    global _background
    _set_opening(opening)
    if not (_background and _background[0].is_alive()):
        port = _free_port("127.0.0.1", port)
        _background = threading.Thread(target=_run, args=("127.0.0.1", port), name="lpdg-server", daemon=True), port
        _background[0].start()
    _announce(_background[0], "127.0.0.1", _background[1], "", open_browser, "restarting the kernel")


def _set_opening(opening: Snapshot | None) -> None:
    VISITORS.opening = opening
    if opening and opening.recipe.unlisted:
        register(opening.recipe.unlisted)


def _run(host: str, port: int, base_url: str = "", allowed_hosts: Sequence[str] = ()) -> None:
    # Streamlit's own welcome would look up this machine's public address.
    launch = {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": base_url,
        "server.headless": True,
        "logger.hideWelcomeMessage": True,
    }
    if allowed_hosts:
        launch["server.allowedHosts"] = [*allowed_hosts, *LOOPBACK_NAMES, host]
    is_first = not Runtime.exists()
    try:
        st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan).run(config=CONFIG | launch)
    finally:
        if is_first:
            # Streamlit keeps its stopped runtime, would refuse to serve again, and has no public way to forget it.
            Runtime._instance = None  # noqa: SLF001
            viewer_component.cache_clear()


def _free_port(host: str, wanted: int | None) -> int:
    ports = [wanted] if wanted else _PORTS
    for port in ports:
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except (OSError, TypeError) as error:
            reason = str(getattr(error, "strerror", None) or error).split(" (")[0]
        else:
            return port
    raise InputError(f"cannot listen on {host} at port {ports[0]}: {reason}")


def _announce(server: threading.Thread, host: str, port: int, base_url: str, open_browser: bool, stop: str) -> None:
    """Wait until the server answers, then print its address and how to stop it, and open a browser if asked."""
    is_public, host = host in EVERY_NETWORK, EVERY_NETWORK.get(host, host)
    while True:
        if not server.is_alive():
            return
        try:
            socket.create_connection((host, port)).close()
            break
        except OSError:
            time.sleep(0.05)
    path = f"/{base_url}/" if base_url else ""
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}{path}"
    print(f"lpdg-viz is at {url} ({stop} stops it)", flush=True)
    if is_public and (listed := st.get_option("server.allowedHosts")):
        names = [name for name in listed if name not in (*LOOPBACK_NAMES, *EVERY_NETWORK)]
        print(f"Others can open it under these names only: {', '.join(names) or 'none'}", flush=True)
    elif is_public:
        print(f"Others can open http://{socket.gethostname()}:{port}{path}, or this machine's IP address", flush=True)
    if open_browser:
        webbrowser.open(url)
