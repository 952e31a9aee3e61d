/* SPDX-License-Identifier: MIT */
/* Holds each entry back until its call, or one within it, is known to stay. */
#include "cli/write/thinner.h"

struct thinner {
	struct sink sink;
	int64_t threshold_ns;
	GArray *settled; /* by stack id: so many of its outermost frames are known to stay */
	/* Either this, */
	struct sorter *to;
	/* or these. */
	const size_t *call_sizes;
	struct budget *budget;
};

static struct thinner *thinner_of(struct sink *sink)
{
	return sink_owner(sink, struct thinner, sink);
}

static uint32_t *settled_of(struct thinner *self, const struct call_stack *stack)
{
	if (G_UNLIKELY(stack->id >= self->settled->len))
		g_array_set_size(self->settled, stack->id + 1);
	return &g_array_index(self->settled, uint32_t, stack->id);
}

static void keep_frames(struct thinner *self, struct thread *thread, const struct call_stack *stack)
{
	for (uint32_t *next = settled_of(self, stack); *next < stack->depth; ++*next)
		if (self->to)
			sorter_ops.enter(&self->to->sink, thread, &stack->frames[*next]);
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	if (frame->inherited)
		keep_frames(thinner_of(sink), thread, thread->stack);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct thinner *self = thinner_of(sink);
	uint32_t *settled = settled_of(self, thread->stack);
	bool stays = *settled == thread->stack->depth || how == CALL_OPEN || how == CALL_GAP;
	int64_t weight = stays ? WEIGHT_KEEP : end_ns - frame->start_ns;

	if (weight < self->threshold_ns)
		return;
	if (self->to || stays)
		keep_frames(self, thread, thread->stack);
	if (self->to)
		sorter_ops.leave(&self->to->sink, thread, frame, end_ns, how);
	else
		budget_add(self->budget, weight, self->call_sizes[thread->id]);
	*settled = MIN(*settled, thread->stack->depth - 1);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct thinner *self = thinner_of(sink);

	keep_frames(self, thread, from);
	if (self->to)
		sorter_ops.stack_switched(&self->to->sink, thread, from, time_ns);
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	struct sorter *to = thinner_of(sink)->to;

	if (to && to_ns != TIME_UNKNOWN)
		sorter_ops.gap(&to->sink, thread, from_ns, to_ns);
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	struct sorter *to = thinner_of(sink)->to;

	if (to)
		sorter_ops.thread_ended(&to->sink, thread);
}

/* The entries that are still held back lie before it. */
static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct sorter *to = thinner_of(sink)->to;

	if (to)
		sorter_add_late_point(to, thread, point);
}

static bool run(struct sorter *from, struct thinner self, GError **error)
{
	static const struct sink_ops ops = { .thread_ended = on_thread_ended,
					     .enter = on_enter,
					     .leave = on_leave,
					     .stack_switched = on_stack_switched,
					     .gap = on_gap,
					     .point = on_point,
					     .sample = on_point };
	g_autoptr(GArray) settled = g_array_new(FALSE, TRUE, sizeof(uint32_t));

	self.sink.ops = &ops;
	self.settled = settled;
	return sorter_replay(from, &self.sink, false, error);
}

bool thinner_measure(struct sorter *from, int64_t threshold_ns, const size_t *call_sizes,
		     struct budget *budget, GError **error)
{
	return run(from,
		   (struct thinner){ .threshold_ns = threshold_ns,
				     .call_sizes = call_sizes,
				     .budget = budget },
		   error);
}

bool thinner_copy(struct sorter *from, int64_t threshold_ns, struct sorter *to, GError **error)
{
	return run(from, (struct thinner){ .threshold_ns = threshold_ns, .to = to }, error);
}
