/* SPDX-License-Identifier: MIT */
/* How `threadline snapshot` asks a flight recorder, through a socket in its workspace. */
#pragma once

#include "cli/util/error.h"

#include <limits.h>
#include <sys/types.h>

#define SNAPSHOT_SOCKET "snapshots"

struct snapshot_request {
	pid_t pid;
	char directory[PATH_MAX]; /* absolute */
};

enum snapshot_outcome {
	SNAPSHOT_SAVED,
	SNAPSHOT_NOT_MINE,
	SNAPSHOT_FAILED,
};

struct snapshot_reply {
	enum snapshot_outcome outcome;
	char message[1024];
};

/* PID is a recorded process, or its recorder. */
bool snapshot_request(pid_t pid, const char *directory, GError **error);
