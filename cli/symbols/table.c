/* SPDX-License-Identifier: MIT */
/* A symbol table that is sorted when it is first searched. */
#include "cli/symbols/table.h"

#include <string.h>

struct table *table_create(void)
{
	struct table *table = g_new0(struct table, 1);

	for (int kind = 0; kind < SYMBOL_KINDS; kind++)
		table->entries[kind] = g_array_new(FALSE, FALSE, sizeof(struct table_entry));
	table->strings = g_string_chunk_new(1 << 12);
	return table;
}

void table_destroy(struct table *table)
{
	if (!table)
		return;
	for (int kind = 0; kind < SYMBOL_KINDS; kind++)
		g_array_unref(table->entries[kind]);
	g_string_chunk_free(table->strings);
	g_free(table);
}

void table_add(struct table *table, enum symbol_kind kind, const struct table_entry *entry)
{
	struct table_entry copy = *entry;

	copy.name = g_string_chunk_insert(table->strings, entry->name);
	if (entry->file)
		copy.file = g_string_chunk_insert_const(table->strings, entry->file);
	g_array_append_val(table->entries[kind], copy);
	table->sorted = false;
}

unsigned int table_rank(const char *name, bool global)
{
	/* Its other name is that of libc's function, which calls it. */
	if (g_str_has_prefix(name, "__vdso_"))
		return 0;
	return 1 + 2 * MIN(strspn(name, "_"), 8) + !global;
}

static int compare_entries(const void *left, const void *right)
{
	const struct table_entry *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (!a->size != !b->size)
		return a->size ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return strcmp(a->name, b->name);
}

void table_sort(struct table *table)
{
	for (int kind = 0; !table->sorted && kind < SYMBOL_KINDS; kind++) {
		GArray *array = table->entries[kind];
		struct table_entry *entries = (struct table_entry *) array->data;
		guint kept = 0;

		g_array_sort(array, compare_entries);
		for (guint i = 0; i < array->len; i++)
			if (kept == 0 || entries[i].start != entries[kept - 1].start)
				entries[kept++] = entries[i];
		g_array_set_size(array, kept);
	}
	table->sorted = true;
}

struct table_entry *table_find(struct table *table, enum symbol_kind kind, uint64_t address)
{
	table_sort(table);

	struct table_entry *entries = (struct table_entry *) table->entries[kind]->data;
	guint low = 0, high = table->entries[kind]->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (entries[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0 || address - entries[low - 1].start >= MAX(entries[low - 1].size, 1))
		return NULL;
	return &entries[low - 1];
}
