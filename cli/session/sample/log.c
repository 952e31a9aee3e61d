/* SPDX-License-Identifier: MIT */
/* Holds the sampler's events, all of them or the latest, and writes them as a CTF trace. */
#include "cli/session/sample/log.h"

#include "cli/write/side-trace.h"

#include <malloc.h>

struct log_trace {
	struct ctf_writer *writer;
	struct ctf_stream *stream;
	struct ctf_class classes[SAMPLE_EVENT_COUNT]; /* the writer knows them by the same ids */
};

struct log {
	struct log_settings settings;
	GQueue recent;
	uint64_t bytes; /* in those */
	/* What a flight recorder's older entries leave behind. */
	GQueue modules;
	GHashTable *threads; /* tid -> the latest entry that describes it, while it lives */
	struct log_trace trace;
};

static struct entry *append(GQueue *entries, enum sample_event_id kind, uint64_t time_ns,
			    size_t extra)
{
	struct entry *entry = g_malloc(sizeof(*entry) + extra);

	*entry = (struct entry){ .link.data = entry, .time_ns = time_ns, .kind = kind };
	g_queue_push_tail_link(entries, &entry->link);
	return entry;
}

static bool describes_thread(enum sample_event_id kind)
{
	return kind == SAMPLE_EVENT_thread || kind == SAMPLE_EVENT_fork;
}

void entries_add(GQueue *entries, enum sample_event_id kind, uint64_t time_ns,
		 const union sample_fields *fields)
{
	size_t size = describes_thread(kind) ? strlen(fields->thread.name) + 1 : 0;
	struct entry *entry = append(entries, kind, time_ns, size);

	entry->fields = *fields;
	if (size)
		entry->fields.thread.name = memcpy(entry->extra, fields->thread.name, size);
}

void entries_add_stack(GQueue *entries, enum sample_event_id kind, uint64_t time_ns,
		       const struct sample_sample_fields *fields, const GArray *frames)
{
	struct entry *entry = append(entries, kind, time_ns, frames->len * sizeof(uint64_t));

	entry->fields.sample = *fields;
	entry->fields.sample.frames = (struct words){ entry->extra, frames->len };
	for (guint i = 0; i < frames->len; i++)
		entry->extra[i] = g_array_index(frames, uint64_t, frames->len - 1 - i);
}

void entries_add_modules(GQueue *entries, const struct code_store *store, uint64_t time_ns,
			 guint *count)
{
	const GPtrArray *files = code_store_numbered(store);

	for (; *count < files->len; ++*count) {
		const struct code_file *file = files->pdata[*count];

		append(entries, SAMPLE_EVENT_module, time_ns, 0)->fields.module =
			(struct sample_module_fields){ file->id, file->path, file->build_id };
	}
}

static void entries_clear(GQueue *entries)
{
	for (GList *link; (link = g_queue_pop_head_link(entries));)
		g_free(link->data);
}

struct log *log_create(const struct log_settings *settings)
{
	struct log *log = g_new0(struct log, 1);

	log->settings = *settings;
	log->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return log;
}

void log_destroy(struct log *log)
{
	entries_clear(&log->recent);
	entries_clear(&log->modules);
	g_hash_table_unref(log->threads);
	ctf_writer_destroy(log->trace.writer);
	g_free(log);
}

static void forget_oldest(struct log *log)
{
	struct entry *entry = g_queue_pop_head_link(&log->recent)->data;

	log->bytes -= malloc_usable_size(entry);
	if (entry->kind == SAMPLE_EVENT_exit)
		g_hash_table_remove(log->threads, GINT_TO_POINTER(entry->fields.exit.tid));
	if (entry->kind == SAMPLE_EVENT_module)
		g_queue_push_tail_link(&log->modules, &entry->link);
	else if (describes_thread(entry->kind))
		g_hash_table_insert(log->threads, GINT_TO_POINTER(entry->fields.thread.tid), entry);
	else
		g_free(entry);
}

void log_take(struct log *log, GQueue *entries)
{
	for (GList *link; (link = g_queue_pop_head_link(entries));) {
		g_queue_push_tail_link(&log->recent, link);
		log->bytes += malloc_usable_size(link->data);
	}
	while (log->settings.keep && log->bytes > log->settings.keep && log->recent.length > 1)
		forget_oldest(log);
}

