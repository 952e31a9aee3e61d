/* SPDX-License-Identifier: MIT */
/*
 * The process, and the library's start in two stages. It is initialised by whatever reaches it
 * first, usually LTTng's constructor creating a thread; from then on it keeps its registry. It has
 * started once its own constructor has run and its tracepoints work.
 */
#pragma once

#include "lib/format/facts.h"
#include "lib/preload/base.h"
#include "lib/preload/turnstile.h"

#ifdef __aarch64__
#define LARGEST_PAGE_SIZE 65536
#else
#define LARGEST_PAGE_SIZE 4096
#endif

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

/* These two must be shielded. */
void process_init(void);
void process_reinit_after_fork(void);
/* A hook for FUNCTION comes before the constructor. False if the call must be ignored. */
bool process_start_early(uintptr_t function);

const struct process_facts *process_facts(void);
bool process_is_lttng_code(uintptr_t address);

/* Safe anywhere. */
void process_add_dropped(void);

static inline void process_count_dropped(bool dropped)
{
	if (unlikely(dropped))
		process_add_dropped();
}

/* A thread's batch is out of the recorder's sight, as after a change of user, until a flush. */
void process_note_unspooled(void);
/* True if the spool file now holds nothing that the recorder needs. */
bool process_note_flushed(void);
/* Around a threadline:* tracepoint; see emit.h. */
struct turnstile *process_begin_event(void);
void process_end_event(struct turnstile *turn);
/* Tells the sessions what was counted since the last time. Shielded. */
void process_report_dropped(void);
