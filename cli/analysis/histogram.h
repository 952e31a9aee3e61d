/* SPDX-License-Identifier: MIT */
/*
 * The distribution of a function's durations, in memory that does not follow their number.
 * Up to HISTOGRAM_EXACT values are kept as they are. Beyond that, each power of two is divided
 * into 32 buckets, and a percentile is a bucket's middle: within 1/64 (1.6%) of the true value.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define HISTOGRAM_EXACT 256
#define HISTOGRAM_STEP_BITS 5

/* Starts as all zeroes. A report may have 100,000 of these, so each byte counts. */
struct histogram {
	uint64_t count;
	int64_t min, max; /* exact; valid if there is a value */
	/*
	 * While `buckets` is 0, the values, as `length` bytes of LEB128. After that, the low byte
	 * of each count from bucket `first` on, and then the rest of those `carries` counts that
	 * have more.
	 */
	uint8_t *cells;
	uint16_t length, first, buckets, carries;
};

void histogram_clear(struct histogram *histogram);
void histogram_merge(struct histogram *into, const struct histogram *from);
/* The least value that PERCENT of the values do not exceed. There must be a value. */
int64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

struct histogram_moments {
	double sum, squared_deviations; /* the second from the mean */
};

struct histogram_moments histogram_moments(const struct histogram *histogram);

/* For histogram_add(). */
void histogram_add_slowly(struct histogram *histogram, int64_t value);

static inline uint32_t histogram_bucket(uint64_t value)
{
	unsigned int shift =
		63 - HISTOGRAM_STEP_BITS - __builtin_clzll(value | 1 << HISTOGRAM_STEP_BITS);

	return (shift << HISTOGRAM_STEP_BITS) + (uint32_t) (value >> shift);
}

/* VALUE is not negative. */
static inline void histogram_add(struct histogram *histogram, int64_t value)
{
	uint32_t cell = histogram_bucket(value) - histogram->first;

	if (G_UNLIKELY(cell >= histogram->buckets || value < histogram->min ||
		       value > histogram->max || histogram->cells[cell] == UINT8_MAX)) {
		histogram_add_slowly(histogram, value);
		return;
	}
	histogram->cells[cell]++;
	histogram->count++;
}
