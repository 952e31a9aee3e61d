/* SPDX-License-Identifier: MIT */
/* Leaves the shortest calls out of the user-space traces, for --min-duration and --max-size. */
#include "cli/os/files.h"
#include "cli/util/output.h"
#include "cli/write/compass/user-events.h"
#include "cli/write/thinner.h"

/* For the list of the directory's files, which is written last. */
#define RESERVED_SIZE 1024

static bool write_thinned(struct ctf_export *export, GError **error)
{
	__attribute__((cleanup(sorter_deinit))) struct sorter kept;

	return sorter_init(&kept, export->directory, error) &&
	       thinner_copy(&export->events, export->threshold_ns, &kept, error) &&
	       export_write_user_traces(export, &kept, error);
}

static bool write_calls(struct ctf_export *export, GError **error)
{
	return export->threshold_ns > 0 ? write_thinned(export, error)
					: export_write_user_traces(export, &export->events, error);
}

static bool remove_user_traces(const struct ctf_export *export, GError **error)
{
	for (guint i = 0; i < export->model->hosts->len; i++) {
		g_autofree char *path =
			export_trace_path(export, export->model->hosts->pdata[i], "ust");

		if (!remove_tree(path, error))
			return false;
	}
	return true;
}

static bool measure(struct ctf_export *export, struct budget *budget, GError **error)
{
	g_autofree size_t *sizes = g_new0(size_t, export->labels.count);

	for (guint id = 1; id < export->labels.count; id++)
		sizes[id] = user_call_size(export, &export->labels.threads[id]);
	return thinner_measure(&export->events, export->threshold_ns, sizes, budget, error) &&
	       thinner_measure(&export->stretches.sorter, export->threshold_ns, sizes, budget,
			       error);
}

bool export_fit_user_traces(struct ctf_export *export, GError **error)
{
	const struct export_limits *limits = &export->limits;
	g_autofree struct budget *budget = g_new0(struct budget, 1);

	export->threshold_ns = limits->min_duration_ns;
	if (limits->max_size == 0)
		return write_calls(export, error);
	if (!measure(export, budget, error))
		return false;
	budget_add(budget, WEIGHT_KEEP, tree_size(export->directory) + RESERVED_SIZE);

	/* What the other events take shows only once they are written; then it may need a new try.
	 */
	for (int64_t needed_ns = budget_threshold(budget, limits->max_size);;) {
		export->threshold_ns = MAX(needed_ns, limits->min_duration_ns);
		if (!write_calls(export, error))
			return false;

		uint64_t size = tree_size(export->directory) + RESERVED_SIZE;
		int64_t tried_ns = needed_ns;

		if (size > limits->max_size) {
			budget->kept_bytes += size - MIN(budget_size(budget, tried_ns), size);
			needed_ns = budget_threshold(budget, limits->max_size);
		}
		if (needed_ns == tried_ns) {
			budget_warn(needed_ns, limits->max_size, size <= limits->max_size);
			return true;
		}
		if (!remove_user_traces(export, error))
			return false;
	}
}
