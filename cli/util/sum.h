/* SPDX-License-Identifier: MIT */
/* Sums of durations. One thread's always fit, but a damaged clock can overflow that of several. */
#pragma once

#include <stdint.h>

/* Adds a duration to *SUM, which stops at the largest value (292 years) and does not wrap. */
static inline void sum_add(int64_t *sum, int64_t ns)
{
	if (__builtin_add_overflow(*sum, ns, sum))
		*sum = ns > 0 ? INT64_MAX : INT64_MIN;
}
