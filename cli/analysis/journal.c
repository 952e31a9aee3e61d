/* SPDX-License-Identifier: MIT */
/* Writes a record when a call begins, and fills in its end later, in memory or in the file. */
#include "cli/analysis/journal.h"

#include "cli/util/error.h"
#include "cli/util/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MIN_READ_RECORDS 16
#define MAX_READ_RECORDS 8192

/* A run of one thread's records in the file. */
struct chunk {
	uint64_t first; /* the index of its first record among the thread's */
	uint64_t offset;
};

/* A report of a wait in progress, which stands until a later one tells of the same wait. */
struct notice {
	uint64_t index;
	struct record record;
	int64_t time_ns;
};

struct log {
	GArray *chunks;
	uint64_t spilled; /* how many records are in those */
	GArray *recent;   /* the records after them, or NULL */
	GArray *notices;  /* of its latest wait, or NULL */
	uint32_t stack;   /* the number of the stack that its last record was on */
};

/* Where the record of an open frame is. */
struct place {
	uint32_t thread;
	uint64_t index;
};

/* Followed by the serialized fields of a mark. The pointers in it are to the model's objects. */
struct stored_point {
	struct point point;
	size_t fields_size;
};

/* A temporary file, made when it is first needed. */
struct spill {
	int fd;
	uint64_t size;
};

struct journal {
	struct sink sink;
	struct sink_ops ops;
	GArray *logs;    /* by thread id */
	GPtrArray *open; /* by stack id: arrays of struct place, outermost first */
	size_t memory, in_memory;
	struct spill records, points;
	GByteArray *recent_points; /* they follow those in the file */
	GError *error;
};

static struct journal *owner(struct sink *sink)
{
	return sink_owner(sink, struct journal, sink);
}

static struct log *log_of(const struct journal *journal, uint32_t thread_id)
{
	return &g_array_index(journal->logs, struct log, thread_id);
}

static bool transfer(struct journal *journal, struct spill *spill, bool writing, void *data,
		     size_t size, uint64_t offset)
{
	if (spill->fd < 0 && !journal->error)
		spill->fd = scratch_file_open(&journal->error);
	while (size > 0 && !journal->error) {
		ssize_t done = writing ? pwrite(spill->fd, data, size, (off_t) offset)
				       : pread(spill->fd, data, size, (off_t) offset);

		if (done <= 0) {
			errno = done ? errno : EIO;
			set_errno_error(
				&journal->error,
				"cannot use a temporary file in %s (move it with TMPDIR, or "
				"select less with --since and --until)",
				g_get_tmp_dir());
			break;
		}
		data = (char *) data + done;
		size -= done;
		offset += done;
	}
	journal->sink.done = journal->error != NULL;
	return !journal->error;
}

static void append_to_file(struct journal *journal, struct spill *spill, void *data, size_t size)
{
	transfer(journal, spill, true, data, size, spill->size);
	spill->size += size;
}

static void spill_everything(struct journal *journal)
{
	for (guint id = 0; id < journal->logs->len; id++) {
		struct log *log = log_of(journal, id);
		struct chunk chunk = { log->spilled, journal->records.size };

		if (!log->recent)
			continue;
		g_array_append_val(log->chunks, chunk);
		append_to_file(journal, &journal->records, log->recent->data,
			       log->recent->len * sizeof(struct record));
		log->spilled += log->recent->len;
		g_clear_pointer(&log->recent, g_array_unref);
	}
	if (journal->recent_points->len > 0)
		append_to_file(journal, &journal->points, journal->recent_points->data,
			       journal->recent_points->len);
	g_byte_array_set_size(journal->recent_points, 0);
	journal->in_memory = 0;
}

