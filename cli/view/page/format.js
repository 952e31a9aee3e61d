// SPDX-License-Identifier: MIT
// Numbers as people read them.

const UNITS = [
  { name: "s", digits: 9 },
  { name: "ms", digits: 6 },
  { name: "µs", digits: 3 },
  { name: "ns", digits: 0 },
];
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * @param {number} ns
 * @returns {{name: string, digits: number}}
 */
function unitFor(ns) {
  return UNITS.find(({ digits }) => Math.abs(ns) >= 10 ** digits) ?? UNITS[UNITS.length - 1];
}

/**
 * @param {number} ns
 * @returns {string} To three figures: "1.25 ms".
 */
export function formatDuration(ns) {
  const { name, digits } = unitFor(Number(ns.toPrecision(3)));
  const value = ns / 10 ** digits;
  return `${digits && value < 999.5 ? value.toPrecision(3) : formatCount(value)} ${name}`;
}

/**
 * @param {number} ns
 * @param {number} [step] The difference that must show.
 * @param {number} [largest] Times that stand together take their unit from this.
 * @returns {string} "1.250 300 s"
 */
export function formatTime(ns, step = 1, largest = ns) {
  const { name, digits } = unitFor(largest);
  const decimals = Math.min(digits, Math.max(0, digits - Math.floor(Math.log10(step))));
  const [whole, fraction] = (ns / 10 ** digits).toFixed(decimals).split(".");
  return `${whole}${fraction ? "." + fraction.replace(/(\d{3})(?=\d)/g, "$1\u202f") : ""} ${name}`;
}

/**
 * @param {number} ns A whole number.
 * @returns {string} Exact, as the command's options take it: "1.2503s".
 */
export function formatOption(ns) {
  const { name, digits } = unitFor(ns);
  const fraction = String(ns % 10 ** digits).padStart(digits, "0");
  const number = `${Math.floor(ns / 10 ** digits)}.${fraction}`.replace(/\.?0*$/, "");
  return number + name.replace("µ", "u");
}

/**
 * @param {number} count
 * @returns {string}
 */
export function formatCount(count) {
  return GROUPED.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string} "1 call", "2,000 calls"
 */
export function counted(count, noun) {
  const ending = /(s|ch)$/.test(noun) ? "es" : "s";
  return `${formatCount(count)} ${noun}${Math.round(count) === 1 ? "" : ending}`;
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
export function formatShare(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/**
 * @param {string} path
 * @returns {string}
 */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
