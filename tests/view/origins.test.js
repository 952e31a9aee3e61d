// SPDX-License-Identifier: MIT
// What threads and processes were started with, in recordings of tests/programs/jobs.cpp and sh.

import assert from "node:assert/strict";
import { description, pageOf, row, suite, text, threadline } from "./harness.js";

const MARKUP = "<img src=x>";
const SCRIPT = `/bin/echo '${MARKUP}' first; /bin/echo second; true`;

threadline("record", "-o", "threads", "./jobs");
threadline("record", "-o", "commands", "sh", "-c", SCRIPT);

suite("origins", async (check) => {
  await check("a thread has its own function", pageOf("threads", "threads"), async (page) => {
    assert.match(await row(page, "pool").locator(".note").textContent(), /^(reader|writer) · \d+$/);
    await page.keyboard.type('/"functor"\n');
    assert.equal((await description(page)).Runs, "Task::operator()");
  });

  await check("a process has its command line", pageOf("commands", "commands"), async (page) => {
    const notes = await page.locator("#tree .note").allTextContents();
    assert.deepEqual(
      notes.slice(1).map((note) => note.replace(/ · \d+$/, "")),
      [`'${MARKUP}' first`, "second"],
    );
    await page.keyboard.type("/echo second\n");
    assert.equal(await text(page, "#found"), "2 threads");
    await page.keyboard.press("Enter");
    assert.equal((await description(page)).Command, "/bin/echo second");
  });
});
