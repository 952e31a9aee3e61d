/* SPDX-License-Identifier: MIT */
/*
 * The general path. An op goes through two stages: prepare() takes one slow step at a time until
 * none is needed, and apply() then makes one change. So the gate is looked at between any two
 * changes, which lets another thread read the stack, and the clock is read after the slow steps.
 */
#include "lib/preload/calls.h"

#include "lib/preload/clock.h"
#include "lib/preload/coroutines.h"
#include "lib/preload/deferred.h"
#include "lib/preload/direct.h"
#include "lib/preload/filter.h"
#include "lib/preload/frames.h"
#include "lib/preload/gate.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/packed.h"
#include "lib/preload/process.h"
#include "lib/preload/shield.h"
#include "lib/preload/stack.h"
#include "lib/preload/stale.h"
#include "lib/preload/turnstile.h"

struct job {
	struct thread *thread;
	struct op *op;
	bool grown;
};

static void pass_gate(void *data)
{
	struct job *job = data;

	gate_pass(job->thread, job->op->ticks);
}

static void grow_stack(void *data)
{
	struct job *job = data;

	lock_acquire(&job->thread->lock);
	job->grown = stack_grow(job->thread);
	lock_release(&job->thread->lock);
}

static void change_stack(void *data)
{
	struct job *job = data;

	coroutines_switch(job->thread, job->op->sp, job->op->ticks);
}

static bool gate_is_open(const struct thread *thread, const struct op *op)
{
	return LOAD_ACQUIRE(thread->mode) != MODE_CLOSED &&
	       (!(thread->encodings & ENCODING_PACKED) ||
		thread->cursor < (op->kind == OP_EXIT ? thread->exit_limit : thread->cursor_limit));
}

/* A handler's frames on the signal stack sit on top of the frames that it interrupted. */
static bool find_stack(struct job *job)
{
	struct thread *thread = job->thread;
	struct op *op = job->op;

	if (range_holds(thread->signal_stack, op->sp)) {
		if (thread->signal_base == DEPTH_UNKNOWN)
			thread->signal_base = thread_depth(thread);
		stack_expect(thread, thread->signal_stack);
		return true;
	}
	if (thread->signal_base != DEPTH_UNKNOWN) {
		frames_unwind(thread, thread->signal_base, op->ticks);
		thread->signal_base = DEPTH_UNKNOWN;
		return false;
	}
	if (unlikely(!coroutines_stays_on_stack(thread, op))) {
		const struct stack *before = thread->stack;

		shielded(change_stack, job);
		op->located = true;
		if (op->kind == OP_SWITCH && thread->stack != before)
			op->kind = OP_SYNC;
		return false;
	}
	stack_expect(thread, thread->stack->extent);
	return true;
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

	uint32_t depth = stale_surviving_depth(thread, op);

	if (unlikely(depth < thread_depth(thread))) {
		frames_unwind(thread, depth, op->ticks);
		return false;
	}
	if (unlikely(op->kind == OP_ENTER && thread->top == thread->top_limit &&
		     !thread->stack->excess)) {
		shielded(grow_stack, &job);
		if (job.grown)
			return false;
	}
	/* Again, last: another thread may have taken our coroutine meanwhile. */
	return gate_is_open(thread, op);
}

static void apply(struct thread *thread, const struct op *op)
{
	if (op->kind == OP_ENTER)
		frames_enter(thread, op);
	else if (op->kind == OP_EXIT)
		frames_exit(thread, op);
	else if (op->kind == OP_LANDING || op->kind == OP_CAUGHT)
		frames_tag_unwinding(thread, op->kind == OP_LANDING);
	if (unlikely(direct_checkpoint_due(thread, DIRECT_CHECKPOINT_EVENTS)) && !thread->draining)
		gate_close(thread);
}

static void run_deferred(struct thread *thread, struct op *op)
{
	while (!prepare(thread, op))
		;
	apply(thread, op);
}

static void drain(void *data)
{
	struct thread *thread = data;

	thread->draining = true;
	deferred_drain(thread, run_deferred);
	thread->draining = false;
}

