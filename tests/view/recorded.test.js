// SPDX-License-Identifier: MIT
// Real recordings of tests/programs/thumbnails.c, steps.c and others, which view.bats has
// compiled; and a stored one with a kernel trace.

import assert from "node:assert/strict";
import { cpSync, readFileSync, renameSync } from "node:fs";
import { fileURLToPath } from "node:url";
import {
  LIFELINE,
  description,
  pixels,
  press,
  row,
  spot,
  suite,
  table,
  text,
  threadline,
  tree,
} from "./harness.js";

const SOURCE = readFileSync(new URL("../programs/thumbnails.c", import.meta.url), "utf8");
const lineOf = (code) => SOURCE.split("\n").findIndex((line) => line.includes(code)) + 1;

threadline("record", "--waits", "-o", "whole", "./thumbnails");
threadline("view", "-o", "whole.html", "whole");
threadline(
  "view",
  "-o",
  "workers.html",
  "--thread",
  "worker-[12]",
  "--function",
  "render",
  "whole",
);
assert.throws(() => threadline("record", "-o", "crash", "./crashes", "null"), { status: 139 });
const { start_ns: decodeStart } = JSON.parse(
  threadline("replay", "--json", "--function", "decode", "crash"),
);
for (const [name, ...selection] of [
  ["crash"],
  ["crash-busy", "--thread", "busy"],
  ["crash-culprit", "--function", "step", "--function", "decode"],
  ["crash-early", "--until", `${decodeStart}ns`],
])
  threadline("view", "-o", `${name}.html`, "--max-calls=1000", ...selection, "crash");
assert.throws(() => threadline("record", "-o", "killed", "sh", "-c", "kill -KILL $$"), {
  status: 137,
});
threadline("view", "-o", "killed.html", "killed");

threadline("record", "--lossy", "--direct", "--buffer-size=8K", "-o", "lossy", "./steps", "200000");
threadline("view", "-o", "lossy.html", "lossy");

threadline("record", "--waits", "-o", "deadlock", "./waits-deadlock", "ring", "exit");
threadline("view", "-o", "deadlock.html", "deadlock");
threadline("view", "-o", "one-eater.html", "--thread", "eater-1", "deadlock");

cpSync("whole", "cut", { recursive: true });
renameSync("cut/.threadline-complete", "cut/.threadline-unfinished");
threadline("view", "-o", "cut.html", "cut");

threadline("record", "-o", "plain", "sh", "-c", "true | cat");
threadline("view", "-o", "plain.html", "plain");

const KERNEL = fileURLToPath(new URL("../data/kernel-ust/", import.meta.url));
threadline("view", "-o", "kernel.html", "--sysroot", `${KERNEL}sysroot`, `${KERNEL}before`);

const calls = async (page) =>
  Object.fromEntries((await table(page)).map((line) => [line.name, line.calls]));
const TALL = { height: 1400 };

