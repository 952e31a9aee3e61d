/* SPDX-License-Identifier: MIT */
/* Matches a glob against the names by which people know a function. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* __cxa_demangle(), which a C++ program brings with it. */
typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

struct function_names {
	const char *symbol; /* _ZN3Box3getIiEET_v */
	char *full;         /* int Box::get<int>(); NULL if the symbol is not mangled */
	char *bare;         /* Box::get<int> */
};

/* DEMANGLE may be NULL. */
void function_names_init(struct function_names *names, const char *symbol, demangler *demangle);
void function_names_deinit(struct function_names *names);
bool function_names_match(const struct function_names *names, const char *glob);
