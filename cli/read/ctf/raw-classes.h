/* SPDX-License-Identifier: MIT */
/*
 * The layout of a trace's events, for raw.c. It is recognised by the very phrases that LTTng-UST
 * writes on a 64-bit little-endian machine that packs its fields. That is no parse of TSDL: one
 * other phrase, and the trace or the event class is left to libbabeltrace2.
 */
#pragma once

#include "cli/read/ctf/wire.h"

#include <glib.h>
#include <stdbool.h>

enum raw_shape {
	RAW_INTEGER,
	RAW_STRING,
	RAW_TEXT,     /* `length` characters, padded with zeros */
	RAW_SEQUENCE, /* of as many integers as the field before it says */
};

struct raw_field {
	char name[64];
	enum raw_shape shape;
	enum wire_type type;
	unsigned int size, length; /* the size of one integer, in bytes */
	bool is_time;              /* the `time` of a threadline:* event */
	bool is_batch;             /* the `words` of threadline:calls */
};

struct raw_class {
	char name[256];
	GArray *fields; /* of struct raw_field: those of the context, then those of the payload */
	uint32_t context_fields;
	bool sent;
	uint32_t wire_id; /* once it was sent */
};

struct raw_classes;

/* NULL unless the trace in DIRECTORY has such a layout, and holds batches and no direct calls. */
struct raw_classes *raw_classes_read(const char *directory);
struct raw_classes *raw_classes_ref(struct raw_classes *classes);
void raw_classes_unref(struct raw_classes *classes);

/* Whether raw_classes_find() has every event class that the metadata declares. */
bool raw_classes_knows_all(const struct raw_classes *classes);
/* False if the stream class is not known. *LARGE tells which of LTTng's event headers it has. */
bool raw_classes_header(const struct raw_classes *classes, uint32_t stream, bool *large);
/* NULL if it is not declared, or has a field of another kind. */
struct raw_class *raw_classes_find(const struct raw_classes *classes, uint32_t stream, uint32_t id);
