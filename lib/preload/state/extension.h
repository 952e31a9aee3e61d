/* SPDX-License-Identifier: MIT */
/*
 * The private interface between this library and its companion, libthreadline-waits.so. They are
 * built and installed together; the number in the exported name changes with anything in this file,
 * so that a mismatched pair fails to load.
 */
#pragma once

#include "lib/format/spool.h"
#include "lib/preload/base/base.h"
#include "lib/preload/state/facts.h"

#define EXTENSION_STORAGE_SIZE 128

enum extension_report {
	REPORT_CHANGES, /* several times a second, while a session runs */
	REPORT_ALL,     /* in a state dump, and before the process ends or execs */
};

/* What the companion provides. Each is called shielded. */
struct extension_hooks {
	/* The caller's innermost frames on the machine stack, outermost first. */
	uint32_t (*unwind)(uint64_t *frames, uint32_t capacity);
	/* With no lock of a thread or of the registry held. */
	void (*report)(enum extension_report what);
	/* On the thread itself, as its destructors begin. */
	void (*thread_ending)(const struct thread_facts *facts, uint64_t end_time);
};

/* What the companion may use. All but attach() work before any constructor has run. */
struct extension_services {
	/* Also keeps the destructors of the object that holds HOOKS from running; see exit.c. */
	void (*attach)(const struct extension_hooks *hooks);
	/* The calling thread. NULL inside the shield, on a helper, and where it has no record. */
	const struct thread_facts *(*caller)(void);
	void (*shielded)(void (*work)(void *), void *argument);
	uint64_t (*clock_ns)(void);
	bool (*wants)(enum event_id id);

	/* The rest must be shielded. */

	/* The caller's innermost calls, outermost first; unwound if it is in no traced function. */
	uint32_t (*backtrace)(uint64_t *frames, uint32_t capacity);
	/* The caller's own EXTENSION_STORAGE_SIZE bytes, cleared at first; or NULL. */
	void *(*storage)(void);
	/* Visits the threads that have asked for theirs. */
	void (*walk_storage)(void (*visit)(int32_t tid, const void *storage, void *data),
			     void *data);
	bool (*emit)(enum event_id id, void *fields);
	/*
	 * Under a collector, nobody calls report() for REPORT_CHANGES. A waiter instead keeps its
	 * threadline:wait_pending in this place, which is the caller's; NULL without a collector.
	 */
	struct spool_wait *(*wait_board)(void);
	void *(*alloc)(size_t size);
	void (*free)(void *block, size_t size);
};

extern EXPORT const struct extension_services threadline_private_2;

/* For this library. They must be shielded, and do nothing without a companion. */

void extension_attach(const struct extension_hooks *hooks, struct range extent);
bool extension_holds(uintptr_t address);
uint32_t extension_unwind(uint64_t *frames, uint32_t capacity);
void extension_report(enum extension_report what);
void extension_thread_ending(const struct thread_facts *facts, uint64_t end_time);
