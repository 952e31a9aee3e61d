/* SPDX-License-Identifier: MIT */
/*
 * A thread can run instrumented code until its last instruction: destructors that set their key
 * again, the program's own free(), even exit(). So our destructor only notes the time, and another
 * thread ends the record once the kernel says that the thread is gone.
 */
#include "lib/preload/lifecycle.h"

#include "lib/preload/calls.h"
#include "lib/preload/clock.h"
#include "lib/preload/config.h"
#include "lib/preload/coroutines.h"
#include "lib/preload/dump.h"
#include "lib/preload/emit.h"
#include "lib/preload/extension.h"
#include "lib/preload/fork.h"
#include "lib/preload/jumps.h"
#include "lib/preload/names.h"
#include "lib/preload/packed.h"
#include "lib/preload/procfs.h"
#include "lib/preload/real.h"
#include "lib/preload/registry.h"
#include "lib/preload/shield.h"
#include "lib/preload/vfork.h"

#include <errno.h>
#include <lttng/ust-thread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* For a main stack without a limit; it is doubled as the stack outgrows it. */
#define MAIN_STACK_GUESS ((size_t) 1 << 30)

extern void *__libc_stack_end;

static pthread_key_t ending_key;

static void note_ending(void *data)
{
	struct thread *thread = data;

	names_refresh(thread);
	thread->slot->time = clock_ns();
	extension_thread_ending(thread);
	lock_acquire(&registry_lock);
	registry_note_ending(thread);
	lock_release(&registry_lock);
}

static void on_thread_exit(void *data)
{
	struct thread *thread = data;

	if (lifecycle_current() != thread)
		return;
	calls_sync_for_good(thread, (uintptr_t) &thread);
	calls_submit(thread, &(struct op){ .kind = OP_END });
	shielded(note_ending, thread);
	if (thread->encodings == ENCODING_DIRECT) {
		gate_close(thread); /* for a last checkpoint */
		calls_sync(thread, 0);
	}
}

void lifecycle_init(void)
{
	pthread_key_create(&ending_key, on_thread_exit);
}

static bool has_left(const struct thread *thread)
{
	const struct thread_facts *facts = thread_facts(thread);

	if (facts->tid == facts->pid)
		return procfs_main_has_exited();
	return tgkill(facts->pid, facts->tid, 0) != 0 && errno == ESRCH;
}

/* For a thread that has no record yet, and so may hold the tid of one that has left. */
static bool has_left_or_had_my_tid(const struct thread *thread)
{
	return thread_facts(thread)->tid == current_tid() || has_left(thread);
}

static void finish(struct thread *thread)
{
	struct thread_facts *facts = thread_facts(thread);

	coroutines_release(thread);
	lock_acquire(&thread->lock);
	packed_flush(thread);
	thread->slot->batch_open = false;
	/* Its start may have been overwritten long ago. */
	if (config.flight)
		EMIT(statedump_thread, facts);
	facts->end_time = thread->slot->time;
	EMIT(thread_end, facts, thread->next_batch);
	thread_strip(thread);
	lock_release(&thread->lock);
}

void lifecycle_reap(void)
{
	registry_reap(has_left, finish);
}

void lifecycle_describe_creation(struct thread_facts *facts, const struct thread *creator)
{
	facts->start_time = clock_ns();
	if (!creator)
		return;
	facts->creator_pid = thread_facts(creator)->pid;
	facts->creator_tid = thread_facts(creator)->tid;
	facts->creator_start_time = thread_facts(creator)->start_time;
	facts->created_at_depth = thread_backtrace(creator, facts->created_at);
}

void lifecycle_begin(struct thread *thread)
{
	struct thread_facts *facts = thread_facts(thread);

	facts->pid = process_facts()->pid;
	facts->tid = current_tid();
	thread->handle = pthread_self();
	registry_reap(has_left_or_had_my_tid, finish);
	lttng_ust_init_thread();

	/* Under the lock, a renaming by another thread either shows in the name or finds us. */
	lock_acquire(&registry_lock);
	REAL(prctl)(PR_GET_NAME, facts->name);
	STORE_RELEASE(thread->slot->kind, SPOOL_THREAD);
	dump_excuse(thread);
	lock_acquire(&thread->lock);
	registry_add(thread);
	lock_release(&registry_lock);
	if (process_has_started())
		EMIT(thread_start, facts);
	lock_release(&thread->lock);
	if (facts->flags & THREAD_HELPER)
		return;

	stack_t alternate;

	if (REAL(sigaltstack)(NULL, &alternate) == 0)
		jumps_note_signal_stack(thread, &alternate);
	if (!thread->slot->in_file)
		process_note_unspooled();
	pthread_setspecific(ending_key, thread);
	shield_set_owner(thread);
}

/* glibc puts the thread's descriptor at the top of its stack. */
struct range lifecycle_stack_extent(size_t size)
{
	uintptr_t page_size = (uintptr_t) sysconf(_SC_PAGESIZE);
	uintptr_t high = ((uintptr_t) pthread_self() + page_size) & -page_size;

	return (struct range){ high - size, size };
}

static struct range adopted_stack_extent(bool is_main)
{
	struct rlimit limit;
	size_t size = getrlimit(RLIMIT_STACK, &limit) == 0 ? limit.rlim_cur : MAIN_STACK_GUESS;

	if (!is_main)
		return lifecycle_stack_extent(min_size(size, 8 << 20));
	size = min_size(size, MAIN_STACK_GUESS);
	return (struct range){ (uintptr_t) __libc_stack_end - size, size };
}

static void adopt_caller(void)
{
	struct thread *thread = thread_create();

	if (!thread)
		return;

	struct thread_facts *facts = thread_facts(thread);
	bool is_main = current_tid() == process_facts()->pid;

	lifecycle_describe_creation(facts, NULL);
	if (is_main) {
		facts->creator_pid = process_facts()->ppid;
		facts->creator_tid = procfs_parent_thread(facts->creator_pid, process_facts()->pid);
	} else {
		facts->flags = THREAD_ADOPTED;
	}
	thread->own_stack.extent = adopted_stack_extent(is_main);
	lifecycle_begin(thread);
}

static void adopt(void *unused)
{
	(void) unused;
	process_init();
	/* A signal handler may have done it since the caller looked. */
	if (shield_owner() == &thread_unseen)
		adopt_caller();
}

struct thread *lifecycle_first(void)
{
	if (!process_is_initialised() && self == &thread_unseen)
		shielded_in_place(adopt, NULL);
	return lifecycle_current();
}

struct thread *lifecycle_resolve(void)
{
	if (self == &thread_inert || !process_is_initialised())
		return NULL;
	if (unlikely(!process_mode_mask()))
		fork_notice_raw_child();
	if (self == &thread_unseen)
		shielded_in_place(adopt, NULL);

	struct thread *thread = self;

	if (!thread->slot)
		return NULL;
	return thread->sharing ? vfork_resolve(thread) : thread;
}
