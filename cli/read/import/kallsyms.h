/* SPDX-License-Identifier: MIT */
/* The names of a kernel's functions, from a copy of /proc/kallsyms or a System.map. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct kallsyms;

struct kallsyms *kallsyms_read(const char *path, GError **error);
void kallsyms_destroy(struct kallsyms *symbols);
typedef struct kallsyms Kallsyms;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kallsyms, kallsyms_destroy)

/* The function that starts at ADDRESS or just before it, as "name" or "name [module]"; or NULL. */
const char *kallsyms_function(const struct kallsyms *symbols, uint64_t address);
