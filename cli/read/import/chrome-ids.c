/* SPDX-License-Identifier: MIT */
/* Sorts events by a hash of their ids, so that the ids need not stay in memory. */
#include "cli/read/import/chrome-ids.h"

/* An async end looks past so many beginnings in other processes, which bounds its time. */
#define MAX_FOREIGN_ENTRIES 1024

struct chrome_ids {
	struct call_log *log;
	struct record_sorter *flows, *async;
	struct log_record last_async;
	/*
	 * The entries of the track at hand, outermost first. An entry's end_ns is TIME_UNKNOWN, or
	 * the time of an end of another name, which counts if none of its own name follows.
	 */
	GArray *open;
	uint32_t track;
	uint64_t stray_ends, renamed;
};

static bool flow_before(const struct log_record *first, const struct log_record *second)
{
	if (first->identity != second->identity)
		return first->identity < second->identity;
	if (first->time_ns != second->time_ns)
		return first->time_ns < second->time_ns;
	if (first->kind != second->kind && first->kind >= RECORD_FLOW_START)
		return first->kind < second->kind;
	return first->order < second->order;
}

struct chrome_ids *chrome_ids_create(struct call_log *log)
{
	struct chrome_ids *ids = g_new0(struct chrome_ids, 1);

	ids->log = log;
	ids->flows = log_sorter(log, flow_before);
	ids->async = log_sorter(log, flow_before);
	ids->open = g_array_new(FALSE, FALSE, sizeof(struct log_record));
	return ids;
}

void chrome_ids_destroy(struct chrome_ids *ids)
{
	record_sorter_destroy(ids->flows);
	record_sorter_destroy(ids->async);
	g_array_unref(ids->open);
	g_free(ids);
}

/* FNV-1a. */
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

void chrome_ids_add(struct chrome_ids *ids, struct log_record record, const char *const *identity,
		    size_t count)
{
	const struct log_record *last = &ids->last_async;

	record.identity = hash_texts(identity, count);
	if (record.kind >= RECORD_FLOW_START) {
		record_sorter_add(ids->flows, &record);
		return;
	}
	/* clang gives all spans one id, and writes both events of each when it ends. */
	record.follows_entry = record.kind == RECORD_EXIT && last->kind == RECORD_ENTER &&
			       last->order + 1 == record.order && last->thread == record.thread &&
			       last->identity == record.identity && last->other == record.other &&
			       last->time_ns <= record.time_ns;
	ids->last_async = record;
	record_sorter_add(ids->async, &record);
}

/* Each two neighbouring points of a flow make one message. */
static void join_flows(struct chrome_ids *ids)
{
	struct log_record from = { .kind = RECORD_FLOW_END };
	const struct log_record *to;
	uint64_t loose = 0;

	for (record_sorter_start(ids->flows); (to = record_sorter_peek(ids->flows));
	     from = *to, record_sorter_next(ids->flows)) {
		if (from.kind == RECORD_FLOW_END || from.identity != to->identity ||
		    to->kind == RECORD_FLOW_START) {
			loose += (from.kind == RECORD_FLOW_START) + (to->kind == RECORD_FLOW_END);
			continue;
		}
		from.kind = RECORD_ARROW;
		from.end_ns = to->time_ns;
		from.other = to->thread;
		log_add(ids->log, &from);
	}
	loose += from.kind == RECORD_FLOW_START;
	if (loose > 0)
		log_note(ids->log, "left out %s with only one end", counted(loose, "flow").text);
}

/* EXIT is NULL for a span that had no end of its name. */
static void close_span(struct chrome_ids *ids, guint index, const struct log_record *exit)
{
	struct log_record span = g_array_index(ids->open, struct log_record, index);

	span.kind = RECORD_SPAN;
	span.track = ids->track;
	if (exit) {
		span.end_ns = exit->time_ns;
	} else if (span.end_ns != TIME_UNKNOWN) {
		ids->stray_ends--;
		ids->renamed++;
	} else {
		span.end_ns = LOG_NEVER;
	}
	span.how = span.end_ns == LOG_NEVER ? CALL_OPEN : CALL_RETURNED;
	span.follows_entry = exit && exit->follows_entry;
	g_array_remove_index(ids->open, index);
	log_add(ids->log, &span);
}

static bool is_entry_of(const struct log_record *entry, const struct log_record *exit)
{
	if (exit->follows_entry)
		return entry->order + 1 == exit->order;
	return !exit->other || entry->other == exit->other;
}

static const struct word *process_of(const struct chrome_ids *ids, const struct log_record *event)
{
	return ((const struct log_thread *) ids->log->threads->pdata[event->thread])->pid;
}

/*
 * One more than the index of the entry that EXIT ends; 0 if there is none. An id is meant to be
 * global, but each process of a program tends to count from 1, so its own entries come first.
 */
static guint find_entry(const struct chrome_ids *ids, const struct log_record *exit)
{
	guint foreign = 0, foreign_count = 0;

	for (guint index = ids->open->len; index > 0; index--) {
		const struct log_record *entry =
			&g_array_index(ids->open, struct log_record, index - 1);

		if (!is_entry_of(entry, exit))
			continue;
		if (process_of(ids, entry) == process_of(ids, exit))
			return index;
		foreign = MAX(foreign, index);
		if (++foreign_count == MAX_FOREIGN_ENTRIES)
			break;
	}
	return foreign;
}

static void offer_stray_end(struct chrome_ids *ids, const struct log_record *exit)
{
	ids->stray_ends++;
	for (guint index = ids->open->len; index-- > 0;) {
		struct log_record *entry = &g_array_index(ids->open, struct log_record, index);

		if (entry->end_ns == TIME_UNKNOWN) {
			entry->end_ns = exit->time_ns;
			return;
		}
	}
}

static void take_async(struct chrome_ids *ids, const struct log_record *event)
{
	if (event->kind == RECORD_ENTER && ids->open->len == LOG_MAX_DEPTH) {
		log_fail_depth(ids->log, event);
		return;
	}
	if (event->kind == RECORD_ENTER) {
		g_array_append_val(ids->open, *event);
		g_array_index(ids->open, struct log_record, ids->open->len - 1).end_ns =
			TIME_UNKNOWN;
		return;
	}

	guint index = find_entry(ids, event);

	if (index > 0)
		close_span(ids, index - 1, event);
	else
		offer_stray_end(ids, event);
}

static void join_async(struct chrome_ids *ids)
{
	const struct log_record *event;

	record_sorter_start(ids->async);
	while (!ids->log->error && (event = record_sorter_peek(ids->async))) {
		uint64_t identity = event->identity;

		ids->track++;
		for (; event && event->identity == identity;
		     event = record_sorter_peek(ids->async)) {
			take_async(ids, event);
			record_sorter_next(ids->async);
		}
		while (ids->open->len > 0)
			close_span(ids, ids->open->len - 1, NULL);
	}
	if (ids->renamed > 0)
		log_note(ids->log, "ended %s at an end event of another name",
			 counted(ids->renamed, "async span").text);
	if (ids->stray_ends > 0)
		log_note(ids->log, "left out %s of async spans whose beginning is not in the log",
			 counted(ids->stray_ends, "end").text);
}

bool chrome_ids_join(struct chrome_ids *ids)
{
	join_flows(ids);
	join_async(ids);
	return !ids->log->error;
}
