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
import { startScope } from "./scope.js";
import { findMatches, startSearch } from "./search.js";
import { Store } from "./state.js";
import { Table } from "./table.js";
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
    this.#totals = store.derive(["range", "threads"], () => new Map());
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
    return this.totalsOf(this.store.state.measure);
  }

  /**
   * @param {import("./totals.js").Measure} measure
   * @returns {import("./totals.js").Totals}
   */
  totalsOf(measure) {
    const known = this.#totals();
    if (!known.has(measure))
      known.set(measure, computeTotals(this.trace, this.store.state, measure));
    return known.get(measure);
  }
}

export async function start() {
  const source = byId("tables");
  const page = new Page(new Trace(await unpack(source.textContent ?? "")));
  source.remove();
  startControls(page);
  startScope(page);
  startNotices(page);
  startDetails(page);
  startSearch(page);
  startTimeline(page);
  startRuler(page);
  new Tree(page);
  new FlameGraph(page);
  new Table(page);
  keepInFragment(page.trace, page.store);
  byId("loading").remove();
}
