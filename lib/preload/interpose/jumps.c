/* SPDX-License-Identifier: MIT */
/* Interposers for what moves the stack pointer without a return: jumps, contexts, signal stacks. */
#include "lib/preload/base/real.h"
#include "lib/preload/calls/calls.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/threads/coroutines.h"
#include "lib/preload/threads/signal-stack.h"

/*
 * setjmp notes the depth for longjmp, since inlined frames cannot be told apart later. The note
 * lives in the padding after __mask_was_saved, so it survives a copy of the buffer.
 */
static uint32_t *noted_depth(struct __jmp_buf_tag *buffer)
{
	_Static_assert(offsetof(struct __jmp_buf_tag, __saved_mask) ==
			       offsetof(struct __jmp_buf_tag, __mask_was_saved) + 2 * sizeof(int),
		       "there is padding after __mask_was_saved");
	return (uint32_t *) &buffer->__mask_was_saved + 1;
}

static void note_depth(struct __jmp_buf_tag *buffer, bool saves_mask, uintptr_t sp)
{
	/* A thread that has called no hook has nothing to note, and needs no record yet. */
	struct thread *thread = thread_of_gate(own_gate);
	bool known = thread && !LOAD(thread->gate.busy) && !LOAD(thread->deferred.count) &&
		     !thread->sharing && range_holds(thread->shadow.extent, sp) &&
		     sp <= thread->shadow.top->sp;

	*noted_depth(buffer) = known ? shadow_depth(&thread->shadow) : DEPTH_UNKNOWN;
	/* The mask is saved for the sake of a jump out of a signal handler. */
	if (saves_mask && (thread = caller_thread()))
		thread->direct.shields_calls = true;
}

static void submit(enum op_kind kind, uintptr_t sp, uint32_t depth)
{
	struct thread *thread = caller_thread();

	if (thread && sp)
		calls_submit(thread, &(struct op){ .kind = kind, .sp = sp, .depth = depth });
}

/* The C halves of the trampolines in trampolines.S. */

#define BEFORE_SETJMP(name, saves_mask)                                            \
	void *before_##name(struct __jmp_buf_tag *buffer, int flag, uintptr_t sp); \
	void *before_##name(struct __jmp_buf_tag *buffer, int flag, uintptr_t sp)  \
	{                                                                          \
		(void) flag;                                                       \
		note_depth(buffer, saves_mask, sp);                                \
		return real_address(REAL_##name);                                  \
	}

#define BEFORE_LONGJMP(name)                                                   \
	void *before_##name(struct __jmp_buf_tag *buffer);                     \
	void *before_##name(struct __jmp_buf_tag *buffer)                      \
	{                                                                      \
		submit(OP_JUMP, jump_buffer_sp(buffer), *noted_depth(buffer)); \
		return real_address(REAL_##name);                              \
	}

BEFORE_SETJMP(setjmp, true)
BEFORE_SETJMP(_setjmp, false)
BEFORE_SETJMP(__sigsetjmp, flag != 0)
BEFORE_LONGJMP(longjmp)
BEFORE_LONGJMP(_longjmp)
BEFORE_LONGJMP(siglongjmp)
BEFORE_LONGJMP(__longjmp_chk)

void *before_makecontext(ucontext_t *context);
void *before_setcontext(const ucontext_t *target);
void *before_swapcontext(ucontext_t *saved, const ucontext_t *target);

static void add_coroutine(void *data)
{
	const stack_t *memory = data;

	coroutines_add((struct range){ (uintptr_t) memory->ss_sp, memory->ss_size });
}

void *before_makecontext(ucontext_t *context)
{
	if (caller_thread() && context->uc_stack.ss_size)
		shielded(add_coroutine, &context->uc_stack);
	return real_address(REAL_makecontext);
}

void *before_setcontext(const ucontext_t *target)
{
	submit(OP_SWITCH, context_sp(target), DEPTH_UNKNOWN);
	return real_address(REAL_setcontext);
}

void *before_swapcontext(ucontext_t *saved, const ucontext_t *target)
{
	if (saved != target)
		submit(OP_SWITCH, context_sp(target), DEPTH_UNKNOWN);
	return real_address(REAL_swapcontext);
}

EXPORT int sigaltstack(const stack_t *restrict wanted, stack_t *restrict previous)
{
	int result = REAL(sigaltstack)(wanted, previous);
	struct thread *thread = thread_of_gate(own_gate);

	/* A sanitizer does this before a new thread reaches us; its record will ask the kernel. */
	if (result == 0 && wanted && thread)
		thread->shadow.signal_stack = signal_stack_extent(wanted);
	if (result == 0 && previous && thread)
		signal_stack_conceal(thread, previous);
	return result;
}
