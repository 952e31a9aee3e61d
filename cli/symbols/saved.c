/* SPDX-License-Identifier: MIT */
/* Reads and writes the file of symbols in a recording. */
#include "cli/symbols/saved.h"

#include "cli/util/error.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC "threadline-symbols"
/* Goes up only when older readers would be misled: they skip unknown lines and extra fields. */
#define FORMAT_VERSION 1

static const char *const kind_names[SYMBOL_KINDS] = {
	[SYMBOL_FUNCTION] = "function",
	[SYMBOL_DATA] = "data",
	[SYMBOL_UNNAMED] = "unnamed",
	[SYMBOL_INLINED] = "inlined",
};

static guint module_hash(const void *key)
{
	return g_str_hash(((const struct module *) key)->path);
}

static int module_compare(const void *left, const void *right)
{
	const struct module *a = left, *b = right;
	int order = strcmp(a->path, b->path);

	return order ? order : g_strcmp0(a->build_id, b->build_id);
}

static gboolean module_equal(const void *a, const void *b)
{
	return module_compare(a, b) == 0;
}

static void module_destroy(void *data)
{
	struct module *module = data;

	g_free((char *) module->path);
	g_free((char *) module->build_id);
	g_free(module);
}

GHashTable *module_map_create(GDestroyNotify destroy_value)
{
	return g_hash_table_new_full(module_hash, module_equal, module_destroy, destroy_value);
}

void module_map_insert(GHashTable *map, const struct module *module, void *value)
{
	struct module *key = g_new0(struct module, 1);

	key->path = g_strdup(module->path);
	key->build_id = g_strdup(module->build_id);
	g_hash_table_insert(map, key, value);
}

GHashTable *saved_create(void)
{
	return module_map_create((GDestroyNotify) table_destroy);
}

struct table *saved_find(GHashTable *saved, const struct module *module)
{
	return g_hash_table_lookup(saved, module);
}

static gboolean has_build_id(void *module, void *table G_GNUC_UNUSED, void *build_id)
{
	return g_strcmp0(((const struct module *) module)->build_id, build_id) == 0;
}

struct table *saved_find_build(GHashTable *saved, const struct module *module)
{
	struct table *table = saved_find(saved, module);

	return table || !module->build_id
		       ? table
		       : g_hash_table_find(saved, has_build_id, (void *) module->build_id);
}

struct table *saved_get(GHashTable *saved, const struct module *module)
{
	struct table *table = saved_find(saved, module);

	if (!table) {
		table = table_create();
		module_map_insert(saved, module, table);
	}
	return table;
}

/* NULL for an empty or missing field. */
static char *take_text(char **rest)
{
	const char *field = strsep(rest, "\t");

	return field && *field && !g_str_has_suffix(field, "\\") ? g_strcompress(field) : NULL;
}

static bool take_number(char **rest, unsigned int base, uint64_t max, uint64_t *value)
{
	const char *field = strsep(rest, "\t");

	return field && g_ascii_string_to_unsigned(field, base, 0, max, value, NULL);
}

static bool parse_symbol(struct table *table, enum symbol_kind kind, char *rest)
{
	struct table_entry entry = { 0 };
	uint64_t line;

	if (!table || !take_number(&rest, 16, UINT64_MAX, &entry.start) ||
	    !take_number(&rest, 16, UINT64_MAX, &entry.size))
		return false;

	g_autofree char *name = take_text(&rest);
	g_autofree char *file = take_text(&rest);

	if (!name || !take_number(&rest, 10, UINT_MAX, &line))
		return false;
	entry.name = name;
	entry.file = file;
	entry.line = line;
	table_add(table, kind, &entry);
	return true;
}

static bool parse_line(GHashTable *saved, struct table **table, char *rest)
{
	const char *word = strsep(&rest, "\t");

	if (strcmp(word, "module") == 0) {
		g_autofree char *path = take_text(&rest);
		g_autofree char *build_id = take_text(&rest);

		*table = path ? saved_get(saved,
					  &(struct module){ .path = path, .build_id = build_id })
			      : NULL;
		return *table;
	}
	for (int kind = 0; kind < SYMBOL_KINDS; kind++)
		if (strcmp(word, kind_names[kind]) == 0)
			return parse_symbol(*table, kind, rest);
	return true;
}

bool saved_parse(GHashTable *saved, const char *path, char *text, GError **error)
{
	char *title = strsep(&text, "\n");
	struct table *table = NULL;
	uint64_t version;

	if (strcmp(strsep(&title, "\t"), MAGIC) != 0 ||
	    !take_number(&title, 10, UINT_MAX, &version))
		return fail(error, "%s:1: this is not a file of saved symbols", path);
	if (version > FORMAT_VERSION)
		return fail(error, "%s has format %" PRIu64 ", which needs a newer Threadline",
			    path, version);
	for (unsigned int number = 2; text; number++) {
		char *line = strsep(&text, "\n");

		if (strcmp(line, "end") == 0)
			return true;
		if (text && !parse_line(saved, &table, line))
			return fail(error, "%s:%u: this line is damaged", path, number);
	}
	return fail(error, "%s is cut short", path);
}

/* In octal, so that no field holds a tab or ends in a backslash. */
static void put_text(FILE *out, const char *text)
{
	fputc('\t', out);
	for (; text && *text; text++) {
		if (g_ascii_iscntrl(*text) || *text == '\\')
			fprintf(out, "\\%03o", (unsigned char) *text);
		else
			fputc(*text, out);
	}
}

static void write_table(struct table *table, FILE *out)
{
	table_sort(table);
	for (int kind = 0; kind < SYMBOL_KINDS; kind++) {
		for (guint i = 0; i < table->entries[kind]->len; i++) {
			const struct table_entry *entry =
				&g_array_index(table->entries[kind], struct table_entry, i);

			fprintf(out, "%s\t%" PRIx64 "\t%" PRIx64, kind_names[kind], entry->start,
				entry->size);
			put_text(out, entry->name);
			put_text(out, entry->file);
			fprintf(out, "\t%u\n", entry->line);
		}
	}
}

void saved_write(GHashTable *saved, FILE *out)
{
	g_autoptr(GList) modules = g_list_sort(g_hash_table_get_keys(saved), module_compare);

	fprintf(out, MAGIC "\t%d\n", FORMAT_VERSION);
	for (GList *link = modules; link; link = link->next) {
		const struct module *module = link->data;

		fputs("module", out);
		put_text(out, module->path);
		put_text(out, module->build_id);
		fputc('\n', out);
		write_table(saved_find(saved, module), out);
	}
	fputs("end\n", out);
}

bool saved_store(GHashTable *saved, const char *directory, GError **error)
{
	g_autofree char *path = g_build_filename(directory, SAVED_SYMBOLS_FILE, NULL);
	g_autoptr(Output) output = output_open(path, error);

	if (!output)
		return false;
	saved_write(saved, output->file);
	return output_commit(output, error);
}
