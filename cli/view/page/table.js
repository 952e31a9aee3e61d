// SPDX-License-Identifier: MIT
// The sortable table of functions.

import { sourceOf } from "./describe.js";
import { swatch } from "./details.js";
import { button, byId, make } from "./dom.js";
import { baseName, counted, formatCount, formatDuration, formatShare } from "./format.js";
import { longestCall } from "./items.js";
import { reveal } from "./reveal.js";

/** @typedef {import("./main.js").Page} Page */

/**
 * @typedef {object} Entry
 * @property {number} fn
 * @property {string} name
 * @property {number} calls
 * @property {number} total With a recursive function's time counted once.
 * @property {number} self
 * @property {number} max Or -1.
 * @property {number} maxNode
 */

const COLUMNS = /** @type {const} */ (["name", "calls", "total", "self", "max"]);
// Rows are added this many at a time: ten thousand at once would take seconds.
const BATCH = 100;

/**
 * @param {Page} page
 * @returns {Entry[]}
 */
function sumByFunction({ trace, totals }) {
  const { nodes, functions } = trace.tables;
  /** @type {Entry[]} */
  const entries = Array.from({ length: functions.length }, (_, fn) => {
    return { fn, name: functions.name[fn], calls: 0, total: 0, self: 0, max: -1, maxNode: -1 };
  });
  for (let node = 0; node < nodes.length; node++) {
    const entry = entries[nodes.fn[node]];
    entry.calls += totals.calls[node];
    entry.total += nodes.recursive[node] ? 0 : totals.total[node];
    entry.self += totals.self[node];
    if (totals.max[node] > entry.max)
      Object.assign(entry, { max: totals.max[node], maxNode: node });
  }
  return entries.filter(({ calls, total }) => calls >= 0.5 || total >= 0.5);
}

export class FunctionTable {
  /** @type {Entry[]} */
  #entries = [];
  /** @type {Entry[]} Those that the search leaves, in order. */
  #listed = [];
  #allTime = 0;

  /** @param {Page} page */
  constructor(page) {
    const { store } = page;
    this.page = page;
    for (const column of COLUMNS) {
      byId(`sort-${column}`).addEventListener("click", () =>
        store.set({ sort: store.state.sort === column ? `-${column}` : column }),
      );
    }
    if (!page.trace.tables.nodes.length)
      byId("no-calls").append(
        " A program’s calls are recorded if it is built with -finstrument-functions.",
      );
    byId("more").addEventListener("click", () => this.#addRows());
    store.watch(["range", "threads"], () => {
      this.#entries = sumByFunction(page);
      this.#allTime = this.#entries.reduce((sum, { self }) => sum + self, 0);
    });
    store.watch(["range", "threads", "sort", "search", "theme"], () => this.#render());
  }

  #render() {
    const { store, matches } = this.page;
    const reversed = store.state.sort.startsWith("-");
    const column = COLUMNS.find((name) => store.state.sort.endsWith(name)) ?? "self";
    this.#listed = this.#entries
      .filter(({ fn }) => !matches.functions.size || matches.functions.has(fn))
      .sort((a, b) => (column === "name" ? a.name.localeCompare(b.name) : b[column] - a[column]));
    if (reversed) this.#listed.reverse();
    for (const name of COLUMNS) {
      const order = (name === "name") === reversed ? "descending" : "ascending";
      byId(`sort-${name}`).parentElement?.setAttribute(
        "aria-sort",
        name === column ? order : "none",
      );
    }
    byId("functions").replaceChildren();
    this.#addRows();
  }

  #addRows() {
    const body = byId("functions");
    const next = this.#listed.slice(body.children.length, body.children.length + BATCH);
    body.append(...next.map((entry) => this.#row(entry)));
    const left = this.#listed.length - body.children.length;
    byId("more").hidden = left === 0;
    byId("more").textContent = `Show more (${counted(left, "function")} left)`;
    byId("no-calls").hidden = this.#listed.length > 0;
  }

  /**
   * @param {Entry} entry
   * @returns {HTMLElement}
   */
  #row({ fn, name, calls, total, self, max, maxNode }) {
    const { trace, store, colors, totals } = this.page;
    const source = sourceOf(trace, fn);
    /** @type {(ns: number) => HTMLElement} */
    const timeCell = (ns) => {
      const share = formatShare(ns, this.#allTime);
      const title = `${formatCount(ns)} ns, ${share}`;
      return make("td", { class: "bar", style: `--share: ${share}`, title }, formatDuration(ns));
    };
    const query = `"${name}"`;
    const find = () => store.set({ search: store.state.search === query ? "" : query });
    const jump = () => {
      const span = totals.maxSpan.get(maxNode);
      reveal(this.page, span === undefined ? longestCall(trace, maxNode) : `span${span}`);
    };
    const label = make(
      "div",
      { class: "line" },
      swatch(colors.plainFunctions[fn]),
      button(name, find, { class: "name", title: name }),
      make("span", { class: "note", title: source }, baseName(source)),
    );
    const muted = trace.tables.muted.length ? trace.tables.muted.fn.indexOf(fn) : -1;
    if (muted >= 0) {
      const more = counted(trace.tables.muted.calls[muted], "more call");
      label.append(make("span", { class: "note" }, `muted: ${more} in the trace, not timed`));
    }
    const jumpTitle = `${formatCount(max)} ns; go to this call`;
    return make(
      "tr",
      {},
      make("th", { scope: "row" }, label),
      make("td", {}, formatCount(calls)),
      timeCell(total),
      timeCell(self),
      make(
        "td",
        {},
        max < 0 ? "–" : button(formatDuration(max), jump, { class: "link", title: jumpTitle }),
      ),
    );
  }
}
