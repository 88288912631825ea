// @ts-check
// The state of the playground as the fragment of its address: JSON, compressed, in the base64 that suits a URL.
import { CHALLENGES } from "./challenges.js";
import { checked, demand, Refusal } from "./model.js";
import { SCORES } from "./pursuit.js";
import { MOST_STEPS } from "./run.js";
/** @import { Sheet } from "./model.js" */

const PREFIX = "#play1."; // a later format takes another number, so that links which were handed in still open
const LONGEST = 4e6; // bytes of JSON
export const MOST_BATCH = 100;

/** @param {Uint8Array<ArrayBuffer>} bytes @param {CompressionStream | DecompressionStream} stream */
async function through(bytes, { readable, writable }) {
  const [writer, reader, pieces] = [writable.getWriter(), readable.getReader(), []];
  // A failure shows in the reading.
  writer
    .write(bytes)
    .then(() => writer.close())
    .catch(() => {});
  for (let piece, size = 0; (piece = (await reader.read()).value); pieces.push(Array.from(piece)))
    demand((size += piece.length) <= LONGEST, "it holds too much");
  return pieces.flat();
}

/** @param {Sheet} sheet */
export async function fragmentOf(sheet) {
  const bytes = await through(new TextEncoder().encode(JSON.stringify(sheet)), new CompressionStream("deflate"));
  const text = btoa(bytes.map((byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Return the sheet that a fragment holds, or refuse it. @param {string} fragment @returns {Promise<Sheet>} */
export async function sheetIn(fragment) {
  try {
    demand(fragment.startsWith(PREFIX), "it is no link of this playground");
    const text = atob(fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = await through(
      Uint8Array.from(text, (letter) => letter.charCodeAt(0)),
      new DecompressionStream("deflate"),
    );
    return validated(JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes))));
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("it is damaged or cut short; copy all of it again");
  }
}

/** @param {Sheet} sheet @returns {Sheet} */
function validated({ model, score, batch, isPaper, goesOn, clusters, step, challenge }) {
  checked(model);
  const isWhole = (value, most) => Number.isInteger(value) && value >= 0 && value <= most;
  const isCluster = ([at, nodes]) =>
    isWhole(at, MOST_STEPS) && nodes.every((node) => isWhole(node, model.nodes.length - 1));
  const isKnown = SCORES.includes(score) && (challenge === "" || Object.hasOwn(CHALLENGES, challenge));
  demand(
    isKnown && batch && isWhole(batch, MOST_BATCH) && isWhole(step, MOST_STEPS) && clusters.every(isCluster),
    "its settings are not this page's",
  );
  return { model, score, batch, isPaper: Boolean(isPaper), goesOn: Boolean(goesOn), clusters, step, challenge };
}
