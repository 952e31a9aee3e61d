/* SPDX-License-Identifier: MIT */
/* An external merge sort that does little work on input that is almost in order. */
#include "cli/read/import/record-sorter.h"

#include "cli/read/text/source.h"
#include "cli/util/error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define WINDOW_LENGTH 512 /* records read from a run at a time */
#define SHORT_LENGTH 8    /* below this, insertion beats merging */

/* A sorted stretch of records, in the file or in memory. */
struct run {
	size_t index;
	const struct log_record *next, *end;
	uint64_t position, limit; /* in the file, in records */
	struct log_record window[];
};

struct record_sorter {
	record_order *before;
	GError **error;
	struct log_record *records; /* not yet in the file */
	size_t count, capacity, run_length;
	FILE *file; /* of sorted runs, each of run_length records */
	uint64_t spilled;
	/*
	 * While `records` fills again, this thread sorts `full` and writes it to `file`. Nothing
	 * else touches those two, or write_errno, until the thread is joined.
	 */
	GThread *writer;
	struct log_record *full;
	int write_errno;
	GPtrArray *runs;
	/* A tournament: node N holds the lesser of 2N and 2N + 1, and the leaves are the runs. */
	struct run **winners;
};

struct record_sorter *record_sorter_create(record_order *before, size_t run_length, GError **error)
{
	struct record_sorter *sorter = g_new0(struct record_sorter, 1);

	sorter->before = before;
	sorter->error = error;
	sorter->run_length = run_length;
	sorter->runs = g_ptr_array_new_with_free_func(g_free);
	return sorter;
}

void record_sorter_destroy(struct record_sorter *sorter)
{
	if (!sorter)
		return;
	g_clear_pointer(&sorter->writer, g_thread_join);
	g_free(sorter->full);
	g_clear_pointer(&sorter->file, fclose);
	g_ptr_array_unref(sorter->runs);
	g_free(sorter->winners);
	g_free(sorter->records);
	g_free(sorter);
}

static void insertion_sort(struct log_record *records, size_t count, record_order *before)
{
	for (size_t i = 1; i < count; i++) {
		struct log_record moving = records[i];
		size_t at = i;

		for (; at > 0 && before(&moving, &records[at - 1]); at--)
			records[at] = records[at - 1];
		records[at] = moving;
	}
}

/*
 * Merges the sorted halves on either side of MIDDLE, moving only the records that are out of place.
 */
static void merge(struct log_record *records, size_t middle, size_t count,
		  struct log_record *scratch, record_order *before)
{
	size_t out = 0, right = middle;

	for (size_t high = middle; out < high;) {
		size_t probe = out + (high - out) / 2;

		if (before(&records[middle], &records[probe]))
			high = probe;
		else
			out = probe + 1;
	}
	memcpy(scratch, records + out, (middle - out) * sizeof(*records));
	for (const struct log_record *left = scratch; out < right; out++) {
		if (right < count && before(&records[right], left))
			records[out] = records[right++];
		else
			records[out] = *left++;
	}
}

static void merge_sort(struct log_record *records, size_t count, struct log_record *scratch,
		       record_order *before)
{
	size_t middle = count / 2;

	if (count <= SHORT_LENGTH) {
		insertion_sort(records, count, before);
		return;
	}
	merge_sort(records, middle, scratch, before);
	merge_sort(records + middle, count - middle, scratch, before);
	if (before(&records[middle], &records[middle - 1]))
		merge(records, middle, count, scratch, before);
}

static void sort_records(struct log_record *records, size_t count, record_order *before)
{
	g_autofree struct log_record *scratch = g_new(struct log_record, count / 2);

	merge_sort(records, count, scratch, before);
}

static bool fail_file(struct record_sorter *sorter)
{
	return !*sorter->error &&
	       fail_errno(sorter->error, "cannot sort through a temporary file in %s (set TMPDIR)",
			  g_get_tmp_dir());
}

static void *write_run(void *data)
{
	struct record_sorter *sorter = data;
	size_t count = sorter->run_length;

	sort_records(sorter->full, count, sorter->before);
	if (fwrite(sorter->full, sizeof(struct log_record), count, sorter->file) != count ||
	    fflush(sorter->file) != 0)
		sorter->write_errno = errno;
	return NULL;
}

