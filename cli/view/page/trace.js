// SPDX-License-Identifier: MIT
// The tables of a trace, linked up into threads, stacks, cores and arrows.

import { Band } from "./band.js";
import { formatOption } from "./format.js";
import { waitName } from "./names.js";
import { CpuClock } from "./on-cpu.js";
import { weighSamples } from "./samples.js";
import { CpuState, HoldsOf, Kind, LinkKind } from "./tables.js";

/**
 * @typedef {object} Thread
 * @property {number} id Its row in the table.
 * @property {string} name
 * @property {number} process
 * @property {number} from When the trace first has it.
 * @property {number} to
 * @property {boolean} selected By the command's options; the page shows no other.
 * @property {string} killedBy The signal that ended its process while it ran, or "".
 * @property {boolean} faulted It brought that signal on itself.
 * @property {Stack[]} stacks Those with calls: its own, and the coroutines that it ran last.
 * @property {Stack} [samples]
 * @property {CpuClock} [clock] See clockOf().
 * @property {Band} [active] When it was running or pre-empted.
 * @property {Band} [blocked]
 * @property {Band} [waits]
 * @property {Band} [marks]
 * @property {Band} [gaps]
 */

/**
 * @typedef {object} Stack
 * @property {number} id For samples, that of the thread.
 * @property {number} number Of a coroutine, else 0.
 * @property {Thread} thread
 * @property {Band[]} depths
 * @property {boolean} [sampled] It holds stretches of samples, not calls.
 * @property {number} [trunk] How many outer levels nearly all of those have in common.
 * @property {boolean} [minor] They are few beside those of other threads.
 */

/** @typedef {{host: number, cpu: number, running?: Band}} Core */

/**
 * @typedef {object} Arrow
 * @property {number} kind A LinkKind.
 * @property {Thread} from
 * @property {Thread} to
 * @property {number} sent
 * @property {number} received NaN if unknown.
 * @property {Core} [fromCore]
 * @property {Core} [toCore] Where the receiver ran next.
 * @property {string} [label]
 */

/**
 * @template K, V
 * @param {Map<K, V[]>} groups
 * @param {K} key
 * @param {V} value
 */
