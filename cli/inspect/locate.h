/* SPDX-License-Identifier: MIT */
/* Walks a packet's bytes beside libbabeltrace2's events, to find where each field lies. */
#pragma once

#include "cli/inspect/dialect.h"

#include <babeltrace2/babeltrace.h>

struct located {
	const char *scope;  /* "header", "context", "payload" or "batch" */
	char *name;         /* such as "vtid", "words[3]" or "source.port" */
	uint64_t bit, bits; /* in the file */
	GVariant *value;    /* x, t, d or s; for a record of a batch, a{sv} */
	bool hexadecimal;
};

GArray *located_list_create(void);
/* Sinks VALUE. */
void located_add(GArray *list, const char *scope, const char *name, uint64_t bit, uint64_t bits,
		 GVariant *value, bool hexadecimal);

struct locator {
	const struct dialect *dialect;
	const uint8_t *file;
	uint64_t packet;   /* its offset in bytes, from which alignment counts */
	uint64_t bit, end; /* in the file: the place reached, and the end of the packet's content */
	GArray *fields;    /* of struct located, to be appended to; or NULL */

	/* The locator's own. */
	enum event_header header;
	uint64_t stream, event, last_integer;
	const char *scope;
	GString *name;
	GHashTable *text_lengths; /* by field class, within one packet */
};

void locator_init(struct locator *locator, const struct dialect *dialect, const uint8_t *file);
void locator_deinit(struct locator *locator);
void locator_begin_packet(struct locator *locator, uint64_t offset, uint64_t content_bits,
			  uint64_t stream);
/*
 * Passes over the event of MESSAGE, which begins at *START bits. False if the bytes there are not
 * its values: then `bit` and `name` say where they part.
 */
bool locate_event(struct locator *locator, const bt_message *message, uint64_t *start);
