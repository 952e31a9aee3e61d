/* SPDX-License-Identifier: MIT */
/*
 * The frames below the function in which an exception lands are dead. What remains open is which
 * frames inlined into it are being left: gcc says so with exit hooks, which must then count as
 * unwinding; clang calls none, and its exception tables have to tell.
 */
#include "lib/preload/calls/landing.h"

#include "lib/preload/calls/calls.h"
#include "lib/preload/calls/values.h"
#include "lib/preload/elf/lsda.h"
#include "lib/preload/session/muted.h"

/* For the exception in flight: the depth at its catch if a cleanup runs first; or 0. */
static THREAD_LOCAL uint32_t depth_after_cleanup;
/* The thread's muted calls before that cleanup. */
static THREAD_LOCAL uint64_t muted_before_cleanup;

static bool find_site(const struct landing *landing, uintptr_t return_address,
		      struct call_site *site)
{
	return lsda_find(landing->table, return_address - 1 - landing->function, site);
}

/*
 * To clang a hook may throw, so its tables cover the hook calls, from the function's first byte
 * on. Returns the depth of the function's own frame, or 0 if the tables are not of that kind. A
 * muted call has no frame, so the depth is then that of its caller.
 */
static uint32_t depth_of_function(const struct thread *thread, const struct landing *landing)
{
	const struct frame *frame = thread->shadow.top;
	struct call_site site;

	while (frame > thread->shadow.stack->frames + 1 && frame[-1].sp == frame->sp)
		frame--;

	uint32_t depth = (uint32_t) (frame - thread->shadow.stack->frames);

	/* Its frame is a patched call's, whose stub inlined functions take for their call site. */
	if (depth > 1 && frame_signature(frame - 1) && frame[-1].hook_return == frame->call_site)
		return lsda_find(landing->table, 0, &site) ? depth - 1 : 0;
	if (config.light && muted_find(landing->function) != NOT_MUTED) {
		/* In a recursion, the top frames may be inlined into an outer call. */
		if (frame->sp != landing->sp)
			return 0;
		if (frame_function(frame) != landing->function)
			return lsda_find(landing->table, 0, &site) ? depth - 1 : 0;
	}
	return find_site(landing, frame->hook_return, &site) && site.start == 0 ? depth : 0;
}

/*
 * An inlined function's entry hook stands outside all its try blocks and cleanups. If that hook
 * would have landed where this exception lands, the function is left now. If it would have met the
 * same clause by another landing pad, either the function has a cleanup on the way there, or it
 * has an equal clause of its own; only a cleanup can tell. Returns how many frames stay for now.
 */
static uint32_t judge_inlined(struct thread *thread, const struct landing *landing)
{
	uint32_t floor = depth_of_function(thread, landing),
		 staying = shadow_depth(&thread->shadow);
	struct call_site thrown, entered;

	if (!floor || !find_site(landing, landing->thrown_at, &thrown))
		return staying;

	unsigned int clauses = lsda_clauses_from(&thrown, landing->selector);

	for (uint32_t depth = staying; depth > floor; depth--) {
		if (!find_site(landing, thread->shadow.stack->frames[depth].hook_return, &entered))
			break;
		if (entered.landing_pad == thrown.landing_pad)
			staying = depth - 1;
		else if (clauses && lsda_clauses_from(&entered, landing->selector) == clauses)
			depth_after_cleanup = depth - 1;
		else
			break;
	}
	return staying;
}

/*
 * A word in the unused frame above the top. It is cleared at a landing, and any call sets it, so at
 * the catch it tells whether a cleanup has called an instrumented function. A muted call
 * does not set it, and shows in the tallies instead.
 */
static uintptr_t *cleanup_witness(const struct thread *thread)
{
	return thread->shadow.top < thread->shadow.top_limit ? &thread->shadow.top[1].call_site
							     : NULL;
}

void landing_arrive(struct thread *thread, const struct landing *landing)
{
	struct op jump = { .kind = OP_JUMP, .sp = landing->sp, .depth = DEPTH_UNKNOWN };

	calls_submit(thread, &jump);
	if (!LOAD(thread->gate.busy)) {
		depth_after_cleanup = 0;
		jump.depth = judge_inlined(thread, landing);
		if (jump.depth < shadow_depth(&thread->shadow))
			calls_submit(thread, &jump);
		if (cleanup_witness(thread))
			*cleanup_witness(thread) = 0;
		if (depth_after_cleanup)
			muted_before_cleanup = packed_muted_calls(&thread->packer);
	}
	calls_submit(thread, &(struct op){ .kind = OP_LANDING, .sp = landing->sp });
}

void landing_catch(struct thread *thread, uintptr_t sp)
{
	struct op caught = { .kind = OP_CAUGHT, .sp = sp, .depth = DEPTH_UNKNOWN };

	if (!LOAD(thread->gate.busy)) {
		const uintptr_t *witness = cleanup_witness(thread);

		if (depth_after_cleanup && witness &&
		    (*witness || packed_muted_calls(&thread->packer) != muted_before_cleanup))
			caught.depth = depth_after_cleanup;
		depth_after_cleanup = 0;
	}
	calls_submit(thread, &caught);
}
