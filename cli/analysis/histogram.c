/* SPDX-License-Identifier: MIT */
/* The rarely taken paths of a histogram: growing, merging and reading it. */
#include "cli/analysis/histogram.h"

#include <stdlib.h>
#include <string.h>

#define STEPS (1u << HISTOGRAM_STEP_BITS)

static int64_t bucket_middle(uint32_t bucket)
{
	unsigned int shift = MAX(bucket / STEPS, 1) - 1;
	uint64_t lowest = (uint64_t) (bucket - shift * STEPS) << shift;

	return (int64_t) (lowest + ((uint64_t) 1 << shift) / 2);
}

/* Makes buckets for all from `min` to `max`, in whole powers of two so that this stays rare. */
static void cover_range(struct histogram *histogram)
{
	uint32_t first = histogram_bucket(histogram->min) / STEPS * STEPS;
	uint32_t buckets = (histogram_bucket(histogram->max) / STEPS + 1) * STEPS - first;

	if (buckets == histogram->buckets)
		return;

	uint64_t *cells = g_new0(uint64_t, buckets);

	if (histogram->buckets)
		memcpy(&cells[histogram->first - first], histogram->cells,
		       histogram->buckets * sizeof(*cells));
	else
		for (uint64_t i = 0; i < histogram->count; i++)
			cells[histogram_bucket(histogram->cells[i]) - first]++;
	g_free(histogram->cells);
	histogram->cells = cells;
	histogram->first = first;
	histogram->buckets = buckets;
}

static void widen(struct histogram *histogram, int64_t min, int64_t max)
{
	if (histogram->count == 0 || min < histogram->min)
		histogram->min = min;
	if (histogram->count == 0 || max > histogram->max)
		histogram->max = max;
}

void histogram_add_slowly(struct histogram *histogram, int64_t value)
{
	uint64_t count = histogram->count;

	widen(histogram, value, value);
	if (count >= HISTOGRAM_EXACT) {
		cover_range(histogram);
		histogram->cells[histogram_bucket(value) - histogram->first]++;
	} else {
		/* The array is full whenever the count is a power of two. */
		if ((count & (count - 1)) == 0)
			histogram->cells = g_renew(uint64_t, histogram->cells, MAX(2 * count, 1));
		histogram->cells[count] = value;
	}
	histogram->count++;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (from->buckets == 0) {
		for (uint64_t i = 0; i < from->count; i++)
			histogram_add(into, (int64_t) from->cells[i]);
		return;
	}
	widen(into, from->min, from->max);
	cover_range(into);
	for (uint32_t i = 0; i < from->buckets; i++)
		into->cells[from->first - into->first + i] += from->cells[i];
	into->count += from->count;
}

static int compare_values(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *) left, b = *(const uint64_t *) right;

	return (a > b) - (a < b);
}

int64_t histogram_percentile(struct histogram *histogram, unsigned int percent)
{
	uint64_t rank = MAX((histogram->count * percent + 99) / 100, 1);
	uint32_t cell = 0;

	if (histogram->buckets == 0) {
		qsort(histogram->cells, histogram->count, sizeof(uint64_t), compare_values);
		return (int64_t) histogram->cells[rank - 1];
	}
	for (; rank > histogram->cells[cell]; cell++)
		rank -= histogram->cells[cell];
	return CLAMP(bucket_middle(histogram->first + cell), histogram->min, histogram->max);
}

void histogram_clear(struct histogram *histogram)
{
	g_free(histogram->cells);
	*histogram = (struct histogram){ 0 };
}