/* Returns its index. */
static uint64_t append(struct journal *journal, const struct thread *thread,
		       const struct record *record)
{
	struct log *log = log_of(journal, thread->id);

	if (journal->in_memory >= journal->memory)
		spill_everything(journal);
	if (!log->recent)
		log->recent = g_array_new(FALSE, FALSE, sizeof(struct record));
	if (log->stack != thread->stack->number) {
		struct record change = { .kind = RECORD_SWITCH, .id = thread->stack->number };

		log->stack = change.id;
		g_array_append_val(log->recent, change);
		journal->in_memory += sizeof(change);
	}
	g_array_append_vals(log->recent, record, 1);
	journal->in_memory += sizeof(*record);
	return log->spilled + log->recent->len - 1;
}

/* Where a spilled record is in the file, and how many follow it there, itself included. */
static uint64_t locate(const struct log *log, uint64_t index, uint64_t *available)
{
	const struct chunk *chunks = (const struct chunk *) log->chunks->data;
	guint low = 0, high = log->chunks->len;

	while (high - low > 1) {
		guint middle = low + (high - low) / 2;

		if (chunks[middle].first <= index)
			low = middle;
		else
			high = middle;
	}
	*available = (high < log->chunks->len ? chunks[high].first : log->spilled) - index;
	return chunks[low].offset + (index - chunks[low].first) * sizeof(struct record);
}

static void rewrite(struct journal *journal, const struct log *log, uint64_t index,
		    struct record *record)
{
	uint64_t available;

	if (index >= log->spilled)
		g_array_index(log->recent, struct record, index - log->spilled) = *record;
	else
		transfer(journal, &journal->records, true, record, sizeof(*record),
			 locate(log, index, &available));
}

/* The wait is over. Its notices go if they are SUPERSEDED; else its end was lost. */
static void settle_notices(struct journal *journal, struct log *log, bool superseded)
{
	for (guint i = 0; i < log->notices->len; i++) {
		struct notice *notice = &g_array_index(log->notices, struct notice, i);

		notice->record.kind = superseded ? RECORD_VOID : RECORD_POINT;
		notice->record.how = CALL_GAP;
		rewrite(journal, log, notice->index, &notice->record);
	}
	g_clear_pointer(&log->notices, g_array_unref);
}

static void note_wait(struct journal *journal, struct log *log, const struct wait_event *wait,
		      const struct notice *notice)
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
	log_of(owner(sink), thread->id)->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
}

static GArray *open_frames(struct journal *journal, const struct call_stack *stack)
{
	if (stack->id >= journal->open->len)
		g_ptr_array_set_size(journal->open, stack->id + 1);
	if (!journal->open->pdata[stack->id])
		journal->open->pdata[stack->id] = g_array_new(FALSE, FALSE, sizeof(struct place));
	return journal->open->pdata[stack->id];
}

static struct record call_record(const struct thread *thread, const struct frame *frame)
{
	return (struct record){ .kind = RECORD_CALL,
				.start_ns = frame->start_ns,
				.id = frame->function->id,
				.depth = thread->stack->depth - 1,
				.inherited = frame->inherited };
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct record record = call_record(thread, frame);
	struct place place = { thread->id, append(owner(sink), thread, &record) };
	GArray *open = open_frames(owner(sink), thread->stack);

	if (record.depth >= open->len)
		g_array_set_size(open, record.depth + 1);
	g_array_index(open, struct place, record.depth) = place;
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	struct journal *journal = owner(sink);
	struct record record = call_record(thread, frame);
	struct place place =
		g_array_index(open_frames(journal, thread->stack), struct place, record.depth);
	struct log *log = log_of(journal, thread->id);

	record.end_ns = end_ns;
	record.how = how;
	rewrite(journal, log_of(journal, place.thread), place.index, &record);
	/* A return ends the wait, unless it is from a later frame, such as a signal handler's. */
	if (G_UNLIKELY(log->notices) && how == CALL_RETURNED &&
	    (frame->inherited ||
	     frame->start_ns <= g_array_index(log->notices, struct notice, 0).record.start_ns))
		settle_notices(journal, log, false);
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	append(owner(sink), thread,
	       &(struct record){ .kind = RECORD_GAP, .start_ns = from_ns, .end_ns = to_ns });
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct journal *journal = owner(sink);
	GVariant *fields = point->kind == POINT_MARK ? point->mark.fields : NULL;

