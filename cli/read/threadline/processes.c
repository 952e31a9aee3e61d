/* SPDX-License-Identifier: MIT */
/* Processes and their modules: start, spawn, exec and exit. */
#include "cli/read/threadline/state.h"

#include "cli/model/command.h"

static struct traced_thread *thread_at(const struct traced_process *process, guint index)
{
	return process->threads->pdata[index];
}

/*
 * For threads with no thread_end event, which would have said how many batches to expect: if the
 * trace lost events after a thread's last known call, its open calls end in a gap. Not so in a
 * flight recorder, where a loss means only that the program wrote on during the snapshot, and the
 * state dump has given the stacks.
 */
static void doubt_last_calls(struct threadline *self, struct traced_process *process,
			     int64_t time_ns)
{
	const struct traced_trace *trace =
		process->trace ? traced_trace(self, process->trace) : NULL;

	for (guint i = 0; trace && i < process->threads->len; i++) {
		struct traced_thread *thread = thread_at(process, i);

		if (thread->thread->ended)
			continue;
		if (!trace->packed)
			direct_give_up(self, thread, time_ns);
		if (process->overwritten || thread->thread->helper ||
		    trace->lost_until_ns <= MAX(thread->thread->now_ns, thread->stated_ns))
			continue;
		self->model->lost_calls_unknown = true;
		if (trace->packed && thread->thread->stack->depth)
			stack_gap(self, thread, time_ns);
	}
}

/* By a collector, and with nothing overwritten. */
static bool is_streamed(const struct traced_process *process)
{
	return (process->flags & (PROCESS_SPOOLED | PROCESS_FLIGHT)) == PROCESS_SPOOLED;
}

static void replace_image(struct threadline *self, struct traced_process *process, int64_t time_ns)
{
	doubt_last_calls(self, process, time_ns);
	for (guint i = 0; i < process->threads->len; i++) {
		struct traced_thread *traced = thread_at(process, i);
		struct thread *thread = traced->thread;

		/* Whichever thread called exec goes on under the process's id. */
		if (thread->tid != process->process->pid) {
			model_thread_end(self->model, thread, time_ns);
			continue;
		}
		model_unwind(self->model, thread, 0, time_ns, CALL_UNWOUND);
		model_switch_stack(self->model, thread, &thread->own_stack, time_ns);
		model_unwind(self->model, thread, 0, time_ns, CALL_UNWOUND);
		traced->pauses_known = traced->in_uncounted_gap = false;
		g_clear_pointer(&traced->tallies, g_array_unref);
		traced->packed = (struct packed_stream){ 0 };
		traced->direct = (struct direct_stream){ .held = traced->direct.held,
							 .checked_ns = time_ns };
	}
	g_hash_table_remove_all(process->coroutines);
	model_unmap_all(process->process);
	process->process->fault = (struct fault){ 0 };
	process->process->title = NULL;
	process_set_command(process->process, NULL, false);
	process->exec_ns = TIME_UNKNOWN;
}

void process_settle(struct threadline *self, struct traced_process *process)
{
	if (process->awaited) {
		self->model->silent_programs++;
		if (*process->awaited)
			self->model->silent_program = process->awaited;
		process->awaited = NULL;
	}
	if (process->process->end_ns != TIME_UNKNOWN)
		return;
	/* An exec with no process_start after it: the new program ran without the library. */
	if (process->exec_ns != TIME_UNKNOWN)
		replace_image(self, process, process->exec_ns);
	doubt_last_calls(self, process,
			 process->exit_ns != TIME_UNKNOWN ? process->exit_ns : self->model->end_ns);
	if (process->exit_ns != TIME_UNKNOWN)
		model_process_end(self->model, process->process, process->exit_ns);
}

static struct traced_process *reuse_pid(struct threadline *self, struct traced_process *old,
					int64_t time_ns)
{
	if (old->exit_ns == TIME_UNKNOWN)
		old->exit_ns = time_ns;
	process_settle(self, old);
	return traced_process(
		self, model_process_born(self->model, old->process->host, old->process->pid));
}

