/* SPDX-License-Identifier: MIT */
/*
 * The sink behind `threadline view`: what the page needs of a trace, gathered in one pass. Its
 * size follows the numbers of threads and functions, and not that of events.
 */
#pragma once

#include "cli/model/model.h"
#include "cli/view/samples.h"
#include "cli/view/wait-log.h"

/* A page of under 10 MB, which a slow machine opens in a second or two. Other budgets follow it. */
#define DIGEST_DEFAULT_CALLS 500000

/*
 * What the fields of a row and of a span hold:
 *
 *     Kind     Owner   Slot              Key         Value                   Details
 *     calls    stack   depth             node        self time               its values
 *     states   thread  CPU, or below -1  cpu_state
 *     waits    thread                    wait_cause  wake-up to end, or -1   its holds
 *     marks    thread                    label
 *     gaps     thread
 *     samples  thread  depth             node        number of samples
 */
enum span_kind {
	SPANS_CALLS,
	SPANS_STATES,
	SPANS_WAITS,
	SPANS_MARKS,
	SPANS_GAPS,
	SPANS_SAMPLES,
	SPAN_KINDS,
};

struct digest_stack {
	struct tally_stack tally;
	GPtrArray *rows; /* of calls, by depth */
};

struct digest_thread {
	struct sched_event sched;
	int64_t sched_ns;
};

/* So many of each function's merged calls are kept all the same, for the list of its slowest. */
#define DIGEST_SLOWEST 10

struct slowest_calls {
	unsigned int count;
	struct span calls[DIGEST_SLOWEST]; /* the longest first */
};

struct link {
	struct thread *from;
	int64_t sent_ns;
	struct link_event event;
};

/* Every STRIDE-th link of one kind. */
struct link_sample {
	GArray *links;
	uint64_t seen, stride;
};

struct digest {
	struct sink sink;
	struct tally tally;
	struct span_store spans[SPAN_KINDS];
	struct wait_log waits;
	struct sample_log samples;
	struct link_sample links[LINK_MESSAGE + 1];
	size_t link_budget;
	uint64_t deep_calls; /* beyond TALLY_MAX_DEPTH */

	GPtrArray *stacks;  /* of struct digest_stack, by id; NULL for one without calls */
	GArray *threads;    /* of struct digest_thread, by id, for every thread */
	GPtrArray *slowest; /* by function id; NULL for one without merged calls */
	GPtrArray *labels;
	GHashTable *label_ids, *definitions;
	struct model *const *model; /* holds the model during the pass */
};

/* Up to MAX_CALLS calls are kept one by one. RANGE is the selected time. */
struct digest *digest_create(size_t max_calls, struct time_span range, struct model *const *model);
/* After the pass: ends the states and waits that are still going on. */
void digest_finish(struct digest *digest, const struct model *model);
void digest_destroy(struct digest *digest);
typedef struct digest Digest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, digest_destroy)

static inline struct digest_thread *digest_thread(const struct digest *digest,
						  const struct thread *thread)
{
	return &g_array_index(digest->threads, struct digest_thread, thread->id);
}
