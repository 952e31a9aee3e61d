/* SPDX-License-Identifier: MIT */
/*
 * A trace from `perf data convert --to-ctf`: threads, scheduling and samples. Other events are
 * marks. In the kernel's tracepoints, "pid" is a thread's id.
 */
#include "cli/read/perf/samples.h"
#include "cli/read/sched/scheduler.h"
#include "cli/util/phrase.h"

extern const struct decoder perf_decoder;

/* In a tracepoint's common_flags: a hard or soft interrupt, or an NMI, is being handled. */
#define IN_INTERRUPT 0x58

/* Every event but those of --all starts with these. */
#define OWNER_FIELDS "perf_pid", "perf_tid"
enum {
	OWNER_PID,
	OWNER_TID,
	FIRST_FIELD
};
/* A tracepoint also names its thread as the kernel knows it, outside any pid namespace. */
#define TRACEPOINT_FIELDS OWNER_FIELDS, "common_pid"
enum {
	KERNEL_TID = FIRST_FIELD,
	FIRST_TRACED
};

struct perf {
	struct scheduler *scheduler;
	struct perf_maps *maps;
	struct perf_samples *samples;
	const struct trace *unmapped; /* has samples, and was converted without --all */
	GHashTable *local_tids; /* by the kernel's, if perf ran in a pid namespace; else NULL */
	uint64_t switches, unseen_switches;
};

static void *create(struct model *model)
{
	struct perf *self = g_new0(struct perf, 1);

	self->scheduler = scheduler_create(model);
	self->maps = perf_maps_create(model);
	self->samples = perf_samples_create(model, self->maps);
	return self;
}

static void destroy(void *state)
{
	struct perf *self = state;

	g_clear_pointer(&self->local_tids, g_hash_table_unref);
	perf_samples_destroy(self->samples);
	perf_maps_destroy(self->maps);
	scheduler_destroy(self->scheduler);
	g_free(self);
}

/* Some ids are unsigned in the trace, though they may be -1. */
static int64_t id_in(const struct event *event, unsigned int field)
{
	int32_t id = (int32_t) event_int(event, field);

	return id > 0 ? id : ID_UNKNOWN;
}

/* The thread that ran; NULL for the idle task. NAME may be empty. */
static struct thread *owner_of(struct perf *self, const struct event *event, const char *name)
{
	return scheduler_thread(self->scheduler, event, id_in(event, OWNER_PID),
				id_in(event, OWNER_TID), name);
}

/*
 * The id by which perf knows the thread in a tracepoint's FIELD. In a container it has its own, and
 * none for those outside. A thread is named before it runs, so the pairs take a look ahead.
 */
static int64_t traced_id(struct perf *self, const struct event *event, unsigned int field)
{
	int64_t own = event_int(event, OWNER_TID), kernels = event_int(event, KERNEL_TID);

	if (own >= 0 && own != kernels && event_has(event, KERNEL_TID) && !self->local_tids) {
		GHashTable *noted = trace_notes(event->trace, &perf_decoder);

		self->local_tids = noted ? g_hash_table_ref(noted) : g_hash_table_new(NULL, NULL);
		if (!noted)
			trace_look_ahead(event->trace, &perf_decoder, self->local_tids);
	}
	if (!self->local_tids)
		return id_in(event, field);
	if (own > 0)
		g_hash_table_insert(self->local_tids, GINT_TO_POINTER(kernels),
				    GINT_TO_POINTER(own));
	return GPOINTER_TO_INT(
		g_hash_table_lookup(self->local_tids, GINT_TO_POINTER(id_in(event, field))));
}

static struct thread *named_thread(struct perf *self, const struct event *event, unsigned int tid,
				   unsigned int name)
{
	return scheduler_thread(self->scheduler, event, ID_UNKNOWN, traced_id(self, event, tid),
				event_string(event, name));
}

/*
 * When perf follows one program, it sees only the switches out of that program's threads. The
 * thread that was known to run here has then left unseen, and THREAD has come unseen.
 */
