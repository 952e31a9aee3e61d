/* SPDX-License-Identifier: MIT */
/*
 * Takes the short calls out of a sorter's events. Whether a call is short shows only at its end, so
 * the rest goes to a second sorter. A call stays if it was not seen whole, or was open at a switch
 * of stacks; so the callers of every call that stays do too.
 */
#pragma once

#include "cli/write/budget.h"
#include "cli/write/sorter.h"

/* Adds to BUDGET each call that would stay. CALL_SIZES has its bytes, by thread id. */
bool thinner_measure(struct sorter *from, int64_t threshold_ns, const size_t *call_sizes,
		     struct budget *budget, GError **error);
bool thinner_copy(struct sorter *from, int64_t threshold_ns, struct sorter *to, GError **error);
