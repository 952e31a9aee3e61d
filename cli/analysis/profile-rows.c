/* SPDX-License-Identifier: MIT */
/* Keeps one row for each function, or for each function and thread. */
#include "cli/analysis/profile-rows.h"

#include "cli/analysis/definitions.h"
#include "cli/util/sum.h"

static guint row_hash(const void *key)
{
	const struct profile_row *row = key;

	return row->function->id + (row->thread ? row->thread->id * 65599 : 0);
}

static gboolean row_equal(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return a->function == b->function && a->thread == b->thread;
}

static void row_destroy(void *data)
{
	struct profile_row *row = data;

	histogram_clear(&row->durations);
	g_clear_pointer(&row->self_parts, g_hash_table_unref);
	g_free(row);
}

void profile_rows_init(struct call_profile *profile)
{
	profile->rows = g_ptr_array_new_with_free_func(row_destroy);
	profile->row_set = g_hash_table_new(row_hash, row_equal);
	profile->definitions = definitions_create();
}

void profile_rows_deinit(struct call_profile *profile)
{
	g_hash_table_unref(profile->definitions);
	g_hash_table_unref(profile->row_set);
	g_ptr_array_unref(profile->rows);
}

const struct function *profile_representative(struct call_profile *profile,
					      const struct function *function)
{
	return definitions_find(profile->definitions, function);
}

struct profile_row *profile_row_of(struct call_profile *profile, const struct thread *thread,
				   const struct function *function)
{
	struct profile_row key = { .function = function,
				   .thread = profile->by_thread ? thread : NULL };
	struct profile_row *row = g_hash_table_lookup(profile->row_set, &key);

	if (!row) {
		row = g_memdup2(&key, sizeof(key));
		g_hash_table_add(profile->row_set, row);
		g_ptr_array_add(profile->rows, row);
	}
	return row;
}

struct profile_row *profile_find_row(const struct call_profile *profile,
				     const struct thread *thread, const struct function *function)
{
	struct profile_row key = { .function = g_hash_table_lookup(profile->definitions, function),
				   .thread = thread };

	return key.function ? g_hash_table_lookup(profile->row_set, &key) : NULL;
}

void profile_row_merge(struct profile_row *into, const struct profile_row *from)
{
	into->calls += from->calls;
	into->muted_calls += from->muted_calls;
	sum_add(&into->total_ns, from->total_ns);
	sum_add(&into->self_ns, from->self_ns);
	into->incomplete += from->incomplete;
	into->unwound += from->unwound;
	into->samples += from->samples;
	into->self_samples += from->self_samples;
	into->scheduled |= from->scheduled;
	histogram_merge(&into->durations, &from->durations);
	for (int state = 0; state < CPU_UNKNOWN; state++) {
		sum_add(&into->total_in_ns[state], from->total_in_ns[state]);
		sum_add(&into->self_in_ns[state], from->self_in_ns[state]);
	}
}
