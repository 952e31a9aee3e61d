/* SPDX-License-Identifier: MIT */
/* Drops what stayed behind in the parent. */
#include "lib/preload/process/child.h"

#include "lib/preload/base/pool.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/session/flusher.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/coroutines.h"
#include "lib/preload/threads/lifecycle.h"

#include <unistd.h>

/* In the order in which they are taken; the output's and the pool's come after them. */
static struct lock *const locks[] = { &module_lock, &registry_lock, &coroutine_lock };

/* The forking thread as its child's creator. The locks serialise its use. */
static struct thread_facts child_facts;

static void describe_child(const struct thread *parent)
{
	lifecycle_describe_creation(&child_facts, parent);
	memcpy(child_facts.name, parent->facts->name, sizeof(child_facts.name));
}

void child_expect(const struct thread *thread)
{
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		lock_acquire(locks[i]);
	output_lock_for_fork();
	lock_acquire(&pool_lock);
	describe_child(thread);
}

void child_resume_parent(void)
{
	lock_release(&pool_lock);
	output_unlock_in_parent();
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		lock_release(locks[i]);
}

static void forget_thread(struct registry_entry *entry)
{
	coroutines_orphan(thread_of_entry(entry));
}

/* It leaves the shadow stack and the cursor alone: a signal handler may have forked inside a hook.
 */
bool child_become(struct thread *thread, bool new_namespace)
{
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		lock_reset(locks[i]);
	lock_reset(&pool_lock);
	lock_reset(&scan_lock);
	lock_reset(&thread->lock);
	/* Until LTTng has restarted, an event would go to the parent's buffers. */
	STORE(process_started, false);
	flusher_after_fork();
	registry_reset(&thread->entry, forget_thread);
	process_reinit_after_fork();
	/* The hook of a muted call leaves no mark. */
	output_become_child(LOAD(thread->gate.busy) || config.light ? thread->packer.slot : NULL,
			    new_namespace);
	*thread->facts = child_facts;
	thread->ending_time = 0;
	thread->direct.checked = thread->direct.events;
	thread->direct.defers = true;
	thread->gate.encodings = 0;
	thread->sharing = SHARING_NONE;
	thread->guest = NULL;
	direct_forget(&thread->direct);
	deferred_forget_calls(&thread->deferred);
	gate_close(&thread->gate);
	debug_log("forked");
	return packed_init(&thread->packer);
}

/*
 * Here only what is safe in a signal handler may be called, so LTTng cannot register the child.
 * It still maps its parent's buffers, and packed events name their own process; direct events
 * would carry the parent's identity, so calls that only they would show count as dropped.
 */
static void become_raw_child(void *data)
{
	struct thread *thread = data;

	describe_child(thread);
	/* getppid() would tell for certain, but the child may have set a seccomp filter by now. */
	if (!child_become(thread, getpid() == 1)) {
		shield_set_owner(&gate_inert);
		return;
	}
	sessions_keep_packed_only();
	STORE(process_started, true);
	dump_process(process_facts(), EVENT_process_start);
	/* A collector must be able to name the child's functions when its parent is long gone. */
	if (output_is_spooled())
		modules_dump(true);
	lifecycle_begin_child(thread);
}

void child_notice_raw_fork(void)
{
	struct thread *thread = thread_of_gate(own_gate);

	shield_after_fork();
	if (thread)
		shielded(become_raw_child, thread);
	else
		own_gate = &gate_inert;
}
