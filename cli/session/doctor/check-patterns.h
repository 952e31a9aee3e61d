/* SPDX-License-Identifier: MIT */
/* Tries the patterns of a recording on the program's files, before it begins. */
#pragma once

#include "cli/session/plan/settings.h"

#include <sys/types.h>

/*
 * Warns of the patterns for functions and for -e that match nothing in the program
 * COMMAND or, if that is NULL, in the process PID. Sets settings->names for a program whose symbols
 * the library could not demangle.
 */
void check_patterns(struct settings *settings, const char *command, pid_t pid);
