/* SPDX-License-Identifier: MIT */
/* LTTng's context fields, by the names that `lttng add-context` gives them. */
#pragma once

#include <stdbool.h>

/* An enum lttng_event_context_type, or -1 if the domain has no such context. */
int context_type(const char *name, bool kernel);
