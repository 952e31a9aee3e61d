/* SPDX-License-Identifier: MIT */
/* The ends of threads, and those of a process that leave time to flush. */
#include "lib/preload/process/exit.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/calls/calls.h"
#include "lib/preload/elf/elf.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/vfork.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/session/flusher.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/state/extension.h"
#include "lib/preload/state/spool.h"
#include "lib/preload/threads/lifecycle.h"

#include <stdlib.h>

/* A thread in a direct tracepoint needs a microsecond, once it gets a CPU. */
#define STRAGGLER_NS (200 * NS_PER_MS)

struct quiesce {
	const struct thread *caller;
	uint64_t deadline_ns;
	size_t running;
};

static void flush_thread(struct registry_entry *entry, void *data)
{
	struct thread *thread = thread_of_entry(entry);
	struct quiesce *quiesce = data;

	if (thread != quiesce->caller)
		direct_await(&thread->direct, quiesce->deadline_ns);
	lock_acquire(&thread->lock);
	if (!thread->gone) {
		packed_flush(&thread->packer);
		if (thread->gate.encodings == ENCODING_DIRECT && !LOAD(thread->gate.busy) &&
		    thread->direct.events != thread->direct.checked)
			thread_announce_stack(thread);
		quiesce->running +=
			thread != quiesce->caller && !(thread_facts(thread)->flags & THREAD_HELPER);
	}
	lock_release(&thread->lock);
}

bool exit_quiesce(struct thread *caller)
{
	struct quiesce quiesce = { caller, 0, 0 };

	if (!sessions_any())
		return process_note_flushed() && !config.flight;
	flusher_await_start();
	shield_hold();
	dump_close_gates();
	lifecycle_reap();
	quiesce.deadline_ns = clock_ns() + STRAGGLER_NS;
	registry_walk(flush_thread, &quiesce);
	extension_report(REPORT_ALL);
	dump_dropped();
	return process_note_flushed() && !quiesce.running && !config.flight;
}

static void note_ending(void *thread)
{
	lifecycle_note_ending(thread);
}

void exit_thread(void *data)
{
	struct thread *thread = data;

	if (caller_thread() != thread)
		return;
	calls_sync_for_good(thread, (uintptr_t) &thread);
	calls_submit(thread, &(struct op){ .kind = OP_END });
	shielded(note_ending, thread);
	if (thread->gate.encodings == ENCODING_DIRECT) {
		gate_close(&thread->gate); /* for a last checkpoint */
		calls_sync(thread, 0);
	}
}

struct ending {
	struct thread *thread;
	int status; /* or EXIT_BY_SIGNAL */
};

static void end_process(void *data)
{
	const struct ending *ending = data;
	struct thread *thread = ending->thread;
	bool is_guest = caller_is_guest(thread);
	bool spool_is_spent = false;

	if (is_guest) {
		vfork_flush_guest(thread);
	} else {
		lifecycle_refresh_name(thread);
		spool_is_spent = exit_quiesce(thread);
	}
	if (ending->status == EXIT_BY_SIGNAL)
		return;
	EMIT(process_exit, .pid = thread_facts(thread)->pid, .status = ending->status);
	if (spool_is_spent)
		spool_discard();
}

void exit_process(int status, uintptr_t sp)
{
	struct thread *thread = process_has_started() ? caller_thread() : NULL;

	if (!thread)
		return;
	calls_sync_for_good(thread, sp);
	shielded(end_process, &(struct ending){ thread, status });
}

static void after_destructors(int status, void *unused)
{
	(void) unused;
	exit_process(status & 0xff, CALLER_SP());
}

void exit_init(void)
{
	struct elf_object object;

	/*
	 * The loader runs our destructors, which withdraw the tracepoints, before those of some of
	 * the program's libraries, whose calls would be lost.
	 */
	if (elf_find((uintptr_t) exit_init, &object))
		elf_skip_destructors(&object);
	/* Handlers run last to first, and that of the loader is registered after this one. */
	on_exit(after_destructors, NULL);
}
