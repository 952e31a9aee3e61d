/* SPDX-License-Identifier: MIT */
/* Folds the thread tree from the top down, without recursion. */
#include "cli/analysis/fold.h"

struct folder {
	const GArray *rows;
	guint min_size;
	fold_key_func *key_of;
	void *data;
};

/* The siblings that share a key. */
struct kind {
	guint size;
	struct thread_group *group;
};

static const struct thread_row *row_at(const struct folder *folder, guint index)
{
	return &g_array_index(folder->rows, struct thread_row, index);
}

static void group_destroy(void *data)
{
	struct thread_group *group = data;

	g_ptr_array_unref(group->threads);
	g_array_unref(group->rows);
	g_free(group);
}

static struct thread_group *group_create(struct thread_group *parent)
{
	struct thread_group *group = g_new0(struct thread_group, 1);

	group->threads = g_ptr_array_new();
	group->rows = g_array_new(FALSE, FALSE, sizeof(guint));
	group->parent = parent;
	if (parent) {
		group->depth = parent->depth + 1;
		parent->has_children = true;
	}
	return group;
}

static void add_siblings(const struct folder *folder, GArray *siblings, guint first, guint end)
{
	for (guint i = first; i < end; i += row_at(folder, i)->descendants + 1)
		g_array_append_val(siblings, i);
}

/* The indices of the rows directly under a group, or with NULL of the roots. */
static GArray *rows_under(const struct folder *folder, const struct thread_group *parent)
{
	GArray *siblings = g_array_new(FALSE, FALSE, sizeof(guint));

	if (!parent)
		add_siblings(folder, siblings, 0, folder->rows->len);
	for (guint i = 0; parent && i < parent->rows->len; i++) {
		guint index = g_array_index(parent->rows, guint, i);

		add_siblings(folder, siblings, index + 1,
			     index + 1 + row_at(folder, index)->descendants);
	}
	return siblings;
}

static struct kind *count_kind(const struct folder *folder, GHashTable *kinds, guint index)
{
	g_autofree char *key = folder->key_of(row_at(folder, index)->thread, folder->data);

	if (!key)
		return NULL;

	struct kind *kind = g_hash_table_lookup(kinds, key);

	if (!kind) {
		kind = g_new0(struct kind, 1);
		g_hash_table_insert(kinds, g_steal_pointer(&key), kind);
	}
	kind->size++;
	return kind;
}

/* Pushes the groups under PARENT so that the first comes off PENDING first. */
static void push_children(const struct folder *folder, struct thread_group *parent,
			  GPtrArray *pending)
{
	g_autoptr(GArray) siblings = rows_under(folder, parent);
	g_autoptr(GHashTable) kinds =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GPtrArray) kind_of = g_ptr_array_new();
	g_autoptr(GPtrArray) groups = g_ptr_array_new();

	for (guint i = 0; i < siblings->len; i++)
		g_ptr_array_add(kind_of,
				count_kind(folder, kinds, g_array_index(siblings, guint, i)));
	for (guint i = 0; i < siblings->len; i++) {
		guint index = g_array_index(siblings, guint, i);
		struct kind *kind = kind_of->pdata[i];
		struct thread_group *group = kind ? kind->group : NULL;

		if (!group) {
			group = group_create(parent);
			g_ptr_array_add(groups, group);
		}
		if (kind && kind->size >= folder->min_size)
			kind->group = group;
		g_ptr_array_add(group->threads, row_at(folder, index)->thread);
		g_array_append_val(group->rows, index);
	}
	for (guint i = groups->len; i-- > 0;) {
		struct thread_group *group = groups->pdata[i];

		group->last = i + 1 == groups->len;
		g_ptr_array_add(pending, group);
	}
}

GPtrArray *fold_threads(const GArray *rows, guint min_size, fold_key_func *key_of, void *data)
{
	const struct folder folder = { rows, min_size, key_of, data };
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_destroy);
	g_autoptr(GPtrArray) pending = g_ptr_array_new();

	push_children(&folder, NULL, pending);
	while (pending->len > 0) {
		struct thread_group *group = g_ptr_array_steal_index(pending, pending->len - 1);

		g_ptr_array_add(groups, group);
		push_children(&folder, group, pending);
	}
	return groups;
}
