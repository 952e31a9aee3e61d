/* SPDX-License-Identifier: MIT */
/* Where functions are defined and inlined, according to DWARF. */
#pragma once

#include "cli/symbols/table.h"

#include <elfutils/libdw.h>

struct lines;

/* Never NULL: without DWARF, nothing is found. ELF must outlive the result. */
struct lines *lines_open(Elf *elf);
void lines_close(struct lines *lines);
/* The unit whose code holds ADDRESS, and the function that starts there; or NULL. */
Dwarf_Die *lines_unit(struct lines *lines, uint64_t address);
Dwarf_Die *lines_function(struct lines *lines, uint64_t address);
/* The source file of the function that starts at ADDRESS, lasting until the close; or NULL. */
const char *lines_find(struct lines *lines, uint64_t address, unsigned int *line);
/*
 * The function that is inlined at ADDRESS, inside LEVEL others, in the one that starts at START.
 * Sets the entry's name, file and line, which last until the close.
 */
bool lines_find_inlined(struct lines *lines, uint64_t start, uint64_t address, unsigned int level,
			struct table_entry *entry);
