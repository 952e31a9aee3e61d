/* SPDX-License-Identifier: MIT */
/*
 * The tracer in the process: all that the other layers know of lttng-ust. lttng/ implements this
 * and direct.h; bare/ does so for the build that has only the spool. Unless it says otherwise, call
 * it when shielded.
 */
#pragma once

#include "lib/format/events.h"
#include "lib/preload/base/base.h"

/* What is wanted of the process. */
struct demand {
	uint32_t events;    /* grows with each event that a running session enables; 0 for none */
	uint32_t encodings; /* of enum encoding */
};

enum occasion {
	PROCESS_STARTED,
	DUMP_REQUESTED,
	DEMAND_CHANGED,
};

struct demand tracer_demand(void);
/* Whether a session records the event. Safe anywhere. */
bool tracer_wants(enum event_id id);
void tracer_emit(enum event_id id, const void *fields);
/* The running sessions now know the process and its threads, and may be given calls. */
void tracer_admit_sessions(void);

/* In the order of start-up. REVIEW is called on any thread, shielded or not, at each occasion. */
void tracer_init(void (*review)(enum occasion occasion));
void tracer_before_providers(void);
void tracer_start(void);

/* Before the constructors of each library, even if this one is not initialised. Not shielded. */
void tracer_note_loading(void);
void tracer_note_modules_changed(void);
/* On a new thread, before its first event. */
void tracer_note_thread(void);
/* Whether a thread that is about to start at ROUTINE is the tracer's own. Not shielded. */
bool tracer_claims_thread(uintptr_t routine);
/* No less than its thread-local data, which glibc takes out of each thread's stack. */
size_t tracer_stack_share(void);

/*
 * Around a fork, in this order, and with one of the last two. The first is called with no lock
 * held, and the others with signals blocked.
 */
void tracer_expect_fork(void);
void tracer_before_fork(void);
void tracer_after_fork_in_parent(void);
void tracer_after_fork_in_child(bool had_threads);
