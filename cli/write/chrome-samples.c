/* SPDX-License-Identifier: MIT */
/* Draws stretches of samples as slices, since neither Perfetto nor speedscope shows "P" events. */
#include "cli/write/chrome-samples.h"

#include "cli/model/order.h"
#include "cli/read/import/import.h"
#include "cli/render/json.h"
#include "cli/write/chrome-lane.h"

struct sampled_row {
	struct chrome_lane lane; /* its row is all zeros until it is named */
	guint order;
	bool shown;
};

struct drawing {
	struct sink sink;
	struct chrome_file *file;
	struct labels *labels;
	int64_t begin_ns;
	struct sampled_row *rows; /* by thread id */
	GHashTable *names;        /* function -> its name in JSON */
};

static struct drawing *drawing_of(struct sink *sink)
{
	return sink_owner(sink, struct drawing, sink);
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct drawing *self = drawing_of(sink);
	struct sampled_row *row = &self->rows[thread->id];

	if (!row->shown)
		return;
	if (!row->lane.row.pid) {
		const struct label *label = &self->labels->threads[thread->id];
		g_autofree char *name = g_strconcat(label->name, SAMPLED_ROW_SUFFIX, NULL);

		row->lane.row =
			(struct chrome_row){ label->pid, labels_spare_number(self->labels) };
		chrome_name_row(self->file, row->lane.row, "thread", name, row->order);
	}
	chrome_lane_begin(self->file, &row->lane, MAX(frame->start_ns, self->begin_ns));
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how G_GNUC_UNUSED)
{
	struct drawing *self = drawing_of(sink);
	char *name = g_hash_table_lookup(self->names, frame->function);

	if (!self->rows[thread->id].shown)
		return;
	if (!name) {
		name = json_quote(frame->function->name);
		g_hash_table_insert(self->names, (void *) frame->function, name);
	}
	chrome_lane_end(self->file, &self->rows[thread->id].lane, end_ns,
			(struct chrome_look){ .category = CHROME_SAMPLED_CATEGORY, .name = name });
}

bool chrome_put_samples(struct chrome_file *file, struct stretches *stretches,
			struct labels *labels, const GArray *rows, int64_t begin_ns, GError **error)
{
	static const struct sink_ops ops = { .enter = on_enter, .leave = on_leave };
	g_autofree struct sampled_row *sampled = g_new0(struct sampled_row, labels->count);
	g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct drawing self = { { .ops = &ops }, file, labels, begin_ns, sampled, names };

	for (guint i = 0; i < rows->len; i++)
		sampled[g_array_index(rows, struct thread_row, i).thread->id] =
			(struct sampled_row){ .order = i, .shown = true };

	bool ok = sorter_replay(&stretches->sorter, &self.sink, false, error);

	for (guint id = 0; id < labels->count; id++)
		chrome_lane_close(file, &sampled[id].lane);
	return ok;
}
