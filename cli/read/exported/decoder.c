/* SPDX-License-Identifier: MIT */
/*
 * Reads back what the CTF export wrote. All of it is in the user-space trace, so the kernel trace
 * beside that is passed over.
 */
#include "cli/read/exported/numbers.h"

#include "cli/model/command.h"
#include "cli/util/nanoseconds.h"

static bool on_start(struct exported *self, const struct event *event,
		     const struct export_start_fields *fields)
{
	const char *version = trace_env(event->trace, EXPORT_ENV_VERSION);

	if (g_ascii_strtoll(version, NULL, 10) > EXPORT_VERSION)
		reader_warning(
			"%s was exported by a newer Threadline, so parts of it may be misread",
			event->trace->path);
	self->end_ns = MAX(self->end_ns, exported_time(self, event, fields->end_ns));
	self->model->lost_events += fields->lost_events;
	self->model->dropped_calls += fields->dropped_calls;
	self->model->lost_calls += fields->lost_calls;
	self->model->lost_calls_unknown |= fields->counting == EXPORTED_NOT_COUNTED
						   ? fields->lost_events > 0
						   : fields->counting != EXPORTED_ALL_COUNTED;
	return true;
}

static bool on_filter(struct exported *self, const struct export_filter_fields *fields)
{
	model_add_filter(self->model, fields->name, fields->value, fields->matched);
	return true;
}

/* Function events come in the order of their addresses, so the index gives the address. */
static bool on_function(struct exported *self, const struct event *event,
			const struct export_function_fields *fields)
{
	g_ptr_array_add(exported_numbers(self, event)->functions,
			(void *) model_function_named(self->model, fields->name,
						      exported_text(self, fields->file),
						      fields->line));
	return true;
}

static bool on_process(struct exported *self, const struct event *event,
		       const struct export_process_fields *fields)
{
	struct process *process =
		model_process_born(self->model, event->trace->host, fields->process_pid);

	process->ppid = fields->process_ppid;
	process->executable = exported_text(self, fields->executable);
	process->end_ns = exported_time(self, event, fields->end_ns);
	process->exit_code = fields->exit_code;
	process->signal = fields->signal;
	process_set_command(process, fields->command, fields->command_cut);
	process->title = exported_text(self, fields->title);
	g_hash_table_insert(exported_numbers(self, event)->processes,
			    GUINT_TO_POINTER(fields->process_id), process);
	return true;
}

static bool on_thread(struct exported *self, const struct event *event,
		      const struct export_thread_fields *fields)
{
	const struct export_context *context = event->context;
	struct numbers *trace = exported_numbers(self, event);
	struct process *process =
		g_hash_table_lookup(trace->processes, GUINT_TO_POINTER(fields->process_id));

	if (!process)
		return true;

	struct thread *thread = model_thread_add(self->model, process, fields->thread_tid, 0);

	thread->name = exported_text(self, fields->name);
	thread->start_ns = exported_time(self, event, fields->start_ns);
	thread->first_ns = MAX(exported_time(self, event, fields->first_ns), 0);
	thread->helper = fields->helper;
	g_hash_table_insert(trace->threads, GUINT_TO_POINTER(context->threadline_id), thread);
	return true;
}

static bool on_creator(struct exported *self, const struct event *event,
		       const struct export_creator_fields *fields)
{
	struct thread *thread = exported_own_thread(self, event);
	struct thread *creator = exported_thread(self, event, fields->creator_id);

	if (!thread)
		return true;
	thread->ptid = fields->ptid;
	if (creator)
		model_thread_set_parent(thread, creator);
	if (fields->start_routine)
		thread->start_routine = exported_function(self, event, fields->start_routine);
	if (fields->runs)
		thread->runs = exported_function(self, event, fields->runs);
	thread->created_at = exported_path(self, event, fields->created_at);
	return true;
}

static bool on_fault(struct exported *self, const struct event *event,
		     const struct export_fault_fields *fields)
{
	struct thread *thread = exported_own_thread(self, event);

	if (thread)
		thread->process->fault = (struct fault){
			thread->process->signal, fields->code, thread, fields->address,
			fields->function ? exported_function(self, event, fields->function) : NULL
		};
	return true;
}

