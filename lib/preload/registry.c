/* SPDX-License-Identifier: MIT */
/* The thread registry, and when a record may be freed. */
#include "lib/preload/registry.h"

#include <urcu/urcu-bp.h>

/* One grace period serves this many records: it interrupts every running thread. */
#define RETIRE_BATCH 16
/* A chain in which each thread starts the next and ends keeps at most twice this many. */
#define ANCESTORS_KEPT 1024

#ifdef __SANITIZE_THREAD__
/*
 * ThreadSanitizer cannot see inside liburcu, so tell it what RCU guarantees. That takes an address
 * with no other use: a release store to it would make the sanitizer forget the readers.
 */
#include <sanitizer/tsan_interface.h>
static char grace_period;
#define READER_DONE() __tsan_release(&grace_period)
#define READERS_ARE_DONE() __tsan_acquire(&grace_period)
#else
#define READER_DONE() ((void) 0)
#define READERS_ARE_DONE() ((void) 0)
#endif

struct lock registry_lock;
static CDS_LIST_HEAD(threads);
/* A record is on at most one of these, by its queue_link. */
static CDS_LIST_HEAD(ending);
static CDS_LIST_HEAD(retired);
static size_t retired_count;

void registry_walk(void (*visit)(struct thread *thread, void *data), void *data)
{
	urcu_bp_read_lock();
	/* Pairs with the releases in registry_add() and unlink_thread(). */
	for (struct cds_list_head *at = LOAD_ACQUIRE(threads.next); at != &threads;
	     at = LOAD_ACQUIRE(at->next))
		visit(cds_list_entry(at, struct thread, link), data);
	READER_DONE();
	urcu_bp_read_unlock();
}

void registry_add(struct thread *thread)
{
	thread->link.next = &threads;
	thread->link.prev = threads.prev;
	STORE_RELEASE(threads.prev->next, &thread->link);
	threads.prev = &thread->link;
}

static void unlink_thread(struct thread *thread)
{
	thread->link.next->prev = thread->link.prev;
	STORE_RELEASE(thread->link.prev->next, thread->link.next);
	cds_list_add(&thread->queue_link, &retired);
	retired_count++;
}

static void put(struct thread *thread)
{
	for (; thread && --thread->references == 0; thread = thread->creator)
		unlink_thread(thread);
}

static void cut_old_ancestors(struct thread *thread)
{
	for (int i = 0; thread && i < ANCESTORS_KEPT; i++)
		thread = thread->creator;
	if (thread) {
		put(thread->creator);
		thread->creator = NULL;
	}
}

void registry_set_creator(struct thread *thread, struct thread *creator)
{
	lock_acquire(&registry_lock);
	creator->references++;
	thread->creator = creator;
	thread->generation = creator->generation + 1;
	if (thread->generation % ANCESTORS_KEPT == 0)
		cut_old_ancestors(thread);
	lock_release(&registry_lock);
}

struct thread *registry_find(pthread_t handle)
{
	struct thread *thread;

	cds_list_for_each_entry_reverse (thread, &threads, link)
		if (!thread->ending && pthread_equal(thread->handle, handle))
			return thread;
	return NULL;
}

void registry_note_ending(struct thread *thread)
{
	if (!thread->ending)
		cds_list_add_tail(&thread->queue_link, &ending);
	thread->ending = true;
}

/* Drops the lock while it waits, so that no new thread waits for a walker. */
static void unlock_and_free_retired(void)
{
	struct thread *thread, *next;
	CDS_LIST_HEAD(batch);

	if (retired_count >= RETIRE_BATCH) {
		cds_list_splice(&retired, &batch);
		CDS_INIT_LIST_HEAD(&retired);
		retired_count = 0;
	}
	lock_release(&registry_lock);
	if (cds_list_empty(&batch))
		return;
	urcu_bp_synchronize_rcu();
	READERS_ARE_DONE();
	cds_list_for_each_entry_safe (thread, next, &batch, queue_link)
		thread_destroy(thread);
}

void registry_reap(bool (*has_left)(const struct thread *thread),
		   void (*finish)(struct thread *thread))
{
	struct thread *thread, *next;

	lock_acquire(&registry_lock);
	cds_list_for_each_entry_safe (thread, next, &ending, queue_link) {
		if (!has_left(thread))
			continue;
		cds_list_del(&thread->queue_link);
		finish(thread);
		put(thread);
	}
	unlock_and_free_retired();
}

void registry_abandon(struct thread *thread)
{
	lock_acquire(&registry_lock);
	put(thread->creator);
	lock_release(&registry_lock);
	thread_destroy(thread);
}

void registry_reset(struct thread *survivor, void (*forget)(struct thread *thread))
{
	struct thread *thread;

	cds_list_for_each_entry (thread, &threads, link)
		if (thread != survivor)
			forget(thread);
	cds_list_for_each_entry (thread, &retired, queue_link)
		forget(thread);
	CDS_INIT_LIST_HEAD(&threads);
	CDS_INIT_LIST_HEAD(&ending);
	CDS_INIT_LIST_HEAD(&retired);
	retired_count = 0;
	survivor->creator = NULL;
	survivor->references = 1;
	survivor->generation = 0;
	survivor->ending = false;
}