static void note_running(struct perf *self, const struct event *event, struct thread *thread)
{
	struct scheduler *scheduler = self->scheduler;
	struct thread *earlier = trace_running(event->trace, event->cpu);

	if (earlier == thread || !trace_declares(event->trace, "sched:sched_switch"))
		return;
	if (earlier && scheduler_task(scheduler, earlier)->state == CPU_RUNNING &&
	    scheduler_task(scheduler, earlier)->cpu == event->cpu)
		scheduler_set_state(scheduler, earlier, earlier->now_ns, CPU_UNKNOWN, event->cpu);
	trace_set_running(event->trace, event->cpu, thread);
	if (!thread)
		return;
	self->unseen_switches += scheduler_task(scheduler, thread)->state != CPU_UNKNOWN;
	scheduler_set_state(scheduler, thread, event->time_ns, CPU_RUNNING, event->cpu);
}

static bool on_switch(void *state, const struct event *event)
{
	enum {
		PREV_TID = FIRST_TRACED,
		PREV_NAME,
		PREV_STATE,
		NEXT_TID,
		NEXT_NAME
	};
	struct perf *self = state;

	owner_of(self, event, "");

	struct thread *prev = named_thread(self, event, PREV_TID, PREV_NAME);
	struct thread *next = named_thread(self, event, NEXT_TID, NEXT_NAME);

	self->switches++;
	note_running(self, event, prev);
	scheduler_switch(self->scheduler, event, prev, event_uint(event, PREV_STATE), next);
	return true;
}

static bool on_wakeup(void *state, const struct event *event)
{
	enum {
		TID = FIRST_TRACED,
		NAME,
		TARGET_CPU,
		FLAGS
	};
	struct perf *self = state;
	struct thread *waker = owner_of(self, event, "");
	struct thread *thread = named_thread(self, event, TID, NAME);
	/* sched_wakeup may fire on the woken thread's CPU. */
	bool names_waker = g_str_equal(event->name, "sched:sched_waking") ||
			   (g_str_equal(event->name, "sched:sched_wakeup") &&
			    !trace_declares(event->trace, "sched:sched_waking"));

	if (waker)
		note_running(self, event, waker);
	if (!names_waker || event_uint(event, FLAGS) & IN_INTERRUPT)
		waker = NULL;
	if (thread)
		scheduler_wake(self->scheduler, event, waker, thread,
			       (int) event_int(event, TARGET_CPU));
	return true;
}

static bool on_fork_tracepoint(void *state, const struct event *event)
{
	enum {
		PARENT_NAME = FIRST_TRACED,
		CHILD_TID
	};
	struct perf *self = state;
	struct thread *creator = owner_of(self, event, event_string(event, PARENT_NAME));

	/* perf's own record has come before, and knows the child's process as well. */
	if (!trace_declares(event->trace, "perf_fork"))
		scheduler_fork(self->scheduler, event, creator, ID_UNKNOWN,
			       traced_id(self, event, CHILD_TID));
	return true;
}

static bool on_exec(void *state, const struct event *event)
{
	enum {
		TID = FIRST_TRACED,
		OLD_TID,
		FILE_NAME
	};
	struct perf *self = state;

	note_running(self, event, owner_of(self, event, ""));
	scheduler_exec(self->scheduler, event, traced_id(self, event, TID),
		       traced_id(self, event, OLD_TID), event_string(event, FILE_NAME));
	return true;
}

static bool on_thread_exit(void *state, const struct event *event)
{
	struct perf *self = state;
	struct thread *thread = owner_of(self, event, event_string(event, FIRST_FIELD));

	if (thread)
		scheduler_exit(self->scheduler, thread, event->time_ns);
	return true;
}

static bool on_fork(void *state, const struct event *event)
{
	enum {
		PARENT_PID = FIRST_FIELD,
		PARENT_TID
	};
	struct perf *self = state;
	int64_t pid = id_in(event, OWNER_PID), tid = id_in(event, OWNER_TID);
	struct thread *parent = scheduler_thread(self->scheduler, event, id_in(event, PARENT_PID),
						 id_in(event, PARENT_TID), "");
	/* At time 0 are the threads that perf found running. Only a process's parent is known. */
	bool is_older = event->clock == 0;
	struct thread *child = is_older ? owner_of(self, event, "")
					: scheduler_fork(self->scheduler, event, parent, pid, tid);

	if (!child || !parent || pid != tid)
		return true;
	if (is_older) {
		child->process->ppid = parent->process->pid;
		model_thread_set_parent(child, parent);
	} else {
		perf_maps_fork(self->maps, child->process, parent->process);
	}
	return true;
}

static bool on_name(void *state, const struct event *event)
{
	struct perf *self = state;
	struct thread *thread = owner_of(self, event, event_string(event, FIRST_FIELD));

	if (thread && thread->tid == thread->process->pid)
		perf_maps_note_name(self->maps, thread->process);
	return true;
}

