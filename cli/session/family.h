/* SPDX-License-Identifier: MIT */
/*
 * The program that `record` starts, and all its descendants. The recorder adopts those that
 * outlive their parents, so it knows when the last one has gone.
 */
#pragma once

#include "cli/os/signals.h"

#include <stdint.h>

struct process_end {
	pid_t pid;
	int wait_status;
	uint64_t time_ns;
};

struct family {
	pid_t program; /* 0 before it is started */
	bool program_ended;
	int program_status; /* as from wait() */
	GArray *ends;       /* of struct process_end, for the members reaped since it was emptied */
	GArray *outsiders;  /* of struct process_status: children that we had before the program */
	int gate;
};

/* Forks the program's process, which waits until it is released. */
bool family_prepare(struct family *family, const char *path, char **argv, char **environment,
		    const struct signals *signals, GError **error);
void family_release(struct family *family);
/* Collects the children that have ended. True if WATCHED, an outsider, was among them. */
bool family_reap(struct family *family, pid_t watched);
/* A struct process_status for each member that is now a child of the recorder. */
GArray *family_survivors(const struct family *family);
bool family_has_ended(const struct family *family);
/* Passes a signal on to the program, or after its end to the survivors. */
void family_forward(const struct family *family, const struct signalfd_siginfo *info);
/* As a shell gives it. */
int family_exit_status(const struct family *family);
void family_deinit(struct family *family);
