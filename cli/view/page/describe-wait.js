// SPDX-License-Identifier: MIT
// What there is to say about a wait, and about who is to blame for it.

import { formatCount, formatDuration, formatTime } from "./format.js";
import { formatLength, threadTitle, waitName } from "./names.js";
import { CALL_END_MASK, CallEnd, LinkKind, SPAN_INHERITED } from "./tables.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./trace.js").Thread} Thread */
/** @typedef {import("./describe.js").Description} Description */
/** @typedef {import("./describe.js").Fact} Fact */

/**
 * @param {Trace} trace
 * @param {Thread | undefined} thread
 * @returns {import("./describe.js").Phrase | undefined} A link, if the page shows the thread.
 */
export function threadLink(trace, thread) {
  if (!thread) return undefined;
  const text = threadTitle(trace, thread);
  return thread.selected ? { text, item: `thread${thread.id}` } : text;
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
    return [
      ["Longest wait", { text: `${length}, ${waitName(trace, cause)}`, item: `span${longest}` }],
      [
        causes.ongoing[cause] ? "Held by" : "Woken by",
        threadLink(trace, trace.threads[causes.by[cause]]),
      ],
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
 * @param {Page} page
 * @param {import("./items.js").Place} place
 * @param {number} cause
 * @param {number} flags
 * @returns {Description}
 */
export function describeWait({ trace, colors }, { thread, from, to }, cause, flags) {
  const { causes } = trace.tables;
  const role = causes.ongoing[cause] ? "Held by" : "Woken by";
  const other = threadLink(trace, trace.threads[causes.by[cause]]);
  return {
    title: `Wait: ${waitName(trace, cause)}`,
    color: colors.wait,
    facts: [
      ["Duration", formatLength(to - from, flags)],
      ["Start", `${flags & SPAN_INHERITED ? "before " : ""}${formatTime(from)}`],
      ["Thread", threadTitle(trace, thread)],
      [role, other ?? (!causes.timedOut[cause] && "unknown")],
      ["End", endingOf(trace, cause, flags)],
    ],
    stacks: [
      ["Stack", trace.paths.get(causes.stack[cause])],
      [role, trace.paths.get(causes.byStack[cause])],
    ],
  };
}

/**
 * @param {Page} page
 * @param {import("./items.js").Place} place
 * @param {number} object
 * @returns {Description} Its longest wait on the page.
 */
export function describeObject(page, place, object) {
  const { count, total, timeouts, cause, flags } = page.trace.tables.objects;
  const wait = describeWait(page, place, cause[object], flags[object]);
  const subtitle = `The longest of ${formatCount(count[object])}, which took ${formatDuration(total[object])}`;
  wait.facts.push(["Timeouts", timeouts[object] > 0 && formatCount(timeouts[object])]);
  return { ...wait, subtitle };
}
