// SPDX-License-Identifier: MIT
// Samples, in recordings of tests/programs/cpu-shares.c, which spends known shares of its CPU time.

import assert from "node:assert/strict";
import {
  canvasTexts,
  description,
  json,
  near,
  pageOf,
  plainTable,
  press,
  row,
  sorted,
  suite,
  table,
  text,
  threadline,
  tree,
} from "./harness.js";

const DURATION = /\d (ns|µs|ms|s)\b/;

threadline("record", "--sample", "-o", "split", "./cpu-shares", "split", "800");
threadline("record", "--sample", "-o", "family", "./cpu-shares", "family", "100");
threadline("record", "--sample", "-o", "deep", "./cpu-shares", "deep", "50");
// Its stack differs from one sample to the next.
const LOOP = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done";
threadline("record", "--sample", "--sample-rate=4000", "-o", "shell", "sh", "-c", LOOP);
threadline("record", "--sample", "-o", "both", "./traced-shares", "inlined", "100");

async function sameAsReport(page, ...source) {
  const expected = json("report", "--callees", ...source)
    .functions.filter(({ samples }) => samples > 0)
    .map((line) => [line.name, line.samples, line.self_samples]);
  while (await page.isVisible("#more")) await page.click("#more");
  const shown = (await plainTable(page)).filter(([name]) => name !== "[unknown callers]");
  assert.ok(expected.length > 1);
  assert.deepEqual(sorted(shown), sorted(expected));
}

const samplesOf = async (page) => Object.fromEntries(await plainTable(page));

// In the page, on stretches of 1 ns at two to a pixel: one level of "node per stretch", in which 0
// is a sample without that level.
async function crowdsOf(levels) {
  const [{ findCrowds }, { Band }, { Scale }] = await Promise.all(
    ["samples", "band", "viewport"].map((name) => import(`page/${name}.js`)),
  );
  const [key, start] = [levels, levels.map((_, at) => at)];
  const [duration, merged] = [1, 0].map((value) => levels.map(() => value));
  const spans = { key, start, duration, merged, value: duration };
  const [inner, outer] = [start.filter((at) => key[at]), start].map(
    (ids) => new Band(spans, Uint32Array.from(ids)),
  );
  const crowds = findCrowds(inner, outer, new Scale([0, levels.length], levels.length / 2));
  return crowds.map(({ node, mixed }) => [node, mixed]);
}

suite("samples", async (check) => {
  await check("a split of 3 to 1, as report has it", pageOf("split", "split"), async (page) => {
    await sameAsReport(page, "split");
    const { heavy, light } = await samplesOf(page);
    near(heavy / (heavy + light), 0.75, 0.05);
    const all = `${json("report", "split").samples} samples`;
    assert.ok((await text(page, "#summary")).endsWith(`1 thread · ${all}`));
    const flame = await canvasTexts(page, "flame");
    assert.deepEqual(flame.slice(0, 2), ["all", all]);
    assert.ok(flame.includes("heavy") && flame.includes("light"), `${flame}`);
  });

  await check("they pass for no call and no duration", "split.html", async (page) => {
    assert.deepEqual(await page.locator("#columns th").allTextContents(), [
      "Function",
      "Samples",
      "Self",
    ]);
    await press(page, "heavy");
    const heavy = await description(page);
    const [root] = json("graph", "--callers", "--function", "heavy", "split").roots;
    assert.deepEqual(
      heavy.Callers.map(({ name, value }) => [name, value]),
      root.children.map(({ name, samples }) => [name, samples]),
    );
    assert.doesNotMatch(await text(page, "#described"), /Calls|Slowest/);
    assert.doesNotMatch(await text(page, "#described"), DURATION);

    await page.getByRole("searchbox").press("Enter");
    const stretch = await description(page);
    assert.deepEqual([stretch.title, stretch.Duration], ["heavy", undefined]);
    assert.ok(stretch["Samples in a row"] >= 1 && stretch.stacks[0].includes("main"));
    const labels = await canvasTexts(page, "chart");
    assert.ok(labels.includes("heavy"), `${labels}`);
    assert.doesNotMatch(labels.join(), DURATION);
  });

  await check("a label tells what most samples there have", "split.html", async (page) => {
    const repeated = (pattern) =>
      Array(480 / pattern.length)
        .fill(pattern)
        .flat();
    const levels = [[7], [8, 8, 8, 7], [9, 0, 0, 0], [7, 8, 9]].flatMap(repeated);
    assert.deepEqual(await page.evaluate(crowdsOf, levels), [
      [7, false],
      [8, true],
    ]);
  });

  await check("each thread's are under its creator", pageOf("family", "family"), async (page) => {
    assert.match((await tree(page)).join("\n"), /^ {2}cpu-shares\n(.*\n)* {4}outer\n {6}inner$/m);
    await sameAsReport(page, "family");
    await row(page, "inner").locator(".tick").click();
    await sameAsReport(page, "--thread", "inner", "family");
    const { in_inner_thread: inner, in_outer_thread: outer } = await samplesOf(page);
    assert.deepEqual([inner > 70, outer], [true, undefined]);
  });

  await check(
    "merging loses none",
    pageOf("merged", "--max-calls=100", "--since=10ms", "shell"),
    async (page) => {
      await sameAsReport(page, "--since=10ms", "shell");
      assert.match(await text(page, "#notices"), /drawn as density\. Every sample is counted\./);
    },
  );

  await check("a stack without its root is marked", pageOf("deep", "deep"), async (page) => {
    const { unrooted_samples: unrooted } = json("report", "deep");
    assert.ok(unrooted > 30);
    assert.equal((await samplesOf(page))["[unknown callers]"], unrooted);
  });

  await check("beside calls, they are kept apart", pageOf("both", "both"), async (page) => {
    assert.deepEqual(await tree(page), ["traced-shares", "  samples"]);
    const traced = json("report", "both").functions.filter(({ calls }) => calls);
    assert.deepEqual(
      sorted((await table(page)).map(({ name, calls, total }) => [name, calls, total])),
      sorted(traced.map(({ name, calls, total_ns: total }) => [name, calls, total])),
    );
    await press(page, "Samples");
    await sameAsReport(page, "both");
  });
});
