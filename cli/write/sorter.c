/* SPDX-License-Identifier: MIT */
/* Stores the events of a sorter in its lanes. */
#include "cli/write/sorter-internal.h"

#define VARINT_MAX 10
#define RECORD_MAX (1 + 2 * VARINT_MAX)

static inline uint8_t *put_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

static struct sorter *sorter_of(struct sink *sink)
{
	return sink_owner(sink, struct sorter, sink);
}

static inline struct lane *lane_of(struct sorter *sorter, struct thread *thread, bool late)
{
	guint index = 2 * thread->id + late;

	if (G_UNLIKELY(index >= sorter->lanes->len))
		g_ptr_array_set_size(sorter->lanes, index + 1);
	if (G_UNLIKELY(!sorter->lanes->pdata[index]))
		sorter->lanes->pdata[index] = g_memdup2(
			&(struct lane){ .thread = thread, .first_ns = -1 }, sizeof(struct lane));
	return sorter->lanes->pdata[index];
}

struct sorted_stack *sorter_stack(struct sorter *sorter, const struct call_stack *stack)
{
	if (stack->id >= sorter->stacks->len)
		g_ptr_array_set_size(sorter->stacks, stack->id + 1);
	if (!sorter->stacks->pdata[stack->id]) {
		struct sorted_stack copy = { .stack = { .id = stack->id,
							.number = stack->number } };

		sorter->stacks->pdata[stack->id] = g_memdup2(&copy, sizeof(copy));
	}
	return sorter->stacks->pdata[stack->id];
}

/* Returns where EXTRA more bytes go. */
static inline uint8_t *store(struct sorter *sorter, struct lane *lane, enum tag tag,
			     int64_t time_ns, uint64_t number, size_t extra)
{
	uint8_t *out = spill_reserve(&sorter->spill, &lane->track, RECORD_MAX + extra);

	time_ns = MAX(time_ns, lane->time_ns);
	if (G_UNLIKELY(lane->first_ns < 0))
		lane->first_ns = time_ns;
	*out++ = tag;
	out = put_varint(out, time_ns - lane->time_ns);
	if (tag >= TAG_ENTER)
		out = put_varint(out, number);
	lane->time_ns = time_ns;
	lane->track.used = out + extra - lane->track.data;
	if (G_UNLIKELY(sorter->spill.failure))
		sorter->sink.done = true;
	return out;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct sorter *sorter = sorter_of(sink);

	if (G_UNLIKELY(frame->function->id >= sorter->functions->len))
		g_ptr_array_set_size(sorter->functions, frame->function->id + 1);
	sorter->functions->pdata[frame->function->id] = (void *) frame->function;
	store(sorter, lane_of(sorter, thread, false), TAG_ENTER + frame->inherited, frame->start_ns,
	      frame->function->id, 0);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct sorter *sorter = sorter_of(sink);
	struct lane *lane = lane_of(sorter, thread, false);

	if (G_UNLIKELY(frame->values)) {
		size_t size;
		const void *bytes = g_bytes_get_data(frame->values, &size);
		uint8_t *out = store(sorter, lane, TAG_VALUES, end_ns, size, size);

		if (size > 0)
			memcpy(out, bytes, size);
	}
	store(sorter, lane, TAG_LEAVE + how, end_ns, 0, 0);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct sorter *sorter = sorter_of(sink);
	struct lane *lane = lane_of(sorter, thread, false);
	struct sorted_stack *to = sorter_stack(sorter, thread->stack);

	/*
	 * A coroutine resumes on a thread only after its previous thread left it, even if their
	 * timestamps say otherwise.
	 */
	if (to->stack.thread && to->stack.thread != thread)
		time_ns = MAX(time_ns, to->used_ns + 1);
	to->stack.thread = thread;
	store(sorter, lane, TAG_SWITCH, time_ns, to->stack.id, 0);
	sorter_stack(sorter, from)->used_ns = lane->time_ns;
	sorter->has_coroutines = true;
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	struct sorter *sorter = sorter_of(sink);
	struct lane *lane = lane_of(sorter, thread, false);

	store(sorter, lane, TAG_GAP, from_ns, 0, 0);
	store(sorter, lane, TAG_GAP_END, to_ns, MAX(to_ns - lane->time_ns, 0), 0);
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	struct sorter *sorter = sorter_of(sink);
	struct lane *lane = lane_of(sorter, thread, false);

	store(sorter, lane, TAG_END, thread->end_ns, 0, 0);
	spill_release(&sorter->spill, &lane->track);
}

static void store_point(struct sorter *sorter, struct lane *lane, const struct point *point)
{
	if (point->kind == POINT_SCHED) {
		store(sorter, lane, TAG_SCHED, point->time_ns,
		      (uint64_t) ((uint32_t) point->sched.cpu + 1) * SCHED_STATES +
			      point->sched.state,
		      0);
		return;
	}

	GVariant *fields = point->kind == POINT_MARK ? point->mark.fields : NULL;
	const GArray *holds = point->kind == POINT_WAIT ? point->wait.holds : NULL;
	size_t size = fields  ? g_variant_get_size(fields)
		      : holds ? holds->len * sizeof(struct hold)
			      : 0;
	uint8_t *out = store(sorter, lane, TAG_POINT, point->time_ns, size, sizeof(*point) + size);

	memcpy(out, point, sizeof(*point));
	if (size > 0)
		memcpy(out + sizeof(*point), fields ? g_variant_get_data(fields) : holds->data,
		       size);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	store_point(sorter_of(sink), lane_of(sorter_of(sink), thread, false), point);
}

void sorter_add_late_point(struct sorter *sorter, struct thread *thread, const struct point *point)
{
	store_point(sorter, lane_of(sorter, thread, true), point);
}

const struct sink_ops sorter_ops = {
	.thread_ended = on_thread_ended,
	.enter = on_enter,
	.leave = on_leave,
	.stack_switched = on_stack_switched,
	.gap = on_gap,
	.point = on_point,
};

static void lane_destroy(void *data)
{
	if (data)
		track_clear(&((struct lane *) data)->track);
	g_free(data);
}

static void stack_destroy(void *data)
{
	if (data)
		g_free(((struct sorted_stack *) data)->stack.frames);
	g_free(data);
}

bool sorter_init(struct sorter *sorter, const char *directory, GError **error)
{
	*sorter = (struct sorter){ .sink.ops = &sorter_ops,
				   .lanes = g_ptr_array_new_with_free_func(lane_destroy),
				   .stacks = g_ptr_array_new_with_free_func(stack_destroy),
				   .functions = g_ptr_array_new() };
	return spill_open(&sorter->spill, directory, error);
}

void sorter_deinit(struct sorter *sorter)
{
	g_clear_pointer(&sorter->lanes, g_ptr_array_unref);
	g_clear_pointer(&sorter->stacks, g_ptr_array_unref);
	g_clear_pointer(&sorter->functions, g_ptr_array_unref);
	spill_close(&sorter->spill);
}
