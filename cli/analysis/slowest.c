/* SPDX-License-Identifier: MIT */
/* Keeps the longest calls in a heap. A call that is too short for it costs one comparison. */
#include "cli/analysis/slowest.h"

#include "cli/model/run.h"
#include "cli/model/selection.h"
#include "cli/model/share.h"
#include "cli/util/heap.h"

/* What is kept for each frame of the model's. */
struct open_call {
	const struct thread *thread;
	struct cpu_times entered;
	struct slow_wait *wait;  /* a g_rc_box */
	struct stack_link *link; /* made when it is first needed */
};

/* A call of a run ranks only if it is longer than its function's bar. */
struct bar {
	int64_t ns;
	struct slowest *slowest;
};

/* A worker's share is one of these too, which hands its calls in after each round. */
struct slowest {
	struct sink sink;
	guint count;
	char **patterns;
	GPtrArray *bars; /* by function id: one of the next two, or NULL if that is not decided */
	struct bar matching, other;
	struct heap whole, incomplete; /* by duration, so that the shortest is first */
	GPtrArray *stacks;             /* by id: arrays of struct open_call */
	struct cpu_clocks clocks;
	struct slowest_result result;

	struct call_run *run; /* during one; `depth` is that of its innermost call */
	uint32_t depth;

	struct slowest *main;     /* whose share this is, or NULL */
	struct stack_link *begun; /* a share's stack, outside the run */
};

static struct slowest *owner(struct sink *sink)
{
	return sink_owner(sink, struct slowest, sink);
}

static void open_call_clear(void *data)
{
	struct open_call *call = data;

	g_clear_pointer(&call->wait, g_rc_box_release);
	link_release(call->link);
}

static void call_destroy(void *data)
{
	struct slow_call *call = data;

	g_clear_pointer(&call->wait, g_rc_box_release);
	link_release(call->stack);
	g_bytes_unref(call->values);
	g_free(call);
}

static GArray *open_calls(struct slowest *slowest, const struct call_stack *stack)
{
	if (G_UNLIKELY(stack->id >= slowest->stacks->len))
		g_ptr_array_set_size(slowest->stacks, (int) stack->id + 1);
	if (G_UNLIKELY(!slowest->stacks->pdata[stack->id])) {
		GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct open_call));

		g_array_set_clear_func(calls, open_call_clear);
		slowest->stacks->pdata[stack->id] = calls;
	}
	return slowest->stacks->pdata[stack->id];
}

/* A new reference; NULL for an empty stack. */
static struct stack_link *link_of(struct slowest *slowest, const struct call_stack *stack)
{
	struct open_call *calls = (struct open_call *) open_calls(slowest, stack)->data;
	uint32_t linked = stack->depth;

	while (linked > 0 && !calls[linked - 1].link)
		linked--;

	struct stack_link *link = linked ? calls[linked - 1].link : NULL;

	for (; linked < stack->depth; linked++)
		calls[linked].link = link =
			link_create(link_acquire(link), stack->frames[linked].function);
	return link_acquire(link);
}

/* The duration of the shortest call in a full heap; else -1. */
static int64_t shortest_kept(const struct slowest *slowest, const struct heap *heap)
{
	return heap->count < slowest->count ? -1 : heap->entries[0].time;
}

/* Of equally long calls, the latest is the first to go, in whichever order they are found. */
static struct heap_entry entry_for(int64_t start_ns, int64_t ns)
{
	return (struct heap_entry){ ns, (uint64_t) INT64_MAX - (uint64_t) start_ns, NULL };
}

static bool ranks(const struct slowest *slowest, const struct heap *heap, int64_t start_ns,
		  int64_t ns)
{
	int64_t least_ns = shortest_kept(slowest, heap);

	return ns > least_ns ||
	       (ns == least_ns && entry_for(start_ns, ns).rank > heap->entries[0].rank);
}

