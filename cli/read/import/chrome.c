/* SPDX-License-Identifier: MIT */
/* Chrome's Trace Event JSON: slices, instants, names, flows and async spans. */
#include "cli/read/import/chrome-ids.h"
#include "cli/read/import/formats.h"
#include "cli/read/import/json-objects.h"
#include "cli/read/text/times.h"

#include <float.h>
#include <string.h>

enum key {
	KEY_PHASE,
	KEY_NAME,
	KEY_TIME,
	KEY_DURATION,
	KEY_PID,
	KEY_TID,
	KEY_CATEGORY,
	KEY_ID,
	KEY_GLOBAL_ID,
	KEY_LOCAL_ID,
	KEY_SCOPE,
	KEY_BIND_ID,
	KEY_FLOW_IN,
	KEY_FLOW_OUT,
	KEY_ARGS_NAME,
	KEY_DETAIL,
	KEY_AVERAGE,
	KEY_EPOCH,
	KEY_COUNT,
};

static const char *const key_names[KEY_COUNT] = {
	"ph",      "name",     "ts",         "dur",         "pid",         "tid",
	"cat",     "id",       "id2.global", "id2.local",   "scope",       "bind_id",
	"flow_in", "flow_out", "args.name",  "args.detail", "args.avg ms", "beginningOfTime",
};

/* What is counted and left out. */
enum omission {
	OMIT_COUNTER,
	OMIT_SAMPLE,
	OMIT_OBJECT,
	OMIT_OTHER,
	OMIT_TOTAL,
	OMIT_BACKWARD,
	OMIT_COUNT,
};

static const char *const omission_names[OMIT_COUNT] = {
	"counter value", "sample event", "object or memory snapshot",
	"other event",   "'Total' row",  "negative duration",
};

struct chrome_event {
	const char *values[KEY_COUNT]; /* NULL if absent or empty */
	struct log_record record;
};

struct chrome {
	struct call_log *log;
	struct chrome_ids *ids;
	uint64_t omitted[OMIT_COUNT];
	GString *omitted_parts; /* members of the outer object, each after ", " */
	/* The greatest powers of ten, up to a microsecond, that divide every "ts" and "dur". */
	int64_t time_step_ns, duration_step_ns;
	bool below_nanosecond; /* some time has further decimals */
};

#define skip_event(log, event, ...) \
	(log_fault(log, &(event)->record, "skip the event", __VA_ARGS__), false)

static bool read_microseconds(struct chrome *chrome, struct chrome_event *event, enum key key,
			      int64_t *ns)
{
	const char *text = event->values[key];

	if (!text)
		return skip_event(chrome->log, event, "the event has no \"%s\"", key_names[key]);

	struct time_value value = time_parse(text, NS_PER_US, '.');
	int64_t *step_ns = key == KEY_TIME ? &chrome->time_step_ns : &chrome->duration_step_ns;

	if (value.form == TIME_INVALID || value.form == TIME_OUT_OF_RANGE)
		return skip_event(chrome->log, event,
				  "\"%s\" is '%s', not a number of microseconds within 292 years",
				  key_names[key], excerpt(text).text);
	*ns = value.ns;
	if (value.form == TIME_INTEGER)
		return true;
	while (value.ns % *step_ns != 0)
		*step_ns /= 10;
	chrome->below_nanosecond |= value.rounded;
	return true;
}

/* A slice still running when tracing stopped has no duration, or one of -1. */
static bool read_end(struct chrome *chrome, struct chrome_event *event)
{
	struct log_record *record = &event->record;
	int64_t ns = -NS_PER_US;

	if (event->values[KEY_DURATION] && !read_microseconds(chrome, event, KEY_DURATION, &ns))
		return false;
	if (ns == -NS_PER_US) {
		record->end_ns = LOG_NEVER;
		record->how = CALL_OPEN;
		return true;
	}
	chrome->omitted[OMIT_BACKWARD] += ns < 0;
	return ns >= 0 && (!__builtin_add_overflow(record->time_ns, ns, &record->end_ns) ||
			   skip_event(chrome->log, event, "\"dur\" is '%s', which is too large",
				      excerpt(event->values[KEY_DURATION]).text));
}

