/* SPDX-License-Identifier: MIT */
/* Ticks, and their relation to the trace's clock. */
#pragma once

#include "lib/format/batch.h"
#include "lib/format/counter.h"
#include "lib/preload/base/base.h"

#define NS_PER_MS UINT64_C(1000000)

/* If false, a tick is a nanosecond of the trace's clock. Constant after clock_init(). */
extern HIDDEN bool clock_has_counter;

void clock_init(bool allow_counter);
uint64_t clock_ns(void);
/*
 * At start-up: the trace's clock read TRUE_NS at some moment since ours read SINCE_NS. If that
 * cannot be, the process is in a time namespace, and clock_ns() makes up for it from now on.
 */
void clock_agree(uint64_t since_ns, uint64_t true_ns);

static inline uint64_t clock_ticks(void)
{
	return likely(clock_has_counter) ? counter_read() : clock_ns();
}

struct batch_anchor clock_anchor(void);
/* The same for a moment that lies just before NOW. */
struct batch_anchor clock_anchor_at(uint64_t ticks, struct batch_anchor now);

/* By the rate measured between clock_init() and the anchor NOW. */
uint64_t clock_ticks_to_ns(uint64_t ticks, struct batch_anchor now);
uint64_t clock_ns_to_ticks(uint64_t ns, struct batch_anchor now);
