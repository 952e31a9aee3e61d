/* SPDX-License-Identifier: MIT */
/*
 * Our fork handlers are registered first, so they take our locks after the program's handlers have
 * taken theirs. LTTng's restart in the child allocates, so it waits for the program's handlers
 * to let go again, where the fork came through our wrapper.
 */
#include "lib/preload/fork.h"

#include "lib/preload/arch.h"
#include "lib/preload/calls.h"
#include "lib/preload/config.h"
#include "lib/preload/coroutines.h"
#include "lib/preload/create.h"
#include "lib/preload/direct.h"
#include "lib/preload/elf.h"
#include "lib/preload/emit.h"
#include "lib/preload/flusher.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/loader.h"
#include "lib/preload/modules.h"
#include "lib/preload/names.h"
#include "lib/preload/packed.h"
#include "lib/preload/pool.h"
#include "lib/preload/real.h"
#include "lib/preload/registry.h"
#include "lib/preload/sessions.h"
#include "lib/preload/shield.h"
#include "lib/preload/spool.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <lttng/tracepoint.h>
#include <lttng/ust-fork.h>
#include <pty.h>
#include <stdlib.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>

/* Above every stack pointer, so that no hook takes the mark for one that was left. */
#define BUSY_FORKING UINTPTR_MAX

/* In the order in which they are taken. */
static struct lock *const locks[] = { &module_lock, &registry_lock, &coroutine_lock, &spool_lock,
				      &pool_lock };

static THREAD_LOCAL struct {
	struct thread *thread; /* NULL unless this thread is in a fork that we follow */
	bool wrapped, marked_busy, had_threads, had_sessions;
	int cancel_state;
	sigset_t mask;
} forking;

/* The forking thread as its child's creator. LTTng's fork lock serialises its use. */
static struct thread_facts child_facts;
static bool has_own_allocator;

/* Called twice they would deadlock, and the stock fork helper calls them too. */

EXPORT void lttng_ust_before_fork(sigset_t *mask)
{
	(void) mask;
}

EXPORT void lttng_ust_after_fork_parent(sigset_t *mask)
{
	(void) mask;
}

EXPORT void lttng_ust_after_fork_child(sigset_t *mask)
{
	(void) mask;
}

static void flush_own(void *data)
{
	struct thread *thread = data;

	/* daemon() ends the parent by an _exit() that we do not see. */
	flusher_await_start();
	lock_acquire(&thread->lock);
	packed_flush_settled(thread);
	gate_close(thread);
	lock_release(&thread->lock);
}

/* Blocks signals too. */
static void lock_lttng(void)
{
	struct thread *thread = process_has_started() ? lifecycle_current() : NULL;
	sigset_t all, ignored;

	if (forking.thread || !thread || thread != self)
		return;
	forking.thread = thread;
	calls_sync(thread, CALLER_SP());
	/* A first tracepoint would register the thread, under a lock that it is about to hold. */
	lttng_ust_tp_rcu_read_lock();
	lttng_ust_tp_rcu_read_unlock();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &forking.cancel_state);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &forking.mask);
	lock_acquire(&scan_lock);
	REAL(lttng_ust_before_fork)(&ignored);
}

static void unlock_lttng(void)
{
	forking.thread = NULL;
	lock_release(&scan_lock);
	REAL(lttng_ust_after_fork_parent)(&forking.mask);
	pthread_setcancelstate(forking.cancel_state, NULL);
}

static void prepare(void)
{
	int saved_errno = errno;

	if (process_has_started() && self->slot && lifecycle_current() == self)
		shielded(flush_own, self);
	lock_lttng();
	errno = saved_errno;

	struct thread *thread = forking.thread;

	if (!thread)
		return;
	forking.had_threads = create_has_threads();
	forking.had_sessions = sessions_encodings();
	/* Until our handler after the fork, no hook may take a lock. */
	self = &thread_inert;
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++) {
		lock_acquire(locks[i]);
		/* A walker may wait for a thread that needs the later locks. */
		if (locks[i] == &coroutine_lock)
			urcu_bp_before_fork();
	}
	lifecycle_describe_creation(&child_facts, thread);
	errno = saved_errno;
}

static void resume_parent(void)
{
	int saved_errno = errno;

	if (!forking.thread)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		lock_release(locks[i]);
	urcu_bp_after_fork_parent();
	self = forking.thread;
	unlock_lttng();
	errno = saved_errno;
}

static void forget_thread(struct thread *thread)
{
	coroutines_orphan(thread);
	spool_unmap(thread->slot);
}

