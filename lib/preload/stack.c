/* SPDX-License-Identifier: MIT */
/* Shadow stacks that grow by doubling. */
#include "lib/preload/stack.h"

#include "lib/preload/op.h"
#include "lib/preload/pool.h"

/* Small, because a program may have a hundred thousand coroutines. */
#define FIRST_CAPACITY 16

bool stack_init(struct stack *stack)
{
	stack->frames = pool_alloc(FIRST_CAPACITY * sizeof(struct frame));
	if (!stack->frames)
		return false;
	stack->frames[0] = (struct frame){ .sp = UINTPTR_MAX };
	stack->capacity = FIRST_CAPACITY;
	stack->depth = 0;
	stack->excess = 0;
	return true;
}

void stack_deinit(struct stack *stack)
{
	pool_free(stack->frames, stack->capacity * sizeof(struct frame));
	stack->frames = NULL;
}

void stack_attach(struct thread *thread, struct stack *stack)
{
	thread->stack = stack;
	STORE(thread->top, stack->frames + stack->depth);
	thread->top_limit = stack->frames + stack->capacity - 1;
	thread->kept = stack->frames + visible_depth(thread);
	thread->signal_base = DEPTH_UNKNOWN;
}

bool stack_grow(struct thread *thread)
{
	struct stack *stack = thread->stack;
	uint32_t capacity =
		stack->capacity < DEPTH_LIMIT / 2 ? stack->capacity * 2 : DEPTH_LIMIT + 1;
	struct frame *old = stack->frames;
	struct frame *frames =
		capacity > stack->capacity ? pool_alloc(capacity * sizeof(*frames)) : NULL;

	if (!frames)
		return false;
	memcpy(frames, old, stack->capacity * sizeof(*frames));
	STORE(thread->top, frames + (thread->top - old));
	thread->kept = frames + (thread->kept - old);
	thread->top_limit = frames + capacity - 1;
	stack_deinit(stack);
	stack->frames = frames;
	stack->capacity = capacity;
	return true;
}
