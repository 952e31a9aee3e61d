/* SPDX-License-Identifier: MIT */
/*
 * Each thread's events go to a lane of their own, as a tag, the time since the one before, and a
 * number. Pointers are stored as they are: the model is still there for the replay.
 */
#pragma once

#include "cli/write/sorter.h"

enum tag {
	TAG_LEAVE, /* plus enum call_end */
	TAG_ENTER = TAG_LEAVE + CALL_GAP + 1,
	TAG_ENTER_INHERITED, /* these two have the function's id */
	TAG_SWITCH,          /* the stack's id */
	TAG_GAP,
	TAG_GAP_END, /* the gap's length */
	TAG_END,
	TAG_SCHED,  /* the CPU and the state */
	TAG_VALUES, /* their size, then those of the innermost frame, just before it is left */
	TAG_POINT,  /* the size of a mark's fields or a wait's holds; struct point; those */
};

#define SCHED_STATES (CPU_UNKNOWN + 1)

struct lane {
	struct thread *thread;
	int64_t time_ns; /* of the record stored last, or at hand */

	/* For the replay. */
	const uint8_t *next; /* just after the time of the record at hand; NULL before the first */
	enum tag tag;
	guint chunk;

	struct track track;
	int64_t first_ns;
};

struct sorted_stack {
	struct call_stack stack;
	int64_t used_ns; /* for a coroutine, while events are stored */
};

/* The sorter's own copy of a stack, which the replay fills. */
struct sorted_stack *sorter_stack(struct sorter *sorter, const struct call_stack *stack);
