/* SPDX-License-Identifier: MIT */
/* Times as people write them, read in integer arithmetic so that every nanosecond stays exact. */
#pragma once

#include "cli/read/text/dates.h"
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
	bool rounded;     /* it had digits below a nanosecond */
	char mark;        /* the decimal mark that this value proves its file to use, or 0 */
	char guessed;     /* as in "1,234": a mark that may as well separate thousands, or 0 */
	struct date date; /* `ns` is in the first of its orders */
};

/*
 * A number, with or without a unit; a date and time; or HH:MM:SS. A bare number counts
 * UNIT_NS. MARK is the file's decimal mark; with 0, a mark in doubt is taken as the decimal one.
 */
struct time_value time_parse(const char *text, int64_t unit_ns, char mark);

/* Makes a date's value that in ORDER, which must be one of its orders. */
void time_set_order(struct time_value *value, enum date_order order);

/* Nanoseconds in "ms", "µs", "seconds" and so on; 0 for anything else. */
int64_t time_unit(const char *name);
