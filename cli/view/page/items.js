// SPDX-License-Identifier: MIT
// The things that can be pointed at, and their places on the timeline. An item is a word that
// fits in the URL: "span12", "max7" (the longest call of a node), "arrow3" or "thread0".

import { CALL_END_MASK, CallEnd, Kind } from "./tables.js";
import { fitView } from "./viewport.js";

/** @typedef {import("./trace.js").Trace} Trace */

/**
 * @typedef {object} Place
 * @property {import("./trace.js").Thread} thread
 * @property {number} from
 * @property {number} to
 * @property {import("./trace.js").Stack} [stack] Of a call.
 * @property {number} [depth] Of a call, if known.
 */

/**
 * @param {Trace} trace
 * @param {string} item
 * @returns {{type: string, id: number} | undefined} Nothing if the trace has no such item.
 */
export function parseItem({ tables, arrows, threads }, item) {
  const [, type, digits] = /^(span|max|arrow|thread)(\d+)$/.exec(item) ?? [];
  const id = Number(digits);
  const list = { span: tables.spans, max: tables.nodes, arrow: arrows, thread: threads }[type];
  if (!list || id >= list.length || (type === "max" && isNaN(tables.nodes.max[id])))
    return undefined;
  return { type, id };
}

/**
 * @param {Trace} trace
 * @param {number} node
 * @returns {string} Its longest call: the span, unless that was merged.
 */
export function longestCall(trace, node) {
  const { nodes, spans } = trace.tables;
  const start = nodes.maxStart[node];
  for (const band of trace.stacks[nodes.stack[node]].depths) {
    for (const span of band.between(start, start)) {
      const same = spans.start[span] === start && spans.duration[span] === nodes.max[node];
      if (same && spans.key[span] === node && !spans.merged[span]) return `span${span}`;
    }
  }
  return `max${node}`;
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
  const { spans, rows, nodes } = trace.tables;
  const { type, id = 0 } = parseItem(trace, item) ?? {};
  if (type === "span") {
    const row = trace.spanRow[id];
    const from = spans.start[id];
    const place = { thread: trace.threadOf(id), from, to: from + spans.duration[id] };
    if (rows.kind[row] !== Kind.CALLS) return place;
    return { ...place, stack: trace.stacks[rows.owner[row]], depth: rows.slot[row] };
  }
  if (type === "max") {
    const stack = trace.stacks[nodes.stack[id]];
    const from = nodes.maxStart[id];
    const depth = nodes.loose[id] ? undefined : trace.pathOf(id).length - 1;
    return { thread: stack.thread, from, to: from + nodes.max[id], stack, depth };
  }
  if (type === "arrow") {
    const { to, sent, received } = trace.arrows[id];
    return { thread: to, from: sent, to: received || sent };
  }
  if (type !== "thread") return undefined;
  const thread = trace.threads[id];
  return { thread, from: thread.from, to: thread.to };
}

/**
 * @param {Trace} trace
 * @param {Place} place
 * @returns {number[]} A view with the place in its middle half.
 */
export function viewAround(trace, { from, to }) {
  const margin = Math.max((to - from) / 2, 50);
  return fitView(trace, [from - margin, to + margin]);
}
