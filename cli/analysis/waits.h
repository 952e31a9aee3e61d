/* SPDX-License-Identifier: MIT */
/* Time lost on each lock, condition, semaphore, barrier and joined thread. */
#pragma once

#include "cli/analysis/blocked.h"

struct waited_object {
	const struct process *process;
	const char *kind;
	uint64_t address;
	const char *symbol; /* or NULL */

	uint64_t count, timeouts, ongoing;
	int64_t total_ns, max_ns;
	struct wait_event longest;
	const struct thread *longest_waiter;
	GHashTable *shares; /* thread that ended waits -> int64_t, their time; or NULL */
};

/* The waits that one thread ended. */
struct waker_share {
	const struct thread *thread;
	int64_t total_ns;
};

struct waits {
	struct sink sink;
	struct blocked blocked;
	char **kinds;       /* the only ones to rank, or NULL; not owned */
	GPtrArray *objects; /* by total time, after waits_finish() */
	GHashTable *index;
};

struct waits *waits_create(void);
void waits_destroy(struct waits *waits);
typedef struct waits Waits;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waits, waits_destroy)

/* After the pass: counts the waits in progress up to the end, and ranks the objects. */
void waits_finish(struct waits *waits, const struct model *model);
/* Of struct waker_share, largest first. */
GArray *waits_wakers(const struct waited_object *object);
/* How long a wait in progress has lasted when the trace, or its thread, ends. */
int64_t waits_time_so_far(const struct blocked_thread *entry, const struct model *model);
