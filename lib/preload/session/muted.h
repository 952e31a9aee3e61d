/* SPDX-License-Identifier: MIT */
/* Under --light: which functions have proved hot and tiny. The hooks read this without a lock. */
#pragma once

#include "lib/format/tally.h"
#include "lib/preload/base/base.h"

#define MUTED_PLACES (4 * TALLIES_MAX)
#define NOT_MUTED UINT32_MAX

/* An entry is an address, shifted up, and the number of its tally; 0 is a free place. */
#define MUTED_SHIFT 12
_Static_assert(TALLIES_MAX == 1 << MUTED_SHIFT, "a tally's number fits below the address");

#define RUN_CALLS 2000
#define RUN_PLACES 32768

/* The latest calls of a function, on all threads. It is judged when there are RUN_CALLS. */
struct run {
	uintptr_t function;
	uint64_t begin, ticks;
	uint64_t calls;
};

extern HIDDEN uint64_t muted_table[MUTED_PLACES];
extern HIDDEN struct run muted_runs[RUN_PLACES];

static inline uint64_t muted_hash(uintptr_t function)
{
	return function * 0x61c88647 >> 24;
}

/* The number of its tally, if it is in the first place that it could have; else no valid one. */
static inline uint64_t muted_first_guess(uintptr_t function)
{
	return LOAD(muted_table[muted_hash(function) % MUTED_PLACES]) ^ function << MUTED_SHIFT;
}

static inline bool muted_is_ruled_out(uintptr_t function)
{
	return !LOAD(muted_table[muted_hash(function) % MUTED_PLACES]);
}

/* As muted_weigh(), for a call that neither begins nor ends a run. False if it did nothing. */
static inline bool muted_try_weigh(uintptr_t function, uint64_t ticks)
{
	struct run *run = &muted_runs[muted_hash(function) % RUN_PLACES];
	uint64_t calls = LOAD(run->calls) + 1;

	if (LOAD(run->function) != function || calls == 1 || calls >= RUN_CALLS)
		return false;
	STORE(run->ticks, LOAD(run->ticks) + ticks);
	STORE(run->calls, calls);
	return true;
}

/* The number of its tally, or NOT_MUTED. */
uint32_t muted_find(uintptr_t function);
/* A call of the function has returned at the time NOW, after TICKS. Safe in a signal handler. */
void muted_weigh(uintptr_t function, uint64_t ticks, uint64_t now);
/* The module at these addresses is gone. */
void muted_forget(struct range addresses);
