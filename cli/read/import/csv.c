/* SPDX-License-Identifier: MIT */
/* CSV and TSV: finds the header and the separator, then hands on the rows. */
#include "cli/read/import/formats.h"
#include "cli/read/import/rows.h"
#include "cli/read/text/csv-cells.h"
#include "cli/read/text/times.h"

#include <string.h>

#define HEADER_SEARCH_LINES 200 /* room for any title, comments or export details */
#define SEPARATORS ",;\t|"

struct header {
	char separator;
	GPtrArray *titles;
	int index[COLUMN_COUNT]; /* the position of each column in a row, or -1 */
	int64_t unit_ns[TIME_COLUMNS];
	/*
	 * A table that mixes events and whole calls has two columns that mean COLUMN_TIME, such as
	 * `start` and `time`. This is the second, used where a row leaves the first empty.
	 */
	int other_time;
	int64_t other_unit_ns;
	unsigned int present;
	uint32_t line;
};

struct csv_table {
	struct rows *rows;
	struct call_log *log;
	struct cells cells;
	struct header header;
	bool has_data;
};

static void header_read(struct header *header, const struct cells *cells,
			const char *const *mappings)
{
	int ranks[COLUMN_COUNT] = { 0 };

	header->titles = g_ptr_array_new_with_free_func(g_free);
	memset(header->index, -1, sizeof(header->index));
	header->other_time = -1;
	for (guint i = 0; i < cells->count; i++) {
		struct heading heading = heading_parse(cell_at(cells, i), mappings);

		g_ptr_array_add(header->titles, g_strdup(cell_at(cells, i)));
		if (heading.column == COLUMN_TIME && header->index[COLUMN_TIME] >= 0) {
			bool wins = heading.rank < ranks[COLUMN_TIME];

			header->other_time = wins ? header->index[COLUMN_TIME] : (int) i;
			header->other_unit_ns =
				wins ? header->unit_ns[COLUMN_TIME] : heading.unit_ns;
		}
		if (heading.column == COLUMN_NONE ||
		    (header->index[heading.column] >= 0 && ranks[heading.column] <= heading.rank))
			continue;
		header->index[heading.column] = i;
		header->present |= 1u << heading.column;
		ranks[heading.column] = heading.rank;
		if (heading.column < TIME_COLUMNS)
			header->unit_ns[heading.column] = heading.unit_ns;
	}
}

/* The name of a column that the header needs and lacks, or NULL. */
static const char *header_lack(const struct header *header)
{
	const int *index = header->index;

	if (index[COLUMN_TIME] < 0)
		return "time";
	if (index[COLUMN_EVENT] < 0 && index[COLUMN_END] < 0 && index[COLUMN_DURATION] < 0)
		return "event, end or duration";
	return index[COLUMN_FUNCTION] < 0 && index[COLUMN_NAME] < 0 ? "function" : NULL;
}

/* Keeps in table->header whichever line and separator give the most known columns. */
static void try_header(struct csv_table *table, const char *line, size_t length, char separator)
{
	struct header header = { .separator = separator, .line = table->log->source->line };

	table->cells.separator = separator;
	if (!strchr(line, separator) || !cells_split_line(&table->cells, line, length))
		return;
	header_read(&header, &table->cells, table->log->options->columns);
	if (!table->header.titles || (!header_lack(&header) && header_lack(&table->header)) ||
	    __builtin_popcount(header.present) > __builtin_popcount(table->header.present)) {
		struct header beaten = table->header;

		table->header = header;
		header = beaten;
	}
	g_clear_pointer(&header.titles, g_ptr_array_unref);
}

static char *list_unused_titles(const struct header *header)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < header->titles->len; i++) {
		const char *title = header->titles->pdata[i];
		bool used = !*title || header->other_time == (int) i;

		for (enum column column = 0; column < COLUMN_COUNT; column++)
			used |= header->index[column] == (int) i;
		if (!used)
			g_string_append_printf(list, "%s'%s'", list->len ? ", " : "", title);
	}
	return list->len ? g_strdup(excerpt(list->str).text) : NULL;
}

static bool check_header(struct csv_table *table)
{
	const struct header *header = &table->header;
	struct log_record at = { .line = header->line };

	if (!header->titles || !header->present)
		return log_fail(
			table->log, NULL,
			"found no header such as 'time,event,function,tid' or "
			"'start,end,function,tid'; add one, name its columns with --column, "
			"or describe the lines with --pattern");

	const char *absent = mappings_find_unused(table->log->options->columns, header->titles);
	g_autofree char *unused = list_unused_titles(header);

	if (absent)
		return log_fail(table->log, &at, "--column names '%s', which the header lacks",
				absent);
	if (header_lack(header))
		return log_fail(
			table->log, &at,
			"the header has no %s column%s%s%s; name it with --column COLUMN=HEADER",
			header_lack(header), unused ? " (not recognised: " : "",
			unused ? unused : "", unused ? ")" : "");
	if (unused)
		log_note(table->log, "did not use the columns %s; --column maps one", unused);
	return true;
}

