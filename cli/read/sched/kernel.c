/* SPDX-License-Identifier: MIT */
/* The scheduler events and the state dump of an LTTng kernel trace. */
#include "cli/ctf/export-events.h"
#include "cli/read/sched/scheduler.h"

static bool on_switch(void *state, const struct event *event)
{
	enum {
		PREV_TID,
		PREV_NAME,
		PREV_STATE,
		NEXT_TID,
		NEXT_NAME
	};
	struct thread *prev = scheduler_thread(state, event, ID_UNKNOWN, event_int(event, PREV_TID),
					       event_string(event, PREV_NAME));
	struct thread *next = scheduler_thread(state, event, ID_UNKNOWN, event_int(event, NEXT_TID),
					       event_string(event, NEXT_NAME));

	scheduler_switch(state, event, prev, event_uint(event, PREV_STATE), next);
	return true;
}

static bool on_wakeup(void *state, const struct event *event)
{
	enum {
		TID,
		NAME,
		TARGET_CPU
	};
	struct scheduler *self = state;
	struct thread *waker = trace_running(event->trace, event->cpu);
	struct thread *thread = scheduler_thread(self, event, ID_UNKNOWN, event_int(event, TID),
						 event_string(event, NAME));
	int cpu = event_has(event, TARGET_CPU) ? event_int(event, TARGET_CPU) : ID_UNKNOWN;
	/*
	 * The waker is the thread on the event's CPU. That always holds for sched_waking, whereas
	 * sched_wakeup may fire on the woken thread's CPU.
	 */
	bool names_waker = g_str_equal(event->name, "sched_waking") ||
			   (g_str_equal(event->name, "sched_wakeup") &&
			    !trace_declares(event->trace, "sched_waking"));

	if (!names_waker || (waker && scheduler_task(self, waker)->interrupt_depth))
		waker = NULL;
	if (thread)
		scheduler_wake(self, event, waker, thread, cpu);
	return true;
}

/* What an interrupt handler wakes is not woken by the thread that it interrupted. */
static bool on_interrupt(void *state, const struct event *event)
{
	struct thread *thread = trace_running(event->trace, event->cpu);

	if (thread) {
		int *depth = &scheduler_task(state, thread)->interrupt_depth;

		*depth = g_str_has_suffix(event->name, "_entry") ? *depth + 1 : MAX(*depth - 1, 0);
	}
	return true;
}

static int64_t optional_id(const struct event *event, unsigned int field)
{
	return event_has(event, field) ? event_int(event, field) : ID_UNKNOWN;
}

static bool on_fork(void *state, const struct event *event)
{
	enum {
		PARENT_TID,
		PARENT_PID,
		PARENT_NAME,
		CHILD_TID,
		CHILD_PID
	};
	struct thread *creator =
		scheduler_thread(state, event, optional_id(event, PARENT_PID),
				 event_int(event, PARENT_TID), event_string(event, PARENT_NAME));

	scheduler_fork(state, event, creator, optional_id(event, CHILD_PID),
		       event_int(event, CHILD_TID));
	return true;
}

static bool on_exec(void *state, const struct event *event)
{
	enum {
		TID,
		OLD_TID,
		FILE_NAME
	};

	scheduler_exec(state, event, event_int(event, TID), event_int(event, OLD_TID),
		       event_string(event, FILE_NAME));
	return true;
}

static bool on_exit_or_free(void *state, const struct event *event)
{
	enum {
		TID,
		NAME
	};
	struct thread *thread = scheduler_thread(state, event, ID_UNKNOWN, event_int(event, TID),
						 event_string(event, NAME));

	/* sched_process_free comes late, when the tid may be reused: prefer sched_process_exit. */
	if (thread && (g_str_equal(event->name, "sched_process_exit") ||
		       !trace_declares(event->trace, "sched_process_exit")))
		scheduler_exit(state, thread, event->time_ns);
	return true;
}

/*
 * A kernel's ppid is the parent of the whole process, and so the creator of its first thread only.
 * In an exported trace it is each thread's own creator.
 */
static bool on_dumped_task(void *state, const struct event *event)
{
	enum {
		TID,
		PID,
		PPID,
		NAME
	};
	int64_t ppid = event_int(event, PPID);
	struct thread *thread = scheduler_thread(state, event, optional_id(event, PID),
						 event_int(event, TID), event_string(event, NAME));

	if (!thread || ppid <= 0)
		return true;
	if (trace_env(event->trace, EXPORT_ENV_VERSION)) {
		model_thread_set_parent(thread,
					scheduler_thread(state, event, ID_UNKNOWN, ppid, ""));
		return true;
	}
	if (thread->process->ppid == ID_UNKNOWN && thread->process->pid != ID_UNKNOWN)
		thread->process->ppid = ppid;
	if (thread->tid == thread->process->pid && thread->ptid == ID_UNKNOWN)
		model_thread_set_parent(thread, scheduler_thread(state, event, ppid, ppid, ""));
	return true;
}

static bool accepts(const struct trace *trace)
{
	return trace->kernel;
}

static const struct event_handler handlers[] = {
	{ "sched_switch",
	  on_switch,
	  { "prev_tid", "prev_comm", "prev_state", "next_tid", "next_comm" } },
	{ "sched_waking", on_wakeup, { "tid", "comm", "target_cpu" } },
	{ "sched_wakeup*", on_wakeup, { "tid", "comm", "target_cpu" } },
	{ "sched_process_fork",
	  on_fork,
	  { "parent_tid", "parent_pid", "parent_comm", "child_tid", "child_pid" } },
	{ "sched_process_exec", on_exec, { "tid", "old_tid", "filename" } },
	{ "sched_process_exit", on_exit_or_free, { "tid", "comm" } },
	{ "sched_process_free", on_exit_or_free, { "tid", "comm" } },
	{ "lttng_statedump_process_state", on_dumped_task, { "tid", "pid", "ppid", "name" } },
	{ "irq_handler_e*", on_interrupt, { NULL } },
	{ "*softirq_e*", on_interrupt, { NULL } },
	{ "*hrtimer_expire_e*", on_interrupt, { NULL } },
	{ 0 },
};

const struct decoder kernel_decoder = {
	.handlers = handlers,
	.create = scheduler_create,
	.destroy = scheduler_destroy,
	.accepts = accepts,
	.lost = scheduler_lost,
	.finish = scheduler_finish,
};