/* Takes over a call that ranks. */
static void keep(struct slowest *slowest, struct heap *heap, struct slow_call *call)
{
	struct heap_entry entry = entry_for(call->start_ns, call->end_ns - call->start_ns);

	if (heap->count == slowest->count) {
		call_destroy(heap->entries[0].item);
		heap_pop(heap);
	}
	entry.item = call;
	heap_push(heap, entry);
	slowest->matching.ns =
		MAX(slowest->matching.ns, shortest_kept(slowest, &slowest->whole) - 1);
}

static struct bar *bar_of(struct slowest *slowest, const struct function *function)
{
	if (G_UNLIKELY(function->id >= slowest->bars->len))
		g_ptr_array_set_size(slowest->bars, (int) function->id + 1);

	void **bar = &slowest->bars->pdata[function->id];

	if (G_UNLIKELY(!*bar))
		*bar = function_matches_any(slowest->patterns, function) ? &slowest->matching
									 : &slowest->other;
	return *bar;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct slowest *slowest = owner(sink);
	const struct cpu_clock *clock = cpu_clock_of(&slowest->clocks, thread->stack);
	struct open_call call = { .thread = thread,
				  .entered = cpu_clock_read(clock, frame->start_ns) };

	g_array_append_val(open_calls(slowest, thread->stack), call);
}

static void consider(struct slowest *slowest, const struct open_call *open, struct slow_call *call)
{
	const struct call_stack *stack = call->thread->stack;
	const struct cpu_clock *clock = cpu_clock_of(&slowest->clocks, stack);
	struct heap *heap = slow_call_is_whole(call) ? &slowest->whole : &slowest->incomplete;

	slowest->result.whole += heap == &slowest->whole;
	if (!ranks(slowest, heap, call->start_ns, call->end_ns - call->start_ns))
		return;
	call->first_thread = open->thread;
	call->scheduled = clock->scheduled;
	call->times = cpu_clock_read(clock, call->end_ns);
	for (int state = 0; state < CPU_UNKNOWN; state++)
		call->times.ns[state] -= open->entered.ns[state];
	call->wait = open->wait ? g_rc_box_acquire(open->wait) : NULL;
	call->values = call->values ? g_bytes_ref(call->values) : NULL;
	call->stack = link_of(slowest, stack);
	keep(slowest, heap, g_memdup2(call, sizeof(*call)));
}

static bool is_longest_wait(const struct open_call *call, int64_t ns)
{
	return !call->wait || ns > call->wait->duration_ns;
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct slowest *slowest = owner(sink);
	GArray *calls = open_calls(slowest, thread->stack);
	struct open_call *open = &g_array_index(calls, struct open_call, calls->len - 1);

	if (bar_of(slowest, frame->function) == &slowest->matching)
		consider(slowest, open,
			 &(struct slow_call){ .thread = thread,
					      .function = frame->function,
					      .start_ns = frame->start_ns,
					      .end_ns = end_ns,
					      .self_ns = end_ns - frame->start_ns - frame->child_ns,
					      .values = frame->values,
					      .inherited = frame->inherited,
					      .how = how });
	if (open->wait && calls->len > 1 && is_longest_wait(open - 1, open->wait->duration_ns)) {
		g_clear_pointer(&open[-1].wait, g_rc_box_release);
		open[-1].wait = g_steal_pointer(&open->wait);
	}
	g_array_set_size(calls, calls->len - 1);
}

