// @ts-check
// Decodes the frames of a saved page, which lpdg_viz/exports/page_frames.py encodes.
import { unpack } from "./packing.js";

/** @param {string} text A block in base64. */
export function opened(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return unpack(bytes);
}

const bytesOf = ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength);

/** @param {string[]} chain Each frame's arrays are XORed with those of the one before. */
export async function unchained(chain) {
  const frames = await Promise.all(chain.map(opened));
  frames.forEach(({ arrays }, index) => {
    for (const [name, before] of Object.entries(frames[index - 1]?.arrays ?? {})) {
      if (!arrays[name]) continue;
      const [now, old] = [bytesOf(arrays[name]), bytesOf(before)];
      for (let at = Math.min(now.length, old.length) - 1; at >= 0; at--) now[at] ^= old[at];
    }
  });
  return frames;
}

/** One recorded run, unpacked. */
export async function reelOf({ scene, timeline, frames, spots, rounds, whys, ...plain }) {
  return {
    ...plain,
    scene: await opened(scene),
    timeline: await opened(timeline),
    rounds: await opened(rounds),
    whys: await Promise.all(whys.map(opened)),
    frames: await unchained(frames),
    spots: await Promise.all(spots.map(opened)),
  };
}
