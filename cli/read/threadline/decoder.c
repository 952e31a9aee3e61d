/* SPDX-License-Identifier: MIT */
/* The decoder of the library's events: which handler takes which event. */
#include "cli/read/threadline/state.h"

#include "cli/ctf/threadline-events.h"
#include "cli/read/ctf/wire.h"
#include "cli/util/error.h"

#include <string.h>

static bool on_dropped(struct threadline *self, const struct dropped_fields *fields)
{
	self->model->dropped_calls += fields->calls;
	if (!fields->events)
		return true;
	self->model->lost_events += fields->events;
	self->model->lost_calls_unknown = true;
	if (fields->pid)
		reader_warning("events of process %d are missing: %s", fields->pid, fields->cause);
	else
		reader_warning("events are missing: %s", fields->cause);
	return true;
}

static bool on_filter(struct threadline *self, const struct filter_fields *fields)
{
	const char *name = fields->name, *value = fields->value;

	if (strcmp(name, "rejected") == 0)
		reader_warning("the program ignored %s: its value was not understood, or too long",
			       value);
	else
		model_add_filter(self->model, name, value, fields->matched);
	return true;
}

static bool on_patched(struct threadline *self, const struct patched_fields *fields)
{
	struct patched_module module = { fields->path, fields->traced, fields->left_alone,
					 *fields->problem ? fields->problem : NULL };

	model_add_patched(self->model, &module);
	model_add_stubs(self->model, fields->stubs, fields->stubs_size);
	return true;
}

/* Each state dump repeats the parts, and so may another process. */
static bool on_symbols(struct threadline *self, const struct symbols_fields *fields)
{
	struct carried_symbols *carried = model_carried_symbols(self->model, fields->table);

	if (!carried || fields->part < carried->next_part)
		return true;
	g_string_append(carried->lines, fields->lines);
	carried->next_part += fields->part == carried->next_part;
	return true;
}

static bool on_slow_call(struct threadline *self, const struct event *event,
			 const struct slow_call_fields *fields)
{
	struct thread *thread = named_thread(self, event, fields->pid, fields->tid)->thread;
	struct trigger_call call = {
		.function = model_function_at(self->model, thread->process, fields->function),
		.thread = thread,
		.end_ns = event->time_ns,
		.duration_ns = (int64_t) MIN(fields->duration, INT64_MAX),
	};
	g_autofree char *name = g_utf8_make_valid(call.function->name, -1);
	g_autoptr(GVariant) details = g_variant_ref_sink(g_variant_new_parsed(
		"{'function': <%s>, 'duration_ns': <%x>}", name, call.duration_ns));
	struct mark_event mark = { model_intern(self->model, EVENT_PROVIDER ":slow_call"),
				   ID_UNKNOWN, details };

	self->model->trigger = call;
	model_point(self->model, thread,
		    &(struct point){ .kind = POINT_MARK, .time_ns = call.end_ns, .mark = mark });
	return true;
}

static void *create(struct model *model)
{
	struct threadline *self = g_new0(struct threadline, 1);

	self->model = model;
	self->plain = reading_is_plain();
	self->processes = g_ptr_array_new_with_free_func(traced_process_free);
	self->threads = g_ptr_array_new_with_free_func(traced_thread_free);
	self->traces = g_array_new(FALSE, TRUE, sizeof(struct traced_trace));
	self->scratch = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	self->putting_off = g_ptr_array_new();
	self->census = census_create(model);
	self->data_names = data_names_create();
	return self;
}

static void destroy(void *state)
{
	struct threadline *self = state;

	g_ptr_array_unref(self->processes);
	g_ptr_array_unref(self->threads);
	g_array_unref(self->traces);
	g_array_unref(self->scratch);
	g_ptr_array_unref(self->putting_off);
	census_destroy(self->census);
	g_clear_pointer(&self->first_dumps, first_dumps_destroy);
	g_clear_pointer(&self->rounds, rounds_finish);
	g_hash_table_unref(self->data_names);
	g_free(self);
}

static void catch_up(void *state)
{
	rounds_catch_up(state);
	skipping_catch_up(state);
}

static void lost(void *state, const struct loss *loss)
{
	struct traced_trace *trace = traced_trace(state, loss->trace);

	trace->lost_until_ns = MAX(trace->lost_until_ns, loss->to_ns);
}

