// SPDX-License-Identifier: MIT
// The frame around the charts: heading, switches, legend, scope and the divider.

import { ARROW_NAMES, STATE_NAMES } from "./describe.js";
import { button, byId, make, onDrag } from "./dom.js";
import { counted, formatDuration, formatTime } from "./format.js";
import { CALL_INHERITED, Kind } from "./tables.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./trace.js").Trace} Trace */

const MIN_PANE_HEIGHT = 90;
const DIVIDER_STEP = 30;

/** @param {Trace} trace */
function showHeading({ tables, threads, cores, start, end }) {
  const shown = threads.filter(({ selected }) => selected);
  const processes = new Set(shown.map(({ process }) => process)).size;
  const calls = tables.nodes.length && tables.nodes.calls.reduce((sum, count) => sum + count);
  const facts = [
    formatDuration(end - start),
    processes > 1 && counted(processes, "process"),
    counted(shown.length, "thread"),
    cores.size > 0 && counted(cores.size, "core"),
    counted(calls, "call"),
  ];
  document.title = `${tables.trace.name[0]} · Threadline`;
  byId("title").textContent = tables.trace.name[0];
  byId("summary").textContent = facts.filter(Boolean).join(" · ");
  byId("version").textContent = tables.trace.version[0];
}

/**
 * Lists only the marks that this trace has.
 * @param {Trace} trace
 */
function showLegend({ tables: { stores, spans }, arrows, threads }) {
  const kinds = new Set(arrows.map(({ kind }) => kind));
  const states = new Set();
  for (const band of threads.flatMap(({ active, blocked }) => [active, blocked]))
    for (const span of band?.ids ?? []) states.add(spans.key[span]);
  const names = [
    ...STATE_NAMES.filter((_, state) => states.has(state)),
    stores.added[Kind.WAITS] > 0 && "Wait",
    stores.added[Kind.MARKS] > 0 && "Event",
    ...ARROW_NAMES.filter((_, kind) => kinds.has(kind)),
    spans.length > 0 && spans.flags.some((flags) => flags & CALL_INHERITED) && "Inherited",
    stores.merged.some(Boolean) && "Merged",
    stores.added[Kind.GAPS] > 0 && "Lost",
  ];
  for (const name of names) {
    if (!name) continue;
    const key = make("i", { class: `key-${name.toLowerCase().replace("-", "")}` });
    byId("legend").append(make("li", {}, key, name));
  }
}

/** @param {Page} page */
function showScope({ trace, store, totals }) {
  const { range, threads } = store.state;
  /** @type {(text: string, change: Partial<import("./state.js").State>) => HTMLElement} */
  const chip = (text, change) =>
    button(text, () => store.set(change), { class: "chip", title: "Remove this limit" });
  const times = range.map((time) => formatTime(time, (range[1] - range[0]) / 100, range[1]));
  const names =
    threads.length === 1 ? trace.threads[threads[0]].name : counted(threads.length, "thread");
  const grain = Math.max(
    trace.tables.trace.sliceWidth[0],
    trace.tables.stores.threshold[Kind.CALLS],
  );
  byId("scope").replaceChildren(
    range.length ? chip(times.join(" to "), { range: [] }) : make("span", {}, "whole trace,"),
    threads.length ? chip(names, { threads: [] }) : make("span", {}, "all threads"),
    totals.estimated ? `· ≈ merged calls are placed to within ${formatDuration(grain)}` : "",
  );
}

function startDivider() {
  const [divider, lower] = [byId("divider"), byId("lower")];
  /** @param {number} height */
  const resize = (height) => {
    const room = lower.offsetHeight + byId("tracks").offsetHeight - MIN_PANE_HEIGHT;
    lower.style.height = `${Math.max(MIN_PANE_HEIGHT, Math.min(height, room))}px`;
    divider.ariaValueNow = String(Math.round((100 * lower.offsetHeight) / innerHeight));
  };
  onDrag(divider, () => {
    const height = lower.offsetHeight;
    return { move: (_, dy) => resize(height - dy) };
  });
  divider.addEventListener("keydown", (event) => {
    const step = { ArrowUp: DIVIDER_STEP, ArrowDown: -DIVIDER_STEP }[event.key];
    if (!step) return;
    event.preventDefault();
    resize(lower.offsetHeight + step);
  });
}

/** @param {Page} page */
export function startControls(page) {
  const { trace, store, layout } = page;
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  const parents = layout.threadBranches.filter(({ children }) => children.length);
  /** @type {Record<string, () => void>} */
  const actions = {
    "by-threads": () => store.set({ group: "threads", scroll: 0 }),
    "by-cores": () => store.set({ group: "cores", scroll: 0 }),
    fold: () => store.set({ closed: store.state.closed.length ? [] : parents.map(({ id }) => id) }),
    arrows: () => store.set({ arrows: !store.state.arrows }),
    whole: () => store.set({ view: [trace.start, trace.end] }),
    theme: () =>
      store.set({ theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark" }),
    "open-help": () => help.showModal(),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  addEventListener("keydown", ({ key, target }) => {
    if (key === "?" && !(target instanceof HTMLInputElement)) help.showModal();
  });
  if (!trace.cores.size) {
    const title = "This trace has no scheduling; record with --sched";
    Object.assign(byId("by-cores"), { disabled: true, title });
  }
  store.watch(["group", "arrows", "closed"], () => {
    const { group, arrows, closed } = store.state;
    byId("by-threads").ariaPressed = String(group === "threads");
    byId("by-cores").ariaPressed = String(group === "cores");
    byId("arrows").ariaPressed = String(arrows);
    byId("fold").textContent = closed.length ? "Expand all" : "Collapse all";
    byId("fold").hidden = group === "cores" || !parents.length;
  });
  store.watch(["range", "threads"], () => showScope(page));
  showHeading(trace);
  showLegend(trace);
  startDivider();
}
