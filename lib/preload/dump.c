/* SPDX-License-Identifier: MIT */
/*
 * Tells a session all that happened before it started. No thread is signalled or stopped: one
 * that runs finds its gate closed and dumps itself; for one that does not, the dumper reads a
 * stack that cannot change.
 */
#include "lib/preload/dump.h"

#include "lib/preload/emit.h"
#include "lib/preload/extension.h"
#include "lib/preload/filter.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/modules.h"
#include "lib/preload/packed.h"
#include "lib/preload/process.h"
#include "lib/preload/registry.h"

static uint32_t dump_serial;

static void dump_thread_facts(struct thread *thread, void *first)
{
	lock_acquire(&thread->lock);
	if (*(bool *) first)
		EMIT(thread_start, thread_facts(thread));
	else
		EMIT(statedump_thread, thread_facts(thread));
	lock_release(&thread->lock);
}

void dump_facts(bool first)
{
	if (first)
		EMIT(process_start, process_facts());
	else
		EMIT(statedump_process, process_facts());
	modules_dump(first);
	lifecycle_reap();
	registry_walk(dump_thread_facts, &first);
}

void dump_stack(struct thread *thread)
{
	struct stack_facts state = thread_stack_facts(thread);
	uint64_t frames[FACTS_FRAMES_MAX];
	uint32_t first = 0;

	do {
		uint32_t count = (uint32_t) min_size(state.depth - first, FACTS_FRAMES_MAX);

		for (uint32_t i = 0; i < count; i++)
			frames[i] = frame_function(&thread->stack->frames[first + i + 1]);
		EMIT(stack, thread_facts(thread), &state, first, frames, count);
		first += count;
	} while (first < state.depth);
}

void dump_excuse(struct thread *thread)
{
	thread->dump_serial = LOAD(dump_serial);
}

void dump_thread_if_due(struct thread *thread)
{
	if (thread->dump_serial == LOAD(dump_serial))
		return;
	dump_excuse(thread);
	packed_flush(thread);
	dump_stack(thread);
}

static void close_gate(struct thread *thread, void *unused)
{
	(void) unused;
	/* Under the lock, or a thread that is passing its gate could open it again unaware. */
	lock_acquire(&thread->lock);
	gate_close(thread);
	lock_release(&thread->lock);
}

void dump_close_gates(void)
{
	registry_walk(close_gate, NULL);
	/* Pairs with the fences around the second reading of the mode, in the hooks. */
	barrier_all_threads();
}

static void dump_other_thread(struct thread *thread, void *unused)
{
	(void) unused;
	lock_acquire(&thread->lock);
	if (!thread->gone)
		dump_thread_if_due(thread);
	lock_release(&thread->lock);
}

void dump_stacks(void)
{
	FETCH_ADD(dump_serial, 1);
	dump_close_gates();
	registry_walk(dump_other_thread, NULL);
	extension_report(REPORT_ALL);
	process_report_dropped();
	EMIT(statedump_end, process_facts()->pid);
}
