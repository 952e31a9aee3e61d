/* SPDX-License-Identifier: MIT */
/* The tracepoints of the threadline provider, by the ids of their events. */
#pragma once

#include "lib/format/events.h"

#include <stdbool.h>

bool tp_enabled(enum event_id id);
/* FIELDS is the structure of the event's class. */
void tp_emit(enum event_id id, const void *fields);
