/* SPDX-License-Identifier: MIT */
/* The wait that each thread is in when the trace or the selected range ends, and deadlocks. */
#pragma once

#include "cli/model/model.h"

struct blocked_thread {
	const struct thread *thread;
	struct wait_event wait; /* but for `by`, whose place `holders` takes */
	GPtrArray *holders;     /* threads; several for a lock that is held for reading */
	int64_t seen_ns;
};

struct blocked {
	int64_t until_ns;    /* the end of the selected range; a wait that ends there was cut */
	GHashTable *threads; /* thread -> struct blocked_thread */
};

void blocked_init(struct blocked *blocked);
void blocked_deinit(struct blocked *blocked);

/* For a sink's operations. True if the wait is in progress, and so will be reported from here. */
bool blocked_take_wait(struct blocked *blocked, const struct thread *thread,
		       const struct point *point);
/* A return from a call that was open before the wait shows that the wait's end was missed. */
void blocked_take_leave(struct blocked *blocked, const struct thread *thread,
			const struct frame *frame, enum call_end how);

/* After the pass: */

/* NULL if the thread does not wait at the end, or ended before its process did. */
const struct blocked_thread *blocked_find(const struct blocked *blocked,
					  const struct thread *thread);
/*
 * The cycles, each a GPtrArray of struct blocked_thread in which each waits for the next, and the
 * last for the first.
 */
GPtrArray *blocked_deadlocks(const struct blocked *blocked, const struct model *model);
