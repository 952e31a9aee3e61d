/* SPDX-License-Identifier: MIT */
/* All the processes of a recording: finds them, merges their queues by time, and sees them go. */
#pragma once

#include "cli/collector/carried.h"
#include "cli/collector/sweep.h"

struct intake {
	struct arena *arena;
	bool flight;
	GPtrArray *owners;         /* the member that has each extent, by index; or NULL */
	GPtrArray *members;        /* oldest first */
	GHashTable *by_pid;        /* the member whose events are the pid's now */
	unsigned int names_polled; /* threads, since the round began */
	GQueue departed;           /* in a flight recording, the members that ended last */
	uint64_t drained_ns;       /* all that was queued before this has been emitted */
	struct carried carried;
	GHashTable *names; /* from names_create(), if modules are to carry theirs; or NULL */
	bool has_hinted;
};

void intake_init(struct intake *intake, struct arena *arena, bool flight);
void intake_deinit(struct intake *intake);

/* Emits all that was queued before now. */
void intake_drain(struct intake *intake);
/*
 * The same, and then what a sweep of KIND finds, and the ends of processes. Unless THOROUGH, it
 * looks for the end only of processes that have said that they exit.
 */
void intake_sweep(struct intake *intake, enum sweep_kind kind, bool thorough);
/* The recorder has reaped a process. */
void intake_note_end(struct intake *intake, int32_t pid, int wait_status, uint64_t time_ns);

/* The state of process PID, or with 0 of all, as facts; empty if there is no such process. */
GPtrArray *intake_describe(struct intake *intake, int32_t pid);
