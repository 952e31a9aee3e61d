// SPDX-License-Identifier: MIT
// Draws the visible tracks of the timeline, and finds the item under a point.

import { drawArrows, lineAt } from "./arrows.js";
import { fillBox, hasRoomForLabel, hatchBox, labelBox } from "./boxes.js";
import { LOUD, css } from "./colors.js";
import { byId, freshCanvas } from "./dom.js";
import { counted, formatCount } from "./format.js";
import { callOf, parseItem, placeOf } from "./items.js";
import { formatLength, waitName } from "./names.js";
import { Painter, alphaFor } from "./painter.js";
import { findCrowds } from "./samples.js";
import { SPAN_INHERITED } from "./tables.js";
import { CALL_HEIGHT, CALL_PITCH, LIFE_Y } from "./tracks.js";
import { Scale } from "./viewport.js";

/** @typedef {import("./tracks.js").Track} Track */
/** @typedef {import("./tracks.js").Lane} Lane */
/** @typedef {import("./boxes.js").Box} Box */

// How far from a narrow span the pointer may be, in pixels.
const REACH = 3;
const RUN_NOUNS = { calls: "call", states: "switch", waits: "wait", marks: "event", core: "turn" };

/**
 * @param {import("./trace.js").Trace} trace
 * @param {number} cause
 * @returns {string} The object's own name where that says enough, as room is short.
 */
function waitLabel(trace, cause) {
  const { kind, name } = trace.tables.causes;
  return kind[cause] !== "join" && name[cause] ? name[cause] : waitName(trace, cause);
}

/**
 * @param {import("./trace.js").Trace} trace
 * @param {number} span
 * @returns {string} What follows a call's name, as in `replay`.
 */
function valuesLabel({ tables: { values }, valuesOf }, span) {
  const row = valuesOf.get(`span${span}`);
  if (row === undefined) return "";
  return `(${values.arguments[row]})${values.result[row] && ` = ${values.result[row]}`}`;
}

export class Chart {
  #painter = new Painter();
  /** @type {import("./arrows.js").Line[]} */
  #lines = [];

  /** @param {import("./main.js").Page} page */
  constructor(page) {
    this.page = page;
    this.canvas = byId("chart");
    this.context = freshCanvas(this.canvas, 1, 1);
    this.scale = new Scale(page.store.state.view, 1);
  }

  draw() {
    const { store, layout, colors } = this.page;
    const { view, scroll } = store.state;
    const height = byId("tracks").clientHeight;
    const scale = (this.scale = new Scale(view, Math.max(1, this.canvas.clientWidth)));
    const context = freshCanvas(this.canvas, scale.width, height);
    const tracks = layout.between(scroll, scroll + height);

    context.font = colors.font;
    context.fillStyle = css(colors.grid);
    for (const time of scale.ticks().times)
      context.fillRect(Math.round(scale.x(time)), 0, 1, height);
    for (const track of tracks) this.#drawLifetime(track, track.top - scroll);
    this.#drawLanes(tracks, scroll, height);
    for (const track of tracks) {
      this.#drawGaps(track, track.top - scroll);
      this.#drawCrash(track, track.top - scroll);
    }
    const { lines, inSight } = drawArrows(this.page, context, scale, height);
    this.#lines = lines;
    byId("thinned").textContent =
      lines.length < inSight
        ? `${formatCount(lines.length)} of ${formatCount(inSight)} arrows drawn; zoom in for all`
        : "";
    this.#outlineItem(tracks, scroll);
  }

  /**
   * @param {number} x
   * @param {number} y From the top of the canvas.
   * @returns {string} An item, or "".
   */
  itemAt(x, y) {
    const line = lineAt(this.#lines, x, y);
    if (line) return `arrow${line.id}`;
    const absolute = y + this.page.store.state.scroll;
    const [track] = this.page.layout.between(absolute, absolute);
    if (!track) return "";
    const within = absolute - track.top;
    const time = this.scale.time(x);
    const { thread } = track.branch;
    const lanes = track.lanes.filter((lane) =>
      lane.kind === "states"
        ? within < LIFE_Y + 4
        : within >= lane.y && within < lane.y + lane.height + 1,
    );
    for (const tolerance of [0, REACH / this.scale.perNs]) {
      for (const band of [thread?.gaps, ...lanes.map((lane) => lane.band)]) {
        const span = band?.nearest(time, tolerance);
        if (span !== undefined) return `span${span}`;
      }
    }
    const alive = thread && time >= thread.from && time <= thread.to;
    return alive && within < LIFE_Y + 4 ? `thread${thread.id}` : "";
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {number} y
   * @param {number} height
   * @returns {Box} At least a pixel wide.
   */
  #box(from, to, y, height) {
    const x = this.scale.nearX(from);
    return { x, y, width: Math.max(1, this.scale.nearX(to) - x), height };
  }

  /**
   * @param {Track} track
   * @param {number} top
   */
  #drawLifetime({ branch, height }, top) {
    const { colors } = this.page;
    const { thread, threads } = branch;
    fillBox(
      this.context,
      { x: 0, y: top + height - 1, width: this.scale.width, height: 1 },
      colors.grid,
    );
    if (!threads.length) return;
    const from = threads.reduce((least, other) => Math.min(least, other.from), Infinity);
    const to = threads.reduce((most, other) => Math.max(most, other.to), -Infinity);
    if (to < from) return;
    const thickness = thread?.active || thread?.blocked ? 2 : 4;
    const middle = thread ? LIFE_Y : height / 2;
    fillBox(
      this.context,
      this.#box(from, to, top + middle - thickness / 2, thickness),
      colors.life,
    );
  }

