// SPDX-License-Identifier: MIT
// Opens a page from disk in headless Chromium, and notes all that it should not do.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const TIME_LIMIT_MS = 40000;

// $CHROMIUM, or the one on the PATH. Playwright turns off its background networking.
export function launch() {
  const executablePath =
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({
    executablePath,
    chromiumSandbox: false,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}

// Two frames: one for the state's watchers, and one for what they change in turn.
export function settle(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

// `complaints` fills with console messages, uncaught errors, dialogs, and requests for anything
// but the page itself.
export async function newTab(browser, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
  const complaints = [];
  let address = "";
  page.setDefaultTimeout(TIME_LIMIT_MS);
  page.on("console", (message) => complaints.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => complaints.push(`error: ${error.stack}`));
  page.on("dialog", (dialog) => complaints.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== address) complaints.push(`request: ${request.url()}`);
  });
  let loads = 0;
  const load = async (file, fragment = "") => {
    // The query makes it a new page even where only the fragment differs from the last.
    address = `${pathToFileURL(file)}?${loads++}`;
    await page.goto(address + fragment);
    await page.waitForSelector("#loading", { state: "detached" }).catch((error) => {
      throw new Error(`the page did not open:\n${complaints.join("\n")}`, { cause: error });
    });
    await settle(page);
  };
  return { page, complaints, load };
}
