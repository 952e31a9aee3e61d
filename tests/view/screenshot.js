// SPDX-License-Identifier: MIT
// Draws the README's picture from a page of tests/programs/thumbnails.c.
// Usage: node screenshot.js PAGE.html OUT.png

import { launch, newTab, settle } from "./browser.js";

const [file, picture] = process.argv.slice(2);
const browser = await launch();
const { page, complaints, load } = await newTab(browser, {
  viewport: { width: 1280, height: 886 },
  deviceScaleFactor: 1.5,
});
await load(file, "#list=waits");
await page
  .getByRole("row", { name: /^cache_lock/ })
  .locator(".link")
  .click();
// Back to the opening view, with that wait still chosen.
await page.waitForURL(/item=/);
await page.evaluate(() => (location.hash = `list=waits&${/item=\w+/.exec(location.hash)[0]}`));
await page.locator("#lower").evaluate((lower) => (lower.style.height = "230px"));
await page.mouse.click(500, 20);
await settle(page);
if (complaints.length) throw new Error(complaints.join("\n"));
await page.screenshot({ path: picture });
await browser.close();
