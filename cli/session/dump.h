/* SPDX-License-Identifier: MIT */
/* What a running process is doing now, as a short trace. */
#pragma once

#include "cli/util/error.h"

#include <sys/types.h>

/*
 * Records one state dump of the process, and no calls, into a private directory. Calls READ with
 * that directory, and removes it.
 */
bool dump_capture(pid_t pid, bool (*read)(const char *directory, void *data, GError **error),
		  void *data, GError **error);
