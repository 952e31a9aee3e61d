/* SPDX-License-Identifier: MIT */
/* libcsv splits the rows that have quotes. The others are cut in place, which is much faster. */
#include "cli/read/import/csv-cells.h"

#include <string.h>

void cells_init(struct cells *cells)
{
	*cells =
		(struct cells){ .starts = g_new(guint, CSV_MAX_CELLS), .text = g_string_new(NULL) };
	csv_init(&cells->parser, 0);
	/* It grows a cell by this much at a time, 128 bytes by default. */
	csv_set_blk_size(&cells->parser, 1 << 16);
}

void cells_deinit(struct cells *cells)
{
	csv_free(&cells->parser);
	g_string_free(cells->text, TRUE);
	g_free(cells->starts);
}

static void on_cell(void *cell, size_t length, void *data)
{
	struct cells *cells = data;

	if (cells->count == CSV_MAX_CELLS)
		return;
	cells->starts[cells->count++] = cells->text->len;
	cells->base = g_string_append_len(cells->text, cell, length + 1)->str;
}

static void on_row(int terminator G_GNUC_UNUSED, void *data)
{
	((struct cells *) data)->complete = true;
}

static void begin(struct cells *cells, unsigned char options)
{
	/* This forgets a row that was left unfinished. */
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

static void split_in_place(struct cells *cells, char *line, size_t length)
{
	guint *starts = cells->starts, count = 1;
	char separator = cells->separator;

	starts[0] = 0;
	for (size_t i = 0; i < length && count < CSV_MAX_CELLS; i++) {
		starts[count] = i + 1;
		count += line[i] == separator;
	}
	for (guint i = 1; i < count; i++)
		line[starts[i] - 1] = '\0';
	cells->base = line;
	cells->count = count;
}

bool cells_split_row(struct cells *cells, char *line, size_t length, struct source *source)
{
	size_t total = length;

	if (!memchr(line, '"', length)) {
		split_in_place(cells, line, length);
		return true;
	}
	/* A quote as in operator""_km is harmless within a line, but must not join two rows. */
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
