/* SPDX-License-Identifier: MIT */
/*
 * The list of threads, and of ancestors that have ended, oldest first. Dumps and flushes walk it
 * under RCU while threads come and go. Call everything here when shielded.
 */
#pragma once

#include "lib/preload/thread.h"

#include <urcu/rculist.h>

extern struct lock registry_lock;

/* Visits creators before the threads that they created. VISIT may take the thread's lock. */
void registry_walk(void (*visit)(struct thread *thread, void *data), void *data);

/* Makes CREATOR stay for as long as THREAD does. */
void registry_set_creator(struct thread *thread, struct thread *creator);
/* Call these three with the registry lock held. */
void registry_add(struct thread *thread);
struct thread *registry_find(pthread_t handle);
void registry_note_ending(struct thread *thread);

/*
 * Hands each ending thread for which HAS_LEFT is true to FINISH, which must strip it, and then
 * lets it go.
 */
void registry_reap(bool (*has_left)(const struct thread *thread),
		   void (*finish)(struct thread *thread));
/* For a thread that was never added, because it could not be created. */
void registry_abandon(struct thread *thread);

/* In a forked child: hands every other thread to FORGET, and starts again with no thread. */
void registry_reset(struct thread *survivor, void (*forget)(struct thread *thread));
