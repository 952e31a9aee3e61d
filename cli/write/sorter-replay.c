/* SPDX-License-Identifier: MIT */
/* Merges the lanes of a sorter by time, and gives their events to a sink. */
#include "cli/util/error.h"
#include "cli/util/heap.h"
#include "cli/write/sorter-internal.h"

struct replay {
	struct sorter *sorter;
	struct sink *sink;
};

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
	g_clear_pointer(&stack->frames[stack->depth - 1].values, g_bytes_unref);
	stack->depth--;
}

static void replay_values(struct lane *lane, uint64_t size)
{
	struct call_stack *stack = lane->thread->stack;

	if (stack->depth > 0)
		stack->frames[stack->depth - 1].values = g_bytes_new(lane->next, size);
	lane->next += size;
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
	g_autoptr(GArray) holds = NULL;

	if (lane->tag == TAG_POINT) {
		memcpy(&point, lane->next, sizeof(point));
		lane->next += sizeof(point) + number;
	}
	if (point.kind == POINT_MARK && point.mark.fields) {
		void *copy = g_memdup2(lane->next - number, number);

		fields = g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE_VARDICT, copy,
								    number, FALSE, g_free, copy));
		point.mark.fields = fields;
	}
	if (point.kind == POINT_WAIT && point.wait.holds) {
		holds = g_array_new(FALSE, FALSE, sizeof(struct hold));
		point.wait.holds = g_array_append_vals(holds, lane->next - number,
						       number / sizeof(struct hold));
	}
	point.time_ns = lane->time_ns;
	(point.kind == POINT_SAMPLE ? replay->sink->ops->sample
				    : replay->sink->ops->point)(replay->sink, lane->thread, &point);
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
	else if (lane->tag == TAG_VALUES)
		replay_values(lane, number);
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
			lane->thread->stack =
				&sorter_stack(sorter, &lane->thread->own_stack)->stack;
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
