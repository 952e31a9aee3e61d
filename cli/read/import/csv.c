/* SPDX-License-Identifier: MIT */
/* CSV and TSV: finds the header and the separator, then hands on the rows. */
#include "cli/read/import/stages.h"
#include "cli/read/import/times.h"

#include <csv.h>
#include <string.h>

#define HEADER_SEARCH_LINES 200 /* room for any title, comments or export details */
#define MAX_COLUMNS 16384       /* as many as a spreadsheet has */
#define SEPARATORS ",;\t|"

/* One row's cells, from libcsv. */
struct splitter {
	struct csv_parser parser;
	GString *text; /* the cells, each with its NUL */
	GArray *starts;
	bool complete;
};

struct header {
	char separator;
	GPtrArray *titles;
	int index[COLUMN_COUNT]; /* or -1 */
	int64_t unit_ns[TIME_COLUMNS];
	unsigned int present;
	uint32_t line;
};

struct table {
	struct rows *rows;
	struct log *log;
	struct splitter splitter;
	struct header header;
	bool has_data;
};

static void on_cell(void *cell, size_t length, void *data)
{
	struct splitter *splitter = data;
	guint start = splitter->text->len;

	g_array_append_val(splitter->starts, start);
	g_string_append_len(splitter->text, cell, length + 1);
}

static void on_row(int terminator G_GNUC_UNUSED, void *data)
{
	((struct splitter *) data)->complete = true;
}

static char *cell_at(const struct splitter *splitter, guint index)
{
	if (index >= splitter->starts->len)
		return NULL;
	return splitter->text->str + g_array_index(splitter->starts, guint, index);
}

static void splitter_reset(struct splitter *splitter, char separator, unsigned char options)
{
	csv_free(&splitter->parser);
	csv_init(&splitter->parser, options | CSV_APPEND_NULL | CSV_REPALL_NL);
	csv_set_delim(&splitter->parser, separator);
	/* It grows a cell by this much at a time, 128 bytes by default. */
	csv_set_blk_size(&splitter->parser, 1 << 16);
}

static void splitter_begin(struct splitter *splitter)
{
	g_string_truncate(splitter->text, 0);
	g_array_set_size(splitter->starts, 0);
	splitter->complete = false;
}

/* False for a stray quote. */
static bool splitter_feed(struct splitter *splitter, const char *line, size_t length)
{
	return csv_parse(&splitter->parser, line, length, on_cell, on_row, splitter) == length &&
	       csv_parse(&splitter->parser, "\n", 1, on_cell, on_row, splitter) == 1;
}

/* Takes stray quotes as text, as in operator""_km, which is safe within one line. */
static bool split_loosely(struct splitter *splitter, char separator, const char *line,
			  size_t length)
{
	splitter_reset(splitter, separator, 0);
	splitter_begin(splitter);
	splitter_feed(splitter, line, length);
	splitter_reset(splitter, separator, CSV_STRICT);
	return splitter->complete;
}

static void header_read(struct header *header, const struct splitter *splitter,
			const char *const *mappings)
{
	int ranks[COLUMN_COUNT];

	header->titles = g_ptr_array_new_with_free_func(g_free);
	memset(header->index, -1, sizeof(header->index));
	for (guint i = 0; i < MIN(splitter->starts->len, MAX_COLUMNS); i++) {
		struct heading heading = heading_parse(cell_at(splitter, i), mappings);

		g_ptr_array_add(header->titles, g_strdup(cell_at(splitter, i)));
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

/* NULL if it has all that it needs. */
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
static void try_header(struct table *table, const char *line, size_t length, char separator)
{
	struct header header = { .separator = separator, .line = table->log->source->line };

	if (!strchr(line, separator) || !split_loosely(&table->splitter, separator, line, length))
		return;
	header_read(&header, &table->splitter, table->log->options->columns);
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
		bool used = !*title;

		for (enum column column = 0; column < COLUMN_COUNT; column++)
			used |= header->index[column] == (int) i;
		if (!used)
			g_string_append_printf(list, "%s'%s'", list->len ? ", " : "", title);
	}
	return list->len ? g_strdup(excerpt(list->str).text) : NULL;
}

static bool check_header(struct table *table)
{
	const struct header *header = &table->header;
	struct record at = { .line = header->line };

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

static bool find_header(struct table *table, char separator)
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

/* A row of units under the header, such as "us,us,," or "[ms],[ms],,". */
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

static guint count_filled_cells(const struct splitter *splitter)
{
	guint count = splitter->starts->len;

	while (count > 0 && !*g_strchug(cell_at(splitter, count - 1)))
		count--;
	return count;
}

static bool take_row(struct table *table, uint32_t line)
{
	struct header *header = &table->header;
	guint filled = count_filled_cells(&table->splitter);
	struct row row = { .line = line, .present = header->present };
	struct record at = { .line = line };

	if (filled == 0 || (*cell_at(&table->splitter, 0) == '#' &&
			    (table->splitter.starts->len != header->titles->len ||
			     header->index[COLUMN_TIME] == 0)))
		return true;
	if (filled > header->titles->len)
		return log_fault(table->log, &at, "skip the row",
				 "the row has %u cells and the header %u, as when a value that "
				 "holds the separator is not in quotes",
				 filled, header->titles->len);
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		row.cells[column] = cell_at(&table->splitter, header->index[column]);
	/* Files that were joined repeat their header. */
	if (g_strcmp0(row.cells[COLUMN_TIME], header->titles->pdata[header->index[COLUMN_TIME]]) ==
	    0)
		return true;
	if (!table->has_data && read_units(header, &row))
		return true;
	table->has_data = true;
	memcpy(row.unit_ns, header->unit_ns, sizeof(row.unit_ns));
	return rows_add(table->rows, &row);
}

/* Reads on while a quoted cell holds line ends. False if the quotes do not match. */
static bool split_row(struct table *table, const char *line, size_t length)
{
	struct splitter *splitter = &table->splitter;
	size_t total = length;

	splitter_begin(splitter);
	if (!splitter_feed(splitter, line, length))
		return split_loosely(splitter, table->header.separator, line, length);
	while (!splitter->complete) {
		line = source_line(table->log->source, &length);
		if (!line || (total += length + 1) > SOURCE_MAX_LINE ||
		    !splitter_feed(splitter, line, length)) {
			splitter_reset(splitter, table->header.separator, CSV_STRICT);
			return false;
		}
	}
	return true;
}

static bool read_rows(struct table *table)
{
	struct source *source = table->log->source;
	size_t length;
	char *line;

	table->rows->likely_mark = table->header.separator == ';' ? ',' : 0;
	splitter_reset(&table->splitter, table->header.separator, CSV_STRICT);
	while ((line = source_line(source, &length))) {
		struct record at = { .line = source->line };

		if (split_row(table, line, length)) {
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

bool csv_read(struct rows *rows, char separator)
{
	struct table table = { .rows = rows, .log = rows->log };

	table.splitter.text = g_string_new(NULL);
	table.splitter.starts = g_array_new(FALSE, FALSE, sizeof(guint));

	bool done = find_header(&table, separator) && read_rows(&table);

	csv_free(&table.splitter.parser);
	g_string_free(table.splitter.text, TRUE);
	g_array_unref(table.splitter.starts);
	g_clear_pointer(&table.header.titles, g_ptr_array_unref);
	return done;
}
