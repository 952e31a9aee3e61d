// SPDX-License-Identifier: MIT
// The sortable table, which lists either the functions or the objects that were waited on.

import { button, byId, make } from "./dom.js";
import { counted } from "./format.js";
import { functionSheet } from "./table-functions.js";
import { waitSheet } from "./table-waits.js";

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {Record<string, number>} values By column.
 * @property {(matches: import("./search.js").Matches) => boolean} fits
 * @property {() => HTMLElement[]} cells
 */

/**
 * @typedef {object} Sheet
 * @property {Record<string, string>} columns Their headings. The first is "name".
 * @property {Entry[]} entries In the order that they have when no column is chosen.
 * @property {string} noun
 * @property {string} empty What to say in place of no entries.
 */

// Rows are added this many at a time: ten thousand at once would take seconds.
const BATCH = 100;

export class Table {
  /** @type {Entry[]} Those that the search leaves, in order. */
  #listed = [];
  #shown = BATCH;
  #sheet;

  /** @param {import("./main.js").Page} page */
  constructor(page) {
    const { store } = page;
    const body = byId("rows");
    this.page = page;
    this.#sheet = store.derive(["range", "threads", "measure", "list"], () => {
      this.#shown = BATCH;
      return store.state.list === "waits" ? waitSheet(page) : functionSheet(page);
    });
    store.watch(["range", "threads", "measure", "list", "sort", "search", "theme"], () =>
      this.#render(),
    );
    byId("more").addEventListener("click", () => {
      const first = body.children.length;
      this.#shown = first + BATCH;
      this.#addRows();
      body.children[first].querySelector("button")?.focus();
    });
    body.addEventListener("focusin", ({ target }) =>
      this.#openToTab(/** @type {HTMLElement} */ (target).closest("tr")),
    );
    body.addEventListener("keydown", (event) => {
      if (this.#moveFocus(/** @type {HTMLElement} */ (event.target), event.key))
        event.preventDefault();
    });
  }

  #render() {
    const { store, matches } = this.page;
    const { columns, entries } = this.#sheet();
    const reversed = store.state.sort.startsWith("-");
    const sorted = Object.keys(columns).find((key) => store.state.sort.endsWith(key));
    const found = entries.filter((entry) => entry.fits(matches));
    // A search for something of another kind, such as a thread, leaves the whole list.
    const searched = store.state.list === "waits" ? matches.objects : matches.functions;
    this.#listed = searched.size ? found : [...entries];
    if (sorted === "name") this.#listed.sort((a, b) => a.name.localeCompare(b.name));
    else if (sorted) this.#listed.sort((a, b) => b.values[sorted] - a.values[sorted]);
    if (sorted && reversed) this.#listed.reverse();

    const headings = Object.entries(columns).map(([key, text]) => {
      const order = (key === "name") === reversed ? "descending" : "ascending";
      const sort = () => store.set({ sort: store.state.sort === key ? `-${key}` : key });
      return make(
        "th",
        { scope: "col", "aria-sort": key === sorted ? order : "none" },
        button(text, sort, { id: `sort-${key}` }),
      );
    });
    byId("columns").replaceChildren(...headings);
    byId("rows").replaceChildren();
    this.#addRows();
    this.#openToTab(byId("rows").firstElementChild);
  }

  #addRows() {
    const { noun, empty } = this.#sheet();
    const body = byId("rows");
    const next = this.#listed.slice(body.children.length, this.#shown);
    body.append(...next.map((entry) => make("tr", {}, ...entry.cells())));
    const left = this.#listed.length - body.children.length;
    byId("more").hidden = left === 0;
    byId("more").textContent = `Show more (${counted(left, noun)} left)`;
    byId("no-rows").hidden = this.#listed.length > 0;
    byId("no-rows").textContent = empty;
  }

  /**
   * Tab stops in one row only, or what lies after the table would be out of reach.
   * @param {Element | null} row
   */
  #openToTab(row) {
    for (const control of byId("rows").querySelectorAll("button"))
      control.tabIndex = row?.contains(control) ? 0 : -1;
  }

  /**
   * @param {HTMLElement} control
   * @param {string} key
   * @returns {boolean} Whether the key is one that moves between rows.
   */
  #moveFocus(control, key) {
    const { rows } = /** @type {HTMLTableSectionElement} */ (byId("rows"));
    const at = control.closest("tr")?.sectionRowIndex ?? 0;
    const index = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 }[key];
    if (index === undefined) return false;
    const row = rows[index];
    const column = control.closest("td")?.cellIndex ?? 0;
    (row?.cells[column].querySelector("button") ?? row?.querySelector("button"))?.focus();
    return true;
  }
}
