/* SPDX-License-Identifier: MIT */
/* Prototypes from text: the TYPES of `--args GLOB=TYPES`, as in "int fd, char *path -> long". */
#pragma once

#include "cli/signatures/prototype.h"

/* With its places. The error is one of usage. */
struct prototype *prototype_parse(const char *text, GError **error);
/* The TYPES of a common function of the C library; or NULL. */
const char *libc_types(const char *symbol);

/* Its table, in libc.c, which ends with NULLs. */
extern const struct libc_function {
	const char *symbols; /* parted by spaces */
	const char *types;
} libc_functions[];
