/* SPDX-License-Identifier: MIT */
/*
 * The general path. An op goes through two stages: prepare() takes one slow step at a time until
 * none is needed, and apply() then makes one change. So the gate is looked at between any two
 * changes, which lets another thread read the stack, and the clock is read after the slow steps.
 */
#include "lib/preload/calls/calls.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/calls/frames.h"
#include "lib/preload/calls/light.h"
#include "lib/preload/calls/mode.h"
#include "lib/preload/calls/stale.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/coroutines.h"

struct job {
	struct thread *thread;
	struct op *op;
	bool grown;
};

static void pass_gate(void *data)
{
	struct job *job = data;

	mode_renew(job->thread, job->op->ticks);
}

static void grow_stack(void *data)
{
	struct job *job = data;

	lock_acquire(&job->thread->lock);
	job->grown = shadow_grow(&job->thread->shadow);
	lock_release(&job->thread->lock);
}

static void change_stack(void *data)
{
	struct job *job = data;

	coroutines_switch(job->thread, job->op->sp, job->op->ticks);
}

static bool gate_is_open(const struct thread *thread, const struct op *op)
{
	return LOAD_ACQUIRE(thread->gate.mode) != MODE_CLOSED &&
	       (!(thread->gate.encodings & ENCODING_PACKED) ||
		packed_has_room(&thread->packer, op->kind == OP_EXIT || op->kind == OP_RETURN,
				op->ticks));
}

/* A handler's frames on the signal stack sit on top of the frames that it interrupted. */
static bool find_stack(struct job *job)
{
	struct thread *thread = job->thread;
	struct op *op = job->op;

	if (range_holds(thread->shadow.signal_stack, op->sp)) {
		if (thread->shadow.signal_base == DEPTH_UNKNOWN)
			thread->shadow.signal_base = shadow_depth(&thread->shadow);
		shadow_expect(&thread->shadow, thread->shadow.signal_stack);
		return true;
	}
	if (thread->shadow.signal_base != DEPTH_UNKNOWN) {
		frames_unwind(thread, thread->shadow.signal_base, op->ticks);
		thread->shadow.signal_base = DEPTH_UNKNOWN;
		return false;
	}
	if (unlikely(!coroutines_stays_on_stack(thread, op))) {
		const struct stack *before = thread->shadow.stack;

		shielded(change_stack, job);
		op->located = true;
		if (op->kind == OP_SWITCH && thread->shadow.stack != before)
			op->kind = OP_SYNC;
		return false;
	}
	shadow_expect(&thread->shadow, thread->shadow.stack->extent);
	return true;
}

static bool ends_tail_call(const struct shadow *shadow, const struct op *op)
{
	if (op->kind == OP_RETURN)
		return shadow->top->sp == op->sp && shadow->top[-1].sp == op->sp;
	return op->way_in == WAY_TAIL_CALL && shadow_is_full_of_tail_calls(shadow, op->sp);
}

/* False if it had to take a step, after which it must be asked again. */
static bool prepare(struct thread *thread, struct op *op)
{
	struct job job = { thread, op, false };

	if (unlikely(!gate_is_open(thread, op))) {
		shielded(pass_gate, &job);
		return false;
	}
	if (op->sp && !find_stack(&job))
		return false;

	uint32_t depth = stale_surviving_depth(&thread->shadow, op);

	if (unlikely(depth < shadow_depth(&thread->shadow))) {
		frames_unwind(thread, depth, op->ticks);
		return false;
	}
	if (unlikely(ends_tail_call(&thread->shadow, op))) {
		frames_return(thread, op);
		return false;
	}
	if (unlikely(op->kind == OP_ENTER && thread->shadow.top == thread->shadow.top_limit &&
		     !thread->shadow.stack->excess)) {
		shielded(grow_stack, &job);
		if (job.grown)
			return false;
	}
	/* Once more: a thread that has taken our coroutine since the first test has closed the
	 * gate. */
	return gate_is_open(thread, op);
}

static void apply(struct thread *thread, const struct op *op)
{
	if (op->kind == OP_ENTER)
		frames_enter(thread, op);
	else if (op->kind == OP_EXIT)
		frames_exit(thread, op);
	else if (op->kind == OP_RETURN)
		frames_return(thread, op);
	else if (op->kind == OP_LANDING || op->kind == OP_CAUGHT)
		frames_tag_unwinding(thread, op->kind == OP_LANDING);
	if (config.light && (op->kind == OP_JUMP || op->kind == OP_SWITCH))
		light_note_jump(thread->shadow.top, op->sp);
	if (unlikely(direct_checkpoint_due(&thread->direct, DIRECT_CHECKPOINT_EVENTS)) &&
	    !thread->deferred.draining)
		gate_close(&thread->gate);
}

static void run_deferred(void *thread, struct op *op)
{
	while (!prepare(thread, op))
		;
	apply(thread, op);
}

static void drain(void *data)
{
	struct thread *thread = data;

	deferred_drain(&thread->deferred, run_deferred, thread);
	thread->direct.defers = false;
	STORE(thread->packer.slot->deferred_calls, 0);
}

