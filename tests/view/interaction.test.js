// SPDX-License-Identifier: MIT
// Pointer, keys and fragment, on an imported log of one millisecond whose every time is known.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { settle } from "./browser.js";
import {
  LIFELINE,
  depthY,
  description,
  drag,
  fragmentAfter,
  importRows,
  near,
  pixels,
  reload,
  row,
  spot,
  suite,
  table,
  text,
  tree,
} from "./harness.js";

const US = 1000;
const boss = { pid: 10, tid: 10, name: "boss", cpu: 0 };
const alpha = { pid: 10, tid: 11, ptid: 10, name: "alpha", cpu: 1 };
const beta = { pid: 10, tid: 12, ptid: 11, name: "beta", cpu: 2 };
const child = { pid: 20, tid: 20, ptid: 10, name: "child", cpu: 3 };
const call = (thread, name, from, to) => ({
  ...thread,
  function: name,
  start: from * US,
  end: to * US,
});
const FILE = "small.html";

importRows("small", [
  call(boss, "main", 0, 1000),
  call(alpha, "run", 100, 900),
  call(alpha, "parse", 200, 300),
  call(alpha, "parse", 400, 800),
  call(alpha, "parse", 500, 600),
  call(beta, "parse", 250, 450),
  call(child, "exec", 700, 950),
  { ...boss, time: 150 * US, event: "message", to: 11, function: "hello" },
]);

importRows("coreless", [call({ tid: 1 }, "main", 0, 10)]);
importRows(
  "idle",
  [call(boss, "main", 0, 10), call({ tid: 5, name: "idler" }, "nap", 0, 10)],
  "--thread=idler",
);

const WHOLE = [
  { name: "main", calls: 1, total: 1000 * US, self: 1000 * US, max: 1000 * US },
  { name: "parse", calls: 4, total: 700 * US, self: 700 * US, max: 400 * US },
  { name: "run", calls: 1, total: 800 * US, self: 300 * US, max: 800 * US },
  { name: "exec", calls: 1, total: 250 * US, self: 250 * US, max: 250 * US },
];
const TREE = ["boss", "  boss", "    alpha", "      beta", "    child"];

const names = async (page) => (await table(page)).map(({ name }) => name);
const times = (fragment, key) => fragment.get(key).split(",").map(Number);
const viewAfter = async (page, action) => times(await fragmentAfter(page, action), "view");

