/* SPDX-License-Identifier: MIT */
/* Chrome's Trace Event JSON: slices, instants, names and flows. */
#include "cli/read/import/formats.h"
#include "cli/read/import/json-objects.h"
#include "cli/read/import/times.h"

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
	KEY_BIND_ID,
	KEY_FLOW_IN,
	KEY_FLOW_OUT,
	KEY_ARGS_NAME,
	KEY_DETAIL,
	KEY_EPOCH,
	KEY_COUNT,
};

static const char *const key_names[KEY_COUNT] = {
	"ph",         "name",      "ts",          "dur",
	"pid",        "tid",       "cat",         "id",
	"id2.global", "id2.local", "bind_id",     "flow_in",
	"flow_out",   "args.name", "args.detail", "beginningOfTime",
};

struct chrome_event {
	const char *values[KEY_COUNT]; /* NULL if absent or empty */
	struct log_record record;
};

struct chrome {
	struct call_log *log;
	struct record_sorter *flows;
	uint64_t unsupported;
};

#define skip_event(log, event, ...) \
	(log_fault(log, &(event)->record, "skip the event", __VA_ARGS__), false)

static bool flow_before(const struct log_record *first, const struct log_record *second)
{
	if (first->flow != second->flow)
		return first->flow < second->flow;
	if (first->time_ns != second->time_ns)
		return first->time_ns < second->time_ns;
	return first->kind != second->kind ? first->kind < second->kind
					   : first->order < second->order;
}

/* FNV-1a. Records carry a hash of their flow's ids, so that the ids need not stay in memory. */
static uint64_t hash_texts(const char *const *texts, size_t count)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < count; i++) {
		const char *next = texts[i] ? texts[i] : "";

		do
			hash = (hash ^ (unsigned char) *next) * 0x100000001b3;
		while (*next++);
	}
	return hash;
}

static bool read_microseconds(struct call_log *log, struct chrome_event *event, enum key key,
			      int64_t *ns)
{
	const char *text = event->values[key];

	if (!text)
		return skip_event(log, event, "the event has no \"%s\"", key_names[key]);

	struct time_value value = time_parse(text, NS_PER_US, '.');

	*ns = value.ns;
	return (value.form != TIME_INVALID && value.form != TIME_OUT_OF_RANGE) ||
	       skip_event(log, event,
			  "\"%s\" is '%s', not a number of microseconds within 292 years",
			  key_names[key], excerpt(text).text);
}

