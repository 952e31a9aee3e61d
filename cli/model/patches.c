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