static bool find_header(struct csv_table *table, char separator)
{
	struct source *source = table->log->source;
	size_t length;
	char *line;

	while ((!table->header.titles || header_lack(&table->header)) &&
	       source->line < HEADER_SEARCH_LINES && (line = source_line(source, &length)))
		for (const char *each = SEPARATORS; *each; each++)
			if (!separator || separator == *each)
				try_header(table, line, length, *each);
	return !source->error && check_header(table);
}

/* Whether ROW gives the units, as "us,us,," or "[ms],[ms],," does. If so, HEADER takes them. */
static bool read_units(struct header *header, const struct row *row)
{
	int64_t unit_ns[TIME_COLUMNS] = { 0 };

	for (enum column column = 0; column < TIME_COLUMNS; column++) {
		g_autofree char *folded =
			keyword_fold(row->cells[column] ? row->cells[column] : "");

		unit_ns[column] = time_unit(folded);
	}
	if (unit_ns[COLUMN_TIME])
		memcpy(header->unit_ns, unit_ns, sizeof(unit_ns));
	return unit_ns[COLUMN_TIME] != 0;
}

/* How many cells there are up to the last that holds more than the characters of FILLER. */
static guint count_filled_cells(const struct cells *cells, const char *filler)
{
	guint count = cells->count;

	for (const char *cell; count > 0; count--) {
		cell = cell_at(cells, count - 1);
		if (*cell && (!*filler || cell[strspn(cell, filler)]))
			break;
	}
	return count;
}

/* Files that were joined with cat have the header again among their rows. */
static bool repeats_header(const struct header *header, const char *time)
{
	return time && !g_ascii_isdigit(*time) &&
	       strcmp(time, header->titles->pdata[header->index[COLUMN_TIME]]) == 0;
}

static bool take_row(struct csv_table *table, uint32_t line)
{
	struct header *header = &table->header;
	guint filled = count_filled_cells(&table->cells, "");
	struct row row = { .line = line, .present = header->present, .trimmed = true };
	struct log_record at = { .line = line };

	if (filled == 0)
		return true;
	if (filled > header->titles->len)
		return log_fault(table->log, &at, "skip the row",
				 "the row has %u cells and the header %u, as when a value that "
				 "holds the separator is not in quotes",
				 filled, header->titles->len);
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		row.cells[column] = cell_at(&table->cells, header->index[column]);
	if (repeats_header(header, row.cells[COLUMN_TIME]))
		return true;
	/* Under the header there may be a rule such as "---,---", or a row of units. */
	if (!table->has_data &&
	    (count_filled_cells(&table->cells, "-=:") == 0 || read_units(header, &row)))
		return true;
	table->has_data = true;
	memcpy(row.unit_ns, header->unit_ns, sizeof(row.unit_ns));
	if (header->other_time >= 0 && (!row.cells[COLUMN_TIME] || !*row.cells[COLUMN_TIME])) {
		row.cells[COLUMN_TIME] = cell_at(&table->cells, header->other_time);
		row.unit_ns[COLUMN_TIME] = header->other_unit_ns;
	}
	return rows_add(table->rows, &row);
}

/*
 * A line that starts with "#" may still be a row, whose first cell is a spreadsheet's "#DIV/0!" or
 * a thread called "#1". So a comment starts with "# " or "##", or has no separator.
 */
static bool is_comment(const struct csv_table *table, const char *line)
{
	return line[0] == '#' &&
	       (line[1] == ' ' || line[1] == '#' || !strchr(line, table->header.separator));
}

static bool read_rows(struct csv_table *table)
{
	struct source *source = table->log->source;
	size_t length;
	char *line;

	table->rows->has_semicolons = table->header.separator == ';';
	table->cells.separator = table->header.separator;
	while ((line = source_line(source, &length))) {
		struct log_record at = { .line = source->line };

		if (is_comment(table, line))
			continue;
		if (cells_split_row(&table->cells, line, length, source)) {
			if (!take_row(table, at.line))
				return false;
		} else if (source->error ||
			   !log_fault(table->log, &at, "skip those lines",
				      "a quote opens here and is still not closed on line %u",
				      source->line)) {
			return false;
		}
	}
	return !source->error;
}

/* SEPARATOR is 0 to find it from the header. */
static bool parse_table(struct rows *rows, char separator)
{
	struct csv_table table = { .rows = rows, .log = rows->log };

	cells_init(&table.cells);

	bool done = find_header(&table, separator) && read_rows(&table);

	cells_deinit(&table.cells);
	g_clear_pointer(&table.header.titles, g_ptr_array_unref);
	return done;
}

static bool parse_csv(struct rows *rows)
{
	return parse_table(rows, 0);
}

static bool parse_tsv(struct rows *rows)
{
	return parse_table(rows, '\t');
}

static bool csv_read(struct call_log *log)
{
	return rows_read(log, parse_csv);
}

static bool tsv_read(struct call_log *log)
{
	return rows_read(log, parse_tsv);
}

/* Any text may stand above the header, so only the search for one can tell. */
static bool csv_recognises(const char *text G_GNUC_UNUSED)
{
	return true;
}

const struct import_format csv_format = {
	.name = "csv",
	.title = "CSV",
	.has_columns = true,
	.recognises = csv_recognises,
	.read = csv_read,
};

const struct import_format tsv_format = {
	.name = "tsv",
	.title = "TSV",
	.has_columns = true,
	.read = tsv_read,
};
