// SPDX-License-Identifier: MIT
// The arithmetic of zooming and panning. A view is the times at the timeline's two edges.

/** @typedef {{start: number, end: number}} Extent */

// Times are whole nanoseconds, so there is nothing to see in less.
const MIN_VIEW_NS = 20;

/**
 * @param {Extent} trace
 * @param {number[]} view
 * @returns {number[]} The nearest view that lies within the trace.
 */
export function fitView({ start, end }, [from, to]) {
  const length = Math.min(Math.max(to - from, MIN_VIEW_NS), end - start);
  const left = Math.min(Math.max(from, start), end - length);
  return [left, left + length];
}

/**
 * @param {Extent} trace
 * @param {number[]} view
 * @param {number} factor Above 1 zooms out.
 * @param {number} anchor The fraction of the width that stays in place.
 * @returns {number[]}
 */
export function zoomed(trace, [from, to], factor, anchor) {
  const length = Math.max((to - from) * factor, MIN_VIEW_NS);
  const left = from + (to - from - length) * anchor;
  return fitView(trace, [left, left + length]);
}

/**
 * @param {Extent} trace
 * @param {number[]} view
 * @param {number} widths
 * @returns {number[]}
 */
export function panned(trace, [from, to], widths) {
  const shift = (to - from) * widths;
  return fitView(trace, [from + shift, to + shift]);
}

/** Times to pixels and back. */
export class Scale {
  /**
   * @param {number[]} view
   * @param {number} width
   */
  constructor([from, to], width) {
    this.from = from;
    this.to = to;
    this.width = width;
    this.perNs = width / (to - from);
  }

  /**
   * @param {number} time
   * @returns {number}
   */
  x(time) {
    return (time - this.from) * this.perNs;
  }

  /**
   * @param {number} time
   * @returns {number} As x(), but only just off the edges: a canvas draws huge shapes badly.
   */
  nearX(time) {
    return Math.min(Math.max(this.x(time), -8), this.width + 8);
  }

  /**
   * @param {number} x
   * @returns {number}
   */
  time(x) {
    return this.from + x / this.perNs;
  }

  /** @returns {{step: number, times: number[]}} Round times, far enough apart for labels. */
  ticks() {
    const least = Math.max(1, 110 / this.perNs);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
    const first = Math.ceil(this.from / step);
    const length = Math.min(Math.floor(this.to / step) - first + 1, this.width);
    return { step, times: Array.from({ length }, (_, i) => (first + i) * step) };
  }
}
