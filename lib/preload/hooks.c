/* SPDX-License-Identifier: MIT */
/*
 * The -finstrument-functions hooks: the fast paths. Each handles the plain case in the thread's
 * own memory, or changes nothing and leaves the call to calls.c.
 *
 * Two stores publish a call, `cursor` and `top`. Their order keeps every frame of the shadow stack
 * open in the records too, wherever a handler jumps out: packed_repair() relies on it.
 */
#include "lib/preload/arch.h"
#include "lib/preload/calls.h"
#include "lib/preload/clock.h"
#include "lib/preload/filter.h"
#include "lib/preload/packed.h"
#include "lib/preload/process.h"

EXPORT void __cyg_profile_func_enter(void *function, void *call_site);
EXPORT void __cyg_profile_func_exit(void *function, void *call_site);

/* What the compiler's call tells us. The fast paths keep it in registers. */
#define CALL_PARAMETERS uintptr_t function, uintptr_t call_site, uintptr_t sp, uintptr_t hook_return
#define CALL_ARGUMENTS function, call_site, sp, hook_return

static NOINLINE void enter_slowly(CALL_PARAMETERS)
{
	calls_hook(&(struct op){ .kind = OP_ENTER,
				 .function = function,
				 .call_site = call_site,
				 .sp = sp,
				 .hook_return = hook_return });
}

static NOINLINE void exit_slowly(uintptr_t function, uintptr_t call_site, uintptr_t sp)
{
	calls_hook(&(struct op){
		.kind = OP_EXIT, .function = function, .call_site = call_site, .sp = sp });
}

/*
 * Marks the thread busy and reads the clock. A handler that lands before the mark runs as usual;
 * one that lands after it closes the gate. So if the mode is still the same after the clock was
 * read, every queued call is later than this one.
 */
static ALWAYS_INLINE bool begin(struct thread *thread, uintptr_t sp, uint32_t mode, uint64_t *now)
{
	STORE(thread->busy, sp);
	signal_fence();
	*now = mode & MODE_IDLE ? 0 : counter_read();
	signal_fence();
	return LOAD(thread->mode) == mode && range_holds(thread->extent, sp);
}

static ALWAYS_INLINE void unmark(struct thread *thread)
{
	signal_fence();
	STORE(thread->busy, 0);
	signal_fence();
}

static ALWAYS_INLINE void finish(struct thread *thread)
{
	unmark(thread);
	if (unlikely(LOAD(thread->deferred_count)))
		calls_drain();
}

static ALWAYS_INLINE bool try_enter(struct thread *thread, uint32_t mode, CALL_PARAMETERS)
{
	uint64_t now;

	if (unlikely(!begin(thread, sp, mode, &now)))
		return false;

	struct frame *frame = thread->top + 1;

	if (unlikely(frame > thread->top_limit || sp > frame[-1].sp))
		return false;
	if (!(mode & MODE_IDLE)) {
		uint8_t *cursor = thread->cursor;

		if (unlikely(cursor >= thread->cursor_limit))
			return false;
		cursor = batch_put_short_entry(cursor, now - thread->last_ticks,
					       (int64_t) (function - thread->last_address));
		if (unlikely(!cursor))
			return false;
		if (mode & MODE_TIMED)
			packed_remember(thread, frame, now);
		thread->last_ticks = now;
		thread->last_address = function;
		STORE_RELEASE(thread->cursor, cursor);
	}
	frame->function = function;
	frame->sp = sp;
	frame->call_site = call_site;
	frame->hook_return = hook_return;
	STORE_RELEASE(thread->top, frame);
	return true;
}

static ALWAYS_INLINE bool try_exit(struct thread *thread, uint32_t mode, uintptr_t function,
				   uintptr_t sp)
{
	uint64_t now;

	if (unlikely(!begin(thread, sp, mode, &now)))
		return false;

	struct frame *frame = thread->top;

	if (unlikely(frame->function != function))
		return false;
	if (mode & MODE_IDLE) {
		STORE_RELEASE(thread->top, frame - 1);
		return true;
	}
	if (mode & MODE_TIMED) {
		if (unlikely(!packed_is_short(thread, frame, now)))
			return false;
		STORE_RELEASE(thread->top, frame - 1);
		packed_take_back(thread, frame);
		return true;
	}

	uint8_t *cursor = thread->cursor;

	if (unlikely(cursor >= thread->cursor_limit + PACKED_EXIT_RESERVE))
		return false;
	cursor = batch_put_short_exit(cursor, now - thread->last_ticks);
	if (unlikely(!cursor))
		return false;
	thread->last_ticks = now;
	STORE_RELEASE(thread->top, frame - 1);
	STORE_RELEASE(thread->cursor, cursor);
	return true;
}

