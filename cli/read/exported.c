/* SPDX-License-Identifier: MIT */
/*
 * Reads back what the CTF export wrote. All of it is in the user-space trace, so the kernel trace
 * beside that is passed over.
 */
#include "cli/model/exported.h"
#include "cli/read/decoder.h"

/* Every handler's fields begin with these, from the context. */
enum {
	THREAD_ID,
	SHIFT,
	FIRST
};

#define CONTEXT "threadline_id", "threadline_shift_ns"

/* Times in fields stay within this, so that sums cannot overflow. */
#define MAX_TIME (INT64_C(1) << 61)

/* What one trace's own numbers stand for. */
struct export_state {
	int64_t base_ns;
	GPtrArray *functions;
	GHashTable *processes, *threads;
	GHashTable *stacks; /* by the model's process id and the coroutine's number */
};

struct exported {
	struct model *model;
	GPtrArray *traces; /* of struct export_state, by id */
	int64_t end_ns;
};

static struct export_state *state_of(struct exported *self, const struct event *event)
{
	guint id = event->trace->id;

	if (G_UNLIKELY(id >= self->traces->len))
		g_ptr_array_set_size(self->traces, id + 1);
	if (G_UNLIKELY(!self->traces->pdata[id])) {
		struct export_state state = {
			.base_ns = event->time_ns,
			.functions = g_ptr_array_new(),
			.processes = g_hash_table_new(NULL, NULL),
			.threads = g_hash_table_new(NULL, NULL),
			.stacks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
		};

		self->traces->pdata[id] = g_memdup2(&state, sizeof(state));
	}
	return self->traces->pdata[id];
}

static void *key_at(const struct event *event, unsigned int field)
{
	return GUINT_TO_POINTER(event_uint(event, field));
}

/* NULL for 0, and for a thread that was left out. */
static struct thread *thread_at(struct exported *self, const struct event *event,
				unsigned int field)
{
	return g_hash_table_lookup(state_of(self, event)->threads, key_at(event, field));
}

static int64_t time_of(const struct event *event)
{
	return MAX(event->time_ns - (uint32_t) event_uint(event, SHIFT), 0);
}

static int64_t time_at(struct exported *self, const struct event *event, unsigned int field)
{
	int64_t time_ns = event_int(event, field);

	return time_ns < -MAX_TIME || time_ns > MAX_TIME ? TIME_UNKNOWN
							 : state_of(self, event)->base_ns + time_ns;
}

static const char *text_at(struct exported *self, const struct event *event, unsigned int field)
{
	const char *text = event_string(event, field);

	return text[0] ? model_intern(self->model, text) : NULL;
}

static const struct function *function_of(struct exported *self, const struct event *event,
					  uint64_t address)
{
	const GPtrArray *functions = state_of(self, event)->functions;
	uint64_t id = (address - EXPORT_ADDRESS(0)) / EXPORT_FUNCTION_SIZE;

	return id < functions->len ? functions->pdata[id]
				   : model_function_named(self->model, "??", NULL, 0);
}

