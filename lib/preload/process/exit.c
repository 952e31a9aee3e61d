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
#include "lib/preload/session/modules.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/state/extension.h"
#include "lib/preload/threads/lifecycle.h"

#include <stdlib.h>

/* A thread in a direct tracepoint needs a microsecond, once it gets a CPU. */
#define STRAGGLER_NS (200 * NS_PER_MS)

struct quiesce {
	const struct thread *caller;
	uint64_t deadline_ns;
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
		/* With this, a reader can count what LTTng has discarded of the thread's last
		 * calls. */
		if (!LOAD(thread->gate.busy) &&
		    (thread->packer.open || thread->direct.events != thread->direct.checked))
			thread_announce_stack(thread);
	}
	lock_release(&thread->lock);
}

void exit_quiesce(struct thread *caller)
{
	/* The collector takes the other threads' calls once they are gone. */
	if (output_is_spooled() && !(sessions_encodings() & ENCODING_DIRECT)) {
		lock_acquire(&caller->lock);
		packed_flush(&caller->packer);
		lock_release(&caller->lock);
	} else if (sessions_any()) {
		flusher_await_start();
		shield_hold();
		dump_close_gates();
		lifecycle_reap();
		registry_walk(flush_thread, &(struct quiesce){ caller, clock_ns() + STRAGGLER_NS });
	}
	extension_report(REPORT_ALL);
	dump_dropped();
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

	if (caller_is_guest(thread)) {
		vfork_flush_guest(thread);
	} else {
		lifecycle_refresh_name(thread);
		exit_quiesce(thread);
	}
	if (ending->status == EXIT_BY_SIGNAL)
		return;
	EMIT(process_exit, .pid = thread->facts->pid, .status = ending->status,
	     .end_time = clock_ns());
}

void exit_process(int status, uintptr_t sp)
{
	struct thread *thread = process_has_started() ? caller_thread() : NULL;

	if (!thread)
		return;
	calls_sync_for_good(thread, sp);
	shielded(end_process, &(struct ending){ thread, status });
}

static void find_strays(void *unused)
{
	(void) unused;
	modules_scan(RAN_ANYTHING);
}

static void after_destructors(int status, void *unused)
{
	if (modules_may_have_strays() && caller_own_thread())
		shielded_in_place(find_strays, unused);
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
