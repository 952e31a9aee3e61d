/* SPDX-License-Identifier: MIT */
/* Events that are passed on as they are: the program's own tracepoints, and a kernel's events. */
#include "cli/ctf/export-events.h"
#include "cli/read/decoder/decoder.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#define SEE_INSPECT "'threadline inspect' lists them"

struct marks {
	struct model *model;
	uint64_t unattributed;
	const char *example; /* the name of one of those events */
	bool from_lttng;     /* as that one is */
};

static void count_unattributed(struct marks *self, const struct event *event)
{
	if (self->unattributed++ > 0)
		return;
	self->example = event->name;
	self->from_lttng = g_strcmp0(trace_env(event->trace, "tracer_name"), "lttng-ust") == 0;
}

static bool on_user_event(void *state, const struct event *event)
{
	struct marks *self = state;
	struct thread *thread = event_thread(event);

	if (!thread) {
		count_unattributed(self, event);
		return true;
	}
	if (!thread->name)
		model_thread_rename(self->model, thread, event->procname);

	g_autoptr(GVariant) fields = self->model->sink->ops->point ? event_payload(event) : NULL;

	model_point(self->model, thread,
		    &(struct point){ .kind = POINT_MARK,
				     .time_ns = event->time_ns,
				     .mark = { event->name, event->cpu, fields } });
	return true;
}

static bool on_kernel_event(void *state, const struct event *event)
{
	struct sink *sink = ((struct marks *) state)->model->sink;

	count_unattributed(state, event);
	if (sink->ops->kernel_event) {
		g_autoptr(GVariant) fields = event_payload(event);

		sink->ops->kernel_event(sink, event->trace->host, event->time_ns,
					&(struct mark_event){ event->name, event->cpu, fields });
	}
	return false;
}

static bool finish(void *state, GError **error G_GNUC_UNUSED)
{
	const struct marks *self = state;

	if (self->unattributed > 0 && self->from_lttng)
		reader_warning(
			"%s user events are left out, as their threads are unknown; record with 'lttng add-context -u -t vtid -t vpid'",
			format_count(self->unattributed).text);
	else if (self->unattributed > 0)
		reader_warning("left out %s of another tracer, such as '%s', for lack of a 'vtid' "
			       "context; " SEE_INSPECT,
			       counted(self->unattributed, "event").text,
			       excerpt(self->example).text);
	return true;
}

static bool finish_kernel(void *state, GError **error G_GNUC_UNUSED)
{
	const struct marks *self = state;

	if (self->unattributed > 0 && self->model->threads->len == 0)
		reader_warning(
			"the kernel trace has %s, such as '%s', but none of the scheduler's, "
			"which tell of threads; " SEE_INSPECT,
			counted(self->unattributed, "event").text, excerpt(self->example).text);
	return true;
}

static void *create(struct model *model)
{
	struct marks *self = g_new0(struct marks, 1);

	self->model = model;
	return self;
}

static bool is_user_trace(const struct trace *trace)
{
	return !trace->kernel;
}

static bool is_from_kernel(const struct trace *trace)
{
	return trace->kernel && g_strcmp0(trace_env(trace, EXPORT_ENV_KERNEL), "derived") != 0;
}

static const struct event_handler user_handlers[] = {
	{ EVENT_PROVIDER ":*", event_ignore, { NULL } },
	{ EVENT_PROVIDER "_*:*", event_ignore, { NULL } },
	{ "*", on_user_event, { NULL } },
	{ 0 },
};

static const struct event_handler kernel_handlers[] = {
	{ "*", on_kernel_event, { NULL } },
	{ 0 },
};

const struct decoder marks_decoder = {
	.handlers = user_handlers,
	.create = create,
	.destroy = g_free,
	.accepts = is_user_trace,
	.finish = finish,
};

const struct decoder kernel_copy_decoder = {
	.handlers = kernel_handlers,
	.create = create,
	.destroy = g_free,
	.accepts = is_from_kernel,
	.finish = finish_kernel,
};
