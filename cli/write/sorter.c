/* SPDX-License-Identifier: MIT */
/*
 * Each thread's events go to a lane of their own, as a tag, the time since the one before, and a
 * number. The replay merges the lanes. Pointers are stored as they are: the model outlives this.
 */
#include "cli/write/sorter.h"

#include "cli/util/error.h"
#include "cli/util/heap.h"

#define VARINT_MAX 10
#define RECORD_MAX (1 + 2 * VARINT_MAX)

enum tag {
	TAG_LEAVE, /* plus enum call_end */
	TAG_ENTER = TAG_LEAVE + CALL_GAP + 1,
	TAG_ENTER_INHERITED, /* these two have the function's id */
	TAG_SWITCH,          /* the stack's id */
	TAG_GAP,
	TAG_GAP_END, /* the gap's length */
	TAG_END,
	TAG_SCHED, /* the CPU and the state */
	TAG_POINT, /* the size of a mark's fields; then struct point, then those fields */
};

#define SCHED_STATES (CPU_UNKNOWN + 1)

struct lane {
	struct thread *thread;
	int64_t time_ns; /* of the record stored last, or at hand */

	/* For the replay. */
	const uint8_t *next; /* just after the time of the record at hand; NULL before the first */
	enum tag tag;
	guint chunk;

	struct track track;
	int64_t first_ns;
};

struct sorted_stack {
	struct call_stack stack;
	int64_t used_ns; /* for a coroutine, while events are stored */
};

struct replay {
	struct sorter *sorter;
	struct sink *sink;
};

static inline uint8_t *put_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

