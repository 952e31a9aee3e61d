/* SPDX-License-Identifier: MIT */
/* How the model asks for the names behind addresses, without knowing about ELF or DWARF. */
#pragma once

#include "cli/model/objects.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_DATA,
	SYMBOL_UNNAMED, /* a function's extent alone: only `offset` tells anything */
	SYMBOL_INLINED, /* looked up by an inlined_key(), in place of the address in the file */
};

#define INLINED_LEVELS 256

/* For the function that is inlined at an address, inside LEVEL others that are. */
static inline uint64_t inlined_key(uint64_t address, unsigned int level)
{
	return address * INLINED_LEVELS + level;
}

/* The strings need only last until the next lookup. */
struct symbol {
	const char *name; /* demangled */
	const char *linkage_name;
	const char *file; /* or NULL */
	unsigned int line;
	uint64_t offset; /* of the address that was asked for, from the symbol's start */
};

/* Where a file's executable segment is mapped from, as an address in the file, and its length. */
struct code_segment {
	uint64_t start, size;
};

struct resolver {
	/*
	 * Finds the symbol that holds an address, given both as the process saw it and as it is in
	 * the module's ELF file. MODULE is NULL if the trace has none that covers the address.
	 */
	bool (*lookup)(struct resolver *resolver, enum symbol_kind kind,
		       const struct module *module, uint64_t file_address, uint64_t process_address,
		       struct symbol *symbol);
	/* For a trace that tells only where a module's code begins. Of no size if it is unknown. */
	struct code_segment (*find_code)(struct resolver *resolver, const struct module *module);
};
