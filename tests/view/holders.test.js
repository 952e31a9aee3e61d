// SPDX-License-Identifier: MIT
// Who held a lock, in a recording of tests/programs/waits-holders.c, whose holders are known.

import assert from "node:assert/strict";
import { description, json, press, suite, threadline } from "./harness.js";

threadline("record", "--waits", "-o", "trace", "./waits-holders");
const objects = Object.fromEntries(json("waits", "trace").objects.map((one) => [one.name, one]));
threadline("view", "-o", "whole.html", "trace");
threadline("view", "-o", "merged.html", "--max-calls=100", "trace");
threadline("view", "-o", "quick.html", "--thread", "quick", "trace");

const SLOW = /^slow \(\d+\) in rebuild$/;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const rowOf = (page, name) => page.getByRole("row", { name: new RegExp(`^${name} `) });

// Which is first is up to the scheduler: it may stop any holder for longer than "slow" sleeps.
const holdersOf = (wait) => [
  wait["Held by"],
  ...(wait["Also held by"] ?? []).map(({ name }) => name),
];
const slowHolder = (wait) => holdersOf(wait).find((name) => SLOW.test(name));

async function longestWait(page, name) {
  await rowOf(page, name).locator(".link").click();
  return description(page);
}

suite("holders", async (check) => {
  const list = { fragment: "#list=waits" };

  await check(
    "a wait blames the holder, not the last to unlock, and leads to its call",
    "whole.html",
    async (page) => {
      assert.match(await rowOf(page, "table").textContent(), /% held by slow \(\d+\) in rebuild/);
      const wait = await longestWait(page, "table");
      const { holders } = objects.table.longest;
      assert.deepEqual(
        holdersOf(wait).map((name) => name.replace(/^\w+ /, "")),
        holders.map(({ tid, stack }) => `(${tid}) in ${stack[0]}`),
      );
      assert.equal(parseFloat(wait["Held for"]), Number((holders[0].held_ns / 1e6).toPrecision(3)));
      assert.deepEqual(
        [wait.stacks, wait["Woken by"]],
        [[["lookup"], holders[0].stack], undefined],
      );
      await press(page, slowHolder(wait));
      const call = await description(page);
      assert.deepEqual([call.title, `${call.Thread} in rebuild`], ["rebuild", slowHolder(wait)]);
    },
    list,
  );

  await check(
    "readers, a timeout, and more holders than are kept",
    "whole.html",
    async (page) => {
      const readers = holdersOf(await longestWait(page, "index_lock"));
      assert.deepEqual(readers.map((name) => name.split(" ")[0]).sort(), ["first", "second"]);

      const stuck = await longestWait(page, "stuck");
      assert.match(stuck["Held by"], /^waits-holders \(\d+\)$/);
      assert.equal(stuck.End, "timed out");

      const crowded = await longestWait(page, "crowded");
      const [, ...rest] = objects.crowded.longest.holders.map((hold) => hold.held_ns);
      assert.equal(sum((crowded["Also held by"] ?? []).map(({ value }) => value)), sum(rest));
    },
    list,
  );

  for (const file of ["whole.html", "merged.html"]) {
    await check(
      `an object's holders are those of waits, in ${file}`,
      file,
      async (page) => {
        await press(page, "table");
        const object = await description(page);
        const [slow, ...quick] = objects.table.held_by.map((hold) => hold.held_ns);
        const holders = object["Waiting caused by each holder"];
        assert.ok(slowHolder(object));
        assert.deepEqual(
          holders.map(({ name, value }) => [name.split(" in ")[1], value]),
          [
            ["rebuild", slow],
            ["lookup", sum(quick)],
          ],
        );
      },
      list,
    );
  }

  await check(
    "a holder outside the selection is still named",
    "quick.html",
    async (page) => {
      assert.ok(slowHolder(await longestWait(page, "table")));
      assert.equal(await page.getByRole("button", { name: SLOW }).count(), 0);
    },
    list,
  );
});