G_GNUC_NO_INLINE static void keep_from_run(struct slowest *slowest, int64_t ns, int64_t self_ns)
{
	const struct call_run *run = slowest->run;
	const struct run_frame *frame = &run->frames[slowest->depth];
	const struct cpu_clock *clock = cpu_clock_of(&slowest->clocks, run->thread->stack);
	struct slow_call call = { .thread = run->thread,
				  .first_thread = run->thread,
				  .function = frame->function,
				  .start_ns = frame->start_ns,
				  .end_ns = frame->start_ns + ns,
				  .self_ns = self_ns,
				  .how = CALL_RETURNED,
				  .scheduled = clock->scheduled };

	if (!ranks(slowest, &slowest->whole, call.start_ns, ns))
		return;
	call.stack =
		slowest->main ? link_acquire(slowest->begun) : link_of(slowest, run->thread->stack);
	if (clock->state != CPU_UNKNOWN)
		call.times.ns[clock->state] = ns;
	for (const struct run_frame *outer = run->frames + 1; outer <= frame; outer++)
		call.stack = link_create(call.stack, outer->function);
	keep(slowest, &slowest->whole, g_memdup2(&call, sizeof(call)));
}

static inline void *begin_in_run(void *data, const struct function *function)
{
	struct slowest *slowest = data;

	slowest->depth++;
	return bar_of(slowest, function);
}

static inline void end_in_run(void *account, int64_t ns, int64_t self_ns)
{
	const struct bar *bar = account;
	struct slowest *slowest = bar->slowest;

	slowest->result.whole += bar == &slowest->matching;
	if (G_UNLIKELY(ns > bar->ns))
		keep_from_run(slowest, ns, self_ns);
	slowest->depth--;
}

static void walk(struct slowest *slowest, struct call_run *run)
{
	slowest->run = run;
	slowest->depth = 0;
	run_walk(run, slowest, begin_in_run, end_in_run);
}

static void on_run(struct sink *sink, struct thread *thread G_GNUC_UNUSED, struct call_run *run)
{
	walk(owner(sink), run);
}

static void *share_create(struct sink *sink)
{
	struct slowest *share = slowest_create(owner(sink)->count, owner(sink)->patterns);

	share->main = owner(sink);
	return share;
}

static void share_rest(void *data)
{
	struct slowest *share = data, *slowest = share->main;

	for (; share->whole.count > 0; heap_pop(&share->whole)) {
		struct slow_call *call = share->whole.entries[0].item;

		if (ranks(slowest, &slowest->whole, call->start_ns, call->end_ns - call->start_ns))
			keep(slowest, &slowest->whole, call);
		else
			call_destroy(call);
	}
	slowest->result.whole += share->result.whole;
	share->result.whole = 0;
	share->matching.ns = slowest->matching.ns;
}

static void share_finish(void *share)
{
	share_rest(share);
	slowest_destroy(share);
}

static bool share_take_thread(void *share, const struct thread *thread)
{
	return !cpu_clock_of(&((struct slowest *) share)->main->clocks, thread->stack)->scheduled;
}

static void *share_begin(void *data, const struct function *function)
{
	struct slowest *share = data;

	share->begun = link_create(share->begun, function);
	return bar_of(share, function);
}

static void share_run(void *share, struct call_run *run)
{
	walk(share, run);
	for (uint32_t i = 1; i <= run->depth; i++)
		share_begin(share, run->frames[i].function);
}

static void share_drop(void *bar)
{
	struct slowest *share = ((struct bar *) bar)->slowest;
	struct stack_link *innermost = share->begun;

	share->begun = link_acquire(innermost->caller);
	link_release(innermost);
}

/* WAIT has just ended, in the innermost frame. */
static void note_wait(struct slowest *slowest, const struct call_stack *stack,
		      struct slow_wait wait, int64_t end_ns)
{
	if (stack->depth == 0)
		return;

	const struct frame *frame = &stack->frames[stack->depth - 1];
	struct open_call *call =
		&g_array_index(open_calls(slowest, stack), struct open_call, stack->depth - 1);

	wait.function = frame->function;
	wait.start_ns = MAX(wait.start_ns, frame->start_ns);
	wait.duration_ns = end_ns - wait.start_ns;
	if (wait.duration_ns <= 0 || !is_longest_wait(call, wait.duration_ns))
		return;
	g_clear_pointer(&call->wait, g_rc_box_release);
	call->wait = g_rc_box_dup(sizeof(wait), &wait);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct slowest *slowest = owner(sink);
	const struct cpu_clock *clock = cpu_clock_of(&slowest->clocks, thread->stack);

