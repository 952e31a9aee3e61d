// SPDX-License-Identifier: MIT
// The bar above the flame graph and the table: what they cover, and what they measure and list.

import { button, byId, make } from "./dom.js";
import { counted, formatDuration, formatTime } from "./format.js";
import { sumWaits } from "./table-waits.js";
import { Kind } from "./tables.js";

/** @typedef {import("./main.js").Page} Page */

const MEASURES = {
  time: ["Elapsed", "From each call’s entry to its exit"],
  cpu: ["On CPU", "Total and self time count only while the thread was running"],
  samples: ["Samples", "How often each function was found running"],
};
const LISTS = {
  functions: ["Functions", "List the functions"],
  waits: ["Waits", "List the locks, conditions and threads that were waited on"],
};

/**
 * @param {Page} page
 * @returns {string[]} In which ways the totals are less than exact.
 */
function caveats({ trace, store, totals }) {
  const { trace: facts, stores, objects, waiting } = trace.tables;
  const sampled = totals.measure === "samples";
  const grain = sampled
    ? facts.sampleSliceWidth[0]
    : Math.max(facts.sliceWidth[0], stores.threshold[Kind.CALLS]);
  const placed = `≈ ${sampled ? "samples" : "merged calls"} are placed to within ${formatDuration(grain)}`;
  const waits = store.state.list === "waits";
  return [
    sampled && `a sample stands for about ${formatDuration(trace.period)} on a CPU`,
    sampled && facts.samplesLackKernel[0] && "time in the kernel was not sampled",
    totals.estimated && (totals.measure === "cpu" ? "≈ estimated for this range" : placed),
    waits && sumWaits(trace, store.state).partial && "merged waits are left out",
    waits &&
      waiting.objects[0] > objects.length &&
      `${counted(waiting.objects[0] - objects.length, "lesser object")} left out`,
  ].flatMap((text) => (text ? [text] : []));
}

/** @param {Page} page */
function showScope(page) {
  const { trace, store } = page;
  const { range, threads } = store.state;
  /** @type {(key: "range" | "threads", text: string) => HTMLElement} */
  const chip = (key, text) =>
    button(text, () => store.set({ [key]: [] }), {
      id: `only-${key}`,
      class: "chip",
      title: "Remove this limit",
    });
  const times = range.map((time) => formatTime(time, (range[1] - range[0]) / 100, range[1]));
  const names =
    threads.length === 1 ? trace.threads[threads[0]].name : counted(threads.length, "thread");
  /** @type {(text: string) => HTMLElement} */
  const plain = (text) => make("span", { title: text }, text);
  const parts = [
    trace.selection && plain("the selection"),
    trace.selection && make("code", { title: trace.selection }, trace.selection),
    range.length ? chip("range", times.join(" to ")) : !trace.selection && plain("whole trace,"),
    threads.length ? chip("threads", names) : !trace.selection && plain("all threads"),
    ...caveats(page).map((text) => plain(`· ${text}`)),
  ];
  byId("scope").replaceChildren(...parts.flatMap((part) => (part ? [part, " "] : [])));
}

/**
 * A switch with nothing to choose is not shown.
 * @template {string} Choice
 * @param {Page} page
 * @param {"measure" | "list"} key
 * @param {Choice[]} choices
 * @param {Record<Choice, string[]>} words
 */
function startSwitch({ store }, key, choices, words) {
  // Samples have their own call paths, so the flame graph's focus means nothing in the others.
  /** @type {(choice: string) => {focus?: number}} */
  const reset = (choice) => ([choice, store.state[key]].includes("samples") ? { focus: -1 } : {});
  const buttons = choices.map((choice) => {
    const [text, title] = words[choice];
    return button(text, () => store.set({ [key]: choice, ...reset(choice) }), {
      id: `${key}-${choice}`,
      title,
    });
  });
  byId(key).append(...buttons);
  byId(key).hidden = choices.length < 2;
  store.watch([key], () => {
    buttons.forEach((one, at) => (one.ariaPressed = String(store.state[key] === choices[at])));
  });
}

/** @param {Page} page */
export function startScope(page) {
  startSwitch(page, "measure", page.trace.measures, MEASURES);
  startSwitch(page, "list", page.trace.lists, LISTS);
  page.store.watch(["range", "threads", "measure", "list"], () => showScope(page));
}