suite("recordings", async (check) => {
  await check(
    "the tree, counts, source lines and creation stacks are the program's",
    "whole.html",
    async (page) => {
      const workers = [1, 2, 3].map((number) => `      worker-${number}`);
      assert.deepEqual(await tree(page), [
        "thumbnails",
        "  thumbnails",
        "    loader",
        ...workers,
        "    writer",
      ]);
      const counts = await calls(page);
      assert.deepEqual(
        [counts.worker, counts.render, counts.decode_block, counts.evict],
        [3, 9, 36, 3],
      );
      assert.ok((await pixels(page, "chart", "creation")) > 100);

      await row(page, "worker-2").locator(".name").click();
      const worker = await description(page);
      assert.match(worker["Created by"], /^loader /);
      assert.deepEqual([worker.Runs, worker.stacks], ["worker", [["loader"]]]);

      await page
        .getByRole("row", { name: /^evict/ })
        .locator(".link")
        .click();
      const { subtitle, stacks } = await description(page);
      assert.ok(subtitle.endsWith(`thumbnails.c:${lineOf("void evict(")}`), subtitle);
      assert.deepEqual(stacks, [["evict", "cache_store", "worker"]]);
    },
    TALL,
  );

  await check("wake-ups are drawn", "whole.html", async (page) => {
    assert.ok((await pixels(page, "chart", "wakeup")) > 50);
  });

  // How long main joins the loader is up to the scheduler, so the view is of that wait alone.
  const join = threadline("replay", "--json", "--events", "whole")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(({ kind, name }) => kind === "join" && name.startsWith("loader"));
  await check(
    "a wait names its object, its waker and its stack",
    "whole.html",
    async (page) => {
      await page.mouse.move(...(await spot(page, "thumbnails", 0.5, 20)));
      const wait = await description(page, "#tooltip");
      assert.deepEqual([wait.title, wait.stacks[0]], ["Wait: join loader", ["main"]]);
      assert.match(wait["Woken by"], /^loader /);
    },
    { fragment: `#view=${join.start_ns},${join.start_ns + join.duration_ns}` },
  );

  await check("the selection options apply", "workers.html", async (page) => {
    assert.deepEqual(await tree(page), ["thumbnails", "  worker-1", "  worker-2"]);
    assert.deepEqual(await calls(page), { render: 6, decode: 6, decode_block: 24, resize: 6 });
    assert.equal(
      await text(page, "#scope"),
      "the selection --thread 'worker-[12]' --function render",
    );
  });

  const FAULT = /killed by SIGSEGV .* culprit \(\d+\) faulted: SIGSEGV at address 0x40 in decode\./;
  const banner = (page) => text(page, "#notices .danger");
  const flagged = async (page, name) => {
    const { height } = await row(page, name).boundingBox();
    const [x, y] = await spot(page, name, 1, height - 7);
    return pixels(page, "chart", "danger", [x - 20, y]);
  };

  await check("a crash is blamed on the thread that faulted", "crash.html", async (page) => {
    assert.match(await banner(page), FAULT);
    assert.deepEqual([await flagged(page, "culprit"), await flagged(page, "busy")], [1, 0]);
    await press(page, "culprit › decode");
    const { End, stacks } = await description(page);
    assert.deepEqual([End, stacks], ["still running", [["decode", "culprit"]]]);
  });

  await check("also when only a bystander is selected", "crash-busy.html", async (page) => {
    assert.match(await banner(page), FAULT);
    assert.match(await banner(page), /That thread is outside the selection\.$/);
    assert.equal(await flagged(page, "busy"), 0);
  });

  await check("--function gives it no false stack", "crash-culprit.html", async (page) => {
    assert.match(await banner(page), /in decode\.$/);
  });

  await check("a page that ends before the crash has none", "crash-early.html", async (page) => {
    assert.equal(await page.locator("#notices .danger").count(), 0);
    assert.equal(await pixels(page, "chart", "danger"), 0);
  });

  await check("after SIGKILL nobody is blamed", "killed.html", async (page) => {
    assert.match(await banner(page), /by SIGKILL .* Which thread faulted, if any, is unknown\.$/);
    assert.equal(await flagged(page, "sh"), 0);
  });

  await check("a program without calls has its tree", "plain.html", async (page) => {
    assert.deepEqual((await tree(page)).sort(), ["  cat", "  sh", "sh"]);
    assert.match(await page.textContent("#no-rows"), /-finstrument-functions/);
  });

  await check("a recording that was cut short says so", "cut.html", async (page) => {
    assert.match(await page.textContent("#notices"), /The recording was cut short/);
  });

  await check("a deadlock is announced with its cycle", "deadlock.html", async (page) => {
    assert.equal(
      (await text(page, "#notices")).replaceAll(/ \(\d+\)/g, ""),
      "Deadlock of 3 threads: eater-0 waits on mutex fork_1, held by eater-1, " +
        "which waits on mutex fork_2, held by eater-2, which waits on mutex fork_0, held by eater-0.",
    );
    await page.locator("#notices button").first().click();
    const { title, End, stacks } = await description(page);
    assert.deepEqual([title, End, stacks[0][1]], ["Wait: mutex fork_1", "still waiting", "eat"]);
  });

  await check("a selection makes up no other cycle", "one-eater.html", async (page) => {
    assert.doesNotMatch(await text(page, "#notices"), /Deadlock of [^3]/);
    await page.keyboard.type("/fork_2\n");
    assert.match((await description(page))["Held by"], /^eater-2 /);
  });

  await check("search finds a lock", "deadlock.html", async (page) => {
    await page.keyboard.type("/fork_0\n");
    assert.equal(await text(page, "#found"), "2 waits");
    assert.equal((await description(page)).title, "Wait: mutex fork_0");
    assert.ok((await pixels(page, "chart", "found")) > 100);
  });

  await check("lost events are counted and marked", "lossy.html", async (page) => {
    assert.match(await page.textContent("#notices"), /[1-9][\d,]* calls lost/);
    assert.match(await page.textContent("#legend"), /Lost/);
    assert.ok((await pixels(page, "chart", "danger")) > 0);
  });

  await check(
    "a kernel trace gives states, cores and wake-ups",
    "kernel.html",
    async (page) => {
      for (const mark of ["running", "preempted", "blocked", "wakeup"])
        assert.ok((await pixels(page, "chart", mark)) > 20, mark);
      // before.truth.txt: this thread is pinned to CPU 1, and boss-a created its creator.
      assert.match((await tree(page)).join("\n"), /boss-a\n( +)work-a1\n\1 {2}leaf-a1x/);
      const seen = new Set();
      for (let fraction = 0.45; fraction < 0.7; fraction += 0.02) {
        await page.mouse.move(...(await spot(page, "leaf-a1x", fraction, LIFELINE)));
        seen.add((await description(page, "#tooltip"))?.title);
      }
      assert.deepEqual([seen.has("Running on CPU 1"), seen.has("Running on CPU 0")], [true, false]);
    },
    TALL,
  );
});
