/* SPDX-License-Identifier: MIT */
/* The longest single calls, each with its stack and with what held it up. */
#pragma once

#include "cli/analysis/cpu-clocks.h"
#include "cli/analysis/stack-link.h"

/* A blocking wait, or failing that a stretch in which the scheduler had the thread blocked. */
struct slow_wait {
	const char *kind; /* as in struct wait_event, or NULL for such a stretch */
	const char *name;
	uint64_t address;
	int64_t start_ns, duration_ns;
	struct thread *by;                /* who ended it, or NULL */
	const struct call_path *by_stack; /* or NULL */
	struct hold holder;               /* who held the lock longest; else all 0 */
	const struct function *function;  /* the innermost at the time */
};

struct slow_call {
	const struct thread *thread;       /* on which it ended */
	const struct thread *first_thread; /* on which it began: a coroutine may move */
	const struct function *function;
	int64_t start_ns, end_ns; /* as far as it was seen */
	int64_t self_ns;
	GBytes *values; /* as in struct frame */
	bool inherited;
	enum call_end how;
	bool scheduled; /* whether `times` is known */
	struct cpu_times times;
	struct slow_wait *wait;   /* the longest within it, or NULL */
	struct stack_link *stack; /* its callers and itself */
};

static inline bool slow_call_is_whole(const struct slow_call *call)
{
	return !call->inherited && (call->how == CALL_RETURNED || call->how == CALL_UNWOUND);
}

/* Keeps the COUNT longest calls of the functions that match PATTERNS, or of all for NULL. */
struct slowest *slowest_create(guint count, char **patterns);
void slowest_destroy(struct slowest *slowest);
typedef struct slowest Slowest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slowest, slowest_destroy)

struct sink *slowest_sink(struct slowest *slowest);

/* The arrays hold struct slow_call, the longest first, and belong to the analysis. */
struct slowest_result {
	GPtrArray *calls; /* that were seen whole */
	uint64_t whole;   /* of how many they are the longest */
	/* Others, of which enough was seen that they would be among those. */
	GPtrArray *incomplete;
};

/* Once, after the pass. */
const struct slowest_result *slowest_finish(struct slowest *slowest);
