/* SPDX-License-Identifier: MIT */
/* Tells the copies of one function by their name and place in the source. */
#include "cli/analysis/definitions.h"

static guint definition_hash(const void *key)
{
	return g_direct_hash(((const struct function *) key)->name);
}

/* The model interns these strings. */
static gboolean definition_equal(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a == b || (a->file && a->file == b->file && a->line == b->line &&
			  a->name == b->name && a->symbol == b->symbol);
}

GHashTable *definitions_create(void)
{
	return g_hash_table_new(definition_hash, definition_equal);
}

const struct function *definitions_find(GHashTable *definitions, const struct function *function)
{
	const struct function *first = g_hash_table_lookup(definitions, function);

	if (!first)
		g_hash_table_add(definitions, (void *) function);
	return first ? first : function;
}
