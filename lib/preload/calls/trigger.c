/* SPDX-License-Identifier: MIT */
/* The threadline:slow_call event. */
#include "lib/preload/calls/trigger.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/output/output.h"

/* Each event may cost a snapshot. */
#define QUIET_NS (1000 * NS_PER_MS)

struct slow_call {
	struct thread *thread;
	uintptr_t function;
	uint64_t ns;
};

static void report(void *data)
{
	const struct slow_call *call = data;

	lock_acquire(&call->thread->lock);
	packed_flush(&call->thread->packer);
	lock_release(&call->thread->lock);
	EMIT(slow_call, .pid = call->thread->facts->pid, .tid = call->thread->facts->tid,
	     .function = call->function, .duration = call->ns);
}

void trigger_check(struct thread *thread, uintptr_t function, uint64_t start, uint64_t end)
{
	/* Only to save reading the clock for calls that are far too short. */
	static uint64_t surely_fast_ticks, for_trigger_ns;
	static uint64_t quiet_until_ns;

	if (start <= LOAD(config.late_ticks) || end < start ||
	    (end - start < LOAD(surely_fast_ticks) && LOAD(for_trigger_ns) == config.trigger_ns))
		return;

	struct batch_anchor now = clock_anchor();
	uint64_t ns = clock_ticks_to_ns(end - start, now), until = LOAD(quiet_until_ns);

	STORE(surely_fast_ticks, clock_ns_to_ticks(config.trigger_ns, now) / 2);
	STORE(for_trigger_ns, config.trigger_ns);
	if (ns > config.trigger_ns && now.ns >= until &&
	    __atomic_compare_exchange_n(&quiet_until_ns, &until, now.ns + QUIET_NS, false,
					__ATOMIC_RELAXED, __ATOMIC_RELAXED))
		shielded(report, &(struct slow_call){ thread, function, ns });
}
