// SPDX-License-Identifier: MIT
// The flame graph: the call paths of all chosen threads merged, callers above their callees.

import { fillBox, labelBox } from "./boxes.js";
import { sourceOf } from "./describe.js";
import { hideTooltip, showTooltip } from "./details.js";
import { byId, freshCanvas } from "./dom.js";
import { formatCount, formatDuration, formatShare } from "./format.js";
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

  /** @param {import("./tables.js").Tables} tables */
  constructor({ nodes, functions }) {
    /** -1 for a loose node. */
    this.ofNode = new Int32Array(nodes.length).fill(-1);
    /** @type {Map<number, number>} */
    const known = new Map();
    for (let node = 0; node < nodes.length; node++) {
      if (nodes.loose[node]) continue;
      const parent = nodes.parent[node] >= 0 ? this.ofNode[nodes.parent[node]] : ROOT;
      const key = parent * functions.length + nodes.fn[node];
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
    this.paths = new Paths(page.trace.tables);
    this.canvas = byId("flame");
    store.watch(["range", "threads"], () => this.#sum());
    store.watch(["range", "threads", "focus", "search", "theme"], () => this.#draw());
    new ResizeObserver(() => store.touch("focus")).observe(byId("flame-scroller"));
    this.canvas.addEventListener("pointermove", (event) => {
      const path = this.#pathAt(event);
      this.canvas.style.cursor = path === undefined ? "" : "pointer";
      showTooltip(page, path === undefined ? undefined : this.#describe(path), event);
    });
    this.canvas.addEventListener("pointerleave", hideTooltip);
    this.canvas.addEventListener("click", (event) => {
      const path = this.#pathAt(event);
      if (path !== undefined) store.set({ focus: path === ROOT ? -1 : path });
    });
  }

  #sum() {
    const { totals } = this.page;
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
    const { store, colors, trace } = this.page;
    const { total } = this.#sums;
    const focus = total[store.state.focus] > 0 ? store.state.focus : ROOT;
    const full = { x: 0, width: this.canvas.clientWidth, height: CALL_HEIGHT };
    const callers = this.paths.lineage(focus).slice(0, -1);
    this.#boxes = callers.map((path, depth) => ({ path, box: { ...full, y: depth * CALL_PITCH } }));
    if (total[ROOT] > 0) this.#place(focus, { ...full, y: callers.length * CALL_PITCH });

    const height = this.#boxes.reduce((most, { box }) => Math.max(most, box.y + CALL_PITCH), 1);
    const context = freshCanvas(this.canvas, full.width, height);
    context.font = colors.font;
    this.#boxes.forEach(({ path, box: whole }, index) => {
      const box = { ...whole, width: Math.max(MIN_WIDTH, whole.width - 1) };
      const fn = this.paths.fn[path];
      const color = path === ROOT || index < callers.length ? colors.faded : colors.functions[fn];
      const name = path === ROOT ? "all" : trace.tables.functions.name[fn];
      const note =
        path === ROOT ? formatDuration(total[path]) : formatShare(total[path], total[ROOT]);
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
    const { trace, colors, totals } = this.page;
    const { calls, total, self } = this.#sums;
    const fn = this.paths.fn[path];
    const about = totals.estimated ? "≈ " : "";
    /** @type {(ns: number) => string} */
    const time = (ns) => `${about}${formatDuration(ns)} (${formatShare(ns, total[ROOT])})`;
    if (path === ROOT)
      return { title: "All calls", color: colors.faded, facts: [["Total", time(total[path])]] };
    return {
      title: trace.tables.functions.name[fn],
      color: colors.plainFunctions[fn],
      subtitle: sourceOf(trace, fn),
      facts: [
        ["Total", time(total[path])],
        ["Self time", time(self[path])],
        ["Calls", about + formatCount(calls[path])],
      ],
    };
  }
}
