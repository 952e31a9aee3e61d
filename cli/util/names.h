/* SPDX-License-Identifier: MIT */
/* Shorter forms of demangled C++ names. */
#pragma once

/* "int ns::Box<long>::get<int>(char) const" gives "ns::Box::get". A C name stays as it is. */
char *bare_function_name(const char *name);
