// SPDX-License-Identifier: MIT
// Sums the calls of the chosen time range and threads, for the flame graph and the table.

import { CALL_END_MASK, CALL_INHERITED, CallEnd } from "./tables.js";

/** @typedef {import("./trace.js").Trace} Trace */

/**
 * The columns are indexed by node.
 * @typedef {object} Totals
 * @property {Float64Array} calls
 * @property {Float64Array} total
 * @property {Float64Array} self
 * @property {Float64Array} max NaN where no call is known to lie wholly within the range.
 * @property {Map<number, number>} maxSpan The span of that call, if not the node's own longest.
 * @property {boolean} estimated Merged calls had to be shared out at the edges of the range.
 */

/**
 * By node, how the kept calls that lie wholly within the range spent their time.
 * @typedef {{self: Float64Array, callees: Float64Array}} Known
 */

/**
 * @param {Trace} trace
 * @param {Totals} totals
 * @param {import("./trace.js").Stack[]} stacks
 * @param {number[]} range
 * @returns {Known}
 */
function addKeptCalls({ tables: { spans, nodes } }, totals, stacks, [from, to]) {
  const known = { self: new Float64Array(nodes.length), callees: new Float64Array(nodes.length) };
  for (const band of stacks.flatMap((stack) => stack.depths)) {
    for (const span of band.between(from, to)) {
      if (spans.merged[span]) continue;
      const node = spans.key[span];
      const start = spans.start[span];
      const end = start + spans.duration[span];
      totals.total[node] += Math.max(0, Math.min(end, to) - Math.max(start, from));
      if (start >= from && end <= to) {
        known.self[node] += spans.value[span];
        known.callees[node] += end - start - spans.value[span];
      }
      if (start < from || spans.flags[span] & CALL_INHERITED) continue;
      totals.calls[node]++;
      const whole = end <= to && (spans.flags[span] & CALL_END_MASK) < CallEnd.OPEN;
      if (whole && !(end - start <= totals.max[node])) {
        totals.max[node] = end - start;
        totals.maxSpan.set(node, span);
      }
    }
  }
  return known;
}

/**
 * @param {Trace} trace
 * @param {(node: number) => boolean} wanted
 * @param {number[]} range
 * @returns {{calls: Float64Array, total: Float64Array, estimated: boolean}} Of the merged calls,
 *   taken as evenly spread within each slice of time.
 */
function sumSlices(trace, wanted, [from, to]) {
  const { nodes, slices } = trace.tables;
  const width = trace.tables.trace.sliceWidth[0];
  const [calls, total] = [new Float64Array(nodes.length), new Float64Array(nodes.length)];
  let estimated = false;
  for (let node = 0, first = 0; node < nodes.length; first += nodes.slices[node++]) {
    if (!wanted(node)) continue;
    for (let slice = first; slice < first + nodes.slices[node]; slice++) {
      const start = Math.max(slices.index[slice] * width, trace.start);
      const end = Math.min((slices.index[slice] + 1) * width, trace.end);
      if (start > to || end < from) continue;
      const part = end > start ? (Math.min(end, to) - Math.max(start, from)) / (end - start) : 1;
      calls[node] += slices.calls[slice] * part;
      total[node] += slices.total[slice] * part;
      estimated = true;
    }
  }
  return { calls, total, estimated };
}

/**
 * @param {Trace} trace
 * @param {Float64Array} values By node.
 * @returns {Float64Array} The sum over each node's children.
 */
function sumOfChildren({ tables: { nodes } }, values) {
  const sums = new Float64Array(nodes.length);
  for (let node = 0; node < nodes.length; node++)
    if (nodes.parent[node] >= 0) sums[nodes.parent[node]] += values[node];
  return sums;
}

/**
 * A slice may be longer than the range, and its calls bunched up. So the estimate for a node's
 * merged callees is scaled until it agrees with what is known of the node itself.
 * @param {Trace} trace
 * @param {Totals} totals With the kept calls in it.
 * @param {Known} known
 * @param {ReturnType<typeof sumSlices>} merged
 */
function addMergedCalls(trace, totals, known, merged) {
  const { nodes } = trace.tables;
  const keptBelow = sumOfChildren(trace, totals.total);
  const mergedBelow = sumOfChildren(trace, merged.total);
  const scaleBelow = new Float64Array(nodes.length).fill(1);
  // Parents come before their children.
  for (let node = 0; node < nodes.length; node++) {
    const scale = nodes.parent[node] >= 0 ? scaleBelow[nodes.parent[node]] : 1;
    const unscaled = totals.total[node] + merged.total[node];
    totals.total[node] += merged.total[node] * scale;
    totals.calls[node] += merged.calls[node] * scale;
    if (!mergedBelow[node]) continue;
    const likely = (mergedBelow[node] * totals.total[node]) / unscaled || 0;
    const least = known.callees[node] - keptBelow[node];
    const most = totals.total[node] - known.self[node] - keptBelow[node];
    scaleBelow[node] = Math.max(0, Math.min(Math.max(likely, least), most)) / mergedBelow[node];
  }
  totals.estimated = merged.estimated;
}

/**
 * @param {Trace} trace
 * @param {Totals} totals With the total times in it.
 */
function deriveSelfTimes(trace, { total, self }) {
  const { nodes } = trace.tables;
  const below = sumOfChildren(trace, total);
  const everBelow = sumOfChildren(trace, nodes.total);
  for (let node = 0; node < nodes.length; node++) {
    if (!total[node]) continue;
    // The time in callees that the tree had no room for is known only for the whole trace.
    const inLooseNodes = nodes.total[node] - nodes.self[node] - everBelow[node];
    const share = total[node] / nodes.total[node];
    self[node] = Math.max(0, total[node] - below[node] - inLooseNodes * share);
  }
}

/**
 * @param {Trace} trace
 * @param {Pick<import("./state.js").State, "range" | "threads">} scope
 * @returns {Totals}
 */
export function computeTotals(trace, { range, threads }) {
  const { nodes } = trace.tables;
  const ticked = new Set(threads);
  const included = trace.stacks.map(({ thread }) => !ticked.size || ticked.has(thread.id));
  /** @type {(node: number) => boolean} */
  const wanted = (node) => included[nodes.stack[node]];
  const whole = !range.length || (range[0] <= trace.start && range[1] >= trace.end);
  const [calls, total, self, max] = [0, 0, 0, NaN].map((x) =>
    new Float64Array(nodes.length).fill(x),
  );
  /** @type {Totals} */
  const totals = { calls, total, self, max, maxSpan: new Map(), estimated: false };

  for (let node = 0; node < nodes.length; node++) {
    if (!wanted(node)) continue;
    const start = nodes.maxStart[node];
    if (whole || (start >= range[0] && start + nodes.max[node] <= range[1]))
      max[node] = nodes.max[node];
    if (!whole) continue;
    calls[node] = nodes.calls[node];
    total[node] = nodes.total[node];
    self[node] = nodes.self[node];
  }
  if (whole) return totals;
  const stacks = trace.stacks.filter(({ id }) => included[id]);
  const known = addKeptCalls(trace, totals, stacks, range);
  addMergedCalls(trace, totals, known, sumSlices(trace, wanted, range));
  deriveSelfTimes(trace, totals);
  return totals;
}
