// SPDX-License-Identifier: MIT
// Brings an item into sight: opens the tracks above it, scrolls and zooms. One that has no place
// there, such as a function, is only described.

import { byId } from "./dom.js";
import { placeOf, viewAround } from "./items.js";
import { CALL_PITCH, isOutOfPlace } from "./tracks.js";

/**
 * @param {import("./main.js").Page} page
 * @param {string} item
 */
export function reveal({ trace, store, layout }, item) {
  const place = placeOf(trace, item);
  const branch = layout.threadBranches.find(({ stack, thread }) =>
    place?.stack ? stack === place.stack : place && thread === place.thread,
  );
  if (!place || !branch) {
    store.set({ item });
    return;
  }

  const ancestors = new Set();
  for (let above = branch.parent; above; above = above.parent) ancestors.add(above.id);
  const closed = store.state.closed.filter((id) => !ancestors.has(id));
  const depth = place.depth ?? 0;
  const deep = [...store.state.deep];
  const hidden = place.stack && isOutOfPlace(place.stack, layout.labelledDepths, depth);
  if (hidden && !deep.includes(branch.id)) deep.push(branch.id);
  store.set({ group: "threads", closed, deep, item, view: viewAround(trace, place) });

  layout.update(store.state);
  const track = layout.tracks.find((other) => other.branch === branch);
  if (!track) return;
  const room = byId("tracks").clientHeight;
  const y = track.top + track.callsY + depth * CALL_PITCH;
  const { scroll } = store.state;
  if (track.top < scroll || y + CALL_PITCH > scroll + room)
    store.set({ scroll: Math.max(0, y - room / 2) });
}
