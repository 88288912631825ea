// Unpacks frames and other blocks of a header and arrays, as lpdg_viz/history/packing.py packs them.

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export const INFINITE = 0xffff;

/** The gap that each 16-bit code stands for. */
export const GAPS = new Float32Array(
  Uint32Array.from({ length: 65536 }, (_, code) => (code + (97 << 10)) << 13).buffer,
);
GAPS[0] = 0;
GAPS[INFINITE] = Infinity;

const [float, bits] = ((buffer) => [new Float32Array(buffer), new Int32Array(buffer)])(new ArrayBuffer(4));

/** The code that stands for a gap. */
export function codeOf(gap) {
  float[0] = gap;
  return gap === Infinity
    ? INFINITE
    : gap > 2 ** -30
      ? Math.min(((bits[0] + 4096) >> 13) - (97 << 10), INFINITE - 1)
      : 0;
}

/** A `Response` would be shorter, but passes the bytes through other threads, which slows play. */
async function inflate(bytes) {
  const { readable, writable } = new DecompressionStream("deflate");
  const [writer, reader, chunks] = [writable.getWriter(), readable.getReader(), []];
  // A failure shows in the reading.
  writer
    .write(bytes)
    .then(() => writer.close())
    .catch(() => {});
  for (let chunk; (chunk = (await reader.read()).value);) chunks.push(chunk);
  const whole = new Uint8Array(chunks.reduce((size, { length }) => size + length, 0));
  chunks.reduce((start, chunk) => (whole.set(chunk, start), start + chunk.length), 0);
  return whole.buffer;
}

export async function unpack(bytes) {
  const buffer = await inflate(bytes);
  let position = 4 + new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, position - 4)));
  const read = (Type, count) => {
    position += -position & 7;
    const values = new Type(buffer, position, count);
    position += values.byteLength;
    return values;
  };
  const arrays = {};
  for (const [name, type, length, stored] of header.arrays) {
    const indices = stored < length ? read(Uint32Array, stored) : null;
    const values = read(TYPES[type], stored);
    arrays[name] = indices ? new TYPES[type](length) : values;
    for (let entry = 0; indices && entry < stored; entry++) arrays[name][indices[entry]] = values[entry];
  }
  return { ...header, arrays };
}
