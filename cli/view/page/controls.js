// SPDX-License-Identifier: MIT
// The frame around the charts: heading, switches, legend and the divider.

import { hideTooltip, showTooltip } from "./details.js";
import { byId, make, onDrag } from "./dom.js";
import { counted, formatDuration } from "./format.js";
import { ARROW_NAMES, STATE_NAMES } from "./names.js";
import { SPAN_INHERITED, Kind } from "./tables.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./trace.js").Trace} Trace */

const MIN_PANE_HEIGHT = 90;
const DIVIDER_STEP = 30;

/** @param {Trace} trace */
function showHeading({ tables, threads, cores, start, end }) {
  const shown = threads.filter(({ selected }) => selected);
  const processes = new Set(shown.map(({ process }) => process)).size;
  const [timed, muted] = [tables.nodes, tables.muted].map(
    (table) => table.length && table.calls.reduce((sum, count) => sum + count),
  );
  const samples = tables.trace.samples[0];
  const facts = [
    formatDuration(end - start),
    processes > 1 && counted(processes, "process"),
    counted(shown.length, "thread"),
    cores.size > 0 && counted(cores.size, "core"),
    (timed + muted > 0 || !samples) && counted(timed + muted, "call"),
    samples > 0 && counted(samples, "sample"),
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
    stores.added[Kind.SAMPLES] > 0 && "Sampled",
    stores.added[Kind.WAITS] > 0 && "Wait",
    stores.added[Kind.MARKS] > 0 && "Event",
    ...ARROW_NAMES.filter((_, kind) => kinds.has(kind)),
    spans.length > 0 && spans.flags.some((flags) => flags & SPAN_INHERITED) && "Inherited",
    stores.merged.some(Boolean) && "Merged",
    stores.added[Kind.GAPS] > 0 && "Lost",
  ];
  for (const name of names) {
    if (!name) continue;
    const key = make("i", { class: `key-${name.toLowerCase().replace("-", "")}` });
    byId("legend").append(make("li", {}, key, name));
  }
}

/**
 * @param {Trace} trace
 * @returns {string} Why there are no cores to show.
 */
function explainNoCores({ tables, threads, selection }) {
  if (threads.some(({ active }) => active))
    return "This trace says when threads ran, but not on which core.";
  if (!tables.trace.scheduled[0]) {
    return (
      "This trace does not say when threads ran. A recording needs --sched or --kernel for " +
      "that, and an imported file a cpu column."
    );
  }
  return selection
    ? `No thread is seen running within the selection ${selection}.`
    : "This trace has scheduling, but none of these threads is seen running.";
}

/**
 * The button stays within reach of the keyboard, so that it can give the reason.
 * @param {Page} page
 */
function disableCores(page) {
  const control = byId("by-cores");
  const subtitle = explainNoCores(page.trace);
  const explain = () => {
    const { left: clientX, bottom: clientY } = control.getBoundingClientRect();
    const description = { title: "No cores to show", color: page.colors.life, subtitle, facts: [] };
    showTooltip(page, description, { clientX, clientY });
  };
  control.ariaDisabled = "true";
  control.setAttribute("aria-description", subtitle);
  for (const type of ["pointerenter", "focus", "click"]) control.addEventListener(type, explain);
  for (const type of ["pointerleave", "blur"]) control.addEventListener(type, hideTooltip);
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
    "by-cores": () => trace.cores.size && store.set({ group: "cores", scroll: 0 }),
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
  if (!trace.cores.size) disableCores(page);
  store.watch(["group", "arrows", "closed"], () => {
    const { group, arrows, closed } = store.state;
    byId("by-threads").ariaPressed = String(group === "threads");
    byId("by-cores").ariaPressed = String(group === "cores");
    byId("arrows").ariaPressed = String(arrows);
    byId("fold").textContent = closed.length ? "Expand all" : "Collapse all";
    byId("fold").hidden = group === "cores" || !parents.length;
  });
  showHeading(trace);
  showLegend(trace);
  startDivider();
}
