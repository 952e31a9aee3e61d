/* SPDX-License-Identifier: MIT */
/* All that the user has asked of one recording. */
#pragma once

#include "cli/session/plan/settings.h"

#include <sys/types.h>

struct record_request {
	struct settings settings;
	char *directory;
	char *name, *url; /* or NULL */
	/* With neither of these, every process that the daemon knows is recorded. */
	char **argv;
	pid_t pid;
	int64_t duration_ns; /* or 0 */
	/* Where the kernel cannot be traced, leave its events out instead of failing. */
	bool kernel_optional;
	/* For doctor, which gives the warnings about the machine in its own way. */
	bool is_trial;
	/* The program writes to LTTng by itself, as one that is attached to does. */
	bool without_collector;
	/* Called for each snapshot that a slow call caused, once it is on disk. */
	void (*snapshot_saved)(const char *directory);
};