static bool needs_clock(const struct thread *thread, const struct op *op)
{
	if (op->kind == OP_ENTER && shadow_depth(&thread->shadow) >= thread->shadow.max_depth &&
	    op->sp < thread->shadow.top->sp)
		return false;
	if (op->kind == OP_EXIT && shadow_depth(&thread->shadow) > thread->shadow.max_depth &&
	    thread->shadow.top->function == op->function)
		return false;
	return thread->gate.encodings & ENCODING_PACKED || config.trigger_ns || config.light;
}

static bool needs_shield(const struct thread *thread, uintptr_t sp)
{
	return thread->gate.encodings & ENCODING_DIRECT &&
	       (!range_holds(thread->shadow.extent, sp) ||
		direct_needs_shield(&thread->direct, sp));
}

static void run(void *data)
{
	struct job *job = data;
	struct thread *thread = job->thread;

	do {
		if (unlikely(LOAD(thread->deferred.count))) {
			shielded(drain, thread);
			/* The handler's calls may have taken the thread to another stack. */
			job->op->located = false;
		}
		/* Asked each time round, since passing the gate may turn direct events on. */
		if (needs_shield(thread, LOAD(thread->gate.busy)) && !shield_owner()) {
			shielded(run, job);
			return;
		}
		job->op->ticks = needs_clock(thread, job->op) ? clock_ticks() : 0;
		signal_fence();
		/* Calls deferred before the clock was read must precede what prepare() records. */
	} while (LOAD(thread->deferred.count) || !prepare(thread, job->op) ||
		 LOAD(thread->deferred.count));
	apply(thread, job->op);
}

struct comparison {
	const struct thread *thread;
	uintptr_t hook, sp;
	bool on_one_stack;
};

static void compare_stacks(void *data)
{
	struct comparison *comparison = data;

	comparison->on_one_stack =
		coroutines_share_stack(comparison->thread, comparison->hook, comparison->sp);
}

static bool on_one_stack(const struct thread *thread, uintptr_t hook, uintptr_t sp)
{
	struct comparison comparison = { thread, hook, sp, false };

	if (range_holds(thread->shadow.stack->extent, hook))
		return range_holds(thread->shadow.stack->extent, sp);
	/* The hook was interrupted during a switch, when the shadow stack is not the one in use. */
	shielded(compare_stacks, &comparison);
	return comparison.on_one_stack;
}

/* Whether code at SP proves that the hook in progress was left by a jump from a handler. */
static bool hook_was_left(const struct thread *thread, uintptr_t sp)
{
	uintptr_t hook = LOAD(thread->gate.busy);
	bool on_signal_stack = range_holds(thread->shadow.signal_stack, sp);

	if (range_holds(thread->shadow.signal_stack, hook))
		return on_signal_stack ? sp >= hook : range_holds(thread->shadow.stack->extent, sp);
	return !on_signal_stack && sp >= hook && on_one_stack(thread, hook, sp);
}

static void end_abandoned_hook(void *data)
{
	struct thread *thread = data;

	thread->direct.shields_calls = true;
	STORE(thread->direct.in_tracepoint, false);
	lock_acquire(&thread->lock);
	if (thread->packer.open)
		packed_resync(&thread->packer);
	gate_close(&thread->gate);
	lock_release(&thread->lock);
	STORE(thread->gate.busy, 0);
}

static void defer(struct thread *thread, struct op *op)
{
	op->ticks = clock_ticks();
	if (thread->gate.encodings & ENCODING_DIRECT)
		op->shown = direct_emit_nested(&thread->direct, op);
	gate_close(&thread->gate);
	if (!deferred_add(&thread->deferred, op))
		process_count_dropped(op->kind == OP_ENTER);
	else /* If the process dies before the queue is drained, the collector reports these. */
		FETCH_ADD(thread->packer.slot->deferred_calls, op->kind == OP_ENTER);
}

void calls_submit(struct thread *thread, struct op *op)
{
	if (unlikely(LOAD(thread->gate.busy))) {
		if (op->kind == OP_SWITCH || !hook_was_left(thread, op->sp)) {
			defer(thread, op);
			return;
		}
		shielded(end_abandoned_hook, thread);
	}

	/*
	 * hook_was_left() compares a later stack pointer with the busy mark, so the mark must be
	 * where this code runs. The `sp` of a jump is its target, which is somewhere else.
	 */
	uintptr_t here = op->kind == OP_ENTER || op->kind == OP_EXIT ? op->sp : (uintptr_t) &thread;
	struct job job = { thread, op, false };
	struct op sync;

	for (;;) {
		STORE(thread->gate.busy, here);
		signal_fence();
		run(&job);
		signal_fence();
		STORE(thread->gate.busy, 0);
		signal_fence();
		if (likely(!LOAD(thread->deferred.count)))
			return;
		sync = (struct op){ .kind = OP_SYNC };
		job.op = &sync;
	}
}

void calls_sync_for_good(struct thread *thread, uintptr_t sp)
{
	if (LOAD(thread->gate.busy))
		shielded(end_abandoned_hook, thread);
	calls_sync(thread, sp);
}
