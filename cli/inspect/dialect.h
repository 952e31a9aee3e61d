/* SPDX-License-Identifier: MIT */
/*
 * What libbabeltrace2 does not tell about a trace's bytes: the packet header and context, the kind
 * of event header, alignment, and the lengths of character arrays. These are recognised by the
 * phrases that LTTng and Threadline write in their metadata. That is no parse of TSDL, so nothing
 * here is trusted: every place worked out from it is checked against libbabeltrace2's value.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum event_header {
	HEADER_UNKNOWN,
	HEADER_COMPACT, /* LTTng: a 5-bit id and 27 bits of time, or the extended form */
	HEADER_LARGE,   /* LTTng: a 16-bit id and 32 bits of time, or the extended form */
	HEADER_PLAIN,   /* Threadline: a 32-bit id and 64 bits of time */
};

#define TEXT_TERMINATED (-1)
#define TEXT_COUNTED (-2) /* by the integer before it */
#define NO_EVENT UINT64_MAX

/* A field of the packet header or context. */
struct slot {
	char *name;
	bool in_context;
	unsigned int offset, size; /* in bytes */
};

struct dialect {
	char *problem; /* why the layout is not understood, or NULL */
	bool big_endian;
	unsigned int max_alignment; /* in bytes: 1 on x86, where LTTng packs its fields */
	GArray *slots;
	unsigned int prefix_size;
	GHashTable *phrases;
};

void dialect_init(struct dialect *dialect, const char *metadata);
void dialect_deinit(struct dialect *dialect);

/* NULL if the packets have no such field. */
const struct slot *dialect_slot(const struct dialect *dialect, const char *name);
enum event_header dialect_header(const struct dialect *dialect, uint64_t stream);
/* A number of characters or TEXT_*. EVENT is NO_EVENT for a field of the stream's context. */
int64_t dialect_text_length(const struct dialect *dialect, uint64_t stream, uint64_t event,
			    const char *field);

/* BITS bits, at most 64, from this bit of DATA on. */
uint64_t read_bits(const uint8_t *data, uint64_t bit, unsigned int bits, bool big_endian);
