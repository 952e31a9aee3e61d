// SPDX-License-Identifier: MIT
// Shows descriptions: briefly beside the pointer, and in full for the chosen item.

import { css } from "./colors.js";
import { describe } from "./describe.js";
import { button, byId, make } from "./dom.js";
import { baseName } from "./format.js";
import { fullName, sourceOf } from "./names.js";
import { reveal } from "./reveal.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./describe.js").Description} Description */
/** @typedef {import("./describe.js").Line} Line */
/** @typedef {import("./describe.js").Phrase} Phrase */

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
 * @returns {Line[]} Innermost first, as in a debugger.
 */
function stackLines({ trace, colors }, path, limit) {
  const lines = path
    .slice(-limit)
    .reverse()
    .map((fn) => ({
      name: { text: trace.tables.functions.name[fn], item: `fn${fn}` },
      title: fullName(trace, fn),
      note: baseName(sourceOf(trace, fn)),
      color: colors.plainFunctions[fn],
    }));
  return path.length > limit
    ? [...lines, { name: "", note: `${path.length - limit} more` }]
    : lines;
}

/**
 * @param {Page} page
 * @param {Description} description
 * @param {boolean} brief For the tooltip: short stacks, and no lists or links.
 * @returns {HTMLElement[]}
 */
function render(page, description, brief) {
  const { title, color, subtitle = "", facts, stacks = [], lists = [] } = description;
  let links = 0;
  /** @type {(phrase: Phrase) => Node | string} */
  const say = (phrase) => {
    if (typeof phrase === "string") return phrase;
    if (brief) return phrase.text;
    const id = `link-${links++}-${phrase.item}`;
    return button(phrase.text, () => reveal(page, phrase.item), { id, class: "link" });
  };
  /** @type {(heading: Phrase, lines: Line[], tag: "ol" | "ul") => HTMLElement[]} */
  const section = (heading, lines, tag) => {
    const items = lines.map((line) =>
      make(
        "li",
        { title: line.title ?? "" },
        line.color === undefined ? "" : swatch(line.color),
        make("span", { class: "name" }, say(line.name)),
        make("span", { class: "note" }, line.note),
      ),
    );
    return items.length
      ? [make("h4", {}, say(heading)), make(tag, { class: "stack" }, ...items)]
      : [];
  };
  /** @type {import("./describe.js").Fact[]} */
  const all = [...facts, ["Full name", !brief && description.fullName]];
  const frames = brief ? TOOLTIP_FRAMES : Infinity;
  return [
    make("h3", {}, swatch(color), say(title)),
    make("p", { class: "note" }, subtitle),
    make(
      "dl",
      {},
      ...all.flatMap(([name, value]) =>
        value ? [make("dt", {}, name), make("dd", {}, say(value))] : [],
      ),
    ),
    ...stacks.flatMap(([heading, path = []]) =>
      section(heading, stackLines(page, path, frames), "ol"),
    ),
    ...(brief ? [] : lists).flatMap(([heading, lines]) => section(heading, lines, "ul")),
  ];
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/**
 * @param {Page} page
 * @param {Description | undefined} description
 * @param {{clientX: number, clientY: number}} pointer
 */
export function showTooltip(page, description, { clientX, clientY }) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !description;
  if (!description) return;
  tooltip.replaceChildren(...render(page, description, true));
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
  const details = byId("details");
  store.watch(["item"], () => {
    // When the details close, the focus returns to what opened them.
    const opener = document.activeElement;
    if (opener?.id && !details.contains(opener)) details.dataset.fallback = opener.id;
    byId("described").scrollTop = 0;
  });
  store.watch(["item", "theme", "range", "threads", "measure"], () => {
    const description = describe(page, store.state.item);
    details.hidden = !description;
    byId("described").replaceChildren(...(description ? render(page, description, false) : []));
  });
  byId("close-details").addEventListener("click", () => store.set({ item: "" }));
}
