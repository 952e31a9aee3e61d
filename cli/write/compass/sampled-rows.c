/* SPDX-License-Identifier: MIT */
/*
 * Stretches of samples as entries and exits, which are all that the Flame Chart draws. It keys a
 * row by name and tid, so the name's suffix gives them a row beside the thread's own. They have a
 * stream of their own and no threadline_id, so that no Threadline reads them back as calls.
 */
#include "cli/write/compass/user-events.h"
#include "cli/write/thinner.h"

struct sampled_row {
	const char *name;    /* NULL until it is first needed */
	uint64_t free_clock; /* after its latest event */
};

struct drawing {
	struct sink sink;
	const struct ctf_export *export;
	struct ctf_writer *const *writers;
	struct ctf_stream **streams; /* by host */
	struct sampled_row *rows;    /* by thread */
	GStringChunk *names;
	uint64_t count;
};

static void put_event(struct drawing *self, const struct thread *thread, enum export_event_id event,
		      int64_t time_ns, const struct function *function)
{
	const struct host *host = thread->process->host;
	const struct label *label = &self->export->labels.threads[thread->id];
	struct sampled_row *row = &self->rows[thread->id];
	struct ctf_stream **stream = &self->streams[host->id];

	if (!selection_shows(self->export->selection, thread))
		return;
	if (!*stream)
		*stream = ctf_writer_stream(self->writers[host->id], "sampled", 1);
	if (!row->name) {
		g_autofree char *name = g_strconcat(label->name, SAMPLED_ROW_SUFFIX, NULL);

		row->name = g_string_chunk_insert(self->names, name);
	}

	/* The trace's first event is the origin of the times in fields, and is not one of these. */
	uint64_t wanted =
		export_clock(self->export, host, MAX(time_ns, self->export->begin_ns + 1));
	uint64_t clock = MAX(wanted, MAX(row->free_clock, ctf_stream_clock(*stream)));
	const union ctf_value values[] = { { .s = label->tid },
					   { .s = label->pid },
					   { .text = row->name },
					   { .u = 0 },
					   { .u = MIN(clock - wanted, UINT32_MAX) },
					   { .u = EXPORT_ADDRESS(function->id) },
					   { .u = EXPORTED_SAMPLED } };

	ctf_write(*stream, event, clock, values);
	row->free_clock = clock + 1;
	self->sink.done |= ctf_writer_failed(self->writers[host->id]);
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	put_event(sink_owner(sink, struct drawing, sink), thread, EXPORT_EVENT_func_entry,
		  frame->start_ns, frame->function);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how G_GNUC_UNUSED)
{
	struct drawing *self = sink_owner(sink, struct drawing, sink);

	put_event(self, thread, EXPORT_EVENT_func_exit, end_ns, frame->function);
	self->count++;
}

static bool draw(struct ctf_export *export, struct sorter *stretches,
		 struct ctf_writer *const *writers, GError **error)
{
	static const struct sink_ops ops = { .enter = on_enter, .leave = on_leave };
	g_autofree struct ctf_stream **streams =
		g_new0(struct ctf_stream *, export->model->hosts->len);
	g_autofree struct sampled_row *rows = g_new0(struct sampled_row, export->labels.count);
	g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 10);
	struct drawing self = { { .ops = &ops }, export, writers, streams, rows, names, 0 };
	bool ok = sorter_replay(stretches, &self.sink, true, error);

	export->calls += self.count;
	return ok;
}

static bool draw_thinned(struct ctf_export *export, struct ctf_writer *const *writers,
			 GError **error)
{
	__attribute__((cleanup(sorter_deinit))) struct sorter kept;

	return sorter_init(&kept, export->directory, error) &&
	       thinner_copy(&export->stretches.sorter, export->threshold_ns, &kept, error) &&
	       draw(export, &kept, writers, error);
}

bool user_draw_samples(struct ctf_export *export, struct ctf_writer *const *writers, GError **error)
{
	return export->threshold_ns > 0 ? draw_thinned(export, writers, error)
					: draw(export, &export->stretches.sorter, writers, error);
}
