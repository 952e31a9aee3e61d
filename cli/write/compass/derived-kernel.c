/* SPDX-License-Identifier: MIT */
/*
 * The kernel events that give the Control Flow view its rows: one to begin each thread under its
 * creator, one to end it, and switches and wake-ups where scheduling is known but not recorded by
 * LTTng. A row begins with a dump of unknown status, because a fork claims that it waits for a CPU.
 */
#include "cli/model/order.h"
#include "cli/util/error.h"
#include "cli/write/compass/kernel-events.h"

struct host_output {
	const struct host *host;
	struct kernel_trace *trace;
	struct ctf_stream *lives; /* for the events that happen on no CPU */
	uint32_t first_class;
	GHashTable *cores; /* by number */
};

struct core {
	struct ctf_stream *stream;
	int number;
	struct task *running;
	/* The switch at the time at hand, whose two halves come as separate points. */
	bool switching;
	struct task *leaving;
	int leaving_state;
};

struct task {
	const struct thread *thread;
	const struct label *label;
	struct host_output *output; /* NULL if it has no row */
	struct core *core;          /* the latest that it ran on */
	int64_t birth_ns;
	int64_t written_ns; /* of its latest event */
	const struct ctf_stream *written_to;
	bool gone;
};

struct milestone {
	int64_t time_ns;
	guint rank;
	bool birth;
	struct task *task;
};

struct derived {
	struct sink sink;
	struct ctf_export *export;
	struct host_output *outputs;
	struct task *tasks; /* by thread id */
	GArray *milestones;
	guint next_milestone;
	GPtrArray *switching;
	int64_t now_ns;
};

static const struct label nobody = { .name = NOBODY_NAME };

static bool is_running(const struct task *task)
{
	return task->core && task->core->running == task;
}

/* Equal times in two streams may be read in either order. */
static int64_t after_latest(const struct task *task, const struct ctf_stream *stream,
			    int64_t time_ns)
{
	if (!task || !task->written_to)
		return time_ns;
	return MAX(time_ns, task->written_ns + (task->written_to != stream));
}

/* The event concerns one or two tasks. */
static void emit(struct derived *self, struct ctf_stream *stream, enum kernel_event event,
		 int64_t time_ns, struct task *const tasks[2], const union ctf_value *values)
{
	const struct host_output *output = (tasks[0] ? tasks[0] : tasks[1])->output;

	time_ns = after_latest(tasks[0], stream, after_latest(tasks[1], stream, time_ns));
	time_ns = MAX(time_ns, (int64_t) ctf_stream_clock(stream) - output->host->origin_ns);
	for (int i = 0; i < 2; i++) {
		if (tasks[i]) {
			tasks[i]->written_ns = time_ns;
			tasks[i]->written_to = stream;
		}
	}
	ctf_write(stream, output->first_class + event,
		  export_clock(self->export, output->host, time_ns), values);
	self->sink.done |= ctf_writer_failed(output->trace->writer);
}

static void write_switch(struct derived *self, struct core *core, struct task *coming)
{
	const struct label *prev = core->leaving ? core->leaving->label : &nobody;
	const struct label *next = coming ? coming->label : &nobody;

	if (core->leaving != coming)
		emit(self, core->stream, KERNEL_SWITCH, self->now_ns,
		     (struct task *[]){ core->leaving, coming },
		     (union ctf_value[]){ { .text = prev->name },
					  { .s = prev->tid },
					  { .s = core->leaving_state },
					  { .text = next->name },
					  { .s = next->tid } });
	core->leaving = coming;
	core->leaving_state = STATE_RUNNABLE;
}

static void write_switches(struct derived *self)
{
	/* A switch-out sets a task's state wherever it is by then, so one that moves leaves first.
	 */
	for (guint i = 0; i < self->switching->len; i++) {
		struct core *core = self->switching->pdata[i];

		if (core->leaving && core->leaving->core != core)
			write_switch(self, core, NULL);
	}
	for (guint i = 0; i < self->switching->len; i++) {
		struct core *core = self->switching->pdata[i];

		write_switch(self, core, core->running);
		core->switching = false;
	}
	g_ptr_array_set_size(self->switching, 0);
}

static void set_running(struct derived *self, struct core *core, struct task *task)
{
	if (!core->switching) {
		core->switching = true;
		core->leaving = core->running;
		core->leaving_state = core->running ? STATE_STOPPED : STATE_RUNNABLE;
		g_ptr_array_add(self->switching, core);
	}
	core->running = task;
}

static struct core *core_of(struct host_output *output, int number)
{
	struct core *core = g_hash_table_lookup(output->cores, GINT_TO_POINTER(number));

