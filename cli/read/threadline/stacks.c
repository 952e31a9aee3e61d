/* SPDX-License-Identifier: MIT */
/* Stacks that the library states outright, and how they are squared with those built from calls. */
#include "cli/read/threadline/state.h"

struct coroutine {
	struct call_stack *stack;
	uint32_t gaps; /* of the process, when it last ran */
};

/* Whether LTTng has reported a loss of its own since the last that is known of the thread. */
static bool follows_loss(struct threadline *self, const struct traced_thread *thread)
{
	const struct traced_process *process = thread->owner;

	return !(process->flags & PROCESS_FLIGHT) &&
	       traced_trace(self, process->trace)->lost_until_ns > thread->thread->now_ns;
}

void stack_gap(struct threadline *self, struct traced_thread *thread, int64_t to_ns)
{
	/* What was lost cannot be counted apart from what was overwritten. */
	if (thread->owner->overwritten && follows_loss(self, thread))
		self->model->lost_calls_unknown = true;
	model_gap(self->model, thread->thread, to_ns);
	thread->owner->gaps++;
	thread->packed.has_batch = false;
	thread->direct.after_gap = true;
	/* A flight recorder overwrites calls on purpose. */
	if (thread->owner->overwritten)
		return;
	self->any_gap = true;
	self->uncounted_gaps += !thread->in_uncounted_gap;
	thread->in_uncounted_gap = true;
}

bool stack_was_paused(struct traced_thread *thread, uint32_t pauses)
{
	bool paused = thread->pauses_known && pauses != thread->pauses;

	thread->pauses_known = true;
	thread->pauses = pauses;
	return paused;
}

static void switch_to(struct threadline *self, struct traced_thread *traced, uint64_t id,
		      int64_t time_ns)
{
	struct thread *thread = traced->thread;
	struct traced_process *process = traced->owner;

	if (id == 0) {
		model_switch_stack(self->model, thread, &thread->own_stack, time_ns);
		return;
	}

	struct coroutine *coroutine =
		g_hash_table_lookup(process->coroutines, GSIZE_TO_POINTER(id));

	if (!coroutine) {
		coroutine = g_new0(struct coroutine, 1);
		coroutine->stack = model_stack_create(self->model, process->process);
		g_hash_table_insert(process->coroutines, GSIZE_TO_POINTER(id), coroutine);
	}

	/*
	 * Calls were lost since this coroutine last ran, and it may have run among them. Its old
	 * frames may then name the right functions and still be other calls, so they are ended.
	 */
	bool doubtful = coroutine->gaps != process->gaps && thread->stack != coroutine->stack;

	model_switch_stack(self->model, thread, coroutine->stack, time_ns);
	if (doubtful)
		model_unwind(self->model, thread, 0, time_ns, CALL_GAP);
	coroutine->gaps = process->gaps;
}

/* 0 where the frame is not given. */
static uint64_t address_at(const struct known_stack *stack, uint32_t index)
{
	uint32_t first_inner = stack->depth - stack->inner;

	if (index < stack->outer)
		return stack->addresses[index];
	return index < first_inner ? 0 : stack->addresses[stack->outer + index - first_inner];
}

static uint32_t agreeing_depth(struct threadline *self, struct thread *thread,
			       const struct known_stack *stack)
{
	uint32_t common = MIN(stack->depth, thread->stack->depth);

	for (uint32_t i = 0; i < common; i++) {
		if (i == stack->outer)
			i = stack->depth - stack->inner;
		if (i >= common)
			break;

		const struct function *have = thread->stack->frames[i].function;

		if (have != function_at(self, thread->process, address_at(stack, i)))
			return i;
	}
	return common;
}

void stack_assert(struct threadline *self, struct traced_thread *traced,
		  const struct known_stack *stack, int64_t time_ns)
{
	struct thread *thread = traced->thread;

	switch_to(self, traced, stack->id, time_ns);

	uint32_t depth = agreeing_depth(self, thread, stack);

	model_unwind(self->model, thread, depth, thread->now_ns, CALL_GAP);
	for (; depth < stack->depth; depth++)
		model_enter(self->model, thread,
			    function_at(self, thread->process, address_at(stack, depth)), time_ns,
			    true);
}
