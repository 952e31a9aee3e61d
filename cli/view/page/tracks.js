// SPDX-License-Identifier: MIT
// Where each row of the timeline lies, and each lane of spans within it.

import { firstWhere } from "./band.js";
import { coreHierarchy, threadHierarchy, walk } from "./hierarchy.js";

/** @typedef {import("./hierarchy.js").Branch} Branch */
/** @typedef {import("./band.js").Band} Band */
/** @typedef {import("./trace.js").Stack} Stack */

/**
 * @typedef {object} Lane
 * @property {"calls" | "samples" | "states" | "waits" | "marks" | "core"} kind
 * @property {Band} band
 * @property {number} y From the top of its track.
 * @property {number} height
 */

/**
 * @typedef {object} Track
 * @property {Branch} branch
 * @property {number} level From 1.
 * @property {number} position Among its siblings, from 1.
 * @property {number} siblings
 * @property {number} top
 * @property {number} height
 * @property {number} callsY Where its flame chart begins.
 * @property {Lane[]} lanes
 */

export const CALL_HEIGHT = 16;
export const CALL_PITCH = CALL_HEIGHT + 1;
/** The middle of a thread's lifeline, from the top of its track. */
export const LIFE_Y = 8;
export const MIN_TRACK_HEIGHT = 24;
// Below the labelled depths, this many thin lanes sketch the rest of a deep stack. They are spaced
// ever wider, as little time is spent in the deepest calls.
const SKETCH_LANES = 14;
// Above them, this many sketch the outer frames that nearly all of a thread's samples share.
const TRUNK_LANES = 3;
const SKETCH_HEIGHT = 2;
// The bounds of the labelled depths that a track starts with.
const FEWEST_DEPTHS = 3;
const MOST_DEPTHS = 24;

/**
 * @param {Stack} stack
 * @param {number} labelled How many levels there is room for, or Infinity.
 * @returns {[first: number, end: number]} The levels that get their full height.
 */
function fullLevels({ depths: { length }, trunk = 0, minor }, labelled) {
  const count = minor && labelled < Infinity ? 1 : labelled;
  // A sketch would save next to no room.
  if (length <= count + 2) return [0, length];
  const first = Math.max(0, Math.min(trunk - 1, length - count));
  return [first, first + count];
}

/**
 * @param {Stack} stack
 * @param {number} labelled
 * @returns {boolean}
 */
export function isSketched(stack, labelled) {
  const [first, end] = fullLevels(stack, labelled);
  return end - first < stack.depths.length;
}

/**
 * @param {Stack} stack
 * @param {number} labelled
 * @param {number} depth
 * @returns {boolean} Whether the call at that level lies elsewhere than when all levels are shown.
 */
export function isOutOfPlace(stack, labelled, depth) {
  const [first, end] = fullLevels(stack, labelled);
  return first > 0 || depth >= end;
}

/**
 * @param {Stack} stack
 * @param {number} labelled
 * @param {number} top
 * @returns {Lane[]}
 */
function callLanes(stack, labelled, top) {
  const [first, end] = fullLevels(stack, labelled);
  const rest = stack.depths.length - end;
  const [outer, inner] = [Math.min(first, TRUNK_LANES), Math.min(rest, SKETCH_LANES)];
  const kind = stack.sampled ? "samples" : "calls";
  /** @type {Lane[]} */
  const lanes = [];
  let y = top;
  /** @type {(depth: number, height: number, pitch: number) => void} */
  const add = (depth, height, pitch) => {
    lanes.push({ kind, band: stack.depths[depth], y, height });
    y += pitch;
  };
  for (let at = 0; at < outer; at++) add(at, SKETCH_HEIGHT, SKETCH_HEIGHT);
  for (let at = first; at < end; at++) add(at, CALL_HEIGHT, CALL_PITCH);
  for (let at = 0; at < inner; at++)
    add(end + at + Math.floor((rest - inner) * (at / inner) ** 3), SKETCH_HEIGHT, SKETCH_HEIGHT);
  return lanes;
}

