// SPDX-License-Identifier: MIT
// Opens a page from disk in a headless browser, and notes all that it should not do.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import playwright from "playwright-core";

const TIME_LIMIT_MS = 40000;

const onPath = (command) => execFileSync("sh", ["-c", command], { encoding: "utf8" }).trim();

// $CHROMIUM, or the one on the PATH.
export function launch() {
  return playwright.chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("command -v chromium"),
    chromiumSandbox: false,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-first-run",
    ],
  });
}

// $FIREFOX, or the one on the PATH. Only Playwright's WebDriver BiDi driver takes a stock Firefox.
export function launchFirefox() {
  return playwright._bidiFirefox.launch({
    executablePath: process.env.FIREFOX ?? onPath("command -v firefox-esr || command -v firefox"),
    // Playwright turns off updates and Safe Browsing; these do so for all else that goes online.
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "dom.push.connection.enabled": false,
      "browser.region.update.enabled": false,
      "browser.region.network.url": "",
      "datareporting.healthreport.uploadEnabled": false,
      "services.settings.server": "data:,#remote-settings-dummy/v1",
    },
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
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
