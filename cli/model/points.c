/* SPDX-License-Identifier: MIT */
/*
 * Puts a thread's points among its calls. Packed calls reach the trace after the events that
 * happened during them, so those events are held until the calls catch up.
 */
#include "cli/model/internal.h"
#include "cli/util/sum.h"
#include "lib/format/waits.h"

/*
 * A batch goes out within 100 ms. A point much older than that has no calls still to come before
 * it, and holding it longer would let memory follow the number of events.
 */
#define HOLD_NS 2000000000
/* All that the library can tell of one wait. */
#define HOLDS_MAX ((BLAME_STACKS_MAX + 1) * BLAME_THREADS_MAX)

static void deliver(struct model *model, struct thread *thread, struct point *point)
{
	point->time_ns = MAX(point->time_ns, thread->now_ns);
	thread->now_ns = point->time_ns;
	if (point->kind == POINT_SAMPLE)
		model->sink->ops->sample(model->sink, thread, point);
	else
		model->sink->ops->point(model->sink, thread, point);
}

static void point_destroy(void *data)
{
	struct point *point = data;

	if (point->kind == POINT_MARK && point->mark.fields)
		g_variant_unref(point->mark.fields);
	if (point->kind == POINT_WAIT && point->wait.holds)
		g_array_unref(point->wait.holds);
	g_free(point);
}

void points_release(struct model *model, struct thread *thread, int64_t time_ns)
{
	struct point *point;

	while ((point = g_queue_peek_head(&thread->held)) && point->time_ns <= time_ns) {
		deliver(model, thread, point);
		point_destroy(g_queue_pop_head(&thread->held));
	}
	thread->due_ns = point ? point->time_ns : INT64_MAX;
}

void points_discard(struct thread *thread)
{
	g_queue_clear_full(&thread->held, point_destroy);
}

static void release_old_points(struct model *model, int64_t time_ns)
{
	for (guint i = model->holding->len; i-- > 0;) {
		struct thread *thread = model->holding->pdata[i];

		points_release(model, thread, time_ns - HOLD_NS);
		if (g_queue_is_empty(&thread->held)) {
			thread->holding = false;
			g_ptr_array_remove_index_fast(model->holding, i);
		}
	}
	model->next_release_ns = time_ns + HOLD_NS / 4;
}

void model_point(struct model *model, struct thread *thread, const struct point *point)
{
	struct point copy = *point;

	model_note_time(model, point->time_ns);
	model->has_sched |= point->kind == POINT_SCHED;
	model->samples += point->kind == POINT_SAMPLE;
	if (!(point->kind == POINT_SAMPLE ? model->sink->ops->sample : model->sink->ops->point))
		return;
	if (point->kind == POINT_SAMPLE && !point->sample.rooted)
		copy.sample.unknown_callers = model_unknown_callers(model);
	if (!thread->batched) {
		points_release(model, thread, INT64_MAX);
		deliver(model, thread, &copy);
		return;
	}

	if (point->kind == POINT_MARK && point->mark.fields)
		g_variant_ref(point->mark.fields);
	if (point->kind == POINT_WAIT && point->wait.holds)
		g_array_ref(point->wait.holds);
	g_queue_push_tail(&thread->held, g_memdup2(&copy, sizeof(copy)));
	thread->due_ns = MIN(thread->due_ns, point->time_ns);
	if (!thread->holding) {
		thread->holding = true;
		g_ptr_array_add(model->holding, thread);
	}
	if (point->time_ns >= model->next_release_ns)
		release_old_points(model, point->time_ns);
}

void holds_add(GArray **holds, struct hold hold)
{
	if (!*holds)
		*holds = g_array_new(FALSE, FALSE, sizeof(struct hold));
	for (guint i = 0; i < (*holds)->len; i++) {
		struct hold *known = &g_array_index(*holds, struct hold, i);

		if (known->thread == hold.thread && known->stack == hold.stack) {
			sum_add(&known->ns, hold.ns);
			return;
		}
	}
	if ((*holds)->len < HOLDS_MAX)
		g_array_append_val(*holds, hold);
}

static int by_falling_time(const void *left, const void *right)
{
	const struct hold *a = left, *b = right;

	return (a->ns < b->ns) - (a->ns > b->ns);
}

void wait_set_holds(struct wait_event *wait, GArray *holds)
{
	if (!holds)
		return;
	g_array_sort(holds, by_falling_time);
	wait->holds = holds;
	wait->longest_hold = g_array_index(holds, struct hold, 0);
}