	if (!core) {
		core = g_new0(struct core, 1);
		*core = (struct core){ .stream = kernel_trace_stream(output->trace, number),
				       .number = number };
		g_hash_table_insert(output->cores, GINT_TO_POINTER(number), core);
	}
	return core;
}

static void change_state(struct derived *self, struct task *task, struct sched_event sched)
{
	if (is_running(task))
		set_running(self, task->core, NULL);
	if (task->core && task->core->switching && task->core->leaving == task &&
	    sched.state != CPU_UNKNOWN)
		task->core->leaving_state =
			sched.state == CPU_BLOCKED ? STATE_SLEEPING : STATE_RUNNABLE;
	if (sched.state == CPU_RUNNING && sched.cpu >= 0) {
		task->core = core_of(task->output, sched.cpu);
		set_running(self, task->core, task);
	}
}

/* Trace Compass takes for the waker whoever runs on the event's CPU. */
static void wake(struct derived *self, enum kernel_event event, const struct task *waker,
		 struct task *task)
{
	if (!is_running(waker) || task->output != waker->output || task->gone || is_running(task))
		return;
	write_switches(self);
	emit(self, waker->core->stream, event, self->now_ns, (struct task *[]){ task, NULL },
	     (union ctf_value[]){ { .text = task->label->name },
				  { .s = task->label->tid },
				  { .s = (task->core ? task : waker)->core->number } });
}

/* 0 is none. A thread whose creator is unknown gets none, unless it is its process's first. */
static int32_t creator_tid(const struct derived *self, const struct thread *thread)
{
	int64_t tid = thread->ptid;

	if (thread->parent)
		return self->export->labels.threads[thread->parent->id].tid;
	if (tid == ID_UNKNOWN && thread->tid == thread->process->pid)
		tid = thread->process->ppid;
	return tid > 0 && tid <= INT32_MAX ? tid : 0;
}

static int32_t pid_of(const struct label *label)
{
	return label->pid ? label->pid : label->tid;
}

static void begin_row(struct derived *self, struct task *task)
{
	const struct thread *thread = task->thread;
	const struct label *label = task->label;
	const struct kernel_trace *trace = task->output->trace;
	const struct task *creator = &self->tasks[thread->parent ? thread->parent->id : 0];
	void *key = GSIZE_TO_POINTER(thread->tid);

	if (thread->start_ns >= self->export->begin_ns && g_hash_table_contains(trace->forked, key))
		return;
	if (is_running(creator) && thread->start_ns == self->now_ns &&
	    creator->output == task->output) {
		emit(self, creator->core->stream, KERNEL_FORK, self->now_ns,
		     (struct task *[]){ task, NULL },
		     (union ctf_value[]){ { .text = creator->label->name },
					  { .s = creator->label->tid },
					  { .s = pid_of(creator->label) },
					  { .text = label->name },
					  { .s = label->tid },
					  { .s = pid_of(label) } });
		wake(self, KERNEL_WAKEUP_NEW, creator, task);
		return;
	}
	emit(self, task->output->lives, KERNEL_DUMP, self->now_ns, (struct task *[]){ task, NULL },
	     (union ctf_value[]){ { .s = label->tid },
				  { .s = pid_of(label) },
				  { .s = creator_tid(self, thread) },
				  { .text = label->name },
				  { .s = g_hash_table_contains(trace->asleep, key)
						 ? DUMP_STATUS_WAIT
						 : DUMP_STATUS_UNKNOWN } });
}

static void end_row(struct derived *self, struct task *task)
{
	change_state(self, task, (struct sched_event){ CPU_UNKNOWN, ID_UNKNOWN });
	write_switches(self);
	task->gone = true;
	emit(self, task->output->lives, KERNEL_FREE, self->now_ns, (struct task *[]){ task, NULL },
	     (union ctf_value[]){ { .text = task->label->name }, { .s = task->label->tid } });
}

static void move_to(struct derived *self, int64_t time_ns)
{
	for (; self->next_milestone < self->milestones->len; self->next_milestone++) {
		const struct milestone *next =
			&g_array_index(self->milestones, struct milestone, self->next_milestone);

		/* At one instant, births come before the points and ends after them. */
		if (next->time_ns > time_ns || (next->time_ns == time_ns && !next->birth))
			break;
		write_switches(self);
		self->now_ns = next->time_ns;
		(next->birth ? begin_row : end_row)(self, next->task);
	}
	if (time_ns > self->now_ns)
		write_switches(self);
	self->now_ns = time_ns;
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct derived *self = sink_owner(sink, struct derived, sink);
	struct task *task = &self->tasks[thread->id];

	if (!task->output || task->output->trace->recorded)
		return;
	move_to(self, point->time_ns);
	if (task->gone)
		return;
	if (point->kind == POINT_SCHED)
		change_state(self, task, point->sched);
	else if (point->kind == POINT_LINK)
		wake(self, KERNEL_WAKING, task, &self->tasks[point->link.to->id]);
	else
		wake(self, KERNEL_WAKING, &self->tasks[point->wait.by->id], task);
}

