/* SPDX-License-Identifier: MIT */
/* The inside of a packed batch, as located fields. */
#pragma once

#include "cli/inspect/locate.h"

/* FIELDS are those of the event NAME. If it holds a batch, its header and records are appended. */
void batch_fields_append(GArray *fields, const char *name);
/* Whether this is one of the words that the batch's fields show again. */
bool batch_fields_cover(const GArray *fields, const struct located *field);
