/* SPDX-License-Identifier: MIT */
/* Time lost on each lock, condition, semaphore, barrier and joined thread. */
#pragma once

#include "cli/analysis/blocked.h"

struct waited_object {
	const struct process *process;
	const char *kind;
	uint64_t address;
	const char *symbol; /* or NULL */
	/* By site, only this and the kind tell objects apart; the process is the longest wait's. */
	const struct function *site;
	GHashTable *instances; /* by site: the objects that were waited on there */

	uint64_t count, timeouts, ongoing;
	int64_t total_ns, max_ns;
	struct wait_event longest; /* owns its holds; those of one in progress have no time */
	const struct thread *longest_waiter;
	GHashTable *shares; /* thread that ended waits -> int64_t, their time; or NULL */
	GHashTable *holds;  /* a set of struct hold, summed over its waits; or NULL */
};

/* The waiting that was due to the holds that ended at one call site. */
struct culprit {
	int64_t total_ns;
	struct hold largest; /* of the thread and stack with most of it */
	uint32_t threads;    /* at least so many had a part */
	int64_t thread_ns;   /* that thread's part, in all its stacks */
};

/* The waits that one thread ended. */
struct waker_share {
	const struct thread *thread;
	int64_t total_ns;
};

struct waits {
	struct sink sink;
	struct blocked blocked;
	char **kinds; /* the only ones to rank, or NULL; not owned */
	bool by_site;
	GPtrArray *objects; /* after waits_finish(): the locks, then the rest, each by total time */
	guint lock_count;
	GHashTable *index, *sites;
};

struct waits *waits_create(bool by_site);
void waits_destroy(struct waits *waits);
typedef struct waits Waits;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waits, waits_destroy)

/* After the pass: counts the waits in progress up to the end, and ranks the objects. */
void waits_finish(struct waits *waits, const struct model *model);
/* The objects by falling total time, whatever their kind. */
GPtrArray *waits_by_total(const struct waits *waits);
/* Of struct waker_share, largest first. */
GArray *waits_wakers(const struct waited_object *object);
/* Of struct hold, largest first. */
GArray *waits_holders(const struct waited_object *object);
/* Of struct culprit, largest first: one for each call site. */
GArray *waits_culprits(const struct waited_object *object);
/* As call_site(), but remembered. NULL without a stack. */
const struct function *waits_site_of(struct waits *waits, const struct call_path *path);
/* How long a wait in progress has lasted when the trace, or its thread, ends. */
int64_t waits_time_so_far(const struct blocked_thread *entry, const struct model *model);
