/* SPDX-License-Identifier: MIT */
/* Shadow stacks: the calls that are open on a machine stack, and a thread's place in one. */
#pragma once

#include "lib/preload/base/config.h"

/* The deepest stack that is followed. A million is more than an 8 MiB stack holds. */
#define DEPTH_LIMIT (UINT32_C(1) << 20)
#define DEPTH_UNKNOWN UINT32_MAX
/* Tail calls nest as in the source up to this many. An interpreter may make a chain with no end. */
#define TAIL_CALLS_MAX 32

/* A tag on frame.function, so that the fast exit does not match: an exception is leaving it. */
#define FRAME_UNWINDING ((uintptr_t) 1 << 63)

struct frame {
	uintptr_t function;
	uintptr_t sp;          /* the function's stack pointer when it called the hook */
	uintptr_t call_site;   /* shared with the function that it was inlined into */
	uintptr_t hook_return; /* where in the code it called the hook; or a patched call's stub */
	/* Set only under a duration filter, a trigger or --light. */
	uint64_t start;
	/* The encoder's state before this entry, to take the entry back. */
	union {
		uint64_t undo_ticks;
		uint64_t recursion_ticks; /* under --light: in timed calls of itself, directly
					     inside it */
	};
	uintptr_t undo_address;
	union {
		uint8_t *undo_cursor;
		/* Under --light: the open calls of its own function, muted, directly inside it. */
		struct {
			int32_t nested;  /* further down the machine stack */
			int32_t inlined; /* at its own stack pointer */
		};
	};
};

/* A thread's own, or a coroutine's. */
struct stack {
	struct frame *frames;   /* frames[0] is a sentinel, so a frame's index is its depth */
	struct frame *outgrown; /* under --light: its earlier arrays, linked by their sentinels */
	uint32_t capacity;
	uint32_t depth;  /* only while no thread runs it */
	uint32_t excess; /* open calls beyond DEPTH_LIMIT, which have no frame */
	uint32_t id;     /* 0 for a thread's own */
	/* Under a late --only: how many outer frames are in no chosen call, and since when. */
	uint32_t outside, generation;
	struct range extent; /* of the machine stack */
	bool guessed;        /* nobody told us that extent */
};

/*
 * Only the thread writes this, inside a hook or the shield, but for the one field that says
 * otherwise. Others read it under the thread's lock, once they have closed its gate.
 */
struct shadow {
	struct frame *top, *top_limit;
	struct range extent; /* the fast paths give up on a stack pointer outside it */
	struct frame *kept;  /* the duration filter can no longer drop this frame or those below */
	struct stack *stack; /* changes under the thread's lock */
	struct range signal_stack;
	uint32_t signal_base; /* the depth below the frames on the signal stack, or DEPTH_UNKNOWN */
	uint32_t
		max_depth; /* config's, as the gate was last opened: it never changes in mid-hook */
	bool unwinding;    /* anyone sets it: the thread exits, or may be cancelled */
	struct stack own;
};

/* Call these four when shielded, and the last two with the thread's lock held. */
bool stack_init(struct stack *stack);
void stack_deinit(struct stack *stack);
/* The fast paths stay on the old stack's extent until the thread calls shadow_expect(). */
void shadow_attach(struct shadow *shadow, struct stack *stack);
/* False at the depth limit, or if there is no memory. */
bool shadow_grow(struct shadow *shadow);

static inline uintptr_t frame_function(const struct frame *frame)
{
	return LOAD(frame->function) & ~FRAME_UNWINDING;
}

static inline uint32_t shadow_depth(const struct shadow *shadow)
{
	return (uint32_t) (LOAD_ACQUIRE(shadow->top) - shadow->stack->frames);
}

/* Frames beyond --max-depth are followed, so that jumps and exceptions find them, but not shown. */
static inline uint32_t visible_depth(const struct shadow *shadow)
{
	return (uint32_t) min_size(shadow_depth(shadow), shadow->max_depth);
}

/* Of a function that the filters leave out: whether this is the exit of a call from before them. */
static inline bool shadow_ends_earlier_call(const struct shadow *shadow, uintptr_t function,
					    bool entering)
{
	return !entering && frame_function(shadow->top) == function;
}

/* Whether one more tail call at SP must take the place of the last. */
static inline bool shadow_is_full_of_tail_calls(const struct shadow *shadow, uintptr_t sp)
{
	return shadow_depth(shadow) >= TAIL_CALLS_MAX && shadow->top[1 - TAIL_CALLS_MAX].sp == sp;
}

/*
 * Whether FRAME is a patched call's, and its stub is gone from the machine stack: something has
 * left it unseen. SP is the present stack pointer, so the stack is mapped from there up.
 */
static inline bool shadow_lost_stub(const struct shadow *shadow, const struct frame *frame,
				    uintptr_t sp)
{
	return is_own_code(frame->hook_return) && range_holds(shadow->extent, sp) &&
	       range_holds(shadow->extent, frame->sp) && !shadow->stack->guessed &&
	       *(const uintptr_t *) frame->sp != frame->hook_return;
}

/*
 * Lets the fast paths handle calls whose stack pointer is in EXTENT. They cannot count calls beyond
 * the depth limit, so while any of those is open they get an empty extent, which holds nothing.
 */
static inline void shadow_expect(struct shadow *shadow, struct range extent)
{
	shadow->extent = (struct range){ extent.low, shadow->stack->excess ? 0 : extent.size };
}
