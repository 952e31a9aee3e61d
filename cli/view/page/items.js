// SPDX-License-Identifier: MIT
// The things that can be pointed at, and their places on the timeline. An item is a word that
// fits in the URL, made of a type and a row: "span12", "arrow3", "thread0", "fn5", "object2" (one
// that was waited on). Two types are calls that were merged: "max7" is the longest of a node, and
// "slow4" is one of the slowest of a function.

import { CALL_END_MASK, CallEnd, Kind } from "./tables.js";
import { fitView } from "./viewport.js";

/** @typedef {import("./trace.js").Trace} Trace */

// A sample that filled the view would look like a call of that length.
const SAMPLES_AROUND = 5;

/**
 * @typedef {object} Place
 * @property {import("./trace.js").Thread} thread
 * @property {number} from
 * @property {number} to
 * @property {import("./trace.js").Stack} [stack] Of a call, or of samples.
 * @property {number} [depth] Within that, if known.
 */

/**
 * @typedef {object} Call
 * @property {number} node
 * @property {number} start
 * @property {number} duration
 * @property {number} self Or NaN.
 * @property {number} flags
 * @property {number} [values] Its row in that table.
 */

/**
 * @param {Trace} trace
 * @param {string} item
 * @returns {{type: string, id: number} | undefined} Nothing if the trace has no such item.
 */
export function parseItem({ tables, arrows, threads }, item) {
  const [, type, digits] = /^(span|max|slow|arrow|thread|fn|object)(\d+)$/.exec(item) ?? [];
  const id = Number(digits);
  const { spans: span, nodes: max, slowest: slow, functions: fn, objects: object } = tables;
  const list = { span, max, slow, arrow: arrows, thread: threads, fn, object }[type];
  if (!list || id >= list.length || (type === "max" && isNaN(tables.nodes.max[id])))
    return undefined;
  return { type, id };
}

/**
 * @param {Trace} trace
 * @param {string} item
 * @returns {Call | undefined} Nothing unless the item is one call.
 */
export function callOf(trace, item) {
  const { spans, nodes, slowest } = trace.tables;
  const { type, id = 0 } = parseItem(trace, item) ?? {};
  const values = trace.valuesOf.get(item);
  if (type === "max") {
    const [start, duration] = [nodes.maxStart[id], nodes.max[id]];
    return { node: id, start, duration, self: nodes.maxSelf[id], flags: 0 };
  }
  if (type === "slow") {
    const [start, duration] = [slowest.start[id], slowest.duration[id]];
    const [self, flags] = [slowest.self[id], slowest.flags[id]];
    return { node: slowest.node[id], start, duration, self, flags, values };
  }
  if (type !== "span" || trace.kindOf(id) !== Kind.CALLS || spans.merged[id] > 1) return undefined;
  const [start, duration] = [spans.start[id], spans.duration[id]];
  const self = spans.merged[id] ? NaN : spans.value[id];
  return { node: spans.key[id], start, duration, self, flags: spans.flags[id], values };
}

/**
 * @param {Trace} trace
 * @param {number} node
 * @returns {string} Its longest call: the span, unless that was merged.
 */
export function longestCall(trace, node) {
  const { nodes, spans, slowest } = trace.tables;
  const start = nodes.maxStart[node];
  for (const band of trace.stacks[nodes.stack[node]].depths) {
    for (const span of band.between(start, start)) {
      const same = spans.start[span] === start && spans.duration[span] === nodes.max[node];
      if (same && spans.key[span] === node && !spans.merged[span]) return `span${span}`;
    }
  }
  // Only this way to it has its values.
  for (let row = 0; row < slowest.length; row++)
    if (slowest.node[row] === node && slowest.start[row] === start) return `slow${row}`;
  return `max${node}`;
}

/**
 * @param {Trace} trace
 * @param {number} object
 * @returns {string} Its longest wait: the span, unless that was merged.
 */
export function longestWait(trace, object) {
  const { objects, spans } = trace.tables;
  const start = objects.start[object];
  const span = trace.threads[objects.waiter[object]].waits
    ?.between(start, start)
    .find((id) => spans.start[id] === start && !spans.merged[id]);
  return span === undefined ? `object${object}` : `span${span}`;
}

/**
 * @param {Trace} trace
 * @param {import("./trace.js").Thread} thread
 * @returns {number | undefined} The innermost call that was still running at its end.
 */
export function innermostOpenCall(trace, thread) {
  const { flags, start } = trace.tables.spans;
  const open = thread.stacks
    .flatMap((stack) => stack.depths.map((band) => band.ids[band.ids.length - 1]))
    .filter((span) => (flags[span] & CALL_END_MASK) === CallEnd.OPEN);
  return open.sort((a, b) => start[a] - start[b]).pop();
}

/**
 * @param {Trace} trace
 * @param {string} item
 * @returns {Place | undefined}
 */
export function placeOf(trace, item) {
  const { spans, rows, nodes, objects } = trace.tables;
  const { type, id = 0 } = parseItem(trace, item) ?? {};
  if (type === "span") {
    const from = spans.start[id];
    const place = { thread: trace.threadOf(id), from, to: from + spans.duration[id] };
    const stack = trace.stackOf(id);
    return stack ? { ...place, stack, depth: rows.slot[trace.spanRow[id]] } : place;
  }
  const call = callOf(trace, item);
  if (call) {
    const stack = trace.stacks[nodes.stack[call.node]];
    const depth = nodes.loose[call.node] ? undefined : pathOf(nodes, call.node).length - 1;
    return { thread: stack.thread, from: call.start, to: call.start + call.duration, stack, depth };
  }
  if (type === "arrow") {
    const { to, sent, received } = trace.arrows[id];
    return { thread: to, from: sent, to: received || sent };
  }
  if (type === "object") {
    const thread = trace.threads[objects.waiter[id]];
    return { thread, from: objects.start[id], to: objects.end[id] };
  }
  if (type !== "thread") return undefined;
  const thread = trace.threads[id];
  return { thread, from: thread.from, to: thread.to };
}

/**
 * @param {import("./tables.js").Nodes} nodes
 * @param {number} node
 * @returns {number[]} Its functions, outermost first; only the last if the node is loose.
 */
export function pathOf({ parent, fn }, node) {
  const path = [];
  for (let at = node; at >= 0; at = parent[at]) path.push(fn[at]);
  return path.reverse();
}

/**
 * @param {Trace} trace
 * @param {Place} place
 * @returns {number[]} A view with the place in its middle.
 */
export function viewAround(trace, { from, to, stack }) {
  const margin = Math.max((to - from) / 2, stack?.sampled ? SAMPLES_AROUND * trace.period : 50);
  return fitView(trace, [from - margin, to + margin]);
}
