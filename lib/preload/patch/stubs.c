// SPDX-License-Identifier: MIT
/* Hands out the stubs. Threads that race for one caller may each take one, which does no harm. */
#include "lib/preload/patch/stubs.h"

#ifdef __x86_64__

uint32_t stub_places[STUB_PLACES];
static uint32_t used;

uintptr_t stub_claim(uintptr_t caller)
{
	uint32_t index = LOAD(used) < STUB_COUNT ? FETCH_ADD(used, 1) : STUB_COUNT;

	if (index >= STUB_COUNT)
		return 0;
	STORE(stub_returns[index], caller);
	/* The release publishes that address to stub_find(). */
	for (uint32_t at = STUB_FIRST_PLACE(caller);; at++)
		if (__atomic_compare_exchange_n(&stub_places[at % STUB_PLACES], &(uint32_t){ 0 },
						index + 1, false, __ATOMIC_RELEASE,
						__ATOMIC_RELAXED))
			return stub_address(index);
}

#endif
