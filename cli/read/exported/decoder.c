/* SPDX-License-Identifier: MIT */
/*
 * Reads back what the CTF export wrote. All of it is in the user-space trace, so the kernel trace
 * beside that is passed over.
 */
#include "cli/read/exported/numbers.h"

static bool on_start(void *state, const struct event *event)
{
	enum {
		END = FIRST,
		LOST_EVENTS,
		DROPPED_CALLS
	};
	struct exported *self = state;
	const char *version = trace_env(event->trace, EXPORT_ENV_VERSION);

	if (g_ascii_strtoll(version, NULL, 10) > EXPORT_VERSION)
		reader_warning(
			"%s was exported by a newer Threadline, so parts of it may be misread",
			event->trace->path);
	self->end_ns = MAX(self->end_ns, exported_time(self, event, END));
	self->model->lost_events += event_uint(event, LOST_EVENTS);
	self->model->dropped_calls += event_uint(event, DROPPED_CALLS);
	return true;
}

static bool on_filter(void *state, const struct event *event)
{
	enum {
		NAME = FIRST,
		VALUE,
		MATCHED
	};

	model_add_filter(((struct exported *) state)->model, event_string(event, NAME),
			 event_string(event, VALUE), event_uint(event, MATCHED));
	return true;
}

/* They come in the order of their addresses. */
static bool on_function(void *state, const struct event *event)
{
	enum {
		NAME = FIRST,
		FILE_NAME,
		LINE
	};
	struct exported *self = state;

	g_ptr_array_add(exported_numbers(self, event)->functions,
			(void *) model_function_named(self->model, event_string(event, NAME),
						      exported_text(self, event, FILE_NAME),
						      event_uint(event, LINE)));
	return true;
}

static bool on_process(void *state, const struct event *event)
{
	enum {
		ID = FIRST,
		PID,
		PPID,
		EXECUTABLE,
		END,
		EXIT_CODE,
		SIGNAL
	};
	struct exported *self = state;
	struct process *process =
		model_process_born(self->model, event->trace->host, event_int(event, PID));

	process->ppid = event_int(event, PPID);
	process->executable = exported_text(self, event, EXECUTABLE);
	process->end_ns = exported_time(self, event, END);
	process->exit_code = event_int(event, EXIT_CODE);
	process->signal = event_int(event, SIGNAL);
	g_hash_table_insert(exported_numbers(self, event)->processes, exported_key(event, ID),
			    process);
	return true;
}

static bool on_thread(void *state, const struct event *event)
{
	enum {
		PROCESS = FIRST,
		TID,
		NAME,
		START,
		FIRST_SEEN,
		HELPER
	};
	struct exported *self = state;
	struct numbers *trace = exported_numbers(self, event);
	struct process *process =
		g_hash_table_lookup(trace->processes, exported_key(event, PROCESS));

	if (!process)
		return true;

	struct thread *thread = model_thread_add(self->model, process, event_int(event, TID), 0);

	thread->name = exported_text(self, event, NAME);
	thread->start_ns = exported_time(self, event, START);
	thread->first_ns = MAX(exported_time(self, event, FIRST_SEEN), 0);
	thread->helper = event_uint(event, HELPER);
	g_hash_table_insert(trace->threads, exported_key(event, THREAD_ID), thread);
	return true;
}

static bool on_creator(void *state, const struct event *event)
{
	enum {
		CREATOR = FIRST,
		PTID,
		START_ROUTINE,
		CREATED_AT
	};
	struct thread *thread = exported_thread(state, event, THREAD_ID);
	struct thread *creator = exported_thread(state, event, CREATOR);

	if (!thread)
		return true;
	thread->ptid = event_int(event, PTID);
	if (creator)
		model_thread_set_parent(thread, creator);
	if (event_uint(event, START_ROUTINE))
		thread->start_routine =
			exported_function(state, event, event_uint(event, START_ROUTINE));
	thread->created_at = exported_path(state, event, CREATED_AT);
	return true;
}

