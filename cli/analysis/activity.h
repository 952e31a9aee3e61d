/* SPDX-License-Identifier: MIT */
/* What each thread did in sum: calls, messages, time in each scheduling state, and cores. */
#pragma once

#include "cli/model/model.h"

struct thread_activity {
	uint64_t calls, gaps;
	uint64_t messages_sent, messages_received;
	int64_t state_ns[CPU_UNKNOWN]; /* by enum cpu_state */
	GArray *cpus;                  /* of int64_t, sorted; NULL if its scheduling is unknown */

	enum cpu_state state; /* the rest is its own */
	int64_t state_since_ns;
};

struct activity {
	struct sink sink;
	GArray *threads; /* of struct thread_activity, by id */
};

struct activity *activity_create(void);
/* After the pass: counts the state that each thread was left in. */
void activity_finish(struct activity *activity, const struct model *model);
void activity_destroy(struct activity *activity);
typedef struct activity Activity;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Activity, activity_destroy)

struct thread_activity *activity_of(const struct activity *activity, const struct thread *thread);
