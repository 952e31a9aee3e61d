/* SPDX-License-Identifier: MIT */
/* The ways in which a process ends that leave time to flush. */
#include "lib/preload/exit.h"

#include "lib/preload/arch.h"
#include "lib/preload/calls.h"
#include "lib/preload/clock.h"
#include "lib/preload/config.h"
#include "lib/preload/direct.h"
#include "lib/preload/dump.h"
#include "lib/preload/elf.h"
#include "lib/preload/emit.h"
#include "lib/preload/extension.h"
#include "lib/preload/flusher.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/names.h"
#include "lib/preload/packed.h"
#include "lib/preload/real.h"
#include "lib/preload/registry.h"
#include "lib/preload/sessions.h"
#include "lib/preload/shield.h"
#include "lib/preload/spool.h"
#include "lib/preload/vfork.h"

#include <stdlib.h>
#include <unistd.h>

/* A thread in a direct tracepoint needs a microsecond, once it gets a CPU. */
#define STRAGGLER_NS (200 * NS_PER_MS)

struct quiesce {
	const struct thread *caller;
	uint64_t deadline_ns;
	size_t running;
};

static void flush_thread(struct thread *thread, void *data)
{
	struct quiesce *quiesce = data;

	if (thread != quiesce->caller)
		direct_await(thread, quiesce->deadline_ns);
	lock_acquire(&thread->lock);
	if (!thread->gone) {
		packed_flush(thread);
		if (thread->encodings == ENCODING_DIRECT && !LOAD(thread->busy) &&
		    thread->direct_events != thread->direct_checked)
			dump_stack(thread);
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
	process_report_dropped();
	return process_note_flushed() && !quiesce.running && !config.flight;
}

struct ending {
	struct thread *thread;
	int status; /* or -1 if a signal is to follow */
};

static void end_process(void *data)
{
	const struct ending *ending = data;
	struct thread *thread = ending->thread;
	bool is_guest = thread != shield_owner();
	bool spool_is_spent = false;

	if (is_guest) {
		vfork_flush_guest(thread);
	} else {
		names_refresh(thread);
		spool_is_spent = exit_quiesce(thread);
	}
	if (ending->status < 0)
		return;
	EMIT(process_exit, thread_facts(thread)->pid, ending->status);
	if (spool_is_spent)
		spool_discard();
}

static void before_end(int status, uintptr_t sp)
{
	struct thread *thread = process_has_started() ? lifecycle_current() : NULL;

	if (!thread)
		return;
	calls_sync_for_good(thread, sp);
	shielded(end_process, &(struct ending){ thread, status });
}

static void after_destructors(int status, void *unused)
{
	(void) unused;
	before_end(status & 0xff, CALLER_SP());
}

/*
 * The loader runs our destructors and LTTng's before those of some of the program's libraries,
 * whose calls would be lost. Neither has work to do that the end of the process does not do; LTTng
 * treats it as it treats _exit().
 */
void exit_init(void)
{
	const uintptr_t kept_alive[] = { (uintptr_t) exit_init,
					 (uintptr_t) real_address(REAL_lttng_ust_before_fork) };
	struct elf_object object;

	for (size_t i = 0; i < ARRAY_SIZE(kept_alive); i++)
		if (elf_find(kept_alive[i], &object))
			elf_skip_destructors(&object);
	/* Handlers run last to first, and that of the loader is registered after this one. */
	on_exit(after_destructors, NULL);
}

EXPORT void _exit(int status)
{
	before_end(status & 0xff, CALLER_SP());
	REAL(_exit)(status);
	__builtin_unreachable();
}

EXPORT void _Exit(int status) __attribute__((alias("_exit")));

/* The C halves of two trampolines: a debugger should find no frame of ours in an abort. */
void *before_abort(void *unused, void *also_unused, uintptr_t sp);
void *before___assert_fail(void *text, void *file, uintptr_t sp);

void *before_abort(void *unused, void *also_unused, uintptr_t sp)
{
	(void) unused;
	(void) also_unused;
	before_end(-1, sp);
	return real_address(REAL_abort);
}

void *before___assert_fail(void *text, void *file, uintptr_t sp)
{
	before_abort(text, file, sp);
	return real_address(REAL___assert_fail);
}
