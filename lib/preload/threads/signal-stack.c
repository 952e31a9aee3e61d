/* SPDX-License-Identifier: MIT */
/* Gives threads an alternate signal stack, for as long as no handler of the program would use it.
 */
#include "lib/preload/threads/signal-stack.h"

#include "lib/preload/base/pool.h"
#include "lib/preload/base/real.h"

static bool offered, withdrawn;

void signal_stacks_offer(void)
{
	STORE(offered, true);
}

void signal_stacks_withdraw(void)
{
	struct thread *thread = thread_of_gate(own_gate);
	stack_t stack;

	STORE(withdrawn, true);
	if (!thread ||
	    !range_holds(thread->shadow.signal_stack, (uintptr_t) thread->own_signal_stack))
		return;
	/* The program may have set its own by a system call, as Go does. */
	if (REAL(sigaltstack)(NULL, &stack) == 0 && stack.ss_sp == thread->own_signal_stack &&
	    REAL(sigaltstack)(&(stack_t){ .ss_flags = SS_DISABLE }, NULL) == 0)
		thread->shadow.signal_stack = (struct range){ 0 };
}

void signal_stack_begin(struct thread *thread)
{
	stack_t stack;

	if (REAL(sigaltstack)(NULL, &stack) != 0)
		return;
	if (stack.ss_flags & SS_DISABLE && LOAD(offered) && !LOAD(withdrawn)) {
		thread->own_signal_stack = pool_alloc(SIGNAL_STACK_SIZE);
		stack = (stack_t){ .ss_sp = thread->own_signal_stack,
				   .ss_size = SIGNAL_STACK_SIZE };
		if (!stack.ss_sp || REAL(sigaltstack)(&stack, NULL) != 0)
			return;
	}
	thread->shadow.signal_stack = signal_stack_extent(&stack);
}