static bool on_thread_end(void *state, const struct event *event)
{
	enum {
		END = FIRST
	};
	struct exported *self = state;
	struct thread *thread = exported_thread(self, event, THREAD_ID);
	int64_t end_ns = exported_time(self, event, END);

	if (thread)
		model_thread_end(self->model, thread,
				 end_ns != TIME_UNKNOWN ? end_ns : exported_now(event));
	return true;
}

static bool on_entry(void *state, const struct event *event)
{
	enum {
		ADDRESS = FIRST,
		KIND
	};
	struct exported *self = state;
	struct thread *thread = exported_thread(self, event, THREAD_ID);
	uint64_t kind = event_uint(event, KIND);

	if (thread && kind == EXPORTED_GAP)
		thread->now_ns = MAX(thread->now_ns, exported_now(event));
	else if (thread && kind != EXPORTED_SWITCHED)
		model_enter(self->model, thread,
			    exported_function(self, event, event_uint(event, ADDRESS)),
			    exported_now(event), kind == EXPORTED_INHERITED);
	return true;
}

static bool on_exit_event(void *state, const struct event *event)
{
	static const enum call_end ends[] = { [EXPORTED_CALL] = CALL_RETURNED,
					      [EXPORTED_UNWOUND] = CALL_UNWOUND,
					      [EXPORTED_OPEN] = CALL_OPEN,
					      [EXPORTED_END_LOST] = CALL_GAP };
	enum {
		KIND = FIRST
	};
	struct exported *self = state;
	struct thread *thread = exported_thread(self, event, THREAD_ID);
	uint64_t kind = event_uint(event, KIND);

	if (thread && kind < G_N_ELEMENTS(ends))
		model_leave(self->model, thread, exported_now(event), ends[kind]);
	else if (thread && kind == EXPORTED_GAP)
		model_gap(self->model, thread, exported_now(event));
	return true;
}

static bool on_switch_stack(void *state, const struct event *event)
{
	enum {
		STACK = FIRST
	};
	struct exported *self = state;
	struct thread *thread = exported_thread(self, event, THREAD_ID);
	uint32_t number = event_uint(event, STACK);

	if (thread)
		model_switch_stack(self->model, thread,
				   number ? exported_coroutine(self, event, thread->process, number)
					  : &thread->own_stack,
				   exported_now(event));
	return true;
}

static bool deliver(struct exported *self, const struct event *event, struct point *point)
{
	struct thread *thread = exported_thread(self, event, THREAD_ID);

	point->time_ns = exported_now(event);
	if (thread)
		model_point(self->model, thread, point);
	return true;
}

static bool on_sched(void *state, const struct event *event)
{
	enum {
		STATE = FIRST,
		CPU
	};
	struct sched_event sched = { MIN(event_uint(event, STATE), CPU_UNKNOWN),
				     CLAMP(event_int(event, CPU), ID_UNKNOWN, TRACE_MAX_CPUS - 1) };

	return deliver(state, event, &(struct point){ .kind = POINT_SCHED, .sched = sched });
}

static bool on_link(void *state, const struct event *event)
{
	enum {
		KIND = FIRST,
		TO,
		RECEIVED,
		FROM_CPU,
		TO_CPU,
		LABEL
	};
	struct link_event link = { .kind = MIN(event_uint(event, KIND), LINK_MESSAGE),
				   .to = exported_thread(state, event, TO),
				   .received_ns = exported_time(state, event, RECEIVED),
				   .cpu = event_int(event, FROM_CPU),
				   .to_cpu = event_int(event, TO_CPU),
				   .label = exported_text(state, event, LABEL) };

	return !link.to ||
	       deliver(state, event, &(struct point){ .kind = POINT_LINK, .link = link });
}

static bool on_wait(void *state, const struct event *event)
{
	enum {
		KIND = FIRST,
		OBJECT,
		NAME,
		START,
		ONGOING,
		TIMED_OUT,
		STACK,
		BY,
		BY_TIME,
		BY_STACK
	};
	struct wait_event wait = { .kind = exported_text(state, event, KIND),
				   .address = event_uint(event, OBJECT),
				   .name = exported_text(state, event, NAME),
				   .start_ns = exported_time(state, event, START),
				   .ongoing = event_uint(event, ONGOING),
				   .timed_out = event_uint(event, TIMED_OUT),
				   .stack = exported_path(state, event, STACK),
				   .by = exported_thread(state, event, BY),
				   .by_ns = exported_time(state, event, BY_TIME),
				   .by_stack = exported_path(state, event, BY_STACK) };

	return !wait.kind || wait.start_ns == TIME_UNKNOWN ||
	       deliver(state, event, &(struct point){ .kind = POINT_WAIT, .wait = wait });
}

