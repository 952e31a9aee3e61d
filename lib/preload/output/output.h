/* SPDX-License-Identifier: MIT */
/*
 * The way out of the process: all that the layers above know of where events go. The folders below
 * this one implement it, and direct.h. Unless it says otherwise, call it when shielded.
 */
#pragma once

#include "lib/format/events.h"
#include "lib/preload/base/base.h"

/* Whether anybody records the event. Safe anywhere. */
bool output_wants(enum event_id id);
/* FIELDS is the structure of the event's class. Does nothing if nobody records the event. */
void output_emit(enum event_id id, const void *fields);

#define E(name, class) typedef struct class##_fields fields_of_##name;
THREADLINE_EVENTS(E)
#undef E

/* EMIT(dropped, .pid = 7, .calls = 1) */
#define EMIT(name, ...) output_emit(EVENT_##name, &(const fields_of_##name){ __VA_ARGS__ })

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

struct demand output_demand(void);
/* The running sessions now know the process and its threads, and may be given calls. */
void output_admit_sessions(void);

/* In the order of start-up. REVIEW is called on any thread, shielded or not, at each occasion. */
void output_init(void (*review)(enum occasion occasion));
void output_before_providers(void);
void output_start(void);

/* Before the constructors of each library, even if this one is not initialised. Not shielded. */
void output_note_loading(void);
void output_note_modules_changed(void);
/* On a new thread, before its first event. */
void output_note_thread(void);
/* Whether a thread that is about to start at ROUTINE is the output's own. Not shielded. */
bool output_claims_thread(uintptr_t routine);

/*
 * Around a fork, with signals blocked. The first comes before any lock of the library is taken. One
 * of the last two follows the second, which runs before the library's locks for the fork.
 */
void output_expect_fork(void);
void output_before_fork(void);
void output_after_fork_in_parent(void);
void output_after_fork_in_child(bool had_threads);
