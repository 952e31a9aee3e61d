/* SPDX-License-Identifier: MIT */
/*
 * Chooses a stack for each call of a thread. Most go on the thread's own. Async spans, and calls
 * that overlap others without nesting, go on further stacks, which are used again once empty.
 */
#pragma once

#include "cli/model/objects.h"
#include "cli/read/import/record.h"

struct lane {
	struct lanes *owner;
	struct call_stack *stack; /* in the model; NULL until the first call */
	struct log_record *open;  /* outermost first */
	uint32_t depth, capacity;
	int64_t queued_ns; /* the latest end time that the feed has queued for it */

	/* Of a further lane. */
	uint32_t track; /* of its async spans, or 0 */
	GList link;     /* among the overlapping lanes; `data` is NULL while it is idle */
};

/* All zeros are a thread with no calls. */
struct lanes {
	struct thread *thread; /* NULL until the model needs it */
	struct lane own;
	struct further_lanes *further; /* or NULL */
};

struct placement {
	struct lane *lane;
	uint32_t depth; /* how many of the lane's open calls are callers; the others end first */
};

static inline struct log_record *lane_innermost(const struct lane *lane)
{
	return lane->depth > 0 ? &lane->open[lane->depth - 1] : NULL;
}

/* How many of the lane's open calls are still running when CALL starts. */
uint32_t lane_callers(const struct lane *lane, const struct log_record *call);
void lane_push(struct lane *lane, const struct log_record *call);

/*
 * Where CALL nests, once overlaps of up to ROUNDING_NS are cut off. A call that never ended nests
 * anywhere, as it can be cut off at its caller's end.
 */
struct placement lanes_place(struct lanes *lanes, const struct log_record *call,
			     int64_t rounding_ns);
/* Gives up a lane that has become empty. */
void lanes_release(struct lane *lane);
/* The lane for viewers with one row a thread: its own, unless only overlapping calls are open. */
struct lane *lanes_foremost(struct lanes *lanes);
void lanes_deinit(struct lanes *lanes);