/* How far two calls can overlap only because their starts and durations were rounded apart. */
static int64_t rounding_of(const struct chrome *chrome)
{
	const struct call_log *log = chrome->log;
	int64_t ns = MAX(chrome->time_step_ns, chrome->duration_step_ns) + chrome->below_nanosecond;

	/* Fractions come from doubles, whose steps in times since 1970 are a quarter microsecond.
	 */
	return chrome->time_step_ns < NS_PER_US ? MAX(ns, log->last_ns >> (DBL_MANT_DIG - 1)) : ns;
}

/* An event with no tid is of its process's main thread, as uftrace writes it. */
static struct log_thread *find_thread(struct call_log *log, const struct chrome_event *event,
				      bool any_process)
{
	const char *pid = event->values[KEY_PID], *tid = event->values[KEY_TID];
	struct word *process = pid && !any_process ? log_id(log, pid) : NULL;

	return log_thread(log, process, log_id(log, tid ? tid : pid ? pid : "main"));
}

/* uftrace names thread 42 in an event with pid 42 and no tid, as "[42] name". */
static void read_metadata(struct call_log *log, const struct chrome_event *event)
{
	const char *kind = event->values[KEY_NAME], *name = event->values[KEY_ARGS_NAME];
	const char *pid = event->values[KEY_PID];

	if (!kind || !name)
		return;

	g_autofree char *prefix = g_strdup_printf("[%s] ", pid ? pid : "");
	bool by_uftrace = !event->values[KEY_TID] && g_str_has_prefix(name, prefix);
	struct word *word = log_word(log, by_uftrace ? name + strlen(prefix) : name);
	struct word *process = pid ? log_id(log, pid) : NULL;

	if (strcmp(kind, "process_name") == 0 && process)
		process->process_name = word;
	if (strcmp(kind, "thread_name") != 0)
		return;

	struct log_thread *thread = find_thread(log, event, by_uftrace);

	if (thread) {
		log_name_thread(thread, word, 0);
		/*
		 * uftrace writes exits with no entry: in a forked child, for the calls that were
		 * open at the fork, and at the end of a pre-emption.
		 */
		thread->lacks_entries |= by_uftrace;
	}
}

static uint32_t name_id(struct call_log *log, const char *name)
{
	const struct word *word = name ? log_word(log, name) : NULL;

	return word ? word->id : 0;
}

/* Fills in the times, name and thread. False if the event is left out. */
static bool read_place(struct chrome *chrome, struct chrome_event *event, bool is_async)
{
	const char *name = event->values[KEY_NAME], *detail = event->values[KEY_DETAIL];
	struct log_record *record = &event->record;
	struct call_log *log = chrome->log;

	if (!read_microseconds(chrome, event, KEY_TIME, &record->time_ns) ||
	    (record->kind == RECORD_SPAN && !read_end(chrome, event)))
		return false;
	if (!name && (record->kind == RECORD_ENTER || record->kind == RECORD_SPAN))
		name = "(unnamed)";

	g_autofree char *detailed =
		name && detail && log->options->detail && (record->kind == RECORD_SPAN || is_async)
			? g_strconcat(name, " ", detail, NULL)
			: NULL;
	struct log_thread *thread = find_thread(log, event, false);

	record->name = name_id(log, detailed ? detailed : name);
	record->other = is_async ? name_id(log, name) : 0;
	record->thread = thread ? thread->index : 0;
	return thread && !log->error;
}

/* NAME is the word that belongs to the identity, or 0. */
static void add_with_id(struct chrome *chrome, const struct chrome_event *event, uint32_t name)
{
	const char *const *values = event->values;
	/* The word is normalized, so that two spellings of an accent are the same. */
	const char *identity[] = { values[KEY_CATEGORY],
				   name ? log_word_at(chrome->log, name)->text : NULL,
				   values[KEY_SCOPE],
				   values[KEY_ID],
				   values[KEY_GLOBAL_ID],
				   values[KEY_LOCAL_ID],
				   values[KEY_LOCAL_ID] ? values[KEY_PID] : NULL };

	chrome_ids_add(chrome->ids, event->record, identity, G_N_ELEMENTS(identity));
}

