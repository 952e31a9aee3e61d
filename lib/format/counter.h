/* SPDX-License-Identifier: MIT */
/* The cycle counter that times packed calls. The recorder reads it too, to finish a spool. */
#pragma once

#include <stdint.h>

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
