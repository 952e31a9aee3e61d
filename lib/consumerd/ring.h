/* SPDX-License-Identifier: MIT */
/* Reads a ring buffer of lttng-ust through the description at its start, as lttng-crash does. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring {
	const uint8_t *memory;
	size_t size;
	const struct ring_description *description;
	bool overwrites;
	/* Positions count bytes since the ring began, and wrap. */
	unsigned long consumed, produced, subbuffer_size;
};

struct subbuffer {
	const uint8_t *data;
	size_t whole;  /* this many bytes from the start are all committed */
	bool finished; /* the consumer daemon can read it */
	bool stranded; /* there are committed events beyond an uncommitted one */
};

/* The daemon has libraries whose names these must not take. */
#pragma GCC visibility push(hidden)
/* False if the mapping is not a ring of a layout that we know. */
bool ring_init(struct ring *ring, const void *memory, size_t size);
/* The sub-buffer that starts at POSITION. False if the ring is damaged. */
bool ring_subbuffer(const struct ring *ring, unsigned long position, struct subbuffer *subbuffer);
#pragma GCC visibility pop
