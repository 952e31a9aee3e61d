// SPDX-License-Identifier: MIT
// The table's list of the objects that threads waited on.

import { longestCell, nameButton, nameCell, shareCell } from "./cells.js";
import { make } from "./dom.js";
import { formatCount, formatDuration, formatShare } from "./format.js";
import { longestWait } from "./items.js";
import { formatLength, holderName } from "./names.js";
import { HoldsOf, SPAN_INHERITED } from "./tables.js";
import { isWhole, threadFilter } from "./totals.js";

/** @typedef {import("./trace.js").Trace} Trace */

/**
 * @typedef {object} Sum
 * @property {number} count
 * @property {number} total
 * @property {number} max
 * @property {number} flags Of the longest.
 * @property {number} span The longest, or -1 for the object's own.
 */

/**
 * @param {Trace} trace
 * @param {import("./totals.js").Scope} scope
 * @returns {{sums: Map<number, Sum>, partial: boolean}} By object. Within a part of the page, the
 *   waits that were merged cannot be told apart, and are left out.
 */
export function sumWaits(trace, scope) {
  const { objects, spans } = trace.tables;
  /** @type {Map<number, Sum>} */
  const sums = new Map();
  if (isWhole(trace, scope.range) && !scope.threads.length) {
    for (let object = 0; object < objects.length; object++) {
      const { count, total, max, flags } = objects;
      const longest = { max: max[object], flags: flags[object], span: -1 };
      sums.set(object, { count: count[object], total: total[object], ...longest });
    }
    return { sums, partial: false };
  }
  const [from = -Infinity, to = Infinity] = scope.range;
  const included = threadFilter(scope);
  let partial = false;
  for (const { id, waits } of trace.threads) {
    for (const span of waits && included(id) ? waits.between(from, to) : []) {
      const object = trace.objectOf[spans.key[span]];
      partial ||= spans.merged[span] > 1 || object < 0;
      if (spans.merged[span] > 1 || object < 0) continue;
      const start = spans.start[span];
      const length = Math.min(start + spans.duration[span], to) - Math.max(start, from);
      const flags = length < spans.duration[span] ? SPAN_INHERITED : spans.flags[span];
      const sum = sums.get(object) ?? { count: 0, total: 0, max: -1, flags, span };
      sum.count++;
      sum.total += length;
      if (length > sum.max) Object.assign(sum, { max: length, flags, span });
      sums.set(object, sum);
    }
  }
  // As in `threadline waits`, the locks lead: other waits are as often those of an idle thread.
  /** @type {(object: number) => number} */
  const group = (object) => Number(object >= trace.tables.waiting.locks[0]);
  const ranked = [...sums].sort(([a, x], [b, y]) => group(a) - group(b) || y.total - x.total);
  return { sums: new Map(ranked), partial };
}

/**
 * @param {Trace} trace
 * @param {number} object
 * @returns {string} Who caused most of the waiting for it, or "".
 */
function mainHolder(trace, object) {
  const [hold] = trace.holds[HoldsOf.OBJECT].get(object) ?? [];
  if (hold === undefined) return "";
  const total = trace.tables.objects.total[object];
  // Readers hold a lock side by side, so their times can add up to more than the waiting.
  const share = formatShare(Math.min(trace.tables.holds.time[hold], total), total);
  return `${share} held by ${holderName(trace, hold)}`;
}

/**
 * @param {import("./main.js").Page} page
 * @returns {import("./table.js").Sheet}
 */
export function waitSheet(page) {
  const { trace, store } = page;
  const { objects, causes, processes } = trace.tables;
  const { sums } = sumWaits(trace, store.state);
  const all = [...sums.values()].reduce((sum, { total }) => sum + total, 0);
  const owners = new Set([...sums.keys()].map((object) => causes.process[objects.cause[object]]));
  /** @type {(object: number, sum: Sum) => HTMLElement[]} */
  const cells = (object, { count, total, max, flags, span }) => {
    const [item, name, cause] = [`object${object}`, objects.name[object], objects.cause[object]];
    const pid = owners.size > 1 ? ` · pid ${processes.pid[causes.process[cause]]}` : "";
    const find = () => (span < 0 ? longestWait(trace, object) : `span${span}`);
    // The holders' totals are known only for the whole page.
    const holder = span < 0 ? mainHolder(trace, object) : "";
    return [
      nameCell(
        nameButton(page, item, name, name),
        make("span", { class: "note" }, causes.kind[cause] + pid),
        make("span", { class: "note holder", title: holder }, holder && `· ${holder}`),
      ),
      make("td", {}, formatCount(count)),
      shareCell(formatDuration(total), total, "ns", all),
      longestCell(page, item, { text: formatLength(max, flags), ns: max, find }),
    ];
  };
  return {
    columns: { name: "Object", calls: "Waits", total: "Total", max: "Max" },
    entries: Array.from(sums, ([object, sum]) => ({
      name: objects.name[object],
      values: { calls: sum.count, total: sum.total, max: sum.max },
      fits: (matches) => matches.objects.has(object),
      cells: () => cells(object, sum),
    })),
    noun: "object",
    empty: "No waits here.",
  };
}
