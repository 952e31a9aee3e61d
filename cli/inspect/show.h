/* SPDX-License-Identifier: MIT */
/* What `inspect` prints, as text (show-text.c) or as JSON (show-json.c). */
#pragma once

#include "cli/inspect/verify.h"
#include "cli/render/json.h"
#include "cli/render/terminal.h"

struct show {
	struct terminal terminal;
	struct json json;
	bool every_packet;                  /* else text leaves out the middle of a long stream */
	const struct survey_stream *stream; /* whose packet is being listed */
	uint64_t events;
};

struct show_ops {
	void (*survey)(struct show *show, const struct survey *survey);
	void (*begin_packet)(struct show *show, guint index);
	void (*event)(void *show, const struct located_event *event);
	void (*end_packet)(struct show *show, guint index);
};

extern const struct show_ops show_as_text, show_as_json;

/* The bytes that hold any bit of a field. */
static inline uint64_t located_size(const struct located *field)
{
	return (field->bit + field->bits + 7) / 8 - field->bit / 8;
}

static inline bool trace_is_selected(const struct survey_trace *trace)
{
	for (guint i = 0; i < trace->streams->len; i++)
		if (((const struct survey_stream *) trace->streams->pdata[i])->selected)
			return true;
	return false;
}