suite("the page answers its user", async (check) => {
  await check("threads nest by creator, and fold by pointer and keys", FILE, async (page) => {
    assert.deepEqual(await tree(page), TREE);
    await row(page, "alpha").locator(".twisty").click();
    assert.deepEqual(
      await tree(page),
      TREE.filter((line) => !line.includes("beta")),
    );
    assert.equal(await row(page, "alpha").getAttribute("aria-expanded"), "false");
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await tree(page), TREE);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    const { title, "Created by": creator } = await description(page);
    assert.deepEqual([title, creator], ["beta", "alpha (11)"]);
    await page.getByRole("button", { name: "Collapse all" }).click();
    assert.deepEqual(await tree(page), ["boss"]);
  });

  await check("the table is exact, sorts, and is reached by Tab", FILE, async (page) => {
    assert.deepEqual(await table(page), WHOLE);
    const reached = [];
    while (reached.at(-1) !== "sort-name" && reached.length < 20) {
      await page.keyboard.press("Tab");
      reached.push(await page.evaluate(() => document.activeElement.id));
    }
    assert.ok(reached.includes("tree"));
    await page.keyboard.press("Enter");
    assert.deepEqual(await names(page), ["exec", "main", "parse", "run"]);
    await page.getByRole("button", { name: "Total" }).click();
    assert.deepEqual(await names(page), ["main", "run", "parse", "exec"]);
    await page.getByRole("button", { name: "Total" }).click();
    assert.deepEqual(await names(page), ["exec", "parse", "run", "main"]);
  });

  await check("wheel, drag and keys zoom and pan", FILE, async (page) => {
    await page.mouse.move(...(await spot(page, "child", 0.25, 2)));
    const [from, to] = await viewAfter(page, () => page.mouse.wheel(0, -240));
    near(from, 125 * US, 2 * US);
    near(to, 625 * US, 2 * US);
    const ends = [await spot(page, "child", 0.6, 2), await spot(page, "child", 0.4, 2)];
    near((await viewAfter(page, () => drag(page, ...ends)))[0], 225 * US, 3 * US);
    const moved = await viewAfter(page, () => page.keyboard.press("d"));
    assert.ok(moved[0] > 250 * US);
    const closer = await viewAfter(page, () => page.keyboard.press("w"));
    assert.ok(closer[0] > moved[0] && closer[1] < moved[1]);
    assert.equal((await fragmentAfter(page, () => page.keyboard.press("0"))).get("view"), null);
  });

  await check("hover and click describe calls and arrows", FILE, async (page) => {
    await page.mouse.move(...(await spot(page, "alpha", 0.55, depthY(2))));
    assert.deepEqual((await description(page, "#tooltip")).stacks, [["parse", "parse", "run"]]);
    await page.mouse.click(...(await spot(page, "alpha", 0.65, depthY(1))));
    const shown = await description(page);
    assert.deepEqual(
      [shown.title, shown.Duration, shown["Self time"], shown.Thread],
      ["parse", "400 µs", "300 µs (75.0%)", "alpha (11)"],
    );
    await page.mouse.click(...(await spot(page, "alpha", 0.15, -4)));
    const { title, subtitle, From, To } = await description(page);
    assert.deepEqual(
      [title, subtitle, From, To],
      ["Message", "hello", "boss (10) on CPU 0", "alpha (11), next on CPU 1"],
    );
    assert.ok((await pixels(page, "chart", "message")) > 20);
    await page.getByRole("button", { name: "Arrows" }).click();
    assert.equal(await pixels(page, "chart", "message"), 0);
  });

  await check(
    "a maximum leads to its call, even in a folded tree",
    FILE,
    async (page) => {
      const jump = () =>
        page
          .getByRole("row", { name: /^parse/ })
          .getByText("400 µs")
          .click();
      assert.deepEqual(await viewAfter(page, jump), [200 * US, 1000 * US]);
      assert.deepEqual(await tree(page), TREE);
      assert.equal((await description(page)).Start, "400.000 µs");
    },
    { fragment: "#closed=p0" },
  );

  await check("search highlights, counts and steps", FILE, async (page) => {
    const [match, other] = [
      await spot(page, "alpha", 0.7, depthY(1)),
      await spot(page, "alpha", 0.7, depthY(0)),
    ];
    assert.equal(await pixels(page, "chart", "found"), 0);
    await page.keyboard.type("/PARS");
    assert.equal(await pixels(page, "chart", "found", match), 1);
    assert.equal(await pixels(page, "chart", "faded", other), 1);
    assert.ok((await pixels(page, "flame", "found")) > 1000);
    assert.equal(await page.textContent("#found"), "4 calls");
    assert.deepEqual(await names(page), ["parse"]);
    for (const thread of ["alpha (11)", "beta (12)"]) {
      await page.keyboard.press("Enter");
      assert.equal((await description(page)).Thread, thread);
    }
  });

  await check("search finds a message by its label", FILE, async (page) => {
    await page.keyboard.type("/hell\n");
    assert.equal(await text(page, "#found"), "1 message");
    assert.equal((await description(page)).subtitle, "hello");
  });

  await check("the keyboard's focus is visible, and never lost", FILE, async (page) => {
    const after = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key).then(() => settle(page));
      return page.evaluate(() => {
        const focused = document.activeElement;
        const { outlineStyle, boxShadow } = getComputedStyle(
          focused.closest(".search") ?? focused.querySelector(".current") ?? focused,
        );
        if (outlineStyle === "none" && boxShadow === "none") return `unmarked ${focused.id}`;
        return focused.tagName === "BUTTON" ? focused.textContent.trim() : focused.id;
      });
    };
    const stops = [];
    while (stops.at(-1) !== "main" && stops.length < 30) stops.push(await after("Tab"));
    assert.deepEqual(
      stops.filter((stop) => stop.startsWith("unmarked")),
      [],
    );
    // Choosing a name redraws the table, and opens the details.
    assert.equal(await after("ArrowDown", "Enter"), "parse");
    assert.equal(await after("Tab", "Tab"), "×");
    assert.equal(await after("Tab", "Enter"), "×");
    assert.equal((await description(page)).title, "run");
    assert.equal(await after("Enter"), "parse");
    assert.equal(await after("Shift+Tab", "Enter"), "Max");
    assert.equal(await after("/", "Escape"), "chart");
    assert.match(await after("w", "r", "Tab", "Tab"), / to /);
    assert.equal(await after("Enter"), "chart");
  });

  await check("a time range and ticked threads limit the totals", FILE, async (page) => {
    const axis = await page.locator("#axis").boundingBox();
    const at = (fraction) => [axis.x + axis.width * fraction, axis.y + 10];
    const [from, to] = times(
      await fragmentAfter(page, () => drag(page, at(0.35), at(0.65))),
      "range",
    );
    near(from, 350 * US, 2 * US);
    near(to, 650 * US, 2 * US);
    await row(page, "alpha").locator(".tick").click();
    assert.deepEqual(await table(page), [
      { name: "parse", calls: 2, total: to - 400 * US, self: to - 400 * US, max: 100 * US },
      { name: "run", calls: 0, total: to - from, self: 400 * US - from, max: null },
    ]);
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    assert.deepEqual(await table(page), WHOLE);
  });

  await check("the flame graph merges paths, and zooms on a click", FILE, async (page) => {
    const flame = await page.locator("#flame").boundingBox();
    const at = (fraction, depth) => [flame.x + flame.width * fraction, flame.y + 8 + 17 * depth];
    await page.mouse.move(...at(0.5, 2));
    const { title, Total, Calls } = await description(page, "#tooltip");
    assert.deepEqual([title, Total, Calls], ["parse", "500 µs (22.2%)", "2"]);
    await fragmentAfter(page, () => page.mouse.click(...at(0.5, 2)));
    await page.mouse.move(...at(0.1, 3));
    assert.equal((await description(page, "#tooltip")).Total, "100 µs (4.4%)");
  });

  await check("cores show what ran on them", FILE, async (page) => {
    assert.equal(
      await pixels(page, "chart", "running", await spot(page, "beta", 0.3, LIFELINE)),
      1,
    );
    assert.equal(
      await pixels(page, "chart", "running", await spot(page, "beta", 0.6, LIFELINE)),
      0,
    );
    await page.getByRole("button", { name: "Cores" }).click();
    assert.deepEqual(await tree(page), ["CPU 0", "CPU 1", "CPU 2", "CPU 3"]);
    await page.mouse.click(...(await spot(page, "CPU 2", 0.35, 12)));
    const { title, Thread, Duration } = await description(page);
    assert.deepEqual([title, Thread, Duration], ["Running on CPU 2", "beta (12)", "200 µs"]);
  });

  for (const [file, reason] of [
    ["coreless.html", /does not say when threads ran.* a cpu column/],
    ["idle.html", /No thread is seen running within the selection --thread idler/],
  ]) {
    await check(`${file} says why it has no cores`, file, async (page) => {
      await page.getByRole("button", { name: "Cores" }).press("Enter");
      assert.match((await description(page, "#tooltip")).subtitle, reason);
      assert.notDeepEqual(await tree(page), []);
    });
  }

  await check(
    "a reload shows the same view",
    FILE,
    async (page) => {
      const theme = () => page.getAttribute("html", "data-theme");
      const picture = () => page.$eval("#chart", (canvas) => canvas.toDataURL());
      assert.equal(await theme(), "dark");
      await page.mouse.click(...(await spot(page, "alpha", 0.65, depthY(1))));
      await row(page, "alpha").locator(".twisty").click();
      await page.getByRole("button", { name: "light and dark" }).click();
      await page.getByRole("searchbox").fill("pa");
      await page.locator("#axis").dispatchEvent("wheel", { deltaY: -240 });
      await page.waitForURL(/view=/);
      const before = [await theme(), await tree(page), await table(page), await description(page)];
      const drawn = await picture();
      await reload(page);
      assert.deepEqual(
        [await theme(), await tree(page), await table(page), await description(page)],
        before,
      );
      assert.equal(before[0], "light");
      assert.ok((await picture()) === drawn, "the chart differs");
    },
    { colorScheme: "dark" },
  );

  const nonsense =
    "view=9,x&scroll=1e99&item=span99999&focus=1.5&threads=-1,77&range=5&sort=%&group=z";
  await check(
    "a mangled fragment shows the whole trace",
    FILE,
    async (page) => {
      assert.deepEqual(
        [await tree(page), await table(page), await description(page)],
        [TREE, WHOLE, null],
      );
    },
    { fragment: `#${nonsense}` },
  );

  await check("a file that was cut short says so", FILE, async (page) => {
    const whole = readFileSync(FILE, "latin1");
    const places = ["<style>", "<main>", 'id="tables"', '"importmap"'].map(
      (tag) => whole.indexOf(tag) + 200,
    );
    for (const length of places) {
      writeFileSync(`cut-${length}.html`, whole.slice(0, length), "latin1");
      const tab = await page.context().browser().newPage();
      await tab.goto(pathToFileURL(`cut-${length}.html`).href);
      assert.match(await tab.getByRole("alert").textContent(), /This file was cut short/);
      await tab.close();
    }
  });

  // Last, as the script stays with the tab.
  await check("a browser without Uint8Array.fromBase64() opens it", FILE, async (page) => {
    await page.addInitScript(() => delete Uint8Array.fromBase64);
    await reload(page);
    assert.deepEqual(await table(page), WHOLE);
  });
});
