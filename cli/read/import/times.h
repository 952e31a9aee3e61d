/* SPDX-License-Identifier: MIT */
/* Times as people write them, read in integer arithmetic so that every nanosecond stays exact. */
#pragma once

#include "cli/util/nanoseconds.h"

#include <stdbool.h>
#include <stdint.h>

enum time_form {
	TIME_INVALID,
	TIME_OUT_OF_RANGE,
	TIME_WITH_UNIT, /* "12us", or a date */
	TIME_INTEGER,
	TIME_DECIMAL,
};

struct time_value {
	enum time_form form;
	int64_t ns;
	char mark;    /* the decimal mark that this value proves its file to use, or 0 */
	char guessed; /* as in "1,234": a mark that may as well separate thousands, or 0 */
};

/*
 * A number, with or without a unit; an ISO 8601 date and time; or HH:MM:SS. A bare number counts
 * UNIT_NS. MARK is the file's decimal mark; with 0, a mark in doubt is taken as the decimal one.
 */
struct time_value time_parse(const char *text, int64_t unit_ns, char mark);

/* Nanoseconds in "ms", "µs", "seconds" and so on; 0 for anything else. */
int64_t time_unit(const char *name);
