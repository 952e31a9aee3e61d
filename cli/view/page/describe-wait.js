// SPDX-License-Identifier: MIT
// What there is to say about a wait, and about who is to blame for it.

import { formatCount, formatDuration, formatTime } from "./format.js";
import { formatLength, holderName, isCut, threadTitle, waitName } from "./names.js";
import { CALL_END_MASK, CallEnd, HoldsOf, LinkKind, SPAN_INHERITED } from "./tables.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./trace.js").Thread} Thread */
/** @typedef {import("./describe.js").Description} Description */
/** @typedef {import("./describe.js").Fact} Fact */
/** @typedef {import("./describe.js").Phrase} Phrase */
/** @typedef {import("./items.js").Place} Place */

/**
 * @param {Trace} trace
 * @param {Thread | undefined} thread
 * @returns {Phrase | undefined} A link, if the page shows the thread.
 */
export function threadLink(trace, thread) {
  if (!thread) return undefined;
  const text = threadTitle(trace, thread);
  return thread.selected ? { text, item: `thread${thread.id}` } : text;
}

/**
 * @param {Trace} trace
 * @param {number} cause
 * @returns {string} That of the thread in its `by`.
 */
function roleOfOther({ tables: { causes } }, cause) {
  return causes.ongoing[cause] ? "Held by" : "Woken by";
}

/**
 * @param {Trace} trace
 * @param {Thread} thread
 * @param {number} fn
 * @param {Place} wait
 * @returns {string} The thread's call of the function that overlaps the wait most. Failing that,
 *   its samples in the function, or else the thread.
 */
function callDuring({ tables: { spans, nodes, sampleNodes } }, thread, fn, { from, to }) {
  for (const stacks of [thread.stacks, thread.samples ? [thread.samples] : []]) {
    const functions = stacks[0]?.sampled ? sampleNodes.fn : nodes.fn;
    let [best, most] = [-1, 0];
    for (const band of stacks.flatMap(({ depths }) => depths)) {
      for (const span of band.between(from, to)) {
        if (functions[spans.key[span]] !== fn) continue;
        const start = spans.start[span];
        const overlap = Math.min(start + spans.duration[span], to) - Math.max(start, from);
        if (overlap > most) [best, most] = [span, overlap];
      }
    }
    if (best >= 0) return `span${best}`;
  }
  return `thread${thread.id}`;
}

/**
 * @param {Trace} trace
 * @param {number} hold
 * @param {Place} wait
 * @returns {Phrase} A link to where the lock was held, if the page shows that thread.
 */
function holderLink(trace, hold, wait) {
  const { thread, site } = trace.tables.holds;
  const holder = trace.threads[thread[hold]];
  const text = holderName(trace, hold);
  return holder?.selected ? { text, item: callDuring(trace, holder, site[hold], wait) } : text;
}

/**
 * @param {Trace} trace
 * @param {number} hold
 * @param {Phrase} name
 * @returns {import("./describe.js").Line}
 */
function holdLine(trace, hold, name) {
  const time = trace.tables.holds.time[hold];
  if (isNaN(time)) return { name, note: "" };
  return {
    name,
    note: formatDuration(time),
    title: `${formatCount(time)} ns; ${holderName(trace, hold)}`,
  };
}

/**
 * @param {Trace} trace
 * @param {number} span A time of being blocked.
 * @returns {Thread | undefined}
 */
export function wakerOf(trace, span) {
  const { start, duration } = trace.tables.spans;
  const thread = trace.threadOf(span);
  return trace.arrows.find(
    ({ kind, to, sent }) =>
      to === thread &&
      kind === LinkKind.WAKEUP &&
      sent >= start[span] &&
      sent <= start[span] + duration[span],
  )?.from;
}

/**
 * @param {Trace} trace
 * @param {Thread} thread
 * @param {number} from
 * @param {number} to
 * @returns {Fact[]} On the longest time within these that the thread waited or was blocked.
 */
