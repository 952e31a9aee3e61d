// SPDX-License-Identifier: MIT
// The names beside the tracks, as an ARIA tree. Only the rows in sight exist as elements.

import { byId, make } from "./dom.js";
import { toggled } from "./state.js";
import { MIN_TRACK_HEIGHT, isSketched } from "./tracks.js";

/** @typedef {import("./tracks.js").Track} Track */
/** @typedef {import("./hierarchy.js").Branch} Branch */

// In pixels. Levels move closer together in a deep tree, so that names keep their room. Rows that
// would still lie further in are indented no more, and give their depth as a number.
const MAX_INDENT = 60;
const [NARROWEST_STEP, WIDEST_STEP] = [5, 12];
const PAGE_ROWS = 10;

export class Tree {
  /** @type {Map<Track, HTMLElement>} */
  #rows = new Map();
  /** @type {Branch | undefined} The one that the keys act on. */
  #current;
  #step = WIDEST_STEP;

  /** @param {import("./main.js").Page} page */
  constructor(page) {
    this.page = page;
    this.element = byId("tree");
    this.element.addEventListener("keydown", (event) => {
      if (this.#press(event.key)) event.preventDefault();
    });
    this.element.addEventListener(
      "focus",
      () => this.element.matches(":focus-visible") && this.#render(),
    );
    page.store.watch(["group", "closed"], () => {
      const deepest = page.layout.tracks.reduce((most, { level }) => Math.max(most, level - 1), 1);
      this.#step = Math.max(
        NARROWEST_STEP,
        Math.min(Math.floor(MAX_INDENT / deepest), WIDEST_STEP),
      );
      this.element.style.setProperty("--step", `${this.#step}px`);
    });
    page.store.watch(["scroll", "group", "closed", "deep", "threads", "search"], () =>
      this.#render(),
    );
  }

  #render() {
    const { store, layout, matches } = this.page;
    const { scroll, threads } = store.state;
    if (document.activeElement === this.element) this.#followScrolling();
    const current = this.#currentTrack();
    const tracks = new Set(layout.between(scroll, scroll + byId("tracks").clientHeight));
    if (current) tracks.add(current);
    const ticked = new Set(threads);

