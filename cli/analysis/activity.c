/* SPDX-License-Identifier: MIT */
/* Sums up the events of each thread. */
#include "cli/analysis/activity.h"

#include "cli/model/run.h"

static struct activity *owner(struct sink *sink)
{
	return sink_owner(sink, struct activity, sink);
}

struct thread_activity *activity_of(const struct activity *activity, const struct thread *thread)
{
	return &g_array_index(activity->threads, struct thread_activity, thread->id);
}

static void on_thread_seen(struct sink *sink, struct thread *thread)
{
	g_array_set_size(owner(sink)->threads, thread->id + 1);
	activity_of(owner(sink), thread)->state = CPU_UNKNOWN;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	activity_of(owner(sink), thread)->calls += !frame->inherited;
}

static void on_run(struct sink *sink, struct thread *thread, struct call_run *run)
{
	run_count(run);
	activity_of(owner(sink), thread)->calls += run->calls;
}

static void on_skipped(struct sink *sink, struct thread *thread,
		       struct time_span span G_GNUC_UNUSED, uint64_t calls)
{
	activity_of(owner(sink), thread)->calls += calls;
}

static bool on_muted(struct sink *sink, struct thread *thread,
		     const struct function *function G_GNUC_UNUSED, uint64_t calls,
		     int64_t time_ns G_GNUC_UNUSED)
{
	activity_of(owner(sink), thread)->calls += calls;
	return true;
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	(void) from_ns;
	(void) to_ns;
	activity_of(owner(sink), thread)->gaps++;
}

static void change_state(struct thread_activity *sums, enum cpu_state state, int64_t time_ns)
{
	if (sums->state != CPU_UNKNOWN && time_ns > sums->state_since_ns)
		sums->state_ns[sums->state] += time_ns - sums->state_since_ns;
	sums->state = state;
	sums->state_since_ns = time_ns;
}

static void note_cpu(GArray *cpus, int64_t cpu)
{
	guint i = 0;

	while (i < cpus->len && g_array_index(cpus, int64_t, i) < cpu)
		i++;
	if (i == cpus->len || g_array_index(cpus, int64_t, i) != cpu)
		g_array_insert_val(cpus, i, cpu);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct thread_activity *sums = activity_of(owner(sink), thread);

	if (point->kind == POINT_LINK && point->link.kind == LINK_MESSAGE) {
		sums->messages_sent++;
		activity_of(owner(sink), point->link.to)->messages_received++;
	}
	if (point->kind != POINT_SCHED)
		return;
	if (!sums->cpus)
		sums->cpus = g_array_new(FALSE, FALSE, sizeof(int64_t));
	if (point->sched.state == CPU_RUNNING && point->sched.cpu != ID_UNKNOWN)
		note_cpu(sums->cpus, point->sched.cpu);
	/* The kernel runs a thread a little past its end. */
	change_state(sums, point->sched.state,
		     thread->ended ? MIN(point->time_ns, thread->end_ns) : point->time_ns);
}

static void clear_sums(void *data)
{
	struct thread_activity *sums = data;

	g_clear_pointer(&sums->cpus, g_array_unref);
}

struct activity *activity_create(void)
{
	static const struct sink_ops ops = {
		.thread_seen = on_thread_seen,
		.enter = on_enter,
		.run = on_run,
		.skipped = on_skipped,
		.muted = on_muted,
		.gap = on_gap,
		.point = on_point,
	};
	struct activity *activity = g_new0(struct activity, 1);

	activity->sink.ops = &ops;
	activity->threads = g_array_new(FALSE, TRUE, sizeof(struct thread_activity));
	g_array_set_clear_func(activity->threads, clear_sums);
	return activity;
}

void activity_finish(struct activity *activity, const struct model *model)
{
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		change_state(activity_of(activity, thread), CPU_UNKNOWN,
			     thread->ended ? MIN(thread->end_ns, model->end_ns) : model->end_ns);
	}
}

void activity_destroy(struct activity *activity)
{
	g_array_unref(activity->threads);
	g_free(activity);
}
