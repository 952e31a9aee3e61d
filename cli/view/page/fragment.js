// SPDX-License-Identifier: MIT
// Keeps the state in the URL fragment, so that a link or a reload shows the same view.

import { fitView } from "./viewport.js";

/** @typedef {import("./state.js").State} State */
/** @typedef {import("./trace.js").Trace} Trace */

// Browsers refuse a page that rewrites its address on every frame.
const WRITE_DELAY_MS = 150;
const OPENING_MARGIN = 0.01;

/**
 * Scheduling records begin well before a program's first call, and the calls are what matters,
 * the lost ones included.
 * @param {Trace} trace
 * @returns {number[]}
 */
function openingView(trace) {
  let [from, to] = [Infinity, -Infinity];
  const stacks = [...trace.stacks, ...trace.threads.flatMap(({ samples }) => samples ?? [])];
  const outermost = stacks.flatMap(({ depths }) => depths.slice(0, 1));
  const gaps = trace.threads.flatMap((thread) => thread.gaps ?? []);
  for (const { ids, reach } of [...outermost, ...gaps]) {
    from = Math.min(from, trace.tables.spans.start[ids[0]]);
    to = Math.max(to, reach[reach.length - 1]);
  }
  const margin = Math.round((to - from) * OPENING_MARGIN);
  if (!(from < to)) return [trace.start, trace.end];
  return [Math.max(trace.start, from - margin), Math.min(trace.end, to + margin)];
}

/**
 * @param {Trace} trace
 * @returns {State}
 */
function defaultState(trace) {
  return {
    view: openingView(trace),
    scroll: 0,
    group: "threads",
    arrows: true,
    closed: [],
    deep: [],
    search: "",
    range: [],
    threads: [],
    measure: trace.measures[0],
    list: "functions",
    item: "",
    focus: -1,
    sort: "self",
    theme: "",
  };
}

/**
 * Anyone may have edited the fragment: what makes no sense keeps its default.
 * @param {Trace} trace
 * @returns {State}
 */
export function readFragment(trace) {
  const given = new URLSearchParams(location.hash.slice(1));
  const usual = defaultState(trace);
  /** @type {(key: string) => string[]} */
  const words = (key) => given.get(key)?.split(",").filter(Boolean) ?? [];
  /** @type {(key: string) => number[]} */
  const numbers = (key) => words(key).map(Number).filter(Number.isFinite);
  /** @type {(key: string) => number[] | undefined} */
  const interval = (key) => {
    const [from, to] = numbers(key);
    return from < to ? [from, to] : undefined;
  };
  return {
    view: fitView(trace, interval("view") ?? usual.view),
    scroll: Math.max(0, numbers("scroll")[0] ?? 0),
    group: given.get("group") === "cores" && trace.cores.size ? "cores" : usual.group,
    arrows: given.get("arrows") !== "false",
    closed: words("closed"),
    deep: words("deep"),
    search: given.get("search") ?? "",
    range: interval("range") ?? [],
    threads: numbers("threads").filter((id) => trace.threads[id]),
    measure: trace.measures.find((measure) => measure === given.get("measure")) ?? usual.measure,
    list: trace.lists.find((list) => list === given.get("list")) ?? usual.list,
    item: given.get("item") ?? "",
    focus: numbers("focus")[0] ?? usual.focus,
    sort: given.get("sort") ?? usual.sort,
    theme: words("theme").find((theme) => theme === "light" || theme === "dark") ?? "",
  };
}

/**
 * @param {Trace} trace
 * @param {import("./state.js").Store} store
 */
export function keepInFragment(trace, store) {
  const usual = defaultState(trace);
  const keys = /** @type {(keyof State)[]} */ (Object.keys(usual));
  /** @type {(value: unknown) => string} */
  const text = (value) =>
    [value]
      .flat()
      .map((part) => encodeURIComponent(typeof part === "number" ? Math.round(part) : `${part}`))
      .join(",");
  const write = () => {
    const parts = keys
      .filter((key) => text(store.state[key]) !== text(usual[key]))
      .map((key) => `${key}=${text(store.state[key])}`);
    const fragment = parts.length ? `#${parts.join("&")}` : "";
    if (fragment !== location.hash)
      history.replaceState(null, "", location.href.split("#")[0] + fragment);
  };
  let timer = 0;
  store.watch(keys, () => {
    clearTimeout(timer);
    timer = setTimeout(write, WRITE_DELAY_MS);
  });
  addEventListener("hashchange", () => store.set(readFragment(trace)));
}
