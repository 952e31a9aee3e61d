// SPDX-License-Identifier: MIT
// The rows of the timeline as a tree: threads under their creators, or else the cores.

import { baseName, counted } from "./format.js";
import { addToGroup } from "./trace.js";

/** @typedef {import("./trace.js").Trace} Trace */
/** @typedef {import("./trace.js").Thread} Thread */

/**
 * @typedef {object} Branch
 * @property {string} id The same whenever the page is opened.
 * @property {string} label
 * @property {string} note
 * @property {string} [hint] What tells it from others of its name.
 * @property {Branch[]} children
 * @property {Branch} [parent]
 * @property {Thread[]} threads Those that ticking it selects.
 * @property {number} [process] Set where the row stands for a whole process.
 * @property {Thread} [thread]
 * @property {import("./trace.js").Stack} [stack]
 * @property {import("./trace.js").Core} [core]
 */

/**
 * @param {Branch} parent
 * @param {Branch} child
 */
function attach(parent, child) {
  child.parent = parent;
  parent.children.push(child);
}

/**
 * @param {Trace} trace
 * @param {Thread} thread
 * @returns {Branch}
 */
function threadBranch(trace, thread) {
  const tid = trace.tables.threads.tid[thread.id];
  /** @type {Branch} */
  const branch = {
    id: `t${thread.id}`,
    label: thread.name,
    note: isNaN(tid) || /\d*$/.exec(thread.name)?.[0] === String(tid) ? "" : String(tid),
    hint: trace.tables.threads.runs[thread.id],
    children: [],
    threads: [thread],
    thread,
  };
  for (const stack of thread.stacks) {
    const label = `coroutine ${stack.number}`;
    if (stack.number === 0) branch.stack = stack;
    else attach(branch, { id: `s${stack.id}`, label, note: "", children: [], threads: [], stack });
  }
  const { samples: stack } = thread;
  if (stack && thread.stacks.length)
    attach(branch, {
      id: `m${thread.id}`,
      label: "samples",
      note: "",
      children: [],
      threads: [],
      stack,
    });
  else if (stack) branch.stack = stack;
  return branch;
}

/**
 * @param {Trace} trace
 * @param {number} process
 * @returns {string} Its command line, without the program.
 */
function argumentsOf({ tables: { processes } }, process) {
  return processes.command[process].replace(/^('[^']*'|\\.|\S)+ ?/, "");
}

/**
 * @param {Trace} trace
 * @param {number} process
 * @param {Thread[]} threads
 * @returns {Branch}
 */
function processBranch(trace, process, threads) {
  const { processes, hosts } = trace.tables;
  const pid = processes.pid[process];
  const leader = threads.find((thread) => trace.tables.threads.tid[thread.id] === pid);
  const host = hosts.length > 1 ? `${hosts.name[processes.host[process]]} ` : "";
  return {
    id: `p${process}`,
    label: baseName(processes.executable[process]) || leader?.name || "process",
    note: `${host}pid ${pid} · ${counted(threads.length, "thread")}`,
    hint: argumentsOf(trace, process),
    children: [],
    threads,
    process,
  };
}

/**
 * @param {Branch} branch
 * @param {Branch} ancestor
 * @returns {boolean}
 */
function isWithin(branch, ancestor) {
  /** @type {Branch | undefined} */
  let above = branch;
  while (above && above !== ancestor) above = above.parent;
  return above === ancestor;
}

/**
 * A kernel trace has every process of the machine, and the traced one should not be lost among them.
 * @param {Branch[]} roots
 */
function putCallsFirst(roots) {
  const branches = Array.from(walk(roots), ({ branch }) => branch).reverse();
  const withCalls = new Set();
  for (const branch of branches)
    if (branch.stack || withCalls.has(branch)) withCalls.add(branch).add(branch.parent);
  for (const list of [roots, ...branches.map(({ children }) => children)])
    list.sort((a, b) => Number(withCalls.has(b)) - Number(withCalls.has(a)));
}

/**
 * A process of one thread is a single row. A thread whose creator is not shown hangs under its
 * process, and a process under the thread that forked it.
 * @param {Trace} trace
 * @returns {Branch[]} The roots.
 */
export function threadHierarchy(trace) {
  const { threads, processes } = trace.tables;
  const shown = trace.threads.filter((thread) => thread.selected);
  /** @type {(thread: Thread) => number} */
  const birth = ({ id }) => (isNaN(threads.start[id]) ? -Number.MAX_VALUE : threads.start[id]);
  shown.sort((a, b) => birth(a) - birth(b) || threads.tid[a.id] - threads.tid[b.id] || a.id - b.id);
  const branches = new Map(shown.map((thread) => [thread.id, threadBranch(trace, thread)]));
  /** @type {Map<number, Thread[]>} */
  const members = new Map();
  for (const thread of shown) addToGroup(members, thread.process, thread);

  /** @type {Map<number, Branch>} */
  const headings = new Map();
  /** @type {Branch[]} */
  const roots = [];
  for (const thread of shown) {
    const { process } = thread;
    const branch = /** @type {Branch} */ (branches.get(thread.id));
    const creator = branches.get(threads.parent[thread.id]);
    const siblings = members.get(process) ?? [];
    const heading = headings.get(process);
    let top = branch;
    if (isNaN(processes.pid[process]) || siblings.length === 1) {
      if (!isNaN(processes.pid[process]))
        Object.assign(branch, { process, hint: argumentsOf(trace, process) });
    } else if (!heading && creator?.thread?.process !== process) {
      top = processBranch(trace, process, siblings);
      headings.set(process, top);
      attach(top, branch);
    }
    // The model's creators form no cycle, but with the processes' rows added they might.
    const parent = creator ?? heading;
    if (parent && !(top.children.length && isWithin(parent, top))) attach(parent, top);
    else roots.push(top);
  }
  putCallsFirst(roots);
  return roots;
}

/**
 * @param {Trace} trace
 * @returns {Branch[]}
 */
export function coreHierarchy(trace) {
  const { hosts } = trace.tables;
  return [...trace.cores.values()]
    .sort((a, b) => a.host - b.host || a.cpu - b.cpu)
    .map((core) => ({
      id: `c${core.host}.${core.cpu}`,
      label: `CPU ${core.cpu}`,
      note: hosts.length > 1 ? hosts.name[core.host] : "",
      children: [],
      threads: [],
      core,
    }));
}

/**
 * Depth first, without recursion: a chain of creators may be thousands long.
 * @param {Branch[]} roots
 * @param {Set<string>} [closed] Their children are passed over.
 * @returns {Generator<{branch: Branch, level: number, position: number, siblings: number}>}
 */
export function* walk(roots, closed) {
  const pending = [{ list: roots, next: 0 }];
  while (pending.length) {
    const top = pending[pending.length - 1];
    const branch = top.list[top.next++];
    if (!branch) {
      pending.pop();
      continue;
    }
    yield { branch, level: pending.length, position: top.next, siblings: top.list.length };
    if (!closed?.has(branch.id)) pending.push({ list: branch.children, next: 0 });
  }
}
