"""The checks on a request's address, which every route of the app passes through, Streamlit's own included.

A web page can point its own domain at 127.0.0.1 (DNS rebinding), and the browser then lets it read a local server.
Such a request still carries that domain in its `Host` header, so the app answers only to names that it knows.
"""

import ipaddress
from urllib.parse import quote, urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = ("localhost", "*.localhost", "127.0.0.1", "::1")
EVERY_NETWORK = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # these addresses to listen on, each with its loopback address


def host_name(address: str) -> str:
    """Return the host of a URL or of `name:port`, in lower case, or "" if the address is malformed."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        _ = parts.port  # raises unless it is a number
    except ValueError:
        return ""
    return "" if "@" in parts.netloc else (parts.hostname or "").removesuffix(".")


def is_own_origin(headers: Headers) -> bool:
    """Whether a socket was opened by one of the app's own pages. Browsers let any site open a socket."""
    if "origin" not in headers or not st.get_option("server.enableCORS"):
        return True
    own = [headers.get("host", ""), *headers.get("x-forwarded-host", "").split(",")]
    own += st.get_option("server.corsAllowedOrigins")
    return host_name(headers["origin"]) in {host_name(address.strip()) for address in own} - {""}


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _matches(name: str, pattern: str) -> bool:
    """Patterns are those of Streamlit's `server.allowedHosts`: a name, `*.domain` or `*`."""
    pattern = pattern.strip().lower().removesuffix(".")
    return pattern in (name, "*") or (pattern.startswith("*.") and name.endswith(pattern[1:]))


def _is_allowed(name: str, scope: Scope) -> bool:
    listed, address = st.get_option("server.allowedHosts"), st.get_option("server.address") or "0.0.0.0"
    is_private = address not in EVERY_NETWORK and _is_loopback((scope.get("server") or [""])[0])
    if not (listed or is_private):
        return True  # the user has opened the app to a network, whose names for this machine are unknown
    patterns = [*LOOPBACK_NAMES, *listed, address]
    return bool(name) and (_is_loopback(name) or any(_matches(name, pattern) for pattern in patterns))


def _check_host(app: ASGIApp) -> ASGIApp:
    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        # X-Forwarded-Host does not count, since a page's script can set it.
        if scope["type"] == "lifespan" or _is_allowed(name := host_name(Headers(scope=scope).get("host", "")), scope):
            return await app(scope, receive, send)
        advice = (
            f"lpdg-viz does not answer to the name {name!r}. If that is the name of your own proxy, start it with "
            f"`lpdg app --allow-host {name or 'NAME'}`, or list the name in Streamlit's server.allowedHosts."
        )
        refusal = PlainTextResponse(advice, 403) if scope["type"] == "http" else WebSocketClose()
        await refusal(scope, receive, send)

    return checked


def _correct_last_slash(app: ASGIApp) -> ASGIApp:
    """Redirect `/lesson/` to `/lesson`, and `/PREFIX` to `/PREFIX/`.

    Streamlit does so with an absolute address, which lacks any prefix that a proxy has stripped. These are relative.
    """

    async def corrected(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] not in ("GET", "HEAD"):
            return await app(scope, receive, send)
        path = scope["path"].rstrip("/")
        slashes, last_part = len(scope["path"]) - len(path), quote(path.rpartition("/")[2])
        roots = (st.get_option("server.baseUrlPath"), scope.get("root_path", ""), "")
        is_root = path.strip("/") in [root.strip("/") for root in roots]
        if is_root == bool(slashes):
            return await app(scope, receive, send)
        target = f"{last_part}/" if is_root else "../" * slashes + last_part
        query = scope["query_string"].decode("latin-1")
        await RedirectResponse(f"{target}?{query}" if query else target)(scope, receive, send)

    return corrected


MIDDLEWARE = [Middleware(_check_host), Middleware(_correct_last_slash)]
