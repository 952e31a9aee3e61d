/* SPDX-License-Identifier: MIT */
/* Calls and time for each function, over all threads or for each. */
#pragma once

#include "cli/analysis/histogram.h"
#include "cli/model/model.h"

struct profile_row {
	uint64_t calls;
	uint64_t muted_calls; /* among those; they have no time */
	/* These include what was seen of calls that began before the trace or did not end in it. */
	int64_t total_ns, self_ns;
	struct histogram durations; /* of the calls that were seen whole */
	uint64_t incomplete;        /* how many were not */
	uint64_t unwound;
	/* By enum cpu_state. A coroutine that is switched out counts as blocked. */
	int64_t total_in_ns[CPU_UNKNOWN], self_in_ns[CPU_UNKNOWN];
	bool scheduled; /* whether those are known */
	const struct function *function;
	const struct thread *thread; /* NULL over all threads */
};

struct call_profile {
	struct sink sink;
	GPtrArray *rows;
	bool by_thread;
	bool packed; /* some calls came in batches */

	GHashTable *row_set, *definitions; /* the rest is its own */
	GArray *tracks, *threads;
	struct slot *quick_slots;
	uint32_t quick_stack, quick_mask;
};

struct call_profile *profile_create(bool by_thread);
void profile_destroy(struct call_profile *profile);
typedef struct call_profile CallProfile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallProfile, profile_destroy)

/* Adds FROM's figures to those of INTO. */
void profile_row_merge(struct profile_row *into, const struct profile_row *from);
