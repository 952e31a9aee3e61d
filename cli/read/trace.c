/* SPDX-License-Identifier: MIT */
/* Receives the records of the parsing process, and hands their events to the decoders. */
#include "cli/read/trace.h"

#include "cli/read/ctf/find.h"
#include "cli/read/ctf/parser.h"
#include "cli/read/ctf/stored.h"
#include "cli/read/decoder/event-class.h"
#include "cli/read/decoders.h"
#include "cli/util/error.h"

struct reader {
	const char *directory;
	const GPtrArray *found;
	struct model *model;
	void *notes;
	const struct decoder *asker; /* for whom the notes are */
	GPtrArray *states, *traces, *classes;
	GPtrArray *damage; /* the warnings that mean that events are missing */
	bool started;      /* the hosts have their origins */
	struct store *store;
	struct stored_batch stored; /* for the next event, if it has any words */
	bool after_stored;
};

/* The strings after a record's fixed part. */
struct strings {
	const char *next, *end;
};

static void read_again(const struct trace *trace, const struct decoder *asker, void *notes);

static struct strings strings_of(const struct wire_header *record, size_t fixed_size)
{
	return (struct strings){ (const char *) record + fixed_size,
				 (const char *) record + record->size };
}

/* "" when there are no more. */
static const char *take_string(struct strings *strings)
{
	const char *text = strings->next, *end = memchr(text, '\0', strings->end - text);

	strings->next = end ? end + 1 : strings->end;
	return end ? text : "";
}

static const char *take_interned(struct reader *reader, struct strings *strings)
{
	return model_intern(reader->model, take_string(strings));
}

static void trace_destroy(void *data)
{
	struct trace *trace = data;

	g_hash_table_unref(trace->environment);
	g_hash_table_unref(trace->declared);
	g_ptr_array_unref(trace->running);
	g_free(trace);
}

static GPtrArray *running_table(const struct reader *reader, const struct host *host)
{
	for (guint i = 0; i < reader->traces->len; i++) {
		const struct trace *other = reader->traces->pdata[i];

		if (other->host == host)
			return g_ptr_array_ref(other->running);
	}
	return g_ptr_array_new();
}

/* Only the name that LTTng gives to its directory tells: NAME-DATE-TIME-NUMBER. */
static bool is_snapshot(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	return g_regex_match_simple("-[0-9]{8}-[0-9]{6}-[0-9]+/ust/[up]id/", absolute, G_REGEX_RAW,
				    0);
}

static void add_trace(struct reader *reader, const struct wire_trace *record)
{
	struct strings strings = strings_of(&record->header, sizeof(*record));
	struct trace *trace = g_new0(struct trace, 1);

	trace->path = take_interned(reader, &strings);

	const char *name = take_string(&strings), *uuid = take_string(&strings);

	trace->id = reader->traces->len;
	trace->store = reader->store;
	trace->all = reader->traces;
	trace->reader = reader;
	trace->read_again = read_again;
	trace->model = reader->model;
	trace->host = model_host(reader->model, name[0] ? name : NULL, uuid[0] ? uuid : NULL);
	trace->host->clock_offset_ns = record->host_offset_ns;
	trace->running = running_table(reader, trace->host);
	trace->environment = g_hash_table_new(g_str_hash, g_str_equal);
	trace->declared = g_hash_table_new(g_str_hash, g_str_equal);
	for (uint32_t i = 0; i < record->entries && strings.next < strings.end; i++) {
		void *key = (void *) take_interned(reader, &strings);

		g_hash_table_insert(trace->environment, key,
				    (void *) take_interned(reader, &strings));
	}
	for (uint32_t i = 0; i < record->classes && strings.next < strings.end; i++)
		g_hash_table_add(trace->declared, (void *) take_interned(reader, &strings));

	const char *vpid = trace_env(trace, "vpid");

	trace->from_perf = g_strcmp0(trace_env(trace, "tracer_name"), "perf") == 0;
	trace->overwrites = is_snapshot(trace->path);
	trace->asker = reader->asker;
	trace->notes = reader->notes;
	trace->kernel = !trace->from_perf && g_strcmp0(trace_env(trace, "domain"), "kernel") == 0;
	trace->vpid = vpid ? g_ascii_strtoll(vpid, NULL, 10) : ID_UNKNOWN;
	g_ptr_array_add(reader->traces, trace);
}

static void class_destroy(void *data)
{
	struct event_class *class = data;

	event_class_deinit(class);
	g_free(class);
}

