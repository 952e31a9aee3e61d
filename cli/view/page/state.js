// SPDX-License-Identifier: MIT
// What the user has chosen to see. Parts of the page watch it for changes.

import { keepingFocus } from "./focus.js";

/**
 * Values are replaced, never changed in place.
 * @typedef {object} State
 * @property {number[]} view The times at the timeline's edges.
 * @property {number} scroll
 * @property {string} group "threads" or "cores".
 * @property {boolean} arrows
 * @property {string[]} closed The tracks whose children are hidden.
 * @property {string[]} deep The tracks that show their whole stack at full height.
 * @property {string} search
 * @property {number[]} range The times that the totals cover; empty for all.
 * @property {number[]} threads The threads that the totals cover; empty for all.
 * @property {import("./totals.js").Measure} measure
 * @property {"functions" | "waits"} list What the table lists.
 * @property {string} item What the details describe: see items.js.
 * @property {number} focus The path that fills the flame graph, or -1.
 * @property {string} sort A column of the table, after "-" for the reverse of its usual order.
 * @property {string} theme "light", "dark", or empty to follow the system.
 */

export class Store {
  /** @type {{keys: (keyof State)[], react: () => void}[]} */
  #watchers = [];
  /** @type {Set<string>} */
  #changed = new Set();

  /** @param {State} state */
  constructor(state) {
    this.state = state;
  }

  /** @param {Partial<State>} change */
  set(change) {
    const before = this.state;
    this.state = { ...before, ...change };
    for (const key of /** @type {(keyof State)[]} */ (Object.keys(change)))
      if (change[key] !== before[key]) this.touch(key);
  }

  /**
   * Runs a key's watchers although its value is the same, as when the system's theme changes.
   * @param {keyof State} key
   */
  touch(key) {
    if (this.#changed.size === 0) requestAnimationFrame(() => this.#notify());
    this.#changed.add(key);
  }

  /**
   * Calls `react` now, and at most once a frame after a change. Watchers run in the order given.
   * @param {(keyof State)[]} keys
   * @param {() => void} react
   */
  watch(keys, react) {
    this.#watchers.push({ keys, react });
    react();
  }

  /**
   * @template T
   * @param {(keyof State)[]} keys
   * @param {() => T} compute
   * @returns {() => T} Gives the value as of the last change of the keys.
   */
  derive(keys, compute) {
    /** @type {T} */
    let value;
    this.watch(keys, () => (value = compute()));
    return () => value;
  }

  #notify() {
    const changed = this.#changed;
    this.#changed = new Set();
    keepingFocus(() => {
      for (const { keys, react } of this.#watchers)
        if (keys.some((key) => changed.has(key))) react();
    });
  }
}

/**
 * @template T
 * @param {T[]} list
 * @param {T} value
 * @returns {T[]}
 */
export function toggled(list, value) {
  return list.includes(value) ? list.filter((other) => other !== value) : [...list, value];
}
