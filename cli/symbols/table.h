/* SPDX-License-Identifier: MIT */
/* Symbols by address, wherever they came from. */
#pragma once

#include "cli/model/resolver.h"

#define SYMBOL_KINDS 4

struct table_entry {
	uint64_t start;
	uint64_t size;    /* with 0, it holds only its first address */
	const char *name; /* mangled */
	const char *file; /* or NULL */
	unsigned int line;
	unsigned int rank; /* among the names of one address, the lowest wins */
};

struct table {
	GArray *entries[SYMBOL_KINDS];
	GStringChunk *strings;
	bool sorted;
};

struct table *table_create(void);
void table_destroy(struct table *table);
/* Copies the entry with its strings. */
void table_add(struct table *table, enum symbol_kind kind, const struct table_entry *entry);
/* The result lasts until the next table_add(). */
struct table_entry *table_find(struct table *table, enum symbol_kind kind, uint64_t address);
/* Puts the entries in order of address, one for each. */
void table_sort(struct table *table);
/* Prefers public names to private ones, and "read" to "__read". */
unsigned int table_rank(const char *name, bool global);
