// SPDX-License-Identifier: MIT
// Arguments and results, in recordings of tests/programs/arguments.c, whose values are known.

import assert from "node:assert/strict";
import { canvasTexts, description, json, pageOf, press, suite, threadline } from "./harness.js";

threadline("record", "--args", "echo", "-o", "strings", "./arguments", "strings");
threadline("record", "--args", "twice", "-o", "loop", "./arguments", "loop", "1000");

suite("arguments", async (check) => {
  await check("each call has its own, as text", pageOf("strings", "strings"), async (page) => {
    await page.keyboard.type('/"echo"\n');
    const first = await description(page);
    assert.deepEqual([first.Arguments, first.Result], ["text = NULL", "NULL"]);
    assert.ok((await canvasTexts(page, "chart")).includes("echo(text = NULL) = NULL"));
    for (let step = 0; step < 3; step++) await page.getByRole("searchbox").press("Enter");
    assert.equal((await description(page)).Result, String.raw`"a\"b\\c\n\x1b[31m</script>"`);
  });

  await check(
    "the slowest of merged calls keep theirs",
    pageOf("loop", "--max-calls=100", "loop"),
    async (page) => {
      const { calls } = json("slowest", "--top", "1000", "--function", "twice", "loop");
      await press(page, "twice");
      await page.locator("#described ul").last().getByRole("button").last().click();
      const { Arguments, Result } = await description(page);
      // Calls of equal length may be listed in any order.
      const equals = calls.filter((call) => call.duration_ns === calls[9].duration_ns);
      const n = equals.map(({ args }) => args[0].value).find((one) => Arguments === `n = ${one}`);
      assert.equal(Result, `${2 * n}`);
    },
  );
});
