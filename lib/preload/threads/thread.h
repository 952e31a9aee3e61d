/* SPDX-License-Identifier: MIT */
/*
 * A thread's record, which is made of the parts that other modules own. docs/concurrency.md says
 * who may touch what, and when.
 */
#pragma once

#include "lib/format/events.h"
#include "lib/preload/encode/packed.h"
#include "lib/preload/output/direct.h"
#include "lib/preload/state/deferred.h"
#include "lib/preload/state/registry.h"
#include "lib/preload/state/shield.h"

enum sharing {
	SHARING_NONE,
	SHARING_VFORK, /* a child runs on this thread's memory while the thread sleeps */
	SHARING_CLONE, /* a thread without TLS of its own runs beside it */
};

struct thread {
	/* What the hooks use comes first. */
	struct gate gate;
	struct deferred deferred;
	struct packer packer;
	struct shadow shadow;
	struct direct direct;
	struct registry_entry entry;

	/* Only the thread writes these three. */
	enum sharing sharing;
	struct thread *guest;   /* the record of its vfork child */
	void *own_signal_stack; /* the one that we gave it; or NULL */

	/* Written under the lock. */
	struct lock lock;
	uint32_t last_dump;   /* the number of the last state dump that has its stack */
	bool gone;            /* nothing is left but its facts */
	uint64_t ending_time; /* when its destructors began; or 0 */
	struct thread_facts *facts;
	void *extension; /* the companion library's storage, or NULL */
};

/* NULL for the two gates that belong to no thread. */
static inline struct thread *thread_of_gate(struct gate *gate)
{
	return gate_has_thread(gate) ? CONTAINER_OF(gate, struct thread, gate) : NULL;
}

static inline struct thread *thread_of_entry(struct registry_entry *entry)
{
	return entry ? CONTAINER_OF(entry, struct thread, entry) : NULL;
}

/* Inside the shield: the record in the caller's TLS, or NULL. A vfork child gets its parent's. */
static inline struct thread *thread_in_shield(void)
{
	return thread_of_gate(shield_owner());
}

/* The rest must be shielded. */

/* NULL if there is no memory. */
struct thread *thread_create(void);
/* Frees all but the record and its facts. Call with its lock held. */
void thread_strip(struct thread *thread);
void thread_destroy(struct thread *thread);

/* Stores the innermost frames that the filters let through, outermost first. */
uint32_t thread_backtrace(const struct thread *thread, uint64_t frames[FACTS_FRAMES_MAX]);
/* Emits thread_start or statedump_thread. */
void thread_announce(const struct thread *thread, enum event_id id);
/* Emits its stack. Its gate must be closed, or else the caller is the thread. */
void thread_announce_stack(const struct thread *thread);

/* A state dump of the stacks begins: every thread that exists now owes it its own. */
void threads_begin_dump(void);
/* With its lock held and its gate closed: sends its calls and its stack, if it owes them. */
void thread_dump_if_due(struct thread *thread);
/* For a new thread, which owes nothing to the dumps that began before it. */
void thread_skip_past_dumps(struct thread *thread);

/* Visits each thread of the registry, creators first, with that thread's lock held. */
void threads_walk(void (*visit)(struct thread *thread, void *data), void *data);

#define ANY_THREAD 0
/* Sends the calls of the threads that have this tid. Call it with no thread's lock held. */
void threads_flush(int32_t tid);
