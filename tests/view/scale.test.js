// SPDX-License-Identifier: MIT
// Traces that are too large to keep or to draw whole. tests/bench/view.sh has the timings.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import {
  depthY,
  description,
  importRows,
  near,
  pixels,
  row,
  spot,
  suite,
  table,
  threadline,
  tree,
} from "./harness.js";

// Every 10 µs a step() with two tick() calls in it; one step is slow, and one tick a little so.
const STEPS = 10000;
const [SLOW_STEP, SLOW_TICK] = [2000, 7000];
const rows = [{ tid: 1, name: "busy", function: "main", start: 0, end: STEPS * 10000 }];
const add = (name, start, duration) => rows.push({ tid: 1, function: name, start, duration });
for (let step = 0; step < STEPS; step++) {
  add("step", step * 10000, step === SLOW_STEP ? 9000 : 5000);
  add("tick", step * 10000 + 1000, 100);
  add("tick", step * 10000 + 2000, step === SLOW_TICK ? 300 : 100);
}
importRows("dense", rows, "--max-calls=2000");

importRows(
  "deep",
  Array.from({ length: 600 }, (_, depth) => {
    return {
      tid: 1,
      name: "diver",
      function: depth === 400 ? "bottom" : "dive",
      start: depth,
      end: 2000 - depth,
    };
  }),
);

const CHAIN = Array.from({ length: 40 }, (_, at) => {
  return {
    tid: at + 1,
    ptid: at || undefined,
    name: `generation-${at}`,
    function: "f",
    start: at,
    end: 100,
  };
});
importRows("chain", CHAIN);

const awk = [
  "-v",
  "PROCESSES=5000",
  "-v",
  "CORES=64",
  "-f",
  fileURLToPath(new URL("cluster.awk", import.meta.url)),
];
writeFileSync("cluster.csv", execFileSync("awk", awk, { maxBuffer: 1 << 26 }));
threadline("import", "-o", "cluster", "cluster.csv");
threadline("view", "-o", "cluster.html", "cluster");

const TICKS = 2 * STEPS * 100 + 200;
const ALL_STEPS = STEPS * 5000 + 4000;
const byName = async (page) =>
  Object.fromEntries((await table(page)).map((line) => [line.name, line]));

suite("large traces", async (check) => {
  let window = [];
  await check("short calls merge, and their totals stay exact", "dense.html", async (page) => {
    const { step, tick, main } = await byName(page);
    assert.deepEqual(tick, { name: "tick", calls: 2 * STEPS, total: TICKS, self: TICKS, max: 300 });
    assert.deepEqual(step, {
      name: "step",
      calls: STEPS,
      total: ALL_STEPS,
      self: ALL_STEPS - TICKS,
      max: 9000,
    });
    assert.equal(main.self, STEPS * 10000 - ALL_STEPS);
    assert.match(await page.textContent("#notices"), /^30,000 of 30,001 calls are shorter than/);
    await page.mouse.move(...(await spot(page, "busy", 0.5, depthY(1))));
    const run = await description(page, "#tooltip");
    assert.match(run.title, /^\d+ calls$/);
    near(parseFloat(run.Busy), 50, 3);

    await page.getByRole("row", { name: /^tick/ }).getByText("300 ns").click();
    const { Start, stacks } = await description(page);
    assert.deepEqual([Start, stacks], ["70.002\u202f000 ms", [["tick", "step", "main"]]]);
    await page.getByText("this view, add").waitFor();
    await page.keyboard.press("0");
    await page.getByText("this view’s middle").waitFor();
    window = (await page.textContent("#window")).split(" ");
  });

  threadline("view", "-o", "window.html", "--max-calls=2000", ...window, "dense");
  await check("the window that the page suggests is shown in full", "window.html", async (page) => {
    assert.equal(await page.textContent("#notices"), "");
    const { step, tick } = await byName(page);
    assert.ok(step.calls + tick.calls > 1000, "the window is needlessly small");
    assert.match(await page.textContent("#legend"), /Inherited/);
    await page.mouse.click(...(await spot(page, "busy", 0.5, depthY(0))));
    assert.ok((await description(page)).Inherited);
  });

  await check(
    "a range over merged calls is close, and says so",
    "dense.html",
    async (page) => {
      const { step, tick, main } = await byName(page);
      assert.equal(main.total, 10000000);
      near(step.calls, 1000, 5);
      near(step.total, 5000000, 25000);
      near(tick.calls, 2000, 10);
      assert.match(await page.textContent("#scope"), /≈/);
      assert.doesNotMatch(await page.textContent("#notices"), /exact/);
      await page.keyboard.press("Escape");
      await page.getByText("Totals are exact.").waitFor();
    },
    { fragment: "#range=30000500,40000500" },
  );

  await check(
    "a deep stack opens on demand, and is counted to the end",
    "deep.html",
    async (page) => {
      const { dive } = await byName(page);
      assert.deepEqual([dive.calls, dive.total], [599, 2000]);
      assert.match(await page.textContent("#notices"), /88 calls more than 512 deep/);
      await page
        .getByRole("row", { name: /^bottom/ })
        .locator(".link")
        .click();
      await page.getByText("fewer levels").waitFor();
      await page.keyboard.press("Escape");
      await page.mouse.click(...(await spot(page, "diver", 0.5, depthY(400))));
      assert.equal((await description(page)).title, "bottom");
    },
  );

  await check("the names of a long chain of creators stay in sight", "chain.html", async (page) => {
    await page.getByRole("tree").press("End");
    const name = row(page, "generation-39").locator(".name");
    assert.ok(await name.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));
    assert.equal(await row(page, "generation-39").locator(".tag").textContent(), "39");
  });

  await check("5,000 processes on 64 cores", "cluster.html", async (page) => {
    assert.match(await page.textContent("#summary"), /5,000 processes .* 64 cores · 40,000 calls/);
    assert.ok((await tree(page)).length < 50, "rows out of sight are elements");
    await page.keyboard.type("/node-4999\n");
    assert.equal((await description(page))["Created by"], "node-1250 (1250)");
    assert.ok((await tree(page)).some((line) => line.endsWith("node-4999")));
    await page.getByRole("button", { name: "Cores" }).click();
    await page.keyboard.press("0");
    await page.getByText(/arrows drawn; zoom in/).waitFor();
    assert.ok((await pixels(page, "chart", "message")) > 100);
    await page.getByRole("tree").press("End");
    assert.equal((await tree(page)).at(-1), "CPU 63");
  });
});
