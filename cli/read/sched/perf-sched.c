/* SPDX-License-Identifier: MIT */
/* The scheduler records that `record --sched` takes from perf_event. */
#include "cli/read/sched/scheduler.h"

/* Every event begins with the first three. */
enum {
	PID,
	TID,
	CPU,
	FIRST_OWN_FIELD
};

#define COMMON_FIELDS "pid", "tid", "cpu"

static struct thread *thread_of(void *state, const struct event *event, const char *name)
{
	return scheduler_thread(state, event, event_int(event, PID), event_int(event, TID), name);
}

static bool set_state(void *state, const struct event *event, enum cpu_state cpu_state)
{
	struct thread *thread = thread_of(state, event, "");

	if (thread)
		scheduler_set_state(state, thread, event->time_ns, cpu_state,
				    event_int(event, CPU));
	return true;
}

static bool on_switch_in(void *state, const struct event *event)
{
	return set_state(state, event, CPU_RUNNING);
}

static bool on_switch_out(void *state, const struct event *event)
{
	enum {
		PREEMPTED = FIRST_OWN_FIELD
	};

	return set_state(state, event, event_uint(event, PREEMPTED) ? CPU_PREEMPTED : CPU_BLOCKED);
}

static bool on_fork(void *state, const struct event *event)
{
	enum {
		PPID = FIRST_OWN_FIELD,
		PTID
	};
	struct thread *creator =
		scheduler_thread(state, event, event_int(event, PPID), event_int(event, PTID), "");

	scheduler_fork(state, event, creator, event_int(event, PID), event_int(event, TID));
	return true;
}

static bool on_comm(void *state, const struct event *event)
{
	enum {
		NAME = FIRST_OWN_FIELD
	};

	thread_of(state, event, event_string(event, NAME));
	return true;
}

/* No switch follows it. */
static bool on_exit_record(void *state, const struct event *event)
{
	struct thread *thread = thread_of(state, event, "");

	set_state(state, event, CPU_UNKNOWN);
	if (thread)
		scheduler_exit(state, thread, event->time_ns);
	return true;
}

static bool on_lost(void *state, const struct event *event)
{
	enum {
		COUNT = FIRST_OWN_FIELD
	};
	struct scheduler *self = state;

	self->model->lost_events += CLAMP(event_uint(event, COUNT), 1, UINT32_MAX);
	scheduler_lost(self, &(struct loss){ event->trace, event_int(event, CPU), event->time_ns,
					     event->time_ns });
	return true;
}

static bool accepts(const struct trace *trace)
{
	return trace_declares(trace, "threadline_sched:switch_in");
}

static const struct event_handler handlers[] = {
	{ "threadline_sched:switch_in", on_switch_in, { COMMON_FIELDS } },
	{ "threadline_sched:switch_out", on_switch_out, { COMMON_FIELDS, "preempted" } },
	{ "threadline_sched:fork", on_fork, { COMMON_FIELDS, "ppid", "ptid" } },
	{ "threadline_sched:comm", on_comm, { COMMON_FIELDS, "name" } },
	{ "threadline_sched:exit", on_exit_record, { COMMON_FIELDS } },
	{ "threadline_sched:lost", on_lost, { COMMON_FIELDS, "count" } },
	{ 0 },
};

const struct decoder perf_sched_decoder = {
	.handlers = handlers,
	.create = scheduler_create,
	.destroy = scheduler_destroy,
	.accepts = accepts,
	.lost = scheduler_lost,
	.finish = scheduler_finish,
};
