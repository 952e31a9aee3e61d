/* SPDX-License-Identifier: MIT */
/* Rows of time spans in bounded memory. */
#include "cli/view/spans.h"

#include "cli/util/sum.h"

/* A run is at most this many thresholds long, so that density stays near where it happened. */
#define RUN_THRESHOLDS 4
/* About 30 years. Stops the rise when only pinned spans are left, before it can overflow. */
#define MAX_THRESHOLD_NS 1000000000000000000

static guint row_hash(const void *data)
{
	const struct span_row *row = data;

	return row->owner * 8191u + (guint) row->slot;
}

static gboolean row_equal(const void *left, const void *right)
{
	const struct span_row *a = left, *b = right;

	return a->owner == b->owner && a->slot == b->slot;
}

static void row_destroy(void *data)
{
	struct span_row *row = data;

	for (guint i = 0; i < row->spans->len; i++)
		if (!g_array_index(row->spans, struct span, i).merged)
			g_bytes_unref(g_array_index(row->spans, struct span, i).details);
	g_array_unref(row->spans);
	g_free(row);
}

void spans_init(struct span_store *store, size_t budget)
{
	*store = (struct span_store){
		.rows = g_ptr_array_new_with_free_func(row_destroy),
		.row_set = g_hash_table_new(row_hash, row_equal),
		.budget = budget,
		.limit = budget,
	};
}

void spans_deinit(struct span_store *store)
{
	g_hash_table_unref(store->row_set);
	g_ptr_array_unref(store->rows);
}

struct span_row *spans_row(struct span_store *store, uint32_t owner, int32_t slot)
{
	struct span_row wanted = { .owner = owner, .slot = slot };
	struct span_row *row = g_hash_table_lookup(store->row_set, &wanted);

	if (!row) {
		row = g_memdup2(&wanted, sizeof(wanted));
		row->spans = g_array_new(FALSE, FALSE, sizeof(struct span));
		g_ptr_array_add(store->rows, row);
		g_hash_table_add(store->row_set, row);
	}
	return row;
}

/* Turns a span that is below the threshold into a run of one. */
static inline void merge_if_short(struct span_store *store, struct span *span)
{
	int64_t duration_ns = span->end_ns - span->start_ns;

	if (span->merged || span->pinned || duration_ns >= store->threshold_ns)
		return;
	if (store->on_merge)
		store->on_merge(store->context, span);
	if (span->details)
		g_bytes_unref(span->details);
	store->merged++;
	span->merged = 1;
	span->value_ns = span->longest_ns = duration_ns;
	span->flags = 0;
}

static inline bool join_runs(const struct span_store *store, struct span *run,
			     const struct span *next)
{
	if (!run->merged || !next->merged ||
	    next->end_ns - run->start_ns > RUN_THRESHOLDS * store->threshold_ns)
		return false;
	run->end_ns = MAX(run->end_ns, next->end_ns);
	run->merged += next->merged;
	sum_add(&run->value_ns, next->value_ns);
	if (next->longest_ns > run->longest_ns) {
		run->longest_ns = next->longest_ns;
		run->key = next->key;
	}
	return true;
}

static void compact_row(struct span_store *store, struct span_row *row)
{
	struct span *spans = (struct span *) row->spans->data;
	guint kept = 0;

	for (guint i = 0; i < row->spans->len; i++) {
		merge_if_short(store, &spans[i]);
		if (kept > 0 && join_runs(store, &spans[kept - 1], &spans[i]))
			store->held--;
		else
			spans[kept++] = spans[i];
	}
	/* A GArray never gives memory back, and each row in turn may be the busy one. */
	if (kept < row->spans->len) {
		GArray *smaller = g_array_sized_new(FALSE, FALSE, sizeof(*spans), kept);

		g_array_append_vals(smaller, spans, kept);
		g_array_unref(row->spans);
		row->spans = smaller;
	}
}

/* 1, 2, 5, 10, 20 and so on: the page quotes the threshold. */
static int64_t next_threshold(int64_t threshold_ns)
{
	int64_t digit = threshold_ns;

	while (digit >= 10)
		digit /= 10;
	return digit == 2 ? threshold_ns / 2 * 5 : MAX(1, threshold_ns * 2);
}

static void compact(struct span_store *store)
{
	/* Freeing a tenth at least keeps the cost per span constant. */
	while (store->held > store->budget - store->budget / 10 &&
	       store->threshold_ns < MAX_THRESHOLD_NS) {
		store->threshold_ns = next_threshold(store->threshold_ns);
		for (guint i = 0; i < store->rows->len; i++)
			compact_row(store, store->rows->pdata[i]);
	}
	store->limit = MAX(store->budget, store->held + store->held / 10);
}

void spans_add(struct span_store *store, struct span_row *row, const struct span *span)
{
	struct span next = *span;
	guint length = row->spans->len;

	store->added++;
	merge_if_short(store, &next);
	if (length > 0 &&
	    join_runs(store, &g_array_index(row->spans, struct span, length - 1), &next))
		return;
	g_array_append_val(row->spans, next);
	if (length > 0 && ++store->held > store->limit)
		compact(store);
}
