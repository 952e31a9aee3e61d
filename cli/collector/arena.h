/* SPDX-License-Identifier: MIT */
/* The spool's file, as the collector owns it. lib/format/spool.h has its layout. */
#pragma once

#include "cli/util/error.h"
#include "lib/format/spool.h"

/* For memory that a traced process may write at any moment. */
#define SHARED_LOAD(field) __atomic_load_n(&(field), __ATOMIC_SEQ_CST)
#define SHARED_STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_SEQ_CST)
#define SHARED_TAKE(field) \
	(SHARED_LOAD(field) ? __atomic_exchange_n(&(field), 0, __ATOMIC_SEQ_CST) : 0)

struct arena {
	int fd;
	uint32_t extent_count;
	uint32_t *bell;
	struct spool_control *control;
	/* Programs that gave up waiting for the spool. The door adds, and the intake takes away. */
	uint32_t missed_callers;
};

bool arena_init(struct arena *arena, bool lossy, GError **error);

/* NULL if there is no memory. */
uint8_t *arena_map(const struct arena *arena, uint32_t index);
/* Unmaps and clears the extent, and lets another process claim it. */
void arena_release(const struct arena *arena, uint32_t index, uint8_t *memory);

/* Any thread may call the rest. */

void arena_ring(const struct arena *arena);
/* Until the bell rings, unless it has rung since the last call. */
void arena_sleep(const struct arena *arena, int limit_ms);
void arena_beat(const struct arena *arena);
void arena_close(const struct arena *arena);
/* Wakes the threads, of any process, that sleep on a word of the spool. */
void arena_wake(uint32_t *word);
