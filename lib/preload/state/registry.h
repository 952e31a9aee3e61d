/* SPDX-License-Identifier: MIT */
/*
 * The list of threads, and of ancestors that have ended, oldest first. Dumps and flushes walk it
 * while threads come and go. Call everything here when shielded.
 */
#pragma once

#include "lib/preload/base/sync.h"

#include <pthread.h>
#include <urcu/list.h>

/* The registry's part of a thread's record. It is written under the registry lock. */
struct registry_entry {
	struct cds_list_head link, queue_link;
	struct registry_entry *creator;
	uint32_t references; /* itself while it exists, and each thread that it created */
	uint32_t generation;
	pthread_t handle;
	bool ending; /* its destructors have begun */
};

#define REGISTRY_ENTRY_INIT     \
	{                       \
		.references = 1 \
	}

extern struct lock registry_lock;

/* Visits creators before the threads that they created. VISIT may take the thread's lock. */
void registry_walk(void (*visit)(struct registry_entry *entry, void *data), void *data);

/* Makes CREATOR stay for as long as ENTRY does. */
void registry_set_creator(struct registry_entry *entry, struct registry_entry *creator);
/* Call these three with the registry lock held. The first is for the calling thread's entry. */
void registry_add(struct registry_entry *entry);
struct registry_entry *registry_find(pthread_t handle);
void registry_note_ending(struct registry_entry *entry);

/*
 * Offers each ending thread to FINISH, which returns false if the thread is still there. DESTROY
 * gets the entries that nothing refers to any more, and that no walker can be looking at.
 */
void registry_reap(bool (*finish)(struct registry_entry *entry),
		   void (*destroy)(struct registry_entry *entry));
/* For a thread that was never added, because it could not be created. */
void registry_abandon(struct registry_entry *entry);

/* In a forked child: hands every other thread to FORGET, and starts again with no thread. */
void registry_reset(struct registry_entry *survivor, void (*forget)(struct registry_entry *entry));
