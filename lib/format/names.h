/* SPDX-License-Identifier: MIT */
/*
 * The names by which people know a function, and the one meaning of a pattern: the library's
 * filters and the command's options all match through this.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The most that THREADLINE_NAMES may hold. Linux allows a variable twice as much. */
#define GIVEN_NAMES_MAX 65535

/* Of "int ns::Box<long>::get<int>(char) const": */
enum name_form {
	NAME_QUALIFIED, /* "ns::Box<long>::get<int>" */
	NAME_TEMPLATE,  /* "ns::Box<>::get<>" */
	NAME_BARE,      /* "ns::Box::get" */
};

/* A C name stays as it is. To be freed; NULL if memory ran out. */
char *name_shorten(const char *name, enum name_form form);

/* Without what the tools append: "@@GLIBC_2.34", ".lto_priv.0", or a clone's ".avx2". */
size_t symbol_length(const char *symbol);

struct function_names {
	const char *symbol, *name;
	char *shorter[3];
};

/* NAME is SYMBOL demangled, or else SYMBOL again. SYMBOL may be NULL. Neither is copied. */
void function_names_init(struct function_names *names, const char *symbol, const char *name);
void function_names_deinit(struct function_names *names);
bool function_names_match(const struct function_names *names, const char *glob);