/* Whether FIELDS are of the same process after an exec, and not of another that has its pid. */
static bool is_next_image(const struct traced_process *traced, const struct process_fields *fields)
{
	if (traced->exit_ns != TIME_UNKNOWN)
		return false;
	if (traced->birth && fields->birth)
		return traced->birth == fields->birth;
	return !(fields->flags & PROCESS_FORKED) && traced->exec_ns != TIME_UNKNOWN;
}

bool on_process(struct threadline *self, const struct event *event,
		const struct process_fields *fields, bool is_start)
{
	struct traced_process *traced = named_process(self, event, fields->pid);
	uint64_t image_time = fields->image_time;

	traced_trace(self, event->trace)->has_process = true;
	self->newest_version = MAX(self->newest_version, fields->version);
	if (traced->trace && image_time <= traced->image_time) {
		traced->trace = event->trace;
		return true;
	}
	if (traced->trace && !is_next_image(traced, fields))
		traced = reuse_pid(self, traced, event->time_ns);
	else if (traced->trace)
		replace_image(self, traced,
			      traced->exec_ns != TIME_UNKNOWN ? traced->exec_ns : event->time_ns);

	struct process *process = traced->process;

	traced->trace = event->trace;
	traced->mapped |= is_start;
	traced->flags = fields->flags;
	/* A process cannot know that of a session that was attached to it. */
	traced->overwritten = fields->flags & PROCESS_FLIGHT || event->trace->overwrites;
	self->any_foreign_hooks |= fields->flags & PROCESS_FOREIGN_HOOKS;
	self->any_spooled |= fields->flags & PROCESS_SPOOLED;
	self->any_repeats |= is_streamed(traced);
	traced->awaited = NULL;
	traced->birth = fields->birth;
	traced->image_time = image_time;
	process->executable = model_intern(self->model, fields->executable);
	if (process->ppid == ID_UNKNOWN)
		process->ppid = fields->ppid;

	/* A vfork child does not list its modules or its arguments. */
	const struct thread *parent = model_find_thread(process->host, process->ppid);

	if (traced->flags & PROCESS_FORKED && parent) {
		g_autofree char *command = process_command_text(parent->process);

		model_inherit_mappings(process, parent->process);
		process_set_command(process, command, parent->process->command_cut);
	}
	return true;
}

bool on_command(struct threadline *self, const struct event *event,
		const struct process_command_fields *fields)
{
	struct traced_process *traced = named_process(self, event, fields->pid);
	struct process *process = traced->process;

	if (fields->flags & COMMAND_TITLE) {
		bool differs =
			process->command && !g_str_has_prefix(*process->command, fields->text);

		process->title = differs ? model_intern(self->model, fields->text) : NULL;
		return true;
	}
	if (!traced->command)
		traced->command = g_string_new(NULL);
	/* After a part that was lost, those before it are all that is known. */
	if (fields->first > traced->command->len || fields->first > FACTS_COMMAND_MAX) {
		process->command_cut = true;
		return true;
	}
	g_string_append(g_string_truncate(traced->command, fields->first), fields->text);
	process_set_command(process, traced->command->str, fields->flags & COMMAND_CUT);
	return true;
}

bool on_module(struct threadline *self, const struct event *event,
	       const struct module_fields *fields)
{
	struct module module = { .path = fields->path,
				 .build_id = *fields->build_id ? fields->build_id : NULL,
				 .carried = model_carried_symbols(self->model, fields->symbols) };

	model_map(self->model, named_process(self, event, fields->pid)->process, fields->start,
		  fields->size, fields->bias, &module);
	if (*fields->untraced) {
		self->model->lost_calls_unknown = true;
		reader_warning("calls of %s are missing: %s", fields->path, fields->untraced);
	}
	return true;
}

