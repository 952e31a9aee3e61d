// SPDX-License-Identifier: MIT
// How long a thread ran within any stretch of time, from its scheduling states.

import { firstWhere } from "./band.js";
import { CpuState } from "./tables.js";

export class CpuClock {
  /**
   * @param {import("./band.js").Spans} spans
   * @param {import("./trace.js").Thread} thread
   */
  constructor(spans, thread) {
    this.spans = spans;
    this.ids = (thread.active?.ids ?? new Uint32Array()).filter(
      (span) => spans.key[span] === CpuState.RUNNING,
    );
    /** False if states were merged, or if the thread divided its time among several stacks. */
    this.exact =
      this.ids.every((span) => spans.merged[span] <= 1) &&
      thread.stacks.every(({ number }) => number === 0);
    /** The time run before each span. */
    this.before = new Float64Array(this.ids.length + 1);
    this.ids.forEach((span, at) => (this.before[at + 1] = this.before[at] + this.#ranIn(span)));
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {number}
   */
  between(from, to) {
    return this.#at(to) - this.#at(from);
  }

  /**
   * @param {number} span
   * @returns {number}
   */
  #ranIn(span) {
    return this.spans.merged[span] ? this.spans.value[span] : this.spans.duration[span];
  }

  /**
   * @param {number} time
   * @returns {number}
   */
  #at(time) {
    const { ids, spans, before } = this;
    const at = firstWhere(ids.length, (index) => spans.start[ids[index]] > time) - 1;
    if (at < 0) return 0;
    const span = ids[at];
    const passed = Math.min(time - spans.start[span], spans.duration[span]);
    return before[at] + passed * (this.#ranIn(span) / spans.duration[span] || 0);
  }
}
