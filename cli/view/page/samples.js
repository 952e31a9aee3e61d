// SPDX-License-Identifier: MIT
// Finds what is worth a label among a thread's samples, most of which are far narrower than one.

import { MIN_LABEL_WIDTH } from "./boxes.js";

/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./band.js").Band} Band */

/**
 * Stretches of samples on one level, too narrow for labels of their own, that lie close together.
 * @typedef {object} Crowd
 * @property {number} node The call path that most of the thread's samples there have.
 * @property {number} from
 * @property {number} to
 * @property {number} time That the node's stretches cover.
 * @property {number} count Of those stretches.
 */

// A frame that is in this share of a thread's samples, as main() is, says nothing of any one.
const TRUNK_SHARE = 0.9;
// Of the busiest thread's samples. A shell that only started the program should not fill the screen.
const MINOR_SHARE = 0.05;
// In pixels. Neighbouring cells join in a crowd if one call path has the majority in each.
const CELL_WIDTH = 24;
// Stretches that lie further apart do not look like one box, and a label would cover them.
const MAX_PITCH = 3;
// A narrower crowd has no room for a name that can be read.
const MIN_CROWD_WIDTH = 90;

/**
 * Sets `trunk` and `minor` in each thread's samples.
 * @param {Trace} trace
 */
export function weighSamples({ tables: { sampleNodes: nodes }, threads }) {
  const counts = new Float64Array(threads.length);
  const trunks = new Uint32Array(threads.length);
  for (let node = 0; node < nodes.length; node++) counts[nodes.stack[node]] += nodes.self[node];
  for (let node = 0; node < nodes.length; node++) {
    const thread = nodes.stack[node];
    if (!nodes.loose[node] && nodes.total[node] >= TRUNK_SHARE * counts[thread]) trunks[thread]++;
  }
  const most = counts.reduce((a, b) => Math.max(a, b), 0);
  for (const { id, samples } of threads)
    if (samples)
      Object.assign(samples, { trunk: trunks[id], minor: counts[id] < MINOR_SHARE * most });
}

/**
 * @param {Band} band
 * @param {number} from
 * @param {number} to
 * @returns {number} How much of that time its stretches cover.
 */
function coverage(band, from, to) {
  const { start, duration, merged, value } = band.spans;
  return band.between(from, to).reduce((sum, span) => {
    const overlap = Math.min(start[span] + duration[span], to) - Math.max(start[span], from);
    return sum + (merged[span] ? (overlap * value[span]) / duration[span] || 0 : overlap);
  }, 0);
}

/**
 * @param {import("./band.js").Spans} spans
 * @param {Uint32Array} cell
 * @param {number} least
 * @returns {Crowd | undefined} Of a call path that covers more than that time.
 */
function crowdIn({ key, start, duration, merged, value }, cell, least) {
  /** @type {Map<number, Crowd>} */
  const crowds = new Map();
  for (const span of cell) {
    const [node, from] = [key[span], start[span]];
    let crowd = crowds.get(node);
    if (!crowd) crowds.set(node, (crowd = { node, from, to: from, time: 0, count: 0 }));
    crowd.to = from + duration[span];
    crowd.time += merged[span] ? value[span] : duration[span];
    crowd.count++;
  }
  return [...crowds.values()].find(({ time }) => time > least);
}

/**
 * @param {Band} band
 * @param {Band} outermost Of the same thread.
 * @param {import("./viewport.js").Scale} scale
 * @returns {Crowd[]}
 */
function joinCells(band, outermost, scale) {
  const { start, duration } = band.spans;
  const ids = band.between(scale.from, scale.to);
  const cellNs = CELL_WIDTH / scale.perNs;
  /** @type {Crowd[]} */
  const crowds = [];
  /** @type {Crowd | undefined} */
  let open;
  for (let first = 0; first < ids.length;) {
    // Counted from time 0, so that panning keeps the cells.
    const from = Math.floor(start[ids[first]] / cellNs) * cellNs;
    let end = first;
    while (start[ids[end]] < from + cellNs && duration[ids[end]] * scale.perNs < MIN_LABEL_WIDTH)
      end++;
    const half = coverage(outermost, from, from + cellNs) / 2;
    const next = crowdIn(band.spans, ids.subarray(first, end), half);
    first = Math.max(end, first + 1);
    if (open && next?.node === open.node && next.from - open.to < cellNs) {
      open.to = next.to;
      open.time += next.time;
      open.count += next.count;
    } else {
      open = next;
      if (open) crowds.push(open);
    }
  }
  return crowds;
}

/**
 * @param {Band} band
 * @param {Band} outermost Of the same thread.
 * @param {import("./viewport.js").Scale} scale
 * @returns {(Crowd & {mixed: boolean})[]} Those in sight that can bear a label. Among a mixed one
 *   are samples that do not have its call path.
 */
export function findCrowds(band, outermost, scale) {
  return joinCells(band, outermost, scale)
    .filter(({ from, to, time, count }) => {
      const width = (to - from) * scale.perNs;
      return width >= MIN_CROWD_WIDTH && (time > (to - from) / 2 || width < count * MAX_PITCH);
    })
    .map((crowd) => ({
      ...crowd,
      mixed: crowd.time < coverage(outermost, crowd.from, crowd.to) - 1,
    }));
}
