/* SPDX-License-Identifier: MIT */
/*
 * Code that a process has generated is a module too. Its path is that of the process's perf map,
 * and its build id the time at which the process began.
 */
#pragma once

#include "cli/symbols/list.h"

#include <sys/types.h>

/* Of a running process; both are to be freed. */
char *generated_map_path(pid_t pid);
char *generated_map_id(pid_t pid);

bool module_is_generated(const struct module *module);
/* Fails if there is no map, or it is left from an earlier process that had the same pid. */
struct symbol_list *generated_map_read(const struct module *module, GError **error);
