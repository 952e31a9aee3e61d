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
 * Call paths. In those of samples, `stack` is a thread, and `total` and `self` count samples.
 * @typedef {Table<"stack"|"parent"|"fn"|"loose"|"recursive"|"calls"|"total"|"self"|"cpu"|"selfCpu"|
 *   "max"|"maxStart"|"maxSelf"|"slices">} Nodes
 */

/**
 * @typedef {object} Tables
 * @property {Table<"start"|"end"|"lacksCalls"|"deepCalls"|"maxDepth"|"sliceWidth"|"scheduled"|
 *   "samples"|"sampledTime"|"samplesLackKernel"|"sampleSliceWidth",
 *   "name"|"version"|"incomplete"|"losses"|"muted">} trace One row. The last three are phrases,
 *   or empty.
 * @property {Table<"since"|"until"|"byFunction", "options">} selection One row.
 * @property {Table<never, "name"|"value">} filters
 * @property {Table<never, "name">} hosts
 * @property {Table<"host"|"pid"|"end"|"exitCode", "executable"|"signal"|"fault"|"command">}
 *   processes `fault` is the signal with what else is known of it.
 * @property {Table<"process"|"tid"|"parent"|"ptid"|"start"|"end"|"first"|"faulted"|"routine"|
 *   "createdAt"|"selected", "name"|"runs">} threads `routine` is known only if it is not `runs`.
 * @property {Table<"thread"|"fn"|"calls">} muted The calls that were only counted.
 * @property {Table<"line", "name"|"fullName"|"file"|"module">} functions `fullName` is empty unless
 *   `name` was shortened.
 * @property {Table<"thread"|"number">} stacks
 * @property {Nodes} nodes
 * @property {Table<"index"|"calls"|"total">} slices Those of each node in turn.
 * @property {Nodes} sampleNodes
 * @property {Table<"index"|"calls">} sampleSlices `calls` counts the node's own samples.
 * @property {Table<"node"|"start"|"duration"|"self"|"flags">} slowest Of each function's merged calls.
 * @property {Table<"threshold"|"added"|"merged"|"budget">} stores One row for each Kind.
 * @property {Table<"kind"|"owner"|"slot"|"spans">} rows
 * @property {Table<"start"|"duration"|"merged"|"value"|"longest"|"key"|"flags">} spans Those of
 *   each row in turn.
 * @property {Table<"slowest"|"row", "arguments"|"result">} values Of a row of `spans`, or else of
 *   `slowest`.
 * @property {Table<"calls">} valuesLeftOut One row: the calls whose values found no room.
 * @property {Table<never, "text">} labels
 * @property {Table<"seen"|"stride"|"budget">} strides Of wake-ups, then of messages.
 * @property {Table<"kind"|"from"|"to"|"sent"|"delay"|"cpu"|"toCpu", "label">} links
 * @property {Table<"objects"|"locks">} waiting One row: how many were waited on, listed or not,
 *   and how many of the first of them are locks.
 * @property {Table<"count"|"timeouts"|"total"|"max"|"waiter"|"start"|"end"|"cause"|"flags",
 *   "name">} objects In the order of `threadline waits`. From `max` on, of the longest wait.
 * @property {Table<"process"|"by"|"stack"|"byStack"|"timedOut"|"ongoing",
 *   "kind"|"name"|"address">} causes
 * @property {Table<"of"|"row"|"thread"|"threads"|"time"|"stack"|"site">} holds Who held a lock, the
 *   longest first. `of` is a HoldsOf, and says of which table `row` is. An object has one for each
 *   call site, with the thread and stack that had most of its time.
 * @property {Table<"cycle"|"thread", "kind"|"name">} deadlocks Each thread waits for the next of
 *   its cycle.
 * @property {Table<"path"|"fn">} frames Of the call paths that other tables refer to.
 */

export const Kind = Object.freeze({ CALLS: 0, STATES: 1, WAITS: 2, MARKS: 3, GAPS: 4, SAMPLES: 5 });
export const CpuState = Object.freeze({ RUNNING: 0, PREEMPTED: 1, BLOCKED: 2 });
export const CallEnd = Object.freeze({ RETURNED: 0, UNWOUND: 1, OPEN: 2, GAP: 3 });
/** One wait in `spans`; the longest wait on one of `objects`; all waits on one. */
export const HoldsOf = Object.freeze({ SPAN: 0, LONGEST: 1, OBJECT: 2 });
export const CALL_END_MASK = 3;
export const SPAN_INHERITED = 4;
/** The page makes the arrows of the last kind from the threads' creators. */
export const LinkKind = Object.freeze({ WAKEUP: 0, MESSAGE: 1, CREATION: 2 });
