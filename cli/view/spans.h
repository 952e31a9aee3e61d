/* SPDX-License-Identifier: MIT */
/*
 * Rows of time spans in bounded memory. When there are too many, a threshold rises and the spans
 * below it are merged with their neighbours into runs, which the page draws as density.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The flags of a call or a wait are an enum call_end, and this if its start was not seen. */
#define SPAN_INHERITED 4

struct span {
	int64_t start_ns, end_ns;
	uint64_t merged;  /* how many spans this run stands for; 0 if it is not a run */
	int64_t value_ns; /* of a run: the sum of their durations; else the caller's */
	union {
		int64_t longest_ns; /* of a run: the longest of them */
		GBytes *details;    /* else the caller's, or NULL; the store owns the reference */
	};
	uint32_t key;  /* the caller's; a run has that of its longest span */
	uint8_t flags; /* the caller's; 0 in a run */
	bool pinned;   /* never merged */
};

static inline int64_t span_length(const struct span *span)
{
	return span->end_ns - span->start_ns;
}

struct span_row {
	uint32_t owner;
	int32_t slot;
	GArray *spans; /* in order of time */
};

struct span_store {
	GPtrArray *rows;
	int64_t threshold_ns; /* spans shorter than this are merged, and no others */
	uint64_t added, merged;
	size_t budget; /* this many spans always fit without merging */

	/* If set, told of each span as it is merged. */
	void (*on_merge)(void *context, const struct span *span);
	void *context;

	GHashTable *row_set;
	size_t held, limit; /* the first span of each row is not counted: no merging removes it */
};

void spans_init(struct span_store *store, size_t budget);
void spans_deinit(struct span_store *store);
/* Creates the row if there is none. */
struct span_row *spans_row(struct span_store *store, uint32_t owner, int32_t slot);
void spans_add(struct span_store *store, struct span_row *row, const struct span *span);
