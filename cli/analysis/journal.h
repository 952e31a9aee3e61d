/* SPDX-License-Identifier: MIT */
/*
 * Each thread's events in order of their beginning, every call with its end. A trace gives the
 * end last and mixes the threads, so what outgrows a fixed amount of memory waits in a file.
 */
#pragma once

#include "cli/model/model.h"

enum journal_record_kind {
	RECORD_CALL,
	RECORD_GAP,
	RECORD_POINT,
	/* journal_next() returns none of these. */
	RECORD_SWITCH,
	RECORD_VALUES, /* of the next call: `id` bytes at the offset `end_ns` */
	RECORD_VOID,
};

struct journal_record {
	int64_t start_ns;
	int64_t end_ns;      /* for a point, the journal's own */
	uint32_t id;         /* of a call's function */
	uint32_t depth : 24; /* how many calls it lies within */
	uint32_t kind : 3;
	uint32_t how : 2; /* enum call_end; CALL_OPEN for a wait that was never seen to end */
	uint32_t inherited : 1;
};

/* Whether both ends of a call were seen, so that its duration is known. */
static inline bool record_is_whole(const struct journal_record *call)
{
	return !call->inherited && (call->how == CALL_RETURNED || call->how == CALL_UNWOUND);
}

struct journal_cursor {
	struct journal_record record;
	uint32_t stack;     /* its number */
	struct point point; /* for a RECORD_POINT: a mark, a wait or a message */
	GBytes *values;     /* for a RECORD_CALL, as in struct frame */

	const struct thread *thread;

	struct journal *journal; /* the rest is its own */
	GArray *buffer;
	guint position, buffer_size;
	uint64_t next;
	GByteArray *window; /* a piece of the file that has the values */
	uint64_t window_offset;
};

/* At most MEMORY bytes of records stay in memory. */
struct journal *journal_create(size_t memory, bool with_points);
void journal_destroy(struct journal *journal);
typedef struct journal Journal;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_destroy)

struct sink *journal_sink(struct journal *journal);
/* False if the temporary file has failed; ask after the pass, and after the reading. */
bool journal_check(struct journal *journal, GError **error);

/* SHARE is how many cursors will be open at once. */
struct journal_cursor *journal_open(struct journal *journal, const struct thread *thread,
				    guint share);
bool journal_next(struct journal_cursor *cursor);
void journal_close(struct journal_cursor *cursor);
