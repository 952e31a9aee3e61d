/* SPDX-License-Identifier: MIT */
/* References between the page's tables. */
#include "cli/view/refs.h"

#include "cli/analysis/definitions.h"

void refs_init(struct refs *refs, struct pack *pack, GHashTable *definitions)
{
	*refs = (struct refs){ pack, g_ptr_array_new(), g_hash_table_new(NULL, NULL), definitions };
}

void refs_thread(struct refs *refs, const char *column, const struct thread *thread)
{
	pack_number(refs->pack, column, thread ? (int64_t) thread->id - 1 : PACK_UNKNOWN);
}

void refs_function(struct refs *refs, const char *column, const struct function *function)
{
	pack_number(refs->pack, column,
		    function ? (int64_t) definitions_find(refs->definitions, function)->id
			     : PACK_UNKNOWN);
}

void refs_path(struct refs *refs, const char *column, const struct call_path *path)
{
	if (!path || path->depth == 0) {
		pack_number(refs->pack, column, PACK_UNKNOWN);
		return;
	}
	if (!g_hash_table_contains(refs->path_ids, path)) {
		g_hash_table_insert(refs->path_ids, (void *) path,
				    GUINT_TO_POINTER(refs->paths->len));
		g_ptr_array_add(refs->paths, (void *) path);
	}
	pack_number(refs->pack, column,
		    GPOINTER_TO_UINT(g_hash_table_lookup(refs->path_ids, path)));
}

void refs_finish(struct refs *refs)
{
	pack_table(refs->pack, "frames");
	for (guint i = 0; i < refs->paths->len; i++) {
		const struct call_path *path = refs->paths->pdata[i];

		for (uint32_t depth = 0; depth < path->depth; depth++) {
			pack_delta(refs->pack, "path", i);
			refs_function(refs, "fn", path->functions[depth]);
			pack_end_row(refs->pack);
		}
	}
	g_ptr_array_unref(refs->paths);
	g_hash_table_unref(refs->path_ids);
}
