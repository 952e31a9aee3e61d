/* SPDX-License-Identifier: MIT */
/* Keeps the latest parts, to know a repeat and to tell them again among the facts. */
#include "cli/collector/carried.h"

#include "cli/collector/facts.h"
#include "lib/format/facts.h"

/* A program may make new plugins for ever. */
#define KEPT_MAX (2 * (size_t) FACTS_SYMBOLS_MAX)

struct part {
	uint64_t key;
	struct message_header *fact;
};

static void part_free(void *data)
{
	struct part *part = data;

	g_free(part->fact);
	g_free(part);
}

void carried_init(struct carried *carried)
{
	*carried = (struct carried){
		.known = g_hash_table_new_full(g_int64_hash, g_int64_equal, part_free, NULL),
	};
}

void carried_deinit(struct carried *carried)
{
	g_queue_clear(&carried->parts);
	g_hash_table_unref(carried->known);
}

bool carried_add(struct carried *carried, const struct symbols_fields *fields)
{
	/* The tables' numbers are hashes, and so far apart. */
	uint64_t key = fields->table + fields->part;

	if (g_hash_table_contains(carried->known, &key))
		return false;

	struct part *part = g_new(struct part, 1);

	*part = (struct part){ key, fact_create(EVENT_symbols, fields) };
	g_hash_table_add(carried->known, part);
	g_queue_push_tail(&carried->parts, part);
	for (carried->size += part->fact->size; carried->size > KEPT_MAX;) {
		part = g_queue_pop_head(&carried->parts);
		carried->size -= part->fact->size;
		g_hash_table_remove(carried->known, part);
	}
	return true;
}

void carried_describe(const struct carried *carried, GPtrArray *facts)
{
	for (const GList *link = carried->parts.head; link; link = link->next) {
		const struct part *part = link->data;

		g_ptr_array_add(facts, g_memdup2(part->fact, part->fact->size));
	}
}