    const ordered = [...tracks].sort((a, b) => a.top - b.top);
    this.#rows = new Map(
      ordered.map((track) => [track, this.#rows.get(track) ?? this.#row(track)]),
    );
    /** @type {Set<Element>} */
    const wanted = new Set(this.#rows.values());
    for (const row of [...this.element.children]) if (!wanted.has(row)) row.remove();
    let index = 0;
    for (const [track, row] of this.#rows) {
      const { branch } = track;
      const next = this.element.children[index++];
      if (next !== row) this.element.insertBefore(row, next ?? null);
      if (branch.threads.length)
        row.ariaSelected = String(branch.threads.every(({ id }) => ticked.has(id)));
      row.classList.toggle("current", track === current);
      row.classList.toggle("found", matches.threads.has(branch.thread?.id ?? -1));
    }
    this.element.setAttribute("aria-activedescendant", current ? `row-${current.branch.id}` : "");
  }

  /** The row that shows the focus must be one of those in sight. */
  #followScrolling() {
    const { store, layout } = this.page;
    const { scroll } = store.state;
    const inSight = layout.between(scroll, scroll + byId("tracks").clientHeight - 1);
    if (!inSight.some(({ branch }) => branch === this.#current)) this.#current = inSight[0]?.branch;
  }

  /** @returns {Track | undefined} */
  #currentTrack() {
    const { tracks } = this.page.layout;
    return tracks.find(({ branch }) => branch === this.#current) ?? tracks[0];
  }

  /**
   * @param {Track} track
   * @returns {HTMLElement}
   */
  #row({ branch, level, position, siblings, top, height }) {
    const { store, layout } = this.page;
    /** @type {(name: string, text: string, title: string, act: () => void) => HTMLElement} */
    const control = (name, text, title, act) => {
      const element = make("span", { class: name, title, "aria-hidden": "true" }, text);
      element.addEventListener("click", (event) => {
        event.stopPropagation();
        this.#current = branch;
        act();
      });
      return element;
    };
    // The hint comes first, as the end is cut off, and the details have the ids.
    const hint = branch.label.startsWith(branch.hint ?? "") ? "" : branch.hint;
    const note = [hint, branch.note].filter(Boolean).join(" · ");
    const indent = Math.min(level - 1, Math.floor(MAX_INDENT / this.#step));
    const line = make(
      "div",
      { class: "line" },
      control("twisty", "", "Show or hide what it created", () => this.#toggleOpen(branch)),
      indent < level - 1
        ? make("span", { class: "tag", title: "Depth in the tree" }, `${level - 1}`)
        : "",
      make("span", { class: "name", title: branch.label }, branch.label),
      " ",
      make("span", { class: "note", title: note }, note),
    );
    const row = make("div", {
      id: `row-${branch.id}`,
      role: "treeitem",
      class: branch.process === undefined ? "row" : "row process",
      style: `top: ${top}px; height: ${height}px; --indent: ${indent}`,
      "aria-level": String(level),
      "aria-posinset": String(position),
      "aria-setsize": String(siblings),
    });
    const head = make("div", { class: "head" }, line);
    row.append(head);
    if (branch.children.length) row.ariaExpanded = String(!store.state.closed.includes(branch.id));
    if (branch.threads.length)
      line.append(control("tick", "", "Limit the totals to this", () => this.#toggleTick(branch)));
    if (branch.stack && isSketched(branch.stack, layout.labelledDepths)) {
      const depth = branch.stack.depths.length;
      const text = store.state.deep.includes(branch.id) ? "fewer levels" : `all ${depth} levels`;
      head.append(control("depth", text, "", () => this.#toggleDepth(branch)));
    }
    row.addEventListener("click", () => this.#choose(branch));
    return row;
  }

  /** @param {Branch} branch */
  #choose(branch) {
    this.#current = branch;
    if (branch.threads.length) this.page.store.set({ item: `thread${branch.threads[0].id}` });
    this.#render();
  }

  /** @param {Branch} branch */
  #toggleOpen({ id, children }) {
    const { store } = this.page;
    if (children.length) store.set({ closed: toggled(store.state.closed, id) });
  }

  /** @param {Branch} branch */
  #toggleDepth({ id }) {
    const { store } = this.page;
    store.set({ deep: toggled(store.state.deep, id) });
  }

  /** @param {Branch} branch */
  #toggleTick({ threads }) {
    const { store } = this.page;
    const ticked = new Set(store.state.threads);
    const all = threads.every(({ id }) => ticked.has(id));
    for (const { id } of threads) ticked[all ? "delete" : "add"](id);
    store.set({ threads: [...ticked] });
  }

  /**
   * The keys of the ARIA tree pattern.
   * @param {string} key
   * @returns {boolean} Whether it was one of them.
   */
  #press(key) {
    const { store, layout } = this.page;
    const track = this.#currentTrack();
    if (!track) return false;
    const { branch } = track;
    const at = layout.tracks.indexOf(track);
    const open = branch.children.length > 0 && !store.state.closed.includes(branch.id);
    const parent = layout.tracks.findIndex((other) => other.branch === branch.parent);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => this.#moveTo(at + 1),
      ArrowUp: () => this.#moveTo(at - 1),
      PageDown: () => this.#moveTo(at + PAGE_ROWS),
      PageUp: () => this.#moveTo(at - PAGE_ROWS),
      Home: () => this.#moveTo(0),
      End: () => this.#moveTo(Infinity),
      ArrowRight: () => (open ? this.#moveTo(at + 1) : this.#toggleOpen(branch)),
      ArrowLeft: () => (open ? this.#toggleOpen(branch) : this.#moveTo(parent < 0 ? at : parent)),
      Enter: () => this.#choose(branch),
      " ": () => this.#toggleTick(branch),
      e: () => this.#toggleDepth(branch),
    };
    actions[key]?.();
    return key in actions;
  }

  /** @param {number} index */
  #moveTo(index) {
    const { store, layout } = this.page;
    const { branch, top } = layout.tracks[Math.min(Math.max(index, 0), layout.tracks.length - 1)];
    const lowest = top + 2 * MIN_TRACK_HEIGHT - byId("tracks").clientHeight;
    this.#current = branch;
    store.set({ scroll: Math.min(top, Math.max(store.state.scroll, lowest)) });
    this.#render();
  }
}
