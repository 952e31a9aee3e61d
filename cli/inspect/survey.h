/* SPDX-License-Identifier: MIT */
/* The stream files of the traces below a directory, their packets, and what those hold. */
#pragma once

#include "cli/inspect/locate.h"

#define UNKNOWN_COUNT UINT64_MAX

struct survey_packet {
	uint64_t offset, size, content_bits;
	uint64_t stream_id, begin_clock, end_clock;
	uint64_t discarded; /* since the packet before */

	/* From reading it. */
	int64_t begin_ns, end_ns; /* since the clock's origin, or TIME_UNKNOWN */
	uint64_t events;
	bool verified; /* every field of it was found */
};

struct survey_class {
	char *name;
	uint64_t stream_id, id, count;
	uint64_t bytes; /* or UNKNOWN_COUNT */
};

struct survey_trace {
	char *name; /* its directory, from the one that was given */
	char *metadata;
	char *metadata_fault; /* from metadata_fault() */
	struct dialect dialect;
	bool unreadable; /* its metadata is damaged */
	GPtrArray *streams;
	GHashTable *classes;
};

struct survey_stream {
	struct survey_trace *trace;
	unsigned int number; /* from 0, over all traces */
	char *path;
	const char *name; /* the end of that, from the directory that was given */
	bool selected;

	/* From survey_open(). */
	GMappedFile *file;
	uint64_t size;
	GArray *packets;
	GPtrArray *problems; /* of text */

	/* From reading it. */
	uint64_t events, cpu; /* the latter may be UNKNOWN_COUNT */
};

struct survey {
	GPtrArray *traces, *streams;
	GPtrArray *warnings; /* of text, about missing files */
};

struct survey *survey_create(const char *directory, GError **error);
void survey_destroy(struct survey *survey);
typedef struct survey Survey;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_destroy)

/* Maps the file and finds its packets from their headers. */
bool survey_open(struct survey_stream *stream, GError **error);
void survey_close(struct survey_stream *stream);
const uint8_t *survey_bytes(const struct survey_stream *stream);
void survey_add_problem(struct survey_stream *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The fields of the packet's header and context. */
GArray *survey_packet_fields(const struct survey_stream *stream,
			     const struct survey_packet *packet);
/* Of struct survey_class, the largest first. */
GPtrArray *survey_sorted_classes(const struct survey_trace *trace);

static inline struct survey_packet *survey_packet(const struct survey_stream *stream, guint index)
{
	return &g_array_index(stream->packets, struct survey_packet, index);
}
