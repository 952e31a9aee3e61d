/* SPDX-License-Identifier: MIT */
/*
 * Damaged input can make libbabeltrace2 abort, or allocate without end. So each call that parses
 * is a numbered step. When the parsing process dies, the next one repeats the same steps, but
 * fails the fatal one without running it: a crash becomes an ordinary error.
 */
#pragma once

#include <glib.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Each restart reads again from the beginning, so their number bounds the time spent. */
#define GUARD_MAX_RESTARTS 32
#define GUARD_STALL_SECONDS 30

/* In memory that the reader shares with its parsing processes, which run one at a time. */
struct guard {
	/* Written by the parsing process. */
	volatile uint64_t step;
	volatile bool in_step;
	volatile uint64_t ticks; /* grows while it uses the CPU */
	char scratch[PATH_MAX];  /* a temporary directory for the reader to remove, or "" */

	/* Written by the reader, between two parsing processes. */
	uint64_t fatal_steps[GUARD_MAX_RESTARTS];
	unsigned int restarts;
	uint64_t records_received;
};

/*
 * From now on, this process ends itself if one step takes too much time or memory, or soon after
 * READER, its parent, has ended.
 */
void guard_watch(struct guard *guard, pid_t reader);
/*
 * For the reader: waits until FD can be read. False if the parsing process has used no CPU for
 * GUARD_STALL_SECONDS, as when a file system does not answer.
 */
bool guard_wait(const struct guard *guard, int fd);
#define GUARD_STALLED                             \
	"nothing could be read for " G_STRINGIFY( \
		GUARD_STALL_SECONDS) " s; does its file system answer?"
/* False if this step must fail without being run. Otherwise call guard_leave() after it. */
bool guard_enter(void);
void guard_leave(void);
/* The temporary directory, created on first use; NULL if that fails. */
const char *guard_scratch(void);
/* Ends this process when the reader is gone, perhaps without having cleaned up. */
__attribute__((noreturn)) void guard_abandon(void);
