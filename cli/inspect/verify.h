/* SPDX-License-Identifier: MIT */
/* Reads packets with libbabeltrace2, under isolate(), and finds each event in the file. */
#pragma once

#include "cli/inspect/survey.h"

struct located_event {
	const char *name;
	uint64_t offset, size; /* in bytes */
	uint64_t clock;
	int64_t time_ns; /* since the clock's origin, or TIME_UNKNOWN */
	const GArray *fields;
};

struct event_listener {
	void (*event)(void *data, const struct located_event *event);
	void *data;
};

/* Makes it the trace's problem if libbabeltrace2 refuses its metadata. */
bool verify_metadata(struct survey_trace *trace, GError **error);

/*
 * Counts the events of the packets from FIRST up to LIMIT, or of the whole file if its layout is
 * not understood. What cannot be read or found is added to the stream's problems; only a failure
 * of the temporary directory is an error. LISTENER may be NULL.
 */
bool verify_packets(struct survey_stream *stream, guint first, guint limit,
		    const struct event_listener *listener, GError **error);