static bool finish(void *state, GError **error G_GNUC_UNUSED)
{
	struct threadline *self = state;

	for (guint i = 0; i < self->threads->len; i++)
		if (self->threads->pdata[i])
			thread_find_creator_again(self, self->threads->pdata[i]);
	for (guint i = 0; i < self->processes->len; i++)
		if (self->processes->pdata[i])
			process_settle(self, self->processes->pdata[i]);
	if (self->any_gap && !self->model->lost_events)
		self->model->lost_events = 1;
	self->model->lost_calls_unknown |= self->uncounted_gaps > 0;
	if (self->newest_version > EVENTS_VERSION)
		reader_warning(
			"this recording has format version %u, and this release reads up to "
			"version %d; what it could not read is left out: use a newer Threadline",
			self->newest_version, EVENTS_VERSION);
	return true;
}

static bool take(void *state, const struct event *event, unsigned int id, const void *structure)
{
	const union event_fields *fields = structure;
	struct threadline *self = state;

	if (self->any_repeats && event_is_repeated(id) &&
	    !traced_trace(self, event->trace)->has_process)
		return true;
	/* These hold addresses, which mean nothing without the process's modules. */
	if (id == EVENT_calls)
		first_dumps_apply(self, event, fields->calls.pid);
	else if (id == EVENT_thread_start)
		first_dumps_apply(self, event, fields->thread.pid);
	else if (id == EVENT_stack)
		first_dumps_apply(self, event, fields->stack.pid);
	else if (id == EVENT_wait)
		first_dumps_apply(self, event, fields->wait.pid);
	switch (id) {
	case EVENT_calls:
		return on_calls(state, event, &fields->calls);
	case EVENT_restack:
		return on_restack(state, event, &fields->restack);
	case EVENT_values:
		return on_values(state, event, &fields->values);
	case EVENT_stack:
		return on_stack(state, event, &fields->stack);
	case EVENT_tallies:
		return on_tallies(state, event, &fields->tallies);
	case EVENT_wait:
		return on_wait(state, event, &fields->wait);
	case EVENT_wait_holders:
		return on_wait_holders(state, event, &fields->wait_holders);
	case EVENT_wait_pending:
		return on_wait_pending(state, event, &fields->wait_pending);
	case EVENT_process_start:
	case EVENT_statedump_process:
		first_dumps_note_process(event, &fields->process);
		return on_process(state, event, &fields->process, id == EVENT_process_start);
	case EVENT_process_spawn:
		return on_spawn(state, event, &fields->process_spawn);
	case EVENT_process_command:
		return on_command(state, event, &fields->process_command);
	case EVENT_process_exec:
		return on_exec(state, event, &fields->process_exec);
	case EVENT_process_exit:
		return on_process_exit(state, event, &fields->process_exit);
	case EVENT_fault:
		return on_fault(state, event, &fields->fault);
	case EVENT_statedump_module:
		first_dumps_note_module(event, &fields->module);
		return on_module(state, event, &fields->module);
	case EVENT_module_load:
		return on_module(state, event, &fields->module);
	case EVENT_module_unload:
		return on_module_unload(state, event, &fields->module_unload);
	case EVENT_symbols:
		return on_symbols(state, &fields->symbols);
	case EVENT_thread_start:
		return on_thread_start(state, event, &fields->thread);
	case EVENT_statedump_thread:
		return on_thread_dump(state, event, &fields->thread);
	case EVENT_thread_name:
		return on_thread_name(state, event, &fields->thread_name);
	case EVENT_thread_end:
		return on_thread_end(state, event, &fields->thread_end);
	case EVENT_patched:
		return on_patched(state, &fields->patched);
	case EVENT_slow_call:
		return on_slow_call(state, event, &fields->slow_call);
	case EVENT_dropped:
		return on_dropped(state, &fields->dropped);
	case EVENT_filter:
		return on_filter(state, &fields->filter);
	default:
		return false;
	}
}

static const struct event_handler handlers[] = {
	{ "lttng_ust_cyg_profile:func_entry", on_direct_entry, { DIRECT_FIELDS } },
	{ "lttng_ust_cyg_profile:func_exit", on_direct_exit, { DIRECT_FIELDS } },
	{ "lttng_ust_statedump:*", on_lttng_module, { NULL } },
	{ "lttng_ust_lib:*", on_lttng_module, { NULL } },
	{ 0 },
};

const struct decoder threadline_decoder = {
	.schema = &threadline_schema,
	.take = take,
	.handlers = handlers,
	.create = create,
	.destroy = destroy,
	.lost = lost,
	.catch_up = catch_up,
	.finish = finish,
};
