// SPDX-License-Identifier: MIT
// Says what a reader must know before trusting the picture: crashes, deadlocks, losses,
// and what was merged.

import { button, byId, make } from "./dom.js";
import { counted, formatCount, formatDuration, formatOption, formatTime } from "./format.js";
import { innermostOpenCall, pathOf } from "./items.js";
import { SPAN_NOUNS, threadTitle } from "./names.js";
import { reveal } from "./reveal.js";
import { sumWaits } from "./table-waits.js";
import { Kind } from "./tables.js";
import { addToGroup } from "./trace.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./trace.js").Trace} Trace */

const MAX_CRASHES = 3;
const CRASH_FRAMES = 6;
const MAX_DEADLOCKS = 3;
// Finding the window takes several passes over the spans, so it waits for the view to rest.
const REST_MS = 200;

/**
 * @param {string} tone
 * @param {...(Node | string)} parts
 */
function notice(tone, ...parts) {
  byId("notices").append(make("p", { class: tone }, ...parts));
}

/**
 * @param {Page} page
 * @param {import("./trace.js").Thread} thread
 * @returns {(Node | string)[]} Where it was when it faulted, if the page holds that.
 */
function placeOfFault(page, thread) {
  const { trace } = page;
  const { spans, nodes, functions, selection } = trace.tables;
  if (!thread.selected) return [" That thread is outside the selection."];
  // With --function, the calls that are left need not be the ones that it was in.
  const span = selection.byFunction[0] ? undefined : innermostOpenCall(trace, thread);
  if (span === undefined) return [];
  const path = pathOf(nodes, spans.key[span]).map((fn) => functions.name[fn]);
  if (path.length === trace.tables.trace.maxDepth[0]) path.push("…");
  const text = (path.length > CRASH_FRAMES ? ["…", ...path.slice(-CRASH_FRAMES)] : path).join(
    " › ",
  );
  return [" Its stack: ", button(text, () => reveal(page, `span${span}`), { class: "link" })];
}

/**
 * Only the deaths within the page's time, of processes that it shows.
 * @param {Page} page
 */
function reportCrashes(page) {
  const { trace } = page;
  const { processes } = trace.tables;
  const killed = trace.threads.filter(({ selected, killedBy }) => selected && killedBy);
  const culprits = new Map(
    trace.threads.filter(({ faulted }) => faulted).map((one) => [one.process, one]),
  );
  const dead = [...new Set(killed.map(({ process }) => process))];
  // A fault says more than the deaths that it may have led to.
  dead.sort((a, b) => Number(culprits.has(b)) - Number(culprits.has(a)));
  for (const process of dead.slice(0, MAX_CRASHES)) {
    const culprit = culprits.get(process);
    const time = formatTime(processes.end[process], 1000);
    const death = `Process ${processes.pid[process]} was killed by ${processes.signal[process]} at ${time}.`;
    if (culprit) {
      const blame = `${threadTitle(trace, culprit)} faulted: ${processes.fault[process]}.`;
      notice("danger", `${death} ${blame}`, ...placeOfFault(page, culprit));
    } else notice("danger", `${death} Which thread faulted, if any, is unknown.`);
  }
  if (dead.length > MAX_CRASHES)
    notice("danger", `Signals killed ${counted(dead.length - MAX_CRASHES, "more process")}.`);
}

/** @param {Page} page */
function reportDeadlocks(page) {
  const { trace } = page;
  const { deadlocks } = trace.tables;
  /** @type {Map<number, number[]>} */
  const cycles = new Map();
  for (let row = 0; row < deadlocks.length; row++) addToGroup(cycles, deadlocks.cycle[row], row);
  /** @type {(row: number) => HTMLElement} */
  const link = (row) => {
    const thread = trace.threads[deadlocks.thread[row]];
    const wait = thread.waits?.ids.at(-1);
    const item = wait === undefined ? `thread${thread.id}` : `span${wait}`;
    return button(threadTitle(trace, thread), () => reveal(page, item), { class: "link" });
  };
  for (const rows of [...cycles.values()].slice(0, MAX_DEADLOCKS)) {
    const steps = rows.flatMap((row, at) => {
      const [kind, name] = [deadlocks.kind[row], deadlocks.name[row]];
      return [
        at ? ", which" : "",
        kind === "join" ? " waits to join " : ` waits on ${kind} ${name}, held by `,
        rows.length > 1 ? link(rows[(at + 1) % rows.length]) : "itself",
      ];
    });
    notice(
      "danger",
      `Deadlock of ${counted(rows.length, "thread")}: `,
      link(rows[0]),
      ...steps,
      ".",
    );
  }
  if (cycles.size > MAX_DEADLOCKS)
    notice("danger", `And ${counted(cycles.size - MAX_DEADLOCKS, "more deadlock")}.`);
}

