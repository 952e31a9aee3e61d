/* SPDX-License-Identifier: MIT */
/* The rarely taken paths of a histogram: growing, merging and reading it. */
#include "cli/analysis/histogram.h"

#include <string.h>

#define STEPS (1u << HISTOGRAM_STEP_BITS)
#define MAX_BUCKETS (64 * STEPS)
/* The list of values grows by this many bytes. Doubling would leave a quarter of it unused. */
#define LIST_GROWTH 32

/* What a bucket's count has beyond its low byte. The fullest buckets tend to come first. */
struct carry {
	uint64_t bucket : 11;
	uint64_t times_256 : 53;
};

static struct carry *carries_of(const struct histogram *histogram)
{
	return (struct carry *) (histogram->cells + histogram->buckets);
}

static int64_t bucket_middle(uint32_t bucket)
{
	unsigned int shift = MAX(bucket / STEPS, 1) - 1;
	uint64_t lowest = (uint64_t) (bucket - shift * STEPS) << shift;

	return (int64_t) (lowest + ((uint64_t) 1 << shift) / 2);
}

static void list_value(struct histogram *histogram, uint64_t value)
{
	do {
		if (histogram->length % LIST_GROWTH == 0)
			histogram->cells =
				g_realloc(histogram->cells, histogram->length + LIST_GROWTH);
		histogram->cells[histogram->length++] = (value & 0x7f) | (value > 0x7f) << 7;
	} while (value >>= 7);
}

static uint64_t next_listed(const uint8_t **at)
{
	uint64_t value = 0;

	for (unsigned int shift = 0;; shift += 7) {
		value |= (uint64_t) (**at & 0x7f) << shift;
		if (*(*at)++ < 0x80)
			return value;
	}
}

static void add_to_bucket(struct histogram *histogram, uint32_t bucket, uint64_t count)
{
	uint8_t *cell = &histogram->cells[bucket - histogram->first];
	uint32_t i = 0;

	count += *cell;
	*cell = (uint8_t) count;
	if (count <= UINT8_MAX)
		return;
	while (i < histogram->carries && carries_of(histogram)[i].bucket != bucket)
		i++;
	if (i == histogram->carries) {
		histogram->carries++;
		histogram->cells =
			g_realloc(histogram->cells,
				  histogram->buckets + histogram->carries * sizeof(struct carry));
		carries_of(histogram)[i] = (struct carry){ bucket, 0 };
	}
	carries_of(histogram)[i].times_256 += count >> 8;
}

/* Makes buckets for all from `min` to `max`, in whole powers of two so that this stays rare. */
static void cover_range(struct histogram *histogram)
{
	uint32_t first = histogram_bucket(histogram->min) / STEPS * STEPS;
	uint32_t buckets = (histogram_bucket(histogram->max) / STEPS + 1) * STEPS - first;

	if (buckets == histogram->buckets)
		return;

	struct histogram old = *histogram;
	const uint8_t *listed = old.cells;

	histogram->cells = g_malloc0(buckets + old.carries * sizeof(struct carry));
	histogram->first = first;
	histogram->buckets = buckets;
	if (old.buckets) {
		memcpy(&histogram->cells[old.first - first], old.cells, old.buckets);
		memcpy(carries_of(histogram), carries_of(&old), old.carries * sizeof(struct carry));
	} else {
		for (uint64_t i = 0; i < old.count; i++)
			add_to_bucket(histogram, histogram_bucket(next_listed(&listed)), 1);
	}
	g_free(old.cells);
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
	widen(histogram, value, value);
	if (histogram->count >= HISTOGRAM_EXACT) {
		cover_range(histogram);
		add_to_bucket(histogram, histogram_bucket(value), 1);
	} else {
		list_value(histogram, value);
	}
	histogram->count++;
}

/* Sets the first `buckets` of COUNTS. */
static void unpack_counts(const struct histogram *histogram, uint64_t *counts)
{
	const struct carry *carries = carries_of(histogram);

	for (uint32_t i = 0; i < histogram->buckets; i++)
		counts[i] = histogram->cells[i];
	for (uint32_t i = 0; i < histogram->carries; i++)
		counts[carries[i].bucket - histogram->first] += (uint64_t) carries[i].times_256
								<< 8;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	const uint8_t *listed = from->cells;
	uint64_t counts[MAX_BUCKETS];

	if (from->buckets == 0) {
		for (uint64_t i = 0; i < from->count; i++)
			histogram_add(into, (int64_t) next_listed(&listed));
		return;
	}
	widen(into, from->min, from->max);
	cover_range(into);
	unpack_counts(from, counts);
	for (uint32_t i = 0; i < from->buckets; i++)
		add_to_bucket(into, from->first + i, counts[i]);
	into->count += from->count;
}

/* Finds the value's bits from the top, in a few passes that cost less than sorting. */
static int64_t listed_of_rank(const struct histogram *histogram, uint64_t rank)
{
	uint64_t values[HISTOGRAM_EXACT], found = 0;
	const uint8_t *listed = histogram->cells;

	for (uint64_t i = 0; i < histogram->count; i++)
		values[i] = next_listed(&listed);
	for (int bit = 63 - __builtin_clzll(histogram->max | 1); bit >= 0; bit--) {
		uint64_t tried = found | (uint64_t) 1 << bit, below = 0;

		for (uint64_t i = 0; i < histogram->count; i++)
			below += values[i] < tried;
		if (below < rank)
			found = tried;
	}
	return (int64_t) found;
}

int64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t rank = MAX((histogram->count * percent + 99) / 100, 1);
	uint64_t counts[MAX_BUCKETS];
	uint32_t cell = 0;

	if (histogram->buckets == 0)
		return listed_of_rank(histogram, rank);
	unpack_counts(histogram, counts);
	for (; cell + 1 < histogram->buckets && rank > counts[cell]; cell++)
		rank -= counts[cell];
	return CLAMP(bucket_middle(histogram->first + cell), histogram->min, histogram->max);
}

/* Welford's update, for COUNT equal values after SEEN others. */
static void add_moments(struct histogram_moments *moments, uint64_t seen, int64_t value,
			uint64_t count)
{
	double deviation = (double) value - moments->sum / (double) MAX(seen, 1);

	moments->squared_deviations += deviation * deviation * (double) seen * (double) count /
				       (double) MAX(seen + count, 1);
	moments->sum += (double) value * (double) count;
}

struct histogram_moments histogram_moments(const struct histogram *histogram)
{
	struct histogram_moments moments = { 0 };
	const uint8_t *listed = histogram->cells;
	uint64_t counts[MAX_BUCKETS], seen = 0;

	if (histogram->buckets == 0) {
		for (; seen < histogram->count; seen++)
			add_moments(&moments, seen, (int64_t) next_listed(&listed), 1);
		return moments;
	}
	unpack_counts(histogram, counts);
	for (uint32_t i = 0; i < histogram->buckets; seen += counts[i++])
		add_moments(&moments, seen, bucket_middle(histogram->first + i), counts[i]);
	return moments;
}

void histogram_clear(struct histogram *histogram)
{
	g_free(histogram->cells);
	*histogram = (struct histogram){ 0 };
}
