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
	/* Those with the function anywhere on the stack, counted once; and innermost. */
	uint64_t samples, self_samples;
	uint64_t latest_sample; /* the number of the last that was counted */
	GHashTable *self_parts; /* see profile_self_parts(); or NULL */
	const struct function *function;
	const struct thread *thread; /* NULL over all threads */
};

/* ROW may be NULL. */
static inline bool profile_row_was_called(const struct profile_row *row)
{
	return row && (row->calls || row->incomplete);
}

struct sample_totals {
	uint64_t count;
	uint64_t unrooted, overhead, in_kernel; /* among those */
	int64_t cpu_ns;                         /* that they stand for */
};

struct call_profile {
	struct sink sink;
	GPtrArray *rows;
	struct sample_totals samples;
	bool by_thread;
	bool packed; /* some calls came in batches */

	GHashTable *row_set, *definitions; /* the rest is its own */
	GArray *tracks, *threads;
	struct slot *quick_slots;
	uint32_t quick_stack, quick_mask;
};

struct call_profile *profile_create(bool by_thread);
/* After the last event: frees what only finds the rows, to make room for what is built of them. */
void profile_finish(struct call_profile *profile);
void profile_destroy(struct call_profile *profile);
typedef struct call_profile CallProfile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallProfile, profile_destroy)

/* Adds FROM's figures to those of INTO. */
void profile_row_merge(struct profile_row *into, const struct profile_row *from);

/* Samples that were taken in the self time of a traced function. */
struct self_part {
	const struct function *function; /* that it had called, untraced; or itself */
	uint64_t samples;
};

/* Of struct self_part, the largest first. ROW may be NULL. */
GArray *profile_self_parts(const struct profile_row *row);
