/* SPDX-License-Identifier: MIT */
/* The cycle counter that times packed calls. The collector reads it too, to finish a batch. */
#pragma once

#include "lib/format/batch.h"

#if defined(__x86_64__)

/* The kernel picks this clock source only if the counter is steady and equal on all CPUs. */
#define COUNTER_CLOCK_SOURCE "tsc"

static inline uint64_t counter_read(void)
{
	return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)

#define COUNTER_CLOCK_SOURCE "arch_sys_counter"

static inline uint64_t counter_read(void)
{
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

#else
#error "Threadline supports x86-64 and AArch64"
#endif

/* An anchor whose reading took longer than this was interrupted, and is taken again. */
#define ANCHOR_SPREAD_TICKS 1000
#define ANCHOR_ATTEMPTS 5

/* One moment, from the counter and from READ_NS, which reads the trace's clock. */
static inline struct batch_anchor counter_anchor(uint64_t (*read_ns)(void))
{
	struct batch_anchor best = { 0, 0 };
	uint64_t best_spread = UINT64_MAX;

	/* The first reading misses the caches, mostly on one side of its moment. */
	for (int i = 0; i < 2 || (i < ANCHOR_ATTEMPTS && best_spread > ANCHOR_SPREAD_TICKS); i++) {
		uint64_t before = counter_read();
		uint64_t ns = read_ns();
		uint64_t spread = counter_read() - before;

		if (spread < best_spread) {
			best_spread = spread;
			best = (struct batch_anchor){ before + spread / 2, ns };
		}
	}
	return best;
}
