// SPDX-License-Identifier: MIT
/*
 * The fast paths, for the hooks and for patched calls. Each handles the plain case in the thread's
 * own memory, or changes nothing and leaves the call to entry_submit().
 *
 * An entry stores the batch's cursor and then the shadow stack's top; an exit does the reverse. So
 * if a signal handler longjmps out between the two, the records have one open frame more than the
 * shadow stack, never one less, and packed_resync() can close it.
 */
#pragma once

#include "lib/preload/base/clock.h"
#include "lib/preload/calls/light.h"
#include "lib/preload/session/filter.h"
#include "lib/preload/session/muted.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/thread.h"

/* What the compiler's call tells us. The fast paths keep it in registers. */
#define CALL_PARAMETERS uintptr_t function, uintptr_t call_site, uintptr_t sp, uintptr_t hook_return
#define CALL_ARGUMENTS function, call_site, sp, hook_return

/* The file that includes this defines it, to call entry_drain(). */
static void drain_deferred(void);

/*
 * The functions below take a path as a constant argument and are always inlined, so
 * the compiler makes a separate copy for each path, without the code of the others.
 */
enum path {
	PATH_STACK_ONLY,
	PATH_SHORT_RECORD, /* fails unless the shortest record will do */
	PATH_ANY_RECORD,
	PATH_TIMED,
	PATH_WEIGHED, /* under --light, for a function that is not muted */
	PATH_DIRECT,
};

static ALWAYS_INLINE bool has_records(enum path path)
{
	return path != PATH_STACK_ONLY && path != PATH_DIRECT;
}

/* False if the stack pointer is not where this path can deal with it. */
static ALWAYS_INLINE bool mark(struct thread *thread, enum path path, uintptr_t sp)
{
	STORE(thread->gate.busy, sp);
	signal_fence();
	return range_holds(thread->shadow.extent, sp) &&
	       (path != PATH_DIRECT || direct_is_plain(&thread->direct, sp));
}

/*
 * Reads the clock, and checks that the gate is still open. A signal handler that interrupts us
 * after mark() defers its calls and closes the gate. So if the mode is unchanged after the clock
 * was read, any call that gets deferred is later than this one, and times stay in order.
 */
static ALWAYS_INLINE bool confirm(struct thread *thread, uint32_t mode, enum path path,
				  uint64_t *now)
{
	if (path == PATH_DIRECT)
		STORE(thread->direct.in_tracepoint, true);
	signal_fence();
	*now = has_records(path) ? counter_read() : 0;
	signal_fence();
	/* A forked child must not write to its parent's buffers; the shadow stack is its own. */
	return (LOAD(thread->gate.mode) &
		(path == PATH_STACK_ONLY ? UINT32_MAX : process_mode_mask())) == mode;
}

static ALWAYS_INLINE void unmark(struct thread *thread, enum path path)
{
	signal_fence();
	if (path == PATH_DIRECT)
		STORE(thread->direct.in_tracepoint, false);
	STORE(thread->gate.busy, 0);
	signal_fence();
}

/* With no session, deferred calls can wait for the next hook, which finds the gate closed. */
static ALWAYS_INLINE void finish(struct thread *thread, uint32_t mode, enum path path)
{
	unmark(thread, path);
	if (mode != MODE_IDLE && unlikely(LOAD(thread->deferred.count)))
		drain_deferred();
}

static ALWAYS_INLINE bool record_entry(struct thread *thread, enum path path, struct frame *frame,
				       uintptr_t function, uint64_t now)
{
	uint8_t *cursor = thread->packer.cursor;
	uint64_t ticks = now - thread->packer.last_ticks;
	int64_t step = (int64_t) (function - thread->packer.last_address);

	if (unlikely(cursor >= thread->packer.cursor_limit))
		return false;
	if (path == PATH_SHORT_RECORD) {
		if (unlikely(!batch_entry_is_short(ticks, step)))
			return false;
		cursor = batch_put_short_entry(cursor, ticks, step);
	} else if (unlikely(now < thread->packer.last_ticks || now >= thread->packer.stale_ticks)) {
		return false;
	} else if (path == PATH_TIMED && likely(batch_entry_is_wide(ticks, step))) {
		cursor = batch_put_wide_entry(cursor, ticks, step);
	} else {
		cursor = batch_put_entry(cursor, ticks, step);
	}
	if (path == PATH_TIMED)
		packed_remember(&thread->packer, frame, now);
	if (path == PATH_WEIGHED)
		light_begin_frame(frame, now);
	thread->packer.last_ticks = now;
	thread->packer.last_address = function;
	STORE_RELEASE(thread->packer.cursor, cursor);
	signal_fence();
	STORE(thread->packer.calls, thread->packer.calls + 1);
	return true;
}

