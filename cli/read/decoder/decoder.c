/* SPDX-License-Identifier: MIT */
/* What a decoder may ask about the trace that an event came from, and how it warns. */
#include "cli/read/decoder/decoder.h"

#include "cli/util/error.h"

void reader_warning(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	/* GLib's table of quarks serves as the set of texts printed. */
	if (g_quark_try_string(text))
		return;
	g_quark_from_string(text);
	warning("%s", text);
}

const GPtrArray *trace_all(const struct trace *trace)
{
	return trace->all;
}

bool trace_declares(const struct trace *trace, const char *event_name)
{
	return g_hash_table_contains(trace->declared, event_name);
}

const char *trace_env(const struct trace *trace, const char *key)
{
	return g_hash_table_lookup(trace->environment, key);
}

struct thread *trace_running(const struct trace *trace, int cpu)
{
	return (guint) cpu < trace->running->len ? trace->running->pdata[cpu] : NULL;
}

void trace_set_running(const struct trace *trace, int cpu, struct thread *thread)
{
	if (cpu < 0 || cpu >= TRACE_MAX_CPUS)
		return;
	if ((guint) cpu >= trace->running->len)
		g_ptr_array_set_size(trace->running, cpu + 1);
	trace->running->pdata[cpu] = thread;
}

void trace_look_ahead(const struct trace *trace, const struct decoder *asker, void *notes)
{
	trace->read_again(trace, asker, notes);
}

void *trace_notes(const struct trace *trace, const struct decoder *decoder)
{
	return trace->asker == decoder ? trace->notes : NULL;
}
