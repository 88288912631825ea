// Colour look-up tables, as lpdg_viz/figures/style.py defines them. An entry is one pixel of an ImageData.
import { GAPS, INFINITE } from "./packing.js";

const clamp = (value) => Math.min(Math.max(value, 0), 1);

function channels(colour) {
  if (!colour.startsWith("#")) return colour.match(/\d+/g).map(Number);
  return [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));
}

export function ramp(stops, size = 256) {
  const colours = stops.map(channels);
  return Uint32Array.from({ length: size }, (_, index) => {
    const place = (index / Math.max(size - 1, 1)) * (colours.length - 1);
    const [low, high] = [colours[Math.floor(place)], colours[Math.ceil(place)]];
    const [red, green, blue] = low.map((value, channel) => Math.round(value + (high[channel] - value) * (place % 1)));
    return red | (green << 8) | (blue << 16) | (255 << 24);
  });
}

/** The broken line through these points, level beyond its ends. */
function interpolate(x, xs, ys) {
  let y = ys[0];
  for (let to = 1; to < xs.length; to++) y += (ys[to] - ys[to - 1]) * clamp((x - xs[to - 1]) / (xs[to] - xs[to - 1]));
  return y;
}

export const faded = (pixel, alpha) => (pixel & 0xffffff) | (Math.round(255 * alpha) << 24);

export function css(pixel) {
  return `rgba(${pixel & 255},${(pixel >> 8) & 255},${(pixel >> 16) & 255},${(pixel >>> 24) / 255})`;
}

/** The tables of one scene under one range of gaps. */
export class Palette {
  constructor(scene, range) {
    this.scene = scene;
    this.range = range;
    this.tables = {};
    /** Codes below this are drawn as no gap at all. */
    this.faintest = GAPS.findIndex((gap) => gap > range[0] * scene.faintest);
  }

  /** Where a gap lies in the range, on a log scale from 0 to 1. */
  position(gap) {
    return Math.log(gap / this.range[0]) / Math.log(this.range[1] / this.range[0]);
  }

  table(scale) {
    this.tables[scale] ??= this.#build(scale);
    return this.tables[scale];
  }

  #build(scale) {
    const { ramps, colours, fades, labelCount, labelParts } = this.scene;
    if (scale === "label") return ramp(ramps.label, labelCount);
    if (scale === "pin") return Uint32Array.of(0, ...this.table("label"));
    if (scale === "refined") return ramp(ramps.label, labelParts * (labelCount - 1) + 1);
    if (scale === "residual") return ramp(ramps.residual);
    if (!ramps[scale]) return Uint32Array.of(0, ramp([colours[scale] ?? scale], 1)[0]);
    const [shades, table] = [ramp(ramps[scale], 1024), new Uint32Array(65536)];
    const [places, opacities] = fades[scale];
    for (let code = scale === "doubt" ? 0 : this.faintest; code <= INFINITE; code++) {
      const place = this.position(GAPS[code]);
      const shade = scale === "change" ? 0.5 + (code % 2 ? 0.5 : -0.5) * clamp(place) : clamp(place);
      table[code] = faded(shades[Math.round(1023 * shade)], interpolate(place, places, opacities));
    }
    if (scale === "gap") table[INFINITE] = ramp([colours.infinite], 1)[0];
    return table;
  }
}
