/* SPDX-License-Identifier: MIT */
/*
 * In a snapshot with no collector, the state dump from the start of the session may have been
 * overwritten. The process and its modules are then known only from the dump that was taken for the
 * snapshot, after the calls that need them. They are fetched from there ahead of time.
 */
#include "cli/read/threadline/state.h"

extern const struct decoder threadline_decoder;

struct first_dump {
	struct process_fields process;
	GArray *modules; /* of struct module_fields */
	bool ended;
};

struct first_dumps {
	GHashTable *by_process;
	GStringChunk *strings;
};

static void first_dump_free(void *data)
{
	struct first_dump *dump = data;

	g_array_unref(dump->modules);
	g_free(dump);
}

void first_dumps_destroy(struct first_dumps *dumps)
{
	g_hash_table_unref(dumps->by_process);
	g_string_chunk_free(dumps->strings);
	g_free(dumps);
}

static void *key(const struct event *event, int64_t pid)
{
	return GSIZE_TO_POINTER((uint64_t) event->trace->id << 32 | (uint32_t) pid);
}

static struct first_dump *find(const struct first_dumps *dumps, const struct event *event,
			       int64_t pid)
{
	return g_hash_table_lookup(dumps->by_process, key(event, pid));
}

void first_dumps_note_process(const struct event *event, const struct process_fields *fields)
{
	struct first_dumps *dumps = trace_notes(event->trace, &threadline_decoder);
	struct first_dump *dump = dumps ? find(dumps, event, fields->pid) : NULL;

	if (dump)
		dump->ended = true;
	if (dump || !dumps)
		return;
	dump = g_new0(struct first_dump, 1);
	dump->process = *fields;
	dump->process.executable = g_string_chunk_insert_const(dumps->strings, fields->executable);
	dump->modules = g_array_new(FALSE, FALSE, sizeof(struct module_fields));
	g_hash_table_insert(dumps->by_process, key(event, fields->pid), dump);
}

void first_dumps_note_module(const struct event *event, const struct module_fields *fields)
{
	struct first_dumps *dumps = trace_notes(event->trace, &threadline_decoder);
	struct first_dump *dump = dumps ? find(dumps, event, fields->pid) : NULL;
	struct module_fields module = *fields;

	if (!dump || dump->ended)
		return;
	module.build_id = g_string_chunk_insert_const(dumps->strings, fields->build_id);
	module.path = g_string_chunk_insert_const(dumps->strings, fields->path);
	module.untraced = g_string_chunk_insert_const(dumps->strings, fields->untraced);
	g_array_append_val(dump->modules, module);
}

void first_dumps_apply(struct threadline *self, const struct event *event, int64_t pid)
{
	if (!event->trace->overwrites || self->any_spooled ||
	    named_process(self, event, pid)->trace ||
	    trace_notes(event->trace, &threadline_decoder))
		return;
	if (!self->first_dumps) {
		self->first_dumps = g_new(struct first_dumps, 1);
		*self->first_dumps = (struct first_dumps){
			.by_process = g_hash_table_new_full(NULL, NULL, NULL, first_dump_free),
			.strings = g_string_chunk_new(1 << 10),
		};
		trace_look_ahead(event->trace, &threadline_decoder, self->first_dumps);
	}

	const struct first_dump *dump = find(self->first_dumps, event, pid);

	/* An earlier event is of the program before an exec, or of another process with the pid. */
	if (!dump || event->clock < dump->process.image_time)
		return;
	on_process(self, event, &dump->process, true);
	for (guint i = 0; i < dump->modules->len; i++)
		on_module(self, event, &g_array_index(dump->modules, struct module_fields, i));
}
