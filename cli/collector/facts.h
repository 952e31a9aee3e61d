/* SPDX-License-Identifier: MIT */
/*
 * Events that the collector keeps, because later ones make no sense without them: for a flight
 * recorder, whose rings overwrite them, and for `stacks --pid`.
 */
#pragma once

#include "cli/util/error.h"
#include "lib/format/message.h"

/* A fact is a message, to be freed with g_free(). */
struct message_header *fact_create(enum event_id id, const void *fields);
/* FIELDS point into the fact. */
enum event_id fact_read(const struct message_header *fact, union event_fields *fields);

/* Writes the facts, in order of time, as a trace in RECORDING/facts. */
bool facts_write(GPtrArray *facts, const char *recording, GError **error);
