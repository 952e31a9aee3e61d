/* SPDX-License-Identifier: MIT */
/*
 * Our fork handlers are registered first, so they take our locks after the program's handlers have
 * taken theirs. LTTng's restart in the child may allocate, so where the fork came through our
 * wrapper, it waits until the program's handlers have let go again.
 */
#include "lib/preload/process/fork.h"

#include "lib/preload/calls/calls.h"
#include "lib/preload/elf/elf.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/child.h"
#include "lib/preload/session/flusher.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/threads/launch.h"
#include "lib/preload/threads/lifecycle.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <unistd.h>

/* Above every stack pointer, so that no hook takes the mark for that of a hook that was left. */
#define BUSY_FORKING UINTPTR_MAX

static THREAD_LOCAL struct {
	struct thread *thread; /* NULL unless this thread is in a fork that we follow */
	bool wrapped, marked_busy, had_threads;
	int cancel_state;
	sigset_t mask;
} forking;

static bool has_own_allocator;

static void flush_own(void *data)
{
	struct thread *thread = data;

	/* daemon() ends the parent by an _exit() that we do not see. */
	flusher_await_start();
	lock_acquire(&thread->lock);
	packed_flush_settled(&thread->packer);
	gate_close(&thread->gate);
	lock_release(&thread->lock);
}

/* Blocks signals too. */
static void lock_tracer(void)
{
	struct thread *thread = forking.thread ? NULL : caller_own_thread();
	sigset_t all;

	if (!thread)
		return;
	forking.thread = thread;
	calls_sync(thread, CALLER_SP());
	tracer_expect_fork();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &forking.cancel_state);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &forking.mask);
	debug_note_signals_blocked(true);
	lock_acquire(&scan_lock);
	tracer_before_fork();
}

static void unblock_signals(void)
{
	debug_note_signals_blocked(false);
	pthread_setcancelstate(forking.cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &forking.mask, NULL);
}

static void unlock_tracer(void)
{
	forking.thread = NULL;
	lock_release(&scan_lock);
	tracer_after_fork_in_parent();
	unblock_signals();
}

static void prepare(void)
{
	int saved_errno = errno;

	if (!output_is_spooled() && gate_has_thread(own_gate) && caller_own_thread())
		shielded(flush_own, thread_of_gate(own_gate));
	lock_tracer();
	if (forking.thread) {
		forking.had_threads = launch_has_threads();
		/* Until our handler after the fork, no hook may take a lock. */
		own_gate = &gate_inert;
		child_expect(forking.thread);
	}
	errno = saved_errno;
}

static void resume_parent(void)
{
	int saved_errno = errno;

	if (!forking.thread)
		return;
	child_resume_parent();
	own_gate = &forking.thread->gate;
	unlock_tracer();
	errno = saved_errno;
}

static void rejoin_sessions(void *thread)
{
	lifecycle_begin_child(thread);
	tracer_after_fork_in_child(forking.had_threads);
	STORE_RELEASE(process_started, true);
	sessions_start();
}

static void finish_child(void)
{
	struct thread *thread = forking.thread;

	forking.thread = NULL;
	shielded_in_place(rejoin_sessions, thread);
	if (forking.marked_busy) {
		STORE(thread->gate.busy, 0);
		calls_sync(thread, 0);
	}
	unblock_signals();
}

static void become_child(void *thread)
{
	/* A parent outside the child's pid namespace has no pid there. */
	if (!child_become(thread, output_is_spooled() && getppid() == 0))
		forking.thread = NULL;
}

static void resume_child(void)
{
	struct thread *thread = forking.thread;
	int saved_errno = errno;

	if (!thread)
		return;
	shield_after_fork();
	sessions_suspend();
	shielded_in_place(become_child, thread);
	if (!forking.thread) {
		unblock_signals();
		errno = saved_errno;
		return;
	}
	own_gate = &thread->gate;
	/* With the mark set, the calls of the program's own fork handlers are deferred. */
	forking.marked_busy = !LOAD(thread->gate.busy);
	if (forking.marked_busy)
		STORE(thread->gate.busy, BUSY_FORKING);
	if (!forking.wrapped)
		finish_child();
	errno = saved_errno;
}

/*
 * LTTng's listener allocates under LTTng's lock. So where the allocator is not libc's, and may take
 * its own lock in a fork handler, LTTng's must come first.
 */
void fork_before_wrapped(void)
{
	forking.wrapped = true;
	if (has_own_allocator)
		lock_tracer();
}

int fork_after_wrapped(int result)
{
	int saved_errno = errno;

	forking.wrapped = false;
	/* A call that failed before it forked has run no handler. */
	if (forking.thread && process_has_started())
		unlock_tracer();
	else if (forking.thread)
		finish_child();
	errno = saved_errno;
	return result;
}

bool fork_holds_locks(void)
{
	return forking.thread && own_gate == &gate_inert;
}

void fork_init(void)
{
	struct elf_object libc;

	has_own_allocator = !elf_find((uintptr_t) gnu_get_libc_version, &libc) ||
			    !range_holds(libc.extent, (uintptr_t) malloc);
	pthread_atfork(prepare, resume_parent, resume_child);
}
