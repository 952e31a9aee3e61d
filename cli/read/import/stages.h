/* SPDX-License-Identifier: MIT */
/*
 * The stages that follow once a format (formats.h) has read the log, in their order. Each is false
 * if it set log->error.
 */
#pragma once

#include "cli/read/import/log.h"

/* Turns the entries and exits in log->events into whole calls in log->calls. */
bool pairing_run(struct call_log *log);

/* Finds each thread's parent, and gives a number to each tid or pid that is a word. */
bool identities_resolve(struct call_log *log);
/* The thread that a row of FROM means by this tid or name; NULL if the log has none. */
struct log_thread *identities_find(struct call_log *log, const struct log_thread *from,
				   struct word *word);

/* Gives the calls and messages to MODEL in order of time. */
bool feed_run(struct call_log *log, struct model *model);
