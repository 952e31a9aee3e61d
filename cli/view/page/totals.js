// SPDX-License-Identifier: MIT
// Sums the calls or samples of the chosen time range and threads, for the flame graph and the table.

import { counted, formatDuration } from "./format.js";
import { CALL_END_MASK, SPAN_INHERITED, CallEnd } from "./tables.js";

/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {"time" | "cpu" | "samples"} Measure */
/** @typedef {Pick<import("./state.js").State, "range" | "threads">} Scope */

/**
 * The columns are indexed by node.
 * @typedef {object} Totals
 * @property {Measure} measure What `total` and `self` are of.
 * @property {import("./tables.js").Nodes} nodes
 * @property {Float64Array} calls
 * @property {Float64Array} total
 * @property {Float64Array} self
 * @property {Float64Array} max NaN where no call is known to lie wholly within the range.
 * @property {Map<number, number>} maxSpan The span of that call, if not the node's own longest.
 * @property {boolean} estimated Something had to be shared out at the edges of the range.
 */

/**
 * @typedef {object} Sum The totals of one function.
 * @property {number} calls
 * @property {number} total With a recursive function's time counted once.
 * @property {number} self
 * @property {number} max Or -1.
 * @property {number} maxNode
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
      if (start < from || spans.flags[span] & SPAN_INHERITED) continue;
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
 * Lays the calls that were kept over their threads' states.
 * @param {Trace} trace
 * @param {import("./trace.js").Stack[]} stacks
 * @param {number[]} range
 * @returns {{elapsed: Float64Array, ran: Float64Array}} By node.
 */
function timeKeptCalls(trace, stacks, [from, to]) {
  const { spans, nodes } = trace.tables;
  const [elapsed, ran] = [new Float64Array(nodes.length), new Float64Array(nodes.length)];
  for (const { thread, depths } of stacks) {
    const clock = trace.clockOf(thread);
    // The thread's states do not tell which of its stacks ran.
    if (thread.stacks.some(({ number }) => number > 0)) continue;
    for (const band of depths) {
      for (const span of band.between(from, to)) {
        const start = Math.max(spans.start[span], from);
        const end = Math.min(spans.start[span] + spans.duration[span], to);
        if (spans.merged[span] || end < start) continue;
        elapsed[spans.key[span]] += end - start;
        ran[spans.key[span]] += clock.between(start, end);
      }
    }
  }
  return { elapsed, ran };
}

/**
 * Turns elapsed total times into times on a CPU. Merged calls are taken to run as much of their time
 * as all merged calls of their path do. The kept ones are no guide: they are the ones that waited.
 * @param {Trace} trace
 * @param {Totals} totals
 * @param {import("./trace.js").Stack[]} stacks
 * @param {number[]} range
 */
function keepTimeOnCpu(trace, totals, stacks, range) {
  const { nodes } = trace.tables;
  const kept = timeKeptCalls(trace, stacks, range);
  const ever = timeKeptCalls(trace, stacks, [-Infinity, Infinity]);
  for (let node = 0; node < nodes.length; node++) {
    const share = (nodes.cpu[node] - ever.ran[node]) / (nodes.total[node] - ever.elapsed[node]);
    const merged = totals.total[node] - kept.elapsed[node];
    totals.total[node] = kept.ran[node] + merged * Math.min(Math.max(share || 0, 0), 1);
  }
  totals.estimated ||= stacks.some(({ thread }) => !trace.clockOf(thread).exact);
}

/**
 * @param {Totals} totals
 * @returns {Float64Array[]} The total and self columns of its measure, for the whole page.
 */
function wholeColumns({ nodes, measure }) {
  return measure === "cpu" ? [nodes.cpu, nodes.selfCpu] : [nodes.total, nodes.self];
}

/**
 * @param {Trace} trace
 * @param {Totals} totals With the total times in it.
 */
function deriveSelfTimes(trace, totals) {
  const { total, self } = totals;
  const [everTotal, everSelf] = wholeColumns(totals);
  const below = sumOfChildren(trace, total);
  const everBelow = sumOfChildren(trace, everTotal);
  for (let node = 0; node < total.length; node++) {
    if (!total[node]) continue;
    // The time in callees that the tree had no room for is known only for the whole trace.
    const inLooseNodes = everTotal[node] - everSelf[node] - everBelow[node];
    const share = total[node] / everTotal[node] || 0;
    self[node] = Math.max(0, total[node] - below[node] - inLooseNodes * share);
  }
}

/**
 * @param {Trace} trace
 * @param {Totals} totals
 * @param {(node: number) => boolean} wanted
 * @param {number[]} range
 */
