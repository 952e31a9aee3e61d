// SPDX-License-Identifier: MIT
// Paints bands of spans. Wide spans become boxes. The rest, which may be a million, are summed
// into one line of pixels for each band, so the canvas's work follows its size alone.

import { LOUD } from "./colors.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./tracks.js").Lane} Lane */

const MIN_BOX_WIDTH = 6;
// A lone short span would otherwise be too faint to see.
const MIN_ALPHA = 0.4;

export class Painter {
  #lines = document.createElement("canvas");
  #image = new ImageData(1, 1);
  /** For each pixel of a line: its coverage, then red, green and blue weighted by coverage. */
  #sums = new Float32Array(0);
  #loud = new Int32Array(0);

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {import("./viewport.js").Scale} scale
   * @param {{lane: Lane, y: number, colorOf: (span: number) => number}[]} jobs
   * @returns {{lane: Lane, span: number, box: Box, color: number}[]} The wide spans, unpainted.
   */
  paint(context, scale, jobs) {
    const columns = Math.max(1, Math.round(scale.width * devicePixelRatio));
    const lines = this.#reserve(columns, jobs.length);
    const wide = jobs.flatMap(({ lane, y, colorOf }, line) => {
      const spans = this.#sumNarrowSpans(lane.band, scale, colorOf);
      this.#writeLine(line);
      return spans.map((span) => ({
        lane,
        span,
        box: spanBox(lane.band.spans, span, scale, y, lane.height),
        color: colorOf(span),
      }));
    });
    lines.putImageData(this.#image, 0, 0, 0, 0, columns, jobs.length);
    context.imageSmoothingEnabled = false;
    jobs.forEach(({ lane, y }, line) =>
      context.drawImage(this.#lines, 0, line, columns, 1, 0, y, scale.width, lane.height),
    );
    return wide;
  }

  /**
   * @param {number} width
   * @param {number} height
   * @returns {CanvasRenderingContext2D}
   */
  #reserve(width, height) {
    if (this.#image.width !== width || this.#image.height < height || !this.#sums.length) {
      this.#image = new ImageData(width, height + 32);
      Object.assign(this.#lines, { width, height: this.#image.height });
      this.#sums = new Float32Array(4 * width);
      this.#loud = new Int32Array(width);
    }
    return /** @type {CanvasRenderingContext2D} */ (this.#lines.getContext("2d"));
  }

  /**
   * @param {import("./band.js").Band} band
   * @param {import("./viewport.js").Scale} scale
   * @param {(span: number) => number} colorOf
   * @returns {number[]} The other spans.
   */
  #sumNarrowSpans(band, scale, colorOf) {
    const { start, duration, merged, value } = band.spans;
    const sums = this.#sums.fill(0);
    const loud = this.#loud.fill(0);
    const perNs = loud.length / (scale.to - scale.from);
    const wideNs = MIN_BOX_WIDTH / scale.perNs;
    const spans = band.between(scale.from, scale.to);
    const wide = [];

    for (let at = 0; at < spans.length; at++) {
      const span = spans[at];
      if (duration[span] >= wideNs) {
        wide.push(span);
        continue;
      }
      const left = (start[span] - scale.from) * perNs;
      const right = Math.min(left + duration[span] * perNs + 1e-4, loud.length);
      const density = merged[span] && value[span] ? value[span] / duration[span] : 1;
      const color = colorOf(span);
      for (let pixel = Math.max(0, Math.floor(left)); pixel < right; pixel++) {
        const cover = (Math.min(right, pixel + 1) - Math.max(left, pixel)) * density;
        sums[4 * pixel] += cover;
        sums[4 * pixel + 1] += cover * ((color >> 16) & 255);
        sums[4 * pixel + 2] += cover * ((color >> 8) & 255);
        sums[4 * pixel + 3] += cover * (color & 255);
        if (color >= LOUD) loud[pixel] = color;
      }
    }
    return wide;
  }

  /** @param {number} line */
  #writeLine(line) {
    const sums = this.#sums;
    const loud = this.#loud;
    const out = this.#image.data.subarray(line * sums.length, (line + 1) * sums.length).fill(0);
    for (let at = 0; at < sums.length; at += 4) {
      const cover = sums[at];
      const color = loud[at / 4];
      if (!cover) continue;
      out[at] = color ? (color >> 16) & 255 : sums[at + 1] / cover;
      out[at + 1] = color ? (color >> 8) & 255 : sums[at + 2] / cover;
      out[at + 2] = color ? color & 255 : sums[at + 3] / cover;
      out[at + 3] = color ? 255 : 255 * alphaFor(cover);
    }
  }
}

/**
 * @param {number} density The fraction of the time that was busy.
 * @returns {number}
 */
export function alphaFor(density) {
  return MIN_ALPHA + (1 - MIN_ALPHA) * Math.min(density, 1);
}

/**
 * @param {import("./band.js").Spans} spans
 * @param {number} span
 * @param {import("./viewport.js").Scale} scale
 * @param {number} y
 * @param {number} height
 * @returns {Box} On whole pixels of the screen, less one to part it from the next.
 */
function spanBox({ start, duration }, span, scale, y, height) {
  const [left, right] = [start[span], start[span] + duration[span]].map((time) =>
    Math.round(scale.nearX(time) * devicePixelRatio),
  );
  const parting = height > 8 ? Math.min(1, (right - left) / 12) : 0;
  return {
    x: left / devicePixelRatio,
    y,
    width: Math.max(0, right - left - parting) / devicePixelRatio,
    height,
  };
}