export function waitFacts(trace, thread, from, to) {
  const { spans, causes } = trace.tables;
  for (const band of [thread.waits, thread.blocked]) {
    let longest = -1;
    for (const span of band?.between(from, to) ?? []) {
      const inside = spans.start[span] >= from && spans.start[span] + spans.duration[span] <= to;
      if (inside && !spans.merged[span] && !(spans.duration[span] <= spans.duration[longest]))
        longest = span;
    }
    if (longest < 0) continue;
    const length = formatLength(spans.duration[longest], spans.flags[longest]);
    const cause = spans.key[longest];
    if (band === thread.blocked)
      return [
        ["Longest block", length],
        ["Woken by", threadLink(trace, wakerOf(trace, longest))],
      ];
    const [hold] = trace.holds[HoldsOf.SPAN].get(longest) ?? [];
    const start = spans.start[longest];
    const place = { thread, from: start, to: start + spans.duration[longest] };
    return [
      ["Longest wait", { text: `${length}, ${waitName(trace, cause)}`, item: `span${longest}` }],
      hold === undefined
        ? [roleOfOther(trace, cause), threadLink(trace, trace.threads[causes.by[cause]])]
        : ["Held by", holderLink(trace, hold, place)],
    ];
  }
  return [];
}

/**
 * @param {Trace} trace
 * @param {number} cause
 * @param {number} flags
 * @returns {string} Empty for a wait that ended in the usual way.
 */
function endingOf({ tables: { causes } }, cause, flags) {
  const end = flags & CALL_END_MASK;
  if (end === CallEnd.GAP) return "not in the trace";
  if (end === CallEnd.OPEN) return causes.ongoing[cause] ? "still waiting" : "after the selection";
  return causes.timedOut[cause] ? "timed out" : "";
}

/**
 * The thread that ends a wait for a lock has usually stood in the same queue, so the holders lead.
 * @param {Page} page
 * @param {Place} place
 * @param {{cause: number, flags: number, holds?: number[]}} wait
 * @returns {Description}
 */
function describeAnyWait({ trace, colors }, place, { cause, flags, holds = [] }) {
  const { causes } = trace.tables;
  const { thread, from, to } = place;
  const role = roleOfOther(trace, cause);
  const other = threadLink(trace, trace.threads[causes.by[cause]]);
  const [first, ...rest] = holds.map((hold) =>
    holdLine(trace, hold, holderLink(trace, hold, place)),
  );
  const ofWhole = isCut(flags) ? " of the whole wait" : "";
  return {
    title: `Wait: ${waitName(trace, cause)}`,
    color: colors.wait,
    facts: [
      ["Duration", formatLength(to - from, flags)],
      ["Held by", first?.name],
      ["Held for", first?.note && first.note + ofWhole],
      ["Start", `${flags & SPAN_INHERITED ? "before " : ""}${formatTime(from)}`],
      ["Thread", threadTitle(trace, thread)],
      [role, !first && (other ?? (!causes.timedOut[cause] && "unknown"))],
      ["End", endingOf(trace, cause, flags)],
    ],
    stacks: [
      ["Stack", trace.paths.get(causes.stack[cause])],
      first
        ? ["Held in", trace.paths.get(trace.tables.holds.stack[holds[0]])]
        : [role, trace.paths.get(causes.byStack[cause])],
    ],
    lists: [["Also held by", rest]],
  };
}

/**
 * @param {Page} page
 * @param {Place} place
 * @param {number} span Of one wait.
 * @returns {Description}
 */
export function describeWait(page, place, span) {
  const { tables, holds, objectOf } = page.trace;
  const [cause, flags] = [tables.spans.key[span], tables.spans.flags[span]];
  const wait = describeAnyWait(page, place, { cause, flags, holds: holds[HoldsOf.SPAN].get(span) });
  if (tables.spans.merged[span] && holds[HoldsOf.OBJECT].has(objectOf[cause]))
    wait.subtitle = "Too short for this page to keep its holders";
  return wait;
}

/**
 * @param {Page} page
 * @param {Place} place
 * @param {number} object
 * @returns {Description} Its longest wait on the page, and who held it during all of them.
 */
export function describeObject(page, place, object) {
  const { trace } = page;
  const { count, total, timeouts, cause, flags } = trace.tables.objects;
  const holds = trace.holds[HoldsOf.LONGEST].get(object);
  const wait = describeAnyWait(page, place, { cause: cause[object], flags: flags[object], holds });
  const holders = (trace.holds[HoldsOf.OBJECT].get(object) ?? []).map((hold) => {
    const [text, site] = [holderName(trace, hold), trace.tables.holds.site[hold]];
    return holdLine(trace, hold, isNaN(site) ? text : { text, item: `fn${site}` });
  });
  const all = `${formatCount(count[object])}, which took ${formatDuration(total[object])} in all`;
  return {
    ...wait,
    subtitle: count[object] > 1 ? `The longest of ${all}` : "The only wait on this object",
    facts: [...wait.facts, ["Timeouts", timeouts[object] > 0 && formatCount(timeouts[object])]],
    lists: [...(wait.lists ?? []), ["Waiting caused by each holder", holders]],
  };
}