	if (point->kind == POINT_SCHED ||
	    (point->kind == POINT_LINK && point->link.kind != LINK_MESSAGE))
		return;

	struct stored_point stored = { *point, fields ? g_variant_get_size(fields) : 0 };
	struct record record = {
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

	struct notice notice = { append(journal, thread, &record), record, point->time_ns };

	if (point->kind == POINT_WAIT)
		note_wait(journal, log_of(journal, thread->id), &point->wait, &notice);
}

static void clear_log(void *data)
{
	struct log *log = data;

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
	journal->memory = memory;
	journal->logs = g_array_new(FALSE, TRUE, sizeof(struct log));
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

struct journal_cursor *journal_open(struct journal *journal, const struct thread *thread,
				    guint share)
{
	struct journal_cursor *cursor = g_new0(struct journal_cursor, 1);
	size_t records = journal->memory / sizeof(struct record) / MAX(share, 1);

	cursor->journal = journal;
	cursor->thread = thread;
	cursor->buffer = g_array_new(FALSE, FALSE, sizeof(struct record));
	cursor->buffer_size = CLAMP(records, MIN_READ_RECORDS, MAX_READ_RECORDS);
	return cursor;
}

static bool next_record(struct journal_cursor *cursor)
{
	struct journal *journal = cursor->journal;
	const struct log *log = log_of(journal, cursor->thread->id);
	uint64_t index = cursor->next++;

	if (index >= log->spilled) {
		if (!log->recent || index - log->spilled >= log->recent->len)
			return false;
		cursor->record = g_array_index(log->recent, struct record, index - log->spilled);
		return true;
	}
	if (cursor->position == cursor->buffer->len) {
		uint64_t available, offset = locate(log, index, &available);

		g_array_set_size(cursor->buffer, MIN(available, cursor->buffer_size));
		cursor->position = 0;
		if (!transfer(journal, &journal->records, false, cursor->buffer->data,
			      cursor->buffer->len * sizeof(struct record), offset))
			return false;
	}
	cursor->record = g_array_index(cursor->buffer, struct record, cursor->position++);
	return true;
}

static bool read_point_bytes(struct journal *journal, void *data, size_t size, uint64_t offset)
{
	if (offset < journal->points.size)
		return transfer(journal, &journal->points, false, data, size, offset);
	memcpy(data, journal->recent_points->data + (offset - journal->points.size), size);
	return true;
}

static void forget_point(struct journal_cursor *cursor)
{
	if (cursor->point.kind == POINT_MARK)
		g_clear_pointer(&cursor->point.mark.fields, g_variant_unref);
}

static bool load_point(struct journal_cursor *cursor)
{
	uint64_t offset = cursor->record.end_ns;
	struct stored_point stored;

	forget_point(cursor);
	if (!read_point_bytes(cursor->journal, &stored, sizeof(stored), offset))
		return false;
	cursor->point = stored.point;
	if (stored.point.kind == POINT_MARK)
		cursor->point.mark.fields = NULL;
	if (stored.fields_size == 0)
		return true;

	void *bytes = g_malloc0(stored.fields_size);
	bool read = read_point_bytes(cursor->journal, bytes, stored.fields_size,
				     offset + sizeof(stored));

	cursor->point.mark.fields = g_variant_ref_sink(g_variant_new_from_data(
		G_VARIANT_TYPE_VARDICT, bytes, stored.fields_size, read, g_free, bytes));
	return read;
}

bool journal_next(struct journal_cursor *cursor)
{
	while (next_record(cursor)) {
		if (cursor->record.kind == RECORD_SWITCH)
			cursor->stack = cursor->record.id;
		else if (cursor->record.kind != RECORD_VOID)
			return cursor->record.kind != RECORD_POINT || load_point(cursor);
	}
	return false;
}

void journal_close(struct journal_cursor *cursor)
{
	forget_point(cursor);
	g_array_unref(cursor->buffer);
	g_free(cursor);
}
