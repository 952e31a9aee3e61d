/* SPDX-License-Identifier: MIT */
/*
 * Damaged input can make libbabeltrace2 abort, or allocate without end. So each call that parses
 * is a numbered step. When the parsing process dies, the next one repeats the same steps, but
 * fails the fatal one without running it: a crash becomes an ordinary error.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Each restart reads again from the beginning, so their number bounds the time spent. */
#define GUARD_MAX_RESTARTS 32

/* In memory that the reader shares with its parsing processes, which run one at a time. */
struct guard {
	/* Written by the parsing process. */
	volatile uint64_t step;
	volatile bool in_step;
	char scratch[PATH_MAX]; /* a temporary directory for the reader to remove, or "" */

	/* Written by the reader, between two parsing processes. */
	uint64_t fatal_steps[GUARD_MAX_RESTARTS];
	unsigned int restarts;
	uint64_t records_received;
};

/* From now on, this process ends itself if one step takes too much time or memory. */
void guard_watch(struct guard *guard);
/* False if this step must fail without being run. Otherwise call guard_leave() after it. */
bool guard_enter(void);
void guard_leave(void);
/* The temporary directory, created on first use; NULL if that fails. */
const char *guard_scratch(void);
/* Ends this process when the reader is gone, perhaps without having cleaned up. */
__attribute__((noreturn)) void guard_abandon(void);
