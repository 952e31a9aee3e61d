/* SPDX-License-Identifier: MIT */
/* A binary heap for merging sequences by time. */
#include "cli/util/heap.h"

static inline bool before(const struct heap_entry *a, const struct heap_entry *b)
{
	/* The usual case compiles without a branch, which would often be mispredicted. */
	return G_UNLIKELY(a->time == b->time) ? a->rank < b->rank : a->time < b->time;
}

void heap_push(struct heap *heap, struct heap_entry entry)
{
	size_t place = heap->count++;

	if (heap->count > heap->capacity) {
		heap->capacity = 2 * heap->count;
		heap->entries = g_renew(struct heap_entry, heap->entries, heap->capacity);
	}
	for (; place > 0 && before(&entry, &heap->entries[(place - 1) / 2]);
	     place = (place - 1) / 2)
		heap->entries[place] = heap->entries[(place - 1) / 2];
	heap->entries[place] = entry;
}

static inline __attribute__((always_inline)) void replace_first(struct heap *heap,
								struct heap_entry entry)
{
	struct heap_entry *entries = heap->entries;
	size_t place = 0;

	for (size_t child; (child = 2 * place + 1) < heap->count; place = child) {
		if (child + 1 < heap->count)
			child += before(&entries[child + 1], &entries[child]);
		if (!before(&entries[child], &entry))
			break;
		entries[place] = entries[child];
	}
	entries[place] = entry;
}

void heap_pop(struct heap *heap)
{
	heap->count--;
	replace_first(heap, heap->entries[heap->count]);
}

void heap_sink_first(struct heap *heap, int64_t time)
{
	replace_first(heap, (struct heap_entry){ time, heap->entries->rank, heap->entries->item });
}

void heap_clear(struct heap *heap)
{
	g_free(heap->entries);
	*heap = (struct heap){ 0 };
}
