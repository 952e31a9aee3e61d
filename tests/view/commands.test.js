// SPDX-License-Identifier: MIT
// The page's numbers are those of `report`, `graph`, `slowest` and `waits`, to the nanosecond.

import assert from "node:assert/strict";
import {
  description,
  importRows,
  json,
  near,
  pageOf,
  plainTable,
  press,
  sorted,
  suite,
  table,
  text,
  threadline,
} from "./harness.js";

async function sameAsReport(page, source) {
  const expected = json("report", ...source).functions.map((line) => {
    const { name, calls, total_ns: total, self_ns: self, max_ns: max } = line;
    return { name, calls, total, self, max };
  });
  assert.ok(expected.length > 2);
  assert.deepEqual(sorted(await table(page)), sorted(expected));
}

async function sameOnCpu(page, source) {
  await press(page, "On CPU");
  const expected = json("report", ...source)
    .functions.filter((line) => line.calls || line.on_cpu_ns)
    .map((line) => [line.name, line.on_cpu_ns, line.self_on_cpu_ns]);
  const shown = (await table(page)).map(({ name, total, self }) => [name, total, self]);
  assert.deepEqual(sorted(shown), sorted(expected));
  await press(page, "Elapsed");
}

async function sameCallersAndSlowest(page, name, source) {
  await press(page, name);
  const details = await description(page);
  const [root] = json("graph", "--callers", "--function", name, ...source).roots;
  assert.deepEqual(
    sorted(
      details.Callers.map((line) => [
        line.name,
        parseInt(line.note.replaceAll(",", "")),
        line.value,
      ]),
    ),
    sorted(root.children.map((caller) => [caller.name, caller.calls, caller.total_ns])),
  );
  const { calls } = json("slowest", "--top", "10", "--function", name, ...source);
  assert.deepEqual(
    details["Slowest calls"].map(({ value }) => value),
    calls.map((slow) => slow.duration_ns),
  );
  await page.locator("#described ul").last().getByRole("button").first().click();
  assert.deepEqual((await description(page)).stacks, [calls[0].stack.reverse()]);
  await page.getByRole("searchbox").fill("");
}

async function sameWaits(page, source) {
  await press(page, "Waits");
  const expected = json("waits", ...source).objects.map(({ kind, name, ...object }) => {
    assert.ok(kind === "join" || /^\w+(\+0x\w+)?$/.test(name), name);
    return [name, object.count, object.total_ns, object.max_ns];
  });
  assert.ok(expected.length > 0);
  assert.deepEqual(sorted(await plainTable(page)), sorted(expected));
  await press(page, "Functions");
}

threadline("record", "--waits", "--sched", "-o", "pool", "./thumbnails");
threadline("record", "--sched", "-o", "stacks", "./coroutines");
threadline("record", "--light", "-o", "light", "./hot-and-cold");

// fib() calls itself, directly and through memo(). No two leaves take the same time.
const rows = [];
let now = 0;
function call(name, n) {
  const start = now;
  now += 10 + ((rows.length * 7919) % 1009);
  if (name === "memo") call("fib", n);
  else if (n > 1) ["fib", "memo"].forEach((callee, at) => call(callee, n - 1 - at));
  rows.push({ tid: 1, cpu: 0, function: name, start, end: now++ });
}
call("main", 12);
importRows("fib", rows, "--max-calls=100");

// A step() of 1 µs every 10 µs. Only the first is slow, and is on no CPU.
const steps = Array.from({ length: 2000 }, (_, at) => 1e8 + 10000 * at);
importRows(
  "steps",
  [
    { tid: 1, function: "step", start: 0, end: 9e7 },
    ...steps.map((start) => ({ tid: 1, cpu: 0, function: "step", start, end: start + 1000 })),
  ],
  "--max-calls=1000",
);

// From the middle of main's longest join, so that it cuts calls, states and a wait at both ends.
const { name: joined, longest, max_ns } = json("waits", "--kind", "join", "pool").objects[0];
const [since, until] = [0.25, 0.75].map((part) => longest.start_ns + Math.round(max_ns * part));
const CUT = ["--since", `${since}ns`, "--until", `${until}ns`, "pool"];

suite("the page agrees with the commands", async (check) => {
  await check("on a whole recording", pageOf("pool", "pool"), async (page) => {
    await sameAsReport(page, ["pool"]);
    await sameOnCpu(page, ["pool"]);
    await sameWaits(page, ["pool"]);
    await sameCallersAndSlowest(page, "decode_block", ["pool"]);
    assert.equal(await text(page, "#scope"), "whole trace, all threads");
  });

  await check("on a selection", pageOf("cut", ...CUT), async (page) => {
    await sameAsReport(page, CUT);
    await sameOnCpu(page, CUT);
    await sameWaits(page, CUT);
    assert.match(await text(page, "#scope"), /^the selection --since [\d.]+m?s --until [\d.]+m?s$/);
    await press(page, "Waits");
    await page.getByRole("row", { name: joined }).locator(".link").click();
    const wait = await description(page);
    assert.match(wait.Duration, /^≥ /);
  });

  await check(
    "on the same time, chosen in the page",
    "pool.html",
    async (page) => {
      await sameAsReport(page, CUT);
      await sameOnCpu(page, CUT);
      await sameWaits(page, CUT);
    },
    { fragment: `#range=${since},${until}` },
  );

  await check("on a recursion, most of it merged", "fib.html", async (page) => {
    assert.match(await text(page, "#notices"), /drawn as density/);
    await sameAsReport(page, ["fib"]);
    await sameOnCpu(page, ["fib"]);
    await sameCallersAndSlowest(page, "fib", ["fib"]);
  });

  await check(
    "nearly, on the CPU time of merged calls in a range",
    "steps.html",
    async (page) => {
      const [{ calls, total }] = await table(page);
      near(calls, 1000, 10);
      near(total, 1000 * 1000, 10000);
      assert.match(await text(page, "#scope"), /≈/);
    },
    { fragment: `#measure=cpu&range=${steps[500]},${steps[1500]}` },
  );

  await check("on coroutines", pageOf("stacks", "stacks"), async (page) => {
    await sameAsReport(page, ["stacks"]);
    await sameOnCpu(page, ["stacks"]);
  });

  await check("on muted functions", pageOf("light", "light"), async (page) => {
    await sameAsReport(page, ["light"]);
    const tiny = json("report", "light").functions.find(({ name }) => name === "tiny");
    assert.match(await text(page, "#notices"), /4 muted functions, .*tiny/);
    assert.equal(await page.locator("#rows .tag:visible").count(), 4);
    await press(page, "tiny");
    const muted = (tiny.calls - tiny.timed_calls).toLocaleString("en-US");
    assert.equal((await description(page))["Muted calls"], `${muted}, not timed`);
  });
});
