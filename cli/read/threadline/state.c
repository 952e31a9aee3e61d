/* SPDX-License-Identifier: MIT */
/* The decoder's records of traces, processes and threads, made on first use. */
#include "cli/read/threadline/state.h"

static bool declares(const struct trace *trace, enum event_id id)
{
	return trace_declares(trace, event_schema(id).name);
}

struct traced_trace *traced_trace(struct threadline *self, const struct trace *trace)
{
	if (trace->id >= self->traces->len)
		g_array_set_size(self->traces, trace->id + 1);

	struct traced_trace *traced = &g_array_index(self->traces, struct traced_trace, trace->id);

	if (!traced->seen)
		*traced = (struct traced_trace){
			.seen = true,
			.packed = declares(trace, EVENT_calls),
			.has_dump = declares(trace, EVENT_statedump_thread),
			.has_restack = declares(trace, EVENT_restack),
			.has_stack = declares(trace, EVENT_stack),
			.has_modules = declares(trace, EVENT_module_load),
			.lost_until_ns = TIME_UNKNOWN,
		};
	return traced;
}

static void **place(GPtrArray *array, uint32_t id)
{
	if (id >= array->len)
		g_ptr_array_set_size(array, (int) id + 1);
	return &array->pdata[id];
}

struct traced_process *traced_process(struct threadline *self, struct process *process)
{
	void **known = place(self->processes, process->id);

	if (*known)
		return *known;

	struct traced_process *traced = g_new0(struct traced_process, 1);

	traced->process = process;
	traced->exec_ns = traced->exit_ns = TIME_UNKNOWN;
	traced->threads = g_ptr_array_new();
	traced->threads_by_start = g_hash_table_new(NULL, NULL);
	traced->coroutines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return *known = traced;
}

struct traced_thread *traced_thread(struct threadline *self, struct thread *thread)
{
	void **known = place(self->threads, thread->id);
	struct traced_thread *traced = *known;

	if (!traced) {
		*known = traced = g_new0(struct traced_thread, 1);
		traced->thread = thread;
		traced->direct.checked_ns = -1;
	}
	/* A thread first seen with no pid moves to its process once that is known. */
	if (!traced->owner || traced->owner->process != thread->process) {
		traced->owner = traced_process(self, thread->process);
		g_ptr_array_add(traced->owner->threads, traced);
	}
	return traced;
}

struct traced_process *named_process(struct threadline *self, const struct event *event,
				     int64_t pid)
{
	return traced_process(self, model_process(self->model, event->trace->host, pid));
}

struct traced_thread *named_thread(struct threadline *self, const struct event *event, int64_t pid,
				   int64_t tid)
{
	return traced_thread(
		self, model_thread(self->model, event->trace->host, pid, tid, event->time_ns));
}

bool comes_before_dump(struct threadline *self, const struct event *event, int64_t pid)
{
	const struct traced_trace *trace = traced_trace(self, event->trace);

	/* If the trace has lost events, the state dump may be among them: do not wait for it. */
	return !named_process(self, event, pid)->mapped && trace->has_dump &&
	       trace->lost_until_ns == TIME_UNKNOWN;
}

void traced_process_free(void *process)
{
	struct traced_process *traced = process;

	if (!traced)
		return;
	g_ptr_array_unref(traced->threads);
	g_hash_table_unref(traced->threads_by_start);
	if (traced->command)
		g_string_free(traced->command, TRUE);
	g_hash_table_unref(traced->coroutines);
	g_free(traced);
}

void traced_thread_free(void *thread)
{
	struct traced_thread *traced = thread;

	if (!traced)
		return;
	g_clear_pointer(&traced->frames, g_array_unref);
	g_clear_pointer(&traced->tallies, g_array_unref);
	g_clear_pointer(&traced->holds, g_array_unref);
	g_clear_pointer(&traced->direct.held, g_array_unref);
	g_free(traced->direct.values);
	g_free(traced);
}
