/* SPDX-License-Identifier: MIT */
/* Symbols that the user gives as text: the output of nm, or a perf map. */
#pragma once

#include "cli/symbols/table.h"

/* The symbols of one binary, or of a process. */
struct symbol_list {
	struct table *table;
	char *owner;      /* the file name of its binary, if the text gives it */
	char *source;     /* the file name of the text */
	bool is_program;  /* it has a `main` or a `_start` */
	bool is_perf_map; /* so its addresses are those of the process */
};

/* Appends to LISTS one struct symbol_list for each binary in TEXT. PATH is for messages. */
bool symbol_lists_parse(GPtrArray *lists, const char *path, const char *text, size_t length,
			GError **error);
/* For a text that is known to be one, though its lines might pass for nm's. */
struct symbol_list *perf_map_parse(const char *path, const char *text, size_t length,
				   GError **error);
void symbol_list_destroy(struct symbol_list *list);
/* Whether its addresses are known to be those of this module's ELF file. */
bool symbol_list_describes(const struct symbol_list *list, const struct module *module);
