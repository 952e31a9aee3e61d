/* SPDX-License-Identifier: MIT */
/*
 * A stack for the handler of fatal signals, which could not run after a stack overflow otherwise.
 * The program does not see it, and its own takes its place.
 */
#pragma once

#include "lib/preload/threads/thread.h"

#include <signal.h>

/* Untouched, it takes no memory. A signal frame needs up to 11 KiB. */
#define SIGNAL_STACK_SIZE ((size_t) 64 << 10)

/* Threads that begin from now on get one, unless signal_stacks_withdraw() was ever called. */
void signal_stacks_offer(void);
/* The program has a handler that would run on one. Takes the caller's away, and gives no more. */
void signal_stacks_withdraw(void);
/* Shielded, on a new thread: learns of the stack that it has, or else gives it one. */
void signal_stack_begin(struct thread *thread);

/* Turns the kernel's answer into the one that the program would have got. */
static inline void signal_stack_conceal(const struct thread *thread, stack_t *stack)
{
	if (thread->own_signal_stack && stack->ss_sp == thread->own_signal_stack)
		*stack = (stack_t){ .ss_flags = SS_DISABLE };
}

static inline struct range signal_stack_extent(const stack_t *stack)
{
	return (struct range){ (uintptr_t) stack->ss_sp,
			       stack->ss_flags & SS_DISABLE ? 0 : stack->ss_size };
}
