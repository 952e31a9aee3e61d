// SPDX-License-Identifier: MIT
// Unpacks the trace and starts the parts of the page.

import { Colors, chooseHues } from "./colors.js";
import { startControls } from "./controls.js";
import { startDetails } from "./details.js";
import { byId } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { keepInFragment, readFragment } from "./fragment.js";
import { startNotices } from "./notices.js";
import { startRuler } from "./ruler.js";
import { findMatches, startSearch } from "./search.js";
import { Store } from "./state.js";
import { FunctionTable } from "./table.js";
import { startTimeline } from "./timeline.js";
import { computeTotals } from "./totals.js";
import { Trace } from "./trace.js";
import { Layout } from "./tracks.js";
import { Tree } from "./tree.js";
import { unpack } from "./unpack.js";

/** What every part shares: the trace, the state, and what follows from the two. */
export class Page {
  #matches;
  #colors;
  #totals;

  /** @param {Trace} trace */
  constructor(trace) {
    const store = new Store(readFragment(trace));
    const systemDark = matchMedia("(prefers-color-scheme: dark)");
    const hues = chooseHues(trace.tables);
    this.trace = trace;
    this.store = store;
    this.layout = new Layout(trace, byId("tracks").clientHeight);

    // These watchers come before those of the parts, so the parts always find fresh values.
    store.watch(["theme"], () => {
      const system = systemDark.matches ? "dark" : "light";
      document.documentElement.dataset.theme = store.state.theme || system;
    });
    systemDark.addEventListener("change", () => store.touch("theme"));
    this.#matches = store.derive(["search"], () => findMatches(trace, store.state.search));
    this.#colors = store.derive(["search", "theme"], () => new Colors(trace, hues, this.matches));
    this.#totals = store.derive(["range", "threads"], () => computeTotals(trace, store.state));
  }

  /** @returns {import("./search.js").Matches} */
  get matches() {
    return this.#matches();
  }

  /** @returns {Colors} */
  get colors() {
    return this.#colors();
  }

  /** @returns {import("./totals.js").Totals} */
  get totals() {
    return this.#totals();
  }
}

async function start() {
  const source = byId("tables");
  const page = new Page(new Trace(await unpack(source.textContent ?? "")));
  source.remove();
  startControls(page);
  startNotices(page);
  startDetails(page);
  startSearch(page);
  startTimeline(page);
  startRuler(page);
  new Tree(page);
  new FlameGraph(page);
  new FunctionTable(page);
  keepInFragment(page.trace, page.store);
  byId("loading").remove();
}

start().catch((/** @type {unknown} */ error) => {
  byId("loading").textContent = `This file is damaged, or the browser is too old for it: ${error}`;
  throw error;
});
