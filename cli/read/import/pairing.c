/* SPDX-License-Identifier: MIT */
/*
 * Matches each exit with its entry. Rows of one instant count in the order of the file where that
 * makes a stack; in a shuffled file they may come in any order, and are put into one that does.
 *
 * Among trace events, an exit ends the innermost call, whatever its name. Names overrule that only
 * as far as the thread's entries and exits differ in number, which shows that some are missing.
 */
#include "cli/read/import/stages.h"

/*
 * An entry is stranded if its caller has exited and it has not. Its end_ns is then the time of that
 * exit, and `other` the line; otherwise end_ns is TIME_UNKNOWN.
 */
struct pairing_thread {
	GArray *open;  /* of entries, outermost first */
	GArray *early; /* exits of this instant that have no entry so far */
	int64_t now_ns;
	bool has_stranded; /* `open` holds a stranded entry */
};

struct pairing {
	struct call_log *log;
	struct pairing_thread *threads;
	uint64_t expected_strays, strays, renamed;
};

static struct log_record *record_at(GArray *records, guint index)
{
	return &g_array_index(records, struct log_record, index);
}

/* EXIT is NULL for a call that has none. */
static bool close_entry(struct call_log *log, GArray *open, guint index,
			const struct log_record *exit, enum call_end how)
{
	struct log_record call = *record_at(open, index);

	call.kind = RECORD_CALL;
	if (how != CALL_UNWOUND)
		call.end_ns = exit ? exit->time_ns : log->last_ns;
	if (log->is_trace_events)
		call.exit_order = exit ? exit->order : UINT32_MAX;
	else
		call.end_cpu = exit ? exit->cpu : CPU_NONE;
	call.depth = index;
	call.how = how;
	g_array_remove_index(open, index);
	return log_add(log, &call);
}

/* Deals with a trace event's exit for which no entry of its name was found. */
static bool settle_trace_event(struct pairing *pairing, GArray *open, const struct log_record *exit)
{
	struct log_thread *owner = pairing->log->threads->pdata[exit->thread];
	guint index = open->len;

	while (index > 0 && record_at(open, index - 1)->time_ns == exit->time_ns &&
	       record_at(open, index - 1)->order > exit->order)
		index--;
	if (index == 0 || owner->entry_surplus < 0) {
		owner->entry_surplus++;
		pairing->strays++;
		return true;
	}
	pairing->renamed += exit->name && record_at(open, index - 1)->name != exit->name;
	return close_entry(pairing->log, open, index - 1, exit, CALL_RETURNED);
}

static bool settle_exit(struct pairing *pairing, GArray *open, const struct log_record *exit)
{
	struct call_log *log = pairing->log;
	const struct log_thread *owner = log->threads->pdata[exit->thread];

	if (owner->lacks_entries) {
		pairing->expected_strays++;
		return true;
	}
	if (log->is_trace_events)
		return settle_trace_event(pairing, open, exit);
	return log_fault(log, exit, "skip it", "the exit%s%s%s has no entry in thread %s",
			 exit->name ? " from '" : "", log_excerpt(log, exit->name).text,
			 exit->name ? "'" : "", excerpt(owner->tid->text).text);
}

static bool settle_stranded(struct pairing *pairing, GArray *open, guint index)
{
	struct call_log *log = pairing->log;
	const struct log_record *entry = record_at(open, index);
	struct log_thread *owner = log->threads->pdata[entry->thread];

	owner->entry_surplus--;
	return (log->is_trace_events ||
		log_fault(log, entry, "end it there",
			  "'%s' is still running when its caller exits on line %u",
			  log_excerpt(log, entry->name).text, entry->other)) &&
	       close_entry(log, open, index, NULL, CALL_UNWOUND);
}

/*
 * Called when a thread's time moves on. An exit that still has no entry, or an entry that is still
 * stranded, can no longer be matched by a row of the same instant.
 */
static bool settle(struct pairing *pairing, struct pairing_thread *thread)
{
	for (guint i = 0; thread->early && i < thread->early->len; i++)
		if (!settle_exit(pairing, thread->open, record_at(thread->early, i)))
			return false;
	g_clear_pointer(&thread->early, g_array_unref);
	for (guint i = thread->has_stranded ? thread->open->len : 0; i-- > 0;)
		if (record_at(thread->open, i)->end_ns != TIME_UNKNOWN &&
		    !settle_stranded(pairing, thread->open, i))
			return false;
	thread->has_stranded = false;
	return true;
}

