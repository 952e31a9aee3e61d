// SPDX-License-Identifier: MIT
// What there is to say about an item, for the tooltip and the details alike.

import { describeFunction, functionHeading } from "./describe-function.js";
import { describeObject, describeWait, threadLink, waitFacts, wakerOf } from "./describe-wait.js";
import { counted, formatCount, formatDuration, formatShare, formatTime } from "./format.js";
import { callOf, parseItem, pathOf, placeOf } from "./items.js";
import { ARROW_NAMES, SPAN_NOUNS, STATE_NAMES } from "./names.js";
import { formatLength, threadTitle, waitName } from "./names.js";
import { CALL_END_MASK, CpuState, Kind, LinkKind, SPAN_INHERITED } from "./tables.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./items.js").Place} Place */
/** @typedef {string | {text: string, item: string}} Phrase Plain, or a link to another item. */
/** @typedef {[name: string, value: Phrase | false | undefined]} Fact Left out without a value. */
/** @typedef {{name: Phrase, note: string, color?: number, title?: string}} Line */

/**
 * @typedef {object} Description
 * @property {Phrase} title
 * @property {number} color
 * @property {string} [subtitle]
 * @property {string} [fullName] If the title is short for it.
 * @property {Fact[]} facts
 * @property {[title: Phrase, functions: number[] | undefined][]} [stacks] Outermost first.
 * @property {[title: string, lines: Line[]][]} [lists]
 */

/** By CallEnd. */
const ENDINGS = ["", "unwound, without returning", "still running", "lost in a gap"];

/**
 * @param {import("./tables.js").Nodes} nodes
 * @param {number} node
 * @returns {Description["stacks"]}
 */
function stackOfNode(nodes, node) {
  return [[nodes.loose[node] ? "Stack (callers not kept)" : "Stack", pathOf(nodes, node)]];
}

/**
 * @param {Page} page
 * @param {Place} place
 * @param {import("./items.js").Call} call
 * @returns {Description}
 */
function describeCall(page, { thread, from, to }, { node, duration, self, flags, values = -1 }) {
  const { trace } = page;
  const { nodes } = trace.tables;
  /** @type {(ns: number) => string} */
  const part = (ns) => `${formatDuration(ns)} (${formatShare(ns, duration)})`;
  const clock = trace.clockOf(thread);
  return {
    ...functionHeading(page, nodes.fn[node]),
    facts: [
      ["Arguments", trace.tables.values.arguments?.[values]],
      ["Result", trace.tables.values.result?.[values]],
      ["Duration", formatLength(duration, flags)],
      ["Self time", self >= 0 && part(self)],
      ["On CPU", thread.active && clock.exact && part(clock.between(from, to))],
      ["Start", formatTime(from)],
      ["Inherited", (flags & SPAN_INHERITED) !== 0 && "its entry is not in the trace"],
      ["End", ENDINGS[flags & CALL_END_MASK]],
      ["Thread", threadTitle(trace, thread)],
      ...waitFacts(trace, thread, from, to),
    ],
    stacks: stackOfNode(nodes, node),
  };
}

/**
 * Samples tell neither when a function began nor how long it ran, so this gives no duration.
 * @param {Page} page
 * @param {Place} place
 * @param {number} span
 * @returns {Description}
 */
function describeSamples(page, { thread, from }, span) {
  const { trace } = page;
  const { spans, sampleNodes } = trace.tables;
  const node = spans.key[span];
  const heading = functionHeading(page, sampleNodes.fn[node]);
  /** @type {Fact[]} */
  const facts = [
    ["Near", formatTime(from, 1e6)],
    ["Thread", threadTitle(trace, thread)],
  ];
  if (spans.merged[span] > 1) {
    facts.unshift(["Longest in", heading.title]);
    return { title: "Merged samples", color: heading.color, facts };
  }
  facts.unshift(
    ["Samples in a row", spans.merged[span] ? "a few" : formatCount(spans.value[span])],
    ["Calls", "not known from samples"],
  );
  return { ...heading, facts, stacks: stackOfNode(sampleNodes, node) };
}

/**
 * @param {Page} page
 * @param {number} span
 * @returns {{title: string, color: number}} For a run, those of its longest span.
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
      return { title: `Wait: ${waitName(trace, key)}`, color: colors.wait };
    case Kind.MARKS:
      return { title: labels.text[key], color: colors.text };
    default:
      return { title: "Events lost", color: colors.danger };
  }
}

/**
 * @param {Page} page
 * @param {Place} place
 * @param {number} span Not one call.
 * @returns {Description}
 */
function describeSpan(page, place, span) {
  const { trace } = page;
  const { spans, stores } = trace.tables;
  const kind = trace.kindOf(span);
  const key = spans.key[span];
  if (kind === Kind.SAMPLES) return describeSamples(page, place, span);
  if (kind === Kind.WAITS && spans.merged[span] <= 1) return describeWait(page, place, span);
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
  if (kind === Kind.STATES && key === CpuState.BLOCKED)
    facts.push(["Woken by", threadLink(trace, wakerOf(trace, span))]);
  return { title, color, facts };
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
 * @param {import("./trace.js").Thread} thread
 * @returns {Description}
 */
function describeThread({ trace, colors }, { id, name, process, faulted }) {
  const { threads, processes, functions } = trace.tables;
  /** @type {(value: number, format: (value: number) => string) => string | undefined} */
  const known = (value, format) => (isNaN(value) ? undefined : format(value));
  const creator = threadLink(trace, trace.threads[threads.parent[id]]);
  const early = threads.start[id] < 0 ? "before the trace" : undefined;
  return {
    title: name,
    color: colors.life,
    subtitle: processes.executable[process],
    facts: [
      ["Tid", known(threads.tid[id], String)],
      ["Pid", known(processes.pid[process], String)],
      ["Created by", creator ?? known(threads.ptid[id], (tid) => `thread ${tid}`) ?? "unknown"],
      ["Runs", threads.runs[id]],
      ["Routine", known(threads.routine[id], (fn) => functions.name[fn])],
      ["Start", early ?? known(threads.start[id], formatTime) ?? "unknown"],
      ["End", known(threads.end[id], formatTime) ?? "not in the trace"],
      ["Lifetime", known(threads.end[id] - threads.start[id], formatDuration)],
      ["Exit status", known(processes.exitCode[process], String)],
      ["Killed by", processes.signal[process]],
      ["Faulted", faulted && processes.fault[process]],
      // Last, as a compiler's fills the pane.
      ["Command", processes.command[process]],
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
  if (type === "fn") return describeFunction(page, id);
  const place = placeOf(trace, item);
  if (!place) return undefined;
  const call = callOf(trace, item);
  if (call) return describeCall(page, place, call);
  if (type === "span") return describeSpan(page, place, id);
  if (type === "arrow") return describeArrow(page, trace.arrows[id]);
  if (type === "object") return describeObject(page, place, id);
  return describeThread(page, place.thread);
}
