// SPDX-License-Identifier: MIT
// The tables that cli/view/tables.c writes, and the numbers that stand for its enums.
// Times are nanoseconds, NaN is unknown, and one table refers to another by row number.

/**
 * A table without rows has no columns either.
 * @template {string} Numbers
 * @template {string} [Texts=never]
 * @typedef {Record<Numbers, Float64Array> & Record<Texts, string[]> & {length: number}} Table
 */

/**
 * @typedef {object} Tables
 * @property {Table<"start"|"end"|"lacksCalls"|"deepCalls"|"maxDepth"|"sliceWidth",
 *   "name"|"version"|"incomplete"|"losses"|"muted">} trace One row. The last three are phrases,
 *   or empty.
 * @property {Table<never, "name"|"value">} filters
 * @property {Table<never, "name">} hosts
 * @property {Table<"host"|"pid"|"end"|"exitCode", "executable"|"signal">} processes
 * @property {Table<"process"|"tid"|"parent"|"ptid"|"start"|"end"|"first"|"lastCall"|"routine"|
 *   "createdAt"|"selected", "name">} threads
 * @property {Table<"fn"|"calls">} muted The calls that were only counted, whatever the range.
 * @property {Table<"line", "name"|"file"|"module">} functions
 * @property {Table<"thread"|"number">} stacks
 * @property {Table<"stack"|"parent"|"fn"|"loose"|"recursive"|"calls"|"total"|"self"|"max"|
 *   "maxStart"|"maxSelf"|"slices">} nodes
 * @property {Table<"index"|"calls"|"total">} slices Those of each node in turn.
 * @property {Table<"threshold"|"added"|"merged"|"budget">} stores One row for each Kind.
 * @property {Table<"kind"|"owner"|"slot"|"spans">} rows
 * @property {Table<"start"|"duration"|"merged"|"value"|"longest"|"key"|"flags">} spans Those of
 *   each row in turn.
 * @property {Table<"by"|"stack"|"byStack"|"timedOut"|"ongoing", "kind"|"name">} causes
 * @property {Table<never, "text">} labels
 * @property {Table<"seen"|"stride"|"budget">} samples Of wake-ups, then of messages.
 * @property {Table<"kind"|"from"|"to"|"sent"|"delay"|"cpu"|"toCpu", "label">} links
 * @property {Table<"path"|"fn">} frames Of the call paths in `threads` and `causes`.
 */

export const Kind = Object.freeze({ CALLS: 0, STATES: 1, WAITS: 2, MARKS: 3, GAPS: 4 });
export const CpuState = Object.freeze({ RUNNING: 0, PREEMPTED: 1, BLOCKED: 2 });
export const CallEnd = Object.freeze({ RETURNED: 0, UNWOUND: 1, OPEN: 2, GAP: 3 });
export const CALL_END_MASK = 3;
export const CALL_INHERITED = 4;
/** The page makes the arrows of the last kind from the threads' creators. */
export const LinkKind = Object.freeze({ WAKEUP: 0, MESSAGE: 1, CREATION: 2 });
