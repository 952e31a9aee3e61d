/* SPDX-License-Identifier: MIT */
/* A lock for each CPU, around tracepoints. */
#include "lib/preload/output/lttng/turnstile.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/sync.h"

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

/*
 * Not a struct lock: this one is passed for every direct event, and leaves with a plain store. So a
 * waiter on another CPU could miss its wake-up, which costs it no more than its patience.
 */
struct turnstile {
	_Alignas(64) uint32_t taken;
	uint32_t wanted; /* set by each waiter before it sleeps, cleared by whoever wakes them */
};

static struct turnstile *turnstiles;
static THREAD_LOCAL bool inside; /* or waiting to get in */
static THREAD_LOCAL struct turnstile *held;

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

static struct turnstile *of_this_cpu(void)
{
	return &turnstiles[(unsigned int) sched_getcpu() % TURNSTILES];
}

/* It asks for the CPU each time, since a thread that has slept often wakes on another. */
static NOINLINE struct turnstile *wait_for_turn(void)
{
	int saved_errno = errno;
	struct turnstile *turn = of_this_cpu();

	for (bool patient = true; EXCHANGE(turn->taken, true) && patient; turn = of_this_cpu()) {
		STORE(turn->wanted, true);
		patient = futex_wait_for(&turn->taken, true, PATIENCE_NS);
	}
	errno = saved_errno;
	return turn;
}

struct turnstile *turnstile_enter(void)
{
	if (!turnstiles || LOAD(inside))
		return NULL;
	STORE(inside, true);
	signal_fence();

	struct turnstile *turn = of_this_cpu();

	if (unlikely(EXCHANGE(turn->taken, true)))
		turn = wait_for_turn();
	STORE(held, turn);
	return turn;
}

void turnstile_leave(struct turnstile *turn)
{
	if (!turn)
		return;
	STORE(held, NULL);
	STORE_RELEASE(turn->taken, false);
	signal_fence();
	if (unlikely(LOAD(turn->wanted))) {
		STORE(turn->wanted, false);
		futex_wake_all(&turn->taken);
	}
	STORE(inside, false);
}

void turnstile_abandon(void)
{
	turnstile_leave(LOAD(held));
	STORE(inside, false);
}
