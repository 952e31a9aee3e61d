// SPDX-License-Identifier: MIT
/* Starts the library if need be, and passes a call through the filters to the general path. */
#include "lib/preload/entry/slow.h"

#include "lib/preload/calls/calls.h"
#include "lib/preload/calls/light.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/session/filter.h"
#include "lib/preload/start/start.h"

static bool is_skipped(const struct thread *thread, const struct op *op)
{
	unsigned int verdict = filter_verdict(op->function);

	return verdict & VERDICT_SKIP ||
	       (verdict & VERDICT_LATE_SKIP &&
		!shadow_ends_earlier_call(&thread->shadow, op->function, op->kind == OP_ENTER));
}

bool entry_submit(struct op *op)
{
	if (unlikely(!process_has_started()) && !start_from_hook(op->function))
		return false;

	struct thread *thread = caller_thread();

	if (unlikely(!thread)) {
		process_count_dropped(op->kind == OP_ENTER && own_gate != &gate_inert);
		return false;
	}
	if ((config.pattern_count && is_skipped(thread, op)) ||
	    (config.light && light_take(thread, op)))
		return false;
	calls_submit(thread, op);
	return true;
}

void entry_drain(void)
{
	struct thread *thread = caller_thread();

	if (thread && !LOAD(thread->gate.busy))
		calls_sync(thread, 0);
}