static bool on_thread_end(struct exported *self, const struct event *event,
			  const struct export_thread_end_fields *fields)
{
	struct thread *thread = exported_own_thread(self, event);
	int64_t end_ns = exported_time(self, event, fields->end_ns);

	if (thread)
		model_thread_end(self->model, thread,
				 end_ns != TIME_UNKNOWN ? end_ns : exported_now(event));
	return true;
}

static bool on_muted(struct exported *self, const struct event *event,
		     const struct export_muted_fields *fields)
{
	struct thread *thread = exported_own_thread(self, event);

	if (thread)
		model_count_muted(self->model, thread,
				  exported_function(self, event, fields->address), fields->calls,
				  exported_now(event));
	return true;
}

static bool on_entry(struct exported *self, const struct event *event,
		     const struct export_func_entry_fields *fields)
{
	struct thread *thread = exported_own_thread(self, event);
	uint64_t kind = fields->kind;

	if (thread && kind == EXPORTED_GAP)
		thread->now_ns = MAX(thread->now_ns, exported_now(event));
	else if (thread && kind != EXPORTED_SWITCHED)
		model_enter(self->model, thread, exported_function(self, event, fields->addr),
			    exported_now(event), kind == EXPORTED_INHERITED);
	return true;
}

static bool on_exit_event(struct exported *self, const struct event *event,
			  const struct export_func_exit_fields *fields)
{
	static const enum call_end ends[] = { [EXPORTED_CALL] = CALL_RETURNED,
					      [EXPORTED_UNWOUND] = CALL_UNWOUND,
					      [EXPORTED_OPEN] = CALL_OPEN,
					      [EXPORTED_END_LOST] = CALL_GAP };
	struct thread *thread = exported_own_thread(self, event);
	uint64_t kind = fields->kind;

	if (thread && kind < G_N_ELEMENTS(ends))
		model_leave(self->model, thread, exported_now(event), ends[kind]);
	else if (thread && kind == EXPORTED_GAP)
		model_gap(self->model, thread, exported_now(event));
	return true;
}

static bool on_switch_stack(struct exported *self, const struct event *event,
			    const struct export_switch_stack_fields *fields)
{
	struct thread *thread = exported_own_thread(self, event);
	uint32_t number = fields->stack;

	if (thread)
		model_switch_stack(self->model, thread,
				   number ? exported_coroutine(self, event, thread->process, number)
					  : &thread->own_stack,
				   exported_now(event));
	return true;
}

static bool deliver(struct exported *self, const struct event *event, struct point *point)
{
	struct thread *thread = exported_own_thread(self, event);

	point->time_ns = exported_now(event);
	if (thread)
		model_point(self->model, thread, point);
	return true;
}

static bool on_sched(struct exported *self, const struct event *event,
		     const struct export_sched_fields *fields)
{
	struct sched_event sched = { MIN(fields->state, CPU_UNKNOWN),
				     CLAMP(fields->on_cpu, ID_UNKNOWN, TRACE_MAX_CPUS - 1) };

	return deliver(self, event, &(struct point){ .kind = POINT_SCHED, .sched = sched });
}

static bool on_sampling(struct exported *self, const struct export_sampling_fields *fields)
{
	self->model->sampled = true;
	self->model->samples_lack_kernel |= !fields->has_kernel;
	self->model->lost_samples += fields->lost_samples;
	return true;
}

static bool on_sample(struct exported *self, const struct event *event,
		      const struct export_sample_fields *fields)
{
	struct sample_event sample = { .stack = exported_path(self, event, fields->stack),
				       .period_ns = CLAMP(fields->period_ns, 0, NS_PER_S),
				       .rooted = fields->rooted,
				       .in_kernel = fields->in_kernel,
				       .overhead = fields->overhead };

	return !sample.stack ||
	       deliver(self, event, &(struct point){ .kind = POINT_SAMPLE, .sample = sample });
}

static bool on_link(struct exported *self, const struct event *event,
		    const struct export_link_fields *fields)
{
	struct link_event link = { .kind = MIN(fields->kind, LINK_MESSAGE),
				   .to = exported_thread(self, event, fields->to_id),
				   .received_ns = exported_time(self, event, fields->received_ns),
				   .cpu = fields->from_cpu,
				   .to_cpu = fields->to_cpu,
				   .label = exported_text(self, fields->label) };

	return !link.to ||
	       deliver(self, event, &(struct point){ .kind = POINT_LINK, .link = link });
}

