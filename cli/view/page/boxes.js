// SPDX-License-Identifier: MIT
// Labelled boxes and their textures, as the timeline and the flame graph draw them.

import { css } from "./colors.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const LABEL_PADDING = 4;
export const MIN_LABEL_WIDTH = 26;
const MIN_LABEL_HEIGHT = 11;
const MIN_ROUNDED_WIDTH = 8;
// No glyph is narrower, so longer text need not be measured.
const MIN_GLYPH_WIDTH = 2;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {number} color
 */
export function fillBox(context, { x, y, width, height }, color) {
  context.fillStyle = css(color);
  if (width < MIN_ROUNDED_WIDTH || height < MIN_LABEL_HEIGHT) {
    context.fillRect(x, y, width, height);
    return;
  }
  context.beginPath();
  context.roundRect(x, y, width, height, 2.5);
  context.fill();
}

/**
 * @param {Box} box
 * @returns {boolean}
 */
export function hasRoomForLabel({ width, height }) {
  return width >= MIN_LABEL_WIDTH && height >= MIN_LABEL_HEIGHT;
}

/**
 * Writes as much of the text as fits, then the note if that fits whole.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {string} ink
 * @param {string} text
 * @param {string} [note]
 */
export function labelBox(context, { x, y, width, height }, ink, text, note = "") {
  if (!hasRoomForLabel({ x, y, width, height })) return;
  const left = Math.max(x, 0) + LABEL_PADDING;
  const room = x + width - LABEL_PADDING / 2 - left;
  const middle = y + height / 2 + 0.5;
  let shown = text.slice(0, Math.max(0, room / MIN_GLYPH_WIDTH));
  let used = context.measureText(shown).width;
  for (let length = shown.length; used > room; used = context.measureText(shown).width) {
    length = Math.min(length - 1, Math.floor((length * room) / used));
    if (!(length >= 2)) return;
    shown = `${text.slice(0, length)}…`;
  }
  context.fillStyle = ink;
  context.fillText(shown, left, middle);
  if (note && used + 8 + context.measureText(note).width < room) {
    context.globalAlpha = 0.72;
    context.fillText(note, left + used + 6, middle);
    context.globalAlpha = 1;
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {number} color
 * @param {number} alpha
 */
export function hatchBox(context, { x, y, width, height }, color, alpha) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, height);
  context.clip();
  context.beginPath();
  for (let left = x - height; left < x + width; left += 7) {
    context.moveTo(left, y + height);
    context.lineTo(left + height, y);
  }
  Object.assign(context, { strokeStyle: css(color), globalAlpha: alpha, lineWidth: 1.5 });
  context.stroke();
  context.restore();
}
