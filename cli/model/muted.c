/* SPDX-License-Identifier: MIT */
/* The calls that --light has only counted. They have no frame, no caller and no time. */
#include "cli/model/model.h"

#include <string.h>

static guint muted_hash(const void *key)
{
	const struct muted_calls *muted = key;

	return muted->function->id + muted->thread->id * 65599;
}

static gboolean muted_equal(const void *left, const void *right)
{
	const struct muted_calls *a = left, *b = right;

	return a->function == b->function && a->thread == b->thread;
}

void model_count_muted(struct model *model, struct thread *thread, const struct function *function,
		       uint64_t calls, int64_t time_ns)
{
	struct muted_calls key = { thread, function, 0 }, *muted;

	model->any_muted = true;
	if (model->sink->ops->muted &&
	    !model->sink->ops->muted(model->sink, thread, function, calls, time_ns))
		return;
	if (!model->muted)
		model->muted = g_hash_table_new_full(muted_hash, muted_equal, g_free, NULL);
	if (!(muted = g_hash_table_lookup(model->muted, &key)))
		g_hash_table_add(model->muted, muted = g_memdup2(&key, sizeof(key)));
	muted->calls += calls;
}

static int compare_calls(const void *left, const void *right)
{
	const struct muted_calls *a = left, *b = right;

	if (a->calls != b->calls)
		return a->calls > b->calls ? -1 : 1;
	/* Not by id, which depends on the batches that were skipped. */
	return strcmp(a->function->name, b->function->name);
}

GArray *model_muted_functions(const struct model *model)
{
	GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct muted_calls));
	g_autoptr(GList) all = model->muted ? g_hash_table_get_keys(model->muted) : NULL;
	g_autofree uint64_t *calls = all ? g_new0(uint64_t, model->functions->len) : NULL;

	for (const GList *link = all; link; link = link->next) {
		const struct muted_calls *muted = link->data;

		calls[muted->function->id] += muted->calls;
	}
	for (guint id = 0; all && id < model->functions->len; id++) {
		struct muted_calls sum = { NULL, model->functions->pdata[id], calls[id] };

		if (sum.calls)
			g_array_append_val(functions, sum);
	}
	g_array_sort(functions, compare_calls);
	return functions;
}
