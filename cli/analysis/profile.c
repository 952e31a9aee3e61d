/* SPDX-License-Identifier: MIT */
/*
 * Sums calls into rows. This runs for every event of a report, so an entry or exit costs one probe
 * of a small table that belongs to its stack, and scheduling costs nothing unless it was recorded.
 */
#include "cli/analysis/profile-rows.h"
#include "cli/model/run.h"
#include "cli/util/sum.h"

#include <string.h>

#define FIRST_CAPACITY 16
#define NO_STACK UINT32_MAX

/* A function on one stack. */
struct slot {
	const struct function *function; /* NULL for a free slot */
	struct profile_row *row;
	uint32_t active; /* its open frames: only the outermost adds to the total time */
	bool is_copy;    /* then the frames are counted in the slot of row->function */
	uint8_t state;   /* of enum cpu_state, during a run on a scheduled track */
	int64_t entered_ns[CPU_UNKNOWN]; /* the track's clocks when the outermost began */
};

/* What is kept for each stack. */
struct track {
	struct slot *slots; /* open addressing, by function id */
	uint32_t mask, used;
	bool scheduled;
	enum cpu_state state;
	int64_t now_ns;
	int64_t clocks_ns[CPU_UNKNOWN]; /* the time that it has spent in each state */
};

struct thread_state {
	bool scheduled;
	enum cpu_state state;
};

static struct call_profile *owner(struct sink *sink)
{
	return sink_owner(sink, struct call_profile, sink);
}

/* The caller may change any track, so the quick path is shut until remember_track(). */
static struct track *track_of(struct call_profile *profile, const struct call_stack *stack)
{
	profile->quick_stack = NO_STACK;
	if (G_UNLIKELY(stack->id >= profile->tracks->len))
		g_array_set_size(profile->tracks, stack->id + 1);

	struct track *track = &g_array_index(profile->tracks, struct track, stack->id);

	if (G_UNLIKELY(!track->slots)) {
		track->slots = g_new0(struct slot, FIRST_CAPACITY);
		track->mask = FIRST_CAPACITY - 1;
	}
	return track;
}

/* The function's slot, or the free one where it belongs. */
static inline struct slot *probe(struct slot *slots, uint32_t mask, const struct function *function)
{
	struct slot *slot;

	for (uint32_t i = function->id, step = 1;; i += step++) {
		slot = &slots[i & mask];
		if (G_LIKELY(slot->function == function) || !slot->function)
			return slot;
	}
}

static void grow(struct track *track)
{
	g_autofree struct slot *old = track->slots;
	uint32_t capacity = track->mask + 1;

	track->slots = g_new0(struct slot, 2 * capacity);
	track->mask = 2 * capacity - 1;
	for (uint32_t i = 0; i < capacity; i++)
		if (old[i].function)
			*probe(track->slots, track->mask, old[i].function) = old[i];
}

static struct slot *add_slot(struct track *track, const struct function *function,
			     struct profile_row *row)
{
	struct slot *slot = probe(track->slots, track->mask, function);

	if (slot->function)
		return slot;
	if (++track->used > track->mask / 2) {
		grow(track);
		slot = probe(track->slots, track->mask, function);
	}
	*slot = (struct slot){ .function = function,
			       .row = row,
			       .is_copy = row->function != function };
	return slot;
}

static struct slot *find_slot(struct call_profile *profile, struct track *track,
			      const struct thread *thread, const struct function *function)
{
	struct slot *slot = probe(track->slots, track->mask, function);

	if (!slot->function) {
		struct profile_row *row =
			profile_row_of(profile, thread, profile_representative(profile, function));

		profile->packed |= thread->batched;
		add_slot(track, row->function, row);
		slot = add_slot(track, function, row);
	}
	if (slot->is_copy)
		slot = probe(track->slots, track->mask, slot->row->function);
	/* A coroutine has moved to another thread. */
	if (slot->row->thread && slot->row->thread != thread)
		slot->row = profile_row_of(profile, thread, slot->function);
	return slot;
}

/* Calls come in long runs on one stack. Most have no clocks to run, and rows that never change. */
static void remember_track(struct call_profile *profile, const struct call_stack *stack,
			   const struct track *track)
{
	if (track->scheduled || (profile->by_thread && stack->number != 0))
		return;
	profile->quick_stack = stack->id;
	profile->quick_slots = track->slots;
	profile->quick_mask = track->mask;
}

/* The slot in the usual case, which needs no call and so no stack frame; else NULL. */
static inline struct slot *find_slot_quickly(const struct call_profile *profile,
					     const struct call_stack *stack,
					     const struct function *function)
{
	if (G_UNLIKELY(stack->id != profile->quick_stack))
		return NULL;

	struct slot *slot = probe(profile->quick_slots, profile->quick_mask, function);

	return G_LIKELY(slot->function && !slot->is_copy) ? slot : NULL;
}

