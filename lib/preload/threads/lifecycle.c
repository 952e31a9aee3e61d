/* SPDX-License-Identifier: MIT */
/*
 * A thread can run instrumented code until its last instruction: destructors that set their key
 * again, the program's own free(), even exit(). So our destructor only notes the time, and another
 * thread ends the record once the kernel says that the thread is gone.
 */
#include "lib/preload/threads/lifecycle.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/procfs.h"
#include "lib/preload/base/real.h"
#include "lib/preload/output/output.h"
#include "lib/preload/state/extension.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/coroutines.h"
#include "lib/preload/threads/signal-stack.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* For a main stack without a limit; it is doubled as the stack outgrows it. */
#define MAIN_STACK_GUESS ((size_t) 1 << 30)

extern void *__libc_stack_end;

static pthread_key_t ending_key;

static void rename_thread(struct thread *thread, const char *name)
{
	struct thread_facts *facts = thread->facts;

	lock_acquire(&thread->lock);
	if (strncmp(facts->name, name, sizeof(facts->name) - 1) != 0) {
		memset(facts->name, 0, sizeof(facts->name));
		memcpy(facts->name, name, strnlen(name, sizeof(facts->name) - 1));
		EMIT(thread_name, .pid = facts->pid, .tid = facts->tid, .name = facts->name);
		STORE(thread->direct.renamed, true);
		gate_close(&thread->gate);
	}
	lock_release(&thread->lock);
}

void lifecycle_rename_handle(pthread_t handle, const char *name)
{
	struct thread *thread = thread_in_shield();

	lock_acquire(&registry_lock);
	if (!thread || !pthread_equal(handle, pthread_self()))
		thread = thread_of_entry(registry_find(handle));
	if (thread)
		rename_thread(thread, name);
	lock_release(&registry_lock);
}

void lifecycle_refresh_name(struct thread *thread)
{
	char name[THREAD_NAME_SIZE];

	/* The collector does it instead, as the thread may run under a seccomp filter by now. */
	if (!output_is_spooled() && REAL(prctl)(PR_GET_NAME, name) == 0)
		rename_thread(thread, name);
}

void lifecycle_note_ending(struct thread *thread)
{
	lifecycle_refresh_name(thread);
	thread->ending_time = clock_ns();
	STORE_RELEASE(thread->packer.slot->end_time, thread->ending_time);
	extension_thread_ending(thread->facts, thread->ending_time);
	lock_acquire(&registry_lock);
	registry_note_ending(&thread->entry);
	lock_release(&registry_lock);
}

void lifecycle_init(void (*on_exit)(void *thread))
{
	pthread_key_create(&ending_key, on_exit);
}

static bool has_left(const struct thread *thread)
{
	const struct thread_facts *facts = thread->facts;

	if (facts->tid == facts->pid)
		return !output_is_spooled() && procfs_main_has_exited();
	return !thread_exists(facts->tid);
}

static void finish(struct thread *thread)
{
	struct thread_facts *facts = thread->facts;

	coroutines_release(thread);
	lock_acquire(&thread->lock);
	packed_flush(&thread->packer);
	/* Its counts and its start may have been overwritten long ago. */
	if (config.flight)
		packed_send_tallies(&thread->packer, true);
	if (config.flight && !output_is_spooled())
		thread_announce(thread, EVENT_statedump_thread);
	facts->end_time = thread->ending_time;
	EMIT(thread_end, .pid = facts->pid, .tid = facts->tid, .end_time = facts->end_time,
	     .next_batch = thread->packer.next_batch, .calls = thread->packer.calls);
	thread_strip(thread);
	lock_release(&thread->lock);
}

static bool finish_if_left(struct registry_entry *entry)
{
	struct thread *thread = thread_of_entry(entry);
	/* A new thread may have the tid of one that has left, which the kernel then calls alive. */
	bool left = (thread != thread_in_shield() && thread->facts->tid == current_tid()) ||
		    has_left(thread);

	if (left)
		finish(thread);
	return left;
}

static void destroy(struct registry_entry *entry)
{
	thread_destroy(thread_of_entry(entry));
}

void lifecycle_reap(void)
{
	registry_reap(finish_if_left, destroy);
}

void lifecycle_describe_creation(struct thread_facts *facts, const struct thread *creator)
{
	facts->start_time = clock_ns();
	if (!creator)
		return;
	facts->creator_pid = creator->facts->pid;
	facts->creator_tid = creator->facts->tid;
	facts->creator_start_time = creator->facts->start_time;
	facts->created_at_depth = thread_backtrace(creator, facts->created_at);
}

/* With the registry lock held, which it lets go. */
static void enlist(struct thread *thread)
{
	packed_name_slot(&thread->packer);
	thread_skip_past_dumps(thread);
	lock_acquire(&thread->lock);
	registry_add(&thread->entry);
	lock_release(&registry_lock);
	thread_announce(thread, EVENT_thread_start);
	lock_release(&thread->lock);
}

void lifecycle_begin(struct thread *thread)
{
	thread->facts->pid = process_facts()->pid;
	thread->facts->tid = current_tid();
	lifecycle_reap();
	tracer_note_thread();

	/* Under the lock, a renaming by another thread either shows in the name or finds us. */
	lock_acquire(&registry_lock);
	REAL(prctl)(PR_GET_NAME, thread->facts->name);
	enlist(thread);
	if (thread->facts->flags & THREAD_HELPER)
		return;
	signal_stack_begin(thread);
	pthread_setspecific(ending_key, thread);
	shield_set_owner(&thread->gate);
}

void lifecycle_begin_child(struct thread *thread)
{
	thread->facts->pid = thread->facts->tid = process_facts()->pid;
	lock_acquire(&registry_lock);
	enlist(thread);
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

void lifecycle_adopt(void)
{
	struct thread *thread = thread_create();

	if (!thread)
		return;

	struct thread_facts *facts = thread->facts;
	bool is_main = current_tid() == process_facts()->pid;

	lifecycle_describe_creation(facts, NULL);
	if (is_main) {
		facts->creator_pid = process_facts()->ppid;
		facts->creator_tid = procfs_parent_thread(facts->creator_pid, process_facts()->pid);
	} else {
		facts->flags = THREAD_ADOPTED;
	}
	thread->shadow.own.extent = adopted_stack_extent(is_main);
	lifecycle_begin(thread);
}
