/* SPDX-License-Identifier: MIT */
/* Muted calls that the fast path has not taken. */
#include "lib/preload/calls/light.h"

#include "lib/preload/calls/calls.h"
#include "lib/preload/session/muted.h"

bool light_take(struct thread *thread, const struct op *op)
{
	uint32_t number = muted_find(op->function);

	if (number == NOT_MUTED)
		return false;
	/* A thread that makes only muted calls must still open its gate again. */
	if (LOAD(thread->gate.mode) == MODE_CLOSED && !LOAD(thread->gate.busy))
		calls_sync(thread, 0);
	if (op->kind == OP_EXIT)
		return light_exit(thread, op->function, op->call_site, op->sp);
	if (!config.has_only || shadow_depth(&thread->shadow) > 0)
		light_enter(thread, op->function, op->sp, number);
	return true;
}
