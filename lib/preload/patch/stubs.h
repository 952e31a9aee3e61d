// SPDX-License-Identifier: MIT
/* Finds the stub that stands for a return address. All of it is safe in a signal handler. */
#pragma once

#include "lib/preload/patch/thunks.h"

/* Nearby calls get nearby places, so that few pages are touched. */
#define STUB_PLACES (UINT32_C(1) << 19)
#define STUB_FIRST_PLACE(caller) ((uint32_t) ((caller) >> 2))

/* One more than the index of a stub; 0 is a free place. */
extern HIDDEN uint32_t stub_places[STUB_PLACES];

static inline bool is_stub(uintptr_t address)
{
	return address - (uintptr_t) stub_code < sizeof(stub_code);
}

/* A stub is known by the return address that it leaves. */
static inline uintptr_t stub_address(uint32_t index)
{
	return (uintptr_t) stub_code + (uintptr_t) index * STUB_SIZE + STUB_RETURN;
}

static inline uintptr_t stub_caller(uintptr_t stub)
{
	return LOAD(stub_returns[(stub - (uintptr_t) stub_code) / STUB_SIZE]);
}

/* 0 if CALLER has none yet. */
static inline uintptr_t stub_find(uintptr_t caller)
{
	for (uint32_t at = STUB_FIRST_PLACE(caller);; at++) {
		uint32_t entry = LOAD_ACQUIRE(stub_places[at % STUB_PLACES]);

		if (unlikely(!entry))
			return 0;
		if (likely(LOAD(stub_returns[entry - 1]) == caller))
			return stub_address(entry - 1);
	}
}

/* For a caller that has none. 0 if all are taken. */
uintptr_t stub_claim(uintptr_t caller);
