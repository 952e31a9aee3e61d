/* SPDX-License-Identifier: MIT */
/* The CTF export's sink, and the layout of its directory. */
#include "cli/write/compass/ctf-export.h"

#include "cli/util/error.h"
#include "cli/write/compass/export.h"

/* Trace Compass chooses the names of events and fields by the tracer's version. */
#define TRACER_MAJOR 2
#define TRACER_MINOR 13
#define MAX_HOST_NAME 64

static struct ctf_export *export_of(struct sink *sink)
{
	return sink_owner(sink, struct ctf_export, events.sink);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct sorter *scheduling = &export_of(sink)->scheduling;

	sorter_ops.point(sink, thread, point);
	if (point->kind == POINT_SCHED ||
	    (point->kind == POINT_LINK && point->link.kind == LINK_WAKEUP))
		sorter_ops.point(&scheduling->sink, thread, point);
	if (point->kind == POINT_WAIT && point->wait.by && !point->wait.ongoing &&
	    point->wait.by_ns != TIME_UNKNOWN) {
		struct point wakeup = *point;

		wakeup.time_ns = point->wait.by_ns;
		sorter_add_late_point(scheduling, thread, &wakeup);
	}
	sink->done |= scheduling->sink.done;
}

static void on_sample(struct sink *sink, struct thread *thread, const struct point *point)
{
	sorter_ops.point(sink, thread, point);
	stretches_add(&export_of(sink)->stretches, thread, point);
}

static void on_kernel_event(struct sink *sink, const struct host *host, int64_t time_ns,
			    const struct mark_event *event)
{
	export_copy_kernel_event(export_of(sink), host, time_ns, event);
}

struct ctf_export *ctf_export_create(const char *directory, const char *final_path, GError **error)
{
	g_autoptr(CtfExport) export = g_new0(struct ctf_export, 1);
	g_autofree char *names = g_build_filename(final_path, SYMBOLS_ELF, NULL);

	export->directory = g_strdup(directory);
	export->names_path = g_canonicalize_filename(names, NULL);
	export->until_ns = INT64_MAX;
	export->kernels = g_hash_table_new_full(NULL, NULL, NULL, kernel_trace_destroy);
	if (!sorter_init(&export->events, directory, error) ||
	    !sorter_init(&export->scheduling, directory, error) ||
	    !stretches_init(&export->stretches, directory, error))
		return NULL;
	export->ops = sorter_ops;
	export->ops.point = on_point;
	export->ops.sample = on_sample;
	export->ops.kernel_event = on_kernel_event;
	export->events.sink.ops = &export->ops;
	return g_steal_pointer(&export);
}

void ctf_export_select(struct ctf_export *export, const struct selection *selection)
{
	export->selection = selection;
	export->begin_ns = MAX(selection->since_ns, 0);
	export->until_ns = selection->until_ns;
}

void ctf_export_limit(struct ctf_export *export, struct export_limits limits)
{
	export->limits = limits;
}

struct sink *ctf_export_sink(struct ctf_export *export)
{
	return &export->events.sink;
}

/* The first host's traces are "ust" and "kernel"; another's are "ust-2-NAME" and so on. */
char *export_trace_path(const struct ctf_export *export, const struct host *host,
			const char *domain)
{
	if (host->id == 0)
		return g_build_filename(export->directory, domain, NULL);

	g_autofree char *name = g_strndup(host->name ? host->name : "host", MAX_HOST_NAME);

	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
	return g_strdup_printf("%s/%s-%u-%s", export->directory, domain, host->id + 1, name);
}

/* Trace Compass takes two traces for one host's only if their clocks share a UUID. */
static char *made_up_uuid(const struct ctf_export *export, const struct host *host)
{
	g_autofree char *seed = g_strdup_printf("%s %u", export->names_path, host->id);
	g_autofree char *hex = g_compute_checksum_for_string(G_CHECKSUM_SHA256, seed, -1);

	return g_strdup_printf("%.8s-%.4s-%.4s-%.4s-%.12s", hex, hex + 8, hex + 12, hex + 16,
			       hex + 20);
}

struct ctf_writer *export_create_trace(const struct ctf_export *export, const struct host *host,
				       const char *domain, const struct ctf_field *context,
				       GError **error)
{
	g_autofree char *path = export_trace_path(export, host, domain);
	g_autofree char *uuid =
		host->clock_uuid ? g_strdup(host->clock_uuid) : made_up_uuid(export, host);
	struct ctf_writer *writer = ctf_writer_create(
		path, &(struct ctf_clock){ uuid, host->clock_offset_ns }, context, error);

	if (!writer)
		return NULL;
	if (host->name)
		ctf_writer_env(writer, "hostname", host->name);
	ctf_writer_env(writer, "domain", domain);
	ctf_writer_env(writer, "tracer_name",
		       g_str_equal(domain, "ust") ? "lttng-ust" : "lttng-modules");
	ctf_writer_env_int(writer, "tracer_major", TRACER_MAJOR);
	ctf_writer_env_int(writer, "tracer_minor", TRACER_MINOR);
	ctf_writer_env_int(writer, "tracer_patchlevel", 0);
	ctf_writer_env(writer, "derived_by", "threadline " THREADLINE_VERSION);
	ctf_writer_env_int(writer, EXPORT_ENV_VERSION, EXPORT_VERSION);
	return writer;
}

static void *write_kernel_traces(void *export)
{
	GError *error = NULL;

	export_write_kernel_traces(export, &error);
	return error;
}

bool ctf_export_finish(struct ctf_export *export, const struct model *model, GError **error)
{
	if (export->failure)
		return fail(error, "%s", export->failure->message);
	export->model = model;
	stretches_finish(&export->stretches);
	labels_init(&export->labels, model, LABELS_AS_A_KERNEL);
	if (!export_write_names(export, error))
		return false;
	if (export->limits.max_size > 0)
		return export_write_kernel_traces(export, error) &&
		       export_fit_user_traces(export, error);

	/* The two halves share only what neither changes. */
	GThread *thread = g_thread_try_new("kernel trace", write_kernel_traces, export, NULL);
	bool ok = export_fit_user_traces(export, error);
	g_autoptr(GError) failure = thread ? g_thread_join(thread) : write_kernel_traces(export);

	return ok && (!failure || fail(error, "%s", failure->message));
}

uint64_t ctf_export_calls(const struct ctf_export *export)
{
	return export->calls;
}

void ctf_export_destroy(struct ctf_export *export)
{
	if (!export)
		return;
	sorter_deinit(&export->events);
	sorter_deinit(&export->scheduling);
	stretches_deinit(&export->stretches);
	labels_deinit(&export->labels);
	g_hash_table_unref(export->kernels);
	g_clear_error(&export->failure);
	g_free(export->directory);
	g_free(export->names_path);
	g_free(export);
}
