/* SPDX-License-Identifier: MIT */
/* Shorter forms of demangled C++ names. A C name stays as it is. */
#pragma once

/* Of "int ns::Box<long>::get<int>(char) const": */
char *qualified_function_name(const char *name); /* "ns::Box<long>::get<int>" */
char *template_function_name(const char *name);  /* "ns::Box<>::get<>" */
char *bare_function_name(const char *name);      /* "ns::Box::get" */
