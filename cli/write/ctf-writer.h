/* SPDX-License-Identifier: MIT */
/*
 * Writes one CTF 1.8 trace: declare event classes at any time, and append events to streams.
 * Fields are byte-aligned, in this machine's byte order. The first write error is kept, and
 * reported by ctf_writer_flush().
 */
#pragma once

#include "cli/ctf/schema.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* It counts nanoseconds. Traces of one host share the UUID, which for LTTng is the boot id. */
struct ctf_clock {
	const char *uuid;  /* or NULL */
	int64_t offset_ns; /* from the Unix epoch to the clock's zero */
};

struct ctf_event_header {
	uint32_t id;
	uint64_t timestamp;
} __attribute__((packed));

struct ctf_writer;
struct ctf_stream;

/* Creates DIRECTORY and its parents. CONTEXT, or NULL, lists fields that every event has. */
struct ctf_writer *ctf_writer_create(const char *directory, const struct ctf_clock *clock,
				     const struct ctf_field *context, GError **error);
/* Writes nothing: flush first. */
void ctf_writer_destroy(struct ctf_writer *writer);
typedef struct ctf_writer CtfWriter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CtfWriter, ctf_writer_destroy)

/* Entries of the environment, such as domain, hostname and tracer_name. */
void ctf_writer_env(struct ctf_writer *writer, const char *key, const char *value);
void ctf_writer_env_int(struct ctf_writer *writer, const char *key, int64_t value);

/* For a trace whose events belong to no CPU: its streams' `cpu` is then not called cpu_id. */
void ctf_writer_omit_cpu(struct ctf_writer *writer);

/* Returns the id of the new event class. FIELDS may be NULL. */
uint32_t ctf_writer_declare(struct ctf_writer *writer, const char *name,
			    const struct ctf_field *fields);

/* A new stream, in the file NAME. It belongs to the writer, and holds no descriptor. */
struct ctf_stream *ctf_writer_stream(struct ctf_writer *writer, const char *name, uint32_t cpu);

/*
 * VALUES has one entry for each field of the context, then one for each of the class. A clock value
 * before the stream's latest is moved up to it.
 */
void ctf_write(struct ctf_stream *stream, uint32_t class_id, uint64_t clock,
	       const union ctf_value *values);
/* The same for the busiest events: the caller puts SIZE bytes of fields at the place returned. */
char *ctf_write_raw(struct ctf_stream *stream, uint32_t class_id, uint64_t clock, size_t size);
/* That of its latest event, or 0. */
uint64_t ctf_stream_clock(const struct ctf_stream *stream);
/* The fields of the context as they are laid out, for copying there. */
GBytes *ctf_writer_lay_out_context(const struct ctf_writer *writer, const union ctf_value *values);
/* Events were lost between the stream's latest event and CLOCK. */
void ctf_write_loss(struct ctf_stream *stream, uint64_t clock, uint64_t count);

/* Until the next flush, a second thread does the writing to disk. */
void ctf_writer_use_thread(struct ctf_writer *writer);
/* Puts the metadata and every event so far on disk. Writing may go on afterwards. */
bool ctf_writer_flush(struct ctf_writer *writer, GError **error);
bool ctf_writer_failed(const struct ctf_writer *writer);
