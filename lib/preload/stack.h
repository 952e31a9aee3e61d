/* SPDX-License-Identifier: MIT */
/* The memory of one shadow stack. Call all but the inline functions when shielded. */
#pragma once

#include "lib/preload/config.h"
#include "lib/preload/thread.h"

bool stack_init(struct stack *stack);
void stack_deinit(struct stack *stack);

/* These two need the thread's lock. The owner's next call of stack_expect() completes a switch. */
void stack_attach(struct thread *thread, struct stack *stack);
/* False at the depth limit, or if there is no memory. */
bool stack_grow(struct thread *thread);

/* Frames beyond --max-depth are followed, so that jumps and exceptions find them, but not shown. */
static inline uint32_t visible_depth(const struct thread *thread)
{
	return (uint32_t) min_size(thread_depth(thread), config.max_depth);
}

/* A stack with an excess shows the fast paths no extent, so that the general one counts. */
static inline void stack_expect(struct thread *thread, struct range extent)
{
	thread->extent = (struct range){ extent.low, thread->stack->excess ? 0 : extent.size };
}