static bool trace_init(struct log_trace *trace, const struct log_settings *settings,
		       const char *recording, GError **error)
{
	g_autofree char *directory = g_build_filename(recording, "samples", NULL);

	trace->writer = side_trace_create(directory, error);
	if (!trace->writer)
		return false;
	ctf_writer_omit_cpu(trace->writer);
	ctf_writer_env_int(trace->writer, SAMPLE_PERIOD_KEY, settings->period_ns);
	ctf_writer_env_int(trace->writer, SAMPLE_KERNEL_KEY, settings->has_kernel);
	for (unsigned int id = 0; id < SAMPLE_EVENT_COUNT; id++) {
		struct ctf_field fields[CTF_MAX_FIELDS + 1];

		trace->classes[id] = sample_schema.class(id);
		ctf_class_fields(&trace->classes[id], fields);
		ctf_writer_declare(trace->writer, trace->classes[id].name, fields);
	}
	trace->stream = ctf_writer_stream(trace->writer, "samples_0", 0);
	/* Packets go out as they fill, and no reader could do without the metadata. */
	return ctf_writer_flush(trace->writer, error);
}

static void write_event(const struct log_trace *trace, enum sample_event_id kind, uint64_t time_ns,
			const union sample_fields *fields)
{
	union ctf_value values[CTF_MAX_FIELDS];

	ctf_class_values(&trace->classes[kind], fields, values);
	ctf_write(trace->stream, kind, time_ns, values);
}

static void leave_out_kept(struct sample_sample_fields *sample, const struct words *previous)
{
	while (sample->frames.count > 0 && sample->kept < previous->count &&
	       *sample->frames.at == previous->at[sample->kept]) {
		sample->kept++;
		sample->frames.at++;
		sample->frames.count--;
	}
}

/* A thread's first sample here is written whole, so damage spoils at most one call's worth. */
static void write_recent(const struct log *log, const struct log_trace *trace)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);

	for (GList *link = log->recent.head; link; link = link->next) {
		struct entry *entry = link->data;
		union sample_fields fields = entry->fields;

		if (entry->kind == SAMPLE_EVENT_exit)
			g_hash_table_remove(latest, GINT_TO_POINTER(fields.exit.tid));
		if (entry->kind == SAMPLE_EVENT_sample) {
			void *key = GINT_TO_POINTER(fields.sample.tid);
			const struct words *previous = g_hash_table_lookup(latest, key);

			if (previous)
				leave_out_kept(&fields.sample, previous);
			g_hash_table_insert(latest, key, &entry->fields.sample.frames);
		}
		write_event(trace, entry->kind, entry->time_ns, &fields);
	}
}

bool log_stream(struct log *log, const char *recording, GError **error)
{
	if (!log->trace.writer && !trace_init(&log->trace, &log->settings, recording, error))
		return false;
	write_recent(log, &log->trace);
	entries_clear(&log->recent);
	log->bytes = 0;
	return ctf_writer_flush(log->trace.writer, error);
}

static int compare_times(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void write_older(const struct log *log, const struct log_trace *trace, uint64_t time_ns)
{
	g_autoptr(GList) threads =
		g_list_sort(g_hash_table_get_values(log->threads), compare_times);

	for (const GList *link = log->modules.head; link; link = link->next)
		write_event(trace, SAMPLE_EVENT_module, time_ns,
			    &((const struct entry *) link->data)->fields);
	for (const GList *link = threads; link; link = link->next)
		write_event(trace, SAMPLE_EVENT_thread, time_ns,
			    &((const struct entry *) link->data)->fields);
}

bool log_save(const struct log *log, const char *recording, GError **error)
{
	struct log_trace trace = { 0 };
	bool saved = trace_init(&trace, &log->settings, recording, error);

	if (saved && log->recent.head) {
		write_older(log, &trace, ((const struct entry *) log->recent.head->data)->time_ns);
		write_recent(log, &trace);
		saved = ctf_writer_flush(trace.writer, error);
	}
	ctf_writer_destroy(trace.writer);
	return saved;
}
