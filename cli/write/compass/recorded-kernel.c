/* SPDX-License-Identifier: MIT */
/*
 * A host's kernel-domain trace, and the copy of a real kernel trace into it. Only the dump of
 * processes is left out, as it names the wrong creators: derived-kernel.c writes a better one.
 */
#include "cli/write/compass/export.h"

struct kernel_trace *export_kernel_trace(struct ctf_export *export, const struct host *host)
{
	struct kernel_trace *trace = g_hash_table_lookup(export->kernels, host);

	if (trace || export->failure)
		return trace;

	struct ctf_writer *writer =
		export_create_trace(export, host, "kernel", NULL, &export->failure);

	if (!writer)
		return NULL;
	trace = g_new0(struct kernel_trace, 1);
	trace->writer = writer;
	trace->streams = g_hash_table_new(NULL, NULL);
	trace->forked = g_hash_table_new(NULL, NULL);
	trace->scheduled = g_hash_table_new(NULL, NULL);
	trace->asleep = g_hash_table_new(NULL, NULL);
	variant_writer_init(&trace->variants, writer);
	g_hash_table_insert(export->kernels, (void *) host, trace);
	return trace;
}

void kernel_trace_destroy(void *data)
{
	struct kernel_trace *trace = data;

	variant_writer_deinit(&trace->variants);
	g_hash_table_unref(trace->streams);
	g_hash_table_unref(trace->forked);
	g_hash_table_unref(trace->scheduled);
	g_hash_table_unref(trace->asleep);
	ctf_writer_destroy(trace->writer);
	g_free(trace);
}

struct ctf_stream *kernel_trace_stream(struct kernel_trace *trace, int cpu)
{
	struct ctf_stream *stream = g_hash_table_lookup(trace->streams, GINT_TO_POINTER(cpu));

	if (!stream) {
		g_autofree char *name = g_strdup_printf("cpu_%d", cpu);

		stream = ctf_writer_stream(trace->writer, name, cpu);
		g_hash_table_insert(trace->streams, GINT_TO_POINTER(cpu), stream);
	}
	return stream;
}

/* 0 if there is no such integer. */
static gsize integer_field(const struct mark_event *event, const char *name)
{
	g_autoptr(GVariant) value = g_variant_lookup_value(event->fields, name, NULL);

	if (value && g_variant_is_of_type(value, G_VARIANT_TYPE_INT64))
		return g_variant_get_int64(value);
	if (value && g_variant_is_of_type(value, G_VARIANT_TYPE_UINT64))
		return g_variant_get_uint64(value);
	return 0;
}

static void *tid_key(const struct mark_event *event, const char *name)
{
	return GSIZE_TO_POINTER(integer_field(event, name));
}

/* A task that the dump finds asleep, and that has not run before, has slept from the start. */
static void note_dumped_task(struct kernel_trace *trace, const struct mark_event *event)
{
	if (integer_field(event, "status") == DUMP_STATUS_WAIT &&
	    !g_hash_table_contains(trace->scheduled, tid_key(event, "tid")))
		g_hash_table_add(trace->asleep, tid_key(event, "tid"));
}

void export_copy_kernel_event(struct ctf_export *export, const struct host *host, int64_t time_ns,
			      const struct mark_event *event)
{
	struct kernel_trace *trace = export_kernel_trace(export, host);

	if (!trace || ctf_writer_failed(trace->writer)) {
		export->events.sink.done = true;
		return;
	}
	if (time_ns < export->begin_ns || time_ns > export->until_ns ||
	    g_str_equal(event->name, KERNEL_END_EVENT))
		return;
	if (g_str_equal(event->name, "lttng_statedump_process_state")) {
		note_dumped_task(trace, event);
		return;
	}
	if (g_str_equal(event->name, "sched_switch")) {
		g_hash_table_add(trace->scheduled, tid_key(event, "prev_tid"));
		g_hash_table_add(trace->scheduled, tid_key(event, "next_tid"));
	} else if (g_str_equal(event->name, "sched_process_fork")) {
		g_hash_table_add(trace->forked, tid_key(event, "child_tid"));
	}
	trace->recorded = true;
	variant_write(&trace->variants, kernel_trace_stream(trace, MAX(event->cpu, 0)),
		      export_clock(export, host, time_ns), NULL, 0, event);
}
