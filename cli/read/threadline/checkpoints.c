/* SPDX-License-Identifier: MIT */
/*
 * threadline:stack, a checkpoint: it gives a thread's whole stack, and says how many batches or
 * direct events came before it. That shows whether the stack built from the calls can be trusted.
 */
#include "cli/read/threadline/state.h"

/* True if the stack that the batches have built is stale. */
static bool check_packed(struct threadline *self, struct traced_thread *traced,
			 const struct event *event, const struct stack_fields *fields)
{
	packed_expect(self, traced, fields->next_batch, event->time_ns);
	/* The count of a thread that runs may include one entry that has not been sent yet. */
	packed_expect_calls(self, traced, fields->calls - (fields->calls > 0), event);
	if (!traced->packed.has_batch)
		packed_count(self, traced, fields->calls, fields->time);
	return !traced->packed.has_batch;
}

bool on_stack(struct threadline *self, const struct event *event, const struct stack_fields *fields)
{
	if (comes_before_dump(self, event, fields->pid))
		return true;

	struct traced_thread *traced = named_thread(self, event, fields->pid, fields->tid);
	uint64_t first = fields->first, depth = fields->depth;

	traced->tallies_count = true;
	if (traced->thread->ended || traced->thread->helper || depth > MODEL_MAX_DEPTH)
		return true;
	if (!traced->frames)
		traced->frames = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	if (first == 0)
		g_array_set_size(traced->frames, 0);
	if (first != traced->frames->len)
		return true;
	g_array_append_vals(traced->frames, fields->frames.at, fields->frames.count);
	if (traced->frames->len != depth)
		return true;

	bool stale = traced_trace(self, event->trace)->packed
			     ? check_packed(self, traced, event, fields)
			     : direct_check(self, traced, event, fields->direct_events);

	if (stack_was_paused(traced, fields->pauses)) {
		/* Nobody counts the calls that are made while a session is stopped. */
		self->model->lost_calls_unknown = true;
		if (traced->thread->stack->depth)
			stack_gap(self, traced, event->time_ns);
		stale = true;
	}
	if (stale)
		stack_assert(self, traced,
			     &(struct known_stack){ fields->stack, depth, depth, 0,
						    (const uint64_t *) traced->frames->data },
			     event->time_ns);
	traced->stated_ns = event->time_ns;
	g_array_set_size(traced->frames, 0);
	return true;
}