/* Runs the clock of the track's state up to a time, during which its stack had DEPTH frames. */
static void run_clock(struct call_profile *profile, const struct thread *thread,
		      const struct call_stack *stack, uint32_t depth, int64_t time_ns)
{
	struct track *track = track_of(profile, stack);
	int64_t elapsed_ns = MAX(time_ns - track->now_ns, 0);

	track->now_ns += elapsed_ns;
	if (!track->scheduled || track->state == CPU_UNKNOWN)
		return;
	track->clocks_ns[track->state] += elapsed_ns;
	if (depth > 0)
		find_slot(profile, track, thread, stack->frames[depth - 1].function)
			->row->self_in_ns[track->state] += elapsed_ns;
}

static void set_state(struct call_profile *profile, const struct thread *thread,
		      const struct call_stack *stack, enum cpu_state state, int64_t time_ns)
{
	struct track *track = track_of(profile, stack);

	run_clock(profile, thread, stack, stack->depth, time_ns);
	track->scheduled = true;
	track->state = state;
}

static inline void count_entry(struct slot *slot, const struct frame *frame)
{
	slot->row->calls += !frame->inherited;
	slot->active++;
}

G_GNUC_NO_INLINE static void enter_slowly(struct call_profile *profile, const struct thread *thread,
					  const struct frame *frame)
{
	struct track *track = track_of(profile, thread->stack);

	run_clock(profile, thread, thread->stack, thread->stack->depth - 1, frame->start_ns);

	struct slot *slot = find_slot(profile, track, thread, frame->function);

	if (slot->active == 0)
		memcpy(slot->entered_ns, track->clocks_ns, sizeof(slot->entered_ns));
	remember_track(profile, thread->stack, track);
	count_entry(slot, frame);
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct slot *slot = find_slot_quickly(owner(sink), thread->stack, frame->function);

	if (G_LIKELY(slot))
		count_entry(slot, frame);
	else
		enter_slowly(owner(sink), thread, frame);
}

static inline void count_exit(struct slot *slot, const struct frame *frame, int64_t end_ns,
			      enum call_end how)
{
	struct profile_row *row = slot->row;
	int64_t duration_ns = end_ns - frame->start_ns;

	sum_add(&row->self_ns, duration_ns - frame->child_ns);
	sum_add(&row->total_ns, --slot->active == 0 ? duration_ns : 0);
	if (G_UNLIKELY(frame->inherited || how != CALL_RETURNED)) {
		row->unwound += how == CALL_UNWOUND;
		if (frame->inherited || how != CALL_UNWOUND) {
			row->incomplete++;
			return;
		}
	}
	histogram_add(&row->durations, duration_ns);
}

G_GNUC_NO_INLINE static void leave_slowly(struct call_profile *profile, const struct thread *thread,
					  const struct frame *frame, int64_t end_ns,
					  enum call_end how)
{
	struct track *track = track_of(profile, thread->stack);

	run_clock(profile, thread, thread->stack, thread->stack->depth, end_ns);

	struct slot *slot = find_slot(profile, track, thread, frame->function);

	slot->row->scheduled |= track->scheduled;
	for (int state = 0; slot->active == 1 && state < CPU_UNKNOWN; state++)
		sum_add(&slot->row->total_in_ns[state],
			track->clocks_ns[state] - slot->entered_ns[state]);
	remember_track(profile, thread->stack, track);
	count_exit(slot, frame, end_ns, how);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct slot *slot = find_slot_quickly(owner(sink), thread->stack, frame->function);

	if (G_LIKELY(slot))
		count_exit(slot, frame, end_ns, how);
	else
		leave_slowly(owner(sink), thread, frame, end_ns, how);
}

static inline void *begin_in_run(void *data, const struct function *function)
{
	const struct track *track = data;
	struct slot *slot = probe(track->slots, track->mask, function);

	if (G_UNLIKELY(!slot->function))
		return NULL;
	if (G_UNLIKELY(slot->is_copy))
		slot = probe(track->slots, track->mask, slot->row->function);
	slot->active++;
	return slot;
}

static inline void end_in_run(void *account, int64_t ns, int64_t self_ns)
{
	struct slot *slot = account;
	struct profile_row *row = slot->row;

	row->calls++;
	sum_add(&row->self_ns, self_ns);
	sum_add(&row->total_ns, --slot->active == 0 ? ns : 0);
	histogram_add(&row->durations, ns);
}

static inline void *begin_in_state(void *data, const struct function *function)
{
	struct slot *slot = begin_in_run(data, function);

	if (G_LIKELY(slot))
		slot->state = ((const struct track *) data)->state;
	return slot;
}

