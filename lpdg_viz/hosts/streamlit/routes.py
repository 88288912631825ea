"""The viewer's files, its socket and its downloads. These routes are private to the app and may change.

Frames travel over the socket and not through Streamlit's reruns, which would cap play near
15 frames a second and make every click wait for the whole page's script.
"""

import asyncio
import contextlib
import json
import logging
import threading
import time
from collections.abc import AsyncIterator, Mapping

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import File
from lpdg_viz.heaps import share_one_heap
from lpdg_viz.hosts.streamlit.addresses import is_own_origin
from lpdg_viz.hosts.streamlit.pieces import receive_message, send_message
from lpdg_viz.hosts.streamlit.visitors import VISITORS
from lpdg_viz.solver.warmup import warm_up_in_background
from lpdg_viz.viewer import BUNDLE, THUMBNAILS
from lpdg_viz.workspace.page import Page, sentence_for, unsent_blocks

_FILES = {path.name: path for path in (BUNDLE, *THUMBNAILS.glob("*.webp"))}
_SERVER_STOPS, _SERVER_IS_FULL = 1012, 4429  # codes with which a socket closes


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
    cancelled = threading.Event()

    async def cancel_if_abandoned() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        cancelled.set()

    watcher, name = asyncio.create_task(cancel_if_abandoned()), request.path_params["name"]
    try:
        content = await run_in_threadpool(visitor.workspace.export, name, request.query_params, cancelled)
    except Exception as error:
        return PlainTextResponse(sentence_for(error), 400 if isinstance(error, InputError) else 500)
    finally:
        watcher.cancel()
    return Response(content, media_type="application/octet-stream", headers={"Cache-Control": "no-store"})


async def _progress(request: Request) -> Response:
    """Answer with a download's stage and the fraction of it that is done, or null."""
    visitor = VISITORS.find(request.headers.get("lpdg-token", ""))
    progress = visitor.workspace.progress.get(request.path_params["name"]) if visitor else None
    return JSONResponse(progress, headers={"Cache-Control": "no-store"})


async def _socket(socket: WebSocket) -> None:
    """Serve one page of one browser tab over a WebSocket.

    The tab first sends any token that it had, and receives the token to use. After that, the message "ready" asks for
    the blocks that have changed, and any other message is a request to the page.
    """
    if not is_own_origin(socket.headers):
        return await socket.close()
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect, KeyError, ValueError, TypeError):
        hello = await socket.receive_json()
        visitor = VISITORS.admit(str(hello["token"]), str(hello["load"]), bool(hello["isReload"]))
        if visitor is None:
            return await socket.close(_SERVER_IS_FULL, str(VISITORS.most))
        worker = visitor.workspace.workers[socket.path_params["page"]]
        block_sender, loop = _BlockSender(socket, worker.page), asyncio.get_running_loop()

        def listener() -> None:
            loop.call_soon_threadsafe(block_sender.wakeup.set)

        worker.listeners.add(listener)
        sender = asyncio.create_task(block_sender.run())
        try:
            await socket.send_text(visitor.token)
            while True:
                if (message := await receive_message(socket)) == b"ready":
                    block_sender.note_ready()
                    continue
                # A file comes in one message with its request, after a line's end.
                line, has_file, content = message.partition(b"\n")
                request = dict(json.loads(line))
                worker.ask(worker.page.command, request, File(str(request["file"]), content) if has_file else None)
                if request.get("confirm"):
                    await socket.send_text("received")
        except WebSocketDisconnect as closing:
            if closing.code == _SERVER_STOPS:  # the server would otherwise wait for the downloads
                visitor.workspace.cancel_exports()
        finally:
            visitor.last_seen = time.monotonic()
            worker.listeners.discard(listener)
            sender.cancel()


class _BlockSender:
    """Sends a page's changed blocks, after a line of their names and sizes. A viewer that falls behind skips frames."""

    def __init__(self, socket: WebSocket, page: Page) -> None:
        self._socket, self._page, self.wakeup = socket, page, asyncio.Event()
        self._asked = self._answered = 0

    def note_ready(self) -> None:
        self._asked += 1
        self.wakeup.set()

    async def run(self) -> None:
        sent: Mapping[str, bytes] = {}
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            while await self.wakeup.wait():
                self.wakeup.clear()
                may_send = self._asked and self._answered < self._asked + self._page.lead
                if may_send and (unsent := unsent_blocks(blocks := self._page.blocks, sent)):
                    sent, self._answered = blocks, self._answered + 1
                    # One write: a second would wait 40 ms for the acknowledgement of the first (Nagle's algorithm).
                    index = json.dumps({name: len(block) for name, block in unsent.items()}).encode()
                    await send_message(self._socket, b"".join([index, b"\n", *unsent.values()]))


# Streamlit does not put its base path before these, so they answer under any.
ROUTES = [
    Route("/{base:path}_lpdg/viewer/{name}", _file),
    Route("/{base:path}_lpdg/download/{name}", _download),
    Route("/{base:path}_lpdg/progress/{name}", _progress),
    WebSocketRoute("/{base:path}_lpdg/socket/{page}", _socket),
]


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A second Ctrl-C cancels the server's tasks, which uvicorn would report with a traceback for each."""
    error = record.exc_info[1] if record.exc_info else None
    is_cancellation = record.getMessage().rstrip().endswith("asyncio.exceptions.CancelledError")
    return not (is_cancellation or isinstance(error, asyncio.CancelledError))


@contextlib.asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Compile the kernels in the background, and check for absent visitors for as long as the server runs."""

    async def tidy() -> None:
        while True:
            await asyncio.sleep(2)
            await asyncio.to_thread(VISITORS.tidy)

    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    share_one_heap()
    warm_up_in_background()
    task = asyncio.create_task(tidy())
    try:
        yield
    finally:
        task.cancel()
        VISITORS.dismiss_all()
