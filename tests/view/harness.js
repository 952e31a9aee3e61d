// SPDX-License-Identifier: MIT
// What the browser tests share. tests/e2e/view.bats runs each in a directory of its own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { launch, newTab, settle } from "./browser.js";

// The timeline's geometry, as a user sees it: the lifeline, then a row for each depth.
export const LIFELINE = 8;
export const depthY = (depth) => 21 + 17 * depth;

// No less than WRITE_DELAY_MS in fragment.js.
const FRAGMENT_DELAY_MS = 160;

export function threadline(...args) {
  return execFileSync(process.env.THREADLINE, args, {
    encoding: "utf8",
    stdio: "pipe",
    timeout: 60000,
  });
}

export const json = (...args) => JSON.parse(threadline(...args, "--json"));

// Makes the trace NAME and the page NAME.html from rows with the columns of `threadline import`.
export function importRows(name, rows, ...viewOptions) {
  writeFileSync(`${name}.jsonl`, rows.map((row) => JSON.stringify(row)).join("\n"));
  threadline("import", "--time-unit", "ns", "-o", name, `${name}.jsonl`);
  threadline("view", "-o", `${name}.html`, ...viewOptions, name);
}

// `define` gets a function check(title, file, body, options), which runs the body on a fresh page.
// Every check also fails on a console message, an uncaught error, a dialog or a request.
export function suite(title, define, start = launch) {
  test(title, async (context) => {
    const browser = await start();
    // One tab serves them all: a new one costs more than most checks.
    const { page, complaints, load } = await newTab(browser);
    const check = (name, file, body, { fragment, height = 900, colorScheme = "light" } = {}) =>
      context.test(name, async () => {
        try {
          await page.setViewportSize({ width: 1400, height });
          await page.emulateMedia({ colorScheme });
          await load(file, fragment);
          await body(page);
          await settle(page);
        } finally {
          assert.deepEqual(complaints.splice(0), []);
        }
      });
    try {
      await define(check);
    } finally {
      await browser.close();
    }
  });
}

// The function table in its order, with the exact nanoseconds that the cells' titles have.
export async function table(page) {
  await settle(page);
  return page.$$eval("#rows tr", (rows) => {
    const number = (cell) => (cell ? parseInt(cell.replaceAll(",", "")) : null);
    return rows.map(({ cells: [name, calls, total, self, max] }) => ({
      name: name.querySelector("button").textContent,
      calls: number(calls.textContent),
      total: number(total.title),
      self: number(self.title),
      max: number(max.querySelector("button")?.title),
    }));
  });
}

// The same for the table's other lists: a name, and then the numbers.
export async function plainTable(page) {
  await settle(page);
  return page.$$eval("#rows tr", (rows) =>
    rows.map(({ cells: [name, ...cells] }) => [
      name.querySelector("button").textContent,
      ...cells.map((cell) => {
        const exact = cell.querySelector("button")?.title || cell.title || cell.textContent;
        return parseInt(exact.replaceAll(",", ""));
      }),
    ]),
  );
}

export async function text(page, selector) {
  await settle(page);
  return (await page.textContent(selector)).trim();
}

export const press = (page, name) =>
  page.getByRole("button", { name, exact: true }).first().click();

export async function tree(page) {
  await settle(page);
  return page.$$eval("[role=treeitem]", (rows) =>
    rows.map((row) => "  ".repeat(row.ariaLevel - 1) + row.querySelector(".name").textContent),
  );
}

export async function description(page, selector = "#details") {
  await settle(page);
  return page.$eval(selector, (box) => {
    if (box.hidden) return null;
    const lines = (list) =>
      [...list.children].map((line) => ({
        name: line.querySelector(".name").textContent,
        note: line.querySelector(".note").textContent,
        value: parseInt(line.title.replaceAll(",", "")),
      }));
    const texts = (query, root = box) =>
      [...root.querySelectorAll(query)].map((e) => e.textContent);
    const values = texts("dd");
    return {
      title: texts("h3")[0],
      subtitle: texts("p")[0],
      ...Object.fromEntries(texts("dt").map((name, at) => [name, values[at]])),
      stacks: [...box.querySelectorAll("ol")].map((list) => texts(".name", list)),
      ...Object.fromEntries(
        [...box.querySelectorAll("ul")].map((list) => [
          list.previousSibling.textContent,
          lines(list),
        ]),
      ),
    };
  });
}

// Does something that changes the view, and returns the fragment that results.
export async function fragmentAfter(page, action) {
  const before = await page.evaluate(() => location.hash);
  await action();
  await page.waitForFunction((old) => location.hash !== old, before);
  // That may be from the middle of a slow drag. Timers run in order, so ours outlasts the page's.
  await settle(page);
  await page.evaluate((ms) => new Promise((done) => setTimeout(done, ms)), FRAGMENT_DELAY_MS);
  return new URLSearchParams(await page.evaluate(() => location.hash.slice(1)));
}

export async function reload(page) {
  await page.reload();
  await page.waitForSelector("#loading", { state: "detached" });
}

export const row = (page, name) =>
  page
    .getByRole("treeitem")
    .filter({ has: page.getByText(name, { exact: true }) })
    .last();

// The window's coordinates of a fraction of the chart's width, Y pixels down a track.
export async function spot(page, track, fraction, y) {
  await settle(page);
  const chart = await page.locator("#chart").boundingBox();
  return [chart.x + chart.width * fraction, (await row(page, track).boundingBox()).y + y];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

// How many pixels of a canvas, or of the one at POINT, have the colour of a theme's variable.
export async function pixels(page, id, variable, point) {
  await settle(page);
  return page.$eval(
    `#${id}`,
    (canvas, [name, at]) => {
      const color = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
      const wanted = [1, 3, 5].map((i) => parseInt(color.slice(i, i + 2), 16));
      const { x, y } = canvas.getBoundingClientRect();
      const area = at ? [at[0] - x, at[1] - y, 1, 1] : [0, 0, canvas.width, canvas.height];
      // A copy, since the browser complains of a canvas that is read more than once.
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const { data } = copy.getImageData(...area);
      let count = 0;
      for (let i = 0; i < data.length; i += 4)
        count += data[i + 3] > 100 && wanted.every((part, j) => Math.abs(data[i + j] - part) < 6);
      return count;
    },
    [variable, point],
  );
}

export function near(actual, expected, tolerance) {
  assert.ok(
    Math.abs(actual - expected) <= tolerance,
    `${actual} is not ${expected} ± ${tolerance}`,
  );
}

// The texts that a canvas gets when it is next drawn, which two changes of theme bring about.
export async function canvasTexts(page, id) {
  await page.$eval(`#${id}`, (canvas) => {
    const context = canvas.getContext("2d");
    canvas.texts = new Set();
    context.fillText = (label) => canvas.texts.add(label);
  });
  for (let turn = 0; turn < 2; turn++) await page.click("#theme").then(() => settle(page));
  return page.$eval(`#${id}`, (canvas) => {
    delete canvas.getContext("2d").fillText;
    return [...canvas.texts];
  });
}

// Writes the page NAME.html from a trace, after any options.
export function pageOf(name, ...source) {
  threadline("view", "-o", `${name}.html`, ...source);
  return `${name}.html`;
}

export const sorted = (rows) => rows.map((line) => JSON.stringify(line)).sort();
