// SPDX-License-Identifier: MIT
// Opens a file with speedscope's own importer, and prints how often each profile enters each stack.
// Calls of no length are not counted. Fails if the importer complains.
//
// Usage: node speedscope.js FILE

import assert from "node:assert/strict";
import fs from "node:fs";
import vm from "node:vm";

const RELEASE = new URL("node_modules/speedscope/dist/release/", import.meta.url);
const HALF_NANOSECOND = 0.0005;

/** @returns {any} a stand-in for the browser, which allows everything and does nothing */
function anything() {
  return new Proxy(function () {}, {
    get: (_, key) => (key === Symbol.toPrimitive ? () => "" : anything()),
    set: () => true,
    apply: anything,
    construct: anything,
  });
}

/**
 * The package has only the bundle of the whole page, which exports nothing.
 * @param {string[]} complaints gets what the importer would write to the console
 * @returns {Promise<(name: string, text: string) => Promise<any>>}
 */
async function loadImporter(complaints) {
  const name = fs.readdirSync(RELEASE).find((file) => /^speedscope-.*\.js$/.test(file));
  const source = fs
    .readFileSync(new URL(name, RELEASE), "utf8")
    .replace(/importProfileGroupFromText:(?=\(\)=>)/, "$&globalThis.importer=")
    .replace(/console\.log\(`speedscope v/, "return;$&");
  const page = {
    console: { log() {}, warn: (text) => complaints.push(text), assert },
    TextDecoder,
    TextEncoder,
  };
  for (const key of ["self", "window", "document", "navigator"]) page[key] = anything();
  vm.runInNewContext(source, page);
  // It sets its modules up in promises.
  await new Promise(setImmediate);
  return page.importer();
}

/**
 * @param {any} profile
 * @returns {Record<string, number>}
 */
function countStacks(profile) {
  const counts = {};
  const stack = [];
  profile.forEachCall(
    (node, start) => stack.push({ name: node.frame.name, start }),
    (_, end) => {
      const path = stack.map(({ name }) => name).join(";");
      if (end - stack.pop().start > HALF_NANOSECOND) counts[path] = (counts[path] ?? 0) + 1;
    },
  );
  return counts;
}

const complaints = [];
const importer = await loadImporter(complaints);
const { profiles } = await importer("trace.json", fs.readFileSync(process.argv[2], "utf8"));
assert.deepEqual(complaints.slice(0, 5), []);
console.log(
  JSON.stringify(profiles.map((one) => ({ name: one.getName(), stacks: countStacks(one) }))),
);
