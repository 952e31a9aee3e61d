/* SPDX-License-Identifier: MIT */
/* The decoder of the library's events: which handler takes which event. */
#include "cli/read/threadline/state.h"

#include "cli/util/error.h"
#include "lib/format/batch.h"

#include <string.h>

static bool on_dropped(void *state, const struct event *event)
{
	enum {
		CALLS
	};
	struct threadline *self = state;

	self->model->dropped_calls += event_uint(event, CALLS);
	return true;
}

static bool on_filter(void *state, const struct event *event)
{
	enum {
		NAME,
		VALUE,
		MATCHED
	};
	struct threadline *self = state;
	const char *name = event_string(event, NAME), *value = event_string(event, VALUE);

	if (strcmp(name, "rejected") == 0)
		reader_warning("the program ignored %s: its value was not understood, or too long",
			       value);
	else
		model_add_filter(self->model, name, value, event_uint(event, MATCHED));
	return true;
}

static void *create(struct model *model)
{
	struct threadline *self = g_new0(struct threadline, 1);

	self->model = model;
	self->processes = g_ptr_array_new_with_free_func(traced_process_free);
	self->threads = g_ptr_array_new_with_free_func(traced_thread_free);
	self->traces = g_array_new(FALSE, TRUE, sizeof(struct traced_trace));
	self->scratch = g_array_new(FALSE, TRUE, sizeof(uint64_t));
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
	g_hash_table_unref(self->data_names);
	g_free(self);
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
	if (self->newest_version > THREADLINE_FORMAT_VERSION)
		reader_warning(
			"this recording has format version %u, and this release reads up to "
			"version %d; what it could not read is left out: use a newer Threadline",
			self->newest_version, THREADLINE_FORMAT_VERSION);
	return true;
}

static const struct event_handler handlers[] = {
	{ "threadline:calls", on_calls, { CALLS_FIELDS } },
	{ "lttng_ust_cyg_profile:func_entry", on_direct_entry, { DIRECT_FIELDS } },
	{ "lttng_ust_cyg_profile:func_exit", on_direct_exit, { DIRECT_FIELDS } },
	{ "threadline:restack", on_restack, { RESTACK_FIELDS } },
	{ "threadline:stack", on_stack, { STACK_FIELDS } },
	{ "threadline:wait", on_wait, { ENDED_WAIT_FIELDS } },
	{ "threadline:wait_pending", on_wait_pending, { PENDING_WAIT_FIELDS } },
	{ "threadline:process_start", on_process, { PROCESS_FIELDS } },
	{ "threadline:statedump_process", on_process, { PROCESS_FIELDS } },
	{ "threadline:process_spawn", on_spawn, { SPAWN_FIELDS } },
	{ "threadline:process_exec", on_exec, { EXEC_FIELDS } },
	{ "threadline:process_exit", on_process_exit, { EXIT_FIELDS } },
	{ "threadline:module_load", on_module, { MODULE_FIELDS } },
	{ "threadline:statedump_module", on_module, { MODULE_FIELDS } },
	{ "threadline:module_unload", on_module_unload, { MODULE_FIELDS } },
	{ "threadline:thread_start", on_thread_start, { THREAD_FIELDS } },
	{ "threadline:statedump_thread", on_thread_dump, { THREAD_FIELDS } },
	{ "threadline:thread_name", on_thread_name, { THREAD_FIELDS } },
	{ "threadline:thread_end", on_thread_end, { THREAD_END_FIELDS } },
	{ "threadline:dropped", on_dropped, { "calls" } },
	{ "threadline:filter", on_filter, { "name", "value", "matched" } },
	{ "lttng_ust_statedump:*", on_lttng_module, { NULL } },
	{ "lttng_ust_lib:*", on_lttng_module, { NULL } },
	{ 0 },
};

const struct decoder threadline_decoder = {
	.handlers = handlers,
	.create = create,
	.destroy = destroy,
	.lost = lost,
	.finish = finish,
};
