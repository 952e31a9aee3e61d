/* SPDX-License-Identifier: MIT */
/*
 * Every personality routine calls _Unwind_SetIP just before the unwinder resumes in a function,
 * to clean up or to catch. The frames below that function are dead by then. What remains open is
 * which frames inlined into it are being left: gcc says so with exit hooks, which must then count
 * as unwinding; clang calls none, and its exception tables have to tell.
 */
#include "lib/preload/arch.h"
#include "lib/preload/calls.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/lsda.h"
#include "lib/preload/runtime.h"

EXPORT void *__cxa_begin_catch(void *exception);

struct landing {
	uintptr_t sp, function, thrown_at;
	const uint8_t *table;
	int64_t selector; /* of the clause that catches, or 0 */
};

static bool find_site(const struct landing *landing, uintptr_t return_address,
		      struct call_site *site)
{
	return lsda_find(landing->table, return_address - 1 - landing->function, site);
}

/*
 * To clang a hook may throw, so its tables cover the hook calls, from the function's first byte
 * on. Returns the depth of the function's own frame, or 0 if the tables are not of that kind.
 */
static uint32_t depth_of_function(const struct thread *thread, const struct landing *landing)
{
	const struct frame *frame = thread->top;
	struct call_site site;

	while (frame > thread->stack->frames + 1 && frame[-1].sp == frame->sp)
		frame--;
	if (!find_site(landing, frame->hook_return, &site) || site.start != 0)
		return 0;
	return (uint32_t) (frame - thread->stack->frames);
}

/*
 * An inlined function's entry hook stands outside all its try blocks and cleanups. If that hook
 * would have landed where this exception lands, the function is left now. If it would have met the
 * same clause by another landing pad, either the function has a cleanup on the way there, or it
 * has an equal clause of its own; only a cleanup can tell. Returns how many frames stay for now.
 */
static uint32_t judge_inlined(struct thread *thread, const struct landing *landing)
{
	uint32_t floor = depth_of_function(thread, landing), staying = thread_depth(thread);
	struct call_site thrown, entered;

	if (!floor || !find_site(landing, landing->thrown_at, &thrown))
		return staying;

	unsigned int clauses = lsda_clauses_from(&thrown, landing->selector);

	for (uint32_t depth = staying; depth > floor; depth--) {
		if (!find_site(landing, thread->stack->frames[depth].hook_return, &entered))
			break;
		if (entered.landing_pad == thrown.landing_pad)
			staying = depth - 1;
		else if (clauses && lsda_clauses_from(&entered, landing->selector) == clauses)
			thread->depth_after_cleanup = depth - 1;
		else
			break;
	}
	return staying;
}

/* A call made by a cleanup overwrites the place above the innermost frame. */
static uintptr_t *cleanup_witness(const struct thread *thread)
{
	return thread->top < thread->top_limit ? &thread->top[1].call_site : NULL;
}

static void land(struct thread *thread, const struct landing *landing)
{
	struct op jump = { .kind = OP_JUMP, .sp = landing->sp, .depth = DEPTH_UNKNOWN };

	calls_submit(thread, &jump);
	if (!LOAD(thread->busy)) {
		thread->depth_after_cleanup = 0;
		jump.depth = judge_inlined(thread, landing);
		if (jump.depth < thread_depth(thread))
			calls_submit(thread, &jump);
		if (cleanup_witness(thread))
			*cleanup_witness(thread) = 0;
	}
	calls_submit(thread, &(struct op){ .kind = OP_LANDING, .sp = landing->sp });
}

EXPORT void _Unwind_SetIP(struct _Unwind_Context *context, uintptr_t landing_pad)
{
	struct unwinder real = runtime_unwinder((uintptr_t) __builtin_return_address(0));
	struct thread *thread = lifecycle_current();

	if (thread)
		land(thread, &(struct landing){
				     .sp = real._Unwind_GetCFA(context),
				     .function = real._Unwind_GetRegionStart(context),
				     .thrown_at = real._Unwind_GetIP(context),
				     .table = real._Unwind_GetLanguageSpecificData(context),
				     .selector = (int) real._Unwind_GetGR(
					     context, __builtin_eh_return_data_regno(1)),
			     });
	real._Unwind_SetIP(context, landing_pad);
}

void *__cxa_begin_catch(void *exception)
{
	struct thread *thread = lifecycle_current();
	struct op caught = { .kind = OP_CAUGHT, .sp = CALLER_SP(), .depth = DEPTH_UNKNOWN };

	if (thread && !LOAD(thread->busy)) {
		const uintptr_t *witness = cleanup_witness(thread);

		if (thread->depth_after_cleanup && witness && *witness)
			caught.depth = thread->depth_after_cleanup;
		thread->depth_after_cleanup = 0;
	}
	if (thread)
		calls_submit(thread, &caught);
	return runtime_begin_catch((uintptr_t) __builtin_return_address(0))(exception);
}