  /**
   * @param {Lane} lane
   * @returns {(span: number) => number}
   */
  #colorer({ kind }) {
    const { trace, colors, matches } = this.page;
    const { key } = trace.tables.spans;
    const { fn } = trace.tables.nodes;
    const { owner } = trace.tables.rows;
    if (kind === "calls") return (span) => colors.functions[fn[key[span]]];
    if (kind === "states") return (span) => colors.states[key[span]];
    if (kind === "core") return (span) => colors.threads[owner[trace.spanRow[span]]];
    if (kind === "samples") return (span) => colors.sampled[trace.tables.sampleNodes.fn[key[span]]];
    if (kind === "waits")
      return (span) => (matches.causes.has(key[span]) ? colors.found : colors.wait);
    return (span) => (matches.labels.has(key[span]) ? colors.found : colors.text + LOUD);
  }

  /**
   * @param {Track[]} tracks
   * @param {number} scroll
   * @param {number} height
   */
  #drawLanes(tracks, scroll, height) {
    const { merged } = this.page.trace.tables.spans;
    const jobs = tracks
      .flatMap(({ lanes, top }) => lanes.map((lane) => ({ lane, y: top + lane.y - scroll })))
      .filter(({ lane, y }) => y + lane.height > 0 && y < height)
      .map((job) => ({ ...job, colorOf: this.#colorer(job.lane) }));
    for (const { lane, span, box, color } of this.#painter.paint(this.context, this.scale, jobs)) {
      if (merged[span]) this.#drawRun(lane, span, box, color);
      else this.#drawSpan(lane, span, box, color);
    }
    for (const { lane, y } of jobs)
      if (lane.kind === "samples" && lane.height === CALL_HEIGHT) this.#labelCrowds(lane, y);
  }

  /**
   * @param {Lane} lane
   * @param {number} y
   */
  #labelCrowds({ band, height }, y) {
    const { trace, colors } = this.page;
    const { functions, sampleNodes } = trace.tables;
    const [outermost] = trace.stackOf(band.ids[0])?.depths ?? [band];
    for (const { node, from, to, mixed } of findCrowds(band, outermost, this.scale)) {
      const name = (mixed ? "mostly " : "") + functions.name[sampleNodes.fn[node]];
      labelBox(this.context, this.#box(from, to, y, height), css(colors.text), name, "sampled");
    }
  }

  /**
   * Merged spans are a comb, as opaque as they were busy, so that they never pass for one call.
   * @param {Lane} lane
   * @param {number} span
   * @param {Box} box
   * @param {number} color
   */
  #drawRun({ kind }, span, box, color) {
    const { context, page } = this;
    const { merged, value, duration } = page.trace.tables.spans;
    const alpha = alphaFor(value[span] / duration[span]);
    if (merged[span] === 1) {
      this.#drawSpan({ kind }, span, box, color);
    } else if (hasRoomForLabel(box)) {
      const label = kind === "samples" ? "samples" : counted(merged[span], RUN_NOUNS[kind]);
      const labelled = box.width > 8 * label.length;
      const teeth = labelled ? Math.max(box.x, 0) + context.measureText(label).width + 8 : box.x;
      context.globalAlpha = alpha * 0.4;
      fillBox(context, box, color);
      context.globalAlpha = alpha;
      for (let x = teeth; x < box.x + box.width; x += 3) context.fillRect(x, box.y, 1, box.height);
      context.globalAlpha = 1;
      if (labelled) labelBox(context, box, css(page.colors.text), label);
    } else {
      context.globalAlpha = alpha;
      fillBox(context, box, color);
      context.globalAlpha = 1;
    }
  }

  /**
   * @param {Pick<Lane, "kind">} lane
   * @param {number} span
   * @param {Box} box
   * @param {number} color
   */
  #drawSpan({ kind }, span, box, color) {
    const { trace, colors } = this.page;
    const { spans, nodes, sampleNodes, functions } = trace.tables;
    const inherited = spans.flags[span] & SPAN_INHERITED;
    fillBox(this.context, box, color);
    if (inherited) hatchBox(this.context, box, colors.surface, 0.45);
    if (!hasRoomForLabel(box)) return;
    const key = spans.key[span];
    let name = trace.threadOf(span).name;
    if (kind === "calls") name = functions.name[nodes.fn[key]] + valuesLabel(trace, span);
    else if (kind === "waits") name = waitLabel(trace, key);
    else if (kind === "samples") name = functions.name[sampleNodes.fn[key]];
    let note = formatLength(spans.duration[span], spans.flags[span]);
    if (kind === "samples") note = spans.merged[span] ? "" : counted(spans.value[span], "sample");
    labelBox(this.context, box, colors.inkOn(color), name, note);
  }

  /**
   * @param {Track} track
   * @param {number} top
   */
  #drawGaps({ branch, height }, top) {
    const { context, scale, page } = this;
    const { start, duration } = page.trace.tables.spans;
    let drawnTo = -Infinity;
    for (const span of branch.thread?.gaps?.between(scale.from, scale.to) ?? []) {
      const box = this.#box(start[span], start[span] + duration[span], top + 2, height - 5);
      if (box.x + box.width < drawnTo + 1) continue;
      drawnTo = box.x + box.width;
      context.globalAlpha = box.width > 4 ? 0.12 : 0.7;
      fillBox(context, box, page.colors.danger);
      context.globalAlpha = 1;
      // The lifeline turns red too, which shows even where the gap has no width.
      const x = Math.min(box.x, scale.width - 2);
      const width = Math.max(box.width, 2);
      fillBox(context, { x, y: top + LIFE_Y - 2, width, height: 4 }, page.colors.danger);
      if (box.width > 4) hatchBox(context, box, page.colors.danger, 0.3);
      if (box.width > 70) labelBox(context, box, css(page.colors.text), "events lost");
    }
  }

  /**
   * A line where a signal ended the thread, and a flag under the thread that faulted.
   * @param {Track} track
   * @param {number} top
   */
  #drawCrash({ branch: { thread }, height }, top) {
    const { context, scale } = this;
    const { colors } = this.page;
    if (!thread?.killedBy || thread.to < scale.from || thread.to > scale.to + 1) return;
    const x = scale.x(thread.to);
    fillBox(context, { x: x - 2, y: top, width: 2, height }, colors.danger);
    if (!thread.faulted) return;
    const label = `✕ ${thread.killedBy}`;
    const width = context.measureText(label).width + 10;
    const flag = {
      x: Math.max(0, x - width),
      y: top + height - CALL_PITCH - 4,
      width,
      height: CALL_HEIGHT,
    };
    fillBox(context, flag, colors.danger);
    labelBox(context, flag, colors.inkOn(colors.danger), label);
  }

  /**
   * @param {Track[]} tracks
   * @param {number} scroll
   */
  #outlineItem(tracks, scroll) {
    const { trace, store, colors } = this.page;
    const { type, id = 0 } = parseItem(trace, store.state.item) ?? {};
    const place = placeOf(trace, store.state.item);
    const call = callOf(trace, store.state.item);
    if (!place || (type !== "span" && type !== "object" && !call)) return;
    const home = call ? place.stack?.depths[place.depth ?? -1] : place.thread.waits;
    for (const track of tracks) {
      const lane = track.lanes.find(({ band }) =>
        type === "span" ? band.between(place.from, place.from).includes(id) : band === home,
      );
      if (!lane) continue;
      const box = this.#box(place.from, place.to, track.top + lane.y - scroll, lane.height);
      if (call && type !== "span") {
        // This call was merged into a run, and is known only as one of the longest.
        const fn = trace.tables.nodes.fn[call.node];
        const color = colors.functions[fn];
        fillBox(this.context, box, color);
        labelBox(this.context, box, colors.inkOn(color), trace.tables.functions.name[fn]);
      }
      Object.assign(this.context, { strokeStyle: css(colors.text), lineWidth: 2 });
      this.context.strokeRect(box.x - 0.5, box.y, box.width, box.height);
    }
  }
}
