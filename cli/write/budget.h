/* SPDX-License-Identifier: MIT */
/* How many bytes an export spends on events of each duration, and which must go for it to fit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The weight of an event that is never dropped. That of a call seen whole is its duration. */
#define WEIGHT_KEEP INT64_MAX
/* Durations are classed by two leading digits, so that a threshold is a round number. */
#define BUDGET_CLASSES (19 * 100)

/* What the user allows. 0 is no limit. */
struct export_limits {
	uint64_t max_size;
	int64_t min_duration_ns;
};

/* All zeros is an empty one. */
struct budget {
	uint64_t kept_bytes, bytes[BUDGET_CLASSES];
};

void budget_add(struct budget *budget, int64_t weight, uint64_t bytes);
/* The least weight that can be kept within MAX_SIZE; 0 if all fits. */
int64_t budget_threshold(const struct budget *budget, uint64_t max_size);
/* The size with that threshold. */
uint64_t budget_size(const struct budget *budget, int64_t threshold_ns);
/* Tells the user what --max-size has cost: THRESHOLD_NS is 0 if nothing. */
void budget_warn(int64_t threshold_ns, uint64_t max_size, bool fits);
