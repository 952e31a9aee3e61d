// SPDX-License-Identifier: MIT
// The colours that canvases use, taken from the theme in theme.css. A colour is 0xRRGGBB.

/** Added to a colour that must show even where its span is far narrower than a pixel. */
export const LOUD = 0x1000000;
const HUES = 8;
// How much of the background shows through a sampled frame, which must not pass for a call.
const SAMPLE_PALLOR = 0.5;
const HASHED_LETTERS = 64;

/**
 * @param {number} color
 * @returns {string}
 */
export function css(color) {
  return `#${(color % LOUD).toString(16).padStart(6, "0")}`;
}

/**
 * A function's hue follows from its name, so it mostly keeps it from page to page. It moves on to
 * a free one if need be, so that the functions with the most time all differ.
 * @param {import("./tables.js").Tables} tables
 * @returns {number[]} By function.
 */
export function chooseHues({ functions, nodes, sampleNodes }) {
  const time = new Float64Array(functions.length);
  for (const { length, fn, total } of [nodes, sampleNodes])
    for (let node = 0; node < length; node++) time[fn[node]] += total[node];
  const hues = new Array(functions.length);
  const taken = new Set();
  for (const fn of [...time.keys()].sort((a, b) => time[b] - time[a])) {
    let hash = 0;
    for (const letter of functions.name[fn].slice(0, HASHED_LETTERS))
      hash = Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1);
    let hue = (hash >>> 24) % HUES;
    if (taken.size === HUES) taken.clear();
    while (taken.has(hue)) hue = (hue + 1) % HUES;
    taken.add((hues[fn] = hue));
  }
  return hues;
}

/**
 * @param {number} color
 * @param {number} other
 * @param {number} share Of the other.
 * @returns {number}
 */
function mix(color, other, share) {
  return [16, 8, 0].reduce((sum, shift) => {
    const [own, others] = [color, other].map((value) => (value >> shift) & 255);
    return sum + (Math.round(own + (others - own) * share) << shift);
  }, 0);
}

export class Colors {
  /**
   * @param {import("./trace.js").Trace} trace
   * @param {number[]} functionHues
   * @param {import("./search.js").Matches} matches
   */
  constructor(trace, functionHues, matches) {
    const style = getComputedStyle(document.documentElement);
    /** @type {(name: string) => number} */
    const read = (name) => parseInt(style.getPropertyValue(`--${name}`).trim().slice(1), 16);
    const hues = Array.from({ length: HUES }, (_, hue) => read(`hue-${hue}`));

    this.font = `11px ${style.fontFamily}`;
    this.surface = read("surface");
    this.text = read("text");
    this.muted = read("muted");
    this.grid = read("grid");
    this.accent = read("accent");
    this.life = read("life");
    this.danger = read("danger");
    this.wait = read("wait");
    this.faded = read("faded");
    /** By CpuState. */
    this.states = ["running", "preempted", "blocked"].map(read);
    /** By LinkKind. */
    this.arrows = ["wakeup", "message", "creation"].map(read);
    this.inks = ["ink-dark", "ink-light"].map((name) => css(read(name)));

    const found = read("found") + LOUD;
    /** @type {(usual: number, id: number, ids: Set<number>) => number} */
    const searched = (usual, id, ids) => (ids.size ? (ids.has(id) ? found : this.faded) : usual);
    /** Whatever the search. */
    this.plainFunctions = functionHues.map((hue) => hues[hue]);
    this.functions = this.plainFunctions.map((color, id) => searched(color, id, matches.functions));
    const pale = hues.map((hue) => mix(hue, this.surface, SAMPLE_PALLOR));
    this.sampled = functionHues.map((hue, id) => searched(pale[hue], id, matches.functions));
    this.found = found;
    this.threads = trace.threads.map(({ id }) => searched(hues[id % HUES], id, matches.threads));
  }

  /**
   * @param {number} color
   * @returns {string} For text on that colour.
   */
  inkOn(color) {
    const [red, green, blue] = [16, 8, 0].map((shift) => (color >> shift) & 255);
    return this.inks[0.3 * red + 0.59 * green + 0.11 * blue > 115 ? 0 : 1];
  }
}
