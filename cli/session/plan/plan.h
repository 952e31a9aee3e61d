/* SPDX-License-Identifier: MIT */
/*
 * The LTTng session that some settings call for, as plain data. control.c makes it real and
 * script.c prints it, so a dry run cannot drift from a recording.
 */
#pragma once

#include "cli/session/plan/settings.h"

#include <sys/types.h>

#define SLOW_CALL_EVENT "threadline:slow_call"
/* In a list of kernel events, this stands for every system call. */
#define ALL_SYSCALLS "syscall"

struct channel_plan {
	const char *name;
	bool kernel;
	uint64_t subbuffer_size, subbuffer_count; /* for each CPU */
	unsigned int switch_timer_us;             /* or 0 */
	int64_t blocking_timeout_us;              /* 0 drops and counts; -1 is for ever */
	char **events;
	char **excluded; /* from each of the patterns in `events` that matches them */
	char **contexts;
};

struct plan {
	char *session;
	char *directory; /* absolute; where the trace goes, unless one of the next two is set */
	char *url;
	bool flight;           /* snapshot mode, with buffers per user */
	bool collected;        /* the library's events come from a collector */
	bool has_applications; /* the traced processes have tracepoints of their own */
	/* Trace `pid` alone, or with 0 nothing yet, instead of all that the daemon knows. */
	bool track;
	pid_t pid;
	struct channel_plan metadata; /* LTTng's own channel; without a name, it is left as it is */
	bool lacks_metadata_timer;    /* it has applications whose metadata LTTng would keep back */
	struct channel_plan channels[4];
	size_t channel_count;
	char **jul;
	uint64_t batch_size; /* for the library; 0 leaves its default */
};

/* Fills in everything but the session's name, its destination and whom it tracks. */
void plan_recording(struct plan *plan, const struct settings *settings, bool collected);
/* The same for a session that takes one state dump and no calls. */
void plan_dump(struct plan *plan);
/* NULL if the kernel is not traced. */
char **plan_kernel_events(const struct plan *plan);
void plan_drop_kernel(struct plan *plan);
/* How many of the first channel's rings, of which each CPU has one, a collector should fill. */
unsigned int plan_collector_rings(const struct plan *plan);
/* The bytes of /dev/shm that the first process needs. */
uint64_t plan_shared_memory(const struct plan *plan);
/* Those of the channel's exclusions that apply to one of its events, or NULL. */
char **plan_exclusions(const struct channel_plan *channel, const char *event);
void plan_deinit(struct plan *plan);
typedef struct plan Plan;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_deinit)
