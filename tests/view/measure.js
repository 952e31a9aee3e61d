// SPDX-License-Identifier: MIT
// Prints, for each page given, the milliseconds that it takes to open, and the median and 95th
// percentile of those that a frame takes while it pans. Usage: node measure.js FILE[#FRAGMENT]...

import { launch, newTab } from "./browser.js";

const FRAMES = 90;

// Each frame pans a little further, back and forth. Zooming in first leaves room to move.
async function frameTimes(frames) {
  const chart = document.getElementById("chart");
  const wheel = (deltas) => chart.dispatchEvent(new WheelEvent("wheel", deltas));
  const nextFrame = () => new Promise(requestAnimationFrame).then(() => performance.now());
  const times = [];
  wheel({ deltaY: -120, clientX: innerWidth / 2 });
  for (let frame = 0, last = await nextFrame(); frame < frames; frame++) {
    const step = frame % 30 < 15 ? 8 : -8;
    wheel({ deltaX: step });
    wheel({ deltaY: step, shiftKey: true });
    const now = await nextFrame();
    times.push(now - last);
    last = now;
  }
  return times.sort((a, b) => a - b);
}

const browser = await launch();
for (const address of process.argv.slice(2)) {
  const [file, fragment] = address.split(/(?=#)/);
  const { page, complaints, load } = await newTab(browser);
  await load(file, fragment);
  // The page's clock starts with the navigation, and by now it has drawn two frames.
  const opened = await page.evaluate(() => performance.now());
  const times = await page.evaluate(frameTimes, FRAMES);
  if (complaints.length) throw new Error(complaints.join("\n"));
  const percentile = (fraction) => times[Math.floor(fraction * times.length)].toFixed(1);
  console.log(opened.toFixed(0), percentile(0.5), percentile(0.95));
  await page.close();
}
await browser.close();
