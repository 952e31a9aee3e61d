/* SPDX-License-Identifier: MIT */
/* The threadline:symbols events of a recording. Many processes send the same ones. */
#pragma once

#include "lib/format/events.h"

#include <glib.h>

struct carried {
	GHashTable *known;
	GQueue parts; /* oldest first */
	size_t size;
};

void carried_init(struct carried *carried);
void carried_deinit(struct carried *carried);
/* False if the recording has that part already. */
bool carried_add(struct carried *carried, const struct symbols_fields *fields);
void carried_describe(const struct carried *carried, GPtrArray *facts);
