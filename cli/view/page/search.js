// SPDX-License-Identifier: MIT
// Finds functions, threads, locks, messages and events by name, and steps through what it found.

import { byId } from "./dom.js";
import { counted } from "./format.js";
import { fullName } from "./names.js";
import { reveal } from "./reveal.js";
import { LinkKind } from "./tables.js";

/** @typedef {import("./trace.js").Trace} Trace */

/**
 * The rows that match, of the tables and lists with these names.
 * @typedef {Record<"functions" | "threads" | "objects" | "causes" | "labels" | "arrows",
 *   Set<number>>} Matches
 */

/**
 * @param {Trace} trace
 * @param {string} query Part of a name in either case, or a whole name in double quotes.
 * @returns {Matches}
 */
export function findMatches(trace, query) {
  const { functions, threads, processes, objects, causes, labels } = trace.tables;
  const whole = /^"(.*)"$/s.exec(query)?.[1];
  const part = query.trim().toLowerCase();
  /** @type {(name: string) => boolean} */
  const fits = (name) => (whole === undefined ? name.toLowerCase().includes(part) : name === whole);
  /** @type {(list: {length: number}, test: (row: number) => boolean) => Set<number>} */
  const rows = ({ length }, test) => {
    const found = new Set();
    for (let row = 0; part && row < length; row++) if (test(row)) found.add(row);
    return found;
  };
  // A join is named after a thread, and a search for that means the thread.
  /** @type {(cause: number, name: string) => boolean} */
  const waitFits = (cause, name) =>
    (whole !== undefined || causes.kind[cause] !== "join") && fits(name);
  const objectRows = rows(objects, (row) => waitFits(objects.cause[row], objects.name[row]));
  return {
    functions: rows(functions, (fn) => fits(functions.name[fn]) || fits(fullName(trace, fn))),
    threads: rows(threads, (id) => {
      const { name, selected, process } = trace.threads[id];
      const leads = threads.tid[id] === processes.pid[process];
      return (
        selected &&
        (fits(name) ||
          String(threads.tid[id]) === part ||
          (leads && fits(processes.command[process])))
      );
    }),
    objects: objectRows,
    causes: rows(causes, (cause) => objectRows.has(trace.objectOf[cause])),
    labels: rows(labels, (label) => fits(labels.text[label])),
    arrows: rows(trace.arrows, (id) => {
      const { kind, label = "" } = trace.arrows[id];
      return kind === LinkKind.MESSAGE && fits(label);
    }),
  };
}

/**
 * @param {Trace} trace
 * @param {Matches} matches
 * @returns {string[]} The threads, then all else in order of time.
 */
function matchingItems(trace, matches) {
  const { spans, nodes, sampleNodes, objects } = trace.tables;
  /** @type {{item: string, start: number}[]} */
  const found = [];
  /** @type {(bands: import("./band.js").Band[], fits: (key: number) => boolean) => Set<number>} */
  const addSpans = (bands, fits) => {
    const keys = new Set();
    for (const band of bands) {
      for (const span of band.ids) {
        if (spans.merged[span] || !fits(spans.key[span])) continue;
        found.push({ item: `span${span}`, start: spans.start[span] });
        keys.add(spans.key[span]);
      }
    }
    return keys;
  };
  const { functions } = matches;
  const [calls, samples, waits, marks] = [
    trace.stacks.flatMap((stack) => stack.depths),
    trace.threads.flatMap((thread) => thread.samples?.depths ?? []),
    trace.threads.flatMap((thread) => thread.waits ?? []),
    trace.threads.flatMap((thread) => thread.marks ?? []),
  ];
  const keptNodes = addSpans(calls, (node) => functions.has(nodes.fn[node]));
  const keptCauses = addSpans(waits, (cause) => matches.causes.has(cause));
  const keptObjects = new Set([...keptCauses].map((cause) => trace.objectOf[cause]));
  addSpans(samples, (node) => functions.has(sampleNodes.fn[node]));
  addSpans(marks, (label) => matches.labels.has(label));
  // Where every call on a path or wait on an object was merged, the longest stands for them.
  for (let node = 0; node < nodes.length; node++) {
    if (!keptNodes.has(node) && nodes.max[node] >= 0 && functions.has(nodes.fn[node]))
      found.push({ item: `max${node}`, start: nodes.maxStart[node] });
  }
  for (const object of matches.objects)
    if (!keptObjects.has(object))
      found.push({ item: `object${object}`, start: objects.start[object] });
  for (const id of matches.arrows) found.push({ item: `arrow${id}`, start: trace.arrows[id].sent });
  found.sort((a, b) => a.start - b.start);
  return [...[...matches.threads].map((id) => `thread${id}`), ...found.map(({ item }) => item)];
}

/**
 * @param {import("./tables.js").Table<"fn">} table
 * @param {Set<number>} functions
 * @param {(row: number) => number} count
 * @returns {number}
 */
function sumOver({ length, fn }, functions, count) {
  let sum = 0;
  for (let row = 0; row < length; row++) if (functions.has(fn[row])) sum += count(row);
  return sum;
}

/**
 * @param {Trace} trace
 * @param {Matches} matches
 * @returns {string}
 */
function summary({ tables }, { functions, threads, objects, labels, arrows }) {
  const { nodes, muted, sampleNodes } = tables;
  const calls =
    sumOver(nodes, functions, (node) => nodes.calls[node]) +
    sumOver(muted, functions, (row) => muted.calls[row]);
  // A sample counts once, however many of its frames match. Parents come before their children.
  const within = new Uint8Array(sampleNodes.length);
  const samples = within.reduce((sum, _, node) => {
    within[node] = within[sampleNodes.parent[node]] || Number(functions.has(sampleNodes.fn[node]));
    return sum + within[node] * sampleNodes.self[node];
  }, 0);
  const waits = [...objects].reduce((sum, object) => sum + tables.objects.count[object], 0);
  /** @type {[number, string][]} */
  const counts = [
    [calls, "call"],
    [samples, "sample"],
    [calls || samples ? 0 : functions.size, "function"],
    [threads.size, "thread"],
    [waits, "wait"],
    [arrows.size, "message"],
    [labels.size, "event name"],
  ];
  const parts = counts.filter(([count]) => count).map(([count, noun]) => counted(count, noun));
  return parts.join(", ") || "no match";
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
    if (steps.items.length) reveal(page, steps.items.at(next) ?? "");
  };

  store.watch(["search"], () => {
    if (input.value !== store.state.search) input.value = store.state.search;
    byId("found").textContent = input.value.trim() && summary(trace, page.matches);
    byId("found").title = byId("found").textContent ?? "";
  });
  input.addEventListener("input", () => store.set({ search: input.value }));
  input.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter") step(shiftKey ? -1 : 1);
    if (key !== "Escape") return;
    store.set({ search: "" });
    byId("chart").focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
