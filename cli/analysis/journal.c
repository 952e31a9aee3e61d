/* SPDX-License-Identifier: MIT */
/* Writes a record when a call begins, and fills in its end later. */
#include "cli/analysis/journal-store.h"

#include <string.h>
#include <unistd.h>

/* A report of a wait in progress, which stands until a later one tells of the same wait. */
struct notice {
	uint64_t index;
	struct journal_record record;
	int64_t time_ns;
};

/* Where the record of an open frame is. */
struct place {
	uint32_t thread;
	bool follows_values; /* the record before is kept free for them */
	uint64_t index;
};

static struct journal *owner(struct sink *sink)
{
	return sink_owner(sink, struct journal, sink);
}

/* The wait is over. Its notices go if they are SUPERSEDED; else its end was lost. */
static void settle_notices(struct journal *journal, struct thread_log *log, bool superseded)
{
	for (guint i = 0; i < log->notices->len; i++) {
		struct notice *notice = &g_array_index(log->notices, struct notice, i);

		notice->record.kind = superseded ? RECORD_VOID : RECORD_POINT;
		notice->record.how = CALL_GAP;
		journal_rewrite(journal, log, notice->index, &notice->record);
	}
	g_clear_pointer(&log->notices, g_array_unref);
}

static void note_wait(struct journal *journal, struct thread_log *log,
		      const struct wait_event *wait, const struct notice *notice)
{
	const struct notice *earlier = log->notices ? (struct notice *) log->notices->data : NULL;

	/* A lock that is held for reading has one notice for each holder. */
	if (earlier && !(wait->ongoing && earlier->time_ns == notice->time_ns &&
			 strcmp(wait->kind, "rwlock") == 0))
		settle_notices(journal, log, wait->start_ns <= earlier->record.start_ns);
	if (!wait->ongoing)
		return;
	if (!log->notices)
		log->notices = g_array_new(FALSE, FALSE, sizeof(struct notice));
	g_array_append_vals(log->notices, notice, 1);
}

static void on_thread_seen(struct sink *sink, struct thread *thread)
{
	g_array_set_size(owner(sink)->logs, thread->id + 1);
}

static GArray *open_frames(struct journal *journal, const struct call_stack *stack)
{
	if (stack->id >= journal->open->len)
		g_ptr_array_set_size(journal->open, stack->id + 1);
	if (!journal->open->pdata[stack->id])
		journal->open->pdata[stack->id] = g_array_new(FALSE, FALSE, sizeof(struct place));
	return journal->open->pdata[stack->id];
}

static struct journal_record call_record(const struct thread *thread, const struct frame *frame)
{
	return (struct journal_record){ .kind = RECORD_CALL,
					.start_ns = frame->start_ns,
					.id = frame->function->id,
					.depth = thread->stack->depth - 1,
					.inherited = frame->inherited };
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct journal_record record = call_record(thread, frame);
	struct place place = { thread->id, .follows_values = frame->values || frame->inherited };
	GArray *open = open_frames(owner(sink), thread->stack);

	if (place.follows_values)
		journal_append(owner(sink), thread,
			       &(struct journal_record){ .kind = RECORD_VOID });
	place.index = journal_append(owner(sink), thread, &record);
	if (record.depth >= open->len)
		g_array_set_size(open, record.depth + 1);
	g_array_index(open, struct place, record.depth) = place;
}