static const struct call_path *path_at(struct exported *self, const struct event *event,
				       unsigned int field)
{
	size_t depth;
	const uint64_t *addresses = event_words(event, field, &depth);
	g_autofree const struct function **functions = g_new(const struct function *, depth);

	for (size_t i = 0; i < depth; i++)
		functions[i] = function_of(self, event, addresses[i]);
	return depth > 0 ? model_path(self->model, functions, depth) : NULL;
}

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
	self->end_ns = MAX(self->end_ns, time_at(self, event, END));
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

	g_ptr_array_add(state_of(self, event)->functions,
			(void *) model_function_named(self->model, event_string(event, NAME),
						      text_at(self, event, FILE_NAME),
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
	process->executable = text_at(self, event, EXECUTABLE);
	process->end_ns = time_at(self, event, END);
	process->exit_code = event_int(event, EXIT_CODE);
	process->signal = event_int(event, SIGNAL);
	g_hash_table_insert(state_of(self, event)->processes, key_at(event, ID), process);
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
	struct export_state *trace = state_of(self, event);
	struct process *process = g_hash_table_lookup(trace->processes, key_at(event, PROCESS));

	if (!process)
		return true;

	struct thread *thread = model_thread_add(self->model, process, event_int(event, TID), 0);

	thread->name = text_at(self, event, NAME);
	thread->start_ns = time_at(self, event, START);
	thread->first_ns = MAX(time_at(self, event, FIRST_SEEN), 0);
	thread->helper = event_uint(event, HELPER);
	g_hash_table_insert(trace->threads, key_at(event, THREAD_ID), thread);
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
	struct thread *thread = thread_at(state, event, THREAD_ID);
	struct thread *creator = thread_at(state, event, CREATOR);

	if (!thread)
		return true;
	thread->ptid = event_int(event, PTID);
	if (creator)
		model_thread_set_parent(thread, creator);
	if (event_uint(event, START_ROUTINE))
		thread->start_routine = function_of(state, event, event_uint(event, START_ROUTINE));
	thread->created_at = path_at(state, event, CREATED_AT);
	return true;
}

static bool on_thread_end(void *state, const struct event *event)
{
	enum {
		END = FIRST
	};
	struct exported *self = state;
	struct thread *thread = thread_at(self, event, THREAD_ID);
	int64_t end_ns = time_at(self, event, END);

	if (thread)
		model_thread_end(self->model, thread,
				 end_ns != TIME_UNKNOWN ? end_ns : time_of(event));
	return true;
}

static bool on_entry(void *state, const struct event *event)
{
	enum {
		ADDRESS = FIRST,
		KIND
	};
	struct exported *self = state;
	struct thread *thread = thread_at(self, event, THREAD_ID);
	uint64_t kind = event_uint(event, KIND);

	if (thread && kind == EXPORTED_GAP)
		thread->now_ns = MAX(thread->now_ns, time_of(event));
	else if (thread && kind != EXPORTED_SWITCHED)
		model_enter(self->model, thread,
			    function_of(self, event, event_uint(event, ADDRESS)), time_of(event),
			    kind == EXPORTED_INHERITED);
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
	struct thread *thread = thread_at(self, event, THREAD_ID);
	uint64_t kind = event_uint(event, KIND);

	if (thread && kind < G_N_ELEMENTS(ends))
		model_leave(self->model, thread, time_of(event), ends[kind]);
	else if (thread && kind == EXPORTED_GAP)
		model_gap(self->model, thread, time_of(event));
	return true;
}

static struct call_stack *coroutine_of(struct exported *self, const struct event *event,
				       struct process *process, uint32_t number)
{
	GHashTable *stacks = state_of(self, event)->stacks;
	int64_t key = (int64_t) process->id << 32 | number;
	struct call_stack *stack = g_hash_table_lookup(stacks, &key);

	if (!stack) {
		stack = model_stack_create(self->model, process);
		stack->number = number;
		g_hash_table_insert(stacks, g_memdup2(&key, sizeof(key)), stack);
	}
	return stack;
}

static bool on_switch_stack(void *state, const struct event *event)
{
	enum {
		STACK = FIRST
	};
	struct exported *self = state;
	struct thread *thread = thread_at(self, event, THREAD_ID);
	uint32_t number = event_uint(event, STACK);

	if (thread)
		model_switch_stack(self->model, thread,
				   number ? coroutine_of(self, event, thread->process, number)
					  : &thread->own_stack,
				   time_of(event));
	return true;
}

static bool deliver(struct exported *self, const struct event *event, struct point *point)
{
	struct thread *thread = thread_at(self, event, THREAD_ID);

	point->time_ns = time_of(event);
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
				   .to = thread_at(state, event, TO),
				   .received_ns = time_at(state, event, RECEIVED),
				   .cpu = event_int(event, FROM_CPU),
				   .to_cpu = event_int(event, TO_CPU),
				   .label = text_at(state, event, LABEL) };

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
	struct wait_event wait = { .kind = text_at(state, event, KIND),
				   .address = event_uint(event, OBJECT),
				   .name = text_at(state, event, NAME),
				   .start_ns = time_at(state, event, START),
				   .ongoing = event_uint(event, ONGOING),
				   .timed_out = event_uint(event, TIMED_OUT),
				   .stack = path_at(state, event, STACK),
				   .by = thread_at(state, event, BY),
				   .by_ns = time_at(state, event, BY_TIME),
				   .by_stack = path_at(state, event, BY_STACK) };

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

static void export_state_destroy(void *data)
{
	struct export_state *state = data;

	if (!state)
		return;
	g_ptr_array_unref(state->functions);
	g_hash_table_unref(state->processes);
	g_hash_table_unref(state->threads);
	g_hash_table_unref(state->stacks);
	g_free(state);
}

static void *create(struct model *model)
{
	struct exported *self = g_new0(struct exported, 1);

	self->model = model;
	self->traces = g_ptr_array_new_with_free_func(export_state_destroy);
	return self;
}

static void destroy(void *state)
{
	g_ptr_array_unref(((struct exported *) state)->traces);
	g_free(state);
}

static bool accepts(const struct trace *trace)
{
	return trace_env(trace, EXPORT_ENV_VERSION) != NULL;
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
	{ NULL },
};

const struct decoder exported_decoder = {
	.handlers = handlers,
	.create = create,
	.destroy = destroy,
	.accepts = accepts,
	.lost = lost,
	.finish = finish,
};
