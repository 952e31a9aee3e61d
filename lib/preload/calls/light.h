/* SPDX-License-Identifier: MIT */
/*
 * The calls of a muted function, which get no frame. Its calls from before it was muted have one.
 * So a frame of that function on top counts the muted calls directly inside it, and an exit is the
 * frame's own once none of those is open. A jump or an exception can leave any number of them
 * without an exit; the stack pointer then tells when they are over.
 */
#pragma once

#include "lib/preload/base/arch.h"
#include "lib/preload/state/op.h"
#include "lib/preload/threads/thread.h"

/* In frame.nested. It stays negative through the entries and exits that follow. */
#define NESTED_UNKNOWN (INT32_MIN / 2)

/* Also while an exception is leaving the frame, when gcc calls the exit hooks. */
static ALWAYS_INLINE bool light_is_frame_of(const struct frame *frame, uintptr_t function)
{
	return (frame->function ^ function) << 1 == 0;
}

static ALWAYS_INLINE void light_enter(struct thread *thread, uintptr_t function, uintptr_t sp,
				      uint64_t number)
{
	struct tally *tally = &thread->packer.tallies[number];
	struct frame *top = thread->shadow.top;

	STORE(tally->function, function);
	signal_fence();
	INCREMENT(tally->calls);
	if (likely(!light_is_frame_of(top, function)))
		return;
	if (sp == top->sp)
		top->inlined++;
	else
		top->nested++;
}

/* False if it is the exit of a frame. */
static ALWAYS_INLINE bool light_exit(struct thread *thread, uintptr_t function, uintptr_t call_site,
				     uintptr_t sp)
{
	struct frame *top = thread->shadow.top;

	if (likely(!light_is_frame_of(top, function)))
		return true;
	if (unlikely(top->nested < 0) && sp >= top->sp && call_site == top->call_site)
		top->nested = 0;
	if (top->nested)
		top->nested--;
	else if (top->inlined)
		top->inlined--;
	else
		return false;
	return true;
}

static ALWAYS_INLINE void light_begin_frame(struct frame *frame, uint64_t now)
{
	frame->start = now;
	frame->recursion_ticks = 0;
	frame->nested = frame->inlined = 0;
}

/* Each level of a recursion weighs only its own share, or no such function would seem tiny. */
static ALWAYS_INLINE uint64_t light_share(const struct frame *frame, uint64_t now)
{
	return now - frame->start - frame->recursion_ticks;
}

static ALWAYS_INLINE void light_end_frame(struct frame *frame, uint64_t now)
{
	if (frame[-1].function == frame->function)
		frame[-1].recursion_ticks += now - frame->start;
}

/* Execution goes on at SP, in the top frame or in a muted call inside it. */
static inline void light_note_jump(struct frame *top, uintptr_t sp)
{
	if (top->nested)
		top->nested = sp >= top->sp ? 0 : NESTED_UNKNOWN;
}

/* For the general path. False unless OP is of a muted call, and has been dealt with. */
bool light_take(struct thread *thread, const struct op *op);
