/* SPDX-License-Identifier: MIT */
/*
 * Locks and sleeps, straight on the futex: the program, or a library beside us, may have replaced
 * the pthread functions. docs/concurrency.md has the lock order. Take a lock only when shielded.
 */
#pragma once

#include "lib/preload/base/debug.h"

/* A lock may be taken only while all that are held are of a lower rank. */
enum lock_rank {
	RANK_NONE, /* of the waits library's, which a debug build does not check */
	RANK_SCAN,
	RANK_REVIEW,
	RANK_MODULES,
	RANK_REGISTRY,
	RANK_COROUTINES,
	RANK_THREAD,
	RANK_OUTPUT,
	RANK_SPOOL,
	RANK_POOL,
};

struct lock {
	uint32_t state;
	enum lock_rank rank;
};

void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);
/* In a forked child: frees the lock, whoever held it in the parent. */
void lock_reset(struct lock *lock);

/* For assertions: a debug build knows only the ranks of the caller's locks. */
static inline bool lock_is_held(const struct lock *lock)
{
	return LOAD(lock->state) && debug_state.held_ranks >> lock->rank & 1;
}

/* Sleeps while *WORD equals VALUE, until woken. It may return early. */
void futex_wait(uint32_t *word, uint32_t value);
void futex_wake(uint32_t *word);
/* Not a cancellation point. */
void sleep_ns(uint64_t ns);

/*
 * As if every other thread ran a full barrier now. This is the heavy side of a pair whose light
 * side, in the hooks, is only signal_fence().
 */
void barrier_all_threads(void);
/* Without this, the barrier is a sleep that outlasts any store. It is quick with one thread. */
void barrier_init(void);

/* Of this process. The main thread exists until the last one has exited. */
bool thread_exists(int32_t tid);
int32_t current_tid(void);
