/* SPDX-License-Identifier: MIT */
/* A thread's life in the registry, from its first sight to its end event. */
#pragma once

#include "lib/preload/process.h"
#include "lib/preload/thread.h"

struct thread *lifecycle_resolve(void);

/* The caller's record, made if need be. NULL inside the library, and where there can be none. */
static inline struct thread *lifecycle_current(void)
{
	struct thread *thread = self;

	if (likely(thread->slot && !thread->sharing && process_mode_mask()))
		return thread;
	return lifecycle_resolve();
}

/*
 * The same, for the few callers that may initialise the library. Most interposers must not: a
 * sanitizer or an allocator may reach them while it sets itself up.
 */
struct thread *lifecycle_first(void);

/* The rest must be shielded. */

void lifecycle_init(void);
/* Fills in who creates a thread, from where, and when. CREATOR is the caller's record, or NULL. */
void lifecycle_describe_creation(struct thread_facts *facts, const struct thread *creator);
/* THREAD is the caller's new record: lists it, and announces it. */
void lifecycle_begin(struct thread *thread);
/* Sends the last calls and the end of every thread that has left. */
void lifecycle_reap(void);

/* Where the stack of the calling thread lies, if the thread library allocated SIZE for it. */
struct range lifecycle_stack_extent(size_t size);
