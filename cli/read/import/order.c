/* SPDX-License-Identifier: MIT */
/* Settles which of the calls that a thread starts at one instant is the caller. */
#include "cli/read/import/order.h"

struct merger {
	struct call_log *log;
	struct player *player;
	GArray *equal;   /* spans of one thread with the same start and end */
	GArray *instant; /* calls of no length, which wait for the spans that start with them */
};

static bool start_together(const struct log_record *record, const struct log_record *span)
{
	return span && span->kind == RECORD_SPAN && span->thread == record->thread &&
	       span->time_ns == record->time_ns;
}

/*
 * Of a call and a span that start together, the longer is the caller. If they also end together,
 * the span of a trace-event log is, unless it stands between the call's entry and exit. There, a
 * span of no length that comes before the entry is over by then, as in Perfetto.
 */
static bool goes_first(const struct call_log *log, const struct log_record *call,
		       const struct log_record *span)
{
	if (log->is_trace_events && span->end_ns == span->time_ns && call->end_ns > call->time_ns)
		return call->order < span->order;
	if (call->end_ns == call->time_ns || call->how == CALL_OPEN)
		return true;
	if (call->end_ns != span->end_ns || !log->is_trace_events)
		return call->end_ns >= span->end_ns;
	return call->order < span->order && span->order < call->exit_order;
}

/* Which of log->calls and log->spans has the next record to play; NULL at the end. */
static struct record_sorter *choose_sorter(const struct call_log *log)
{
	const struct log_record *call = record_sorter_peek(log->calls),
				*span = record_sorter_peek(log->spans);

	if (!call || !span)
		return call ? log->calls : span ? log->spans : NULL;
	if (call->time_ns != span->time_ns)
		return call->time_ns < span->time_ns ? log->calls : log->spans;
	if (call->thread != span->thread)
		return call->thread < span->thread ? log->calls : log->spans;
	return span->kind != RECORD_SPAN || goes_first(log, call, span) ? log->calls : log->spans;
}

/* In a log written as calls end, the later of two equal spans is the caller. */
static bool waits_for_equal(const struct merger *merger, const struct log_record *record)
{
	const struct log_record *next = record_sorter_peek(merger->log->spans);

	return record->kind == RECORD_SPAN && start_together(record, next) &&
	       record->end_ns == next->end_ns && record->end_ns > record->time_ns &&
	       record->track == next->track && record->how != CALL_OPEN &&
	       (record->track ? record->follows_entry : merger->log->callers_first < 0) &&
	       merger->equal->len < LOG_MAX_DEPTH;
}

/* A span holds what happens at its first instant. */
static bool waits_for_span(const struct merger *merger, const struct log_record *call)
{
	return merger->log->is_trace_events && call->kind == RECORD_CALL &&
	       call->end_ns == call->time_ns &&
	       start_together(call, record_sorter_peek(merger->log->spans)) &&
	       merger->instant->len < LOG_MAX_DEPTH &&
	       (merger->instant->len > 0 || !merger->player->is_last_callee(merger->player, *call));
}

static bool play(const struct merger *merger, struct log_record record)
{
	/* Trace events have no cores, and keep exit_order in their place. */
	if (merger->log->is_trace_events)
		record.cpu = record.end_cpu = CPU_NONE;
	return merger->player->play(merger->player, record);
}

static bool play_instant(const struct merger *merger)
{
	GArray *instant = merger->instant;

	for (guint i = 0; i < instant->len; i++)
		if (!play(merger, g_array_index(instant, struct log_record, i)))
			return false;
	instant->len = 0;
	return true;
}

static bool take(const struct merger *merger, struct log_record record)
{
	GArray *equal = merger->equal;

	if (waits_for_equal(merger, &record) || waits_for_span(merger, &record)) {
		g_array_append_val(record.kind == RECORD_SPAN ? equal : merger->instant, record);
		return true;
	}
	if ((record.kind == RECORD_CALL && !play_instant(merger)) || !play(merger, record))
		return false;
	for (; equal->len > 0; equal->len--)
		if (!play(merger, g_array_index(equal, struct log_record, equal->len - 1)))
			return false;
	return merger->instant->len == 0 ||
	       start_together(&record, record_sorter_peek(merger->log->spans)) ||
	       play_instant(merger);
}

bool order_play(struct call_log *log, struct player *player)
{
	g_autoptr(GArray) equal = g_array_new(FALSE, FALSE, sizeof(struct log_record));
	g_autoptr(GArray) instant = g_array_new(FALSE, FALSE, sizeof(struct log_record));
	struct merger merger = { log, player, equal, instant };
	struct record_sorter *sorter;

	record_sorter_start(log->calls);
	record_sorter_start(log->spans);
	while ((sorter = choose_sorter(log))) {
		struct log_record record = *record_sorter_peek(sorter);

		record_sorter_next(sorter);
		if (!take(&merger, record))
			return false;
	}
	return true;
}
