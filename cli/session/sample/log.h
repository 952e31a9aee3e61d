/* SPDX-License-Identifier: MIT */
/* The events of cli/ctf/sample-events.h on their way to disk, and the trace that holds them. */
#pragma once

#include "cli/ctf/sample-events.h"
#include "cli/session/sample/code.h"
#include "cli/util/error.h"

/* One event, in one block of memory. */
struct entry {
	GList link; /* for a GQueue; its data is the entry */
	uint64_t time_ns;
	enum sample_event_id kind;
	union sample_fields fields;
	uint64_t extra[]; /* what the fields point to */
};

/* These append to ENTRIES. FRAMES are innermost first. */
void entries_add(GQueue *entries, enum sample_event_id kind, uint64_t time_ns,
		 const union sample_fields *fields);
void entries_add_stack(GQueue *entries, enum sample_event_id kind, uint64_t time_ns,
		       const struct sample_sample_fields *fields, const GArray *frames);
/* For the files that have got an id since *COUNT of them were added. */
void entries_add_modules(GQueue *entries, const struct code_store *store, uint64_t time_ns,
			 guint *count);

struct log_settings {
	int64_t period_ns; /* or 0 if there are no samples, only stacks */
	bool has_kernel;
	uint64_t keep; /* bytes of the recent past to hold for log_save(); 0 for log_stream() */
};

struct log *log_create(const struct log_settings *settings);
void log_destroy(struct log *log);
/* Empties ENTRIES. */
void log_take(struct log *log, GQueue *entries);
/* Moves what it holds to the trace below RECORDING; always give the same one. */
bool log_stream(struct log *log, const char *recording, GError **error);
/* Writes what it holds as a new trace below RECORDING, and keeps it. */
bool log_save(const struct log *log, const char *recording, GError **error);
