// SPDX-License-Identifier: MIT
// What there is to say about an item, for the tooltip and the details alike.

import { counted, formatDuration, formatShare, formatTime } from "./format.js";
import { parseItem, placeOf } from "./items.js";
import { CALL_END_MASK, CALL_INHERITED, CpuState, Kind, LinkKind } from "./tables.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./trace.js").Thread} Thread */
/** @typedef {[name: string, value: string | false | undefined]} Fact Left out without a value. */

/**
 * @typedef {object} Description
 * @property {string} title
 * @property {number} color
 * @property {string} [subtitle]
 * @property {Fact[]} facts
 * @property {[title: string, functions: number[] | undefined][]} [stacks] Outermost first.
 */

/** By CallEnd. */
const ENDINGS = ["", "unwound, without returning", "still running", "lost in a gap"];
/** By CpuState. */
export const STATE_NAMES = ["Running", "Pre-empted", "Blocked"];
/** By LinkKind. */
export const ARROW_NAMES = ["Wake-up", "Message", "Creation"];
/** By Kind. */
export const SPAN_NOUNS = ["call", "scheduling state", "wait", "event", "gap"];

/**
 * @param {Trace} trace
 * @param {number} fn
 * @returns {string} Its source line, else its module, else "".
 */
export function sourceOf({ tables: { functions } }, fn) {
  if (!functions.file[fn]) return functions.module[fn];
  return functions.line[fn] ? `${functions.file[fn]}:${functions.line[fn]}` : functions.file[fn];
}

/**
 * @param {Trace} trace
 * @param {Thread | undefined} thread
 * @returns {string | undefined}
 */
export function threadTitle({ tables: { threads } }, thread) {
  if (!thread) return undefined;
  const tid = threads.tid[thread.id];
  return threads.name[thread.id] && !isNaN(tid) ? `${thread.name} (${tid})` : thread.name;
}

/**
 * @param {Trace} trace
 * @param {Thread} thread
 * @param {number} from
 * @param {number} to
 * @returns {Fact[]} On the longest time within these that the thread waited or was blocked.
 */
function wakerFacts(trace, thread, from, to) {
  const { spans, causes } = trace.tables;
  for (const band of [thread.waits, thread.blocked]) {
    let longest = -1;
    for (const span of band?.between(from, to) ?? []) {
      const inside = spans.start[span] >= from && spans.start[span] + spans.duration[span] <= to;
      if (inside && !spans.merged[span] && !(spans.duration[span] <= spans.duration[longest]))
        longest = span;
    }
    if (longest < 0) continue;
    const length = formatDuration(spans.duration[longest]);
    const cause = spans.key[longest];
    if (band === thread.blocked)
      return [
        ["Longest block", length],
        ["Woken by", threadTitle(trace, wakerOf(trace, longest))],
      ];
    return [
      ["Longest wait", `${length}, ${trace.waitName(cause)}`],
      [
        causes.ongoing[cause] ? "Held by" : "Woken by",
        threadTitle(trace, trace.threads[causes.by[cause]]),
      ],
    ];
  }
  return [];
}

/**
 * @param {Trace} trace
 * @param {number} span A time of being blocked.
 * @returns {Thread | undefined}
 */
