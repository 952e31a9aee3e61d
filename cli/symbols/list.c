/* SPDX-License-Identifier: MIT */
/* Parses the output of nm (with -A, -C, -D, -l, -P or -S too) and perf maps. */
#include "cli/symbols/list.h"

#include "cli/util/decoder.h"
#include "cli/util/error.h"

#include <stdlib.h>
#include <string.h>

#define START "(?:0[xX])?(?<start>[[:xdigit:]]{1,16})"
#define SIZE "(?:0[xX])?(?<size>[[:xdigit:]]{1,16})"
#define TYPE "(?<type>[A-Za-z?-])"
#define NAME "(?<name>[^\\s\\d][^\\t]*)"
#define OWNER "^(?:(?<owner>[^\\s:]+):\\s*)?"
#define PLACE "(?:\\t(?<file>.+):(?<line>\\d+))?"

enum form {
	FORM_NM,
	FORM_PERF,
	FORM_POSIX,
	FORM_UNDEFINED,
	FORM_HEADING,
	FORM_COUNT,
};

static const char *const patterns[FORM_COUNT] = {
	[FORM_NM] = OWNER START "\\s+(?:" SIZE "\\s+)??" TYPE "\\s+" NAME PLACE "(?:\\t.*)?$",
	[FORM_PERF] = "^" START "\\s+" SIZE "\\s+(?<name>.+)$",
	[FORM_POSIX] = OWNER "(?<name>.+?) " TYPE " " START "(?: " SIZE ")?\\s*" PLACE "$",
	[FORM_UNDEFINED] = OWNER "(?:[Uvw]\\s+.+|.+ [Uvw])$",
	[FORM_HEADING] = "^(?<owner>.+):$",
};

/* A symbol before its size is known. Those of other types only mark where a symbol ends. */
struct listed_symbol {
	struct table_entry entry;
	char type;
};

struct list_parser {
	GRegex *forms[FORM_COUNT];
	bool perf;
	GPtrArray *lists;
	const char *path;
	const char *owner;
	GArray *rows;
	GStringChunk *strings;
	bool found_any;
};

static const char *field(struct list_parser *parser, const GMatchInfo *match, const char *name)
{
	g_autofree char *text = g_match_info_fetch_named(match, name);

	return text && *text ? g_string_chunk_insert_const(parser->strings, g_strchomp(text))
			     : NULL;
}

static uint64_t number(const GMatchInfo *match, const char *name, unsigned int base)
{
	g_autofree char *text = g_match_info_fetch_named(match, name);

	return text ? g_ascii_strtoull(text, NULL, base) : 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct listed_symbol *a = left, *b = right;

	return (a->entry.start > b->entry.start) - (a->entry.start < b->entry.start);
}

static void finish_list(struct list_parser *parser)
{
	if (parser->rows->len == 0)
		return;

	struct symbol_list *list = g_new0(struct symbol_list, 1);
	uint64_t next = 0, current = 0;

	list->table = table_create();
	list->owner = parser->owner ? g_path_get_basename(parser->owner) : NULL;
	list->source = g_path_get_basename(parser->path);
	list->is_perf_map = parser->perf;
	g_array_sort(parser->rows, compare_rows);
	for (guint i = parser->rows->len; i-- > 0;) {
		struct listed_symbol *row = &g_array_index(parser->rows, struct listed_symbol, i);
		struct table_entry *entry = &row->entry;

		next = entry->start == current ? next : current;
		current = entry->start;
		if (entry->size == 0 && next > current)
			entry->size = next - current;
		if (strchr("TtWwi", row->type))
			table_add(list->table, SYMBOL_FUNCTION, entry);
		else if (strchr("BbDdGgRrSsVvu", row->type))
			table_add(list->table, SYMBOL_DATA, entry);
		list->is_program |=
			g_str_equal(entry->name, "main") || g_str_equal(entry->name, "_start");
	}
	g_array_set_size(parser->rows, 0);
	g_ptr_array_add(parser->lists, list);
	parser->found_any = true;
}

static void take_match(struct list_parser *parser, enum form form, const GMatchInfo *match)
{
	const char *owner = field(parser, match, "owner");
	const char *type = field(parser, match, "type");

	if (owner && owner != parser->owner) {
		finish_list(parser);
		parser->owner = owner;
	}
	if (form == FORM_UNDEFINED || form == FORM_HEADING)
		return;

	struct listed_symbol row = {
		.entry = { .start = number(match, "start", 16),
			   .size = number(match, "size", 16),
			   .name = field(parser, match, "name"),
			   .file = field(parser, match, "file"),
			   .line = number(match, "line", 10) },
		.type = type ? *type : 'T',
	};

	if (!row.entry.name)
		return;
	row.entry.rank = table_rank(row.entry.name, g_ascii_isupper(row.type));
	g_array_append_val(parser->rows, row);
}

