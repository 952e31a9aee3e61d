// SPDX-License-Identifier: MIT
// Opening, zooming and searching in Firefox. The other tests use Chromium.

import assert from "node:assert/strict";
import { launchFirefox } from "./browser.js";
import {
  depthY,
  description,
  fragmentAfter,
  importRows,
  pixels,
  spot,
  suite,
  table,
  text,
  tree,
} from "./harness.js";

importRows("small", [
  { tid: 1, name: "boss", function: "main", start: 0, end: 1000000 },
  { tid: 2, ptid: 1, name: "alpha", function: "parse", start: 200000, end: 600000 },
]);

suite(
  "Firefox",
  async (check) => {
    await check("opens, zooms and searches", "small.html", async (page) => {
      assert.deepEqual(await tree(page), ["boss", "  alpha"]);
      assert.deepEqual(await table(page), [
        { name: "main", calls: 1, total: 1000000, self: 1000000, max: 1000000 },
        { name: "parse", calls: 1, total: 400000, self: 400000, max: 400000 },
      ]);

      const point = await spot(page, "alpha", 0.5, depthY(0));
      await page.mouse.move(...point.map(Math.round));
      assert.equal((await description(page, "#tooltip")).Duration, "400 µs");
      const widthAfter = async (action) => {
        const [from, to] = (await fragmentAfter(page, action)).get("view").split(",");
        return to - from;
      };
      const wheeled = await widthAfter(() => page.mouse.wheel(0, -240));
      assert.ok(wheeled < 900000, `${wheeled}`);
      assert.ok((await widthAfter(() => page.keyboard.press("w"))) < wheeled);

      assert.equal(await pixels(page, "chart", "found"), 0);
      await page.keyboard.type("/pars");
      assert.equal(await text(page, "#found"), "1 call");
      assert.ok((await pixels(page, "chart", "found")) > 1000);
      await page.keyboard.press("Enter");
      assert.equal((await description(page)).Thread, "alpha (2)");
    });
  },
  launchFirefox,
);
