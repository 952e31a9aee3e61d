/* SPDX-License-Identifier: MIT */
/* The memory of a thread's record. */
#include "lib/preload/thread.h"

#include "lib/preload/deferred.h"
#include "lib/preload/direct.h"
#include "lib/preload/extension.h"
#include "lib/preload/pool.h"
#include "lib/preload/shield.h"
#include "lib/preload/spool.h"
#include "lib/preload/stack.h"

struct thread thread_unseen, thread_inert;
THREAD_LOCAL struct thread *self = &thread_unseen;

struct thread *thread_create(void)
{
	struct thread *thread = pool_alloc(sizeof(*thread));

	if (!thread)
		return NULL;
	*thread = (struct thread){
		.slot = spool_acquire(),
		.side_stack = pool_alloc(SIDE_STACK_SIZE),
		.references = 1,
	};
	if (!thread->slot || !thread->side_stack || !stack_init(&thread->own_stack)) {
		thread_destroy(thread);
		return NULL;
	}
	stack_attach(thread, &thread->own_stack);
	return thread;
}

void thread_strip(struct thread *thread)
{
	thread->gone = true;
	gate_close(thread);
	stack_deinit(&thread->own_stack);
	deferred_deinit(thread);
	direct_forget(thread);
	pool_free(thread->side_stack, SIDE_STACK_SIZE);
	thread->side_stack = NULL;
}

void thread_destroy(struct thread *thread)
{
	if (!thread->gone)
		thread_strip(thread);
	if (thread->slot)
		spool_release(thread->slot);
	pool_free(thread->extension, EXTENSION_STORAGE_SIZE);
	pool_free(thread, sizeof(*thread));
}

uint32_t thread_backtrace(const struct thread *thread, uint64_t frames[FACTS_FRAMES_MAX])
{
	uint32_t depth = visible_depth(thread);
	uint32_t count = (uint32_t) min_size(depth, FACTS_FRAMES_MAX);

	if (depth == 0)
		return extension_unwind(frames, FACTS_FRAMES_MAX);
	for (uint32_t i = 0; i < count; i++)
		frames[i] = frame_function(&thread->stack->frames[depth - count + i + 1]);
	return count;
}

struct stack_facts thread_stack_facts(const struct thread *thread)
{
	return (struct stack_facts){
		.stack = thread->stack->id,
		.depth = visible_depth(thread),
		.pauses = thread->pauses,
		.next_batch = thread->next_batch,
		.direct_events = LOAD(thread->direct_events),
	};
}