static bool read_end(struct call_log *log, struct chrome_event *event)
{
	struct log_record *record = &event->record;
	int64_t ns;

	if (!read_microseconds(log, event, KEY_DURATION, &ns))
		return false;
	return (ns >= 0 && !__builtin_add_overflow(record->time_ns, ns, &record->end_ns)) ||
	       skip_event(log, event, "\"dur\" is '%s', which is negative or too large",
			  excerpt(event->values[KEY_DURATION]).text);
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

static bool read_place(struct call_log *log, struct chrome_event *event)
{
	const char *name = event->values[KEY_NAME], *detail = event->values[KEY_DETAIL];
	struct log_record *record = &event->record;

	if (!name && record->kind != RECORD_EXIT && record->kind < RECORD_MARK)
		return skip_event(log, event, "the event has no \"name\"");
	if (!read_microseconds(log, event, KEY_TIME, &record->time_ns) ||
	    (record->kind == RECORD_SPAN && !read_end(log, event)))
		return false;

	g_autofree char *detailed =
		name && detail && log->options->detail && record->kind == RECORD_SPAN
			? g_strconcat(name, " ", detail, NULL)
			: NULL;
	struct word *word = name ? log_word(log, detailed ? detailed : name) : NULL;
	struct log_thread *thread = find_thread(log, event, false);

	record->name = word ? word->id : 0;
	record->thread = thread ? thread->index : 0;
	return thread != NULL;
}

static void add_flow_point(struct chrome *chrome, const struct chrome_event *event)
{
	const char *const *values = event->values;
	/* The word is normalized, so that two spellings of an accent name the same flow. */
	const struct word *name = log_word_at(chrome->log, event->record.name);
	const char *identity[] = {
		values[KEY_CATEGORY], name ? name->text : NULL,
		values[KEY_ID],       values[KEY_GLOBAL_ID],
		values[KEY_LOCAL_ID], values[KEY_LOCAL_ID] ? values[KEY_PID] : NULL
	};
	struct log_record record = event->record;

	record.flow = hash_texts(identity, G_N_ELEMENTS(identity));
	record_sorter_add(chrome->flows, &record);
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
	record.flow = hash_texts(&event->values[KEY_BIND_ID], 1);
	record_sorter_add(chrome->flows, &record);
}

static void read_event(struct chrome *chrome, struct chrome_event *event)
{
	static const char phases[] = "BEXiIstf";
	static const enum log_record_kind kinds[] = { RECORD_ENTER,     RECORD_EXIT,
						      RECORD_SPAN,      RECORD_MARK,
						      RECORD_MARK,      RECORD_FLOW_START,
						      RECORD_FLOW_STEP, RECORD_FLOW_END };
	/* Async, counter, object, sample, memory, mark, clock and context events. */
	static const char other_phases[] = "bneSTpFCNODPVvRc()=";
	const char *phase = event->values[KEY_PHASE];
	struct call_log *log = chrome->log;

	if (!phase || phase[1] ||
	    !(*phase == 'M' || strchr(phases, *phase) || strchr(other_phases, *phase))) {
		log_fault(log, &event->record, "skip the event",
			  "\"ph\" is '%s', which is not a Trace Event phase such as B, E or X",
			  excerpt(phase ? phase : "").text);
	} else if (*phase == 'M') {
		read_metadata(log, event);
	} else if (strchr(other_phases, *phase)) {
		chrome->unsupported++;
	} else {
		event->record.kind = kinds[strchr(phases, *phase) - phases];
		/* Chrome gives a duration of -1 to a slice still running when tracing stopped. */
		if (*phase == 'X' && g_strcmp0(event->values[KEY_DURATION], "-1") == 0)
			event->record.kind = RECORD_ENTER;
		if (!read_place(log, event))
			return;
		if (event->record.kind >= RECORD_FLOW_START)
			add_flow_point(chrome, event);
		else if (log_add(log, &event->record))
			add_bound_flow(chrome, event);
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
	if (object->is_outer && event.values[KEY_EPOCH]) {
		struct time_value epoch = time_parse(event.values[KEY_EPOCH], NS_PER_US, '.');

		chrome->log->epoch_ns = epoch.form == TIME_INTEGER ? epoch.ns : 0;
	}
	/* A writer that puts a comma after every event often ends the array with "{}". */
	if (object->is_outer || object->count == 0)
		return true;
	event.record = log_begin_row(chrome->log, object->line);
	read_event(chrome, &event);
	return !chrome->log->error;
}

/* Each two neighbouring points of a flow make one message. */
static bool join_flows(struct chrome *chrome)
{
	struct log_record from = { .kind = RECORD_FLOW_END };
	const struct log_record *to;
	uint64_t loose = 0;

	for (record_sorter_start(chrome->flows); (to = record_sorter_peek(chrome->flows));
	     from = *to, record_sorter_next(chrome->flows)) {
		if (from.kind == RECORD_FLOW_END || from.flow != to->flow ||
		    to->kind == RECORD_FLOW_START) {
			loose += (from.kind == RECORD_FLOW_START) + (to->kind == RECORD_FLOW_END);
			continue;
		}
		from.kind = RECORD_ARROW;
		from.end_ns = to->time_ns;
		from.other = to->thread;
		log_add(chrome->log, &from);
	}
	loose += from.kind == RECORD_FLOW_START;
	if (loose > 0)
		log_note(chrome->log, "left out %s with only one end", counted(loose, "flow").text);
	return !chrome->log->error;
}

static bool chrome_read(struct call_log *log)
{
	g_autoptr(RecordSorter) flows = log_sorter(log, flow_before);
	struct chrome chrome = { log, flows, 0 };

	log->counts_events = true;
	source_promise_no_rewind(log->source);
	if (!json_objects_read(log, "traceEvents", on_object, &chrome))
		return false;
	if (chrome.unsupported > 0)
		log_note(log, "left out %s that are not calls, such as counters and async events",
			 counted(chrome.unsupported, "event").text);
	return join_flows(&chrome);
}

static bool chrome_recognises(const char *text)
{
	return json_objects_recognise(text) &&
	       (looks_like(text, "\"traceEvents\"\\s*:") ||
		(looks_like(text, "\"ph\"\\s*:") && looks_like(text, "\"(?:ts|args)\"\\s*:")));
}

const struct import_format chrome_format = {
	.name = "chrome",
	.title = "Chrome trace JSON",
	.recognises = chrome_recognises,
	.read = chrome_read,
};
