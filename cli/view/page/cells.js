// SPDX-License-Identifier: MIT
// The kinds of cell that the table's rows are made of.

import { button, make } from "./dom.js";
import { formatCount, formatShare } from "./format.js";
import { reveal } from "./reveal.js";

/** @typedef {import("./main.js").Page} Page */

/**
 * @param {Page} page
 * @param {string} item
 * @param {string} text
 * @param {string} name The whole of it, to search for.
 * @returns {HTMLElement} A button that describes and highlights the item, or stops doing so.
 */
export function nameButton({ store }, item, text, name) {
  const search = `"${name}"`;
  const choose = () => {
    const chosen = store.state.search === search && store.state.item === item;
    store.set(chosen ? { search: "", item: "" } : { search, item });
  };
  return button(text, choose, { id: `name-${item}`, class: "name", title: name });
}

/**
 * @param {...(Node | string)} parts
 * @returns {HTMLElement}
 */
export function nameCell(...parts) {
  return make("th", { scope: "row" }, make("div", { class: "line" }, ...parts));
}

/**
 * @param {string} text
 * @param {number} value
 * @param {string} unit
 * @param {number} all
 * @returns {HTMLElement} With a bar for its share of all.
 */
export function shareCell(text, value, unit, all) {
  const share = formatShare(value, all);
  const title = `${formatCount(value)} ${unit}, ${share}`;
  return make("td", { class: "bar", style: `--share: ${share}`, title }, text);
}

/**
 * @param {Page} page
 * @param {string} owner The item that the row is about.
 * @param {{text: string, ns: number, find: () => string}} longest
 * @returns {HTMLElement} With a link to the longest call or wait.
 */
export function longestCell(page, owner, { text, ns, find }) {
  const title = `${formatCount(ns)} ns; go there`;
  const jump = () => reveal(page, find());
  return make("td", {}, button(text, jump, { id: `max-${owner}`, class: "link", title }));
}