static inline void end_in_state(void *account, int64_t ns, int64_t self_ns)
{
	struct slot *slot = account;

	end_in_run(slot, ns, self_ns);
	slot->row->scheduled = true;
	slot->row->self_in_ns[slot->state] += self_ns;
	sum_add(&slot->row->total_in_ns[slot->state], slot->active == 0 ? ns : 0);
}

/* A run lies within one state. The track's clock is run over it later, as if it had no calls. */
static void walk_in_state(struct call_profile *profile, const struct thread *thread,
			  struct call_run *run)
{
	const struct call_stack *stack = thread->stack;
	struct track *track = track_of(profile, stack);

	if (!track->scheduled || track->state == CPU_UNKNOWN ||
	    (profile->by_thread && stack->number != 0))
		return;
	run_walk(run, track, begin_in_state, end_in_state);
	for (uint32_t i = 1; i <= run->depth; i++)
		((struct slot *) run->frames[i].account)->row->self_in_ns[track->state] -=
			run->frames[i].child_ns;
	if (stack->depth > 0)
		find_slot(profile, track, thread, stack->frames[stack->depth - 1].function)
			->row->self_in_ns[track->state] -= run->frames[0].child_ns;
}

static void on_run(struct sink *sink, struct thread *thread, struct call_run *run)
{
	struct call_profile *profile = owner(sink);
	struct track track = { .slots = profile->quick_slots, .mask = profile->quick_mask };

	if (thread->stack->id == profile->quick_stack)
		run_walk(run, &track, begin_in_run, end_in_run);
	else
		walk_in_state(profile, thread, run);
	/* The calls that are still open come again, through on_enter(). */
	for (uint32_t i = 1; i <= run->depth; i++)
		((struct slot *) run->frames[i].account)->active--;
}

static struct thread_state *state_of(struct call_profile *profile, const struct thread *thread)
{
	if (thread->id >= profile->threads->len)
		g_array_set_size(profile->threads, thread->id + 1);
	return &g_array_index(profile->threads, struct thread_state, thread->id);
}

bool profile_is_scheduled(const struct call_profile *profile, const struct thread *thread)
{
	return thread->id < profile->threads->len &&
	       g_array_index(profile->threads, struct thread_state, thread->id).scheduled;
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct call_profile *profile = owner(sink);
	const struct thread_state *state = state_of(profile, thread);

	if (!state->scheduled)
		return;
	set_state(profile, thread, from, CPU_BLOCKED, time_ns);
	set_state(profile, thread, thread->stack, state->state, time_ns);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	if (point->kind != POINT_SCHED)
		return;
	*state_of(owner(sink), thread) = (struct thread_state){ true, point->sched.state };
	set_state(owner(sink), thread, thread->stack, point->sched.state, point->time_ns);
}

static bool on_muted(struct sink *sink, struct thread *thread, const struct function *function,
		     uint64_t calls, G_GNUC_UNUSED int64_t time_ns)
{
	struct profile_row *row =
		profile_row_of(owner(sink), thread, profile_representative(owner(sink), function));

	row->calls += calls;
	row->muted_calls += calls;
	return true;
}

static void clear_track(void *data)
{
	struct track *track = data;

	g_clear_pointer(&track->slots, g_free);
	track->used = 0;
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	clear_track(track_of(owner(sink), thread->stack));
}

struct call_profile *profile_create(bool by_thread)
{
	static const struct sink_ops ops = {
		.thread_ended = on_thread_ended,
		.enter = on_enter,
		.leave = on_leave,
		.run = on_run,
		.shares = &profile_share_ops,
		.stack_switched = on_stack_switched,
		.point = on_point,
		.sample = profile_take_sample,
		.muted = on_muted,
	};
	struct call_profile *profile = g_new0(struct call_profile, 1);

	profile->sink.ops = &ops;
	profile->by_thread = by_thread;
	profile->quick_stack = NO_STACK;
	profile_rows_init(profile);
	profile->threads = g_array_new(FALSE, TRUE, sizeof(struct thread_state));
	profile->tracks = g_array_new(FALSE, TRUE, sizeof(struct track));
	g_array_set_clear_func(profile->tracks, clear_track);
	return profile;
}

void profile_finish(struct call_profile *profile)
{
	g_array_set_size(profile->tracks, 0);
	g_hash_table_remove_all(profile->row_set);
	g_hash_table_remove_all(profile->definitions);
}

void profile_destroy(struct call_profile *profile)
{
	if (!profile)
		return;
	g_array_unref(profile->tracks);
	g_array_unref(profile->threads);
	profile_rows_deinit(profile);
	g_free(profile);
}
