/* SPDX-License-Identifier: MIT */
/* One recording, from the start of its daemon to the last byte on disk. */
#pragma once

#include "cli/session/settings.h"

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
	/* Called for each snapshot that a slow call caused, once it is on disk. */
	void (*snapshot_saved)(const char *directory);
};

struct record_result {
	bool saved;       /* there is a recording, perhaps besides an error */
	int exit_status;  /* the program's, or 0 */
	pid_t killed_pid; /* the program, if a signal ended it */
};

bool recorder_run(const struct record_request *request, struct record_result *result,
		  GError **error);
