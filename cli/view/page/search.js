// SPDX-License-Identifier: MIT
// Finds functions and threads by name, and steps through what it found.

import { byId } from "./dom.js";
import { counted } from "./format.js";
import { reveal } from "./reveal.js";

/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {{functions: Set<number>, threads: Set<number>}} Matches */

/**
 * @param {Trace} trace
 * @param {string} query Part of a name in either case, or a whole name in double quotes.
 * @returns {Matches}
 */
export function findMatches({ tables: { functions, threads }, threads: list }, query) {
  const whole = /^"(.*)"$/s.exec(query)?.[1];
  const part = query.trim().toLowerCase();
  /** @type {(name: string) => boolean} */
  const fits = (name) => (whole === undefined ? name.toLowerCase().includes(part) : name === whole);
  /** @type {Matches} */
  const matches = { functions: new Set(), threads: new Set() };
  if (!part) return matches;
  for (let fn = 0; fn < functions.length; fn++)
    if (fits(functions.name[fn])) matches.functions.add(fn);
  for (const { id, name, selected } of list)
    if (selected && (fits(name) || String(threads.tid[id]) === part)) matches.threads.add(id);
  return matches;
}

/**
 * @param {Trace} trace
 * @param {Matches} matches
 * @returns {string[]} The threads, then the calls in order of time.
 */
function matchingItems(trace, matches) {
  const { spans, nodes } = trace.tables;
  /** @type {{item: string, start: number}[]} */
  const calls = [];
  const seen = new Set();
  for (const band of trace.stacks.flatMap((stack) => stack.depths)) {
    for (const span of band.ids) {
      const node = spans.key[span];
      if (spans.merged[span] || !matches.functions.has(nodes.fn[node])) continue;
      calls.push({ item: `span${span}`, start: spans.start[span] });
      seen.add(node);
    }
  }
  // Where every call on a path was merged, its longest stands for them.
  for (let node = 0; node < nodes.length; node++) {
    if (!seen.has(node) && nodes.max[node] >= 0 && matches.functions.has(nodes.fn[node]))
      calls.push({ item: `max${node}`, start: nodes.maxStart[node] });
  }
  calls.sort((a, b) => a.start - b.start);
  return [...[...matches.threads].map((id) => `thread${id}`), ...calls.map(({ item }) => item)];
}

/**
 * @param {Trace} trace
 * @param {Matches} matches
 * @returns {string}
 */
function summary({ tables: { nodes } }, { functions, threads }) {
  let calls = 0;
  for (let node = 0; node < nodes.length; node++)
    if (functions.has(nodes.fn[node])) calls += nodes.calls[node];
  const parts = [
    functions.size && counted(calls, "call"),
    threads.size && counted(threads.size, "thread"),
  ];
  return parts.filter(Boolean).join(", ") || "no match";
}

/** @param {import("./main.js").Page} page */
export function startSearch(page) {
  const { trace, store } = page;
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  /** @type {{query: string, items: string[]}} */
  let steps = { query: "", items: [] };
  /** @param {1 | -1} direction */
  const step = (direction) => {
    const query = store.state.search;
    if (steps.query !== query)
      steps = { query, items: matchingItems(trace, findMatches(trace, query)) };
    const at = steps.items.indexOf(store.state.item);
    const next = at < 0 ? Math.min(direction, 0) : (at + direction) % steps.items.length;
    reveal(page, steps.items.at(next) ?? "");
  };

  store.watch(["search"], () => {
    if (input.value !== store.state.search) input.value = store.state.search;
    byId("found").textContent = input.value.trim() && summary(trace, page.matches);
  });
  input.addEventListener("input", () => store.set({ search: input.value }));
  input.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter") step(shiftKey ? -1 : 1);
    if (key !== "Escape") return;
    store.set({ search: "" });
    input.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
