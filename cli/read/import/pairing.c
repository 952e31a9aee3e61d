/* SPDX-License-Identifier: MIT */
/*
 * Matches each exit with its entry. Rows of one instant count in the order of the file where that
 * makes a stack; in a shuffled file they may come in any order, and are put into one that does.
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
	uint64_t expected_strays, still_open;
};

static struct log_record *record_at(GArray *records, guint index)
{
	return &g_array_index(records, struct log_record, index);
}

static bool close_entry(struct call_log *log, GArray *open, guint index, int64_t end_ns, int cpu,
			enum call_end how)
{
	struct log_record call = *record_at(open, index);

	call.kind = RECORD_CALL;
	call.end_ns = end_ns;
	call.end_cpu = cpu;
	call.depth = index;
	call.how = how;
	g_array_remove_index(open, index);
	return log_add(log, &call);
}

/*
 * Called when a thread's time moves on. An exit that still has no entry, or an entry that is still
 * stranded, can no longer be matched by a row of the same instant, and is a fault.
 */
static bool settle(struct pairing *pairing, struct pairing_thread *thread)
{
	struct call_log *log = pairing->log;

	for (guint i = 0; thread->early && i < thread->early->len; i++) {
		const struct log_record *exit = record_at(thread->early, i);
		const struct log_thread *owner = log->threads->pdata[exit->thread];

		if (owner->lacks_entries)
			pairing->expected_strays++;
		else if (!log_fault(log, exit, "skip it",
				    "the exit%s%s%s has no entry in thread %s",
				    exit->name ? " from '" : "", log_excerpt(log, exit->name).text,
				    exit->name ? "'" : "", excerpt(owner->tid->text).text))
			return false;
	}
	g_clear_pointer(&thread->early, g_array_unref);
	for (guint i = thread->has_stranded ? thread->open->len : 0; i-- > 0;) {
		const struct log_record *entry = record_at(thread->open, i);

		if (entry->end_ns == TIME_UNKNOWN)
			continue;
		if (!log_fault(log, entry, "end it there",
			       "'%s' is still running when its caller exits on line %u",
			       log_excerpt(log, entry->name).text, entry->other) ||
		    !close_entry(log, thread->open, i, entry->end_ns, CPU_NONE, CALL_UNWOUND))
			return false;
	}
	thread->has_stranded = false;
	return true;
}

static bool take_exit(struct pairing *pairing, struct pairing_thread *thread,
		      const struct log_record *exit)
{
	GArray *open = thread->open;
	guint index = open->len;

	while (index > 0 && exit->name && record_at(open, index - 1)->name != exit->name)
		index--;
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
	return close_entry(pairing->log, open, index, exit->time_ns, exit->cpu, CALL_RETURNED);
}

static bool take_entry(struct pairing *pairing, struct pairing_thread *thread,
		       const struct log_record *entry)
{
	if (thread->open->len == LOG_MAX_DEPTH)
		return log_fail_depth(pairing->log, entry);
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
	pairing->still_open += thread->open->len;
	for (guint i = thread->open->len; i-- > 0;)
		close_entry(log, thread->open, i, log->last_ns, CPU_NONE, CALL_OPEN);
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
	if (pairing.still_open > 0)
		log_note(log, "%s had not ended when the log did",
			 counted(pairing.still_open, "call").text);
	return !log->error;
}
