/* SPDX-License-Identifier: MIT */
/* Where functions are defined, according to DWARF. */
#pragma once

#include <libelf.h>
#include <stdint.h>

struct lines;

/* Never NULL: without DWARF, nothing is found. ELF must outlive the result. */
struct lines *lines_open(Elf *elf);
void lines_close(struct lines *lines);
/* The source file of the function that starts at ADDRESS, lasting until the close; or NULL. */
const char *lines_find(struct lines *lines, uint64_t address, unsigned int *line);
