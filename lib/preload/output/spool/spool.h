/* SPDX-License-Identifier: MIT */
/* The output through the spool, to the collector of `record`. Call it when shielded. */
#pragma once

#include "lib/format/spool.h"
#include "lib/preload/base/sync.h"

/* A fork takes it, so that the child finds the list of its parent's mappings whole. */
extern struct lock spool_lock;

/* False if there is no collector, or no room. */
bool spool_join(const char *path);
/*
 * In a forked child: lets go of the parent's extents, and claims one. IN_USE, unless NULL, is a
 * slot that an interrupted hook may still write to. FOREIGN says that the child is in a new pid
 * namespace.
 */
void spool_rejoin(const struct spool_slot *in_use, bool foreign);
/* Whether the collector still takes this process's events. Safe anywhere. */
bool spool_is_open(void);

/* Sets the event's time. False if it was dropped. */
bool spool_emit(enum event_id id, void *fields);

/* NULL in a child that has no extent of its own. Safe anywhere. */
struct spool_fault *spool_fault(void);

/* NULL if there is no room. */
struct spool_slot *spool_acquire_slot(void);
/* False if the slot is not one of the spool's. */
bool spool_release_slot(struct spool_slot *slot);
/* The collector is to look at this many tallies in each slot. Safe anywhere. */
void spool_note_tallies(uint32_t used);
