/* SPDX-License-Identifier: MIT */
/*
 * Each host's user-space trace, in one stream: first the functions, processes and threads, then
 * every thread's events in order of time. Times in fields count from the trace's first event.
 */
#include "cli/write/compass/user-events.h"

#include "cli/model/command.h"

#include <inttypes.h>

struct user_trace {
	struct ctf_writer *writer;
	struct ctf_stream *stream;
	struct variant_writer variants;
	uint64_t clock; /* of its latest event */
};

struct row {
	struct user_trace *trace; /* NULL if the thread is left out */
	uint64_t free_clock;      /* after its latest entry or exit */
	const char *context;      /* laid out, up to the shift */
	size_t context_size;
	union ctf_value values[USER_CONTEXT_FIELDS];
};

struct user {
	struct sink sink;
	const struct ctf_export *export;
	struct user_trace *traces; /* by host */
	struct row *rows;          /* by thread */
	uint64_t calls;
	GStringChunk *contexts;
	GArray *addresses[2]; /* for the paths of one event */
	struct ctf_class classes[EXPORT_EVENT_COUNT];
};

/* The arguments after TIME_NS initialize the event's structure. */
#define EMIT(user, thread, event, time_ns, ...)           \
	emit(user, thread, EXPORT_EVENT_##event, time_ns, \
	     &(struct export_##event##_fields){ __VA_ARGS__ })

static struct user *user_of(struct sink *sink)
{
	return sink_owner(sink, struct user, sink);
}

/* Trace Compass drops a call of no length, so a thread's entries and exits get distinct times. */
static inline uint64_t place(struct user *user, const struct thread *thread, int64_t time_ns,
			     bool is_call)
{
	struct row *row = &user->rows[thread->id];
	uint64_t wanted = export_clock(user->export, thread->process->host, time_ns);
	uint64_t clock = MAX(wanted, MAX(row->trace->clock, is_call ? row->free_clock : 0));

	if (is_call)
		row->free_clock = clock + 1;
	row->values[USER_CONTEXT_SHIFT].u = MIN(clock - wanted, UINT32_MAX);
	return row->trace->clock = clock;
}

static inline void emit(struct user *user, const struct thread *thread, enum export_event_id event,
			int64_t time_ns, const void *fields)
{
	struct row *row = &user->rows[thread->id];

	if (G_UNLIKELY(!row->trace))
		return;

	uint64_t clock = place(user, thread, time_ns, false);
	union ctf_value values[USER_CONTEXT_FIELDS + CTF_MAX_FIELDS];

	memcpy(values, row->values, sizeof(row->values));
	ctf_class_values(&user->classes[event], fields, values + USER_CONTEXT_FIELDS);
	ctf_write(row->trace->stream, event, clock, values);
	user->sink.done |= ctf_writer_failed(row->trace->writer);
}

static int64_t moment(const struct user *user, int64_t time_ns)
{
	return time_ns == TIME_UNKNOWN ? time_ns : time_ns - user->export->begin_ns;
}

static struct words path_value(GArray *addresses, const struct call_path *path)
{
	g_array_set_size(addresses, path ? path->depth : 0);
	for (guint i = 0; path && i < path->depth; i++)
		g_array_index(addresses, uint64_t, i) = EXPORT_ADDRESS(path->functions[i]->id);
	return (struct words){ (uint64_t *) addresses->data, addresses->len };
}

static inline void emit_frame(struct user *user, const struct thread *thread,
			      enum export_event_id event, int64_t time_ns,
			      const struct frame *frame, enum exported_kind kind)
{
	struct row *row = &user->rows[thread->id];

	if (G_UNLIKELY(!row->trace))
		return;

	uint64_t clock = place(user, thread, time_ns, true);
	struct user_call_tail tail = { row->values[USER_CONTEXT_SHIFT].u,
				       frame ? EXPORT_ADDRESS(frame->function->id)
					     : EXPORT_GAP_ADDRESS,
				       kind };
	char *out =
		ctf_write_raw(row->trace->stream, event, clock, row->context_size + sizeof(tail));

	memcpy(mempcpy(out, row->context, row->context_size), &tail, sizeof(tail));
	if (event == EXPORT_EVENT_func_exit) {
		user->calls++;
		user->sink.done |= ctf_writer_failed(row->trace->writer);
	}
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	emit_frame(user_of(sink), thread, EXPORT_EVENT_func_entry, frame->start_ns, frame,
		   frame->inherited ? EXPORTED_INHERITED : EXPORTED_CALL);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	static const enum exported_kind kinds[] = { [CALL_RETURNED] = EXPORTED_CALL,
						    [CALL_UNWOUND] = EXPORTED_UNWOUND,
						    [CALL_OPEN] = EXPORTED_OPEN,
						    [CALL_GAP] = EXPORTED_END_LOST };

	emit_frame(user_of(sink), thread, EXPORT_EVENT_func_exit, end_ns, frame, kinds[how]);
}

/* A thread has one row, which shows the stack that it is on. */
static void on_stack_switched(struct sink *sink, struct thread *thread, struct call_stack *from,
			      int64_t time_ns)
{
	struct user *user = user_of(sink);
	const struct call_stack *to = thread->stack;

	for (uint32_t i = from->depth; i-- > 0;)
		emit_frame(user, thread, EXPORT_EVENT_func_exit, time_ns, &from->frames[i],
			   EXPORTED_SWITCHED);
	EMIT(user, thread, switch_stack, time_ns, .stack = to->number);
	for (uint32_t i = 0; i < to->depth; i++)
		emit_frame(user, thread, EXPORT_EVENT_func_entry, time_ns, &to->frames[i],
			   EXPORTED_SWITCHED);
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	bool begins = to_ns == TIME_UNKNOWN;

	emit_frame(user_of(sink), thread, begins ? EXPORT_EVENT_func_entry : EXPORT_EVENT_func_exit,
		   begins ? from_ns : to_ns, NULL, EXPORTED_GAP);
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	struct user *user = user_of(sink);

	if (thread->end_ns <= user->export->until_ns)
		EMIT(user, thread, thread_end, thread->now_ns,
		     .end_ns = moment(user, thread->end_ns));
}

static void write_wait(struct user *user, const struct thread *thread, int64_t time_ns,
		       const struct wait_event *wait)
{
	for (guint i = 0; wait->holds && i < wait->holds->len; i++) {
		const struct hold *hold = &g_array_index(wait->holds, struct hold, i);

		EMIT(user, thread, hold, time_ns, .holder_id = hold->thread ? hold->thread->id : 0,
		     .held_ns = hold->ns, .stack = path_value(user->addresses[0], hold->stack));
	}
	EMIT(user, thread, wait, time_ns, .kind = wait->kind, .object = wait->address,
	     .name = wait->name, .start_ns = moment(user, wait->start_ns), .ongoing = wait->ongoing,
	     .timed_out = wait->timed_out, .stack = path_value(user->addresses[0], wait->stack),
	     .by_id = wait->by ? wait->by->id : 0, .by_ns = moment(user, wait->by_ns),
	     .by_stack = path_value(user->addresses[1], wait->by_stack));
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct user *user = user_of(sink);
	struct row *row = &user->rows[thread->id];
	const struct link_event *link = &point->link;

	if (point->kind == POINT_SCHED)
		EMIT(user, thread, sched, point->time_ns, .state = point->sched.state,
		     .on_cpu = point->sched.cpu);
	else if (point->kind == POINT_LINK)
		EMIT(user, thread, link, point->time_ns, .kind = link->kind, .to_id = link->to->id,
		     .to_tid = link->to->tid, .received_ns = moment(user, link->received_ns),
		     .from_cpu = link->cpu, .to_cpu = link->to_cpu, .label = link->label);
	else if (point->kind == POINT_WAIT)
		write_wait(user, thread, point->time_ns, &point->wait);
	else if (row->trace)
		variant_write(&row->trace->variants, row->trace->stream,
			      place(user, thread, point->time_ns, false), row->values,
			      USER_CONTEXT_FIELDS, &point->mark);
}

static void on_sample(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct user *user = user_of(sink);
	const struct sample_event *sample = &point->sample;

	EMIT(user, thread, sample, point->time_ns, .period_ns = sample->period_ns,
	     .rooted = sample->rooted, .in_kernel = sample->in_kernel, .overhead = sample->overhead,
	     .stack = path_value(user->addresses[0], sample->stack));
}

/* As a user would write it in an option. */
static char *exact_duration(int64_t time_ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; unit + 1 < G_N_ELEMENTS(units) && time_ns % 1000 == 0; unit++)
		time_ns /= 1000;
	return g_strdup_printf("%" PRId64 "%s", time_ns, units[unit]);
}

/* Events about the whole trace. Every event needs a context, so they use that of SPEAKER. */
static void describe_trace(struct user *user, const struct thread *speaker, bool first_host)
{
	const struct model *model = user->export->model;
	g_autofree char *threshold =
		user->export->threshold_ns > 0 ? exact_duration(user->export->threshold_ns) : NULL;

	EMIT(user, speaker, start, 0, .end_ns = moment(user, model->end_ns),
	     .lost_events = first_host ? model->lost_events : 0,
	     .dropped_calls = first_host ? model->dropped_calls : 0,
	     .lost_calls = first_host ? model->lost_calls : 0,
	     .counting =
		     model->lost_calls_unknown ? EXPORTED_SOME_UNCOUNTED : EXPORTED_ALL_COUNTED);
	if (model->sampled)
		EMIT(user, speaker, sampling, 0,
		     .lost_samples = first_host ? model->lost_samples : 0,
		     .has_kernel = !model->samples_lack_kernel);
	for (guint i = 0; i < model->filters->len; i++) {
		const struct trace_filter *filter =
			&g_array_index(model->filters, struct trace_filter, i);

		EMIT(user, speaker, filter, 0, .name = filter->name, .value = filter->value,
		     .matched = filter->matched);
	}
	if (threshold)
		EMIT(user, speaker, filter, 0, .name = "min-duration", .value = threshold,
		     .matched = true);
	for (guint id = 0; id < model->functions->len; id++) {
		const struct function *function = model->functions->pdata[id];

		EMIT(user, speaker, function, 0, .address = EXPORT_ADDRESS(id),
		     .name = function->name, .file = function->file, .line = function->line);
	}
}

static void describe_process(struct user *user, const struct thread *thread)
{
	const struct ctf_export *export = user->export;
	const struct process *process = thread->process;
	bool ended = process->end_ns <= export->until_ns;
	g_autofree char *command = process_command_text(process);

	EMIT(user, thread, bin_info, 0, .baddr = EXPORT_GAP_ADDRESS,
	     .memsz = EXPORT_ADDRESS(export->model->functions->len) - EXPORT_GAP_ADDRESS,
	     .path = export->names_path, .is_pic = false, .has_build_id = false,
	     .has_debug_link = false);
	EMIT(user, thread, process, 0, .process_id = process->id, .process_pid = process->pid,
	     .process_ppid = process->ppid, .executable = process->executable,
	     .end_ns = moment(user, ended ? process->end_ns : TIME_UNKNOWN),
	     .exit_code = ended ? process->exit_code : -1, .signal = ended ? process->signal : 0,
	     .command = command, .command_cut = process->command_cut, .title = process->title);
}

static void describe_fault(struct user *user, const struct thread *thread)
{
	const struct fault *fault = &thread->process->fault;

	EMIT(user, thread, fault, 0, .code = fault->code, .address = fault->address,
	     .function = fault->function ? EXPORT_ADDRESS(fault->function->id) : 0);
}

static bool open_trace(struct user *user, const struct host *host, GError **error)
{
	struct user_trace *trace = &user->traces[host->id];

	trace->writer = user_trace_create(user->export, host, error);
	if (!trace->writer)
		return false;
	ctf_writer_use_thread(trace->writer);
	trace->stream = ctf_writer_stream(trace->writer, "threads", 0);
	variant_writer_init(&trace->variants, trace->writer);
	return true;
}

static void add_row(struct user *user, const struct thread *thread)
{
	const struct label *label = &user->export->labels.threads[thread->id];
	struct row *row = &user->rows[thread->id];

	*row = (struct row){
		.trace = &user->traces[thread->process->host->id],
		.values = { { .s = label->tid },
			    { .s = label->pid },
			    { .text = label->name },
			    { .u = thread->id } },
	};

	g_autoptr(GBytes) context = ctf_writer_lay_out_context(row->trace->writer, row->values);

	row->context_size = g_bytes_get_size(context) - sizeof(uint32_t);
	row->context = g_string_chunk_insert_len(user->contexts, g_bytes_get_data(context, NULL),
						 row->context_size);
}

static void describe_muted(struct user *user)
{
	GHashTable *set = user->export->model->muted;
	g_autoptr(GList) all = set ? g_hash_table_get_keys(set) : NULL;

	for (const GList *link = all; link; link = link->next) {
		const struct muted_calls *muted = link->data;

		if (user->rows[muted->thread->id].trace)
			EMIT(user, muted->thread, muted, 0,
			     .address = EXPORT_ADDRESS(muted->function->id), .calls = muted->calls);
	}
}

static void describe_threads(struct user *user)
{
	const struct model *model = user->export->model;
	g_autofree bool *has_host = g_new0(bool, model->hosts->len);
	g_autofree bool *has_process = g_new0(bool, model->processes->len);
	bool first_host = true;

	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];
		const struct process *process = thread->process;

		/* Helpers are kept, though hidden when read back, so that no id changes. */
		if (!selection_shows(user->export->selection, thread) && !thread->helper)
			continue;
		add_row(user, thread);
		if (!has_host[process->host->id])
			describe_trace(user, thread, first_host);
		if (!has_process[process->id])
			describe_process(user, thread);
		has_host[process->host->id] = has_process[process->id] = true;
		first_host = false;
		EMIT(user, thread, thread, 0, .process_id = process->id, .thread_tid = thread->tid,
		     .name = thread->name, .start_ns = moment(user, thread->start_ns),
		     .first_ns = moment(user, thread->first_ns), .helper = thread->helper);
	}
	/* In a second loop, because a creator may come later in the list than its child. */
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		EMIT(user, thread, creator, 0,
		     .creator_id = thread->parent ? thread->parent->id : 0, .ptid = thread->ptid,
		     .start_routine =
			     thread->start_routine ? EXPORT_ADDRESS(thread->start_routine->id) : 0,
		     .created_at = path_value(user->addresses[0], thread->created_at),
		     .runs = thread->runs ? EXPORT_ADDRESS(thread->runs->id) : 0);
		if (thread_faulted(thread))
			describe_fault(user, thread);
	}
}

