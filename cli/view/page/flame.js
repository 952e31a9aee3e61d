// SPDX-License-Identifier: MIT
// The flame graph: the call paths of all chosen threads merged, callers above their callees.

import { fillBox, labelBox } from "./boxes.js";
import { functionHeading } from "./describe-function.js";
import { hideTooltip, showTooltip } from "./details.js";
import { byId, freshCanvas } from "./dom.js";
import { formatCount, formatShare } from "./format.js";
import { formatAmount } from "./totals.js";
import { CALL_HEIGHT, CALL_PITCH } from "./tracks.js";

/** @typedef {import("./boxes.js").Box} Box */

// The path above all outermost calls.
const ROOT = 0;
const MIN_WIDTH = 0.75;

/** The distinct call paths, whichever threads took them. */
class Paths {
  fn = [-1];
  parent = [-1];
  firstChild = [-1];
  nextSibling = [-1];

  /**
   * @param {import("./tables.js").Nodes} nodes
   * @param {number} functions How many there are.
   */
  constructor(nodes, functions) {
    this.nodes = nodes;
    /** -1 for a loose node. */
    this.ofNode = new Int32Array(nodes.length).fill(-1);
    /** @type {Map<number, number>} */
    const known = new Map();
    for (let node = 0; node < nodes.length; node++) {
      if (nodes.loose[node]) continue;
      const parent = nodes.parent[node] >= 0 ? this.ofNode[nodes.parent[node]] : ROOT;
      const key = parent * functions + nodes.fn[node];
      let path = known.get(key);
      if (path === undefined) {
        known.set(key, (path = this.fn.length));
        this.fn.push(nodes.fn[node]);
        this.parent.push(parent);
        this.firstChild.push(-1);
        this.nextSibling.push(this.firstChild[parent]);
        this.firstChild[parent] = path;
      }
      this.ofNode[node] = path;
    }
  }

  /**
   * @param {Float64Array} values By node.
   * @returns {Float64Array} By path.
   */
  sum(values) {
    const sums = new Float64Array(this.fn.length);
    this.ofNode.forEach((path, node) => {
      if (path >= 0) sums[path] += values[node];
    });
    return sums;
  }

  /**
   * @param {number} path
   * @returns {number[]}
   */
  children(path) {
    const list = [];
    for (let at = this.firstChild[path]; at >= 0; at = this.nextSibling[at]) list.push(at);
    return list;
  }

  /**
   * @param {number} path
   * @returns {number[]} From the root to the path itself.
   */
  lineage(path) {
    const list = [];
    for (let at = path; at >= 0; at = this.parent[at]) list.push(at);
    return list.reverse();
  }
}

export class FlameGraph {
  /** @type {{path: number, box: Box}[]} */
  #boxes = [];
  /** @type {Record<"calls" | "total" | "self", ArrayLike<number>>} By path. */
  #sums = { calls: [], total: [], self: [] };

  /** @param {import("./main.js").Page} page */
  constructor(page) {
    const { store } = page;
    this.page = page;
    this.paths = new Paths(page.totals.nodes, page.trace.tables.functions.length);
    this.canvas = byId("flame");
    store.watch(["range", "threads", "measure"], () => this.#sum());
    store.watch(["range", "threads", "measure", "focus", "search", "theme"], () => this.#draw());
    new ResizeObserver(() => store.touch("focus")).observe(byId("flame-scroller"));
    this.canvas.addEventListener("pointermove", (event) => {
      const path = this.#pathAt(event);
      this.canvas.style.cursor = path === undefined ? "" : "pointer";
      showTooltip(page, path === undefined ? undefined : this.#describe(path), event);
    });
    this.canvas.addEventListener("pointerleave", hideTooltip);
    this.canvas.addEventListener("click", (event) => {
      const path = this.#pathAt(event);
      if (path === ROOT) store.set({ focus: -1 });
      else if (path !== undefined) store.set({ focus: path, item: `fn${this.paths.fn[path]}` });
    });
  }

  #sum() {
    const { trace, totals } = this.page;
    if (this.paths.nodes !== totals.nodes)
      this.paths = new Paths(totals.nodes, trace.tables.functions.length);
    const [calls, total, self] = [totals.calls, totals.total, totals.self].map((values) =>
      this.paths.sum(values),
    );
    total[ROOT] = this.paths.children(ROOT).reduce((sum, path) => sum + total[path], 0);
    this.#sums = { calls, total, self };
  }

  /**
   * @param {number} path
   * @param {Box} box
   */
  #place(path, box) {
    const { total } = this.#sums;
    this.#boxes.push({ path, box });
    let { x } = box;
    for (const child of this.paths.children(path).sort((a, b) => total[b] - total[a])) {
      const width = (box.width * total[child]) / total[path];
      if (!(width >= MIN_WIDTH)) break;
      this.#place(child, { ...box, x, y: box.y + CALL_PITCH, width });
      x += width;
    }
  }

  #draw() {
    const { store, colors, trace, totals } = this.page;
    const { total } = this.#sums;
    const focus = total[store.state.focus] > 0 ? store.state.focus : ROOT;
    const full = { x: 0, width: this.canvas.clientWidth, height: CALL_HEIGHT };
    const callers = this.paths.lineage(focus).slice(0, -1);
    this.#boxes = callers.map((path, depth) => ({ path, box: { ...full, y: depth * CALL_PITCH } }));
    if (total[ROOT] > 0) this.#place(focus, { ...full, y: callers.length * CALL_PITCH });

    const height = this.#boxes.reduce((most, { box }) => Math.max(most, box.y + CALL_PITCH), 1);
    const context = freshCanvas(this.canvas, full.width, height);
    const palette = totals.measure === "samples" ? colors.sampled : colors.functions;
    context.font = colors.font;
    this.#boxes.forEach(({ path, box: whole }, index) => {
      const box = { ...whole, width: Math.max(MIN_WIDTH, whole.width - 1) };
      const fn = this.paths.fn[path];
      const color = path === ROOT || index < callers.length ? colors.faded : palette[fn];
      const name = path === ROOT ? "all" : trace.tables.functions.name[fn];
      const note =
        path === ROOT ? formatAmount(totals, total[path]) : formatShare(total[path], total[ROOT]);
      fillBox(context, box, color);
      labelBox(context, box, colors.inkOn(color), name, note);
    });
  }

  /**
   * @param {MouseEvent} event
   * @returns {number | undefined}
   */
  #pathAt({ offsetX: x, offsetY: y }) {
    return this.#boxes.find(
      ({ box }) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + CALL_PITCH,
    )?.path;
  }

  /**
   * @param {number} path
   * @returns {import("./describe.js").Description}
   */
  #describe(path) {
    const { colors, totals } = this.page;
    const { calls, total, self } = this.#sums;
    const sampled = totals.measure === "samples";
    const where = totals.measure === "cpu" ? " on CPU" : "";
    /** @type {(amount: number) => string} */
    const part = (amount) =>
      `${formatAmount(totals, amount)} (${formatShare(amount, total[ROOT])})`;
    /** @type {import("./describe.js").Fact[]} */
    const facts = [[`Total${where}`, part(total[path])]];
    if (path === ROOT)
      return { title: sampled ? "All samples" : "All calls", color: colors.faded, facts };
    facts.push(
      [`Self${where}`, part(self[path])],
      ["Calls", !sampled && `${totals.estimated ? "≈ " : ""}${formatCount(calls[path])}`],
    );
    return { ...functionHeading(this.page, this.paths.fn[path]), facts };
  }
}
