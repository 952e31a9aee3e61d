// SPDX-License-Identifier: MIT
// The table's list of functions.

import { longestCell, nameButton, nameCell, shareCell } from "./cells.js";
import { swatch } from "./details.js";
import { make } from "./dom.js";
import { baseName, counted, formatCount, formatDuration } from "./format.js";
import { longestCall } from "./items.js";
import { fullName, sourceOf } from "./names.js";
import { emptySum, isWhole, mutedCalls, sumByFunction } from "./totals.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./totals.js").Sum} Sum */

/**
 * @param {Page} page
 * @param {number} fn
 * @param {...HTMLElement} marks
 * @returns {HTMLElement}
 */
function functionCell(page, fn, ...marks) {
  const { trace, colors } = page;
  const source = sourceOf(trace, fn);
  return nameCell(
    swatch(colors.plainFunctions[fn]),
    ...marks,
    nameButton(page, `fn${fn}`, trace.tables.functions.name[fn], fullName(trace, fn)),
    make("span", { class: "note", title: source }, baseName(source)),
  );
}

/**
 * @param {Page} page
 * @param {number} fn
 * @param {Sum & {muted: number}} sum
 * @param {number} all
 * @returns {HTMLElement[]}
 */
function callCells(page, fn, { calls, total, self, max, maxNode, muted }, all) {
  const { trace, store, totals } = page;
  const title = `--light only counted ${counted(muted, "call")}; times are of the others`;
  const marks = muted ? [make("span", { class: "tag", title }, "muted")] : [];
  // When muted calls were made is not known, so a time range can count only the others.
  const count = isWhole(trace, store.state.range)
    ? formatCount(calls + muted)
    : `${muted ? "≥ " : ""}${formatCount(calls)}`;
  const unknown = () => make("td", {}, "–");
  /** @type {(ns: number) => HTMLElement} */
  const time = (ns) =>
    muted && !calls && !total ? unknown() : shareCell(formatDuration(ns), ns, "ns", all);
  const find = () => {
    const span = totals.maxSpan.get(maxNode);
    return span === undefined ? longestCall(trace, maxNode) : `span${span}`;
  };
  return [
    functionCell(page, fn, ...marks),
    make("td", {}, count),
    time(total),
    time(self),
    max < 0
      ? unknown()
      : longestCell(page, `fn${fn}`, { text: formatDuration(max), ns: max, find }),
  ];
}

/**
 * @param {Page} page
 * @param {number} fn
 * @param {Sum} sum
 * @param {number} all
 * @returns {HTMLElement[]}
 */
function sampleCells(page, fn, { total, self }, all) {
  const counts = [total, self].map((count) => shareCell(formatCount(count), count, "samples", all));
  return [functionCell(page, fn), ...counts];
}

/**
 * @param {import("./trace.js").Trace} trace
 * @param {boolean} sampled
 * @returns {string}
 */
function explainEmpty({ tables, selection }, sampled) {
  if (sampled) return "No samples here.";
  if (tables.nodes.length || selection || tables.filters.length) return "No calls here.";
  return (
    "No calls here. A program’s calls are recorded if it is built with -finstrument-functions; " +
    "record --sample shows where any program spends its time."
  );
}

/**
 * @param {Page} page
 * @returns {import("./table.js").Sheet}
 */
export function functionSheet(page) {
  const { trace, store, totals } = page;
  const sampled = totals.measure === "samples";
  const sums = sumByFunction(totals);
  const mutedOf = sampled ? new Map() : mutedCalls(trace, store.state);
  for (const fn of mutedOf.keys()) if (!sums.has(fn)) sums.set(fn, emptySum());
  const all = [...sums.values()].reduce((sum, { self }) => sum + self, 0);
  const whole = isWhole(trace, store.state.range);
  return {
    columns: sampled
      ? { name: "Function", total: "Samples", self: "Self" }
      : { name: "Function", calls: "Calls", total: "Total", self: "Self", max: "Max" },
    entries: Array.from(sums, ([fn, sum]) => {
      const muted = mutedOf.get(fn) ?? 0;
      return {
        name: trace.tables.functions.name[fn],
        values: { ...sum, calls: sum.calls + (whole ? muted : 0) },
        fits: (/** @type {import("./search.js").Matches} */ { functions }) => functions.has(fn),
        cells: () => (sampled ? sampleCells : callCells)(page, fn, { ...sum, muted }, all),
      };
    }).sort((a, b) => b.values.self - a.values.self),
    noun: "function",
    empty: explainEmpty(trace, sampled),
  };
}