/*
 * Besides the flow events s, t and f, a slice can join a flow itself, with "bind_id" and "flow_in"
 * or "flow_out".
 */
static void add_bound_flow(struct chrome *chrome, const struct chrome_event *event)
{
	bool in = g_strcmp0(event->values[KEY_FLOW_IN], "true") == 0;
	bool out = g_strcmp0(event->values[KEY_FLOW_OUT], "true") == 0;
	struct log_record record = event->record;

	if (!event->values[KEY_BIND_ID] || (!in && !out))
		return;
	record.kind = !in ? RECORD_FLOW_START : out ? RECORD_FLOW_STEP : RECORD_FLOW_END;
	record.how = CALL_RETURNED;
	chrome_ids_add(chrome->ids, record, &event->values[KEY_BIND_ID], 1);
}

/* clang ends its file with a sum for each name, as a slice from 0 on a made-up thread. */
static bool is_total(const struct chrome_event *event)
{
	return event->values[KEY_AVERAGE] && event->values[KEY_NAME] &&
	       g_str_has_prefix(event->values[KEY_NAME], "Total ");
}

static void read_timed(struct chrome *chrome, struct chrome_event *event, char phase,
		       enum log_record_kind kind)
{
	struct log_record *record = &event->record;
	bool is_async = strchr("beSF", phase) != NULL;

	record->kind = kind;
	if (!read_place(chrome, event, is_async))
		return;
	/* Spans of b and e nest within their id. The older S and F have an id for each name. */
	if (is_async)
		add_with_id(chrome, event, g_ascii_isupper(phase) ? record->other : 0);
	else if (kind >= RECORD_FLOW_START)
		add_with_id(chrome, event, record->name);
	else if (log_add(chrome->log, record))
		add_bound_flow(chrome, event);
}

static void read_event(struct chrome *chrome, struct chrome_event *event)
{
	static const struct {
		const char *phases;
		enum log_record_kind kind;
	} timed[] = {
		{ "X", RECORD_SPAN },     { "BbS", RECORD_ENTER },    { "EeF", RECORD_EXIT },
		{ "iInR", RECORD_MARK },  { "s", RECORD_FLOW_START }, { "t", RECORD_FLOW_STEP },
		{ "f", RECORD_FLOW_END },
	};
	/* The others are async steps, and clock, context and link events. */
	static const char *const omitted[] = { [OMIT_COUNTER] = "C",
					       [OMIT_SAMPLE] = "P",
					       [OMIT_OBJECT] = "NODVv",
					       [OMIT_OTHER] = "Tpc()=" };
	/* Perfetto, too, looks only at the first letter. */
	const char *phase = event->values[KEY_PHASE] ? event->values[KEY_PHASE] : "";

	if (*phase == 'M') {
		read_metadata(chrome->log, event);
		return;
	}
	if (*phase == 'X' && g_strcmp0(event->values[KEY_CATEGORY], CHROME_SAMPLED_CATEGORY) == 0) {
		chrome->omitted[OMIT_SAMPLE]++;
		return;
	}
	if (*phase == 'X' && is_total(event)) {
		chrome->omitted[OMIT_TOTAL]++;
		return;
	}
	for (size_t i = 0; *phase && i < G_N_ELEMENTS(timed); i++) {
		if (strchr(timed[i].phases, *phase)) {
			read_timed(chrome, event, *phase, timed[i].kind);
			return;
		}
	}
	for (size_t i = 0; *phase && i < G_N_ELEMENTS(omitted); i++) {
		if (strchr(omitted[i], *phase)) {
			chrome->omitted[i]++;
			return;
		}
	}
	log_fault(chrome->log, &event->record, "skip the event",
		  "\"ph\" is '%s', which is not a Trace Event phase such as B, E or X",
		  excerpt(phase).text);
}

