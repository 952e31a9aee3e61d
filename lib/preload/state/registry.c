/* SPDX-License-Identifier: MIT */
/* The thread registry, and when a record may be freed. */
#include "lib/preload/state/registry.h"

/* A chain in which each thread starts the next and ends keeps at most twice this many. */
#define ANCESTORS_KEPT 1024

struct lock registry_lock = { .rank = RANK_REGISTRY };
static CDS_LIST_HEAD(threads);
/* A record is on at most one of these, by its queue_link. */
static CDS_LIST_HEAD(ending);
static CDS_LIST_HEAD(retired);
/* A record that has left the list is freed only at a moment when nobody walks the list. */
static uint32_t walkers;

void registry_walk(void (*visit)(struct registry_entry *entry, void *data), void *data)
{
	FETCH_ADD(walkers, 1);
	/* Pairs with the releases in registry_add() and retire(). */
	for (struct cds_list_head *at = LOAD_ACQUIRE(threads.next); at != &threads;
	     at = LOAD_ACQUIRE(at->next))
		visit(cds_list_entry(at, struct registry_entry, link), data);
	FETCH_ADD(walkers, -1);
}

void registry_add(struct registry_entry *entry)
{
	ASSERT(lock_is_held(&registry_lock));
	entry->handle = pthread_self();
	entry->link.next = &threads;
	entry->link.prev = threads.prev;
	STORE_RELEASE(threads.prev->next, &entry->link);
	threads.prev = &entry->link;
}

static void retire(struct registry_entry *entry)
{
	entry->link.next->prev = entry->link.prev;
	STORE_RELEASE(entry->link.prev->next, entry->link.next);
	cds_list_add(&entry->queue_link, &retired);
}

static void put(struct registry_entry *entry)
{
	for (; entry && --entry->references == 0; entry = entry->creator)
		retire(entry);
}

static void cut_old_ancestors(struct registry_entry *entry)
{
	for (int i = 0; entry && i < ANCESTORS_KEPT; i++)
		entry = entry->creator;
	if (entry) {
		put(entry->creator);
		entry->creator = NULL;
	}
}

void registry_set_creator(struct registry_entry *entry, struct registry_entry *creator)
{
	lock_acquire(&registry_lock);
	creator->references++;
	entry->creator = creator;
	entry->generation = creator->generation + 1;
	if (entry->generation % ANCESTORS_KEPT == 0)
		cut_old_ancestors(entry);
	lock_release(&registry_lock);
}

struct registry_entry *registry_find(pthread_t handle)
{
	struct registry_entry *entry;

	cds_list_for_each_entry_reverse (entry, &threads, link)
		if (!entry->ending && pthread_equal(entry->handle, handle))
			return entry;
	return NULL;
}

void registry_note_ending(struct registry_entry *entry)
{
	if (!entry->ending)
		cds_list_add_tail(&entry->queue_link, &ending);
	entry->ending = true;
}

static void free_retired(void (*destroy)(struct registry_entry *entry))
{
	struct registry_entry *entry, *next;

	/*
	 * An addition, not a load: a walker that counts itself after it then sees the list as it is
	 * now, and one that has left before it has done with the records.
	 */
	if (cds_list_empty(&retired) || FETCH_ADD(walkers, 0) > 0)
		return;
	cds_list_for_each_entry_safe (entry, next, &retired, queue_link)
		destroy(entry);
	CDS_INIT_LIST_HEAD(&retired);
}

void registry_reap(bool (*finish)(struct registry_entry *entry),
		   void (*destroy)(struct registry_entry *entry))
{
	struct registry_entry *entry, *next;

	lock_acquire(&registry_lock);
	cds_list_for_each_entry_safe (entry, next, &ending, queue_link) {
		if (!finish(entry))
			continue;
		cds_list_del(&entry->queue_link);
		put(entry);
	}
	free_retired(destroy);
	lock_release(&registry_lock);
}

void registry_abandon(struct registry_entry *entry)
{
	lock_acquire(&registry_lock);
	put(entry->creator);
	lock_release(&registry_lock);
}

void registry_reset(struct registry_entry *survivor, void (*forget)(struct registry_entry *entry))
{
	struct registry_entry *entry;

	cds_list_for_each_entry (entry, &threads, link)
		if (entry != survivor)
			forget(entry);
	CDS_INIT_LIST_HEAD(&threads);
	CDS_INIT_LIST_HEAD(&ending);
	CDS_INIT_LIST_HEAD(&retired);
	walkers = 0;
	survivor->creator = NULL;
	survivor->references = 1;
	survivor->generation = 0;
	survivor->ending = false;
}