static bool on_other(void *state, const struct event *event)
{
	struct exported *self = state;
	g_autoptr(GVariant) fields = !event->trace->kernel && self->model->sink->ops->point
					     ? event_payload(event)
					     : NULL;

	return event->trace->kernel ||
	       deliver(self, event,
		       &(struct point){ .kind = POINT_MARK,
					.mark = { event->name, ID_UNKNOWN, fields } });
}

/* The one stream holds every thread's events. */
static void lost(void *state, const struct loss *loss)
{
	struct exported *self = state;

	for (guint i = 0; !loss->trace->kernel && i < self->model->threads->len; i++) {
		struct thread *thread = self->model->threads->pdata[i];

		if (thread->process->host == loss->trace->host && thread->stack->depth > 0)
			model_gap(self->model, thread, loss->to_ns);
	}
}

static bool finish(void *state, GError **error G_GNUC_UNUSED)
{
	struct exported *self = state;

	self->model->end_ns = MAX(self->model->end_ns, self->end_ns);
	return true;
}

/* A kernel trace that has lost its other half is read as any kernel's. */
static bool accepts(const struct trace *trace)
{
	const GPtrArray *all = trace_all(trace);

	if (!trace_env(trace, EXPORT_ENV_VERSION))
		return false;
	for (guint i = 0; i < all->len; i++) {
		const struct trace *other = all->pdata[i];

		if (other->host == trace->host && !other->kernel &&
		    trace_env(other, EXPORT_ENV_VERSION))
			return true;
	}
	return false;
}

static const struct event_handler handlers[] = {
	{ "lttng_ust_cyg_profile:func_entry", on_entry, { CONTEXT, "addr", "kind" } },
	{ "lttng_ust_cyg_profile:func_exit", on_exit_event, { CONTEXT, "kind" } },
	{ "lttng_ust_statedump:bin_info", event_ignore, { NULL } },
	{ "threadline_export:start",
	  on_start,
	  { CONTEXT, "end_ns", "lost_events", "dropped_calls" } },
	{ "threadline_export:filter", on_filter, { CONTEXT, "name", "value", "matched" } },
	{ "threadline_export:function", on_function, { CONTEXT, "name", "file", "line" } },
	{ "threadline_export:process",
	  on_process,
	  { CONTEXT, "process_id", "process_pid", "process_ppid", "executable", "end_ns",
	    "exit_code", "signal" } },
	{ "threadline_export:thread",
	  on_thread,
	  { CONTEXT, "process_id", "thread_tid", "name", "start_ns", "first_ns", "helper" } },
	{ "threadline_export:creator",
	  on_creator,
	  { CONTEXT, "creator_id", "ptid", "start_routine", "created_at" } },
	{ "threadline_export:thread_end", on_thread_end, { CONTEXT, "end_ns" } },
	{ "threadline_export:switch_stack", on_switch_stack, { CONTEXT, "stack" } },
	{ "threadline_export:sched", on_sched, { CONTEXT, "state", "on_cpu" } },
	{ "threadline_export:link",
	  on_link,
	  { CONTEXT, "kind", "to_id", "received_ns", "from_cpu", "to_cpu", "label" } },
	{ "threadline_export:wait",
	  on_wait,
	  { CONTEXT, "kind", "object", "name", "start_ns", "ongoing", "timed_out", "stack", "by_id",
	    "by_ns", "by_stack" } },
	{ "*", on_other, { CONTEXT } },
	{ 0 },
};

const struct decoder exported_decoder = {
	.handlers = handlers,
	.create = exported_create,
	.destroy = exported_destroy,
	.accepts = accepts,
	.lost = lost,
	.finish = finish,
};
