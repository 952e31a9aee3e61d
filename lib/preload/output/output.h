/* SPDX-License-Identifier: MIT */
/*
 * The way out of the process for events: the spool under `record`, else the tracer in the process
 * (tracer.h). Unless it says otherwise, call it when shielded.
 */
#pragma once

#include "lib/format/spool.h"
#include "lib/preload/output/tracer.h"

/* Once, before all else: picks the way. */
void output_init(bool may_spool);
/* Whether a collector looks after the process: its idle threads, their ends, and its own. */
bool output_is_spooled(void);
/* Whether that collector wants no more. Both are safe anywhere. */
bool output_is_closed(void);
struct demand output_demand(void);

/* Whether anybody records the event. Safe anywhere. */
bool output_wants(enum event_id id);
/* FIELDS is the structure of the event's class; this sets its time. False if it went nowhere. */
bool output_emit(enum event_id id, void *fields);

#define E(name, class) typedef struct class##_fields fields_of_##name;
THREADLINE_EVENTS(E)
#undef E

/* EMIT(statedump_end, .pid = 7) */
#define EMIT(name, ...) output_emit(EVENT_##name, &(fields_of_##name){ __VA_ARGS__ })

/* A place for a thread's batch, where the collector can see it if there is one; or NULL. */
struct spool_slot *output_acquire_slot(void);
void output_release_slot(struct spool_slot *slot);

/* Takes a number for a muted function, unless all are gone. These two are safe anywhere. */
bool output_claim_tally(uint32_t *number);
uint32_t output_tallies_used(void);

/* Around a fork, between the coroutine lock and the pool lock. */
void output_lock_for_fork(void);
void output_unlock_in_parent(void);
/*
 * In a child, which then needs a new slot. IN_USE, unless NULL, is the old one, which an
 * interrupted hook may still write to. NEW_NAMESPACE says that the child's pids are not its
 * parent's.
 */
void output_become_child(struct spool_slot *in_use, bool new_namespace);