static void store_values(struct journal *journal, struct place place, GBytes *values)
{
	struct journal_record record = {
		.kind = RECORD_VALUES,
		.end_ns = (int64_t) (journal->points.size + journal->recent_points->len),
		.id = g_bytes_get_size(values),
	};

	g_byte_array_append(journal->recent_points, g_bytes_get_data(values, NULL), record.id);
	journal->in_memory += record.id;
	journal_rewrite(journal, log_of(journal, place.thread), place.index - 1, &record);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct journal *journal = owner(sink);
	struct journal_record record = call_record(thread, frame);
	struct place place =
		g_array_index(open_frames(journal, thread->stack), struct place, record.depth);
	struct thread_log *log = log_of(journal, thread->id);

	record.end_ns = end_ns;
	record.how = how;
	journal_rewrite(journal, log_of(journal, place.thread), place.index, &record);
	if (frame->values && place.follows_values)
		store_values(journal, place, frame->values);
	/* A return ends the wait, unless it is from a later frame, such as a signal handler's. */
	if (G_UNLIKELY(log->notices) && how == CALL_RETURNED &&
	    (frame->inherited ||
	     frame->start_ns <= g_array_index(log->notices, struct notice, 0).record.start_ns))
		settle_notices(journal, log, false);
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	journal_append(owner(sink), thread,
		       &(struct journal_record){
			       .kind = RECORD_GAP, .start_ns = from_ns, .end_ns = to_ns });
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct journal *journal = owner(sink);
	GVariant *fields = point->kind == POINT_MARK ? point->mark.fields : NULL;

	if (point->kind == POINT_SCHED ||
	    (point->kind == POINT_LINK && point->link.kind != LINK_MESSAGE))
		return;

	struct stored_point stored = { *point, fields ? g_variant_get_size(fields) : 0 };
	struct journal_record record = {
		.kind = RECORD_POINT,
		.start_ns = point->kind == POINT_WAIT ? point->wait.start_ns : point->time_ns,
		.end_ns = (int64_t) (journal->points.size + journal->recent_points->len),
		.depth = thread->stack->depth,
		.how = point->kind == POINT_WAIT && point->wait.ongoing ? CALL_OPEN : CALL_RETURNED,
	};

	g_byte_array_append(journal->recent_points, (const guint8 *) &stored, sizeof(stored));
	if (stored.fields_size > 0)
		g_byte_array_append(journal->recent_points, g_variant_get_data(fields),
				    stored.fields_size);
	journal->in_memory += sizeof(stored) + stored.fields_size;

	struct notice notice = { journal_append(journal, thread, &record), record, point->time_ns };

	if (point->kind == POINT_WAIT)
		note_wait(journal, log_of(journal, thread->id), &point->wait, &notice);
}

static void clear_log(void *data)
{
	struct thread_log *log = data;

	g_clear_pointer(&log->chunks, g_array_unref);
	g_clear_pointer(&log->notices, g_array_unref);
	g_clear_pointer(&log->recent, g_array_unref);
}

static void places_destroy(void *places)
{
	if (places)
		g_array_unref(places);
}

struct journal *journal_create(size_t memory, bool with_points)
{
	struct journal *journal = g_new0(struct journal, 1);

	journal->ops = (struct sink_ops){ .thread_seen = on_thread_seen,
					  .enter = on_enter,
					  .leave = on_leave,
					  .gap = with_points ? on_gap : NULL,
					  .point = with_points ? on_point : NULL };
	journal->sink.ops = &journal->ops;
	journal->sink.wants_values = true;
	journal->memory = memory;
	journal->logs = g_array_new(FALSE, TRUE, sizeof(struct thread_log));
	g_array_set_clear_func(journal->logs, clear_log);
	journal->open = g_ptr_array_new_with_free_func(places_destroy);
	journal->recent_points = g_byte_array_new();
	journal->records.fd = journal->points.fd = -1;
	return journal;
}

void journal_destroy(struct journal *journal)
{
	if (journal->records.fd >= 0)
		close(journal->records.fd);
	if (journal->points.fd >= 0)
		close(journal->points.fd);
	g_byte_array_unref(journal->recent_points);
	g_ptr_array_unref(journal->open);
	g_array_unref(journal->logs);
	g_clear_error(&journal->error);
	g_free(journal);
}

struct sink *journal_sink(struct journal *journal)
{
	return &journal->sink;
}

bool journal_check(struct journal *journal, GError **error)
{
	if (journal->error)
		g_propagate_error(error, g_error_copy(journal->error));
	return !journal->error;
}
