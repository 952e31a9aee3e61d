/* SPDX-License-Identifier: MIT */
/* Between journal.c, which makes the records, and journal-store.c, which keeps them. */
#pragma once

#include "cli/analysis/journal.h"

struct thread_log {
	GArray *chunks;
	uint64_t spilled; /* how many records are in those */
	GArray *recent;   /* the records after them, or NULL */
	GArray *notices;  /* of its latest wait, or NULL */
	uint32_t stack;   /* the number of the stack that its last record was on */
};

/* Followed by the serialized fields of a mark. The pointers in it are to the model's objects. */
struct stored_point {
	struct point point;
	size_t fields_size;
};

/* A temporary file, made when it is first needed. */
struct journal_file {
	int fd;
	uint64_t size;
};

struct journal {
	struct sink sink;
	struct sink_ops ops;
	GArray *logs;    /* by thread id */
	GPtrArray *open; /* by stack id: arrays of struct place, outermost first */
	size_t memory, in_memory;
	struct journal_file records, points;
	GByteArray *recent_points; /* and calls' values; they follow those in the file */
	GError *error;
};

static inline struct thread_log *log_of(const struct journal *journal, uint32_t thread_id)
{
	return &g_array_index(journal->logs, struct thread_log, thread_id);
}

/* Returns its index among the thread's records. */
uint64_t journal_append(struct journal *journal, const struct thread *thread,
			const struct journal_record *record);
void journal_rewrite(struct journal *journal, const struct thread_log *log, uint64_t index,
		     struct journal_record *record);
