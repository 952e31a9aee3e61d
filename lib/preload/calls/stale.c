/* SPDX-License-Identifier: MIT */
/*
 * Stacks grow downwards, so a frame is dead once code runs above it. That cannot tell inlined
 * frames apart, which share a stack pointer; setjmp and the exception tables give the depth there.
 */
#include "lib/preload/calls/stale.h"

/* How far above the stack pointer to look for a return address. */
#define SCAN_LIMIT (1 << 20)
/* After alloca(), a function runs below its dead callees. Look this far past them for it. */
#define EXIT_SEARCH_FRAMES 8

/* Frames below the signal stack's are on another stack, and cannot be compared. */
static uint32_t floor_of(const struct shadow *shadow)
{
	return shadow->signal_base == DEPTH_UNKNOWN ? 0 : shadow->signal_base;
}

static uint32_t depth_at(const struct shadow *shadow, uintptr_t sp)
{
	uint32_t depth = shadow_depth(shadow);

	while (depth > floor_of(shadow) && shadow->stack->frames[depth].sp < sp)
		depth--;
	return depth;
}

/*
 * A function with a large frame runs below dead frames with small ones, but its return address
 * lies above them. An old copy of that address only makes the answer more cautious.
 */
static uintptr_t caller_sp(const struct shadow *shadow, const struct op *op)
{
	struct range extent = shadow->extent;

	if (op->late || !range_holds(extent, op->sp))
		return op->sp;

	uintptr_t end = op->sp + min_size(SCAN_LIMIT, extent.low + extent.size - op->sp);

	/* The outermost frame is known to be mapped; the extent may be a guess. */
	if (shadow_depth(shadow) > floor_of(shadow))
		end = min_size(end, shadow->stack->frames[floor_of(shadow) + 1].sp);
	for (uintptr_t at = op->sp; at < end; at += sizeof(uintptr_t))
		if (*(const uintptr_t *) at == op->call_site)
			return at + sizeof(uintptr_t);
	return op->sp;
}

static uint32_t at_entry(const struct shadow *shadow, const struct op *op)
{
	const struct frame *frames = shadow->stack->frames;
	uint32_t depth = shadow_depth(shadow);

	/* One place in the code cannot have two calls open at one stack pointer. */
	for (uint32_t twin = depth; twin > floor_of(shadow) && frames[twin].sp == op->sp; twin--)
		if (frames[twin].hook_return == op->hook_return)
			return twin - 1;
	if (likely(op->sp <= frames[depth].sp && !LOAD(shadow->unwinding)))
		return depth;

	/* A hook of the function whose patched call this is. */
	if (frames[depth].hook_return == op->call_site && op->sp < frames[depth].sp)
		return depth;
	/* The same return address, from another place in the code: inlined into the same frame. */
	if (frames[depth].call_site == op->call_site &&
	    frames[depth].hook_return != op->hook_return && op->sp - frames[depth].sp <= 256)
		return depth;
	depth = depth_at(shadow, op->sp);
	if (frames[depth].call_site == op->call_site || shadow->stack->guessed)
		return depth;
	return depth_at(shadow, caller_sp(shadow, op));
}

static uint32_t at_patched_entry(const struct shadow *shadow, const struct op *op)
{
	uint32_t depth = depth_at(shadow, op->sp + (op->way_in == WAY_CALL));

	while (!op->late && depth > floor_of(shadow) &&
	       shadow_lost_stub(shadow, &shadow->stack->frames[depth], op->sp))
		depth--;
	return depth;
}

static uint32_t at_exit(const struct shadow *shadow, const struct op *op)
{
	const struct frame *frames = shadow->stack->frames;
	uint32_t patience = EXIT_SEARCH_FRAMES;

	for (uint32_t depth = shadow_depth(shadow); depth > floor_of(shadow) && patience; depth--) {
		if (frame_function(&frames[depth]) == op->function)
			return depth;
		patience -= frames[depth].sp > op->sp;
	}
	/* Its entry was never recorded. */
	return shadow_depth(shadow);
}

/* Past the depth limit only a count is kept. It is void once code runs at a recorded frame. */
static bool within_excess(struct shadow *shadow, const struct op *op)
{
	bool jumps = op->kind != OP_ENTER && op->kind != OP_EXIT && op->kind != OP_SYNC;

	if (op->sp > shadow->top->sp || op->kind == OP_END || (jumps && op->sp == shadow->top->sp))
		shadow->stack->excess = 0;
	return shadow->stack->excess;
}

uint32_t stale_surviving_depth(struct shadow *shadow, const struct op *op)
{
	if (unlikely(shadow->stack->excess) && within_excess(shadow, op))
		return shadow_depth(shadow);
	switch (op->kind) {
	case OP_ENTER:
		return op->way_in == WAY_HOOK ? at_entry(shadow, op) : at_patched_entry(shadow, op);
	case OP_EXIT:
		return at_exit(shadow, op);
	case OP_JUMP:
	case OP_CAUGHT:
		return (uint32_t) min_size(op->depth, depth_at(shadow, op->sp));
	case OP_END:
		return 0;
	default:
		return depth_at(shadow, op->sp);
	}
}
