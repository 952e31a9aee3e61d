/* SPDX-License-Identifier: MIT */
/* Reads the table that says where exceptions land in a function (Itanium C++ ABI). */
#pragma once

#include "lib/preload/base/base.h"

/* Offsets count from the start of the function. */
struct call_site {
	uintptr_t start;
	uintptr_t landing_pad;  /* 0 if an exception passes through */
	const uint8_t *actions; /* or NULL */
};

/* False if the table has no entry for OFFSET, or is in a form that compilers do not write. */
bool lsda_find(const uint8_t *table, uintptr_t offset, struct call_site *site);
/* How many catch clauses the site has from the chosen one on; 0 if it lacks that one. */
unsigned int lsda_clauses_from(const struct call_site *site, int64_t selector);
