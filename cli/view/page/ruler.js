// SPDX-License-Identifier: MIT
// Above the tracks: an overview of the whole trace, the time axis, and the selected range.

import { css } from "./colors.js";
import { byId, freshCanvas, onDrag } from "./dom.js";
import { formatDuration, formatTime } from "./format.js";
import { Scale, fitView, panned } from "./viewport.js";

/** @typedef {import("./main.js").Page} Page */

const OVERVIEW_HEIGHT = 26;
const AXIS_HEIGHT = 22;
const OVERVIEW_BINS = 400;

/**
 * @param {import("./trace.js").Trace} trace
 * @returns {Float64Array} How much begins in each part of the trace, from 0 to 1.
 */
function activity(trace) {
  const { spans } = trace.tables;
  const bins = new Float64Array(OVERVIEW_BINS);
  const perNs = OVERVIEW_BINS / (trace.end - trace.start);
  for (let span = 0; span < spans.length; span++)
    bins[Math.floor((spans.start[span] - trace.start) * perNs)] += spans.merged[span] || 1;
  const most = Math.max(1, ...bins);
  return bins.map((count) => Math.sqrt(count / most));
}

/**
 * @param {Page} page
 * @param {Float64Array} bins
 * @param {number} width
 */
function drawOverview({ trace, store, colors }, bins, width) {
  const context = freshCanvas(byId("overview"), width, OVERVIEW_HEIGHT);
  const scale = new Scale([trace.start, trace.end], width);
  const [left, right] = store.state.view.map((time) => scale.x(time));
  const shape = new Path2D();
  shape.moveTo(0, OVERVIEW_HEIGHT);
  bins.forEach((level, bin) => {
    for (const edge of [bin, bin + 1])
      shape.lineTo((edge * width) / bins.length, OVERVIEW_HEIGHT - level * (OVERVIEW_HEIGHT - 5));
  });
  shape.lineTo(width, OVERVIEW_HEIGHT);
  context.fillStyle = css(colors.life);
  context.fill(shape);
  if (right - left >= width - 0.5) return;
  const frame = new Path2D();
  frame.roundRect(left, 1, Math.max(right - left, 2), OVERVIEW_HEIGHT - 2, 2);
  context.fillStyle = context.strokeStyle = css(colors.accent);
  context.globalAlpha = 0.22;
  context.fill(frame);
  context.globalAlpha = 1;
  context.lineWidth = 1.5;
  context.stroke(frame);
}

/**
 * @param {Page} page
 * @param {Scale} scale
 */
function drawAxis({ colors }, scale) {
  const context = freshCanvas(byId("axis"), scale.width, AXIS_HEIGHT);
  const { step, times } = scale.ticks();
  context.font = colors.font;
  for (const time of times) {
    const x = Math.round(scale.x(time));
    const label = formatTime(time, step, scale.to);
    context.fillStyle = css(colors.life);
    context.fillRect(x, 6, 1, AXIS_HEIGHT);
    context.fillStyle = css(colors.muted);
    if (x + 5 + context.measureText(label).width < scale.width) context.fillText(label, x + 5, 13);
  }
}

/**
 * @param {Scale} scale
 * @param {number[]} range
 */
function showRange(scale, range) {
  const shade = byId("range");
  const [left, right] = range.map((time) => Math.min(Math.max(scale.x(time), 0), scale.width));
  shade.hidden = !(range[1] > scale.from && range[0] < scale.to);
  if (shade.hidden) return;
  shade.style.marginLeft = `${left}px`;
  shade.style.width = `${right - left}px`;
  shade.dataset.length = formatDuration(range[1] - range[0]);
}

/**
 * The drag that selects a range. The totals follow only at its end, as they may take a while.
 * @param {Page} page
 * @param {PointerEvent} press
 * @returns {{move: (dx: number) => void, end: () => void}}
 */
export function dragRange({ store }, press) {
  const scale = new Scale(store.state.view, byId("chart").clientWidth);
  /** @type {number[]} */
  let range = [];
  return {
    move(dx) {
      range = [press.offsetX, Math.min(Math.max(press.offsetX + dx, 0), scale.width)]
        .map((x) => Math.round(scale.time(x)))
        .sort((a, b) => a - b);
      showRange(scale, range);
    },
    end: () => store.set({ range: range[0] < range[1] ? range : [] }),
  };
}

/** @param {Page} page */
export function startRuler(page) {
  const { trace, store } = page;
  const bins = activity(trace);
  const width = () => Math.max(1, byId("chart").clientWidth);

  store.watch(["view", "range", "theme"], () => {
    const scale = new Scale(store.state.view, width());
    drawOverview(page, bins, scale.width);
    drawAxis(page, scale);
    showRange(scale, store.state.range);
  });
  onDrag(byId("axis"), (press) => dragRange(page, press));
  // A drag that starts on the view's frame moves it, and one that starts elsewhere draws it anew.
  onDrag(byId("overview"), ({ offsetX }) => {
    const scale = new Scale([trace.start, trace.end], width());
    const { view } = store.state;
    const [left, right] = view.map((time) => scale.x(time));
    const onFrame = right - left < scale.width - 0.5 && offsetX > left - 4 && offsetX < right + 4;
    /** @type {(dx: number) => number[]} */
    const moved = (dx) => panned(trace, view, dx / (right - left));
    /** @type {(dx: number) => number[]} */
    const drawn = (dx) => [Math.min(0, dx), Math.max(0, dx)].map((x) => scale.time(offsetX + x));
    return {
      move: (dx) => store.set({ view: onFrame ? moved(dx) : fitView(trace, drawn(dx)) }),
      end: (dragged) => dragged || store.set({ view: moved(offsetX - (left + right) / 2) }),
    };
  });
}
