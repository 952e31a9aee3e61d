/* SPDX-License-Identifier: MIT */
/*
 * One change to the shadow stack, written in each encoding that is on. The thread calls these
 * inside a hook, with its gate open and room in its batch.
 */
#pragma once

#include "lib/preload/threads/thread.h"

void frames_enter(struct thread *thread, const struct op *op);
void frames_exit(struct thread *thread, const struct op *op);
/* The exit of the top frame, if it is that of a patched call at OP's stack pointer. */
void frames_return(struct thread *thread, const struct op *op);
/* Closes frames as unwound until DEPTH remain. */
void frames_unwind(struct thread *thread, uint32_t depth, uint64_t ticks);
/* Sets or clears FRAME_UNWINDING on the innermost function and on what was inlined into it. */
void frames_tag_unwinding(struct thread *thread, bool unwinding);