static bool needs_clock(const struct thread *thread, const struct op *op)
{
	if (op->kind == OP_ENTER && thread_depth(thread) >= config.max_depth &&
	    op->sp < thread->top->sp)
		return false;
	if (op->kind == OP_EXIT && thread_depth(thread) > config.max_depth &&
	    thread->top->function == op->function)
		return false;
	return thread->encodings & ENCODING_PACKED || config.trigger_ns;
}

static void run(void *data)
{
	struct job *job = data;
	struct thread *thread = job->thread;

	do {
		if (unlikely(LOAD(thread->deferred_count)))
			shielded(drain, thread);
		job->op->ticks = needs_clock(thread, job->op) ? clock_ticks() : 0;
		signal_fence();
	} while (!prepare(thread, job->op) || LOAD(thread->deferred_count));
	apply(thread, job->op);
}

static bool needs_shield(const struct thread *thread, uintptr_t sp)
{
	return thread->encodings & ENCODING_DIRECT &&
	       (!range_holds(thread->extent, sp) || direct_needs_shield(thread, sp));
}

/* Whether code at SP proves that the hook in progress was left by a jump from a handler. */
static bool hook_was_left(const struct thread *thread, uintptr_t sp)
{
	uintptr_t hook = LOAD(thread->busy);
	bool on_signal_stack = range_holds(thread->signal_stack, sp);

	if (range_holds(thread->signal_stack, hook))
		return on_signal_stack ? sp >= hook : range_holds(thread->stack->extent, sp);
	return !on_signal_stack && sp >= hook && range_holds(thread->stack->extent, hook) &&
	       range_holds(thread->stack->extent, sp);
}

static void repair(void *data)
{
	struct thread *thread = data;

	turnstile_abandon();
	lock_acquire(&thread->lock);
	if (thread->slot->batch_open)
		packed_repair(thread);
	thread->shields_calls = true;
	STORE(thread->slot->in_tracepoint, false);
	gate_close(thread);
	lock_release(&thread->lock);
	STORE(thread->busy, 0);
}

static void defer(struct thread *thread, struct op *op)
{
	op->ticks = clock_ticks();
	if (thread->encodings & ENCODING_DIRECT)
		op->shown = direct_emit_nested(thread, op);
	deferred_add(thread, op);
}

void calls_submit(struct thread *thread, struct op *op)
{
	if (unlikely(LOAD(thread->busy))) {
		if (op->kind == OP_SWITCH || !hook_was_left(thread, op->sp)) {
			defer(thread, op);
			return;
		}
		shielded(repair, thread);
	}

	/* A jump's target is not where we are, and a handler is measured against the mark. */
	uintptr_t here = op->kind == OP_ENTER || op->kind == OP_EXIT ? op->sp : (uintptr_t) &thread;
	struct job job = { thread, op, false };
	struct op sync;

	for (;;) {
		STORE(thread->busy, here);
		signal_fence();
		if (needs_shield(thread, here))
			shielded(run, &job);
		else
			run(&job);
		signal_fence();
		STORE(thread->busy, 0);
		signal_fence();
		if (likely(!LOAD(thread->deferred_count)))
			return;
		sync = (struct op){ .kind = OP_SYNC };
		job.op = &sync;
	}
}

void calls_sync_for_good(struct thread *thread, uintptr_t sp)
{
	if (LOAD(thread->busy))
		shielded(repair, thread);
	calls_sync(thread, sp);
}

void calls_hook(struct op *op)
{
	if (unlikely(!process_has_started()) && !process_start_early(op->function))
		return;

	struct thread *thread = lifecycle_current();

	if (unlikely(!thread)) {
		process_count_dropped(op->kind == OP_ENTER && self != &thread_inert);
		return;
	}
	if (!config.pattern_count || !(filter_verdict(op->function) & VERDICT_SKIP))
		calls_submit(thread, op);
}

void calls_drain(void)
{
	struct thread *thread = lifecycle_current();

	if (thread && !LOAD(thread->busy))
		calls_sync(thread, 0);
}
