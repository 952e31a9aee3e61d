/* SPDX-License-Identifier: MIT */
/* Keeps a journal's records in memory and in temporary files, and reads them back. */
#include "cli/analysis/journal-store.h"

#include "cli/util/error.h"
#include "cli/util/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MIN_READ_RECORDS 16
#define MAX_READ_RECORDS 8192
/* Bytes that are read on either side of a call's values. */
#define WINDOW_MARGIN 4096

/* A run of one thread's records in the file. */
struct chunk {
	uint64_t first; /* the index of its first record among the thread's */
	uint64_t offset;
};

static bool transfer(struct journal *journal, struct journal_file *file, bool writing, void *data,
		     size_t size, uint64_t offset)
{
	if (file->fd < 0 && !journal->error)
		file->fd = scratch_file_open(&journal->error);
	while (size > 0 && !journal->error) {
		ssize_t done = writing ? pwrite(file->fd, data, size, (off_t) offset)
				       : pread(file->fd, data, size, (off_t) offset);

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

static void append_to_file(struct journal *journal, struct journal_file *file, void *data,
			   size_t size)
{
	transfer(journal, file, true, data, size, file->size);
	file->size += size;
}

static void spill_everything(struct journal *journal)
{
	for (guint id = 0; id < journal->logs->len; id++) {
		struct thread_log *log = log_of(journal, id);
		struct chunk chunk = { log->spilled, journal->records.size };

		if (!log->recent)
			continue;
		if (!log->chunks)
			log->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
		g_array_append_val(log->chunks, chunk);
		append_to_file(journal, &journal->records, log->recent->data,
			       log->recent->len * sizeof(struct journal_record));
		log->spilled += log->recent->len;
		g_clear_pointer(&log->recent, g_array_unref);
	}
	if (journal->recent_points->len > 0)
		append_to_file(journal, &journal->points, journal->recent_points->data,
			       journal->recent_points->len);
	g_byte_array_set_size(journal->recent_points, 0);
	journal->in_memory = 0;
}

uint64_t journal_append(struct journal *journal, const struct thread *thread,
			const struct journal_record *record)
{
	struct thread_log *log = log_of(journal, thread->id);

	if (journal->in_memory >= journal->memory)
		spill_everything(journal);
	if (!log->recent)
		log->recent = g_array_new(FALSE, FALSE, sizeof(struct journal_record));
	if (log->stack != thread->stack->number) {
		struct journal_record change = { .kind = RECORD_SWITCH,
						 .id = thread->stack->number };

		log->stack = change.id;
		g_array_append_val(log->recent, change);
		journal->in_memory += sizeof(change);
	}
	g_array_append_vals(log->recent, record, 1);
	journal->in_memory += sizeof(*record);
	return log->spilled + log->recent->len - 1;
}

/* Where a spilled record is in the file, and how many follow it there, itself included. */
static uint64_t locate(const struct thread_log *log, uint64_t index, uint64_t *available)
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
	return chunks[low].offset + (index - chunks[low].first) * sizeof(struct journal_record);
}

void journal_rewrite(struct journal *journal, const struct thread_log *log, uint64_t index,
		     struct journal_record *record)
{
	uint64_t available;

	if (index >= log->spilled)
		g_array_index(log->recent, struct journal_record, index - log->spilled) = *record;
	else
		transfer(journal, &journal->records, true, record, sizeof(*record),
			 locate(log, index, &available));
}

struct journal_cursor *journal_open(struct journal *journal, const struct thread *thread,
				    guint share)
{
	struct journal_cursor *cursor = g_new0(struct journal_cursor, 1);
	size_t records = journal->memory / sizeof(struct journal_record) / MAX(share, 1);

	cursor->journal = journal;
	cursor->thread = thread;
	cursor->buffer = g_array_new(FALSE, FALSE, sizeof(struct journal_record));
	cursor->window = g_byte_array_new();
	cursor->buffer_size = CLAMP(records, MIN_READ_RECORDS, MAX_READ_RECORDS);
	return cursor;
}

static bool next_record(struct journal_cursor *cursor)
{
	struct journal *journal = cursor->journal;
	const struct thread_log *log = log_of(journal, cursor->thread->id);
	uint64_t index = cursor->next++;

	if (index >= log->spilled) {
		if (!log->recent || index - log->spilled >= log->recent->len)
			return false;
		cursor->record =
			g_array_index(log->recent, struct journal_record, index - log->spilled);
		return true;
	}
	if (cursor->position == cursor->buffer->len) {
		uint64_t available, offset = locate(log, index, &available);

		g_array_set_size(cursor->buffer, MIN(available, cursor->buffer_size));
		cursor->position = 0;
		if (!transfer(journal, &journal->records, false, cursor->buffer->data,
			      cursor->buffer->len * sizeof(struct journal_record), offset))
			return false;
	}
	cursor->record = g_array_index(cursor->buffer, struct journal_record, cursor->position++);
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
	if (stored.point.kind == POINT_WAIT)
		cursor->point.wait.holds = NULL;
	if (stored.fields_size == 0)
		return true;

	void *bytes = g_malloc0(stored.fields_size);
	bool read = read_point_bytes(cursor->journal, bytes, stored.fields_size,
				     offset + sizeof(stored));

	cursor->point.mark.fields = g_variant_ref_sink(g_variant_new_from_data(
		G_VARIANT_TYPE_VARDICT, bytes, stored.fields_size, read, g_free, bytes));
	return read;
}

/* Values are stored as their calls end, so the next ones are nearly always close by. */
static bool move_window(struct journal_cursor *cursor, uint64_t offset, size_t size)
{
	struct journal *journal = cursor->journal;
	GByteArray *window = cursor->window;
	uint64_t margin = MIN(cursor->buffer_size * sizeof(struct journal_record), WINDOW_MARGIN);

	if (offset >= cursor->window_offset && offset + size <= cursor->window_offset + window->len)
		return true;
	cursor->window_offset = offset - MIN(offset, margin);
	g_byte_array_set_size(window, MIN(offset + size + margin, journal->points.size) -
					      cursor->window_offset);
	return read_point_bytes(journal, window->data, window->len, cursor->window_offset);
}

static void load_values(struct journal_cursor *cursor)
{
	const struct journal *journal = cursor->journal;
	uint64_t offset = cursor->record.end_ns;
	size_t size = cursor->record.id;

	if (size == 0)
		cursor->values = g_bytes_new(NULL, 0);
	else if (offset >= journal->points.size)
		cursor->values = g_bytes_new(
			journal->recent_points->data + (offset - journal->points.size), size);
	else if (move_window(cursor, offset, size))
		cursor->values =
			g_bytes_new(cursor->window->data + (offset - cursor->window_offset), size);
}

bool journal_next(struct journal_cursor *cursor)
{
	g_clear_pointer(&cursor->values, g_bytes_unref);
	while (next_record(cursor)) {
		if (cursor->record.kind == RECORD_SWITCH)
			cursor->stack = cursor->record.id;
		else if (cursor->record.kind == RECORD_VALUES)
			load_values(cursor);
		else if (cursor->record.kind != RECORD_VOID)
			return cursor->record.kind != RECORD_POINT || load_point(cursor);
	}
	return false;
}

void journal_close(struct journal_cursor *cursor)
{
	forget_point(cursor);
	g_bytes_unref(cursor->values);
	g_array_unref(cursor->buffer);
	g_byte_array_unref(cursor->window);
	g_free(cursor);
}
