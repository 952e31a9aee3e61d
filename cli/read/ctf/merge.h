/* SPDX-License-Identifier: MIT */
/* The work of the parsing process: every stream of every trace, merged in order of time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* TRACES is as in struct found. Everything goes out through send.h. */
bool merge_traces(const GPtrArray *traces, GError **error);
