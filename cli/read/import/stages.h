/* SPDX-License-Identifier: MIT */
/*
 * The stages of an import: one parser, then pairing, identities and the feed. Each is false if it
 * set log->error, or if its source or the habits of its rows give another reason to stop.
 */
#pragma once

#include "cli/read/import/rows.h"

/* SEPARATOR is 0 to find it from the header. */
bool csv_read(struct rows *rows, char separator);
bool jsonl_read(struct rows *rows);
bool pattern_read(struct rows *rows);
bool chrome_read(struct call_log *log);
bool ftrace_read(struct call_log *log);

/* Turns log->events into calls. */
bool pairing_run(struct call_log *log);

/* Finds each thread's parent, and gives a number to each tid or pid that is a word. */
bool identities_resolve(struct call_log *log);
/* The thread that a row of FROM means by this tid or name; NULL if the log has none. */
struct log_thread *identities_find(struct call_log *log, const struct log_thread *from,
				   struct word *word);

bool feed_run(struct call_log *log, struct model *model);
