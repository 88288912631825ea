"""The viewer's files, its socket and its downloads. These routes are private to the app and may change.

Frames travel over the socket and not through Streamlit's reruns, which would cap play near
15 frames a second and make every click wait for the whole page's script.
"""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Mapping
from urllib.parse import urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from lpdg_viz.errors import InputError, as_sentence
from lpdg_viz.formats.files import File
from lpdg_viz.heaps import share_one_heap
from lpdg_viz.hosts.streamlit.visitors import VISITORS
from lpdg_viz.solver.warmup import warm_up_in_background
from lpdg_viz.viewer import BUNDLE, THUMBNAILS
from lpdg_viz.workspace.page import Page, news_of

_FILES = {path.name: path for path in (BUNDLE, *THUMBNAILS.glob("*.webp"))}
_ROOM_IS_FULL = 4429


async def _file(request: Request) -> Response:
    path = _FILES.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    # Windows may map a script's suffix to plain text, which browsers refuse to run.
    kind = "text/javascript" if path == BUNDLE else "image/webp"
    return FileResponse(path, media_type=kind, headers={"Cache-Control": "no-cache"})


async def _download(request: Request) -> Response:
    visitor = VISITORS.find(request.headers.get("lpdg-token", ""))
    if visitor is None:
        return PlainTextResponse("The server has forgotten this tab. Reload the page.", 404)
    try:
        content = await run_in_threadpool(visitor.workspace.export, request.path_params["name"], request.query_params)
    except InputError as error:
        return PlainTextResponse(as_sentence(str(error)), 400)
    return Response(content, media_type="application/octet-stream", headers={"Cache-Control": "no-store"})


async def _progress(request: Request) -> Response:
    """A download's stage and the fraction of it that is done, or null."""
    visitor = VISITORS.find(request.headers.get("lpdg-token", ""))
    progress = visitor.workspace.progress.get(request.path_params["name"]) if visitor else None
    return JSONResponse(progress, headers={"Cache-Control": "no-store"})


async def _socket(socket: WebSocket) -> None:
    """The tab says who it was, and is told its token. Then "ready" asks for news, and anything else is a request."""
    # Browsers let any site open a socket, and a greeting takes a place.
    origin = socket.headers.get("origin")
    if origin and st.get_option("server.enableCORS") and urlsplit(origin).hostname not in _own_names(socket):
        return await socket.close()
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect, KeyError, ValueError, TypeError):
        hello = await socket.receive_json()
        visitor = VISITORS.admit(str(hello["token"]), str(hello["load"]), bool(hello["isReload"]))
        if visitor is None:
            return await socket.close(_ROOM_IS_FULL, str(VISITORS.most))
        worker = visitor.workspace.workers[socket.path_params["page"]]
        courier, loop = _Courier(socket, worker.page), asyncio.get_running_loop()

        def listener() -> None:
            loop.call_soon_threadsafe(courier.bell.set)

        worker.listeners.add(listener)
        sender = asyncio.create_task(courier.run())
        try:
            await socket.send_text(visitor.token)
            while (message := await socket.receive())["type"] == "websocket.receive":
                if message.get("text") == "ready":
                    courier.note_ready()
                    continue
                # A file comes in one message with its request, after a line's end.
                line, has_file, content = (message.get("bytes") or message["text"].encode()).partition(b"\n")
                request = dict(json.loads(line))
                worker.ask(worker.page.command, request, File(str(request["file"]), content) if has_file else None)
        finally:
            worker.listeners.discard(listener)
            sender.cancel()


def _own_names(socket: WebSocket) -> set[str | None]:
    """The hosts by which this server is known, to the browser or to a proxy."""
    names = [*socket.headers.get("x-forwarded-host", "").split(","), socket.headers.get("host", "")]
    allowed = {urlsplit(origin).hostname for origin in st.get_option("server.corsAllowedOrigins")}
    return allowed | {urlsplit(f"//{name.strip()}").hostname for name in names if name}


class _Courier:
    """Sends what is new, as a line of names and sizes, then the blocks. A viewer that falls behind skips frames."""

    def __init__(self, socket: WebSocket, page: Page) -> None:
        self._socket, self._page, self.bell = socket, page, asyncio.Event()
        self._asked = self._answered = 0

    def note_ready(self) -> None:
        self._asked += 1
        self.bell.set()

    async def run(self) -> None:
        sent: Mapping[str, bytes] = {}
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            while await self.bell.wait():
                self.bell.clear()
                is_welcome = self._asked and self._answered < self._asked + self._page.lead
                if is_welcome and (news := news_of(blocks := self._page.blocks, sent)):
                    sent, self._answered = blocks, self._answered + 1
                    # One write: a second would wait 40 ms for the acknowledgement of the first (Nagle's algorithm).
                    index = json.dumps({name: len(block) for name, block in news.items()}).encode()
                    await self._socket.send_bytes(b"".join([index, b"\n", *news.values()]))


# Streamlit does not put its base path before these, so they answer under any.
ROUTES = [
    Route("/{base:path}_lpdg/viewer/{name}", _file),
    Route("/{base:path}_lpdg/download/{name}", _download),
    Route("/{base:path}_lpdg/progress/{name}", _progress),
    WebSocketRoute("/{base:path}_lpdg/socket/{page}", _socket),
]


@contextlib.asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Prepare the kernels, and dismiss absent visitors for as long as the server runs."""

    async def tidy() -> None:
        while True:
            await asyncio.sleep(2)
            await asyncio.to_thread(VISITORS.tidy)

    share_one_heap()
    warm_up_in_background()
    task = asyncio.create_task(tidy())
    yield
    task.cancel()
