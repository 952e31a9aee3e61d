/* SPDX-License-Identifier: MIT */
/* Locks, sleeps and the process-wide barrier. */
#include "lib/preload/sync.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	FREE,
	HELD,
	CONTENDED
};

#define NS_PER_S UINT64_C(1000000000)
/* Far longer than any processor keeps a store to itself. */
#define STORE_DRAIN_NS 1000000

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t) (ns / NS_PER_S), (long) (ns % NS_PER_S) };
}

void futex_wait(uint32_t *word, uint32_t value)
{
	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void futex_wake(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void futex_wake_all(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

struct timespec futex_deadline(uint64_t ns)
{
	struct timespec now;

	/* The program may have replaced clock_gettime(), and the deadline is the kernel's. */
	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return timespec_of(now.tv_sec * NS_PER_S + now.tv_nsec + ns);
}

bool futex_wait_until(uint32_t *word, uint32_t value, const struct timespec *deadline)
{
	return syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, deadline, NULL,
		       FUTEX_BITSET_MATCH_ANY) == 0 ||
	       errno == EAGAIN || errno == EINTR;
}

void lock_acquire(struct lock *lock)
{
	uint32_t expected = FREE;

	if (__atomic_compare_exchange_n(&lock->state, &expected, HELD, false, __ATOMIC_ACQUIRE,
					__ATOMIC_RELAXED))
		return;
	while (EXCHANGE(lock->state, CONTENDED) != FREE)
		futex_wait(&lock->state, CONTENDED);
}

void lock_release(struct lock *lock)
{
	if (EXCHANGE(lock->state, FREE) == CONTENDED)
		futex_wake(&lock->state);
}

void sleep_ns(uint64_t ns)
{
	struct timespec span = timespec_of(ns);

	syscall(SYS_nanosleep, &span, NULL);
}

void barrier_all_threads(void)
{
	/* liburcu's constructor has registered the process, if the kernel allows it. */
	if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
		sleep_ns(STORE_DRAIN_NS);
}

int32_t current_tid(void)
{
	return (int32_t) syscall(SYS_gettid);
}
