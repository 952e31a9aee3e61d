/* SPDX-License-Identifier: MIT */
/* The Chrome export, for Perfetto and speedscope: sorts the events, and fits them to a size. */
#include "cli/render/json.h"
#include "cli/util/error.h"
#include "cli/write/chrome-threads.h"
#include "cli/write/exporter.h"

#define PERFETTO_MAX_DEPTH 512

struct chrome {
	struct sorter sorter;
	struct stretches stretches;
	struct sink_ops ops;
	const struct export_options *options;
};

static void describe_muted(struct chrome_file *file, const struct model *model)
{
	g_autoptr(GArray) functions = model_muted_functions(model);

	for (guint i = 0; i < functions->len; i++) {
		const struct muted_calls *muted = &g_array_index(functions, struct muted_calls, i);
		g_autofree char *name = json_quote(muted->function->name);

		g_string_append_printf(file->other_data,
				       "%s{\"name\":%s,\"calls\":%" G_GUINT64_FORMAT "}%s",
				       i ? "," : ",\"muted\":[", name, muted->calls,
				       i + 1 < functions->len ? "" : "]");
	}
}

static bool write_chrome(struct sink *sink, const struct model *model, FILE *out, GError **error)
{
	struct chrome *self = sink_owner(sink, struct chrome, sorter.sink);
	const struct selection *selection = self->options->selection;
	__attribute__((cleanup(chrome_file_deinit))) struct chrome_file file;

	chrome_file_init(&file, self->options->limits.min_duration_ns);
	stretches_finish(&self->stretches);
	describe_muted(&file, model);
	if (model->sampled)
		g_string_append_printf(file.other_data, ",\"lost_samples\":%" G_GUINT64_FORMAT,
				       model->lost_samples);
	if (self->options->limits.max_size > 0) {
		if (!chrome_put_events(&file, &self->sorter, &self->stretches, model, selection,
				       error))
			return false;
		chrome_file_fit(&file, self->options->limits.max_size);
	}
	chrome_file_begin(&file, out);
	if (!chrome_put_events(&file, &self->sorter, &self->stretches, model, selection, error))
		return false;
	chrome_file_end(&file, model->lost_events);
	if (file.deepest > PERFETTO_MAX_DEPTH)
		warning("calls nest %u deep, and Perfetto leaves out those deeper than %d; speedscope and 'threadline view' show them",
			file.deepest, PERFETTO_MAX_DEPTH);
	return true;
}

static void on_sample(struct sink *sink, struct thread *thread, const struct point *point)
{
	stretches_add(&sink_owner(sink, struct chrome, sorter.sink)->stretches, thread, point);
}

static void destroy(struct sink *sink)
{
	struct chrome *self = sink_owner(sink, struct chrome, sorter.sink);

	sorter_deinit(&self->sorter);
	stretches_deinit(&self->stretches);
	g_free(self);
}

static struct sink *create(const struct export_options *options, GError **error)
{
	struct chrome *self = g_new0(struct chrome, 1);

	self->options = options;
	if (sorter_init(&self->sorter, NULL, error) &&
	    stretches_init(&self->stretches, NULL, error)) {
		self->ops = sorter_ops;
		self->ops.sample = on_sample;
		self->sorter.sink.ops = &self->ops;
		self->sorter.sink.wants_values = !options->without_values;
		return &self->sorter.sink;
	}
	destroy(&self->sorter.sink);
	return NULL;
}

const struct exporter chrome_exporter = { create, write_chrome, destroy };
