/* SPDX-License-Identifier: MIT */
/*
 * Tells a session all that happened before it started. No thread is signalled or stopped: one
 * that runs finds its gate closed and dumps itself; for one that does not, the dumper reads a
 * stack that cannot change.
 */
#include "lib/preload/session/dump.h"

#include "lib/preload/output/output.h"
#include "lib/preload/session/command.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/state/extension.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/lifecycle.h"

void dump_process(const struct process_facts *facts, enum event_id id)
{
	output_emit(id, &(struct process_fields){
				.version = EVENTS_VERSION,
				.pid = facts->pid,
				.ppid = facts->ppid,
				.flags = facts->flags,
				.birth = facts->birth,
				.image_time = facts->image_time,
				.executable = facts->executable,
			});
}

void dump_dropped(void)
{
	uint64_t calls = process_take_dropped();

	if (calls)
		EMIT(dropped, .pid = process_facts()->pid, .calls = calls, .cause = "");
}

static void announce_thread(struct thread *thread, void *first)
{
	thread_announce(thread, *(bool *) first ? EVENT_thread_start : EVENT_statedump_thread);
}

void dump_facts(bool first)
{
	dump_process(process_facts(), first ? EVENT_process_start : EVENT_statedump_process);
	if (!output_is_spooled())
		EMIT(hint, .pid = process_facts()->pid, .text = EVENTS_HINT);
	command_dump();
	modules_dump(first);
	lifecycle_reap();
	threads_walk(announce_thread, &first);
}

/* This needs the thread's lock, or a thread that is opening its gate could do so unaware. */
static void close_gate(struct thread *thread, void *others)
{
	*(bool *) others |= thread != thread_in_shield() && !(thread->facts->flags & THREAD_HELPER);
	gate_close(&thread->gate);
}

void dump_close_gates(void)
{
	bool others = false;

	threads_walk(close_gate, &others);
	/* Pairs with the fences around the second reading of the mode, in the hooks. */
	if (others)
		barrier_all_threads();
}

static void dump_thread(struct thread *thread, void *unused)
{
	(void) unused;
	thread_dump_if_due(thread);
}

void dump_stacks(void)
{
	threads_begin_dump();
	dump_close_gates();
	threads_walk(dump_thread, NULL);
	extension_report(REPORT_ALL);
	dump_dropped();
	EMIT(statedump_end, .pid = process_facts()->pid);
}
