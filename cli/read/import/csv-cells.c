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

/* A bit for each of eight bytes that equals BYTE: bit 7 for the first, 15 for the second. */
static uint64_t find_byte(const char *bytes, char byte)
{
	const uint64_t ones = 0x0101010101010101, low_bits = 0x7f * ones;
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	word = GUINT64_FROM_LE(word) ^ (unsigned char) byte * ones;
	return ~(((word & low_bits) + low_bits) | word | low_bits);
}

static void split_in_place(struct cells *cells, char *line, size_t length)
{
	guint *starts = cells->starts, count = 1;
	size_t at = 0;

	starts[0] = 0;
	for (; at + 8 <= length && count + 8 <= CSV_MAX_CELLS; at += 8)
		for (uint64_t found = find_byte(line + at, cells->separator); found;
		     found &= found - 1)
			starts[count++] = at + __builtin_ctzll(found) / 8 + 1;
	for (; at < length && count < CSV_MAX_CELLS; at++)
		if (line[at] == cells->separator)
			starts[count++] = at + 1;
	for (guint i = 0; i < count; i++)
		starts[i] = trim(line, starts[i], i + 1 < count ? starts[i + 1] - 1 : length);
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
