// SPDX-License-Identifier: MIT
// Keeps the keyboard's focus when the element that has it is replaced or hidden.

/**
 * @param {Element | null} element
 * @returns {element is HTMLElement}
 */
function isShown(element) {
  return element instanceof HTMLElement && element.isConnected && !element.closest("[hidden]");
}

/**
 * The focus goes to the new element with the same id. Failing that, it goes to the one that the
 * nearest ancestor names in `data-fallback`.
 * @param {() => void} redraw
 */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const ids = [focused?.id];
  for (let above = focused; above; above = above.parentElement)
    ids.push(above.getAttribute("data-fallback") ?? undefined);
  redraw();
  if (isShown(focused)) return;
  ids
    .map((id) => document.getElementById(id ?? ""))
    .find(isShown)
    ?.focus();
}
