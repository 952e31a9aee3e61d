/* SPDX-License-Identifier: MIT */
/* Copies a thread's stack just before the model closes its frames as still open. */
#include "cli/analysis/stacks.h"

#include "cli/model/order.h"
#include "cli/model/run.h"

static struct stacks *owner(struct sink *sink)
{
	return sink_owner(sink, struct stacks, sink);
}

static struct thread_stack *entry(const struct stacks *stacks, const struct thread *thread)
{
	return &g_array_index(stacks->threads, struct thread_stack, thread->id);
}

static void clear_entry(void *data)
{
	struct thread_stack *stack = data;

	g_free(stack->frames);
	*stack = (struct thread_stack){ 0 };
}

static void on_thread_seen(struct sink *sink, struct thread *thread)
{
	g_array_set_size(owner(sink)->threads, thread->id + 1);
}

static void note_calls(struct sink *sink, struct thread *thread, uint64_t calls)
{
	struct thread_stack *stack = entry(owner(sink), thread);

	owner(sink)->calls += calls;
	/* The thread begins, or goes on after a gap or when the session starts again. */
	if (G_UNLIKELY(!stack->moving)) {
		clear_entry(stack);
		stack->called = stack->moving = true;
	}
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	note_calls(sink, thread, !frame->inherited);
}

static void on_run(struct sink *sink, struct thread *thread, struct call_run *run)
{
	/* A return may show that the thread's wait is over. */
	if (owner(sink)->any_wait && g_hash_table_contains(owner(sink)->blocked.threads, thread))
		return;
	run_count(run);
	if (run->calls > 0)
		note_calls(sink, thread, run->calls);
}

static void on_skipped(struct sink *sink, struct thread *thread,
		       struct time_span span G_GNUC_UNUSED, uint64_t calls)
{
	note_calls(sink, thread, calls);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	(void) end_ns;
	if (G_UNLIKELY(owner(sink)->any_wait))
		blocked_take_leave(&owner(sink)->blocked, thread, frame, how);
	if (G_LIKELY(how != CALL_OPEN))
		return;

	struct thread_stack *stack = entry(owner(sink), thread);

	if (!stack->moving)
		return;
	stack->moving = false;
	stack->depth = thread->stack->depth;
	stack->number = thread->stack->number;
	stack->frames = g_memdup2(thread->stack->frames, stack->depth * sizeof(struct frame));
}

/* A thread may resume a coroutine without ever having made a call of its own. */
static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct thread_stack *stack = entry(owner(sink), thread);

	(void) from;
	(void) time_ns;
	if (!stack->called)
		stack->called = stack->moving = true;
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	struct thread_stack *stack = entry(owner(sink), thread);

	(void) from_ns;
	(void) to_ns;
	clear_entry(stack);
	stack->called = stack->lost = true;
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	if (point->kind == POINT_WAIT)
		owner(sink)->any_wait |= blocked_take_wait(&owner(sink)->blocked, thread, point);
	else if (point->kind == POINT_MARK)
		entry(owner(sink), thread)->marked = true;
	/* From now on, it matters when each frame began and whether it returned. */
	if (owner(sink)->any_wait)
		sink->needs = MIN(sink->needs, NEEDS_SELECTED_CALLS);
}

static void on_sample(struct sink *sink, struct thread *thread,
		      const struct point *point G_GNUC_UNUSED)
{
	entry(owner(sink), thread)->marked = true;
}

struct stacks *stacks_create(void)
{
	static const struct sink_ops ops = {
		.thread_seen = on_thread_seen,
		.enter = on_enter,
		.leave = on_leave,
		.run = on_run,
		.skipped = on_skipped,
		.stack_switched = on_stack_switched,
		.gap = on_gap,
		.point = on_point,
		.sample = on_sample,
	};
	struct stacks *stacks = g_new0(struct stacks, 1);

	stacks->sink.ops = &ops;
	blocked_init(&stacks->blocked);
	stacks->threads = g_array_new(FALSE, TRUE, sizeof(struct thread_stack));
	g_array_set_clear_func(stacks->threads, clear_entry);
	return stacks;
}

void stacks_destroy(struct stacks *stacks)
{
	if (!stacks)
		return;
	blocked_deinit(&stacks->blocked);
	g_array_unref(stacks->threads);
	g_free(stacks);
}

const struct thread_stack *stacks_of(const struct stacks *stacks, const struct thread *thread)
{
	return entry(stacks, thread);
}

bool thread_ended_with_process(const struct thread *thread)
{
	return thread->process->end_ns != TIME_UNKNOWN && thread->end_ns >= thread->process->end_ns;
}

/* A kernel trace shows the listeners of every process that has lttng-ust, recorded or not. */
static bool is_library_helper(const struct thread *thread)
{
	return thread->helper && !(thread->name && g_str_has_suffix(thread->name, "-ust"));
}

static bool was_traced(const struct stacks *stacks, const struct thread *thread)
{
	const struct thread_stack *stack = entry(stacks, thread);

	return stack->called || stack->marked || is_library_helper(thread) ||
	       blocked_find(&stacks->blocked, thread);
}

static bool is_helper(const struct stacks *stacks G_GNUC_UNUSED, const struct thread *thread)
{
	return thread->helper;
}

static void add_processes(GHashTable *set, const struct stacks *stacks, const struct model *model,
			  bool (*counts)(const struct stacks *stacks, const struct thread *thread))
{
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		if (counts(stacks, thread))
			g_hash_table_add(set, thread->process);
	}
}

GHashTable *stacks_traced_processes(const struct stacks *stacks, const struct model *model)
{
	if (!model->has_sched)
		return NULL;

	g_autoptr(GHashTable) traced = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) rows = threads_in_tree_order(model, NULL);

	add_processes(traced, stacks, model, was_traced);
	/* Before the first call under the stock library, the listeners are all there is to go by.
	 */
	if (g_hash_table_size(traced) == 0)
		add_processes(traced, stacks, model, is_helper);
	/* Their descendants belong to the program too, though some never say a word. */
	for (guint i = 0; i < rows->len; i++) {
		const struct thread *thread = g_array_index(rows, struct thread_row, i).thread;

		if (thread->parent && g_hash_table_contains(traced, thread->parent->process))
			g_hash_table_add(traced, thread->process);
	}
	return g_hash_table_size(traced) > 0 ? g_steal_pointer(&traced) : NULL;
}
