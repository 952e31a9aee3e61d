/* SPDX-License-Identifier: MIT */
/* How `snapshot` and `stacks --pid` ask a recorder, through a socket in its workspace. */
#pragma once

#include "cli/util/error.h"

#include <limits.h>
#include <sys/types.h>

#define SNAPSHOT_SOCKET "snapshots"
/* A file beside it, with the pids of the recorder and of the process that it has attached to. */
#define SNAPSHOT_PIDS "pids"

struct snapshot_request {
	pid_t pid;
	bool stacks_only;         /* which any recorder that has started the process can give */
	char directory[PATH_MAX]; /* absolute */
};

enum snapshot_outcome {
	SNAPSHOT_SAVED,
	SNAPSHOT_NOT_MINE,
	SNAPSHOT_FAILED,
	SNAPSHOT_NO_FLIGHT, /* its recorder is no flight recorder */
};

struct snapshot_reply {
	enum snapshot_outcome outcome;
	char message[1024];
};

/* PID is a recorded process, or its recorder. */
bool snapshot_request(pid_t pid, const char *directory, GError **error);
/* What a process is doing now, from the recorder that started it. */
bool snapshot_request_stacks(pid_t pid, const char *directory, GError **error);
