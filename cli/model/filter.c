/* SPDX-License-Identifier: MIT */
/* The filter that passes a selection's events on to a sink. */
#include "cli/model/filter-view.h"
#include "cli/model/run.h"
#include "cli/model/selection.h"

struct thread_state {
	struct view *view; /* the one that the sink believes the thread to be on */
	int64_t now_ns;    /* of the latest event passed on */
	struct sched_event sched;
	bool past_range;
	bool sched_pending; /* it is from before the time range */
	bool sched_open;    /* the sink was given a state that must end with the range */
};

enum verdict {
	UNDECIDED,
	MATCHES,
	DIFFERS,
};

struct filter {
	struct sink_ops ops;
	const struct sink_ops *next;
	struct selection *selection;
	struct model *model;
	GPtrArray *views; /* by stack id */
	GArray *threads;  /* of struct thread_state, by id */
	GArray *verdicts; /* of uint8_t, by function id */
};

/* Calls the sink while THREAD seems to be on VIEW. */
#define PASS(filter, view, operation, thread, ...)                                               \
	do {                                                                                     \
		struct call_stack *real = (thread)->stack;                                       \
		(thread)->stack = &(view)->stack;                                                \
		if ((filter)->next->operation)                                                   \
			(filter)->next->operation((filter)->model->sink, thread, ##__VA_ARGS__); \
		(thread)->stack = real;                                                          \
	} while (0)

static struct filter *filter_of(struct sink *sink)
{
	return sink_owner(sink->ops, struct filter, ops);
}

static struct view *view_of(struct filter *filter, const struct call_stack *stack)
{
	if (stack->id >= filter->views->len)
		g_ptr_array_set_size(filter->views, stack->id + 1);
	if (!filter->views->pdata[stack->id]) {
		struct view *view = g_new0(struct view, 1);

		view->stack.id = stack->id;
		view->stack.number = stack->number;
		view->stack.thread = stack->thread;
		filter->views->pdata[stack->id] = view;
	}
	return filter->views->pdata[stack->id];
}

static struct thread_state *state_of(struct filter *filter, const struct thread *thread)
{
	if (thread->id >= filter->threads->len)
		g_array_set_size(filter->threads, thread->id + 1);

	struct thread_state *state =
		&g_array_index(filter->threads, struct thread_state, thread->id);

	if (!state->view) {
		state->view = view_of(filter, &thread->own_stack);
		state->now_ns = MAX(filter->selection->since_ns, 0);
	}
	return state;
}

static bool function_matches(struct filter *filter, const struct function *function)
{
	if (function->id >= filter->verdicts->len)
		g_array_set_size(filter->verdicts, function->id + 1);

	uint8_t *verdict = &g_array_index(filter->verdicts, uint8_t, function->id);

	if (*verdict == UNDECIDED)
		*verdict =
			selection_matches_function(filter->selection, function) ? MATCHES : DIFFERS;
	return *verdict == MATCHES;
}

static void push(struct filter *filter, struct thread *thread, struct view *view,
		 const struct frame *original, int64_t time_ns, bool inherited)
{
	struct call_stack *stack = &view->stack;

	view->valid++;
	if (stack->depth == 0 && !function_matches(filter, original->function)) {
		view->hidden++;
		return;
	}
	if (stack->depth == 0)
		selection_note_match(filter->selection, thread);
	if (stack->depth == stack->capacity) {
		stack->capacity = MAX(8, stack->capacity * 2);
		stack->frames = g_renew(struct frame, stack->frames, stack->capacity);
	}

	struct frame *frame = &stack->frames[stack->depth++];

	*frame = (struct frame){ original->function, time_ns, .inherited = inherited };
	share_values(frame, original);
	PASS(filter, view, enter, thread, frame);
}

static void pop(struct filter *filter, struct thread *thread, struct view *view, int64_t time_ns,
		enum call_end how)
{
	struct call_stack *stack = &view->stack;

	if (stack->depth == 0) {
		view->hidden--;
	} else {
		struct frame *frame = &stack->frames[stack->depth - 1];

		time_ns = MAX(time_ns, frame->start_ns + frame->child_ns);
		PASS(filter, view, leave, thread, frame, time_ns, how);
		g_bytes_unref(frame->values);
		if (--stack->depth > 0)
			frame[-1].child_ns += time_ns - frame->start_ns;
	}
	view->valid = MIN(view->valid, view->hidden + stack->depth);
}

static void switch_view(struct filter *filter, struct thread *thread, struct view *view)
{
	struct thread_state *state = state_of(filter, thread);
	struct view *from = state->view;

	view->stack.thread = thread;
	state->view = view;
	if (from != view)
		PASS(filter, view, stack_switched, thread, &from->stack, state->now_ns);
}

static void pass_sched(struct filter *filter, struct thread *thread, struct sched_event sched,
		       int64_t time_ns)
{
	struct point point = { .kind = POINT_SCHED, .time_ns = time_ns, .sched = sched };

	PASS(filter, state_of(filter, thread)->view, point, thread, &point);
}

/* Gives the thread the scheduling state that it had when the range began, or ends its last. */
static void update_sched(struct filter *filter, struct thread *thread, int64_t time_ns)
{
	const struct selection *selection = filter->selection;
	struct thread_state *state = state_of(filter, thread);

	if (state->sched_pending && time_ns >= selection->since_ns) {
		state->sched_pending = false;
		state->sched_open = true;
		pass_sched(filter, thread, state->sched, selection->since_ns);
	}
	if (state->sched_open && time_ns > selection->until_ns) {
		state->sched_open = false;
		if (state->sched.state != CPU_UNKNOWN)
			pass_sched(filter, thread,
				   (struct sched_event){ CPU_UNKNOWN, state->sched.cpu },
				   selection->until_ns);
	}
}

/* Tells the sink of the first DEPTH frames of STACK, which the thread has been on for a while. */
static void catch_up(struct filter *filter, struct thread *thread, const struct call_stack *stack,
		     uint32_t depth)
{
	struct view *view = view_of(filter, stack);
	int64_t now_ns = state_of(filter, thread)->now_ns;

	switch_view(filter, thread, view);
	while (view->hidden + view->stack.depth > view->valid)
		pop(filter, thread, view, now_ns, CALL_OPEN);
	while (view->valid < depth) {
		const struct frame *frame = &stack->frames[view->valid];

		now_ns = CLAMP(frame->start_ns, now_ns, filter->selection->until_ns);
		push(filter, thread, view, frame, now_ns, true);
	}
}

static void close_view(struct filter *filter, struct view *view, int64_t time_ns)
{
	struct thread *thread = view->stack.thread;

	if (view->stack.depth == 0)
		return;
	state_of(filter, thread)->now_ns = time_ns;
	switch_view(filter, thread, view);
	while (view->stack.depth > 0)
		pop(filter, thread, view, time_ns, CALL_OPEN);
}

/*
 * Moves a thread, which has been DEPTH frames deep in STACK since its last event, to the time of
 * the next. True if that event is to be passed on.
 */
static bool advance(struct filter *filter, struct thread *thread, const struct call_stack *stack,
		    uint32_t depth, int64_t time_ns)
{
	const struct selection *selection = filter->selection;
	struct thread_state *state = state_of(filter, thread);

	if (time_ns < selection->since_ns || state->past_range ||
	    !selection_admits(selection, thread))
		return false;
	update_sched(filter, thread, selection->since_ns);
	catch_up(filter, thread, stack, depth);
	if (time_ns <= selection->until_ns) {
		state->now_ns = MAX(state->now_ns, time_ns);
		return true;
	}
	state->past_range = true;
	close_view(filter, state->view, selection->until_ns);
	close_view(filter, view_of(filter, &thread->own_stack), selection->until_ns);
	update_sched(filter, thread, time_ns);
	return false;
}

/* For the calls of a run, which the view does not see one by one. */
static void add_child_time(struct view *view, int64_t ns)
{
	if (view->stack.depth > 0)
		view->stack.frames[view->stack.depth - 1].child_ns += ns;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct filter *filter = filter_of(sink);

	if (!advance(filter, thread, thread->stack, thread->stack->depth - 1, frame->start_ns))
		return;

	struct view *view = view_of(filter, thread->stack);

	push(filter, thread, view, frame, frame->start_ns, frame->inherited);
	add_child_time(view, frame->child_ns);
}

static inline void *begin_unless_matching(void *filter, const struct function *function)
{
	return function_matches(filter, function) ? NULL : filter;
}

/* A run does not cross either end of the time range. */
static void on_run(struct sink *sink, struct thread *thread, struct call_run *run)
{
	struct filter *filter = filter_of(sink);
	const struct selection *selection = filter->selection;

	if (!advance(filter, thread, thread->stack, thread->stack->depth, run->now_ns)) {
		if (run->now_ns < selection->since_ns)
			run->limit_ns = MIN(run->limit_ns, selection->since_ns - 1);
		run_count(run);
		return;
	}

	struct view *view = view_of(filter, thread->stack);

	run->limit_ns = MIN(run->limit_ns, selection->until_ns);
	if (selection->function_globs && view->stack.depth == 0)
		run_walk(run, filter, begin_unless_matching, run_ignore_end);
	else
		PASS(filter, view, run, thread, run);
	add_child_time(view, run->frames[0].child_ns);
	state_of(filter, thread)->now_ns = MAX(state_of(filter, thread)->now_ns, run->now_ns);
}

static bool may_skip(struct sink *sink, const struct thread *thread, struct time_span span)
{
	if (selection_leaves_out(filter_of(sink)->selection, thread, span))
		return sink->needs != NEEDS_EVERY_FUNCTION;
	return sink->needs == NEEDS_NUMBER_OF_CALLS &&
	       selection_takes_whole(filter_of(sink)->selection, span);
}

static void on_skipped(struct sink *sink, struct thread *thread, struct time_span span,
		       uint64_t calls)
{
	struct filter *filter = filter_of(sink);

	if (!selection_leaves_out(filter->selection, thread, span))
		PASS(filter, view_of(filter, thread->stack), skipped, thread, span, calls);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct filter *filter = filter_of(sink);
	struct view *view = view_of(filter, thread->stack);

	if (!advance(filter, thread, thread->stack, thread->stack->depth, end_ns)) {
		view->valid = MIN(view->valid, thread->stack->depth - 1);
		return;
	}
	if (frame->values && view->stack.depth > 0)
		share_values(&view->stack.frames[view->stack.depth - 1], frame);
	pop(filter, thread, view, end_ns, how);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct filter *filter = filter_of(sink);

	if (advance(filter, thread, from, from->depth, time_ns))
		catch_up(filter, thread, thread->stack, thread->stack->depth);
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	struct filter *filter = filter_of(sink);
	const struct selection *selection = filter->selection;

	from_ns = MAX(from_ns, selection->since_ns);
	to_ns = MIN(to_ns, selection->until_ns);
	if (from_ns <= to_ns && advance(filter, thread, thread->stack, 0, from_ns))
		PASS(filter, state_of(filter, thread)->view, gap, thread, from_ns, to_ns);
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	struct filter *filter = filter_of(sink);
	struct view *view = view_of(filter, &thread->own_stack);

	advance(filter, thread, thread->stack, 0, thread->end_ns);
	if (thread->end_ns < filter->selection->since_ns)
		state_of(filter, thread)->sched_pending = false;
	/* It still has frames only if the thread turned out to be a helper. */
	close_view(filter, view, state_of(filter, thread)->now_ns);
	g_clear_pointer(&view->stack.frames, g_free);
	view->stack.capacity = 0;
	PASS(filter, view, thread_ended, thread);
}

/* Whether a point lies within a matching call. */
static bool is_in_function(struct filter *filter, struct thread *thread, const struct point *point)
{
	const struct call_path *path = point->kind == POINT_WAIT ? point->wait.stack : NULL;

	if (!filter->selection->function_globs || point->kind == POINT_SCHED)
		return true;
	for (uint32_t i = 0; path && i < path->depth; i++) {
		if (function_matches(filter, path->functions[i])) {
			selection_note_match(filter->selection, thread);
			return true;
		}
	}
	return state_of(filter, thread)->view->stack.depth > 0;
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct filter *filter = filter_of(sink);
	const struct selection *selection = filter->selection;
	struct thread_state *state = state_of(filter, thread);
	struct point cut = *point;

	if (point->kind == POINT_WAIT && point->wait.start_ns <= selection->until_ns) {
		cut.wait.start_ns = MAX(point->wait.start_ns, selection->since_ns);
		cut.time_ns = MIN(point->time_ns, selection->until_ns);
	}

	bool in_range = advance(filter, thread, thread->stack, thread->stack->depth, cut.time_ns);

	/* A wait is known only at its end, by when other events may have closed the range. */
	in_range |= cut.time_ns < point->time_ns && selection_admits(selection, thread);
	if (point->kind == POINT_SCHED && point->time_ns <= selection->until_ns &&
	    selection_admits(selection, thread)) {
		state->sched = point->sched;
		state->sched_pending = !in_range;
		state->sched_open = in_range;
	}
	if (in_range && is_in_function(filter, thread, point))
		PASS(filter, state->view, point, thread, &cut);
}

static void on_sample(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct filter *filter = filter_of(sink);
	const struct call_path *path = point->sample.stack;
	struct point cut = *point;
	uint32_t first = 0;

	while (first < path->depth && !function_matches(filter, path->functions[first]))
		first++;
	if (!advance(filter, thread, thread->stack, thread->stack->depth, point->time_ns) ||
	    first == path->depth)
		return;
	selection_note_match(filter->selection, thread);
	cut.sample.stack = model_path(filter->model, path->functions + first, path->depth - first);
	cut.sample.rooted |= filter->selection->function_globs != NULL;
	PASS(filter, state_of(filter, thread)->view, sample, thread, &cut);
}

/* Their callers are unknown, so they match only by their own name. */
static bool on_muted(struct sink *sink, struct thread *thread, const struct function *function,
		     uint64_t calls, int64_t time_ns)
{
	struct filter *filter = filter_of(sink);
	struct selection *selection = filter->selection;

	if (time_ns < selection->since_ns || time_ns > selection->until_ns ||
	    !selection_admits(selection, thread))
		return false;
	if (!function_matches(filter, function)) {
		selection->unplaced_calls += calls;
		return false;
	}
	selection_note_match(selection, thread);
	return !filter->next->muted || filter->next->muted(sink, thread, function, calls, time_ns);
}

/* With nothing selected only helpers are left out, and those make no calls. */
static void on_point_unless_helper(struct sink *sink, struct thread *thread,
				   const struct point *point)
{
	if (!thread->helper)
		filter_of(sink)->next->point(sink, thread, point);
}

struct filter *filter_attach(struct selection *selection, struct model *model)
{
	struct filter *filter = g_new0(struct filter, 1);

	selection->unplaced_calls = 0;
	filter->selection = selection;
	filter->model = model;
	filter->next = model->sink->ops;
	filter->ops = *filter->next;
	filter->views = g_ptr_array_new_with_free_func(view_destroy);
	filter->threads = g_array_new(FALSE, TRUE, sizeof(struct thread_state));
	filter->verdicts = g_array_new(FALSE, TRUE, sizeof(uint8_t));
	if (selection_is_narrow(selection)) {
		filter->ops.thread_ended = on_thread_ended;
		filter->ops.enter = on_enter;
		filter->ops.leave = on_leave;
		filter->ops.run = on_run;
		filter->ops.shares = NULL;
		filter->ops.may_skip = may_skip;
		filter->ops.skipped = on_skipped;
		filter->ops.stack_switched = on_stack_switched;
		filter->ops.gap = on_gap;
		filter->ops.point = on_point;
		filter->ops.sample = filter->next->sample ? on_sample : NULL;
		filter->ops.muted = on_muted;
	} else if (filter->next->point && !selection->helpers) {
		filter->ops.point = on_point_unless_helper;
	}
	model->sink->ops = &filter->ops;
	return filter;
}

void filter_finish(struct filter *filter)
{
	struct model *model = filter->model;
	int64_t end_ns = MIN(model->end_ns, filter->selection->until_ns);

	if (selection_is_narrow(filter->selection))
		for (guint i = 0; i < model->threads->len; i++)
			update_sched(filter, model->threads->pdata[i], model->end_ns);
	for (guint i = 0; i < filter->views->len; i++)
		if (filter->views->pdata[i])
			close_view(filter, filter->views->pdata[i], end_ns);
	model->end_ns = end_ns;
}

void filter_detach(struct filter *filter)
{
	filter->model->sink->ops = filter->next;
	g_ptr_array_unref(filter->views);
	g_array_unref(filter->threads);
	g_array_unref(filter->verdicts);
	g_free(filter);
}
