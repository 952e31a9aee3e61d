/* SPDX-License-Identifier: MIT */
/*
 * The records that the parsing process sends to the reader. Both are the same program, so these
 * are plain structures. Each record is a multiple of 8 bytes long, and begins with its header.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Far above the largest event, which must fit in a sub-buffer. */
#define WIRE_MAX_RECORD (1u << 30)
/* Of a stored batch. None of ours comes near this. */
#define WIRE_MAX_STORED_WORDS (1u << 19)
/* Clock values and offsets stay below this, so that sums and differences cannot overflow. */
#define WIRE_MAX_CLOCK (INT64_C(1) << 62)

/* For tests, the reference: libbabeltrace2 parses all, and each call is told by itself. */
static inline bool reading_is_plain(void)
{
	return getenv("THREADLINE_TEST_PLAIN_READING");
}

enum wire_kind {
	WIRE_TRACE, /* all of these come before the first event */
	WIRE_CLASS, /* before the first event of that class; classes count from 0 */
	WIRE_EVENT,
	WIRE_STORED, /* just before the event that it belongs to */
	WIRE_LOSS,
	WIRE_WARNING,
	WIRE_DAMAGE, /* a warning which means that events are missing; it begins with a path */
	WIRE_ERROR,  /* the last record */
	WIRE_END,    /* the last record */
};

struct wire_header {
	uint32_t size;
	uint32_t kind;
};

/*
 * Followed by strings: the path, the host's name and its clock's UUID (or ""), a key and a value
 * for each entry of the environment, and the name of each event class.
 */
struct wire_trace {
	struct wire_header header;
	int64_t host_offset_ns;
	uint32_t entries, classes;
};

enum wire_type {
	WIRE_UNSIGNED = 'u',
	WIRE_SIGNED = 's',
	WIRE_REAL = 'r',
	/* The slot of each of these holds a span. */
	WIRE_STRING = 't', /* the length leaves out the final zero */
	WIRE_WORDS = 'U',
	WIRE_SIGNED_WORDS = 'S',
	WIRE_NESTED = 'v', /* a serialized GVariant of type "v" */
};

/* Followed by strings: the class's name, then for each field its type's letter and its name. */
struct wire_class {
	struct wire_header header;
	uint32_t trace;
	uint32_t context_fields, payload_fields;
	uint32_t unused;
};

/* One slot for each field of the context and then of the payload; then what the spans point to. */
struct wire_event {
	struct wire_header header;
	uint32_t class;
	int32_t cpu;
	uint64_t clock;
	uint64_t slots[];
};

/* A span is a length in bytes and an offset from the first slot, which is a multiple of 8. */
#define WIRE_SPAN(offset, length) ((uint64_t) (offset) << 32 | (uint32_t) (length))
#define WIRE_SPAN_OFFSET(slot) ((uint32_t) ((slot) >> 32))
#define WIRE_SPAN_LENGTH(slot) ((uint32_t) (slot))

/* The batch's header, and its first record as far as the depths. */
#define WIRE_HEAD_WORDS 10

/*
 * The next event has only the first WIRE_HEAD_WORDS of its batch. The whole is in a stream's file,
 * whose path follows, for the reader to fetch if it needs it.
 */
struct wire_stored {
	struct wire_header header;
	uint64_t device, inode, offset, words;
};

struct wire_loss {
	struct wire_header header;
	uint32_t trace;
	int32_t cpu;
	uint64_t from_clock, to_clock, count;
};
