/* SPDX-License-Identifier: MIT */
/* Locks, sleeps and the process-wide barrier. */
#include "lib/preload/base/sync.h"

#include "lib/preload/base/arch.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>

enum {
	FREE,
	HELD,
	CONTENDED
};

#define NS_PER_S UINT64_C(1000000000)
/* Far longer than any processor keeps a store to itself. */
#define STORE_DRAIN_NS 1000000

static bool has_barrier;

void futex_wait(uint32_t *word, uint32_t value)
{
	raw_syscall(SYS_futex, (long) word, FUTEX_WAIT_PRIVATE, value, 0);
}

void futex_wake(uint32_t *word)
{
	raw_syscall(SYS_futex, (long) word, FUTEX_WAKE_PRIVATE, 1, 0);
}

static void note_rank(const struct lock *lock, bool held)
{
	if (DEBUG_BUILD && lock->rank != RANK_NONE)
		debug_state.held_ranks =
			(debug_state.held_ranks & ~(1u << lock->rank)) | held << lock->rank;
}

void lock_acquire(struct lock *lock)
{
	uint32_t expected = FREE;

	ASSERT(lock->rank == RANK_NONE || debug_state.signals_blocked);
	ASSERT(lock->rank == RANK_NONE || debug_state.held_ranks >> lock->rank == 0);
	note_rank(lock, true);
	if (__atomic_compare_exchange_n(&lock->state, &expected, HELD, false, __ATOMIC_ACQUIRE,
					__ATOMIC_RELAXED))
		return;
	while (EXCHANGE(lock->state, CONTENDED) != FREE)
		futex_wait(&lock->state, CONTENDED);
}

void lock_release(struct lock *lock)
{
	ASSERT(lock->rank == RANK_NONE || lock_is_held(lock));
	note_rank(lock, false);
	if (EXCHANGE(lock->state, FREE) == CONTENDED)
		futex_wake(&lock->state);
}

void lock_reset(struct lock *lock)
{
	note_rank(lock, false);
	lock->state = FREE;
}

void sleep_ns(uint64_t ns)
{
	struct timespec span = { (time_t) (ns / NS_PER_S), (long) (ns % NS_PER_S) };

	raw_syscall(SYS_futex, (long) &(uint32_t){ 0 }, FUTEX_WAIT_PRIVATE, 0, (long) &span);
}

void barrier_init(void)
{
	has_barrier = raw_syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0,
				  0) == 0;
}

void barrier_all_threads(void)
{
	if (!has_barrier ||
	    raw_syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0, 0) != 0)
		sleep_ns(STORE_DRAIN_NS);
}

bool thread_exists(int32_t tid)
{
	/* The id of a thread's CPU clock. A seccomp filter is likelier to allow this than tgkill.
	 */
	clockid_t clock = (clockid_t) (~(uint32_t) tid << 3 | 6);

	return raw_syscall(SYS_clock_gettime, clock, (long) &(struct timespec){ 0 }, 0, 0) !=
	       -EINVAL;
}

int32_t current_tid(void)
{
	return (int32_t) raw_syscall(SYS_gettid, 0, 0, 0, 0);
}
