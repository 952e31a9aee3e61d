/* SPDX-License-Identifier: MIT */
/* An event class as the reader keeps it: its fields, and the handlers that want its events. */
#pragma once

#include "cli/read/ctf/wire.h"
#include "cli/read/decoder/decoder.h"

#define FIELD_ABSENT (-1)

struct field {
	const char *name;
	enum wire_type type;
};

struct binding {
	bool (*handle)(void *state, const struct event *event);
	void *state;
	int positions[HANDLER_MAX_FIELDS];
};

struct event_class {
	const struct trace *trace;
	const char *name;
	struct field *fields; /* those of the context, then those of the payload */
	uint32_t field_count, context_count;
	int vtid, vpid, procname;
	GArray *bindings;
};

/* Finds the context's fields, once `fields` is filled. */
void event_class_find_context(struct event_class *class);
/* Adds the decoder's handler for this class, if it has one. */
void event_class_bind(struct event_class *class, const struct decoder *decoder, void *state);
/* RECORD has a slot for each field. */
void event_class_dispatch(const struct event_class *class, const struct wire_event *record);
