/* SPDX-License-Identifier: MIT */
/* The scheduler records that `record --sched` takes from perf_event. */
#include "cli/ctf/sched-events.h"
#include "cli/read/sched/scheduler.h"

static void set_state(struct scheduler *self, const struct event *event, int64_t pid, int64_t tid,
		      int cpu, enum cpu_state state)
{
	struct thread *thread = scheduler_thread(self, event, pid, tid, "");

	if (thread)
		scheduler_set_state(self, thread, event->time_ns, state, cpu);
}

static bool on_switch_in(struct scheduler *self, const struct event *event,
			 const struct sched_switch_in_fields *fields)
{
	set_state(self, event, fields->pid, fields->tid, fields->cpu, CPU_RUNNING);
	return true;
}

static bool on_switch_out(struct scheduler *self, const struct event *event,
			  const struct sched_switch_out_fields *fields)
{
	set_state(self, event, fields->pid, fields->tid, fields->cpu,
		  fields->preempted ? CPU_PREEMPTED : CPU_BLOCKED);
	return true;
}

static bool on_fork(struct scheduler *self, const struct event *event,
		    const struct sched_fork_fields *fields)
{
	struct thread *creator = scheduler_thread(self, event, fields->ppid, fields->ptid, "");

	scheduler_fork(self, event, creator, fields->pid, fields->tid);
	return true;
}

static bool on_comm(struct scheduler *self, const struct event *event,
		    const struct sched_comm_fields *fields)
{
	scheduler_thread(self, event, fields->pid, fields->tid, fields->name);
	return true;
}

/* perf_event sends no switch_out for a thread that has exited, so its time on the CPU ends here. */
static bool on_exit_record(struct scheduler *self, const struct event *event,
			   const struct sched_exit_fields *fields)
{
	struct thread *thread = scheduler_thread(self, event, fields->pid, fields->tid, "");

	set_state(self, event, fields->pid, fields->tid, fields->cpu, CPU_UNKNOWN);
	if (thread)
		scheduler_exit(self, thread, event->time_ns);
	return true;
}

static bool on_lost(struct scheduler *self, const struct event *event,
		    const struct sched_lost_fields *fields)
{
	self->model->lost_events += CLAMP(fields->count, 1, UINT32_MAX);
	scheduler_lost(self,
		       &(struct loss){ event->trace, fields->cpu, event->time_ns, event->time_ns });
	return true;
}

static bool take(void *state, const struct event *event, unsigned int id, const void *structure)
{
	const union sched_fields *fields = structure;

	switch (id) {
	case SCHED_EVENT_switch_in:
		return on_switch_in(state, event, &fields->switch_in);
	case SCHED_EVENT_switch_out:
		return on_switch_out(state, event, &fields->switch_out);
	case SCHED_EVENT_fork:
		return on_fork(state, event, &fields->fork);
	case SCHED_EVENT_comm:
		return on_comm(state, event, &fields->comm);
	case SCHED_EVENT_exit:
		return on_exit_record(state, event, &fields->exit);
	case SCHED_EVENT_lost:
		return on_lost(state, event, &fields->lost);
	default:
		return false;
	}
}

static bool accepts(const struct trace *trace)
{
	return trace_declares(trace, sched_schema.class(SCHED_EVENT_switch_in).name);
}

const struct decoder perf_sched_decoder = {
	.schema = &sched_schema,
	.take = take,
	.create = scheduler_create,
	.destroy = scheduler_destroy,
	.accepts = accepts,
	.lost = scheduler_lost,
	.finish = scheduler_finish,
};
