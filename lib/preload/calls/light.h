/* SPDX-License-Identifier: MIT */
/*
 * The calls of a muted function, which get no frame. Its calls from before it was muted have one.
 * So a frame of that function on top counts the muted calls directly inside it, and an exit is the
 * frame's own once none of those is open.
 */
#pragma once

#include "lib/preload/base/arch.h"
#include "lib/preload/state/op.h"
#include "lib/preload/threads/thread.h"

static ALWAYS_INLINE void light_enter(struct thread *thread, uintptr_t function, uint64_t number)
{
	struct tally *tally = &thread->packer.tallies[number];
	struct frame *top = thread->shadow.top;

	STORE(tally->function, function);
	signal_fence();
	INCREMENT(tally->calls);
	if (unlikely(top->function == function))
		top->nested++;
}

/* False if it is the exit of a frame. */
static ALWAYS_INLINE bool light_exit(struct thread *thread, uintptr_t function)
{
	struct frame *top = thread->shadow.top;

	if (likely(top->function != function))
		return true;
	if (top->nested == 0)
		return false;
	top->nested--;
	return true;
}

/* For the general path. False unless OP is of a muted call, and has been dealt with. */
bool light_take(struct thread *thread, const struct op *op);