/* Leaves the hooks' fields alone: a handler may have forked in the midst of a hook. */
static void become_child(void *data)
{
	struct thread *thread = data;

	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		*locks[i] = (struct lock){ 0 };
	scan_lock = (struct lock){ 0 };
	/* Until LTTng has restarted, an event would go to the parent's buffers. */
	STORE(process_started, false);
	flusher_after_fork();
	names_note_lttng_started(false);
	registry_reset(thread, forget_thread);
	process_reinit_after_fork();
	modules_after_fork();
	spool_take_over(thread->slot);
	*thread_facts(thread) = child_facts;
	thread->lock = (struct lock){ 0 };
	thread->next_batch = 0;
	thread->direct_checked = thread->direct_events;
	thread->encodings = 0;
	thread->defers_direct = true;
	thread->sharing = SHARING_NONE;
	direct_forget(thread);
	gate_close(thread);
}

static void rejoin_sessions(void *thread)
{
	sigset_t all;

	sigfillset(&all);
	lifecycle_begin(thread);
	if (forking.had_threads)
		loader_stand_in();
	REAL(lttng_ust_after_fork_child)(&all);
	STORE_RELEASE(process_started, true);
	sessions_start();
	/* As after a chroot(), the recorder's daemon may be out of reach. */
	if (config.spool && forking.had_sessions && !sessions_any())
		sessions_count_only();
}

static void finish_child(void)
{
	struct thread *thread = forking.thread;

	forking.thread = NULL;
	shielded_in_place(rejoin_sessions, thread);
	pthread_setcancelstate(forking.cancel_state, NULL);
	if (forking.marked_busy) {
		STORE(thread->busy, 0);
		calls_sync(thread, 0);
	}
	pthread_sigmask(SIG_SETMASK, &forking.mask, NULL);
}

static void resume_child(void)
{
	struct thread *thread = forking.thread;
	int saved_errno = errno;

	if (!thread)
		return;
	urcu_bp_after_fork_child();
	shield_after_fork();
	sessions_suspend();
	shielded_in_place(become_child, thread);
	self = thread;
	/* The calls of the program's handlers wait in the queue. */
	forking.marked_busy = !LOAD(thread->busy);
	if (forking.marked_busy)
		STORE(thread->busy, BUSY_FORKING);
	if (!forking.wrapped)
		finish_child();
	errno = saved_errno;
}

/*
 * LTTng's listener allocates under LTTng's lock. So where the allocator is not libc's, and may take
 * its own lock in a fork handler, LTTng's must come first.
 */
static void before_wrapped(void)
{
	forking.wrapped = true;
	if (has_own_allocator)
		lock_lttng();
}

static int after_wrapped(int result)
{
	int saved_errno = errno;

	forking.wrapped = false;
	/* A call that failed before it forked has run no handler. */
	if (forking.thread && process_has_started())
		unlock_lttng();
	else if (forking.thread)
		finish_child();
	errno = saved_errno;
	return result;
}

EXPORT pid_t fork(void)
{
	before_wrapped();
	return after_wrapped(REAL(fork)());
}

EXPORT int daemon(int keep_directory, int keep_descriptors)
{
	before_wrapped();
	return after_wrapped(REAL(daemon)(keep_directory, keep_descriptors));
}

EXPORT int forkpty(int *master, char *name, const struct termios *settings,
		   const struct winsize *size)
{
	before_wrapped();
	return after_wrapped(REAL(forkpty)(master, name, settings, size));
}

void fork_init(void)
{
	struct elf_object libc;

	has_own_allocator = !elf_find((uintptr_t) gnu_get_libc_version, &libc) ||
			    !range_holds(libc.extent, (uintptr_t) malloc);
	pthread_atfork(prepare, resume_parent, resume_child);
}

/*
 * Here only what is safe in a signal handler may be called, so LTTng cannot register the child.
 * It still maps its parent's buffers, and packed events name their own process; direct events
 * would carry the parent's identity, so calls that only they would show count as dropped.
 */
static void become_raw_child(void *data)
{
	struct thread *thread = data;

	lifecycle_describe_creation(&child_facts, thread);
	become_child(thread);
	sessions_keep_packed_only();
	STORE(process_started, true);
	EMIT(process_start, process_facts());
	lifecycle_begin(thread);
}

void fork_notice_raw_child(void)
{
	struct thread *thread = self;

	shield_after_fork();
	if (thread->slot)
		shielded(become_raw_child, thread);
	else
		self = &thread_inert;
}
