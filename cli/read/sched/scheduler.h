/* SPDX-License-Identifier: MIT */
/* Threads as the kernel sees them, whether it speaks through LTTng or through perf records. */
#pragma once

#include "cli/read/decoder/decoder.h"

struct task {
	enum cpu_state state;
	int cpu;
	int interrupt_depth;
	int64_t exit_ns; /* or TIME_UNKNOWN */
};

struct scheduler {
	struct model *model;
	GArray *tasks; /* by thread id */
};

/* These four fit struct decoder. */
void *scheduler_create(struct model *model);
void scheduler_destroy(void *state);
void scheduler_lost(void *state, const struct loss *loss);
bool scheduler_finish(void *state, GError **error);

/* Good until the next call of a function here. */
struct task *scheduler_task(struct scheduler *self, const struct thread *thread);
/* NULL for the idle task, whose tid is 0. PID may be ID_UNKNOWN, and NAME empty. */
struct thread *scheduler_thread(struct scheduler *self, const struct event *event, int64_t pid,
				int64_t tid, const char *name);
/* CREATOR may be NULL. */
struct thread *scheduler_fork(struct scheduler *self, const struct event *event,
			      struct thread *creator, int64_t pid, int64_t tid);
void scheduler_exit(struct scheduler *self, struct thread *thread, int64_t time_ns);
void scheduler_set_state(struct scheduler *self, struct thread *thread, int64_t time_ns,
			 enum cpu_state state, int cpu);

/* The kernel's tracepoints. PREV and NEXT are NULL for the idle task, and WAKER may be NULL. */
void scheduler_switch(struct scheduler *self, const struct event *event, struct thread *prev,
		      uint64_t prev_state, struct thread *next);
void scheduler_wake(struct scheduler *self, const struct event *event, struct thread *waker,
		    struct thread *thread, int cpu);
void scheduler_exec(struct scheduler *self, const struct event *event, int64_t tid, int64_t old_tid,
		    const char *path);
