/* SPDX-License-Identifier: MIT */
/* Writes and parses the messages of the spool, by the events' schema. */
#include "lib/format/message.h"

#include <string.h>

#define WORD sizeof(uint64_t)

/* A field's bytes. A number has no `at`, and is in `size`. */
struct value {
	const void *at;
	uint64_t size;
};

static size_t padded(size_t size)
{
	return (size + WORD - 1) & -WORD;
}

/* How much of SIZE fits between POSITION and the end of the ring. */
static size_t before_wrap(struct ring ring, size_t position, size_t size)
{
	size_t last = ring.mask - (position & ring.mask);

	return size <= last ? size : last + 1;
}

void ring_write(struct ring ring, size_t position, const void *from, size_t size)
{
	size_t first = before_wrap(ring, position, size);

	memcpy(ring.bytes + (position & ring.mask), from, first);
	memcpy(ring.bytes, (const uint8_t *) from + first, size - first);
}

void ring_read(struct ring ring, size_t position, void *to, size_t size)
{
	size_t first = before_wrap(ring, position, size);

	memcpy(to, ring.bytes + (position & ring.mask), first);
	memcpy((uint8_t *) to + first, ring.bytes, size - first);
}

static struct value value_of(const struct field_schema *field, const void *fields)
{
	const void *member = (const char *) fields + field->offset;
	const char *const *text = member;
	const struct words *words = member;
	const struct ids *ids = member;

	switch (field->kind) {
	case FIELD_ID:
	case FIELD_S32:
	case FIELD_U32:
		return (struct value){ NULL, *(const uint32_t *) member };
	case FIELD_STRING:
		return (struct value){ *text, strlen(*text) + 1 };
	case FIELD_NAME:
		return (struct value){ *text, THREAD_NAME_SIZE };
	case FIELD_WORDS:
		return (struct value){ words->at, words->count * sizeof(*words->at) };
	case FIELD_IDS:
		return (struct value){ ids->at, ids->count * sizeof(*ids->at) };
	default:
		return (struct value){ NULL, *(const uint64_t *) member };
	}
}

/* The time is in the header. It is the last field of every schema. */
#define for_each_field(field, id)                                                           \
	for (const struct field_schema *(field) = event_schema(id).fields; (field)[1].name; \
	     (field)++)

size_t message_size(enum event_id id, const void *fields)
{
	size_t size = sizeof(struct message_header);

	for_each_field(field, id)
	{
		struct value value = value_of(field, fields);

		size += WORD + (value.at ? padded(value.size) : 0);
	}
	return size;
}

void message_write(struct ring ring, size_t position, enum event_id id, const void *fields)
{
	struct message_header header = { sizeof(header), id, *(const uint64_t *) fields };

	for_each_field(field, id)
	{
		struct value value = value_of(field, fields);

		ring_write(ring, position + header.size, &value.size, WORD);
		header.size += WORD;
		if (!value.at)
			continue;
		ring_write(ring, position + header.size, value.at, value.size);
		header.size += (uint32_t) padded(value.size);
	}
	ring_write(ring, position, &header, sizeof(header));
}

static bool is_number(enum field_kind kind)
{
	return kind != FIELD_STRING && kind != FIELD_NAME && kind != FIELD_WORDS &&
	       kind != FIELD_IDS;
}

static bool store(const struct field_schema *field, struct value value, void *fields)
{
	void *member = (char *) fields + field->offset;
	const char *text = value.at;

	switch (field->kind) {
	case FIELD_ID:
	case FIELD_S32:
	case FIELD_U32:
		*(uint32_t *) member = (uint32_t) value.size;
		return value.size <= (field->kind == FIELD_ID ? INT32_MAX : UINT32_MAX);
	case FIELD_STRING:
	case FIELD_NAME:
		*(const char **) member = text;
		return value.size > 0 && text[value.size - 1] == '\0' &&
		       (field->kind == FIELD_STRING || value.size == THREAD_NAME_SIZE);
	case FIELD_WORDS:
		*(struct words *) member =
			(struct words){ value.at, (uint32_t) (value.size / WORD) };
		return value.size % WORD == 0;
	case FIELD_IDS:
		*(struct ids *) member =
			(struct ids){ value.at, (uint32_t) (value.size / sizeof(int32_t)) };
		return value.size % sizeof(int32_t) == 0;
	default:
		*(uint64_t *) member = value.size;
		return true;
	}
}

bool message_parse(const void *message, size_t size, enum event_id *id, union event_fields *fields)
{
	const struct message_header *header = message;

	if (size < sizeof(*header) || size % WORD || header->size != size ||
	    header->event >= EVENT_COUNT)
		return false;
	*id = header->event;
	fields->time = header->time;

	const uint64_t *at = (const uint64_t *) (header + 1);
	const uint64_t *end = (const uint64_t *) message + size / WORD;

	for_each_field(field, *id)
	{
		if (at == end)
			return false;

		struct value value = { .size = *at++ };

		if (!is_number(field->kind)) {
			if (value.size > (size_t) (end - at) * WORD)
				return false;
			value.at = at;
			at += padded(value.size) / WORD;
		}
		if (!store(field, value, fields))
			return false;
	}
	return at == end;
}
