/* SPDX-License-Identifier: MIT */
/* Prototypes from DWARF. */
#pragma once

#include "cli/signatures/shapes.h"

/* A function's code, as the symbol table has it. */
struct entry_point {
	uint64_t address;
	const char *symbol;
	bool is_local; /* then its compiler may have seen every call */
};

/* With the places that are certain. NULL if the DWARF has no types, as with -g1. */
struct prototype *prototype_declared(struct shapes *shapes, Dwarf_Die *function,
				     const struct entry_point *entry);
/* Whether SYMBOL is a compiler's variant of a function, such as "f.isra.0". */
bool symbol_is_clone(const char *symbol);
