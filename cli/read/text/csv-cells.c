/* SPDX-License-Identifier: MIT */
/* Feeds lines to libcsv, and collects the cells of one row. */
#include "cli/read/text/csv-cells.h"

#include <string.h>

void cells_init(struct cells *cells)
{
	*cells =
		(struct cells){ .starts = g_new(guint, CSV_MAX_CELLS), .text = g_string_new(NULL) };
	csv_init(&cells->parser, 0);
	/* libcsv grows its buffer in steps of this size; its own 128 bytes make long cells slow. */
	csv_set_blk_size(&cells->parser, 1 << 16);
}

void cells_deinit(struct cells *cells)
{
	csv_free(&cells->parser);
	g_string_free(cells->text, TRUE);
	g_free(cells->starts);
}

/* Ends the cell between these offsets with a NUL, and says where it starts. */
static inline guint trim(char *base, guint start, guint end)
{
	while (start < end && g_ascii_isspace(base[start]))
		start++;
	while (end > start && g_ascii_isspace(base[end - 1]))
		end--;
	base[end] = '\0';
	return start;
}

static void on_cell(void *cell, size_t length, void *data)
{
	struct cells *cells = data;

	if (cells->count == CSV_MAX_CELLS)
		return;

	guint start = cells->text->len;

	cells->base = g_string_append_len(cells->text, cell, length + 1)->str;
	cells->starts[cells->count++] = trim(cells->base, start, start + length);
}

static void on_row(int terminator G_GNUC_UNUSED, void *data)
{
	((struct cells *) data)->complete = true;
}

static void begin(struct cells *cells, unsigned char options)
{
	/* Makes libcsv forget a row that was left unfinished, which it refuses to do if strict. */
	csv_set_opts(&cells->parser, 0);
	csv_fini(&cells->parser, NULL, NULL, NULL);
	csv_set_opts(&cells->parser, options | CSV_APPEND_NULL | CSV_REPALL_NL);
	csv_set_delim(&cells->parser, cells->separator);
	g_string_truncate(cells->text, 0);
	cells->count = 0;
	cells->complete = false;
}

/* False for a stray quote. */
static bool feed(struct cells *cells, const char *line, size_t length)
{
	return csv_parse(&cells->parser, line, length, on_cell, on_row, cells) == length &&
	       csv_parse(&cells->parser, "\n", 1, on_cell, on_row, cells) == 1;
}

bool cells_split_line(struct cells *cells, const char *line, size_t length)
{
	begin(cells, 0);
	return feed(cells, line, length) && cells->complete;
}

/* A line with no quote needs no parser, and libcsv would make the whole import a third slower. */
static void cut_at_separators(struct cells *cells, char *line, const char *line_end)
{
	cells->base = line;
	cells->count = 0;
	for (char *cell = line, *end; cell <= line_end && cells->count < CSV_MAX_CELLS;
	     cell = end + 1) {
		end = strchrnul(cell, cells->separator);
		cells->starts[cells->count++] = trim(line, cell - line, end - line);
	}
}

bool cells_split_row(struct cells *cells, char *line, size_t length, struct source *source)
{
	size_t total = length;

	if (!memchr(line, '"', length)) {
		cut_at_separators(cells, line, line + length);
		return true;
	}
	/*
	 * Only a row whose quotes are all in order may go on over several lines. One with a stray
	 * quote, as in operator""_km, is split again with the quote as text, and ends with its
	 * line.
	 */
	begin(cells, CSV_STRICT);
	if (!feed(cells, line, length))
		return cells_split_line(cells, line, length);
	while (!cells->complete) {
		line = source_line(source, &length);
		if (!line)
			return false;
		total += length + 1;
		if (total > SOURCE_MAX_LINE || !feed(cells, line, length))
			return false;
	}
	return true;
}