function addSamples({ tables }, totals, wanted, [from, to]) {
  const { sampleNodes: nodes, sampleSlices: slices } = tables;
  const width = tables.trace.sampleSliceWidth[0];
  for (let node = 0, first = 0; node < nodes.length; first += nodes.slices[node++]) {
    for (let slice = first; wanted(node) && slice < first + nodes.slices[node]; slice++) {
      const start = slices.index[slice] * width;
      const part = Math.max(0, Math.min(start + width, to + 1) - Math.max(start, from)) / width;
      totals.self[node] += slices.calls[slice] * part;
      // The callers of a loose node are not known, and so do not get its samples.
      totals.estimated ||= part > 0 && (part < 1 || nodes.loose[node] === 1);
    }
  }
  for (let node = nodes.length - 1; node >= 0; node--) {
    totals.total[node] += totals.self[node];
    if (nodes.parent[node] >= 0) totals.total[nodes.parent[node]] += totals.total[node];
  }
}

/**
 * @param {Trace} trace
 * @param {number[]} range
 * @returns {boolean}
 */
export function isWhole(trace, range) {
  return !range.length || (range[0] <= trace.start && range[1] >= trace.end);
}

/**
 * @param {Scope} scope
 * @returns {(thread: number) => boolean}
 */
export function threadFilter({ threads }) {
  const ticked = new Set(threads);
  return (thread) => !ticked.size || ticked.has(thread);
}

/**
 * @param {Trace} trace
 * @param {Scope} scope
 * @param {Measure} measure
 * @returns {Totals}
 */
export function computeTotals(trace, scope, measure) {
  const { range } = scope;
  const sampled = measure === "samples";
  const nodes = sampled ? trace.tables.sampleNodes : trace.tables.nodes;
  const isTicked = threadFilter(scope);
  const owners = sampled ? trace.threads : trace.stacks.map(({ thread }) => thread);
  const included = owners.map(({ id }) => isTicked(id));
  /** @type {(node: number) => boolean} */
  const wanted = (node) => included[nodes.stack[node]];
  const whole = isWhole(trace, range);
  const [calls, total, self, max] = [0, 0, 0, NaN].map((x) =>
    new Float64Array(nodes.length).fill(x),
  );
  /** @type {Totals} */
  const totals = { measure, nodes, calls, total, self, max, maxSpan: new Map(), estimated: false };
  const [everTotal, everSelf] = wholeColumns(totals);

  for (let node = 0; node < nodes.length; node++) {
    if (!wanted(node)) continue;
    const start = nodes.maxStart[node];
    if (whole || (start >= range[0] && start + nodes.max[node] <= range[1]))
      max[node] = nodes.max[node];
    if (!whole) continue;
    calls[node] = nodes.calls[node];
    total[node] = everTotal[node];
    self[node] = everSelf[node];
  }
  if (!whole && sampled) addSamples(trace, totals, wanted, range);
  if (whole || sampled) return totals;
  const stacks = trace.stacks.filter(({ id, depths }) => included[id] && depths.length);
  const known = addKeptCalls(trace, totals, stacks, range);
  addMergedCalls(trace, totals, known, sumSlices(trace, wanted, range));
  if (measure === "cpu") keepTimeOnCpu(trace, totals, stacks, range);
  deriveSelfTimes(trace, totals);
  return totals;
}

/** @returns {Sum} */
export function emptySum() {
  return { calls: 0, total: 0, self: 0, max: -1, maxNode: -1 };
}

/**
 * @param {Totals} totals
 * @returns {Map<number, Sum>} By function, for those that have any.
 */
export function sumByFunction({ nodes, calls, total, self, max }) {
  /** @type {Map<number, Sum>} */
  const sums = new Map();
  for (let node = 0; node < nodes.length; node++) {
    if (!calls[node] && !total[node] && !(max[node] >= 0)) continue;
    let sum = sums.get(nodes.fn[node]);
    if (!sum) sums.set(nodes.fn[node], (sum = emptySum()));
    sum.calls += calls[node];
    sum.total += nodes.recursive[node] ? 0 : total[node];
    sum.self += self[node];
    if (max[node] > sum.max) Object.assign(sum, { max: max[node], maxNode: node });
  }
  return new Map([...sums].filter(([, sum]) => sum.calls >= 0.5 || sum.total >= 0.5));
}

/**
 * @param {Trace} trace
 * @param {Scope} scope Its range does not apply: when these calls were made is not known.
 * @returns {Map<number, number>} By function, the calls that --light only counted.
 */
export function mutedCalls({ tables: { muted } }, scope) {
  const included = threadFilter(scope);
  const counts = new Map();
  for (let row = 0; row < muted.length; row++) {
    if (included(muted.thread[row]))
      counts.set(muted.fn[row], (counts.get(muted.fn[row]) ?? 0) + muted.calls[row]);
  }
  return counts;
}

/**
 * @param {Totals} totals
 * @param {number} amount One of their total or self values.
 * @returns {string} "1.25 ms", "≈ 12 samples"
 */
export function formatAmount({ measure, estimated }, amount) {
  const text = measure === "samples" ? counted(amount, "sample") : formatDuration(amount);
  return `${estimated ? "≈ " : ""}${text}`;
}
