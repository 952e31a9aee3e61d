/* SPDX-License-Identifier: MIT */
/*
 * Locks and sleeps, straight on the futex: the program, or a library beside us, may have replaced
 * the pthread functions. docs/concurrency.md has the lock order. Take a lock only when shielded.
 */
#pragma once

#include "lib/preload/base.h"

#include <time.h>

struct lock {
	uint32_t state;
};

void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

/* Sleeps while *WORD equals VALUE, until woken. It may return early. */
void futex_wait(uint32_t *word, uint32_t value);
void futex_wake(uint32_t *word);
void futex_wake_all(uint32_t *word);
struct timespec futex_deadline(uint64_t ns);
/* False once the deadline has passed. */
bool futex_wait_until(uint32_t *word, uint32_t value, const struct timespec *deadline);
/* Not a cancellation point. */
void sleep_ns(uint64_t ns);

/*
 * As if every other thread ran a full barrier now. This is the heavy side of a pair whose light
 * side, in the hooks, is only signal_fence().
 */
void barrier_all_threads(void);

int32_t current_tid(void);