static bool add_class(struct reader *reader, const struct wire_class *record)
{
	struct strings strings = strings_of(&record->header, sizeof(*record));
	uint64_t field_count = (uint64_t) record->context_fields + record->payload_fields;

	if (record->trace >= reader->traces->len || field_count > record->header.size)
		return false;

	struct event_class *class = g_new0(struct event_class, 1);

	class->trace = reader->traces->pdata[record->trace];
	class->name = take_interned(reader, &strings);
	class->context_count = record->context_fields;
	class->field_count = field_count;
	class->fields = g_new(struct field, field_count);
	for (uint32_t i = 0; i < field_count; i++) {
		const char *entry = take_string(&strings);
		g_autofree char *name = g_utf8_make_valid(entry[0] ? entry + 1 : entry, -1);

		class->fields[i] = (struct field){ model_intern(reader->model, name), entry[0] };
	}
	event_class_init(class);
	for (guint i = 0; all_decoders[i]; i++)
		event_class_bind(class, all_decoders[i], reader->states->pdata[i]);
	g_ptr_array_add(reader->classes, class);
	return true;
}

/* Makes this clock value of one host time 0 for all. */
static void set_origins(struct reader *reader, const struct host *first, uint64_t clock)
{
	for (guint i = 0; i < reader->model->hosts->len; i++) {
		struct host *host = reader->model->hosts->pdata[i];

		host->origin_ns = clock + first->clock_offset_ns - host->clock_offset_ns;
	}
	reader->started = true;
}

static void catch_up(struct reader *reader)
{
	for (guint i = 0; reader->after_stored && all_decoders[i]; i++)
		if (all_decoders[i]->catch_up)
			all_decoders[i]->catch_up(reader->states->pdata[i]);
	reader->after_stored = false;
}

static inline bool take_event(struct reader *reader, const struct wire_event *record)
{
	if (G_UNLIKELY(record->class >= reader->classes->len))
		return false;

	const struct event_class *class = reader->classes->pdata[record->class];

	if (G_UNLIKELY(record->header.size <
		       sizeof(*record) + class->field_count * sizeof(uint64_t)))
		return false;
	/* perf gives time 0 to what it found when it started. */
	if (G_UNLIKELY(!reader->started) && (record->clock || !class->trace->from_perf))
		set_origins(reader, class->trace->host, record->clock);

	struct trace *trace = reader->traces->pdata[class->trace->id];

	trace->stored = reader->stored.words ? &reader->stored : NULL;
	if (trace->stored)
		reader->after_stored = true;
	else if (reader->after_stored)
		catch_up(reader);
	event_class_dispatch(class, record);
	reader->stored.words = 0;
	return true;
}

static bool take_stored(struct reader *reader, const struct wire_stored *record)
{
	struct strings strings = strings_of(&record->header, sizeof(*record));
	const char *path = reader->stored.path;

	if (record->words > WIRE_MAX_STORED_WORDS)
		return false;
	if (!path || reader->stored.inode != record->inode ||
	    reader->stored.device != record->device)
		path = take_interned(reader, &strings);
	reader->stored = (struct stored_batch){ path, record->device, record->inode, record->offset,
						record->words };
	return true;
}

/* Stock traces and exports: without the library's events, nothing says how many calls a gap held.
 */
static bool has_unnumbered_calls(const struct trace *trace)
{
	return (trace_declares(trace, "lttng_ust_cyg_profile:func_entry") ||
		trace_declares(trace, "lttng_ust_cyg_profile_fast:func_entry")) &&
	       !trace_declares(trace, "threadline:thread_start");
}

static bool take_loss(struct reader *reader, const struct wire_loss *record)
{
	if (record->trace >= reader->traces->len)
		return false;

	struct loss loss = { .trace = reader->traces->pdata[record->trace], .cpu = record->cpu };

	catch_up(reader);
	reader->model->lost_events += record->count;
	reader->model->lost_calls_unknown |= has_unnumbered_calls(loss.trace);
	/* Before the first event there is no state for a loss to spoil. */
	if (!reader->started)
		return true;
	loss.from_ns = MAX(trace_time(loss.trace, record->from_clock), 0);
	loss.to_ns = MAX(trace_time(loss.trace, record->to_clock), loss.from_ns);
	/* The stream never resumes. Its threads may, on other CPUs. */
	if (record->to_clock == WIRE_MAX_CLOCK)
		loss.to_ns = loss.from_ns;
	for (guint i = 0; all_decoders[i]; i++)
		if (all_decoders[i]->lost &&
		    (!all_decoders[i]->accepts || all_decoders[i]->accepts(loss.trace)))
			all_decoders[i]->lost(reader->states->pdata[i], &loss);
	return true;
}

static const char *text_of(const struct wire_header *record)
{
	struct strings strings = strings_of(record, sizeof(*record));

	return take_string(&strings);
}

/* False for a record that makes no sense, as when the trace changed while a parser was replaced. */
static bool take_record(struct reader *reader, const struct wire_header *record)
{
	const void *body = record;

	switch (record->kind) {
	case WIRE_EVENT:
		return record->size >= sizeof(struct wire_event) && take_event(reader, body);
	case WIRE_STORED:
		return record->size >= sizeof(struct wire_stored) && take_stored(reader, body);
	case WIRE_LOSS:
		return record->size >= sizeof(struct wire_loss) && take_loss(reader, body);
	case WIRE_CLASS:
		return record->size >= sizeof(struct wire_class) && add_class(reader, body);
	case WIRE_TRACE:
		if (record->size < sizeof(struct wire_trace))
			return false;
		add_trace(reader, body);
		return true;
	case WIRE_WARNING:
	case WIRE_DAMAGE:
		if (record->kind == WIRE_DAMAGE)
			g_ptr_array_add(reader->damage, g_strdup(text_of(record)));
		reader_warning("%s", text_of(record));
		return true;
	default:
		return false;
	}
}