	if (point->kind == POINT_WAIT)
		note_wait(slowest, thread->stack,
			  (struct slow_wait){
				  .kind = point->wait.kind,
				  .name = point->wait.name,
				  .address = point->wait.address,
				  .start_ns = point->wait.start_ns,
				  .by = point->wait.ongoing ? NULL : point->wait.by,
				  .by_stack = point->wait.ongoing ? NULL : point->wait.by_stack,
				  .holder = point->wait.longest_hold },
			  point->time_ns);
	else if (point->kind == POINT_SCHED && clock->state == CPU_BLOCKED)
		note_wait(slowest, thread->stack, (struct slow_wait){ .start_ns = clock->since_ns },
			  point->time_ns);
	cpu_clocks_point(&slowest->clocks, thread, point);
}

static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	cpu_clocks_switch(&owner(sink)->clocks, thread, from, time_ns);
}

static void calls_destroy(void *calls)
{
	if (calls)
		g_array_unref(calls);
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	GPtrArray *stacks = owner(sink)->stacks;

	if (thread->own_stack.id < stacks->len)
		calls_destroy(g_steal_pointer(&stacks->pdata[thread->own_stack.id]));
}

struct slowest *slowest_create(guint count, char **patterns)
{
	static const struct share_ops shares = {
		.create = share_create,
		.rest = share_rest,
		.finish = share_finish,
		.take_thread = share_take_thread,
		.begin = share_begin,
		.run = share_run,
		.drop = share_drop,
	};
	static const struct sink_ops ops = {
		.thread_ended = on_thread_ended,
		.enter = on_enter,
		.leave = on_leave,
		.run = on_run,
		.shares = &shares,
		.stack_switched = on_stack_switched,
		.point = on_point,
	};
	struct slowest *slowest = g_new(struct slowest, 1);

	*slowest = (struct slowest){
		.sink = { .ops = &ops, .needs = NEEDS_SELECTED_CALLS, .wants_values = true },
		.count = count,
		.patterns = patterns,
		.bars = g_ptr_array_new(),
		.matching = { -1, slowest },
		.other = { INT64_MAX, slowest },
		.stacks = g_ptr_array_new_with_free_func(calls_destroy),
		.result = { .calls = g_ptr_array_new_with_free_func(call_destroy),
			    .incomplete = g_ptr_array_new_with_free_func(call_destroy) },
	};
	cpu_clocks_init(&slowest->clocks);
	return slowest;
}

struct sink *slowest_sink(struct slowest *slowest)
{
	return &slowest->sink;
}

/* Empties HEAP into CALLS, but for those that are no longer than LEAST_NS. */
static void drain(struct heap *heap, int64_t least_ns, GPtrArray *calls)
{
	for (; heap->count > 0 && heap->entries[0].time <= least_ns; heap_pop(heap))
		call_destroy(heap->entries[0].item);
	if (heap->count > 0)
		g_ptr_array_set_size(calls, (int) heap->count);
	for (; heap->count > 0; heap_pop(heap))
		calls->pdata[heap->count - 1] = heap->entries[0].item;
	heap_clear(heap);
}

const struct slowest_result *slowest_finish(struct slowest *slowest)
{
	drain(&slowest->incomplete, shortest_kept(slowest, &slowest->whole),
	      slowest->result.incomplete);
	drain(&slowest->whole, -1, slowest->result.calls);
	return &slowest->result;
}

void slowest_destroy(struct slowest *slowest)
{
	if (!slowest)
		return;
	slowest_finish(slowest);
	g_ptr_array_unref(slowest->result.calls);
	g_ptr_array_unref(slowest->result.incomplete);
	g_ptr_array_unref(slowest->stacks);
	g_ptr_array_unref(slowest->bars);
	cpu_clocks_deinit(&slowest->clocks);
	g_free(slowest);
}
