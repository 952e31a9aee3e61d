/* SPDX-License-Identifier: MIT */
/* The signatures of one module's functions and imports, from the best source that each has. */
#pragma once

#include "cli/signatures/block.h"
#include "cli/signatures/declared.h"

struct signatures {
	struct signature_block block;
	/* Made when they are first needed. */
	struct lines *lines;
	struct shapes *shapes;
	GHashTable *
		units; /* the address of a unit's DIE -> its functions that have no code, by name */
};

void signatures_init(struct signatures *signatures);
void signatures_deinit(struct signatures *signatures);
/* Before the ELF file is closed. The block stays. */
void signatures_forget_file(struct signatures *signatures);

/* These return an offset in the block, or 0 if nothing is known. TYPES may be NULL. */

/* ELF has the module's DWARF, if there is any. It must be the same each time, and still be open. */
uint32_t signatures_add_function(struct signatures *signatures, Elf *elf,
				 const struct entry_point *entry, const char *types);
uint32_t signatures_add_import(struct signatures *signatures, const char *symbol,
			       const char *types);
/* One that shows all arguments and the result as unknown. */
uint32_t signatures_add_unknown(struct signatures *signatures);
