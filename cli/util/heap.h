/* SPDX-License-Identifier: MIT */
/* A binary heap for merging sequences by time. GLib has none. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct heap_entry {
	int64_t time;
	uint64_t rank; /* the lower comes first among equal times */
	void *item;
};

/* All zeros is an empty heap. The earliest entry is entries[0]. */
struct heap {
	struct heap_entry *entries;
	size_t count, capacity;
};

void heap_push(struct heap *heap, struct heap_entry entry);
void heap_pop(struct heap *heap);
void heap_clear(struct heap *heap);

/* For heap_retime(). */
void heap_sink_first(struct heap *heap, int64_t time);

/* Gives the earliest entry another time. Events come in bursts, so often it stays the earliest. */
static inline void heap_retime(struct heap *heap, int64_t time)
{
	struct heap_entry *entries = heap->entries;

	if ((heap->count < 2 || time < entries[1].time) &&
	    (heap->count < 3 || time < entries[2].time))
		entries[0].time = time;
	else
		heap_sink_first(heap, time);
}