static bool on_mapping(void *state, const struct event *event)
{
	enum {
		START = FIRST_FIELD,
		PATH
	};
	struct perf *self = state;
	struct thread *thread = owner_of(self, event, "");

	if (thread)
		perf_maps_add(self->maps, thread->process, event_uint(event, START),
			      event_string(event, PATH));
	return true;
}

/* The payload without what perf and the kernel put in every event. */
static GVariant *own_fields(const struct event *event)
{
	g_autoptr(GVariant) all = event_payload(event);
	GVariantBuilder builder;
	GVariantIter fields;
	const char *name;
	GVariant *value;

	g_variant_builder_init(&builder, G_VARIANT_TYPE_VARDICT);
	g_variant_iter_init(&fields, all);
	while (g_variant_iter_loop(&fields, "{&sv}", &name, &value))
		if (!g_str_has_prefix(name, "perf_") && !g_str_has_prefix(name, "common_"))
			g_variant_builder_add(&builder, "{sv}", name, value);
	return g_variant_ref_sink(g_variant_builder_end(&builder));
}

static bool on_other(void *state, const struct event *event)
{
	struct perf *self = state;
	struct model *model = self->scheduler->model;
	struct thread *thread = owner_of(self, event, "");

	if (!thread)
		return true;
	if (perf_samples_take(self->samples, event, thread)) {
		if (!trace_declares(event->trace, "perf_mmap"))
			self->unmapped = event->trace;
		return true;
	}

	g_autoptr(GVariant) fields = model->sink->ops->point ? own_fields(event) : NULL;

	model_point(model, thread,
		    &(struct point){ .kind = POINT_MARK,
				     .time_ns = event->time_ns,
				     .mark = { event->name, event->cpu, fields } });
	return true;
}

static bool accepts(const struct trace *trace)
{
	return trace->from_perf;
}

static void lost(void *state, const struct loss *loss)
{
	scheduler_lost(((struct perf *) state)->scheduler, loss);
}

static bool finish(void *state, GError **error)
{
	struct perf *self = state;

	if (self->unmapped)
		reader_warning("%s does not say which files its samples fell in; for their names, "
			       "convert it with 'perf data convert --all'",
			       self->unmapped->path);
	if (self->unseen_switches > 0)
		reader_warning(
			"perf missed the start of %s on a CPU, so some times there are too low%s",
			counted(self->unseen_switches, "turn").text,
			self->unseen_switches > self->switches / 10
				? "; 'perf sched record' sees the switches of the whole machine"
				: "");
	return scheduler_finish(self->scheduler, error);
}

static const struct event_handler handlers[] = {
	{ "sched:sched_switch",
	  on_switch,
	  { TRACEPOINT_FIELDS, "prev_pid", "prev_comm", "prev_state", "next_pid", "next_comm" } },
	{ "sched:sched_waking",
	  on_wakeup,
	  { TRACEPOINT_FIELDS, "pid", "comm", "target_cpu", "common_flags" } },
	{ "sched:sched_wakeup*",
	  on_wakeup,
	  { TRACEPOINT_FIELDS, "pid", "comm", "target_cpu", "common_flags" } },
	{ "sched:sched_process_fork",
	  on_fork_tracepoint,
	  { TRACEPOINT_FIELDS, "parent_comm", "child_pid" } },
	{ "sched:sched_process_exec",
	  on_exec,
	  { TRACEPOINT_FIELDS, "pid", "old_pid", "filename" } },
	{ "sched:sched_process_exit", on_thread_exit, { OWNER_FIELDS, "comm" } },
	/* `perf sched record` adds these. They say again what the switches do. */
	{ "sched:sched_stat_*", event_ignore, { NULL } },
	{ "sched:sched_migrate_task", event_ignore, { NULL } },
	{ "perf_fork", on_fork, { "pid", "tid", "ppid", "ptid" } },
	{ "perf_exit", on_thread_exit, { "pid", "tid" } },
	{ "perf_comm", on_name, { "pid", "tid", "comm" } },
	{ "perf_mmap*", on_mapping, { "pid", "tid", "start", "filename" } },
	{ "*", on_other, { PERF_SAMPLE_FIELDS } },
	{ 0 },
};

const struct decoder perf_decoder = {
	.handlers = handlers,
	.create = create,
	.destroy = destroy,
	.accepts = accepts,
	.lost = lost,
	.finish = finish,
};
