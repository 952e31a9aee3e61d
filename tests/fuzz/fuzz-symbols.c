/* SPDX-License-Identifier: MIT */
/* Symbol files: lists from nm and perf, those saved with a recording, and ELF symbol tables. */
#include "cli/symbols/list.h"
#include "cli/symbols/saved.h"
#include "lib/format/symtab.h"
#include "tests/fuzz/fuzz.h"

#include <elf.h>

static void find_every_entry(struct table *table)
{
	table_sort(table);
	for (int kind = 0; kind < SYMBOL_KINDS; kind++) {
		GArray *entries = table->entries[kind];

		for (guint i = 0; i < entries->len; i++) {
			struct table_entry *entry = &g_array_index(entries, struct table_entry, i);

			require(table_find(table, kind, entry->start) == entry);
		}
		table_find(table, kind, UINT64_MAX);
	}
}

static void parse_lists(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) lists = g_ptr_array_new();
	g_autoptr(GError) error = NULL;
	g_autofree char *text = g_malloc0(size + 1);

	memcpy(text, data, size);
	require(symbol_lists_parse(lists, "list", text, size, &error) == !error);
	for (guint i = 0; i < lists->len; i++) {
		struct symbol_list *list = lists->pdata[i];

		find_every_entry(list->table);
		symbol_list_destroy(list);
	}
}

/* The result is what saving it again gives. */
static char *parse_saved(char *text, GError **error)
{
	g_autoptr(GHashTable) saved = saved_create();
	char *written;
	size_t size;
	FILE *out = open_memstream(&written, &size);

	saved_parse(saved, "saved", text, error);
	saved_write(saved, out);
	fclose(out);
	return written;
}

static void visit(const struct elf_symbol *symbol, void *total)
{
	*(size_t *) total += strlen(symbol->name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = input_text(data, size);
	size_t total = 0;

	if (g_str_has_prefix(text, ELFMAG)) {
		symtab_walk((struct elf_image){ (const char *) data, size }, visit, &total);
	} else if (g_str_has_prefix(text, "threadline-symbols")) {
		g_autoptr(GError) error = NULL;
		g_autofree char *once = parse_saved(text, NULL);

		free(parse_saved(once, &error));
		require(!error);
	} else {
		parse_lists(data, size);
	}
	return 0;
}
