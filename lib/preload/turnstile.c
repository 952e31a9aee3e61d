/* SPDX-License-Identifier: MIT */
/* A lock for each CPU, around tracepoints. */
#include "lib/preload/turnstile.h"

#include "lib/preload/clock.h"
#include "lib/preload/config.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

/*
 * The holder needs microseconds, once it runs. If it is starved or stopped, or has jumped away,
 * the waiter takes its place after as long as LTTng sleeps for a full buffer.
 */
#define PATIENCE_NS (100 * NS_PER_MS)
/* Only the pages of those in use take memory. */
#define TURNSTILES 1024

static struct turnstile {
	_Alignas(64) struct lock lock;
} * turnstiles;

static THREAD_LOCAL bool inside; /* or waiting to get in */
static THREAD_LOCAL struct lock *held;

void turnstile_init(void)
{
	size_t size = TURNSTILES * sizeof(*turnstiles);

	if (!config.spool)
		return;

	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	/* A forked child finds them all free. */
	if (memory != MAP_FAILED && madvise(memory, size, MADV_WIPEONFORK) == 0)
		turnstiles = memory;
}

static struct lock *of_this_cpu(void)
{
	return &turnstiles[(unsigned int) sched_getcpu() % TURNSTILES].lock;
}

struct lock *turnstile_enter(void)
{
	if (!turnstiles || LOAD(inside))
		return NULL;
	STORE(inside, true);
	signal_fence();

	int saved_errno = errno;
	struct lock *turn = of_this_cpu();

	/* A thread that has slept often wakes on another CPU. */
	while (lock_seize(turn, PATIENCE_NS) && turn != of_this_cpu()) {
		lock_release(turn);
		turn = of_this_cpu();
	}
	STORE(held, turn);
	errno = saved_errno;
	return turn;
}

void turnstile_leave(struct lock *turn)
{
	if (!turn)
		return;
	STORE(held, NULL);
	lock_release(turn);
	signal_fence();
	STORE(inside, false);
}

void turnstile_abandon(void)
{
	turnstile_leave(LOAD(held));
	STORE(inside, false);
}