export function addToGroup(groups, key, value) {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/**
 * @param {import("./tables.js").Tables} tables
 * @returns {string} The options that chose what the page holds; empty if it holds all.
 */
function selectionOf({ selection: { options, since, until } }) {
  /** @type {(option: string, time: number) => string} */
  const limit = (option, time) => (isNaN(time) ? "" : ` ${option} ${formatOption(time)}`);
  return (options[0] + limit("--since", since[0]) + limit("--until", until[0])).trim();
}

/**
 * @param {import("./tables.js").Tables} tables
 * @returns {import("./totals.js").Measure[]} Those that the page has data for; at least one.
 */
function measuresOf({ nodes, muted, sampleNodes }) {
  /** @type {import("./totals.js").Measure[]} */
  const measures = nodes.length || muted.length || !sampleNodes.length ? ["time"] : [];
  if (nodes.length && nodes.cpu.some(Boolean)) measures.push("cpu");
  if (sampleNodes.length) measures.push("samples");
  return measures;
}

/**
 * @param {import("./tables.js").Tables} tables
 * @returns {number[]} By cause, the object that was waited on; -1 if that is not listed.
 */
function objectsOf({ causes, objects }) {
  // A thread's name may change between two joins.
  /** @type {(cause: number) => string} */
  const key = (cause) => {
    const { process, kind, address, name } = causes;
    return [
      process[cause],
      kind[cause],
      address[cause],
      kind[cause] !== "join" && name[cause],
    ].join();
  };
  const rows = new Map(Array.from(objects, (_, object) => [key(objects.cause[object]), object]));
  return Array.from(causes, (_, cause) => rows.get(key(cause)) ?? -1);
}

export class Trace {
  /** @param {import("./tables.js").Tables} tables */
  constructor(tables) {
    this.tables = tables;
    this.start = tables.trace.start[0];
    this.end = Math.max(tables.trace.end[0], this.start + 1);
    /** The time on a CPU that a sample stands for, or NaN. */
    this.period = tables.trace.sampledTime[0] / tables.trace.samples[0];
    this.selection = selectionOf(tables);
    this.measures = measuresOf(tables);
    /** @type {("functions" | "waits")[]} What the table can list. */
    this.lists = tables.objects.length ? ["functions", "waits"] : ["functions"];
    this.objectOf = objectsOf(tables);
    this.threads = Array.from({ length: tables.threads.length }, (_, id) => this.#thread(id));
    /** @type {Stack[]} */
    this.stacks = Array.from({ length: tables.stacks.length }, (_, id) => ({
      id,
      number: tables.stacks.number[id],
      thread: this.threads[tables.stacks.thread[id]],
      depths: [],
    }));
    /** @type {Map<string, Core>} */
    this.cores = new Map();
    /** The row of each span. */
    this.spanRow = new Uint32Array(tables.spans.length);
    this.#linkRows();
    weighSamples(this);
    /** By item, the row of a call's values. */
    this.valuesOf = new Map(
      Array.from(tables.values, (_, row) => {
        return [(tables.values.slowest[row] ? "slow" : "span") + tables.values.row[row], row];
      }),
    );
    for (const stack of this.stacks) if (stack.depths.length) stack.thread.stacks.push(stack);
    this.arrows = [...this.#creations(), ...this.#links(), ...this.#waitEnds()]
      .filter(
        ({ from, to, sent }) =>
          from.selected && to.selected && sent >= this.start && sent <= this.end,
      )
      .map((arrow) => this.#withCores(arrow));
    /** @type {Map<number, number[]>[]} By HoldsOf and then by row, the rows of `holds`. */
    this.holds = Object.values(HoldsOf).map(() => new Map());
    for (let row = 0; row < tables.holds.length; row++)
      addToGroup(this.holds[tables.holds.of[row]], tables.holds.row[row], row);
    /** @type {Map<number, number[]>} */
    this.paths = new Map();
    for (let row = 0; row < tables.frames.length; row++)
      addToGroup(this.paths, tables.frames.path[row], tables.frames.fn[row]);
  }

  /**
   * @param {number} span
   * @returns {Thread}
   */
  threadOf(span) {
    const { kind, owner } = this.tables.rows;
    const row = this.spanRow[span];
    return kind[row] === Kind.CALLS ? this.stacks[owner[row]].thread : this.threads[owner[row]];
  }

  /**
   * @param {number} span
   * @returns {number} A Kind.
   */
  kindOf(span) {
    return this.tables.rows.kind[this.spanRow[span]];
  }

  /**
   * @param {number} span
   * @returns {Stack | undefined} Of a call, or of samples.
   */
  stackOf(span) {
    const kind = this.kindOf(span);
    if (kind === Kind.CALLS) return this.stacks[this.tables.rows.owner[this.spanRow[span]]];
    return kind === Kind.SAMPLES ? this.threadOf(span).samples : undefined;
  }

  /**
   * @param {Thread} thread
   * @returns {CpuClock}
   */
  clockOf(thread) {
    return (thread.clock ??= new CpuClock(this.tables.spans, thread));
  }

  /**
   * @param {number} id
   * @returns {Thread}
   */
  #thread(id) {
    const { threads, processes } = this.tables;
    const process = threads.process[id];
    const from = isNaN(threads.start[id]) ? threads.first[id] : threads.start[id];
    const to = [threads.end[id], processes.end[process], this.end].find((end) => !isNaN(end));
    const until = Math.min(to ?? this.end, this.end);
    return {
      id,
      name: threads.name[id] || (isNaN(threads.tid[id]) ? "thread" : `thread ${threads.tid[id]}`),
      process,
      from: Math.max(from, this.start),
      to: until,
      selected: threads.selected[id] === 1,
      killedBy: until >= processes.end[process] ? processes.signal[process] : "",
      faulted: threads.faulted[id] === 1,
      stacks: [],
    };
  }

  /**
   * @param {Thread} thread
   * @param {number} cpu
   * @returns {Core | undefined}
   */
  #core(thread, cpu) {
    if (!(cpu >= 0)) return undefined;
    const host = this.tables.processes.host[thread.process];
    const key = `${host}.${cpu}`;
    if (!this.cores.has(key)) this.cores.set(key, { host, cpu });
    return this.cores.get(key);
  }

  /**
   * @param {Thread} thread
   * @param {number} from
   * @param {number} to
   * @returns {Core | undefined} The first that it ran on between these times.
   */
  #coreAt(thread, from, to) {
    const { rows, spans } = this.tables;
    const span = thread.active?.between(from, to).find((id) => spans.key[id] === CpuState.RUNNING);
    return span === undefined ? undefined : this.#core(thread, rows.slot[this.spanRow[span]]);
  }

  /**
   * @param {Arrow} arrow
   * @returns {Arrow}
   */
  #withCores({ kind, from, to, sent, received, fromCore, toCore, label }) {
    fromCore ??= this.#coreAt(from, sent, sent);
    toCore ??= this.#coreAt(to, received || sent, Infinity);
    return { kind, from, to, sent, received, fromCore, toCore, label };
  }

  #linkRows() {
    const { rows, spans } = this.tables;
    const ids = new Uint32Array(spans.length);
    for (let id = 0; id < ids.length; id++) ids[id] = id;
    /** @type {Map<Thread, Band[]>} */
    const active = new Map();
    /** @type {Map<Core, Band[]>} */
    const running = new Map();

    for (let row = 0, first = 0; row < rows.length; first += rows.spans[row++]) {
      const band = new Band(spans, ids.subarray(first, first + rows.spans[row]));
      this.spanRow.fill(row, first, first + rows.spans[row]);
      const thread = this.threadOf(first);
      const kind = rows.kind[row];
      if (kind === Kind.CALLS) this.stacks[rows.owner[row]].depths[rows.slot[row]] = band;
      else if (kind === Kind.SAMPLES) {
        thread.samples ??= { id: thread.id, number: 0, thread, depths: [], sampled: true };
        thread.samples.depths[rows.slot[row]] = band;
      } else if (kind === Kind.WAITS) thread.waits = band;
      else if (kind === Kind.MARKS) thread.marks = band;
      else if (kind === Kind.GAPS) thread.gaps = band;
      else if (spans.key[first] === CpuState.BLOCKED) thread.blocked = band;
      else addToGroup(active, thread, band);
      const core = kind === Kind.STATES && thread.selected && this.#core(thread, rows.slot[row]);
      if (core) addToGroup(running, core, band);
    }
    for (const [thread, bands] of active) thread.active = Band.join(bands);
    for (const [core, bands] of running) core.running = Band.join(bands);
  }

  /** @returns {Generator<Arrow>} */
  *#creations() {
    const { parent, start } = this.tables.threads;
    for (const to of this.threads) {
      const from = this.threads[parent[to.id]];
      const sent = start[to.id];
      if (from) yield { kind: LinkKind.CREATION, from, to, sent, received: sent };
    }
  }

  /** @returns {Generator<Arrow>} */
  *#links() {
    const { links } = this.tables;
    for (let row = 0; row < links.length; row++) {
      const from = this.threads[links.from[row]];
      const to = this.threads[links.to[row]];
      const sent = links.sent[row];
      yield {
        kind: links.kind[row],
        from,
        to,
        sent,
        received: sent + links.delay[row],
        fromCore: this.#core(from, links.cpu[row]),
        toCore: this.#core(to, links.toCpu[row]),
        label: links.label[row],
      };
    }
  }

  /** @returns {Generator<Arrow>} */
  *#waitEnds() {
    const { spans, causes } = this.tables;
    for (const to of this.threads) {
      for (const span of to.waits?.ids ?? []) {
        if (spans.merged[span] || spans.value[span] < 0) continue;
        const cause = spans.key[span];
        const received = spans.start[span] + spans.duration[span];
        yield {
          kind: LinkKind.WAKEUP,
          from: this.threads[causes.by[cause]],
          to,
          sent: received - spans.value[span],
          received,
          label: waitName(this, cause),
        };
      }
    }
  }
}