function wakerOf(trace, span) {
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
 * @param {Page} page
 * @param {import("./items.js").Place} place
 * @param {{node: number, self: number, flags: number}} call
 * @returns {Description}
 */
function describeCall({ trace, colors }, { thread, from, to }, { node, self, flags }) {
  const { nodes, functions } = trace.tables;
  const fn = nodes.fn[node];
  return {
    title: functions.name[fn],
    color: colors.plainFunctions[fn],
    subtitle: sourceOf(trace, fn),
    facts: [
      ["Duration", formatDuration(to - from)],
      ["Self time", self >= 0 && `${formatDuration(self)} (${formatShare(self, to - from)})`],
      ["Start", formatTime(from)],
      ["Inherited", (flags & CALL_INHERITED) !== 0 && "its entry is not in the trace"],
      ["End", ENDINGS[flags & CALL_END_MASK]],
      ["Thread", threadTitle(trace, thread)],
      ...wakerFacts(trace, thread, from, to),
    ],
    stacks: [[nodes.loose[node] ? "Stack (callers not kept)" : "Stack", trace.pathOf(node)]],
  };
}

/**
 * @param {Page} page
 * @param {number} span
 * @returns {Pick<Description, "title" | "color">} For a run, those of its longest span.
 */
function nameSpan({ trace, colors }, span) {
  const { spans, rows, nodes, functions, labels } = trace.tables;
  const key = spans.key[span];
  const row = trace.spanRow[span];
  switch (rows.kind[row]) {
    case Kind.CALLS:
      return { title: functions.name[nodes.fn[key]], color: colors.plainFunctions[nodes.fn[key]] };
    case Kind.STATES: {
      const cpu = rows.slot[row] >= 0 ? ` on CPU ${rows.slot[row]}` : "";
      return { title: STATE_NAMES[key] + cpu, color: colors.states[key] };
    }
    case Kind.WAITS:
      return { title: `Wait: ${trace.waitName(key)}`, color: colors.wait };
    case Kind.MARKS:
      return { title: labels.text[key], color: colors.text };
    default:
      return { title: "Events lost", color: colors.danger };
  }
}

/**
 * @param {Page} page
 * @param {import("./items.js").Place} place
 * @param {number} span
 * @returns {Description}
 */
function describeSpan(page, place, span) {
  const { trace } = page;
  const { spans, rows, causes, stores } = trace.tables;
  const kind = rows.kind[trace.spanRow[span]];
  const key = spans.key[span];
  const { title, color } = nameSpan(page, span);
  /** @type {Fact[]} */
  const facts = [
    ["Duration", kind !== Kind.MARKS && formatDuration(place.to - place.from)],
    ["Start", formatTime(place.from)],
    ["Thread", threadTitle(trace, place.thread)],
  ];
  if (spans.merged[span] > 1) {
    facts.unshift(
      ["Longest", `${title}, ${formatDuration(spans.longest[span])}`],
      ["Busy", formatShare(spans.value[span], place.to - place.from)],
    );
    const subtitle = `Merged: each is shorter than ${formatDuration(stores.threshold[kind])}`;
    return { title: counted(spans.merged[span], SPAN_NOUNS[kind]), subtitle, color, facts };
  }
  if (kind === Kind.CALLS) {
    const self = spans.merged[span] ? NaN : spans.value[span];
    return describeCall(page, place, { node: key, self, flags: spans.flags[span] });
  }
  if (kind === Kind.STATES && key === CpuState.BLOCKED)
    facts.push(["Woken by", threadTitle(trace, wakerOf(trace, span))]);
  if (kind !== Kind.WAITS) return { title, color, facts };
  const role = causes.ongoing[key] ? "Held by" : "Woken by";
  facts.push(
    [
      role,
      threadTitle(trace, trace.threads[causes.by[key]]) ?? (!causes.timedOut[key] && "unknown"),
    ],
    ["End", causes.ongoing[key] ? "still waiting" : causes.timedOut[key] === 1 && "timed out"],
  );
  /** @type {Description["stacks"]} */
  const stacks = [
    ["Stack", trace.paths.get(causes.stack[key])],
    [role, trace.paths.get(causes.byStack[key])],
  ];
  return { title, color, facts, stacks };
}

/**
 * @param {Page} page
 * @param {import("./trace.js").Arrow} arrow
 * @returns {Description}
 */
function describeArrow({ trace, colors }, { kind, from, to, sent, received, label, ...cores }) {
  const creation = kind === LinkKind.CREATION;
  return {
    title: ARROW_NAMES[kind],
    subtitle: label,
    color: colors.arrows[kind],
    facts: [
      ["From", threadTitle(trace, from) + (cores.fromCore ? ` on CPU ${cores.fromCore.cpu}` : "")],
      ["To", threadTitle(trace, to) + (cores.toCore ? `, next on CPU ${cores.toCore.cpu}` : "")],
      ["Time", formatTime(sent)],
      ["Took", received > sent && formatDuration(received - sent)],
    ],
    stacks: creation
      ? [["Created in", trace.paths.get(trace.tables.threads.createdAt[to.id])]]
      : [],
  };
}

/**
 * @param {Page} page
 * @param {Thread} thread
 * @returns {Description}
 */
function describeThread({ trace, colors }, { id, name, process }) {
  const { threads, processes, functions } = trace.tables;
  /** @type {(value: number, format: (value: number) => string) => string | undefined} */
  const known = (value, format) => (isNaN(value) ? undefined : format(value));
  const creator = threadTitle(trace, trace.threads[threads.parent[id]]);
  const early = threads.start[id] < 0 ? "before the trace" : undefined;
  return {
    title: name,
    color: colors.life,
    subtitle: processes.executable[process],
    facts: [
      ["Tid", known(threads.tid[id], String)],
      ["Pid", known(processes.pid[process], String)],
      ["Created by", creator ?? known(threads.ptid[id], (tid) => `thread ${tid}`) ?? "unknown"],
      ["Routine", known(threads.routine[id], (fn) => functions.name[fn])],
      ["Start", early ?? known(threads.start[id], formatTime) ?? "unknown"],
      ["End", known(threads.end[id], formatTime) ?? "not in the trace"],
      ["Lifetime", known(threads.end[id] - threads.start[id], formatDuration)],
      ["Exit status", known(processes.exitCode[process], String)],
      ["Killed by", processes.signal[process]],
    ],
    stacks: [["Created in", trace.paths.get(threads.createdAt[id])]],
  };
}

/**
 * @param {Page} page
 * @param {string} item
 * @returns {Description | undefined}
 */
export function describe(page, item) {
  const { trace } = page;
  const { type, id = 0 } = parseItem(trace, item) ?? {};
  const place = placeOf(trace, item);
  if (!place) return undefined;
  if (type === "span") return describeSpan(page, place, id);
  if (type === "arrow") return describeArrow(page, trace.arrows[id]);
  if (type === "thread") return describeThread(page, place.thread);
  return describeCall(page, place, { node: id, self: trace.tables.nodes.maxSelf[id], flags: 0 });
}
