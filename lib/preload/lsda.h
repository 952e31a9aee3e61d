/* SPDX-License-Identifier: MIT */
/* Reads the table that says where exceptions land in a function (Itanium C++ ABI). */
#pragma once

#include "lib/preload/base.h"

/* Offsets count from the start of the function. */
struct call_site {
	uintptr_t start;
	uintptr_t landing_pad;  /* 0 if an exception passes through */
	const uint8_t *actions; /* or NULL */
};

struct clauses {
	bool has_cleanup;
	unsigned int from_selector; /* how many clauses are left from the chosen one on; or 0 */
};

/* False if the table has no entry for OFFSET, or is in a form that compilers do not write. */
bool lsda_find(const uint8_t *table, uintptr_t offset, struct call_site *site);
struct clauses lsda_clauses(const struct call_site *site, int64_t selector);
