/* SPDX-License-Identifier: MIT */
/* Splits the lines of a CSV file into cells, without the space around them. */
#pragma once

#include "cli/read/text/source.h"

#include <csv.h>

#define CSV_MAX_CELLS 16384 /* as many as a spreadsheet has; any further ones are left out */

struct cells {
	char separator; /* the caller sets it */
	guint count;

	char *base;    /* the line, or `text` if the row has quotes */
	guint *starts; /* of the cells, as offsets from `base` */
	struct csv_parser parser;
	GString *text; /* the cells that libcsv gave, each with its NUL */
	bool complete; /* libcsv has seen the end of the row */
};

void cells_init(struct cells *cells);
void cells_deinit(struct cells *cells);

/* Splits LINE without changing it. Stray quotes are text. False if a quote is left open. */
bool cells_split_line(struct cells *cells, const char *line, size_t length);
/* Reads on from SOURCE while a quoted cell holds line ends. False if the quotes do not match. */
bool cells_split_row(struct cells *cells, char *line, size_t length, struct source *source);

/* NULL if the row has no such cell. */
static inline char *cell_at(const struct cells *cells, guint index)
{
	return index < cells->count ? cells->base + cells->starts[index] : NULL;
}
