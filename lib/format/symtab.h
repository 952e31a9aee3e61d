/* SPDX-License-Identifier: MIT */
/* The symbols of a 64-bit ELF file, static ones included, read without a library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A whole file in memory. One that is empty or damaged has no symbols. */
struct elf_image {
	const char *bytes;
	size_t size;
};

struct elf_symbol {
	const char *name;
	uint64_t address, size;
	bool is_function; /* else it is writable data, such as a lock */
	bool is_global;
};

/* Visits .symtab, or .dynsym in a stripped file. An indirect function is given as its stub. */
void symtab_walk(struct elf_image image, void (*visit)(const struct elf_symbol *symbol, void *data),
		 void *data);
bool symtab_is_stripped(struct elf_image image);
/*
 * The entry of the procedure linkage table that leads to the indirect function whose resolver is at
 * RESOLVER; or 0. gcc passes that address to the hooks of a function with `target_clones`.
 */
uint64_t symtab_stub_of(struct elf_image image, uint64_t resolver);
