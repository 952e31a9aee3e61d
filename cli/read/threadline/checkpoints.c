/* SPDX-License-Identifier: MIT */
/*
 * threadline:stack, a checkpoint: it gives a thread's whole stack, and says how many batches or
 * direct events came before it. That shows whether the stack built from the calls can be trusted.
 */
#include "cli/read/threadline/state.h"

bool on_stack(void *state, const struct event *event)
{
	enum {
		STACK = 2,
		DEPTH,
		PAUSES,
		NEXT_BATCH,
		DIRECT_EVENTS,
		FIRST,
		FRAMES
	};
	struct threadline *self = state;

	if (comes_before_dump(self, event))
		return true;

	struct traced_thread *traced = named_thread(self, event);
	uint64_t first = event_uint(event, FIRST), depth = event_uint(event, DEPTH);
	size_t count;
	const uint64_t *frames = event_words(event, FRAMES, &count);

	if (traced->thread->ended || traced->thread->helper || depth > MODEL_MAX_DEPTH)
		return true;
	if (!traced->frames)
		traced->frames = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	if (first == 0)
		g_array_set_size(traced->frames, 0);
	if (first != traced->frames->len)
		return true;
	g_array_append_vals(traced->frames, frames, (guint) count);
	if (traced->frames->len != depth)
		return true;

	bool stale =
		traced_trace(self, event->trace)->packed
			? packed_expect(self, traced, event_uint(event, NEXT_BATCH), event->time_ns)
			: direct_check(self, traced, event, event_uint(event, DIRECT_EVENTS));

	if (stack_was_paused(traced, (uint32_t) event_uint(event, PAUSES))) {
		if (traced->thread->stack->depth)
			stack_gap(self, traced, event->time_ns);
		stale = true;
	}
	if (stale)
		stack_assert(self, traced,
			     &(struct known_stack){ event_uint(event, STACK), depth, depth, 0,
						    (const uint64_t *) traced->frames->data },
			     event->time_ns);
	traced->stated_ns = event->time_ns;
	g_array_set_size(traced->frames, 0);
	return true;
}
