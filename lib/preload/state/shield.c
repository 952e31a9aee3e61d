/* SPDX-License-Identifier: MIT */
/* Keeps the program and the library's slow code out of each other's way. */
#include "lib/preload/state/shield.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/base/clock.h"
#include "lib/preload/base/sync.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

/* A hold ends by itself, since the exiting thread may need a lock that a held one has. */
#define HOLD_NS (250 * NS_PER_MS)
#define POLL_NS (NS_PER_MS / 10)

struct gate gate_unseen, gate_inert;
THREAD_LOCAL struct gate *own_gate = &gate_unseen;

static void (*on_entry)(void);
static uint32_t threads_inside;
static uint64_t hold_until_ns;
static THREAD_LOCAL struct gate *owner;
static THREAD_LOCAL bool holding;

static bool must_wait(void)
{
	uint64_t until = __atomic_load_n(&hold_until_ns, __ATOMIC_SEQ_CST);

	return until && !holding && clock_ns() < until;
}

/*
 * We count ourselves, then look for a hold; shield_hold() stores the hold, then looks at the
 * count. All four accesses are sequentially consistent, so one side sees the other.
 */
static void pass_entrance(void)
{
	for (;;) {
		__atomic_fetch_add(&threads_inside, 1, __ATOMIC_SEQ_CST);
		if (likely(!must_wait()))
			return;
		FETCH_ADD(threads_inside, -1);
		while (must_wait())
			sleep_ns(NS_PER_MS);
	}
}

static void shield(void (*work)(void *), void *argument, bool on_side_stack)
{
	if (owner) {
		work(argument);
		return;
	}

	int saved_errno = errno, cancel_state;
	sigset_t all, saved_mask;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved_mask);

	struct gate *gate = own_gate;
	void (*prepare)(void) = LOAD(on_entry);
	bool were_blocked = DEBUG_BUILD && debug_state.signals_blocked;

	owner = gate;
	own_gate = &gate_inert;
	debug_note_signals_blocked(true);
	if (prepare)
		prepare();
	pass_entrance();
	if (on_side_stack && gate->side_stack)
		call_on_stack(work, argument, (char *) gate->side_stack + SIDE_STACK_SIZE);
	else
		work(argument);
	FETCH_ADD(threads_inside, -1);
	ASSERT(were_blocked || !debug_state.held_ranks);
	debug_note_signals_blocked(were_blocked);
	own_gate = owner;
	owner = NULL;

	/* The mask comes last: a pending signal's handler runs at once, and may never return. */
	errno = saved_errno;
	pthread_setcancelstate(cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &saved_mask, NULL);
}

void shielded(void (*work)(void *), void *argument)
{
	shield(work, argument, true);
}

void shielded_in_place(void (*work)(void *), void *argument)
{
	shield(work, argument, false);
}

struct gate *shield_owner(void)
{
	return owner;
}

void shield_set_owner(struct gate *gate)
{
	owner = gate;
}

void shield_call_on_entry(void (*prepare)(void))
{
	STORE(on_entry, prepare);
}

void shield_hold(void)
{
	uint64_t now = clock_ns();

	holding = true;
	__atomic_store_n(&hold_until_ns, now + 2 * HOLD_NS, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&threads_inside, __ATOMIC_SEQ_CST) > 1 && clock_ns() < now + HOLD_NS)
		sleep_ns(POLL_NS);
}

void shield_release(void)
{
	holding = false;
	STORE(hold_until_ns, 0);
}

void shield_after_fork(void)
{
	shield_release();
	STORE(threads_inside, owner != NULL);
}