/* The holds of a wait come before it, though perhaps among other threads' events. */
static GArray **holds_of(struct exported *self, const struct thread *waiter)
{
	if (self->holds->len <= waiter->id)
		g_ptr_array_set_size(self->holds, (int) waiter->id + 1);
	return (GArray **) &self->holds->pdata[waiter->id];
}

static bool on_hold(struct exported *self, const struct event *event,
		    const struct export_hold_fields *fields)
{
	const struct thread *waiter = exported_own_thread(self, event);

	if (waiter)
		holds_add(holds_of(self, waiter),
			  (struct hold){ exported_thread(self, event, fields->holder_id),
					 MAX(fields->held_ns, 0),
					 exported_path(self, event, fields->stack) });
	return true;
}

static bool on_wait(struct exported *self, const struct event *event,
		    const struct export_wait_fields *fields)
{
	struct wait_event wait = { .kind = exported_text(self, fields->kind),
				   .address = fields->object,
				   .name = exported_text(self, fields->name),
				   .start_ns = exported_time(self, event, fields->start_ns),
				   .ongoing = fields->ongoing,
				   .timed_out = fields->timed_out,
				   .stack = exported_path(self, event, fields->stack),
				   .by = exported_thread(self, event, fields->by_id),
				   .by_ns = exported_time(self, event, fields->by_ns),
				   .by_stack = exported_path(self, event, fields->by_stack) };
	const struct thread *waiter = exported_own_thread(self, event);
	g_autoptr(GArray) holds = waiter ? g_steal_pointer(holds_of(self, waiter)) : NULL;

	wait_set_holds(&wait, holds);
	return !wait.kind || wait.start_ns == TIME_UNKNOWN ||
	       deliver(self, event, &(struct point){ .kind = POINT_WAIT, .wait = wait });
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

/* An export has one stream for all threads, so a loss in it concerns each of them. */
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

/* An export's kernel trace with no user-space trace beside it is left to the kernel decoder. */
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

static bool take(void *state, const struct event *event, unsigned int id, const void *structure)
{
	const union export_fields *fields = structure;

	switch (id) {
	case EXPORT_EVENT_func_entry:
		return on_entry(state, event, &fields->func_entry);
	case EXPORT_EVENT_func_exit:
		return on_exit_event(state, event, &fields->func_exit);
	case EXPORT_EVENT_start:
		return on_start(state, event, &fields->start);
	case EXPORT_EVENT_filter:
		return on_filter(state, &fields->filter);
	case EXPORT_EVENT_function:
		return on_function(state, event, &fields->function);
	case EXPORT_EVENT_process:
		return on_process(state, event, &fields->process);
	case EXPORT_EVENT_thread:
		return on_thread(state, event, &fields->thread);
	case EXPORT_EVENT_creator:
		return on_creator(state, event, &fields->creator);
	case EXPORT_EVENT_fault:
		return on_fault(state, event, &fields->fault);
	case EXPORT_EVENT_thread_end:
		return on_thread_end(state, event, &fields->thread_end);
	case EXPORT_EVENT_switch_stack:
		return on_switch_stack(state, event, &fields->switch_stack);
	case EXPORT_EVENT_sched:
		return on_sched(state, event, &fields->sched);
	case EXPORT_EVENT_link:
		return on_link(state, event, &fields->link);
	case EXPORT_EVENT_hold:
		return on_hold(state, event, &fields->hold);
	case EXPORT_EVENT_wait:
		return on_wait(state, event, &fields->wait);
	case EXPORT_EVENT_sampling:
		return on_sampling(state, &fields->sampling);
	case EXPORT_EVENT_sample:
		return on_sample(state, event, &fields->sample);
	case EXPORT_EVENT_muted:
		return on_muted(state, event, &fields->muted);
	default:
		return true; /* bin_info is only for Trace Compass */
	}
}

static const struct event_handler handlers[] = {
	{ "*", on_other, { NULL } },
	{ 0 },
};

const struct decoder exported_decoder = {
	.schema = &export_schema,
	.take = take,
	.handlers = handlers,
	.create = exported_create,
	.destroy = exported_destroy,
	.accepts = accepts,
	.lost = lost,
	.finish = finish,
};
