/* SPDX-License-Identifier: MIT */
/* The threadline:* events, which lib/format/events.h defines, in the terms of schema.h. */
#pragma once

#include "cli/ctf/schema.h"

/* Its ids are those of enum event_id, and its structures those of union event_fields. */
extern const struct ctf_schema threadline_schema;
