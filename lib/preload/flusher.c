/* SPDX-License-Identifier: MIT */
/* The library's only periodic work. */
#include "lib/preload/flusher.h"

#include "lib/preload/clock.h"
#include "lib/preload/config.h"
#include "lib/preload/create.h"
#include "lib/preload/extension.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/packed.h"
#include "lib/preload/registry.h"
#include "lib/preload/sessions.h"
#include "lib/preload/shield.h"

/* A batch that has just missed one round goes out in the next: within 100 ms, with a margin. */
#define PERIOD_NS (40 * NS_PER_MS)
#define START_PATIENCE_NS (200 * NS_PER_MS)

static bool started, running;
static uint32_t wakeups;

struct round {
	uint64_t now_ns;
	bool any_closed;
};

/* A busy thread fills its batches sooner than this, and is left alone. */
static bool is_overdue(const struct thread *thread, const struct round *round)
{
	return !thread->gone && packed_has_unsent(thread) &&
	       thread->slot->batch.begin.ns + PERIOD_NS <= round->now_ns;
}

static void close_if_overdue(struct thread *thread, void *data)
{
	struct round *round = data;
	/* The checkpoint after a quiet spell tells a reader where a loss ended. */
	bool unchecked = LOAD(thread->direct_events) != LOAD(thread->direct_checked);

	lock_acquire(&thread->lock);
	if (is_overdue(thread, round)) {
		round->any_closed = true;
		gate_close(thread);
	} else if (unchecked && thread->encodings == ENCODING_DIRECT) {
		gate_close(thread);
	}
	lock_release(&thread->lock);
}

static void flush_if_closed(struct thread *thread, void *data)
{
	lock_acquire(&thread->lock);
	if (is_overdue(thread, data) && LOAD(thread->mode) == MODE_CLOSED)
		packed_flush_settled(thread);
	lock_release(&thread->lock);
}

static void flush_round(void *unused)
{
	struct round round = { clock_ns(), false };

	(void) unused;
	lifecycle_reap();
	registry_walk(close_if_overdue, &round);
	/* Records are only ever appended, except under this filter. */
	if (round.any_closed && config.min_duration_ns)
		barrier_all_threads();
	if (round.any_closed)
		registry_walk(flush_if_closed, &round);
	extension_report(REPORT_CHANGES);
	process_report_dropped();
}

static void *run_flusher(void *unused)
{
	pthread_setname_np(pthread_self(), "threadline");
	STORE(running, true);
	for (;;) {
		/* Read first: a session that starts after the test then ends the wait. */
		uint32_t seen = LOAD_ACQUIRE(wakeups);

		if (!sessions_any())
			futex_wait(&wakeups, seen);
		sleep_ns(PERIOD_NS);
		shielded_in_place(flush_round, NULL);
	}
	return unused;
}

void flusher_wake(void)
{
	FETCH_ADD(wakeups, 1);
	if (EXCHANGE(started, true))
		futex_wake(&wakeups);
	else if (!create_helper(run_flusher))
		STORE(started, false);
}

void flusher_await_start(void)
{
	uint64_t deadline = clock_ns() + START_PATIENCE_NS;

	while (LOAD(started) && !LOAD(running) && clock_ns() < deadline)
		sleep_ns(NS_PER_MS / 20);
}

void flusher_after_fork(void)
{
	STORE(running, false);
	STORE(started, false);
}
