/* SPDX-License-Identifier: MIT */
/* What became of the modules that --patch and --libcalls were to change. */
#include "cli/model/model.h"

void model_add_patched(struct model *model, const struct patched_module *module)
{
	struct patched_module *known;
	const char *path = model_intern(model, module->path);

	if (!model->patched)
		model->patched = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	if (!(known = g_hash_table_lookup(model->patched, path))) {
		known = g_new0(struct patched_module, 1);
		known->path = path;
		g_hash_table_insert(model->patched, (char *) path, known);
	}
	known->traced = MAX(known->traced, module->traced);
	known->left_alone = MAX(known->left_alone, module->left_alone);
	if (module->problem && !known->problem)
		known->problem = model_intern(model, module->problem);
}

static int by_falling_address(const void *left, const void *right)
{
	return (GPOINTER_TO_SIZE(left) < GPOINTER_TO_SIZE(right)) -
	       (GPOINTER_TO_SIZE(left) > GPOINTER_TO_SIZE(right));
}

void model_add_stubs(struct model *model, uint64_t start, uint64_t size)
{
	if (!model->stubs)
		model->stubs = g_tree_new(by_falling_address);
	g_tree_insert(model->stubs, GSIZE_TO_POINTER(start), GSIZE_TO_POINTER(size));
}

bool model_is_stub(const struct model *model, uint64_t address)
{
	GTreeNode *below =
		model->stubs ? g_tree_lower_bound(model->stubs, GSIZE_TO_POINTER(address)) : NULL;

	return below && address - GPOINTER_TO_SIZE(g_tree_node_key(below)) <
				GPOINTER_TO_SIZE(g_tree_node_value(below));
}

static int compare_paths(const void *left, const void *right)
{
	const struct patched_module *a = left, *b = right;

	return g_strcmp0(a->path, b->path);
}

GList *model_patched_modules(const struct model *model)
{
	return model->patched ? g_list_sort(g_hash_table_get_values(model->patched), compare_paths)
			      : NULL;
}