/** @param {Trace} trace */
function reportLosses({ tables: { trace, selection, filters, nodes, valuesLeftOut } }) {
  const [incomplete, losses, deep] = [trace.incomplete[0], trace.losses[0], trace.deepCalls[0]];
  if (incomplete) notice("danger", `The recording ${incomplete}.`);
  if (losses) {
    const text = losses[0].toUpperCase() + losses.slice(1);
    if (trace.lacksCalls[0]) notice("danger", `${text}, so totals are too low.`);
    else notice("info", `${text}.`);
  }
  if (deep) {
    const calls = `${counted(deep, "call")} more than ${trace.maxDepth[0]} deep`;
    notice("info", `The table counts ${calls}, which the charts do not show.`);
  }
  let loose = -deep;
  for (let node = 0; node < nodes.length; node++) if (nodes.loose[node]) loose += nodes.calls[node];
  if (loose > 0) {
    const calls = counted(loose, "call");
    notice(
      "info",
      `There are too many call paths: the flame graph leaves ${calls} in their callers.`,
    );
  }
  if (valuesLeftOut.calls[0]) {
    const calls = counted(valuesLeftOut.calls[0], "shorter call");
    notice(
      "info",
      `There is no room for the arguments of ${calls}; a narrower selection has them.`,
    );
  }
  if (trace.muted[0]) {
    const cut = selection.since[0] > 0 || selection.until[0] >= 0;
    const doubt =
      " Their calls are counted once a second, so the selection may have too few or too many.";
    notice("info", `${trace.muted[0]}.`, cut ? doubt : "");
  }
  if (filters.length) {
    const options = filters.name.map((name, row) => `--${name} ${filters.value[row]}`.trim());
    notice("info", "Recorded with ", make("code", {}, options.join(" ")), ".");
  }
}

/**
 * @param {Trace} trace
 * @param {number} from
 * @param {number} to
 * @returns {number} At most 1 if a page of only this time would merge nothing.
 */
function load(trace, from, to) {
  const { spans, rows, stores, links, strides } = trace.tables;
  const counts = new Float64Array(stores.length);
  for (let span = 0; span < spans.length; span++) {
    if (spans.start[span] <= to && spans.start[span] + spans.duration[span] >= from)
      counts[rows.kind[trace.spanRow[span]]] += spans.merged[span] || 1;
  }
  // A sample may miss a stride of links at either end.
  const sent = strides.stride.map((stride) => 2 * (stride - 1));
  for (let link = 0; link < links.length; link++) {
    const kind = links.kind[link];
    if (links.sent[link] >= from && links.sent[link] <= to) sent[kind] += strides.stride[kind];
  }
  return Math.max(
    ...counts.map((count, kind) => (stores.merged[kind] ? count / stores.budget[kind] : 0)),
    ...sent.map((count, kind) => (strides.stride[kind] > 1 ? count / strides.budget[kind] : 0)),
  );
}

/**
 * @param {Trace} trace
 * @param {number[]} view
 * @returns {{since: number, until: number, whole: boolean}} The view, or as much of its middle as
 *   a page can hold without merging.
 */
function unmergedWindow(trace, [from, to]) {
  const middle = (from + to) / 2;
  for (let length = to - from; ;) {
    const step = 10 ** Math.max(0, Math.floor(Math.log10(length)) - 1);
    const since = Math.max(0, Math.floor((middle - length / 2) / step) * step);
    const until = Math.max(since + 1, Math.ceil((middle + length / 2) / step) * step);
    const excess = load(trace, since, until);
    if (excess <= 1 || length < 2) return { since, until, whole: length === to - from };
    length /= Math.max(excess * 1.1, 1.25);
  }
}

/** @param {Page} page */
function reportMerging(page) {
  const { trace, store } = page;
  const { stores, strides } = trace.tables;
  const parts = Object.values(Kind)
    .filter((kind) => stores.merged[kind])
    .map((kind) => {
      const part = `${formatCount(stores.merged[kind])} of ${counted(stores.added[kind], SPAN_NOUNS[kind])}`;
      return `${part} are shorter than ${formatDuration(stores.threshold[kind])} and drawn as density`;
    });
  ["wake-ups", "messages"].forEach((noun, kind) => {
    const [stride, seen] = [strides.stride[kind], strides.seen[kind]].map(formatCount);
    if (strides.stride[kind] > 1) parts.push(`1 in ${stride} of ${seen} ${noun} is kept`);
  });
  if (!parts.length) return;

  const [claim, extent, options] = [make("span"), make("span"), make("code", { id: "window" })];
  notice("info", `${parts.join("; ")}. `, claim, " To see all of ", extent, ", add ", options);
  store.watch(["range", "threads", "measure", "list"], () => {
    const partial = store.state.list === "waits" && sumWaits(trace, store.state).partial;
    const exact =
      store.state.measure === "samples" ? "Every sample is counted." : "Totals are exact.";
    claim.textContent =
      page.totals.estimated || partial ? "The totals below are estimates." : exact;
  });
  const suggest = () => {
    const { since, until, whole } = unmergedWindow(trace, store.state.view);
    extent.textContent = whole ? "this view" : "this view’s middle";
    options.textContent = `--since ${formatOption(since)} --until ${formatOption(until)}`;
  };
  let timer = 0;
  store.watch(["view"], () => {
    clearTimeout(timer);
    if (options.textContent) timer = setTimeout(suggest, REST_MS);
    else suggest();
  });
}

/** @param {Page} page */
export function startNotices(page) {
  // A deadlock is the reason for the signal that ends it.
  reportDeadlocks(page);
  reportCrashes(page);
  reportLosses(page.trace);
  reportMerging(page);
}