static void read_outer(struct chrome *chrome, const struct json_object *object, const char *epoch)
{
	static const char *const parts[] = { "samples", "systemTraceEvents", NULL };

	for (size_t i = 0; i < object->count; i++) {
		const struct json_member *member = &object->members[i];

		if (g_strv_contains(parts, member->key) && (!member->value || *member->value) &&
		    !strstr(chrome->omitted_parts->str, member->key))
			g_string_append_printf(chrome->omitted_parts, ", \"%s\"", member->key);
	}
	if (epoch) {
		struct time_value value = time_parse(epoch, NS_PER_US, '.');

		chrome->log->epoch_ns = value.form == TIME_INTEGER ? value.ns : 0;
	}
}

static bool on_object(void *data, const struct json_object *object)
{
	struct chrome *chrome = data;
	struct chrome_event event = { 0 };

	for (size_t i = 0; i < object->count; i++) {
		const struct json_member *member = &object->members[i];
		enum key key = 0;

		while (key < KEY_COUNT && strcmp(member->key, key_names[key]) != 0)
			key++;
		if (key < KEY_COUNT && member->value && *g_strstrip(member->value))
			event.values[key] = member->value;
	}
	if (object->is_outer)
		read_outer(chrome, object, event.values[KEY_EPOCH]);
	/* A writer that puts a comma after every event often ends the array with "{}". */
	if (object->is_outer || object->count == 0)
		return true;
	event.record = log_begin_row(chrome->log, object->line);
	read_event(chrome, &event);
	return !chrome->log->error;
}

/* Says what was left out. That is the cause of an error if nothing else is there. */
static bool report_omissions(const struct chrome *chrome)
{
	struct call_log *log = chrome->log;
	g_autoptr(GString) list = g_string_new(NULL);

	for (enum omission i = 0; i < OMIT_COUNT; i++)
		if (chrome->omitted[i] > 0)
			g_string_append_printf(list, ", %s",
					       counted(chrome->omitted[i], omission_names[i]).text);
	g_string_append(list, chrome->omitted_parts->str);
	if (list->len == 0)
		return true;
	if (log->first_ns > log->last_ns && log->summary.faults == 0)
		return log_fail(log, NULL,
				"it holds no calls or messages, only what import leaves out: %s",
				list->str + 2);
	log_note(log, "left out what is not a call: %s", list->str + 2);
	return true;
}

static bool chrome_read(struct call_log *log)
{
	g_autoptr(ChromeIds) ids = chrome_ids_create(log);
	g_autoptr(GString) parts = g_string_new(NULL);
	struct chrome chrome = { .log = log,
				 .ids = ids,
				 .omitted_parts = parts,
				 .time_step_ns = NS_PER_US,
				 .duration_step_ns = NS_PER_US };

	log->is_trace_events = true;
	source_promise_no_rewind(log->source);
	if (!json_objects_read(log, "traceEvents", on_object, &chrome) || !chrome_ids_join(ids))
		return false;
	log->rounding_ns = rounding_of(&chrome);
	return report_omissions(&chrome);
}

/* Other members of the outer object may fill all the text that is at hand. */
static bool starts_with_bulk(const char *text)
{
	return strlen(text) >= SOURCE_MAX_LINE && !strstr(text, "}\n{") &&
	       looks_like(text,
			  "\\A\\s*\\{\\s*\"(?:metadata|otherData|systemTraceEvents|stackFrames|"
			  "samples|displayTimeUnit|schemaVersion)\"");
}

static bool chrome_recognises(const char *text)
{
	return json_objects_recognise(text) &&
	       (looks_like(text, "\"traceEvents\"\\s*:") || starts_with_bulk(text) ||
		(looks_like(text, "\"ph\"\\s*:") && looks_like(text, "\"(?:ts|args)\"\\s*:")));
}

const struct import_format chrome_format = {
	.name = "chrome",
	.title = "Chrome trace JSON",
	.recognises = chrome_recognises,
	.read = chrome_read,
};
