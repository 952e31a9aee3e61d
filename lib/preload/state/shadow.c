/* SPDX-License-Identifier: MIT */
/* Shadow stacks that grow by doubling. */
#include "lib/preload/state/shadow.h"

#include "lib/preload/base/pool.h"

#include <string.h>

/* Small, because a program may have a hundred thousand coroutines. */
#define FIRST_CAPACITY 16

bool stack_init(struct stack *stack)
{
	stack->frames = pool_alloc(FIRST_CAPACITY * sizeof(struct frame));
	if (!stack->frames)
		return false;
	stack->frames[0] = (struct frame){ .sp = UINTPTR_MAX };
	stack->outgrown = NULL;
	stack->capacity = FIRST_CAPACITY;
	stack->depth = 0;
	stack->excess = 0;
	stack->outside = stack->generation = 0;
	return true;
}

void stack_deinit(struct stack *stack)
{
	pool_free(stack->frames, stack->capacity * sizeof(struct frame));
	stack->frames = NULL;
	while (stack->outgrown) {
		struct frame *old = stack->outgrown;

		stack->outgrown = (struct frame *) old->undo_address;
		pool_free(old, old->undo_ticks * sizeof(*old));
	}
}

/* The hook of a muted call leaves no mark, so the handler that we run in may have interrupted one.
 */
static void retire_frames(struct stack *stack)
{
	if (!config.light) {
		pool_free(stack->frames, stack->capacity * sizeof(struct frame));
		return;
	}
	stack->frames->undo_address = (uintptr_t) stack->outgrown;
	stack->frames->undo_ticks = stack->capacity;
	stack->outgrown = stack->frames;
}

void shadow_attach(struct shadow *shadow, struct stack *stack)
{
	shadow->stack = stack;
	STORE(shadow->top, stack->frames + stack->depth);
	shadow->top_limit = stack->frames + stack->capacity - 1;
	shadow->kept = stack->frames + visible_depth(shadow);
	shadow->signal_base = DEPTH_UNKNOWN;
}

bool shadow_grow(struct shadow *shadow)
{
	struct stack *stack = shadow->stack;
	uint32_t capacity =
		stack->capacity < DEPTH_LIMIT / 2 ? stack->capacity * 2 : DEPTH_LIMIT + 1;
	struct frame *old = stack->frames;
	struct frame *frames =
		capacity > stack->capacity ? pool_alloc(capacity * sizeof(*frames)) : NULL;

	if (!frames)
		return false;
	memcpy(frames, old, stack->capacity * sizeof(*frames));
	STORE(shadow->top, frames + (shadow->top - old));
	shadow->kept = frames + (shadow->kept - old);
	shadow->top_limit = frames + capacity - 1;
	retire_frames(stack);
	stack->frames = frames;
	stack->capacity = capacity;
	return true;
}
