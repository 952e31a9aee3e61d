/* SPDX-License-Identifier: MIT */
/* The library's only periodic work. */
#include "lib/preload/session/flusher.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/real.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/state/extension.h"
#include "lib/preload/threads/launch.h"
#include "lib/preload/threads/lifecycle.h"

/* A batch that has just missed one round goes out in the next: within 100 ms, with a margin. */
#define PERIOD_NS (40 * NS_PER_MS)
#define HELPER_NAME "threadline"
#define START_PATIENCE_NS (200 * NS_PER_MS)

static bool started, running;
static uint32_t wanted; /* a futex */

struct round {
	uint64_t now_ns;
	bool any_closed;
};

/* A busy thread fills its batches sooner than this, and is left alone. */
static bool is_overdue(const struct thread *thread, const struct round *round)
{
	return packed_is_overdue(&thread->packer, round->now_ns - PERIOD_NS);
}

static void close_if_overdue(struct thread *thread, void *data)
{
	struct round *round = data;
	/* The checkpoint after a quiet spell tells a reader where a loss ended. */
	bool unchecked = LOAD(thread->direct.events) != LOAD(thread->direct.checked);

	packed_send_tallies(&thread->packer, false);
	if (is_overdue(thread, round)) {
		round->any_closed = true;
		gate_close(&thread->gate);
	} else if (unchecked && thread->gate.encodings == ENCODING_DIRECT) {
		gate_close(&thread->gate);
	}
}

static void flush_if_closed(struct thread *thread, void *data)
{
	if (is_overdue(thread, data) && LOAD(thread->gate.mode) == MODE_CLOSED)
		packed_flush_settled(&thread->packer);
}

static void flush_round(void *unused)
{
	struct round round = { clock_ns(), false };

	(void) unused;
	lifecycle_reap();
	threads_walk(close_if_overdue, &round);
	/* Records are only ever appended, except under this filter. */
	if (round.any_closed && config.min_duration_ns)
		barrier_all_threads();
	if (round.any_closed)
		threads_walk(flush_if_closed, &round);
	extension_report(REPORT_CHANGES);
	dump_dropped();
}

static void take_name(void *unused)
{
	(void) unused;
	REAL(pthread_setname_np)(pthread_self(), HELPER_NAME);
	lifecycle_rename_handle(pthread_self(), HELPER_NAME);
}

static void *run_flusher(void *unused)
{
	shielded_in_place(take_name, NULL);
	STORE(running, true);
	for (;;) {
		while (!LOAD(wanted))
			futex_wait(&wanted, false);
		sleep_ns(PERIOD_NS);
		shielded_in_place(flush_round, NULL);
	}
	return unused;
}

void flusher_set_wanted(bool is_wanted)
{
	STORE(wanted, is_wanted);
	if (is_wanted && LOAD(started))
		futex_wake(&wanted);
}

void flusher_start(void)
{
	pthread_attr_t attributes;
	pthread_t handle;

	if (EXCHANGE(started, true))
		return;
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	if (launch_helper(&handle, &attributes, run_flusher, NULL, NULL) != 0) {
		debug_log("cannot start the flusher");
		STORE(started, false);
	}
	pthread_attr_destroy(&attributes);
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
