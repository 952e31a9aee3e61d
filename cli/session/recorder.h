/* SPDX-License-Identifier: MIT */
/* One recording, from the start of its daemon to the last byte on disk. */
#pragma once

#include "cli/session/settings.h"

#include <sys/types.h>

struct record_request {
	struct settings settings;
	const char *directory;
	char **argv; /* the program to start, or NULL */
};

/* Sets *exit_status to the program's. */
bool recorder_run(const struct record_request *request, int *exit_status, GError **error);
