/* SPDX-License-Identifier: MIT */
/* Parses the lines of threadline:symbols events. docs/events.md specifies them. */
#include "cli/symbols/carried.h"

#include <stdlib.h>
#include <string.h>

struct parsed {
	struct table *table;
	size_t length; /* of the text so far: more may arrive */
};

static void parsed_destroy(void *data)
{
	struct parsed *parsed = data;

	table_destroy(parsed->table);
	g_free(parsed);
}

GHashTable *carried_tables_create(void)
{
	return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, parsed_destroy);
}

static void parse_line(struct table *table, char *line)
{
	struct table_entry entry = { 0 };

	entry.start = strtoull(line, &line, 16);
	entry.size = strtoull(line, &line, 16);
	if (strlen(line) <= strlen(" T ") || !strchr("tTdD", line[1]))
		return;
	entry.name = line + strlen(" T ");
	entry.rank = table_rank(entry.name, g_ascii_isupper(line[1]));
	table_add(table, g_ascii_tolower(line[1]) == 't' ? SYMBOL_FUNCTION : SYMBOL_DATA, &entry);
}

struct table *carried_table_of(GHashTable *tables, const struct module *module)
{
	const struct carried_symbols *carried = module->carried;

	if (!carried || carried->lines->len == 0)
		return NULL;

	struct parsed *parsed = g_hash_table_lookup(tables, &carried->id);

	if (!parsed) {
		parsed = g_new0(struct parsed, 1);
		parsed->table = table_create();
		g_hash_table_insert(tables, g_memdup2(&carried->id, sizeof(carried->id)), parsed);
	}
	if (parsed->length < carried->lines->len) {
		g_autofree char *text = g_strdup(carried->lines->str + parsed->length);

		for (char *rest = text; rest;)
			parse_line(parsed->table, strsep(&rest, "\n"));
		parsed->length = carried->lines->len;
	}
	return parsed->table;
}