/* Fills in the place above the top, which nobody else looks at. Returns it, or NULL. */
static ALWAYS_INLINE struct frame *draft_frame(struct thread *thread, enum path path,
					       CALL_PARAMETERS)
{
	if (unlikely(!mark(thread, path, sp)))
		return NULL;

	struct frame *top = thread->shadow.top;

	if (unlikely(top >= thread->shadow.top_limit || sp > top->sp))
		return NULL;
	top[1].function = function;
	top[1].sp = sp;
	top[1].call_site = call_site;
	top[1].hook_return = hook_return;
	return top + 1;
}

static ALWAYS_INLINE bool publish_frame(struct thread *thread, uint32_t mode, enum path path,
					struct frame *frame, uintptr_t function)
{
	uint64_t now;

	if (unlikely(!confirm(thread, mode, path, &now)))
		return false;
	if (has_records(path) && unlikely(!record_entry(thread, path, frame, function, now)))
		return false;
	if (path == PATH_DIRECT)
		direct_emit_plainly(&thread->direct, OP_ENTER, function, frame->call_site);
	STORE_RELEASE(thread->shadow.top, frame);
	finish(thread, mode, path);
	return true;
}

static ALWAYS_INLINE bool try_exit(struct thread *thread, uint32_t mode, enum path path,
				   uintptr_t function, uintptr_t call_site, uintptr_t sp)
{
	uint64_t now;

	if (unlikely(!mark(thread, path, sp) || !confirm(thread, mode, path, &now)))
		return false;

	struct frame *top = thread->shadow.top;
	uint8_t *cursor = thread->packer.cursor;
	uint64_t ticks = now - thread->packer.last_ticks;

	if (unlikely(top->function != function))
		return false;
	if ((path == PATH_SHORT_RECORD || path == PATH_WEIGHED) &&
	    unlikely(cursor >= thread->packer.exit_limit || !batch_exit_is_short(ticks)))
		return false;
	if (path == PATH_TIMED &&
	    unlikely(!packed_is_short(&thread->packer, &thread->shadow, top, now)))
		return false;
	if (path == PATH_WEIGHED && unlikely(!muted_try_weigh(function, light_share(top, now))))
		return false;
	if (path == PATH_WEIGHED)
		light_end_frame(top, now);
	if (path == PATH_DIRECT)
		direct_emit_plainly(&thread->direct, OP_EXIT, function, call_site);
	STORE_RELEASE(thread->shadow.top, top - 1);
	if (path == PATH_TIMED) {
		packed_take_back(&thread->packer, top);
	} else if (has_records(path)) {
		thread->packer.last_ticks = now;
		STORE_RELEASE(thread->packer.cursor, batch_put_short_exit(cursor, ticks));
	}
	return true;
}

static ALWAYS_INLINE bool entered(struct thread *thread, uint32_t mode, enum path path,
				  CALL_PARAMETERS)
{
	if (unlikely(LOAD(thread->gate.busy)))
		return false;
	struct frame *frame = draft_frame(thread, path, CALL_ARGUMENTS);

	if (likely(frame && publish_frame(thread, mode, path, frame, function)))
		return true;
	unmark(thread, path);
	return false;
}

/* Returns the path that the filters leave, as a mode without modifiers; MODE_CLOSED for none. */
static ALWAYS_INLINE uint32_t consult_filters(const struct thread *thread, uint32_t mode,
					      uintptr_t function, uintptr_t sp, bool entering)
{
	unsigned int verdict = mode & MODE_NAMED ? filter_verdict(function) : 0;

	if (verdict & VERDICT_SKIP ||
	    (verdict & VERDICT_LATE_SKIP &&
	     !shadow_ends_earlier_call(&thread->shadow, function, entering)))
		return MODE_CLOSED;
	if (!(mode & ~MODE_NAMED) || LOAD(thread->gate.busy) ||
	    verdict & (VERDICT_ANY(VERDICT_TRIGGER) | VERDICT_ARGS))
		return MODE_GENERAL;
	if (config.has_only) {
		const struct stack *stack = thread->shadow.stack;
		uint32_t depth = shadow_depth(&thread->shadow);

		/* The general path brings `outside` up to date. */
		if (entering &&
		    (stack->generation != LOAD(config.generation) || depth < stack->outside))
			return MODE_GENERAL;
		if (depth <= stack->outside && !(verdict & VERDICT_ANY(VERDICT_ONLY)) &&
		    range_holds(thread->shadow.extent, sp) &&
		    !shadow_ends_earlier_call(&thread->shadow, function, entering))
			return MODE_CLOSED;
	}
	if (mode & MODE_SHALLOW &&
	    shadow_depth(&thread->shadow) + entering > thread->shadow.max_depth)
		return mode & MODE_GENERAL ? MODE_GENERAL : MODE_IDLE;
	if (mode & MODE_LIGHT && !muted_is_ruled_out(function))
		return MODE_GENERAL;
	return mode & ~(MODE_NAMED | MODE_SHALLOW);
}

/* The two gates that belong to no thread are closed, and then nothing but the gate is read. */
static ALWAYS_INLINE struct thread *thread_behind_gate(void)
{
	return CONTAINER_OF(own_gate, struct thread, gate);
}
