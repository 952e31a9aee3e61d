/* SPDX-License-Identifier: MIT */
/* What a header, a JSON key or the name of a pattern's group stands for. */
#pragma once

#include "cli/read/import/import.h"

enum column {
	COLUMN_TIME, /* of an event, or the start of a call */
	COLUMN_END,
	COLUMN_DURATION,
	COLUMN_EVENT,
	COLUMN_FUNCTION,
	COLUMN_TID,
	COLUMN_PID,
	COLUMN_NAME,
	COLUMN_PTID,
	COLUMN_CPU,
	COLUMN_TO,
	COLUMN_COUNT,
	COLUMN_NONE = COLUMN_COUNT,
};

#define TIME_COLUMNS (COLUMN_DURATION + 1)
#define MAX_HEADING 256 /* bytes; longer text is data or a title */

struct heading {
	enum column column;
	int rank;        /* of two headings for one column, the lower rank wins */
	int64_t unit_ns; /* or 0 */
};

/* MAPPINGS are the "COLUMN=HEADER" values of --column, or NULL. A match has rank 0. */
struct heading heading_parse(const char *text, const char *const *mappings);
bool mappings_check(const char *const *mappings, GError **error);
/* The header of the first mapping that none of these HEADERS satisfies, or NULL. */
const char *mappings_find_unused(const char *const *mappings, const GPtrArray *headers);
const char *column_name(enum column column);

/* Only the letters and digits, in lower case: "Thread ID" and "thread_id" give "threadid". */
char *keyword_fold(const char *text);