/**
 * @param {Branch} branch
 * @param {number} labelled How many depths get their full height.
 * @returns {{lanes: Lane[], callsY: number, height: number}}
 */
function layOutLanes({ thread, stack, core }, labelled) {
  /** @type {Lane[]} */
  const lanes = [];
  let y = thread ? LIFE_Y + 5 : 4;
  /** @type {(kind: Lane["kind"], band: Band | undefined, height: number) => void} */
  const stackUp = (kind, band, height) => {
    if (!band) return;
    lanes.push({ kind, band, y, height });
    y += height + 1;
  };
  if (thread?.blocked)
    lanes.push({ kind: "states", band: thread.blocked, y: LIFE_Y - 1, height: 2 });
  if (thread?.active) lanes.push({ kind: "states", band: thread.active, y: LIFE_Y - 3, height: 6 });
  stackUp("core", core?.running, CALL_HEIGHT);
  stackUp("marks", thread?.marks, 6);
  stackUp("waits", thread?.waits, 14);
  if (stack) lanes.push(...callLanes(stack, labelled, y));
  const bottom = Math.max(0, ...lanes.map((lane) => lane.y + lane.height));
  const below = core ? 4 : thread?.faulted ? CALL_PITCH + 5 : 6;
  return { lanes, callsY: y, height: Math.max(MIN_TRACK_HEIGHT, bottom + below) };
}

export class Layout {
  /** @type {Track[]} */
  tracks = [];
  height = 0;
  /**
   * The track of each thread or core; for a hidden thread, that of its closed ancestor.
   * @type {Map<object | undefined, Track>}
   */
  trackOf = new Map();

  /**
   * @param {import("./trace.js").Trace} trace
   * @param {number} room The height that the tracks should fill at first.
   */
  constructor(trace, room) {
    this.threadRoots = threadHierarchy(trace);
    this.coreRoots = coreHierarchy(trace);
    this.threadBranches = Array.from(walk(this.threadRoots), ({ branch }) => branch);
    this.labelledDepths = FEWEST_DEPTHS;
    while (this.labelledDepths < MOST_DEPTHS && this.#fits(this.labelledDepths + 1, room))
      this.labelledDepths++;
  }

  /**
   * @param {number} labelled
   * @param {number} room
   * @returns {boolean}
   */
  #fits(labelled, room) {
    let height = 0;
    return this.threadBranches.every((branch) => {
      height += layOutLanes(branch, labelled).height;
      return !branch.stack || height <= room;
    });
  }

  /** @param {Pick<import("./state.js").State, "group" | "closed" | "deep">} state */
  update({ group, closed, deep }) {
    const [closedIds, deepIds] = [new Set(closed), new Set(deep)];
    const roots = group === "cores" ? this.coreRoots : this.threadRoots;
    this.tracks = [];
    this.height = 0;
    this.trackOf.clear();
    for (const place of walk(roots, closedIds)) {
      const { branch } = place;
      const lanes = layOutLanes(branch, deepIds.has(branch.id) ? Infinity : this.labelledDepths);
      const track = { ...place, ...lanes, top: this.height };
      this.tracks.push(track);
      this.height += track.height;
      const hidden = closedIds.has(branch.id) ? [...walk(branch.children)] : [];
      for (const { branch: owner } of [place, ...hidden])
        this.trackOf.set(owner.thread ?? owner.core, track);
    }
    this.trackOf.delete(undefined);
  }

  /**
   * @param {number} top
   * @param {number} bottom
   * @returns {Track[]}
   */
  between(top, bottom) {
    const { tracks } = this;
    const first = firstWhere(tracks.length, (at) => tracks[at].top + tracks[at].height > top);
    const last = firstWhere(tracks.length, (at) => tracks[at].top > bottom);
    return tracks.slice(first, last);
  }
}
