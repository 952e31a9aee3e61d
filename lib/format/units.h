/* SPDX-License-Identifier: MIT */
/* Numbers with units, read the same way in options and in THREADLINE_* variables. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each is false for malformed text or a result above INT64_MAX. None depends on the locale. */
bool units_parse_duration(const char *text, uint64_t *ns);
bool units_parse_size(const char *text, uint64_t *bytes);
bool units_parse_count(const char *text, uint64_t *count);
