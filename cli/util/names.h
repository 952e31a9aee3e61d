/* SPDX-License-Identifier: MIT */
/* The names of functions, their shorter forms, and patterns. A C name stays as it is. */
#pragma once

#include <stdbool.h>

/* Of "int ns::Box<long>::get<int>(char) const": */
char *qualified_function_name(const char *name);   /* "ns::Box<long>::get<int>" */
char *template_function_name(const char *name);    /* "ns::Box<>::get<>" */
char *bare_function_name(const char *name);        /* "ns::Box::get" */
char *function_name_alone(const char *name);       /* "int ns::Box<long>::get<int>" */
const char *function_parameters(const char *name); /* "(char) const"; NULL if it has none */

/* As all output shows the function of a symbol from an ELF file. */
char *symbol_name(const char *symbol);

/* Whether GLOB means that function, as it does in every option. */
bool pattern_matches_symbol(const char *glob, const char *symbol);
/* The same for any of GLOBS, where the name is known. SYMBOL may be NULL. */
bool patterns_match_function(char *const *globs, const char *symbol, const char *name);
