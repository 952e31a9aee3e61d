/* SPDX-License-Identifier: MIT */
/* The samples of `record --sample`, and the stacks of `stacks --unwind`. */
#include "cli/read/sample/frames.h"
#include "cli/read/sched/scheduler.h"
#include "cli/util/nanoseconds.h"

struct sampled_trace {
	struct frames *frames;
	GHashTable *latest; /* tid -> GArray of the frames of its latest sample */
	int64_t period_ns;
	bool beside_calls;
};

struct samples {
	struct scheduler *scheduler;
	GHashTable *traces; /* struct trace -> struct sampled_trace */
};

static void sampled_trace_destroy(void *data)
{
	struct sampled_trace *trace = data;

	frames_destroy(trace->frames);
	g_hash_table_unref(trace->latest);
	g_free(trace);
}

static void *create(struct model *model)
{
	struct samples *self = g_new0(struct samples, 1);

	self->scheduler = scheduler_create(model);
	self->traces = g_hash_table_new_full(NULL, NULL, NULL, sampled_trace_destroy);
	return self;
}

static void destroy(void *state)
{
	struct samples *self = state;

	scheduler_destroy(self->scheduler);
	g_hash_table_unref(self->traces);
	g_free(self);
}

static int64_t env_number(const struct trace *trace, const char *key)
{
	const char *text = trace_env(trace, key);

	return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static struct sampled_trace *sampled_trace(struct samples *self, const struct trace *trace)
{
	struct sampled_trace *sampled = g_hash_table_lookup(self->traces, trace);
	struct model *model = self->scheduler->model;
	const GPtrArray *all = trace_all(trace);

	if (sampled)
		return sampled;
	sampled = g_new0(struct sampled_trace, 1);
	sampled->frames = frames_create(model);
	sampled->latest = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
	sampled->period_ns = CLAMP(env_number(trace, SAMPLE_PERIOD_KEY), 0, NS_PER_S);
	for (guint i = 0; i < all->len; i++)
		sampled->beside_calls |= trace_declares(all->pdata[i], "threadline:calls");
	model->sampled |= sampled->period_ns > 0;
	model->samples_lack_kernel |=
		sampled->period_ns > 0 && !env_number(trace, SAMPLE_KERNEL_KEY);
	g_hash_table_insert(self->traces, (void *) trace, sampled);
	return sampled;
}

static struct thread *thread_of(struct samples *self, const struct event *event, int64_t pid,
				int64_t tid)
{
	struct thread *thread = scheduler_thread(self->scheduler, event, pid, tid, "");

	/* In a flight recording, the first that is heard of a thread's calls comes after them. */
	if (thread && !thread->ended && sampled_trace(self, event->trace)->beside_calls)
		thread->batched = true;
	return thread;
}

static void describe(struct samples *self, const struct event *event,
		     const struct sample_thread_fields *fields)
{
	struct thread *thread =
		scheduler_thread(self->scheduler, event, fields->pid, fields->tid, fields->name);
	const struct module *program =
		frames_module(sampled_trace(self, event->trace)->frames, fields->program);

	if (!thread)
		return;
	if (program)
		thread->process->executable = program->path;
	if (fields->tid == fields->pid && fields->ppid > 0 && thread->process->ppid == ID_UNKNOWN)
		thread->process->ppid = fields->ppid;
	if (fields->ptid <= 0 || thread->ptid != ID_UNKNOWN)
		return;

	/* A flight recorder saw the birth, which is now before the trace's start. */
	struct thread *creator = model_find_thread(event->trace->host, fields->ptid);

	thread->ptid = fields->ptid;
	if (creator && creator->process->pid == fields->ppid)
		model_thread_set_parent(thread, creator);
}

static void on_fork(struct samples *self, const struct event *event,
		    const struct sample_thread_fields *fields)
{
	scheduler_fork(self->scheduler, event, thread_of(self, event, fields->ppid, fields->ptid),
		       fields->pid, fields->tid);
}

static void on_exit_record(struct samples *self, const struct event *event,
			   const struct sample_exit_fields *fields)
{
	struct thread *thread =
		scheduler_thread(self->scheduler, event, fields->pid, fields->tid, "");

	g_hash_table_remove(sampled_trace(self, event->trace)->latest,
			    GINT_TO_POINTER(fields->tid));
	if (thread)
		scheduler_exit(self->scheduler, thread, event->time_ns);
}

static struct sample_event decode(struct sampled_trace *trace,
				  const struct sample_sample_fields *fields)
{
	GArray *words = g_hash_table_lookup(trace->latest, GINT_TO_POINTER(fields->tid));
	struct sample_event sample = { .period_ns = trace->period_ns,
				       .rooted = fields->flags & SAMPLE_ROOTED,
				       .in_kernel = fields->flags & SAMPLE_IN_KERNEL };

	if (!words) {
		words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
		g_hash_table_insert(trace->latest, GINT_TO_POINTER(fields->tid), words);
	}

	/* After damage, the frames that it keeps are unknown. */
	bool continues = fields->kept <= words->len &&
			 (uint64_t) fields->kept + fields->frames.count <= MODEL_MAX_DEPTH;

	g_array_set_size(words, continues ? fields->kept : 0);
	g_array_append_vals(words, fields->frames.at, fields->frames.count);
	frames_resolve(trace->frames, words, &sample);
	if (!continues)
		g_array_set_size(words, 0);
	sample.rooted &= continues;
	return sample;
}

static void on_sample(struct samples *self, const struct event *event,
		      const struct sample_sample_fields *fields)
{
	struct model *model = self->scheduler->model;
	struct thread *thread = thread_of(self, event, fields->pid, fields->tid);

	if (!thread)
		return;

	struct point point = { .kind = POINT_SAMPLE,
			       .time_ns = event->time_ns,
			       .sample = decode(sampled_trace(self, event->trace), fields) };

	if (thread->helper) {
		const struct function *overhead = model_overhead(model);

		point.sample.stack = model_path(model, &overhead, 1);
		point.sample.rooted = point.sample.overhead = true;
	}
	model_point(model, thread, &point);
}

/* The frames are open, and their entries are not in the trace. */
static void on_stack(struct samples *self, const struct event *event,
		     const struct sample_sample_fields *fields)
{
	struct model *model = self->scheduler->model;
	struct thread *thread = thread_of(self, event, fields->pid, fields->tid);

	if (!thread || thread->ended || thread->stack->depth > 0)
		return;
	if (fields->frames.count == 0) {
		model_gap(model, thread, event->time_ns);
		return;
	}

	struct sample_event sample = decode(sampled_trace(self, event->trace), fields);

	if (!sample.rooted)
		model_enter(model, thread, model_unknown_callers(model), event->time_ns, true);
	for (uint32_t i = 0; i < sample.stack->depth; i++)
		model_enter(model, thread, sample.stack->functions[i], event->time_ns, true);
}

static bool take(void *state, const struct event *event, unsigned int id, const void *structure)
{
	const union sample_fields *fields = structure;
	struct samples *self = state;

	switch (id) {
	case SAMPLE_EVENT_module:
		frames_add_module(sampled_trace(self, event->trace)->frames, &fields->module);
		return true;
	case SAMPLE_EVENT_fork:
		on_fork(self, event, &fields->thread);
		describe(self, event, &fields->thread);
		return true;
	case SAMPLE_EVENT_thread:
		describe(self, event, &fields->thread);
		return true;
	case SAMPLE_EVENT_exit:
		on_exit_record(self, event, &fields->exit);
		return true;
	case SAMPLE_EVENT_sample:
		on_sample(self, event, &fields->sample);
		return true;
	case SAMPLE_EVENT_stack:
		on_stack(self, event, &fields->sample);
		return true;
	case SAMPLE_EVENT_lost:
		self->scheduler->model->lost_samples += CLAMP(fields->lost.count, 1, UINT32_MAX);
		return true;
	default:
		return false;
	}
}

static bool accepts(const struct trace *trace)
{
	return trace_declares(trace, sample_schema.class(SAMPLE_EVENT_sample).name);
}

static void lost(void *state, const struct loss *loss)
{
	g_hash_table_remove_all(sampled_trace(state, loss->trace)->latest);
}

static bool finish(void *state, GError **error)
{
	return scheduler_finish(((struct samples *) state)->scheduler, error);
}

const struct decoder sample_decoder = {
	.schema = &sample_schema,
	.take = take,
	.create = create,
	.destroy = destroy,
	.accepts = accepts,
	.lost = lost,
	.finish = finish,
};