static inline uint64_t take_varint(const uint8_t **in)
{
	uint64_t value = 0;

	for (int shift = 0;; shift += 7) {
		uint8_t byte = *(*in)++;

		value |= (uint64_t) (byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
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

static struct sorted_stack *stack_of(struct sorter *sorter, const struct call_stack *stack)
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

static void on_leave(struct sink *sink, struct thread *thread,
		     const struct frame *frame G_GNUC_UNUSED, int64_t end_ns, enum call_end how)
{
	struct sorter *sorter = sorter_of(sink);

	store(sorter, lane_of(sorter, thread, false), TAG_LEAVE + how, end_ns, 0, 0);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct sorter *sorter = sorter_of(sink);
	struct lane *lane = lane_of(sorter, thread, false);
	struct sorted_stack *to = stack_of(sorter, thread->stack);

	/* Whatever the clocks say, a coroutine resumes after the thread before let go of it. */
	if (to->stack.thread && to->stack.thread != thread)
		time_ns = MAX(time_ns, to->used_ns + 1);
	to->stack.thread = thread;
	store(sorter, lane, TAG_SWITCH, time_ns, to->stack.id, 0);
	stack_of(sorter, from)->used_ns = lane->time_ns;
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
	size_t size = fields ? g_variant_get_size(fields) : 0;
	uint8_t *out = store(sorter, lane, TAG_POINT, point->time_ns, size, sizeof(*point) + size);

	memcpy(out, point, sizeof(*point));
	if (size > 0)
		memcpy(out + sizeof(*point), g_variant_get_data(fields), size);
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

static inline void replay_enter(const struct replay *replay, struct lane *lane,
				uint64_t function_id)
{
	struct call_stack *stack = lane->thread->stack;

	if (G_UNLIKELY(stack->depth == stack->capacity)) {
		stack->capacity = MAX(8, stack->capacity * 2);
		stack->frames = g_renew(struct frame, stack->frames, stack->capacity);
	}
	stack->frames[stack->depth++] =
		(struct frame){ .function = replay->sorter->functions->pdata[function_id],
				.start_ns = lane->time_ns,
				.inherited = lane->tag == TAG_ENTER_INHERITED };
	replay->sink->ops->enter(replay->sink, lane->thread, &stack->frames[stack->depth - 1]);
}

static inline void replay_leave(const struct replay *replay, struct lane *lane)
{
	struct call_stack *stack = lane->thread->stack;

	if (G_UNLIKELY(stack->depth == 0))
		return;
	replay->sink->ops->leave(replay->sink, lane->thread, &stack->frames[stack->depth - 1],
				 lane->time_ns, lane->tag - TAG_LEAVE);
	stack->depth--;
}

static void replay_switch(const struct replay *replay, struct lane *lane, uint64_t stack_id)
{
	struct sorted_stack *to = replay->sorter->stacks->pdata[stack_id];
	struct call_stack *from = lane->thread->stack;

	lane->thread->stack = &to->stack;
	to->stack.thread = lane->thread;
	replay->sink->ops->stack_switched(replay->sink, lane->thread, from, lane->time_ns);
}

static void replay_end(const struct replay *replay, struct lane *lane)
{
	lane->thread->now_ns = lane->time_ns;
	replay->sink->ops->thread_ended(replay->sink, lane->thread);
}

static void replay_point(const struct replay *replay, struct lane *lane, uint64_t number)
{
	struct point point = { .kind = POINT_SCHED,
			       .sched = { number % SCHED_STATES,
					  (int) (number / SCHED_STATES - 1) } };
	g_autoptr(GVariant) fields = NULL;

	if (lane->tag == TAG_POINT) {
		memcpy(&point, lane->next, sizeof(point));
		lane->next += sizeof(point) + number;
	}
	if (point.kind == POINT_MARK && point.mark.fields) {
		void *copy = g_memdup2(lane->next - number, number);

		point.mark.fields = fields = g_variant_ref_sink(g_variant_new_from_data(
			G_VARIANT_TYPE_VARDICT, copy, number, FALSE, g_free, copy));
	}
	point.time_ns = lane->time_ns;
	replay->sink->ops->point(replay->sink, lane->thread, &point);
}

static inline void replay_record(const struct replay *replay, struct lane *lane)
{
	const struct sink_ops *ops = replay->sink->ops;
	uint64_t number = lane->tag >= TAG_ENTER ? take_varint(&lane->next) : 0;

	if (lane->tag < TAG_ENTER)
		replay_leave(replay, lane);
	else if (lane->tag <= TAG_ENTER_INHERITED)
		replay_enter(replay, lane, number);
	else if (lane->tag == TAG_SWITCH)
		replay_switch(replay, lane, number);
	else if (lane->tag == TAG_GAP)
		ops->gap(replay->sink, lane->thread, lane->time_ns, TIME_UNKNOWN);
	else if (lane->tag == TAG_GAP_END)
		ops->gap(replay->sink, lane->thread, lane->time_ns - number, lane->time_ns);
	else if (lane->tag == TAG_END)
		replay_end(replay, lane);
	else
		replay_point(replay, lane, number);
}

/* Moves to the lane's next record; false at its end. */
static inline bool advance(struct sorter *sorter, struct lane *lane)
{
	if (G_UNLIKELY(!lane->next || lane->next == lane->track.data + lane->track.used)) {
		if (!spill_load(&sorter->spill, &lane->track, lane->chunk++))
			return false;
		lane->next = lane->track.data;
	}
	lane->tag = *lane->next++;
	lane->time_ns += take_varint(&lane->next);
	return true;
}

static bool has_stacks(const struct sorter *sorter)
{
	return sorter->functions->len > 0 || sorter->has_coroutines;
}

static void rewind_lanes(struct sorter *sorter, struct heap *heap)
{
	for (guint i = 0; i < sorter->lanes->len; i++) {
		struct lane *lane = sorter->lanes->pdata[i];

		if (!lane)
			continue;
		spill_release(&sorter->spill, &lane->track);
		if (has_stacks(sorter))
			lane->thread->stack = &stack_of(sorter, &lane->thread->own_stack)->stack;
		lane->next = NULL;
		lane->chunk = lane->time_ns = 0;
		heap_push(heap, (struct heap_entry){ lane->first_ns, i, lane });
	}
}

static void restore_threads(struct sorter *sorter)
{
	for (guint i = 0; i < sorter->lanes->len; i++) {
		struct lane *lane = sorter->lanes->pdata[i];

		if (!lane)
			continue;
		if (has_stacks(sorter))
			lane->thread->stack = &lane->thread->own_stack;
		track_unload(&lane->track);
	}
}

/* With thousands of threads, the replay would mostly wait for memory. */
static inline void prefetch_next(const struct heap *heap)
{
	for (size_t i = 1; i < MIN(heap->count, 3); i++) {
		const struct lane *lane = heap->entries[i].item;

		__builtin_prefetch(lane->next);
		__builtin_prefetch(lane->thread);
	}
	for (size_t i = 3; i < MIN(heap->count, 7); i++)
		__builtin_prefetch(heap->entries[i].item);
}

bool sorter_replay(struct sorter *sorter, struct sink *sink, bool strict, GError **error)
{
	const struct replay replay = { sorter, sink };
	struct heap heap = { 0 };

	/* Holding one thread back could let another overtake it on a coroutine that they share. */
	strict &= !sorter->has_coroutines;
	rewind_lanes(sorter, &heap);
	while (heap.count > 0 && !sink->done && !sorter->spill.failure) {
		struct lane *lane = heap.entries->item;
		int64_t free_ns = heap.entries->time; /* when its next event may happen */

		prefetch_next(&heap);
		/* A lane is loaded only when its time has come. */
		if (G_LIKELY(lane->next)) {
			replay_record(&replay, lane);
			free_ns += strict && lane->tag <= TAG_ENTER_INHERITED;
		}
		if (G_LIKELY(advance(sorter, lane))) {
			heap_retime(&heap, MAX(lane->time_ns, free_ns));
		} else {
			track_unload(&lane->track);
			heap_pop(&heap);
		}
	}
	heap_clear(&heap);
	restore_threads(sorter);
	return !sorter->spill.failure || fail(error, "%s", sorter->spill.failure->message);
}
