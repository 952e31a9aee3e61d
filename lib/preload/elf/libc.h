/* SPDX-License-Identifier: MIT */
/* libc's own functions, whatever the program or another preload has put in their place. */
#pragma once

#include "lib/preload/elf/elf.h"

const struct elf_object *libc_object(void);
/* NULL if libc has no such function. */
void *libc_function(const char *name);
bool libc_holds(uintptr_t address);

/*
 * Binds our libraries' calls of libc, and lttng-ust's, to libc itself. A replacement may lie, as
 * libfaketime does, or be instrumented, or count its callers. Call this before any function of
 * libc's; only the first time does anything.
 */
void libc_bind(void);
/* From now on, whoever looks NAME up in libc gets our function of that name. */
void libc_replace(const char *name);