static bool wait_for_writer(struct record_sorter *sorter)
{
	g_clear_pointer(&sorter->writer, g_thread_join);
	errno = sorter->write_errno;
	return !errno || fail_file(sorter);
}

static bool spill(struct record_sorter *sorter)
{
	if (*sorter->error || !wait_for_writer(sorter))
		return false;
	if (!sorter->file)
		sorter->file = temporary_file(sorter->error);
	if (!sorter->file)
		return false;

	struct log_record *spare =
		sorter->full ? sorter->full : g_new(struct log_record, sorter->capacity);

	sorter->full = sorter->records;
	sorter->records = spare;
	sorter->spilled += sorter->count;
	sorter->count = 0;
	sorter->writer = g_thread_try_new("sort", write_run, sorter, NULL);
	if (!sorter->writer)
		write_run(sorter);
	return true;
}

bool record_sorter_add(struct record_sorter *sorter, const struct log_record *record)
{
	if (sorter->count == sorter->run_length && !spill(sorter))
		return false;
	if (sorter->count == sorter->capacity) {
		sorter->capacity = MAX(WINDOW_LENGTH, 2 * sorter->capacity);
		sorter->records = g_renew(struct log_record, sorter->records, sorter->capacity);
	}
	sorter->records[sorter->count++] = *record;
	return true;
}

/* Reads the next records of RUN from the file. False if it has no more. */
static bool load_window(struct record_sorter *sorter, struct run *run)
{
	size_t count = MIN(WINDOW_LENGTH, run->limit - run->position);
	ssize_t size = count * sizeof(struct log_record);

	if (count == 0)
		return false;
	if (pread(fileno(sorter->file), run->window, size,
		  run->position * sizeof(struct log_record)) != size)
		return fail_file(sorter);
	run->position += count;
	run->next = run->window;
	run->end = run->window + count;
	return true;
}

static struct run *add_run(struct record_sorter *sorter, size_t window_length)
{
	struct run *run = g_malloc0(sizeof(*run) + window_length * sizeof(struct log_record));

	run->index = sorter->runs->len;
	g_ptr_array_add(sorter->runs, run);
	return run;
}

static void play_match(struct record_sorter *sorter, size_t node)
{
	struct run *left = sorter->winners[2 * node], *right = sorter->winners[2 * node + 1];

	sorter->winners[node] =
		!left || (right && sorter->before(right->next, left->next)) ? right : left;
}

void record_sorter_start(struct record_sorter *sorter)
{
	size_t count = sorter->spilled / sorter->run_length + 1;
	struct run *run;

	sorter->winners = g_new0(struct run *, 2 * count);
	if (!wait_for_writer(sorter))
		return;
	g_clear_pointer(&sorter->full, g_free);
	for (uint64_t position = 0; position < sorter->spilled; position += sorter->run_length) {
		run = add_run(sorter, WINDOW_LENGTH);
		run->position = position;
		run->limit = position + sorter->run_length;
		sorter->winners[count + run->index] = load_window(sorter, run) ? run : NULL;
	}
	run = add_run(sorter, 0);
	if (sorter->count > 0) {
		sort_records(sorter->records, sorter->count, sorter->before);
		run->next = sorter->records;
		run->end = sorter->records + sorter->count;
		sorter->winners[count + run->index] = run;
	}
	for (size_t node = count - 1; node > 0; node--)
		play_match(sorter, node);
}

const struct log_record *record_sorter_peek(const struct record_sorter *sorter)
{
	return sorter->winners[1] && !*sorter->error ? sorter->winners[1]->next : NULL;
}

void record_sorter_next(struct record_sorter *sorter)
{
	struct run *run = sorter->winners[1];
	size_t leaf = sorter->runs->len + run->index;

	if (++run->next == run->end && !load_window(sorter, run))
		sorter->winners[leaf] = NULL;
	for (size_t node = leaf / 2; node > 0; node /= 2)
		play_match(sorter, node);
}
