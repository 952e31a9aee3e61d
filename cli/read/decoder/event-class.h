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

struct event_class {
	const struct trace *trace;
	const char *name;
	struct field *fields; /* those of the context, then those of the payload */
	uint32_t field_count, context_count;
	int vtid, vpid, procname;
	GArray *bindings; /* one for each decoder that wants its events */
};

/* The position of a field among the first LIMIT, or FIELD_ABSENT. The payload hides the context. */
static inline int event_class_find(const struct event_class *class, const char *name,
				   uint32_t limit)
{
	for (uint32_t position = limit; position-- > 0;)
		if (strcmp(class->fields[position].name, name) == 0)
			return position;
	return FIELD_ABSENT;
}

/* Call it once `fields` is filled. The class then owns that array. */
void event_class_init(struct event_class *class);
void event_class_deinit(struct event_class *class);
/* Adds the decoder's handler for this class, if it has one. */
void event_class_bind(struct event_class *class, const struct decoder *decoder, void *state);
/* RECORD has a slot for each field. */
void event_class_dispatch(const struct event_class *class, const struct wire_event *record);