static bool parse_line(struct list_parser *parser, const char *line)
{
	for (enum form form = 0; form < FORM_COUNT; form++) {
		g_autoptr(GMatchInfo) match = NULL;

		if ((form == FORM_PERF) == parser->perf &&
		    g_regex_match(parser->forms[form], line, 0, &match)) {
			take_match(parser, form, match);
			return true;
		}
	}
	return false;
}

/* In "401000 b name", b is a type or a size. The file is a perf map if more lines fit that. */
static bool looks_like_perf_map(struct list_parser *parser, GPtrArray *lines)
{
	long balance = 0;

	for (guint i = 0; i < lines->len; i++)
		balance += g_regex_match(parser->forms[FORM_PERF], lines->pdata[i], 0, NULL) -
			   g_regex_match(parser->forms[FORM_NM], lines->pdata[i], 0, NULL);
	return balance > 0;
}

static bool parse_lines(struct list_parser *parser, GPtrArray *lines, GError **error)
{
	guint skipped = 0, first_skipped = 0;

	parser->perf = parser->perf || looks_like_perf_map(parser, lines);
	for (guint i = 0; i < lines->len; i++) {
		const char *line = lines->pdata[i];

		if (*line && *line != '#' && !parse_line(parser, line) && skipped++ == 0)
			first_skipped = i + 1;
	}
	finish_list(parser);
	if (!parser->found_any)
		return fail(
			error,
			"%s:%u: no symbols; expected lines as nm prints them (ADDRESS TYPE NAME) "
			"or as in a perf map (ADDRESS SIZE NAME)",
			parser->path, MAX(first_skipped, 1));
	if (skipped)
		warning("%s:%u: skipped this line and %u more that are not symbols", parser->path,
			first_skipped, skipped - 1);
	return true;
}

static bool parse(GPtrArray *lists, const char *path, const char *text, size_t length,
		  bool is_perf_map, GError **error)
{
	g_autoptr(GString) decoded = decode_text(path, text, length, error);

	if (!decoded)
		return false;
	if (strlen(decoded->str) != decoded->len)
		return fail(error,
			    "%s is not text; --symbols takes the output of nm or a perf map, "
			    "and --sysroot a directory of binaries",
			    path);

	g_autoptr(GPtrArray) lines = g_ptr_array_new();
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct listed_symbol));
	g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
	struct list_parser parser = {
		.perf = is_perf_map, .lists = lists, .path = path, .rows = rows, .strings = strings
	};

	for (char *rest = decoded->str; rest;)
		g_ptr_array_add(lines, g_strstrip(strsep(&rest, "\n")));
	for (enum form form = 0; form < FORM_COUNT; form++)
		parser.forms[form] = g_regex_new(patterns[form], G_REGEX_RAW, 0, NULL);

	bool parsed = parse_lines(&parser, lines, error);

	for (enum form form = 0; form < FORM_COUNT; form++)
		g_regex_unref(parser.forms[form]);
	return parsed;
}

bool symbol_lists_parse(GPtrArray *lists, const char *path, const char *text, size_t length,
			GError **error)
{
	return parse(lists, path, text, length, false, error);
}

struct symbol_list *perf_map_parse(const char *path, const char *text, size_t length,
				   GError **error)
{
	g_autoptr(GPtrArray) lists =
		g_ptr_array_new_with_free_func((GDestroyNotify) symbol_list_destroy);

	return parse(lists, path, text, length, true, error) ? g_ptr_array_steal_index(lists, 0)
							     : NULL;
}

void symbol_list_destroy(struct symbol_list *list)
{
	table_destroy(list->table);
	g_free(list->owner);
	g_free(list->source);
	g_free(list);
}

bool symbol_list_describes(const struct symbol_list *list, const struct module *module)
{
	g_autofree char *name = g_path_get_basename(module->path);
	g_autofree char *stem = g_strconcat(name, ".", NULL);

	if (list->is_perf_map)
		return false;
	if (list->owner)
		return g_str_equal(list->owner, name) || g_str_has_prefix(list->owner, stem);
	return g_str_has_prefix(list->source, stem) ||
	       (list->is_program && !g_str_has_suffix(name, ".so") && !strstr(name, ".so."));
}
