// SPDX-License-Identifier: MIT
// Keeps the timeline's canvas in step with the state, and gives it its pointer and keys.

import { Chart } from "./chart.js";
import { describe } from "./describe.js";
import { hideTooltip, showTooltip } from "./details.js";
import { byId, onDrag } from "./dom.js";
import { placeOf, viewAround } from "./items.js";
import { dragRange } from "./ruler.js";
import { panned, zoomed } from "./viewport.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./state.js").State} State */

const KEY_ZOOM = 1.5;
const KEY_PAN = 0.15;
const KEY_SCROLL = 60;
// Pixels of wheel movement that halve or double the view. A pinch reports far fewer.
const WHEEL_DOUBLING = 240;
const PINCH_DOUBLING = 60;
const WHEEL_LINE = 32;

/**
 * @param {Page} page
 * @param {Chart} chart
 */
function followPointer(page, chart) {
  const { trace, store } = page;
  const { canvas } = chart;

  onDrag(canvas, (press) => {
    const { view, scroll } = store.state;
    hideTooltip();
    if (press.shiftKey) return dragRange(page, press);
    return {
      move(dx, dy) {
        store.set({ view: panned(trace, view, -dx / chart.scale.width), scroll: scroll - dy });
      },
      end: (moved) => moved || store.set({ item: chart.itemAt(press.offsetX, press.offsetY) }),
    };
  });
  canvas.addEventListener("dblclick", () => {
    const place = placeOf(trace, store.state.item);
    if (place) store.set({ view: viewAround(trace, place) });
  });
  canvas.addEventListener("pointermove", (event) => {
    const item = event.buttons ? "" : chart.itemAt(event.offsetX, event.offsetY);
    canvas.style.cursor = item ? "pointer" : "";
    showTooltip(page, describe(page, item), event);
  });
  canvas.addEventListener("pointerleave", hideTooltip);

  /** @param {WheelEvent} event */
  const turnWheel = (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const { view, scroll } = store.state;
    const { width } = chart.scale;
    const pinch = event.ctrlKey && Math.abs(dy) < WHEEL_LINE;
    const factor = 2 ** (dy / (pinch ? PINCH_DOUBLING : WHEEL_DOUBLING));
    event.preventDefault();
    if (event.shiftKey) store.set({ scroll: scroll + dx + dy });
    else if (Math.abs(dx) > Math.abs(dy)) store.set({ view: panned(trace, view, dx / width) });
    else store.set({ view: zoomed(trace, view, factor, event.offsetX / width) });
  };
  for (const target of [canvas, byId("axis")])
    target.addEventListener("wheel", turnWheel, { passive: false });
}

/**
 * @param {Page} page
 * @param {string} key
 * @returns {Partial<State> | undefined}
 */
function changeForKey({ trace, store }, key) {
  const { view, scroll, item, range } = store.state;
  const place = placeOf(trace, item);
  switch (key) {
    case "w":
    case "+":
    case "=":
      return { view: zoomed(trace, view, 1 / KEY_ZOOM, 0.5) };
    case "s":
    case "-":
      return { view: zoomed(trace, view, KEY_ZOOM, 0.5) };
    case "a":
    case "arrowleft":
      return { view: panned(trace, view, -KEY_PAN) };
    case "d":
    case "arrowright":
      return { view: panned(trace, view, KEY_PAN) };
    case "arrowup":
      return { scroll: scroll - KEY_SCROLL };
    case "arrowdown":
      return { scroll: scroll + KEY_SCROLL };
    case "0":
      return { view: [trace.start, trace.end] };
    case "f":
      return place && { view: viewAround(trace, place) };
    case "r":
      return { range: view.map(Math.round) };
    case "escape":
      return item ? { item: "" } : range.length ? { range: [] } : { threads: [] };
    default:
      return undefined;
  }
}

/** @param {Page} page */
function followKeys(page) {
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const taken = event.key.startsWith("Arrow") ? "input, dialog, #lower" : "input, dialog";
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const change = !target.closest(taken) && changeForKey(page, event.key.toLowerCase());
    if (!change) return;
    event.preventDefault();
    page.store.set(change);
  });
}

/** @param {Page} page */
export function startTimeline(page) {
  const { store, layout } = page;
  const scroller = byId("tracks");
  const chart = new Chart(page);

  store.watch(["group", "closed", "deep"], () => {
    layout.update(store.state);
    byId("tree").style.height = `${layout.height}px`;
  });
  // The browser knows how far the tracks can scroll, so its answer replaces the wish.
  store.watch(["scroll", "group", "closed", "deep"], () => {
    if (Math.round(scroller.scrollTop) !== store.state.scroll)
      scroller.scrollTop = store.state.scroll;
    store.set({ scroll: Math.round(scroller.scrollTop) });
  });
  scroller.addEventListener("scroll", () => store.set({ scroll: Math.round(scroller.scrollTop) }));
  store.watch(
    ["view", "scroll", "group", "closed", "deep", "arrows", "search", "item", "theme"],
    () => chart.draw(),
  );
  store.watch(["view", "scroll"], hideTooltip);
  new ResizeObserver(() => {
    byId("timeline").style.setProperty("--chart-width", `${chart.canvas.clientWidth}px`);
    store.touch("view");
    store.touch("scroll");
  }).observe(scroller);
  followPointer(page, chart);
  followKeys(page);
}
