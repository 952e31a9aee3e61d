// SPDX-License-Identifier: MIT
// Starts the page, or says why it cannot. This is first in the file and is not a module, so that
// it still runs when the rest has been cut off.

addEventListener("DOMContentLoaded", () => {
  /** @param {string} reason */
  const refuse = (reason) => {
    const message = Object.assign(document.createElement("p"), { id: "loading", role: "alert" });
    message.textContent = reason;
    document.body.replaceChildren(message);
  };
  if (!document.getElementById("end")) {
    refuse("This file was cut short. Copy it again, or write it again with “threadline view”.");
    return;
  }
  import("./main.js")
    .then(({ start }) => start())
    .catch((/** @type {unknown} */ error) => {
      refuse(`This file is damaged, or the browser is too old for it: ${error}`);
      throw error;
    });
});