static ALWAYS_INLINE void enter_in_mode(struct thread *thread, uint32_t mode, CALL_PARAMETERS)
{
	if (likely(!LOAD(thread->busy))) {
		if (likely(try_enter(thread, mode, CALL_ARGUMENTS))) {
			finish(thread);
			return;
		}
		unmark(thread);
	}
	enter_slowly(CALL_ARGUMENTS);
}

static ALWAYS_INLINE void exit_in_mode(struct thread *thread, uint32_t mode, uintptr_t function,
				       uintptr_t call_site, uintptr_t sp)
{
	if (likely(!LOAD(thread->busy))) {
		if (likely(try_exit(thread, mode, function, sp))) {
			finish(thread);
			return;
		}
		unmark(thread);
	}
	exit_slowly(function, call_site, sp);
}

/* Under --only, whether the thread is sure to be outside every chosen function. */
static ALWAYS_INLINE bool is_outside(const struct thread *thread, uintptr_t sp)
{
	return config.has_only && !LOAD(thread->busy) && range_holds(thread->extent, sp) &&
	       thread->top == thread->stack->frames;
}

/* Returns the mode to go on in, or MODE_CLOSED if the filters drop the call. */
static ALWAYS_INLINE uint32_t consult_filters(const struct thread *thread, uint32_t mode,
					      uintptr_t function, uintptr_t sp)
{
	if (!(mode & MODE_NAMED))
		return mode | (mode ? 0 : MODE_GENERAL);

	unsigned int verdict = filter_verdict(function);

	if (verdict & VERDICT_SKIP || (!(verdict & VERDICT_ONLY) && is_outside(thread, sp)))
		return MODE_CLOSED;
	return verdict & VERDICT_TRIGGER ? MODE_GENERAL : mode;
}

static NOINLINE void enter_filtered(CALL_PARAMETERS, struct thread *thread, uint32_t mode)
{
	mode = consult_filters(thread, mode, function, sp);
	if (mode == MODE_CLOSED)
		return;
	if (mode == (MODE_PACKED | MODE_NAMED))
		enter_in_mode(thread, MODE_PACKED | MODE_NAMED, CALL_ARGUMENTS);
	else if (mode == MODE_TIMED)
		enter_in_mode(thread, MODE_TIMED, CALL_ARGUMENTS);
	else if (mode == (MODE_TIMED | MODE_NAMED))
		enter_in_mode(thread, MODE_TIMED | MODE_NAMED, CALL_ARGUMENTS);
	else if (mode == (MODE_IDLE | MODE_NAMED))
		enter_in_mode(thread, MODE_IDLE | MODE_NAMED, CALL_ARGUMENTS);
	else
		enter_slowly(CALL_ARGUMENTS);
}

static NOINLINE void exit_filtered(uintptr_t function, uintptr_t call_site, uintptr_t sp,
				   struct thread *thread, uint32_t mode)
{
	mode = consult_filters(thread, mode, function, sp);
	if (mode == MODE_CLOSED)
		return;
	if (mode == (MODE_PACKED | MODE_NAMED))
		exit_in_mode(thread, MODE_PACKED | MODE_NAMED, function, call_site, sp);
	else if (mode == MODE_TIMED)
		exit_in_mode(thread, MODE_TIMED, function, call_site, sp);
	else if (mode == (MODE_TIMED | MODE_NAMED))
		exit_in_mode(thread, MODE_TIMED | MODE_NAMED, function, call_site, sp);
	else if (mode == (MODE_IDLE | MODE_NAMED))
		exit_in_mode(thread, MODE_IDLE | MODE_NAMED, function, call_site, sp);
	else
		exit_slowly(function, call_site, sp);
}

__attribute__((aligned(64))) void __cyg_profile_func_enter(void *called, void *from)
{
	struct thread *thread = self;
	uint32_t mode = LOAD(thread->mode) & process_mode_mask();
	uintptr_t function = (uintptr_t) called, call_site = (uintptr_t) from, sp = CALLER_SP();
	uintptr_t hook_return = (uintptr_t) __builtin_return_address(0);

	if (mode == MODE_IDLE)
		enter_in_mode(thread, MODE_IDLE, CALL_ARGUMENTS);
	else if (mode == MODE_PACKED)
		enter_in_mode(thread, MODE_PACKED, CALL_ARGUMENTS);
	else
		enter_filtered(CALL_ARGUMENTS, thread, mode);
}

__attribute__((aligned(64))) void __cyg_profile_func_exit(void *called, void *from)
{
	struct thread *thread = self;
	uint32_t mode = LOAD(thread->mode) & process_mode_mask();
	uintptr_t function = (uintptr_t) called, call_site = (uintptr_t) from, sp = CALLER_SP();

	if (mode == MODE_IDLE)
		exit_in_mode(thread, MODE_IDLE, function, call_site, sp);
	else if (mode == MODE_PACKED)
		exit_in_mode(thread, MODE_PACKED, function, call_site, sp);
	else
		exit_filtered(function, call_site, sp, thread, mode);
}