static bool read_records(struct reader *reader, struct parser *parser, GError **error)
{
	const char *directory = reader->directory;
	g_autoptr(GError) failure = NULL;

	while (!reader->model->sink->done) {
		const struct wire_header *record = parser_next(parser, &failure);

		if (record && record->kind == WIRE_END)
			return true;
		if (record && record->kind == WIRE_ERROR)
			return fail(error, "cannot read %s: %s", directory, text_of(record));
		if (record && take_record(reader, record))
			continue;

		const char *reason = failure ? failure->message : "it changed while it was read";

		if (!reader->started)
			return fail(error, "cannot read %s: %s", directory, reason);
		reader_warning("%s is not read to its end: %s", directory, reason);
		g_ptr_array_add(reader->damage, g_strdup(reason));
		break;
	}
	return true;
}

static bool begins_with_file_in(const char *text, const char *directory)
{
	g_autofree char *given = g_build_filename(directory, "/", NULL);
	g_autofree char *canonical = g_canonicalize_filename(directory, NULL);
	g_autofree char *absolute = g_build_filename(canonical, "/", NULL);

	return g_str_has_prefix(text, given) || g_str_has_prefix(text, absolute);
}

/* A warning of damage begins with the file's path. If it names none, any trace may be meant. */
static bool may_cost_calls(const struct reader *reader, const char *damage)
{
	for (guint i = 0; i < reader->traces->len; i++) {
		const struct trace *trace = reader->traces->pdata[i];

		if ((trace->kernel || trace->from_perf ||
		     trace_declares(trace, "threadline_sched:switch_in") ||
		     trace_declares(trace, "threadline_sample:sample")) &&
		    begins_with_file_in(damage, trace->path))
			return false;
	}
	return true;
}

static void account_for_damage(const struct reader *reader)
{
	struct model *model = reader->model;

	if (reader->damage->len == 0)
		return;
	model->lost_events = MAX(model->lost_events, 1);
	model->completeness = MAX(model->completeness, COMPLETENESS_DAMAGED);
	for (guint i = 0; i < reader->damage->len && !model->lost_calls_unknown; i++)
		model->lost_calls_unknown = may_cost_calls(reader, reader->damage->pdata[i]);
}

static bool run_decoders(struct reader *reader, struct parser *parser, GError **error)
{
	for (guint i = 0; all_decoders[i]; i++)
		g_ptr_array_add(reader->states, all_decoders[i]->create(reader->model));

	bool ok = read_records(reader, parser, error);

	catch_up(reader);
	account_for_damage(reader);
	for (guint i = 0; ok && !reader->model->sink->done && all_decoders[i]; i++)
		ok = !all_decoders[i]->finish ||
		     all_decoders[i]->finish(reader->states->pdata[i], error);
	for (guint i = 0; all_decoders[i]; i++)
		all_decoders[i]->destroy(reader->states->pdata[i]);
	if (ok && !reader->started)
		reader_warning("%s holds no events", reader->directory);
	return ok;
}

static bool read_traces(struct reader *reader, GError **error)
{
	g_autoptr(Parser) parser = parser_start(reader->found, error);
	g_autoptr(GPtrArray) states = g_ptr_array_new();
	g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(trace_destroy);
	g_autoptr(GPtrArray) classes = g_ptr_array_new_with_free_func(class_destroy);
	g_autoptr(Store) store = store_create();

	reader->store = store;
	reader->states = states;
	reader->traces = traces;
	reader->classes = classes;
	return parser && run_decoders(reader, parser, error);
}

/* Errors are ignored: the main pass meets the same ones, and reports them. */
static void read_again(const struct trace *trace, const struct decoder *asker, void *notes)
{
	static const struct sink_ops no_ops;
	const struct reader *reader = trace->reader;
	struct sink nobody = { .ops = &no_ops };
	g_autoptr(Model) model = model_create(&nobody, NULL);
	g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);

	read_traces(&(struct reader){ .directory = reader->directory,
				      .found = reader->found,
				      .model = model,
				      .notes = notes,
				      .asker = asker,
				      .damage = damage },
		    NULL);
}

bool trace_read(const char *directory, struct model *model, GError **error)
{
	__attribute__((cleanup(found_clear))) struct found found = { 0 };
	bool any = find_traces(directory, &found, error);

	model->completeness = found.completeness;
	if (!any)
		return false;
	for (guint i = 0; i < found.warnings->len; i++)
		reader_warning("%s", (char *) found.warnings->pdata[i]);
	return read_traces(&(struct reader){ .directory = directory,
					     .found = found.traces,
					     .model = model,
					     .damage = found.warnings },
			   error);
}
