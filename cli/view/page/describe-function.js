// SPDX-License-Identifier: MIT
// What there is to say about a function, within the chosen time and threads: its totals, who calls
// it, and which of its calls were slowest.

import { counted, formatCount, formatDuration, formatShare } from "./format.js";
import { sourceOf, threadTitle } from "./names.js";
import { CallEnd, Kind } from "./tables.js";
import { formatAmount, isWhole, mutedCalls, sumByFunction, threadFilter } from "./totals.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./describe.js").Description} Description */
/** @typedef {import("./describe.js").Line} Line */

// No more than DIGEST_SLOWEST in digest.h.
const SLOWEST = 10;
// Stand in for a caller.
const [NO_CALLER, LOOSE] = [-1, -2];

/**
 * @param {Page} page
 * @param {number} fn
 * @returns {Omit<Description, "facts">} With a link to the function.
 */
export function functionHeading({ trace, colors }, fn) {
  const { name, fullName } = trace.tables.functions;
  return {
    title: { text: name[fn], item: `fn${fn}` },
    color: colors.plainFunctions[fn],
    subtitle: sourceOf(trace, fn),
    fullName: fullName[fn],
  };
}

/**
 * @param {Page} page
 * @param {import("./totals.js").Totals} totals
 * @param {number} fn
 * @returns {Line[]} The one that accounts for most first. A recursive call adds no time.
 */
function callers({ trace, colors }, totals, fn) {
  const { nodes } = totals;
  /** @type {Map<number, {calls: number, total: number}>} */
  const sums = new Map();
  for (let node = 0; node < nodes.length; node++) {
    if (nodes.fn[node] !== fn || (totals.calls[node] < 0.5 && totals.total[node] < 0.5)) continue;
    const caller = nodes.loose[node] ? LOOSE : (nodes.fn[nodes.parent[node]] ?? NO_CALLER);
    const sum = sums.get(caller) ?? { calls: 0, total: 0 };
    sum.calls += totals.calls[node];
    sum.total += nodes.recursive[node] ? 0 : totals.total[node];
    sums.set(caller, sum);
  }
  return [...sums]
    .sort(([, a], [, b]) => b.total - a.total)
    .map(([caller, { calls, total }]) => {
      const amounts = [
        totals.measure !== "samples" && counted(calls, "call"),
        total > 0 && formatAmount(totals, total),
      ];
      const note = amounts.filter(Boolean).join(", ");
      const title = `${formatCount(total)} ${totals.measure === "samples" ? "samples" : "ns"}`;
      if (caller < 0) return { name: caller === LOOSE ? "(not kept)" : "(outermost)", note, title };
      const name = { text: trace.tables.functions.name[caller], item: `fn${caller}` };
      return { name, note, title, color: colors.plainFunctions[caller] };
    });
}

/**
 * @param {Page} page
 * @param {number} fn
 * @returns {[string, Line[]]} Of the calls that were seen whole.
 */
function slowestCalls({ trace, store }, fn) {
  const { spans, nodes, slowest, stores } = trace.tables;
  const [from = -Infinity, to = Infinity] = store.state.range;
  const included = threadFilter(store.state);
  /** @type {{item: string, duration: number, start: number, node: number}[]} */
  let calls = [];
  /** @type {(type: string, id: number, node: number, start: number, duration: number) => void} */
  const offer = (type, id, node, start, duration) => {
    if (nodes.fn[node] !== fn || duration <= calls[SLOWEST - 1]?.duration) return;
    if (start < from || start + duration > to) return;
    if (!included(trace.stacks[nodes.stack[node]].thread.id)) return;
    calls.push({ item: type + id, duration, start, node });
    calls = calls.sort((a, b) => b.duration - a.duration).slice(0, SLOWEST);
  };
  for (const band of trace.stacks.flatMap(({ depths }) => depths)) {
    for (const span of band.between(from, to))
      if (!spans.merged[span] && spans.flags[span] < CallEnd.OPEN)
        offer("span", span, spans.key[span], spans.start[span], spans.duration[span]);
  }
  for (let row = 0; row < slowest.length; row++)
    offer("slow", row, slowest.node[row], slowest.start[row], slowest.duration[row]);

  // The merged calls that were kept are the slowest of the whole page, not of a part of it.
  const certain =
    (isWhole(trace, store.state.range) && !store.state.threads.length) ||
    !slowest.length ||
    slowest.node.filter((node) => nodes.fn[node] === fn).length < SLOWEST ||
    calls[SLOWEST - 1]?.duration >= stores.threshold[Kind.CALLS];
  const lines = calls.map(({ item, duration, node }) => ({
    name: { text: formatDuration(duration), item },
    title: `${formatCount(duration)} ns`,
    note: threadTitle(trace, trace.stacks[nodes.stack[node]].thread),
  }));
  return [certain ? "Slowest calls" : "Slowest of the calls that were kept", lines];
}

/**
 * @param {Page} page
 * @param {number} fn
 * @returns {Description}
 */
export function describeFunction(page, fn) {
  const { trace, store } = page;
  const sums = new Map(
    trace.measures.map((measure) => {
      const totals = page.totalsOf(measure);
      const entry = sumByFunction(totals).get(fn);
      return [measure, entry && { ...entry, totals }];
    }),
  );
  /** @type {(measure: import("./totals.js").Measure) => string | undefined} */
  const amounts = (measure) => {
    const { totals, total = 0, self = 0 } = sums.get(measure) ?? {};
    if (!totals) return undefined;
    const own = totals.measure === "samples" ? formatCount(self) : formatAmount(totals, self);
    return `${formatAmount(totals, total)}, self ${own} (${formatShare(self, total)})`;
  };
  const muted = mutedCalls(trace, store.state).get(fn);
  const timed = sums.get("time");
  const whole = isWhole(trace, store.state.range);
  // A function that was only sampled has its callers there, whatever the flame graph shows.
  const [source] = [sums.get(store.state.measure), timed, sums.get("samples")].filter(Boolean);
  return {
    ...functionHeading(page, fn),
    title: trace.tables.functions.name[fn],
    facts: [
      [
        muted ? "Timed calls" : "Calls",
        timed && `${timed.totals.estimated ? "≈ " : ""}${formatCount(timed.calls)}`,
      ],
      ["Muted calls", !!muted && `${formatCount(muted)}${whole ? "" : " at all times"}, not timed`],
      ["Time", amounts("time")],
      ["On CPU", amounts("cpu")],
      ["Sampled", amounts("samples")],
    ],
    lists: [
      [
        muted && source?.totals.measure !== "samples" ? "Callers of the timed calls" : "Callers",
        source ? callers(page, source.totals, fn) : [],
      ],
      slowestCalls(page, fn),
    ],
  };
}
