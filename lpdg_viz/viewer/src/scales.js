// @ts-check
// Chooses the range, the ticks and the tick labels of a chart's axis.
import { number } from "./dom.js";

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {number[]} [range] Without one, it holds all the values.
 * @property {boolean} [isLog]
 * @property {boolean} [isWhole] Ticks are whole numbers.
 * @property {boolean} [fromZero]
 * @property {[number, string][]} [ticks]
 */

const raised = (exponent) => `${exponent}`.replace(/./g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻");

const multiples = (step, low, high) =>
  Array.from(
    { length: Math.min(Math.floor(high / step) - Math.ceil(low / step) + 1, 40) },
    (_, index) => (Math.ceil(low / step) + index) * step,
  );

/** Powers of ten, all written in one way. */
function logTicks(low, high, most) {
  const decades = multiples(Math.ceil((high - low) / most), low, high);
  const isPlain = decades.every((decade) => Math.abs(decade) < 4);
  return decades.map((decade) => [10 ** decade, isPlain ? `${10 ** decade}` : `10${raised(decade)}`]);
}

function linearTicks(low, high, most, isWhole) {
  const least = Math.max((high - low) / most, isWhole ? 1 : 0);
  const power = Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** power).find((each) => each >= least);
  const size = Math.floor(Math.log10(Math.max(-low, high)));
  const plain = new Intl.NumberFormat("en-US", { maximumFractionDigits: Math.min(Math.max(-power, 0), 20) });
  const text = (value) =>
    value && (size > 8 || size < -4)
      ? value.toExponential(Math.min(Math.max(size - power, 0), 20))
      : plain.format(value);
  return multiples(step, low, high).map((value) => [value, text(value + 0).replace(/^-/, "−")]);
}

function rangeOf({ isLog = false, fromZero = false }, values) {
  const places = values.map((value) => (isLog ? Math.log10(value) : (value ?? NaN))).filter(Number.isFinite);
  if (fromZero || !places.length) places.push(0);
  const [low, high] = [Math.min, Math.max].map((pick) => places.reduce((a, b) => pick(a, b)));
  if (isLog) return [Math.floor(low) - 0.15, Math.max(Math.ceil(high), Math.floor(low) + 1) + 0.15];
  const margin = 0.06 * (high - low) || Math.abs(high) / 100 || 1;
  return [fromZero && !low ? 0 : low - margin, high + margin];
}

/**
 * `place` takes a value to its part of the axis, from 0 to 1.
 * @param {Axis} axis
 * @param {number[]} values
 * @param {number} most About how many ticks there is room for.
 */
export function scaleOf(axis, values, most) {
  const spread = axis.isLog ? Math.log10 : (value) => value;
  const [low, high] = axis.range?.map(spread) ?? rangeOf(axis, values);
  const ticks = axis.ticks ?? (axis.isLog ? logTicks(low, high, most) : linearTicks(low, high, most, axis.isWhole));
  return { ticks, place: (value) => (value === null ? NaN : (spread(value) - low) / (high - low)) };
}

/** A value in a tooltip. */
export const reading = (value) => number(value === null ? value : Number(value.toPrecision(7)), 4);
