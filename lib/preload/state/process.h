/* SPDX-License-Identifier: MIT */
/*
 * The facts of the process, and how far the library has come in its start, which has two stages.
 * Once it is initialised, it keeps its registry. Once it has started, it can also emit events.
 */
#pragma once

#include "lib/preload/base/arch.h"
#include "lib/preload/state/facts.h"

/* The kernel clears this page in a forked child, however the child was forked. */
struct fork_canary {
	_Alignas(LARGEST_PAGE_SIZE) uint32_t mode_mask;
};

extern HIDDEN struct fork_canary fork_canary;

extern HIDDEN bool process_initialised, process_started;

/* All ones, but 0 where the threads' records are still those of the parent process. */
static inline uint32_t process_mode_mask(void)
{
	return LOAD(fork_canary.mode_mask);
}

static inline bool process_is_initialised(void)
{
	return LOAD_ACQUIRE(process_initialised);
}

static inline bool process_has_started(void)
{
	return LOAD_ACQUIRE(process_started);
}

/* These two must be shielded. FLAGS are of enum process_flag. */
void process_init(uint32_t flags);
void process_reinit_after_fork(void);

const struct process_facts *process_facts(void);
/* In a child of fork or vfork: its `birth`. */
uint64_t process_birth_of_child(void);

/* From the first to the last slot of the executable's imports whose calls are traced. */
struct range process_import_slots(void);
/* Only before any of the executable's code runs. */
void process_add_import_slot(uintptr_t slot);

/* Safe anywhere. */
void process_add_dropped(void);

static inline void process_count_dropped(bool dropped)
{
	if (unlikely(dropped))
		process_add_dropped();
}

/* The calls that were counted since this was last asked. */
uint64_t process_take_dropped(void);
/* Keeps that count where a collector finds it after any death; with NULL, in our own memory. */
void process_count_dropped_in(uint64_t *counter);
