/* SPDX-License-Identifier: MIT */
/* The filters by name, as a set of addresses that the hooks read without a lock. */
#pragma once

#include "lib/format/symtab.h"
#include "lib/preload/base/config.h"
#include "lib/preload/elf/match.h"
#include "lib/preload/state/facts.h"

/* An entry is an address with its enum verdict in the top bits; 0 is a free place. */
#define FILTER_VERDICT_SHIFT 56
#define FILTER_ADDRESS_MASK ((UINT64_C(1) << FILTER_VERDICT_SHIFT) - 1)

struct filter_table {
	uint64_t mask; /* one less than the number of places, most of which are free */
	uint64_t entries[];
};

/* A table is replaced when it fills, and never freed: a hook may still be reading it. */
extern HIDDEN struct filter_table *filter_table;
/* The same, as its distance from the first table, for a hook that runs before we are relocated. */
extern HIDDEN struct filter_table filter_first_table;
extern HIDDEN uintptr_t filter_distance;

static inline uint64_t filter_hash(uintptr_t address)
{
	return address * 0x61c88647 >> 24;
}

static inline uint64_t *filter_place(struct filter_table *table, uintptr_t address)
{
	for (uint64_t at = filter_hash(address);; at++) {
		uint64_t *place = &table->entries[at & table->mask];
		uint64_t entry = LOAD(*place);

		if (likely((entry & FILTER_ADDRESS_MASK) == address || entry == 0))
			return place;
	}
}

/* Looks at the first place only, so false means nothing. */
static inline bool filter_surely_skips(uintptr_t function)
{
	const uint64_t *entries = (const void *) ((uintptr_t) filter_first_table.entries +
						  LOAD_ACQUIRE(filter_distance));
	uint64_t mask = CONTAINER_OF(entries, struct filter_table, entries)->mask;

	return LOAD(entries[filter_hash(function) & mask]) ==
	       (function | (uint64_t) VERDICT_SKIP << FILTER_VERDICT_SHIFT);
}

static inline unsigned int filter_verdict(uintptr_t function)
{
	uint64_t entry = LOAD(*filter_place(LOAD_ACQUIRE(filter_table), function));

	/* The place may have been free, and have been taken for another function since. */
	return (entry & FILTER_ADDRESS_MASK) == function
		       ? (unsigned int) (entry >> FILTER_VERDICT_SHIFT)
		       : 0;
}

/* Call these with the module lock held. */
void filter_learn(const struct module_facts *module, struct elf_image file, bool instrumented,
		  demangler *demangle);
/* Gives VERDICT_ARGS to the functions of a module that were patched with a signature. */
void filter_learn_signed(uintptr_t module);
void filter_forget(struct range addresses);
void filter_forget_late(void);
/* Tells the sessions which filters are in force. */
void filter_dump(void);