static void add_task(struct derived *self, const struct thread *thread)
{
	const struct ctf_export *export = self->export;
	struct host_output *output = &self->outputs[thread->process->host->id];
	int64_t birth_ns = thread->start_ns != TIME_UNKNOWN
				   ? MIN(thread->start_ns, thread->first_ns)
			   : output->trace->recorded ? 0
						     : thread->first_ns;

	/* A recorded kernel trace speaks of every thread, whatever the selection. */
	if (birth_ns > export->until_ns ||
	    (!output->trace->recorded && !selection_shows(export->selection, thread)))
		return;
	self->tasks[thread->id] = (struct task){ .thread = thread,
						 .label = &export->labels.threads[thread->id],
						 .output = output,
						 .birth_ns = MAX(birth_ns, export->begin_ns) };
}

static int compare_milestones(const void *left, const void *right)
{
	const struct milestone *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return a->birth != b->birth ? b->birth - a->birth
				    : (a->rank > b->rank) - (a->rank < b->rank);
}

static void plan_rows(struct derived *self)
{
	const struct ctf_export *export = self->export;
	g_autoptr(GArray) rows = threads_in_tree_order(export->model, NULL);

	for (guint i = 0; i < rows->len; i++)
		add_task(self, g_array_index(rows, struct thread_row, i).thread);
	/* Children first: a row nests only under one that exists when it begins. */
	for (guint i = rows->len; i-- > 0;) {
		const struct thread *thread = g_array_index(rows, struct thread_row, i).thread;
		struct task *task = &self->tasks[thread->id];
		struct task *creator = &self->tasks[thread->parent ? thread->parent->id : 0];

		if (!task->output)
			continue;
		creator->birth_ns = MIN(creator->birth_ns, task->birth_ns);
		g_array_append_val(self->milestones,
				   ((struct milestone){ task->birth_ns, i, true, task }));
		if (thread->ended && thread->end_ns <= export->until_ns &&
		    (!task->output->trace->recorded || thread->end_ns < export->begin_ns))
			g_array_append_val(
				self->milestones,
				((struct milestone){ MAX(thread->end_ns, task->birth_ns + 1), i,
						     false, task }));
	}
	g_array_sort(self->milestones, compare_milestones);
}

static bool open_output(struct ctf_export *export, struct host_output *output,
			const struct host *host)
{
	struct kernel_trace *trace = export_kernel_trace(export, host);

	if (!trace)
		return false;
	*output = (struct host_output){ host, trace, ctf_writer_stream(trace->writer, "threads", 0),
					0, g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	ctf_writer_env(trace->writer, EXPORT_ENV_KERNEL, trace->recorded ? "recorded" : "derived");
	output->first_class = kernel_events_declare(export, trace);
	return true;
}

static bool close_output(const struct ctf_export *export, const struct host_output *output,
			 GError **error)
{
	struct ctf_writer *writer = output->trace->writer;

	ctf_write(output->lives, ctf_writer_declare(writer, KERNEL_END_EVENT, NULL),
		  export_clock(export, output->host, export->model->end_ns), NULL);
	return ctf_writer_flush(writer, error);
}

bool export_write_kernel_traces(struct ctf_export *export, GError **error)
{
	static const struct sink_ops ops = { .point = on_point };
	const GPtrArray *hosts = export->model->hosts;
	g_autofree struct host_output *outputs = g_new0(struct host_output, hosts->len);
	g_autofree struct task *tasks = g_new0(struct task, export->labels.count);
	g_autoptr(GArray) milestones = g_array_new(FALSE, FALSE, sizeof(struct milestone));
	g_autoptr(GPtrArray) switching = g_ptr_array_new();
	struct derived self = {
		{ .ops = &ops }, export, outputs, tasks, milestones, 0, switching, 0
	};
	bool ok = true;

	for (guint i = 0; ok && i < hosts->len; i++)
		ok = open_output(export, &outputs[i], hosts->pdata[i]) ||
		     fail(error, "%s", export->failure->message);
	if (ok) {
		plan_rows(&self);
		ok = sorter_replay(&export->scheduling, &self.sink, false, error);
		move_to(&self, INT64_MAX);
	}
	for (guint i = 0; i < hosts->len; i++) {
		ok = ok && close_output(export, &outputs[i], error);
		g_clear_pointer(&outputs[i].cores, g_hash_table_unref);
	}
	return ok;
}
