// @ts-check
// Sends messages of any size over a WebSocket, in pieces. hosts/streamlit/pieces.py is the other end, and describes the
// format.
const PIECE_BYTES = 4 * 2 ** 20;

/**
 * @param {WebSocket} socket
 * @param {string | Blob} message
 */
export function sendMessage(socket, message) {
  const whole = new Blob([message]);
  if (whole.size <= PIECE_BYTES) return socket.send(message);
  socket.send(`pieces ${Math.ceil(whole.size / PIECE_BYTES)}`);
  for (let start = 0; start < whole.size; start += PIECE_BYTES) socket.send(whole.slice(start, start + PIECE_BYTES));
}

/**
 * @param {WebSocket} socket
 * @param {(text: string) => void} onText
 * @param {(bytes: Uint8Array) => void} onBytes Is given each binary message once all its pieces have come.
 */
export function receiveMessages(socket, onText, onBytes) {
  let [count, pieces] = [1, []];
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") {
      if (data.startsWith("pieces ")) count = Number(data.split(" ")[1]);
      else onText(data);
    } else if (pieces.push(new Uint8Array(data)) === count) {
      const whole = joined(pieces);
      [count, pieces] = [1, []];
      onBytes(whole);
    }
  };
}

/** @param {Uint8Array[]} pieces */
function joined(pieces) {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  pieces.forEach((piece, index) => whole.set(piece, index * PIECE_BYTES));
  return whole;
}