/* One more than the index of the entry that EXIT ends by its name; 0 if there is none. */
static guint find_entry(const struct call_log *log, GArray *open, const struct log_record *exit)
{
	const struct log_thread *owner = log->threads->pdata[exit->thread];
	guint index = open->len;
	int64_t stranded = 0;

	while (index > 0 && exit->name && record_at(open, index - 1)->name != exit->name)
		index--;
	if (index == 0 || !log->is_trace_events || owner->lacks_entries)
		return index;
	for (guint i = index; i < open->len; i++)
		stranded += record_at(open, i)->time_ns != exit->time_ns &&
			    record_at(open, i)->time_ns != record_at(open, index - 1)->time_ns;
	return stranded <= MAX(owner->entry_surplus, 0) ? index : 0;
}

static bool take_exit(struct pairing *pairing, struct pairing_thread *thread,
		      const struct log_record *exit)
{
	GArray *open = thread->open;
	guint index = find_entry(pairing->log, open, exit);

	if (index-- == 0) {
		if (!thread->early)
			thread->early = g_array_new(FALSE, FALSE, sizeof(struct log_record));
		g_array_append_val(thread->early, *exit);
		return thread->early->len < LOG_MAX_DEPTH || settle(pairing, thread);
	}

	/* Of entries that began together, the one that ends first was the innermost. */
	for (; index + 1 < open->len; index++) {
		struct log_record *outer = record_at(open, index), *inner = outer + 1,
				  moved = *outer;

		if (inner->time_ns != outer->time_ns)
			break;
		*outer = *inner;
		outer->order = moved.order;
		moved.order = inner->order;
		*inner = moved;
	}
	/*
	 * Of the entries above the one that exits, those made at this instant are calls that come
	 * after it. Older ones are its callees, stranded unless they exit at this instant too.
	 */
	for (guint i = index + 1; i < open->len; i++) {
		struct log_record *inner = record_at(open, i);

		if (inner->time_ns != exit->time_ns) {
			inner->end_ns = exit->time_ns;
			inner->other = exit->line;
			thread->has_stranded = true;
		}
	}
	return close_entry(pairing->log, open, index, exit, CALL_RETURNED);
}

static bool take_entry(struct pairing *pairing, struct pairing_thread *thread,
		       const struct log_record *entry)
{
	if (thread->open->len == LOG_MAX_DEPTH)
		return log_fail_depth(pairing->log, entry);
	/* Trace events may end a caller before its callee, and then begin it again. */
	for (guint i = thread->early && pairing->log->is_trace_events ? thread->early->len : 0;
	     i-- > 0;) {
		struct log_record exit = *record_at(thread->early, i);

		if (!exit.name || !find_entry(pairing->log, thread->open, &exit))
			break;
		g_array_remove_index(thread->early, i);
		if (!take_exit(pairing, thread, &exit))
			return false;
	}
	g_array_append_val(thread->open, *entry);
	for (guint i = 0; thread->early && i < thread->early->len; i++) {
		struct log_record exit = *record_at(thread->early, i);

		if (!exit.name || exit.name == entry->name) {
			g_array_remove_index_fast(thread->early, i);
			return take_exit(pairing, thread, &exit);
		}
	}
	return true;
}

static bool take_event(struct pairing *pairing, const struct log_record *event)
{
	struct pairing_thread *thread = &pairing->threads[event->thread];

	if (!thread->open)
		thread->open = g_array_new(FALSE, FALSE, sizeof(struct log_record));
	if (event->time_ns != thread->now_ns && !settle(pairing, thread))
		return false;
	thread->now_ns = event->time_ns;
	return event->kind == RECORD_ENTER ? take_entry(pairing, thread, event)
					   : take_exit(pairing, thread, event);
}

static void finish_thread(struct pairing *pairing, struct pairing_thread *thread)
{
	struct call_log *log = pairing->log;

	if (!thread->open)
		return;
	settle(pairing, thread);
	for (guint i = thread->open->len; i-- > 0;)
		close_entry(log, thread->open, i, NULL, CALL_OPEN);
	g_clear_pointer(&thread->early, g_array_unref);
	g_array_unref(thread->open);
}

bool pairing_run(struct call_log *log)
{
	g_autofree struct pairing_thread *threads =
		g_new0(struct pairing_thread, log->threads->len);
	struct pairing pairing = { .log = log, .threads = threads };
	const struct log_record *event;

	record_sorter_start(log->events);
	while ((event = record_sorter_peek(log->events)) && take_event(&pairing, event))
		record_sorter_next(log->events);
	for (guint i = 0; i < log->threads->len; i++)
		finish_thread(&pairing, &threads[i]);
	g_clear_pointer(&log->events, record_sorter_destroy);
	if (pairing.expected_strays > 0)
		log_note(log, "left out %s for which uftrace wrote no entry (pre-emptions, forks)",
			 counted(pairing.expected_strays, "exit").text);
	if (pairing.strays > 0)
		log_note(log, "left out %s whose beginning is not in the log",
			 counted(pairing.strays, "end").text);
	if (pairing.renamed > 0)
		log_note(log, "ended %s at an end event of another name",
			 counted(pairing.renamed, "call").text);
	return !log->error;
}