static bool draw_samples(struct ctf_export *export, const struct user_trace *traces, GError **error)
{
	guint count = export->model->hosts->len;
	g_autofree struct ctf_writer **writers = g_new(struct ctf_writer *, count);

	for (guint i = 0; i < count; i++)
		writers[i] = traces[i].writer;
	return user_draw_samples(export, writers, error);
}

bool export_write_user_traces(struct ctf_export *export, struct sorter *events, GError **error)
{
	static const struct sink_ops ops = { .thread_ended = on_thread_ended,
					     .enter = on_enter,
					     .leave = on_leave,
					     .stack_switched = on_stack_switched,
					     .gap = on_gap,
					     .point = on_point,
					     .sample = on_sample };
	const GPtrArray *hosts = export->model->hosts;
	g_autofree struct user_trace *traces = g_new0(struct user_trace, hosts->len);
	g_autofree struct row *rows = g_new0(struct row, export->labels.count);
	g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GArray) other_path = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GStringChunk) contexts = g_string_chunk_new(1 << 12);
	struct user user = {
		.sink = { .ops = &ops },
		.export = export,
		.traces = traces,
		.rows = rows,
		.contexts = contexts,
		.addresses = { path, other_path },
	};
	bool ok = true;

	for (unsigned int id = 0; id < EXPORT_EVENT_COUNT; id++)
		user.classes[id] = export_schema.class(id);
	for (guint i = 0; ok && i < hosts->len; i++)
		ok = open_trace(&user, hosts->pdata[i], error);
	if (ok) {
		describe_threads(&user);
		describe_muted(&user);
		ok = sorter_replay(events, &user.sink, true, error);
	}
	export->calls = user.calls;
	ok = ok && draw_samples(export, traces, error);
	for (guint i = 0; i < hosts->len; i++) {
		ok = ok && ctf_writer_flush(traces[i].writer, error);
		variant_writer_deinit(&traces[i].variants);
		ctf_writer_destroy(traces[i].writer);
	}
	return ok;
}
