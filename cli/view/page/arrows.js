// SPDX-License-Identifier: MIT
// Draws the arrows between tracks, thinned out where there are too many to read.

import { css } from "./colors.js";
import { parseItem } from "./items.js";
import { LinkKind } from "./tables.js";
import { LIFE_Y } from "./tracks.js";

/**
 * @typedef {object} Line
 * @property {number} id Of its arrow.
 * @property {number} kind
 * @property {number} x0
 * @property {number} y0
 * @property {number} x1
 * @property {number} y1
 */

// More arrows of one kind than this hide the calls under them.
const MAX_LINES = 150;
// With more than this in sight, an arrow that leaves the window is cut short.
const MAX_LONG_LINES = 24;
const STUB_LENGTH = 16;
const HEAD_LENGTH = 6;
/** By LinkKind, so that colour is not all that tells the kinds apart. */
const DASHES = [[4, 2.5], [], []];

/**
 * @param {import("./main.js").Page} page
 * @param {import("./viewport.js").Scale} scale
 * @param {number} height
 * @returns {Line[]} The arrows that have an end in sight.
 */
function linesInSight({ trace, store, layout }, scale, height) {
  const { group, scroll } = store.state;
  const byCore = group === "cores";
  const offset = (byCore ? LIFE_Y + 4 : LIFE_Y) - scroll;
  /** @type {Line[]} */
  const lines = [];
  for (let id = 0; id < trace.arrows.length; id++) {
    const arrow = trace.arrows[id];
    const received = arrow.received || arrow.sent;
    if (arrow.sent > scale.to || received < scale.from) continue;
    const from = layout.trackOf.get(byCore ? arrow.fromCore : arrow.from);
    const to = layout.trackOf.get(byCore ? arrow.toCore : arrow.to);
    if (!from || !to || from === to) continue;
    const y0 = from.top + offset;
    const y1 = to.top + offset;
    if ((y0 >= 0 && y0 <= height) || (y1 >= 0 && y1 <= height))
      lines.push({ id, kind: arrow.kind, x0: scale.x(arrow.sent), y0, x1: scale.x(received), y1 });
  }
  return lines;
}

/**
 * The choice goes by a hash of the arrow, so that panning keeps it.
 * @param {Line[]} lines
 * @returns {Line[]}
 */
function thinOut(lines) {
  if (lines.length <= MAX_LINES) return lines;
  const bits = Math.ceil(Math.log2(lines.length / MAX_LINES));
  return lines.filter(({ id }) => Math.imul(id, 0x9e3779b1) >>> (32 - bits) === 0);
}

/**
 * @param {Line} line
 * @param {number} height
 * @returns {Line}
 */
function cutShort(line, height) {
  const { x0, y0, x1, y1 } = line;
  const part = Math.min(1, STUB_LENGTH / Math.hypot(x1 - x0, y1 - y0));
  const [dx, dy] = [(x1 - x0) * part, (y1 - y0) * part];
  if (y0 < 0 || y0 > height) return { ...line, x0: x1 - dx, y0: y1 - dy };
  return y1 < 0 || y1 > height ? { ...line, x1: x0 + dx, y1: y0 + dy } : line;
}

/**
 * @param {Line} line
 * @param {number} width
 * @returns {Line} Ending just off the sides: dashing a line of a million pixels takes seconds.
 */
function clipSides(line, width) {
  const { x0, y0, x1, y1 } = line;
  if (x1 <= x0) return line;
  const [left, right] = [Math.max(x0, -STUB_LENGTH), Math.min(x1, width + STUB_LENGTH)];
  const slope = (y1 - y0) / (x1 - x0);
  return {
    ...line,
    x0: left,
    y0: y0 + (left - x0) * slope,
    x1: right,
    y1: y0 + (right - x0) * slope,
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Line} line
 * @param {import("./colors.js").Colors} colors
 */
function drawLine(context, { kind, x0, y0, x1, y1 }, colors) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  const [dx, dy] = [((x1 - x0) / length) * HEAD_LENGTH, ((y1 - y0) / length) * HEAD_LENGTH];
  context.beginPath();
  context.moveTo(x0, y0);
  context.lineTo(x1 - dx, y1 - dy);
  // A rim in the background's colour keeps the line visible over any call.
  context.setLineDash(DASHES[kind]);
  context.strokeStyle = `${css(colors.surface)}80`;
  context.lineWidth += 1.5;
  context.stroke();
  context.strokeStyle = context.fillStyle = css(colors.arrows[kind]);
  context.lineWidth -= 1.5;
  context.stroke();
  context.beginPath();
  context.moveTo(x1, y1);
  context.lineTo(x1 - dx + dy / 2, y1 - dy - dx / 2);
  context.lineTo(x1 - dx - dy / 2, y1 - dy + dx / 2);
  context.fill();
  if (kind === LinkKind.CREATION) {
    context.beginPath();
    context.arc(x0, y0, 2.5, 0, 2 * Math.PI);
    context.fill();
  }
}

/**
 * @param {import("./main.js").Page} page
 * @param {CanvasRenderingContext2D} context
 * @param {import("./viewport.js").Scale} scale
 * @param {number} height
 * @returns {{lines: Line[], inSight: number}} Those drawn, and how many there were to draw.
 */
export function drawArrows(page, context, scale, height) {
  const all = page.store.state.arrows ? linesInSight(page, scale, height) : [];
  const item = parseItem(page.trace, page.store.state.item);
  /** @type {(line: Line) => boolean} */
  const isPicked = ({ id }) => item?.type === "arrow" && item.id === id;
  const found = page.matches.arrows;
  /** @type {Line[]} */
  const lines = [];
  let inSight = 0;
  context.save();
  for (const kind of Object.values(LinkKind)) {
    // While a search finds some messages, the others make way.
    const ofKind = all.filter(
      (line) =>
        line.kind === kind &&
        (kind !== LinkKind.MESSAGE || !found.size || found.has(line.id) || isPicked(line)),
    );
    inSight += ofKind.length;
    const crowded = ofKind.length > MAX_LONG_LINES;
    for (const whole of new Set([...thinOut(ofKind), ...ofKind.filter(isPicked)])) {
      const picked = isPicked(whole);
      const line = clipSides(crowded && !picked ? cutShort(whole, height) : whole, scale.width);
      context.globalAlpha = crowded && !picked ? 0.75 : 1;
      context.lineWidth = picked || (found.has(whole.id) && !crowded) ? 2.5 : crowded ? 1 : 1.25;
      drawLine(context, line, page.colors);
      lines.push(line);
    }
  }
  context.restore();
  return { lines, inSight };
}

/**
 * @param {Line[]} lines
 * @param {number} x
 * @param {number} y
 * @returns {Line | undefined}
 */
export function lineAt(lines, x, y) {
  return lines.find(({ x0, y0, x1, y1 }) => {
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.min(1, Math.max(0, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy)));
    return Math.hypot(x0 + along * dx - x, y0 + along * dy - y) <= 2.5;
  });
}