bool on_module_unload(struct threadline *self, const struct event *event,
		      const struct module_unload_fields *fields)
{
	model_unmap(named_process(self, event, fields->pid)->process, fields->start);
	return true;
}

/*
 * Takes and ignores LTTng's module events for a process that has threadline:module_load too. Only
 * the latter are in order with the process's calls.
 */
bool on_lttng_module(void *state, const struct event *event)
{
	struct threadline *self = state;
	const struct thread *thread = model_find_thread(event->trace->host, event->vpid);

	return thread && traced_process(self, thread->process)->trace &&
	       traced_trace(self, event->trace)->has_modules;
}

bool on_spawn(struct threadline *self, const struct event *event,
	      const struct process_spawn_fields *fields)
{
	if (comes_before_dump(self, event, fields->pid))
		return true;

	struct traced_thread *parent = named_thread(self, event, fields->pid, fields->tid);
	int64_t pid = fields->child_pid;
	struct words frames = fields->created_at;

	parent->spawned_at = frames.count ? model_path_at(self->model, parent->thread->process,
							  frames.at, frames.count)
					  : NULL;
	if (pid <= 0)
		return true;

	/* The child's own events may all be earlier than this one, or it may have none. */
	struct traced_process *process =
		traced_process(self, model_process(self->model, event->trace->host, pid));
	uint64_t start_time = fields->start_time;
	int64_t start_ns = MAX(0, trace_time(event->trace, start_time));
	struct thread *child;

	if (process->trace && process->image_time < start_time)
		process = reuse_pid(self, process, start_ns);
	if (!process->trace && is_streamed(parent->owner))
		process->awaited = "";
	child = process->trace
			? model_thread(self->model, event->trace->host, pid, pid, start_ns)
			: model_thread_born(self->model, event->trace->host, pid, pid, start_ns);
	child->process->ppid = parent->thread->process->pid;
	child->start_ns = start_ns;
	child->created_at = g_steal_pointer(&parent->spawned_at);
	model_thread_set_parent(child, parent->thread);
	return true;
}

bool on_exec(struct threadline *self, const struct event *event,
	     const struct process_exec_fields *fields)
{
	struct traced_process *process = named_process(self, event, fields->pid);

	process->exec_ns = fields->error ? TIME_UNKNOWN : event->time_ns;
	process->awaited = fields->error || !is_streamed(process)
				   ? NULL
				   : model_intern(self->model, fields->path);
	return true;
}

bool on_fault(struct threadline *self, const struct event *event, const struct fault_fields *fields)
{
	struct process *process = named_process(self, event, fields->pid)->process;

	process->fault = (struct fault){ .signal = fields->signal,
					 .code = fields->code,
					 .address = fields->address };
	if (fields->tid > 0)
		process->fault.thread = named_thread(self, event, fields->pid, fields->tid)->thread;
	if (fields->instruction)
		process->fault.function =
			model_function_at(self->model, process, fields->instruction);
	return true;
}

static bool has_one_thread(const struct traced_process *process)
{
	unsigned int running = 0;

	for (guint i = 0; i < process->threads->len; i++)
		running += !thread_at(process, i)->thread->ended &&
			   !thread_at(process, i)->thread->helper;
	return running <= 1;
}

bool on_process_exit(struct threadline *self, const struct event *event,
		     const struct process_exit_fields *fields)
{
	struct traced_process *traced = named_process(self, event, fields->pid);

	traced->process->signal = fields->signal;
	traced->process->exit_code = traced->process->signal ? -1 : fields->status;
	if (traced->exit_ns == TIME_UNKNOWN)
		traced->exit_ns = fields->end_time ? MIN(trace_time(event->trace, fields->end_time),
							 event->time_ns)
						   : event->time_ns;
	/* Other threads may send a last batch after this event; finish() settles such a process. */
	if (has_one_thread(traced))
		process_settle(self, traced);
	return true;
}
