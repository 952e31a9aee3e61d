// SPDX-License-Identifier: MIT
// Making and finding elements. Strings only ever become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Record<string, string>} [attributes]
 * @returns {HTMLButtonElement}
 */
export function button(text, action, attributes = {}) {
  const element = make("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element "${id}"`);
  return element;
}

/**
 * Sizes and clears a canvas, for drawing in CSS pixels at the screen's full resolution.
 * @param {HTMLElement} element
 * @param {number} width
 * @param {number} height
 * @returns {CanvasRenderingContext2D}
 */
export function freshCanvas(element, width, height) {
  const canvas = /** @type {HTMLCanvasElement} */ (element);
  const [columns, rows] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows)
    Object.assign(canvas, { width: columns, height: rows });
  canvas.style.height = `${height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.textBaseline = "middle";
  // No ligatures, as in the rest of the page.
  context.textRendering = "optimizeSpeed";
  return context;
}

/**
 * Follows the pointer from a press of its main button until the release.
 * @param {HTMLElement} element
 * @param {(press: PointerEvent) => {move: (dx: number, dy: number) => void,
 *   end?: (moved: boolean) => void}} begin
 */
export function onDrag(element, begin) {
  const CLICK_SLACK = 3;
  element.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || !press.isPrimary) return;
    const drag = begin(press);
    const finished = new AbortController();
    const options = { signal: finished.signal };
    let moved = false;
    /** @param {PointerEvent} event */
    const move = ({ clientX, clientY }) => {
      const [dx, dy] = [clientX - press.clientX, clientY - press.clientY];
      moved ||= Math.hypot(dx, dy) > CLICK_SLACK;
      if (moved) drag.move(dx, dy);
    };
    const end = () => {
      finished.abort();
      drag.end?.(moved);
    };
    element.setPointerCapture(press.pointerId);
    element.addEventListener("pointermove", move, options);
    element.addEventListener("pointerup", end, options);
    element.addEventListener("pointercancel", end, options);
  });
}
