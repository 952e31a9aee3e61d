/* SPDX-License-Identifier: MIT */
/* Rows of named columns, as CSV, JSON Lines and patterns all give them, turned into records. */
#pragma once

#include "cli/read/import/columns.h"
#include "cli/read/import/date-order.h"
#include "cli/read/import/log.h"

/*
 * How a file writes its numbers, as far as its rows have shown. A late row can change what earlier
 * ones meant: a time of "2" is nanoseconds until "1.5" shows that the file counts seconds.
 */
struct habits {
	bool decimals;       /* some time with no unit has decimals */
	char mark;           /* the decimal mark, or 0 if not known */
	uint8_t date_orders; /* a bit for each order in which all dates so far are valid */
	bool changed;        /* earlier rows were misread, so the file must be read again */
};

struct row {
	uint32_t line;
	unsigned int present;          /* a bit for each column that the row has, even if empty */
	char *cells[COLUMN_COUNT];     /* NULL if absent; rows_add() trims them in place */
	bool trimmed;                  /* the cells have no space around them already */
	int64_t unit_ns[TIME_COLUMNS]; /* from the headings, or 0 */
};

#define ROWS_KNOWN_KEYWORDS 8

struct rows {
	struct call_log *log;
	struct habits *habits;
	bool has_semicolons; /* between its cells */

	/* What the rows so far had or lacked, for the notes at the end. */
	bool used_default, used_neighbour, used_function, used_name, used_no_tid, used_tid;
	struct log_record guess; /* the first row with a number such as 1,234 */
	struct excerpt guess_text;
	char guess_mark;
	struct date_evidence dates;
	struct {
		char text[16];
		int kind;
	} keywords[ROWS_KNOWN_KEYWORDS];
	unsigned int keyword_count;
};

/*
 * Reads a log whose format has columns. PARSE gives each row of the source to rows_add(). It is
 * called again from the first line if a late row changes what the earlier ones meant.
 */
bool rows_read(struct call_log *log, bool (*parse)(struct rows *rows));
/* If this is false, the parser must stop and be false too. */
bool rows_add(struct rows *rows, struct row *row);
