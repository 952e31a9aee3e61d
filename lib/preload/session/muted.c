/* SPDX-License-Identifier: MIT */
/*
 * Weighs the calls of each function in runs, over all threads. Threads may overwrite each other's
 * sums, which only moves the moment of muting: the counts of calls are elsewhere.
 */
#include "lib/preload/session/muted.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/output/output.h"
#include "lib/preload/session/filter.h"

/* A function is muted once a run has come this quickly, and its calls have been this short. */
#define RUN_NS (1000 * NS_PER_MS)
#define MEAN_NS 1000

#define RUN_PROBES 4
/* No function has this address, so lookups pass over its place. */
#define FORGOTTEN (UINT64_C(1) << MUTED_SHIFT)

uint64_t muted_table[MUTED_PLACES];
struct run muted_runs[RUN_PLACES];

uint32_t muted_find(uintptr_t function)
{
	for (uint64_t at = muted_hash(function), entry;
	     (entry = LOAD(muted_table[at % MUTED_PLACES])); at++)
		if (entry >> MUTED_SHIFT == function)
			return entry % TALLIES_MAX;
	return NOT_MUTED;
}

static void mute(uintptr_t function)
{
	uint32_t number;

	/* The other filters need to see the calls of the functions that they name. */
	if (filter_verdict(function) || muted_find(function) != NOT_MUTED ||
	    !output_claim_tally(&number))
		return;
	for (uint64_t at = muted_hash(function);; at++) {
		uint64_t entry = 0;

		if (__atomic_compare_exchange_n(&muted_table[at % MUTED_PLACES], &entry,
						function << MUTED_SHIFT | number, false,
						__ATOMIC_RELEASE, __ATOMIC_RELAXED) ||
		    entry >> MUTED_SHIFT == function)
			return;
	}
}

/* The function's own, or else the one that it is to replace: a rare function has few calls. */
static struct run *find_run(uintptr_t function)
{
	struct run *least = NULL;

	for (uint64_t at = muted_hash(function), end = at + RUN_PROBES; at < end; at++) {
		struct run *run = &muted_runs[at % RUN_PLACES];

		if (LOAD(run->function) == function)
			return run;
		if (!least || LOAD(run->calls) < LOAD(least->calls))
			least = run;
	}
	STORE(least->function, function);
	STORE(least->calls, 0);
	return least;
}

void muted_weigh(uintptr_t function, uint64_t ticks, uint64_t now)
{
	struct run *run = find_run(function);
	uint64_t calls = LOAD(run->calls) + 1;

	if (calls == 1)
		STORE(run->begin, now);
	else
		ticks += LOAD(run->ticks);
	STORE(run->ticks, ticks);
	STORE(run->calls, calls < RUN_CALLS ? calls : 0);
	if (calls < RUN_CALLS)
		return;

	struct batch_anchor anchor = clock_anchor();

	if (clock_ticks_to_ns(ticks, anchor) <= (uint64_t) RUN_CALLS * MEAN_NS &&
	    clock_ticks_to_ns(now - LOAD(run->begin), anchor) <= RUN_NS)
		mute(function);
}

void muted_forget(struct range addresses)
{
	for (size_t i = 0; config.light && i < MUTED_PLACES; i++)
		if (range_holds(addresses, LOAD(muted_table[i]) >> MUTED_SHIFT))
			STORE(muted_table[i], FORGOTTEN);
}
