/* SPDX-License-Identifier: MIT */
/* Where each thread was when the trace, the selected time range or its process ended. */
#pragma once

#include "cli/analysis/blocked.h"

struct thread_stack {
	struct frame *frames; /* outermost first */
	uint32_t depth;
	uint32_t number; /* of the coroutine, or 0 */
	bool lost;       /* its latest calls are missing, so its stack is unknown */
	bool called;     /* it was in a call at some time */
	bool marked;     /* it was sampled, or emitted a tracepoint of the program's own */
	bool moving;     /* its own: what is above has to be taken again */
};

struct stacks {
	struct sink sink;
	uint64_t calls;
	struct blocked blocked; /* set its until_ns before the pass */
	bool any_wait;
	GArray *threads; /* of struct thread_stack, by id */
};

struct stacks *stacks_create(void);
void stacks_destroy(struct stacks *stacks);
typedef struct stacks Stacks;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stacks, stacks_destroy)

const struct thread_stack *stacks_of(const struct stacks *stacks, const struct thread *thread);
/* The set of processes that were traced, if scheduler events may have added others; else NULL. */
GHashTable *stacks_traced_processes(const struct stacks *stacks, const struct model *model);
/* Whether the thread was still there when its process ended. */
bool thread_ended_with_process(const struct thread *thread);
