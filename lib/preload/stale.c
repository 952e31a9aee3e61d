/* SPDX-License-Identifier: MIT */
/*
 * Stacks grow downwards, so a frame is dead once code runs above it. That cannot tell inlined
 * frames apart, which share a stack pointer; setjmp and the exception tables give the depth there.
 */
#include "lib/preload/stale.h"

#include "lib/preload/stack.h"

/* How far above the stack pointer to look for a return address. */
#define SCAN_LIMIT (1 << 20)
/* After alloca(), a function runs below its dead callees. Look this far past them for it. */
#define EXIT_SEARCH_FRAMES 8

/* Frames below the signal stack's are on another stack, and cannot be compared. */
static uint32_t floor_of(const struct thread *thread)
{
	return thread->signal_base == DEPTH_UNKNOWN ? 0 : thread->signal_base;
}

static uint32_t depth_at(const struct thread *thread, uintptr_t sp)
{
	uint32_t depth = thread_depth(thread);

	while (depth > floor_of(thread) && thread->stack->frames[depth].sp < sp)
		depth--;
	return depth;
}

/*
 * A function with a large frame runs below dead frames with small ones, but its return address
 * lies above them. An old copy of that address only makes the answer more cautious.
 */
static uintptr_t caller_sp(const struct thread *thread, const struct op *op)
{
	struct range extent = thread->extent;

	if (op->late || !range_holds(extent, op->sp))
		return op->sp;

	uintptr_t end = op->sp + min_size(SCAN_LIMIT, extent.low + extent.size - op->sp);

	/* The outermost frame is known to be mapped; the extent may be a guess. */
	if (thread_depth(thread) > floor_of(thread))
		end = min_size(end, thread->stack->frames[floor_of(thread) + 1].sp);
	for (uintptr_t at = op->sp; at < end; at += sizeof(uintptr_t))
		if (*(const uintptr_t *) at == op->call_site)
			return at + sizeof(uintptr_t);
	return op->sp;
}

static uint32_t at_entry(const struct thread *thread, const struct op *op)
{
	const struct frame *frames = thread->stack->frames;
	uint32_t depth = thread_depth(thread);

	/* One place in the code cannot have two calls open at one stack pointer. */
	for (uint32_t twin = depth; twin > floor_of(thread) && frames[twin].sp == op->sp; twin--)
		if (frames[twin].hook_return == op->hook_return)
			return twin - 1;
	if (likely(op->sp <= frames[depth].sp && !LOAD(thread->unwinding)))
		return depth;

	/* The same return address, from another place in the code: inlined into the same frame. */
	if (frames[depth].call_site == op->call_site &&
	    frames[depth].hook_return != op->hook_return && op->sp - frames[depth].sp <= 256)
		return depth;
	depth = depth_at(thread, op->sp);
	if (frames[depth].call_site == op->call_site || thread->stack->guessed)
		return depth;
	return depth_at(thread, caller_sp(thread, op));
}

static uint32_t at_exit(const struct thread *thread, const struct op *op)
{
	const struct frame *frames = thread->stack->frames;
	uint32_t patience = EXIT_SEARCH_FRAMES;

	for (uint32_t depth = thread_depth(thread); depth > floor_of(thread) && patience; depth--) {
		if (frame_function(&frames[depth]) == op->function)
			return depth;
		patience -= frames[depth].sp > op->sp;
	}
	/* Its entry was never recorded. */
	return thread_depth(thread);
}

/* Past the depth limit only a count is kept. It is void once code runs at a recorded frame. */
static bool within_excess(struct thread *thread, const struct op *op)
{
	bool jumps = op->kind != OP_ENTER && op->kind != OP_EXIT && op->kind != OP_SYNC;

	if (op->sp > thread->top->sp || op->kind == OP_END || (jumps && op->sp == thread->top->sp))
		thread->stack->excess = 0;
	return thread->stack->excess;
}

uint32_t stale_surviving_depth(struct thread *thread, const struct op *op)
{
	if (unlikely(thread->stack->excess) && within_excess(thread, op))
		return thread_depth(thread);
	switch (op->kind) {
	case OP_ENTER:
		return at_entry(thread, op);
	case OP_EXIT:
		return at_exit(thread, op);
	case OP_JUMP:
	case OP_CAUGHT:
		return (uint32_t) min_size(op->depth, depth_at(thread, op->sp));
	case OP_END:
		return 0;
	default:
		return depth_at(thread, op->sp);
	}
}
