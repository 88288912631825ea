"""Messages of any size over a WebSocket. viewer/src/pieces.js does the same at the other end.

jupyter-server-proxy closes a socket at a message over 10 MiB, in either direction. So a long message travels as
the text "pieces N", followed by N binary messages.
"""

from starlette.websockets import WebSocket, WebSocketDisconnect

PIECE_BYTES = 4 * 2**20
_MOST_PIECES = 50  # the viewer's largest upload, 200 MB, takes 48
_TOO_LARGE = 1009


async def send_message(socket: WebSocket, message: bytes) -> None:
    """Send a message. Nothing else may be sent as bytes on this socket until it has gone."""
    starts = range(0, len(message), PIECE_BYTES)
    if len(starts) > 1:
        await socket.send_text(f"pieces {len(starts)}")
    for start in starts:
        await socket.send_bytes(message[start : start + PIECE_BYTES])


async def receive_message(socket: WebSocket) -> bytes:
    """Return the next whole message, with text as UTF-8, or raise `WebSocketDisconnect`."""
    message = await _receive_piece(socket)
    if not message.startswith(b"pieces "):
        return message
    count, pieces = int(message.removeprefix(b"pieces ")), list[bytes]()
    while len(pieces) < count:
        if count > _MOST_PIECES or len(piece := await _receive_piece(socket)) > PIECE_BYTES:
            await socket.close(_TOO_LARGE)
            raise WebSocketDisconnect(_TOO_LARGE)
        pieces.append(piece)
    return b"".join(pieces)


async def _receive_piece(socket: WebSocket) -> bytes:
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(event["code"])
    return event.get("bytes") or (event.get("text") or "").encode()
