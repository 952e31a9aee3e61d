/* SPDX-License-Identifier: MIT */
/* The stacks of any running process, for `stacks --unwind`. */
#pragma once

#include "cli/util/error.h"

#include <sys/types.h>

/* Stops one thread after another for a moment, and writes their stacks as a trace below DIRECTORY.
 */
bool stop_and_unwind(pid_t pid, const char *directory, GError **error);
