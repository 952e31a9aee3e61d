// SPDX-License-Identifier: MIT
// Shows descriptions: briefly beside the pointer, and in full for the chosen item.

import { css } from "./colors.js";
import { describe, sourceOf } from "./describe.js";
import { byId, make } from "./dom.js";
import { baseName } from "./format.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./describe.js").Description} Description */

const TOOLTIP_FRAMES = 4;
const TOOLTIP_OFFSET = 14;

/**
 * @param {number} color
 * @returns {HTMLElement}
 */
export function swatch(color) {
  return make("i", { class: "swatch", style: `background: ${css(color)}` });
}

/**
 * @param {Page} page
 * @param {number[]} path Outermost first.
 * @param {number} limit
 * @returns {HTMLElement} Innermost first, as a debugger has it.
 */
function stackList({ trace, colors }, path, limit) {
  const frames = path
    .slice(-limit)
    .reverse()
    .map((fn) =>
      make(
        "li",
        {},
        swatch(colors.plainFunctions[fn]),
        make("span", { class: "name" }, trace.tables.functions.name[fn]),
        make("span", { class: "note" }, baseName(sourceOf(trace, fn))),
      ),
    );
  if (path.length > limit)
    frames.push(make("li", { class: "note" }, `${path.length - limit} more`));
  return make("ol", { class: "stack" }, ...frames);
}

/**
 * @param {Page} page
 * @param {Description} description
 * @param {number} frames How many of each stack to show.
 * @returns {HTMLElement[]}
 */
function render(page, { title, color, subtitle = "", facts, stacks = [] }, frames) {
  const pairs = facts.flatMap(([name, value]) =>
    value ? [make("dt", {}, name), make("dd", {}, value)] : [],
  );
  return [
    make("h3", {}, swatch(color), title),
    make("p", { class: "note" }, subtitle),
    make("dl", {}, ...pairs),
    ...stacks.flatMap(([heading, path]) =>
      path ? [make("h4", {}, heading), stackList(page, path, frames)] : [],
    ),
  ];
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/**
 * @param {Page} page
 * @param {Description | undefined} description
 * @param {MouseEvent} pointer
 */
export function showTooltip(page, description, { clientX, clientY }) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !description;
  if (!description) return;
  tooltip.replaceChildren(...render(page, description, TOOLTIP_FRAMES));
  /** @type {(at: number, size: number, room: number) => string} */
  const beside = (at, size, room) => {
    const after = at + TOOLTIP_OFFSET;
    return `${after + size < room ? after : Math.max(0, at - TOOLTIP_OFFSET - size)}px`;
  };
  tooltip.style.left = beside(clientX, tooltip.offsetWidth, innerWidth);
  tooltip.style.top = beside(clientY, tooltip.offsetHeight, innerHeight);
}

/** @param {Page} page */
export function startDetails(page) {
  const { store } = page;
  store.watch(["item", "theme"], () => {
    const description = describe(page, store.state.item);
    byId("details").hidden = !description;
    byId("described").replaceChildren(...(description ? render(page, description, Infinity) : []));
  });
  byId("close-details").addEventListener("click", () => store.set({ item: "" }));
}
