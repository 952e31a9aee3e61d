/* SPDX-License-Identifier: MIT */
/* What a running process is doing now, as a short trace. */
#pragma once

#include "cli/util/error.h"

#include <sys/types.h>

/*
 * Records one state dump of the process, and no calls, into a private directory. Calls READ with
 * that directory, and removes it. With UNWIND, the process is stopped instead of asked.
 */
bool dump_capture(pid_t pid, bool unwind,
		  bool (*read)(const char *directory, void *data, GError **error), void *data,
		  GError **error);
