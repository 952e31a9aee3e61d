/* SPDX-License-Identifier: MIT */
/* JSON Lines: each object is a row, and its keys are the headings. */
#include "cli/read/import/formats.h"
#include "cli/read/import/json-objects.h"
#include "cli/read/import/rows.h"

/* Keys beyond these are data, such as ids, and are not worth remembering. */
#define MAX_KNOWN_KEYS 10000

struct jsonl {
	struct rows *rows;
	GHashTable *headings; /* key -> struct heading */
	GPtrArray *keys;
};

static struct heading find_heading(struct jsonl *jsonl, const char *key)
{
	const struct heading *known = g_hash_table_lookup(jsonl->headings, key);

	if (known)
		return *known;

	struct heading heading = heading_parse(key, jsonl->rows->log->options->columns);

	if (jsonl->keys->len < MAX_KNOWN_KEYS && strlen(key) <= MAX_HEADING) {
		char *copy = g_strdup(key);

		g_ptr_array_add(jsonl->keys, copy);
		g_hash_table_insert(jsonl->headings, copy, g_memdup2(&heading, sizeof(heading)));
	}
	return heading;
}

static bool on_object(void *data, const struct json_object *object)
{
	struct jsonl *jsonl = data;
	struct row row = { .line = object->line };
	int ranks[COLUMN_COUNT] = { 0 };

	for (size_t i = 0; i < object->count; i++) {
		struct heading heading = find_heading(jsonl, object->members[i].key);

		if (heading.column == COLUMN_NONE)
			continue;
		row.present |= 1u << heading.column;
		if (!object->members[i].value ||
		    (row.cells[heading.column] && ranks[heading.column] <= heading.rank))
			continue;
		row.cells[heading.column] = object->members[i].value;
		ranks[heading.column] = heading.rank;
		if (heading.column < TIME_COLUMNS)
			row.unit_ns[heading.column] = heading.unit_ns;
	}
	return rows_add(jsonl->rows, &row);
}

static void note_unused_keys(struct jsonl *jsonl)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < jsonl->keys->len; i++) {
		const char *key = jsonl->keys->pdata[i];

		if (find_heading(jsonl, key).column == COLUMN_NONE)
			g_string_append_printf(list, "%s'%s'", list->len ? ", " : "", key);
	}
	if (list->len > 0)
		log_note(jsonl->rows->log, "did not use the keys %s; --column maps one",
			 excerpt(list->str).text);
}

static bool parse_objects(struct rows *rows)
{
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) headings =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	struct jsonl jsonl = { rows, headings, keys };

	if (!json_objects_read(rows->log, NULL, on_object, &jsonl))
		return false;

	const char *absent = mappings_find_unused(rows->log->options->columns, keys);

	note_unused_keys(&jsonl);
	return !absent ||
	       log_fail(rows->log, NULL, "--column names '%s', which no row has", absent);
}

static bool jsonl_read(struct call_log *log)
{
	return rows_read(log, parse_objects);
}

const struct import_format jsonl_format = {
	.name = "jsonl",
	.title = "JSON Lines",
	.has_columns = true,
	.recognises = json_objects_recognise,
	.read = jsonl_read,
};
