// SPDX-License-Identifier: MIT
// Names are data: whatever they hold, every part of the page shows them as text.

import assert from "node:assert/strict";
import {
  depthY,
  description,
  importRows,
  reload,
  row,
  spot,
  suite,
  table,
  text,
  threadline,
  tree,
} from "./harness.js";

const MARKUP = `</script><img src=x onerror="alert(1)"><!--`;
const NAMES = [MARKUP, "{{tables}}", "__proto__", "a&amp;b=#c,d%", "解析 🧵", "x".repeat(3000)];

importRows(
  "names",
  [
    ...NAMES.map((name, at) => ({
      tid: 1,
      name: MARKUP,
      function: name,
      start: at,
      end: 100 - at,
    })),
    { tid: 2, name: "bell\u0007", function: "f", start: 0, end: 100 },
    { tid: 1, time: 90, event: "message", to: 2, function: MARKUP },
  ],
  `--title=${MARKUP}`,
);

const VECTOR = "std::vector<std::pair<long, double>, std::allocator<std::pair<long, double> > >";
const LONG = `void store::Table<${VECTOR}>::put(int)`;
importRows("templates", [{ tid: 1, function: LONG, start: 0, end: 100 }]);

suite("names are shown as text", async (check) => {
  await check(
    "in the heading, tree, table, tooltip, details and search",
    "names.html",
    async (page) => {
      assert.equal(await page.textContent("h1"), MARKUP);
      assert.deepEqual(
        (await tree(page)).slice(-2).map((line) => line.trim()),
        [MARKUP, "bell\\x07"],
      );
      assert.deepEqual((await table(page)).map(({ name }) => name).sort(), [...NAMES, "f"].sort());

      await page.mouse.move(...(await spot(page, MARKUP, 0.5, depthY(0))));
      assert.equal((await description(page, "#tooltip")).title, MARKUP);
      await page.mouse.click(...(await spot(page, MARKUP, 0.5, depthY(5))));
      assert.deepEqual((await description(page)).stacks, [[...NAMES].reverse()]);
      await page.mouse.click(...(await spot(page, MARKUP, 0.9, depthY(2))));
      assert.equal((await description(page)).subtitle, MARKUP);
      await row(page, MARKUP).locator(".tick").click();
      await page.locator("#scope").getByText(MARKUP).waitFor();

      await page.getByRole("button", { name: NAMES[3] }).click();
      await page.waitForURL(/search=/);
      await reload(page);
      assert.deepEqual(
        (await table(page)).map(({ name }) => name),
        [NAMES[3]],
      );
      assert.equal(await page.locator("img").count(), 0);
    },
  );

  await check(
    "a long C++ name is shortened, but for the details",
    "templates.html",
    async (page) => {
      const short = "store::Table::put(...)";
      assert.ok(threadline("report", "templates").includes(short));
      await page.getByRole("button", { name: short }).click();
      const { title, "Full name": full } = await description(page);
      assert.deepEqual([title, full], [short, LONG]);
      await page.getByRole("searchbox").fill("allocator");
      assert.equal(await text(page, "#found"), "1 call");
    },
  );
});
