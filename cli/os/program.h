/* SPDX-License-Identifier: MIT */
/* Finding and executing the user's program, with the exit statuses of env(1). */
#pragma once

#include "cli/util/error.h"

/* The file that NAME would run, or NULL. */
char *program_find(const char *name, GError **error);
/* Returns only with an error. */
void program_execute(const char *path, char **argv, char **environment, GError **error);
