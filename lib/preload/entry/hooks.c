/* SPDX-License-Identifier: MIT */
/* The -finstrument-functions hooks. */
#include "lib/preload/base/real.h"
#include "lib/preload/calls/light.h"
#include "lib/preload/entry/fast.h"
#include "lib/preload/entry/slow.h"
#include "lib/preload/session/muted.h"

EXPORT void __cyg_profile_func_enter(void *function, void *call_site);
EXPORT void __cyg_profile_func_exit(void *function, void *call_site);

static void drain_deferred(void)
{
	entry_drain();
}

/*
 * An ifunc resolver may call a hook before we are relocated. `own_gate` is then the thread's
 * control block, and reads as a gate that is closed or busy, so the call ends in one of these two.
 */

static NOINLINE void enter_slowly(CALL_PARAMETERS)
{
	if (likely(is_relocated))
		entry_submit(&(struct op){ .kind = OP_ENTER,
					   .function = function,
					   .call_site = call_site,
					   .sp = sp,
					   .hook_return = hook_return });
}

static NOINLINE void exit_slowly(uintptr_t function, uintptr_t call_site, uintptr_t sp)
{
	if (likely(is_relocated))
		entry_submit(&(struct op){
			.kind = OP_EXIT, .function = function, .call_site = call_site, .sp = sp });
}

static ALWAYS_INLINE void exit_by(struct thread *thread, uint32_t mode, enum path path,
				  uintptr_t function, uintptr_t call_site, uintptr_t sp)
{
	if (likely(!LOAD(thread->gate.busy))) {
		if (likely(try_exit(thread, mode, path, function, call_site, sp))) {
			finish(thread, mode, path);
			return;
		}
		unmark(thread, path);
	}
	exit_slowly(function, call_site, sp);
}

static NOINLINE void enter_otherwise(CALL_PARAMETERS, struct thread *thread, uint32_t mode)
{
	uint32_t way = consult_filters(thread, mode, function, sp, true);

	if (way == MODE_CLOSED ||
	    (way == MODE_TIMED && entered(thread, mode, PATH_TIMED, CALL_ARGUMENTS)) ||
	    (way == MODE_PACKED && entered(thread, mode, PATH_ANY_RECORD, CALL_ARGUMENTS)) ||
	    (way == MODE_WEIGHED && entered(thread, mode, PATH_WEIGHED, CALL_ARGUMENTS)) ||
	    (way == MODE_DIRECT && entered(thread, mode, PATH_DIRECT, CALL_ARGUMENTS)) ||
	    (way == MODE_IDLE && entered(thread, mode, PATH_STACK_ONLY, CALL_ARGUMENTS)))
		return;
	enter_slowly(CALL_ARGUMENTS);
}

static NOINLINE void exit_otherwise(uintptr_t function, uintptr_t call_site, uintptr_t sp,
				    struct thread *thread, uint32_t mode)
{
	uint32_t way = consult_filters(thread, mode, function, sp, false);

	if (way == MODE_TIMED)
		exit_by(thread, mode, PATH_TIMED, function, call_site, sp);
	else if (way == MODE_PACKED)
		exit_by(thread, mode, PATH_SHORT_RECORD, function, call_site, sp);
	else if (way == MODE_WEIGHED)
		exit_by(thread, mode, PATH_WEIGHED, function, call_site, sp);
	else if (way == MODE_DIRECT)
		exit_by(thread, mode, PATH_DIRECT, function, call_site, sp);
	else if (way == MODE_IDLE)
		exit_by(thread, mode, PATH_STACK_ONLY, function, call_site, sp);
	else if (way != MODE_CLOSED)
		exit_slowly(function, call_site, sp);
}

static NOINLINE void enter_from_draft(struct thread *thread, const struct frame *frame)
{
	struct frame draft = *frame;

	unmark(thread, PATH_SHORT_RECORD);
	enter_otherwise(draft.function, draft.call_site, draft.sp, draft.hook_return, thread,
			MODE_PACKED);
}

/*
 * Does what entered() does, for the commonest path. If it fails after the frame was drafted, the
 * call is read back from that frame, so the compiler need not keep the four arguments in registers.
 */
static ALWAYS_INLINE void enter_packed(CALL_PARAMETERS, struct thread *thread)
{
	if (unlikely(LOAD(thread->gate.busy))) {
		enter_slowly(CALL_ARGUMENTS);
		return;
	}

	struct frame *frame = draft_frame(thread, PATH_SHORT_RECORD, CALL_ARGUMENTS);

	if (unlikely(!frame)) {
		unmark(thread, PATH_SHORT_RECORD);
		enter_slowly(CALL_ARGUMENTS);
	} else if (unlikely(!publish_frame(thread, MODE_PACKED, PATH_SHORT_RECORD, frame,
					   function))) {
		enter_from_draft(thread, frame);
	}
}

/* A forked child must not count in its parent's tallies. */
static ALWAYS_INLINE bool is_light(uint32_t mode)
{
	_Static_assert(MODE_LIGHT == 0x80, "as a sign, it takes one instruction less to test");
	return (int8_t) (mode & process_mode_mask()) < 0;
}

static ALWAYS_INLINE bool entered_muted(struct thread *thread, uintptr_t function, uintptr_t sp)
{
	uint64_t number = muted_first_guess(function);

	if (unlikely(number >= TALLIES_MAX))
		return false;
	light_enter(thread, function, sp, number);
	return true;
}

__attribute__((aligned(64))) void __cyg_profile_func_enter(void *called, void *from)
{
	struct thread *thread = thread_behind_gate();
	uint32_t mode = LOAD(own_gate->mode);
	uintptr_t function = (uintptr_t) called, call_site = (uintptr_t) from, sp = CALLER_SP();
	uintptr_t hook_return = (uintptr_t) __builtin_return_address(0);

	if (mode == MODE_PACKED)
		enter_packed(CALL_ARGUMENTS, thread);
	else if ((likely(mode == MODE_IDLE) &&
		  likely(entered(thread, MODE_IDLE, PATH_STACK_ONLY, CALL_ARGUMENTS))) ||
		 (is_light(mode) && entered_muted(thread, function, sp)))
		return;
	else if (!filter_surely_skips(function))
		enter_otherwise(CALL_ARGUMENTS, thread, mode);
}

__attribute__((aligned(64))) void __cyg_profile_func_exit(void *called, void *from)
{
	struct thread *thread = thread_behind_gate();
	uint32_t mode = LOAD(own_gate->mode);
	uintptr_t function = (uintptr_t) called, call_site = (uintptr_t) from, sp = CALLER_SP();

	if (likely(mode == MODE_IDLE))
		exit_by(thread, MODE_IDLE, PATH_STACK_ONLY, function, call_site, sp);
	else if (mode == MODE_PACKED)
		exit_by(thread, MODE_PACKED, PATH_SHORT_RECORD, function, call_site, sp);
	else if (is_light(mode) && muted_first_guess(function) < TALLIES_MAX &&
		 light_exit(thread, function, call_site, sp))
		return;
	else if (!filter_surely_skips(function))
		exit_otherwise(function, call_site, sp, thread, mode);
}
