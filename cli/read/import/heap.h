/* SPDX-License-Identifier: MIT */
/* A binary heap in a GArray, least first. It is inline so that its order is inlined too. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct heap_entry {
	int64_t key;
	void *item;
};

typedef bool heap_order(const struct heap_entry *first, const struct heap_entry *second);

static inline GArray *heap_create(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct heap_entry));
}

static inline struct heap_entry *heap_top(GArray *heap)
{
	return heap->len > 0 ? &g_array_index(heap, struct heap_entry, 0) : NULL;
}

static inline void heap_push(GArray *heap, struct heap_entry entry, heap_order *before)
{
	guint at = heap->len;

	g_array_append_val(heap, entry);

	struct heap_entry *entries = heap_top(heap);

	for (; at > 0 && before(&entry, &entries[(at - 1) / 2]); at = (at - 1) / 2)
		entries[at] = entries[(at - 1) / 2];
	entries[at] = entry;
}

/* After the top entry has grown. */
static inline void heap_settle(GArray *heap, heap_order *before)
{
	struct heap_entry *entries = heap_top(heap), entry = entries[0];
	guint at = 0;

	for (guint child; (child = 2 * at + 1) < heap->len; at = child) {
		child += child + 1 < heap->len && before(&entries[child + 1], &entries[child]);
		if (!before(&entries[child], &entry))
			break;
		entries[at] = entries[child];
	}
	entries[at] = entry;
}

static inline void heap_pop(GArray *heap, heap_order *before)
{
	g_array_remove_index_fast(heap, 0);
	if (heap->len > 0)
		heap_settle(heap, before);
}
