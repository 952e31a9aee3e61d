/* SPDX-License-Identifier: MIT */
/*
 * Reads the field at a position in an event's record, checking its type and its bounds. POSITION
 * may be FIELD_ABSENT.
 */
#pragma once

#include "cli/read/decoder/event-class.h"

static inline bool has_type(const struct event *event, int position, enum wire_type type)
{
	return position != FIELD_ABSENT && event->class->fields[position].type == type;
}

static inline int64_t integer_at(const struct event *event, int position, int64_t otherwise)
{
	if (has_type(event, position, WIRE_UNSIGNED) || has_type(event, position, WIRE_SIGNED))
		return event->slots[position];
	return otherwise;
}

/* NULL unless the span and EXTRA bytes after it lie within the event. */
static inline const void *span_at(const struct event *event, int position, size_t extra,
				  size_t *length)
{
	size_t offset = WIRE_SPAN_OFFSET(event->slots[position]);

	*length = WIRE_SPAN_LENGTH(event->slots[position]);
	if (offset % sizeof(uint64_t) == 0 && offset + *length + extra <= event->size)
		return (const char *) event->slots + offset;
	*length = 0;
	return NULL;
}

static inline const char *string_at(const struct event *event, int position, const char *otherwise)
{
	if (!has_type(event, position, WIRE_STRING))
		return otherwise;

	size_t length;
	const char *text = span_at(event, position, 1, &length);

	return text && text[length] == '\0' ? text : otherwise;
}

static inline const uint64_t *words_at(const struct event *event, int position, size_t *count)
{
	const uint64_t *words = NULL;

	*count = 0;
	if (has_type(event, position, WIRE_WORDS) || has_type(event, position, WIRE_SIGNED_WORDS))
		words = span_at(event, position, 0, count);
	*count /= sizeof(*words);
	return words;
}
