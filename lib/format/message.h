/* SPDX-License-Identifier: MIT */
/*
 * An event as a message in the spool: a header, then the fields in the order of the event's schema.
 * A number is one 64-bit word. A text or a list is a word with its size in bytes, and then those
 * bytes, padded to whole words.
 */
#pragma once

#include "lib/format/events.h"

#include <stdbool.h>

struct message_header {
	uint32_t size; /* with this header; a multiple of 8 */
	uint32_t event;
	uint64_t time;
};

/* Bytes in a ring. For plain memory, MASK is SIZE_MAX. */
struct ring {
	uint8_t *bytes;
	size_t mask; /* one less than its size, which is a power of two */
};

/* Both take a position that may have wrapped any number of times. */
void ring_write(struct ring ring, size_t position, const void *from, size_t size);
void ring_read(struct ring ring, size_t position, void *to, size_t size);

/* FIELDS is the structure of the event's class. */
size_t message_size(enum event_id id, const void *fields);
void message_write(struct ring ring, size_t position, enum event_id id, const void *fields);

/*
 * MESSAGE is aligned, may hold anything, and does not change meanwhile. False if it is not one
 * whole message of SIZE bytes. The texts and lists in FIELDS point into it.
 */
bool message_parse(const void *message, size_t size, enum event_id *id, union event_fields *fields);
