/* SPDX-License-Identifier: MIT */
/* Drops what stayed behind in the parent. */
#include "lib/preload/process/child.h"

#include "lib/preload/base/pool.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/session/flusher.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/state/process.h"
#include "lib/preload/state/spool.h"
#include "lib/preload/threads/coroutines.h"
#include "lib/preload/threads/lifecycle.h"

/* In the order in which they are taken. */
static struct lock *const locks[] = { &module_lock, &registry_lock, &coroutine_lock, &spool_lock,
				      &pool_lock };

/* The forking thread as its child's creator. The locks serialise its use. */
static struct thread_facts child_facts;

void child_expect(const struct thread *thread)
{
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++) {
		lock_acquire(locks[i]);
		/* A walker may wait for a thread that needs the later locks. */
		if (locks[i] == &coroutine_lock)
			registry_before_fork();
	}
	lifecycle_describe_creation(&child_facts, thread);
}

void child_resume_parent(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		lock_release(locks[i]);
	registry_after_fork(false);
}

static void forget_thread(struct registry_entry *entry)
{
	coroutines_orphan(thread_of_entry(entry));
	spool_unmap(thread_of_entry(entry)->slot);
}

/* It leaves the shadow stack and the cursor alone: a signal handler may have forked inside a hook.
 */
void child_become(void *data)
{
	struct thread *thread = data;

	for (size_t i = 0; i < ARRAY_SIZE(locks); i++)
		lock_reset(locks[i]);
	lock_reset(&scan_lock);
	lock_reset(&thread->lock);
	/* Until the output has restarted, an event would go to the parent's buffers. */
	STORE(process_started, false);
	flusher_after_fork();
	registry_reset(&thread->entry, forget_thread);
	process_reinit_after_fork();
	modules_after_fork();
	spool_take_over(thread->slot);
	*thread_facts(thread) = child_facts;
	thread->packer.next_batch = 0;
	thread->direct.checked = thread->direct.events;
	thread->direct.defers = true;
	thread->gate.encodings = 0;
	thread->sharing = SHARING_NONE;
	direct_forget(&thread->direct);
	gate_close(&thread->gate);
	debug_log("forked");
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
	child_become(thread);
	sessions_keep_packed_only();
	STORE(process_started, true);
	dump_process(process_facts(), EVENT_process_start);
	lifecycle_begin(thread);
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
