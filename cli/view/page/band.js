// SPDX-License-Identifier: MIT
// Spans that are drawn on one line, and finding them by time.

/** @typedef {import("./tables.js").Tables["spans"]} Spans */

export class Band {
  /**
   * @param {Spans} spans
   * @param {Uint32Array} ids Rows of `spans`, in order of start. They may overlap.
   */
  constructor(spans, ids) {
    this.spans = spans;
    this.ids = ids;
    /** The latest end up to each position, which never falls and so can be searched. */
    this.reach = new Float64Array(ids.length);
    let reach = -Infinity;
    for (let at = 0; at < ids.length; at++) {
      reach = Math.max(reach, spans.start[ids[at]] + spans.duration[ids[at]]);
      this.reach[at] = reach;
    }
  }

  /**
   * @param {Band[]} bands At least one.
   * @returns {Band}
   */
  static join(bands) {
    if (bands.length === 1) return bands[0];
    const { spans } = bands[0];
    const ids = bands.flatMap((band) => Array.from(band.ids));
    ids.sort((a, b) => spans.start[a] - spans.start[b]);
    return new Band(spans, Uint32Array.from(ids));
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {Uint32Array} The spans that touch this time; where spans overlap, a few more.
   */
  between(from, to) {
    const { ids, reach, spans } = this;
    const first = firstWhere(ids.length, (at) => reach[at] >= from);
    const last = firstWhere(ids.length, (at) => spans.start[ids[at]] > to);
    return ids.subarray(first, last);
  }

  /**
   * @param {number} time
   * @param {number} tolerance
   * @returns {number | undefined} The span at this time, else the nearest within the tolerance.
   */
  nearest(time, tolerance) {
    const { start, duration } = this.spans;
    let best;
    let least = tolerance;
    for (const id of this.between(time - tolerance, time + tolerance)) {
      const distance = Math.max(0, start[id] - time, time - start[id] - duration[id]);
      if (distance <= least) [best, least] = [id, distance];
    }
    return best;
  }
}

/**
 * @param {number} length
 * @param {(index: number) => boolean} holds False up to some index, and true from there on.
 * @returns {number} That index, or `length`.
 */
export function firstWhere(length, holds) {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
