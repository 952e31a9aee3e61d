/* SPDX-License-Identifier: MIT */
/* The names of a symbol, for matching, with no demangler of the library's own. */
#pragma once

#include "lib/format/names.h"

/* __cxa_demangle(), which a C++ program brings with it. */
typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

struct symbol_names {
	struct function_names forms;
	char *symbol, *name; /* what `forms` points to, where that had to be made */
};

/* GIVEN has lines of a symbol, a space and its name. It comes before DEMANGLE; each may be NULL. */
void symbol_names_init(struct symbol_names *names, const char *symbol, const char *given,
		       demangler *demangle);
void symbol_names_deinit(struct symbol_names *names);
