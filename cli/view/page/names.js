// SPDX-License-Identifier: MIT
// How functions, threads, waits and lengths of time are put in words, wherever they appear.

import { counted, formatDuration } from "./format.js";
import { CALL_END_MASK, CallEnd, SPAN_INHERITED } from "./tables.js";

/** @typedef {import("./trace.js").Trace} Trace */

/** By CpuState. */
export const STATE_NAMES = ["Running", "Pre-empted", "Blocked"];
/** By LinkKind. */
export const ARROW_NAMES = ["Wake-up", "Message", "Creation"];
/** By Kind. */
export const SPAN_NOUNS = ["call", "scheduling state", "wait", "event", "gap", "sampled stretch"];

/**
 * @param {Trace} trace
 * @param {number} fn
 * @returns {string} With all its template arguments and parameters.
 */
export function fullName({ tables: { functions } }, fn) {
  return functions.fullName[fn] || functions.name[fn];
}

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
 * @param {import("./trace.js").Thread} thread
 * @returns {string}
 */
export function threadTitle({ tables: { threads } }, thread) {
  const tid = threads.tid[thread.id];
  return threads.name[thread.id] && !isNaN(tid) ? `${thread.name} (${tid})` : thread.name;
}

/**
 * @param {Trace} trace
 * @param {number} cause
 * @returns {string} "mutex big_lock"
 */
export function waitName({ tables: { causes } }, cause) {
  return `${causes.kind[cause]} ${causes.name[cause] || causes.address[cause]}`.trim();
}

/**
 * @param {Trace} trace
 * @param {number} hold
 * @returns {string} "slow (4711) in rebuild", "3 threads in lookup"
 */
export function holderName(trace, hold) {
  const { holds, functions } = trace.tables;
  const thread = trace.threads[holds.thread[hold]];
  let who = thread ? threadTitle(trace, thread) : "others";
  if (holds.threads[hold] > 1) who = counted(holds.threads[hold], "thread");
  return isNaN(holds.site[hold]) ? who : `${who} in ${functions.name[holds.site[hold]]}`;
}

/**
 * @param {number} flags Of a call or a wait.
 * @returns {boolean} Whether its start or its end was not seen.
 */
export function isCut(flags) {
  return (flags & SPAN_INHERITED) !== 0 || (flags & CALL_END_MASK) >= CallEnd.OPEN;
}

/**
 * @param {number} ns
 * @param {number} flags Of a call or a wait.
 * @returns {string} After "≥" if it was cut.
 */
export function formatLength(ns, flags) {
  return `${isCut(flags) ? "≥ " : ""}${formatDuration(ns)}`;
}
