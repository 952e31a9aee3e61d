/* SPDX-License-Identifier: MIT */
/*
 * The calls that LTTng's own cyg-profile and cyg-profile-fast libraries record.
 *
 * These write no stacks. Frames that were open when the recording began, or after a loss, show
 * only as exits that have no entry. A look ahead finds those, so that they can be entered first.
 */
#include "cli/read/decoder/decoder.h"
#include "cli/util/error.h"
#include "cli/util/text.h"

extern const struct decoder cyg_profile_decoder;

/*
 * A thread with two events on one CPU within this time has not been away to another CPU and back,
 * so it lost nothing there.
 */
#define SAME_CPU_NS 1000000

enum {
	ADDRESS,
	CALL_SITE
};

struct caller {
	const struct trace *trace;
	const char *procname;
	int64_t seen_ns;
	int cpu;
	guint next_loss; /* those before this index ended before its latest event */
	guint stretch;   /* counts the times that its stack became unknown */
	bool known;
};

struct cyg_profile {
	struct model *model;
	GArray *callers; /* by thread id */
	GArray *losses;
	GHashTable *dumpers;  /* process -> the vtid of the thread that wrote its state dump */
	GHashTable *complete; /* the processes that were seen from their start */
	GHashTable *orphans; /* after the look ahead: stretch_key() -> addresses, innermost first */
	uint64_t calls, unattributed;
	const char *unattributed_path;
};

static struct caller *caller_of(struct cyg_profile *self, const struct thread *thread)
{
	if (thread->id >= self->callers->len)
		g_array_set_size(self->callers, thread->id + 1);
	return &g_array_index(self->callers, struct caller, thread->id);
}

static bool loss_concerns(const struct loss *loss, const struct caller *caller,
			  const struct event *event)
{
	bool stayed_elsewhere = event->cpu == caller->cpu && event->cpu != loss->cpu &&
				event->time_ns - caller->seen_ns < SAME_CPU_NS;

	return loss->trace == event->trace && !stayed_elsewhere;
}

/* Whether calls of this thread may be missing since its latest event. */
static bool follows_loss(const struct cyg_profile *self, struct caller *caller,
			 const struct event *event)
{
	bool lost = false, all_ended = true;

	for (guint i = caller->next_loss; i < self->losses->len; i++) {
		const struct loss *loss = &g_array_index(self->losses, struct loss, i);

		lost |= caller->known && loss_concerns(loss, caller, event) &&
			(loss->to_ns > caller->seen_ns || loss->from_ns >= caller->seen_ns);
		all_ended &= loss->to_ns <= event->time_ns;
		if (all_ended)
			caller->next_loss = i + 1;
	}
	return lost;
}

/* The context keeps the name that a thread had at its first event: the kernel's may be newer. */
static void follow_name(struct cyg_profile *self, struct thread *thread, struct caller *caller,
			const char *procname)
{
	if (!procname || g_strcmp0(procname, caller->procname) == 0)
		return;
	if (caller->procname || !thread->name)
		model_thread_rename(self->model, thread, procname);
	caller->procname = model_intern(self->model, procname);
}

static int64_t stretch_key(const struct thread *thread, const struct caller *caller)
{
	return (int64_t) thread->id << 32 | caller->stretch;
}

static void note_orphan(GHashTable *orphans, int64_t key, uint64_t address)
{
	GArray *addresses = g_hash_table_lookup(orphans, &key);

	if (!addresses) {
		addresses = g_array_new(FALSE, FALSE, sizeof(address));
		g_hash_table_insert(orphans, g_memdup2(&key, sizeof(key)), addresses);
	}
	if (addresses->len < MODEL_MAX_DEPTH)
		g_array_append_val(addresses, address);
}

/*
 * A process whose first call is main() or a static constructor has no frames from before the
 * recording. That spares most traces the look ahead, which takes as long as the main pass.
 */
static bool is_seen_from_start(struct cyg_profile *self, struct process *process,
			       const struct event *event)
{
	const char *name =
		model_function_at(self->model, process, event_uint(event, ADDRESS))->name;

	if (g_str_has_suffix(event->name, "_entry") &&
	    (g_str_equal(name, "main") || g_str_has_prefix(name, "_GLOBAL__sub_I_")))
		g_hash_table_add(self->complete, process);
	return g_hash_table_contains(self->complete, process);
}

static void begin_stretch(struct cyg_profile *self, struct thread *thread, struct caller *caller,
			  const struct event *event)
{
	const struct sink_ops *ops = self->model->sink->ops;

	caller->stretch++;
	if (!ops->enter && !ops->leave)
		return;
	if (!self->orphans &&
	    (caller->known || !is_seen_from_start(self, thread->process, event))) {
		self->orphans = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
						      (GDestroyNotify) g_array_unref);
		trace_look_ahead(event->trace, &cyg_profile_decoder, self->orphans);
	}

	int64_t key = stretch_key(thread, caller);
	const GArray *addresses = self->orphans ? g_hash_table_lookup(self->orphans, &key) : NULL;

	for (guint i = addresses ? addresses->len : 0; i-- > 0;)
		model_enter(self->model, thread,
			    model_function_at(self->model, thread->process,
					      g_array_index(addresses, uint64_t, i)),
			    event->time_ns, true);
}

static struct thread *begin_event(struct cyg_profile *self, const struct event *event)
{
	struct thread *thread = event_thread(event);

	if (!thread) {
		self->unattributed++;
		self->unattributed_path = event->trace->path;
		return NULL;
	}
	if (thread->ended)
		thread = model_thread_born(self->model, event->trace->host, event->vpid,
					   thread->tid, event->time_ns);

	struct caller *caller = caller_of(self, thread);
	bool after_loss = follows_loss(self, caller, event);

	follow_name(self, thread, caller, event->procname);
	self->model->lost_calls_unknown |= after_loss;
	if (after_loss)
		model_gap(self->model, thread, event->time_ns);
	if (after_loss || !caller->known)
		begin_stretch(self, thread, caller, event);
	caller->known = true;
	caller->trace = event->trace;
	caller->seen_ns = event->time_ns;
	caller->cpu = event->cpu;
	self->calls++;
	return thread;
}

static bool is_made_up(const struct event *event)
{
	return event_has(event, CALL_SITE) && event_uint(event, CALL_SITE) == 0;
}

static bool on_entry(void *state, const struct event *event)
{
	struct cyg_profile *self = state;
	struct thread *thread = begin_event(self, event);

	if (thread)
		model_enter(
			self->model, thread,
			model_function_at(self->model, thread->process, event_uint(event, ADDRESS)),
			event->time_ns, is_made_up(event));
	return true;
}

static bool on_exit_event(void *state, const struct event *event)
{
	struct cyg_profile *self = state;
	struct thread *thread = begin_event(self, event);

	if (!thread)
		return true;
	if (thread->stack->depth == 0 && trace_notes(event->trace, &cyg_profile_decoder))
		note_orphan(trace_notes(event->trace, &cyg_profile_decoder),
			    stretch_key(thread, caller_of(self, thread)),
			    event_uint(event, ADDRESS));
	else if (!event_has(event, ADDRESS))
		model_leave(self->model, thread, event->time_ns, CALL_RETURNED);
	else
		model_leave_function(
			self->model, thread,
			model_function_at(self->model, thread->process, event_uint(event, ADDRESS)),
			event->time_ns, is_made_up(event) ? CALL_UNWOUND : CALL_RETURNED);
	return true;
}

/* One thread writes all of a program's state dumps, so another thread means that it called exec. */
static bool on_dump_start(void *state, const struct event *event)
{
	struct cyg_profile *self = state;
	struct thread *first = model_find_thread(event->trace->host, event->vpid);

	if (event->vtid == ID_UNKNOWN || event->vpid == ID_UNKNOWN)
		return false;

	struct process *process = model_process(self->model, event->trace->host, event->vpid);
	int64_t dumper = GPOINTER_TO_SIZE(g_hash_table_lookup(self->dumpers, process));

	g_hash_table_insert(self->dumpers, process, GSIZE_TO_POINTER(event->vtid));
	if (dumper && dumper != event->vtid && first && caller_of(self, first)->known)
		model_unwind(self->model, first, 0, event->time_ns, CALL_UNWOUND);
	return false;
}

static void lost(void *state, const struct loss *loss)
{
	struct cyg_profile *self = state;

	g_array_append_val(self->losses, *loss);
}

/* A frame that is open after a loss may have ended in it. */
static void close_frames_after_loss(struct cyg_profile *self)
{
	for (guint id = 1; id < self->callers->len; id++) {
		const struct caller *caller = &g_array_index(self->callers, struct caller, id);
		struct thread *thread = self->model->threads->pdata[id - 1];

		for (guint i = caller->next_loss;
		     caller->known && thread->stack->depth > 0 && i < self->losses->len; i++) {
			const struct loss *loss = &g_array_index(self->losses, struct loss, i);

			if (loss->trace == caller->trace && loss->to_ns >= caller->seen_ns)
				model_gap(self->model, thread,
					  MIN(loss->to_ns, self->model->end_ns));
		}
	}
}

static bool finish(void *state, GError **error)
{
	static const char fix[] =
		"record with 'lttng add-context -u -t vtid -t vpid -t procname', or with a kernel trace of sched_switch beside it";
	struct cyg_profile *self = state;

	close_frames_after_loss(self);
	self->model->lost_calls_unknown |= self->unattributed > 0;
	if (self->unattributed > 0 && self->calls == 0)
		return fail(error, "the calls in %s have no vtid, so their threads are unknown; %s",
			    self->unattributed_path, fix);
	if (self->unattributed > 0)
		reader_warning(
			"%s entries and exits in %s are left out, as their threads are unknown; %s",
			format_count(self->unattributed).text, self->unattributed_path, fix);
	return true;
}

static void *create(struct model *model)
{
	struct cyg_profile *self = g_new0(struct cyg_profile, 1);

	self->model = model;
	self->callers = g_array_new(FALSE, TRUE, sizeof(struct caller));
	self->losses = g_array_new(FALSE, FALSE, sizeof(struct loss));
	self->dumpers = g_hash_table_new(NULL, NULL);
	self->complete = g_hash_table_new(NULL, NULL);
	return self;
}

static void destroy(void *state)
{
	struct cyg_profile *self = state;

	g_array_unref(self->callers);
	g_array_unref(self->losses);
	g_hash_table_unref(self->dumpers);
	g_hash_table_unref(self->complete);
	g_clear_pointer(&self->orphans, g_hash_table_unref);
	g_free(self);
}

static const struct event_handler handlers[] = {
	{ "lttng_ust_cyg_profile*:func_entry", on_entry, { "addr", "call_site" } },
	{ "lttng_ust_cyg_profile*:func_exit", on_exit_event, { "addr", "call_site" } },
	{ "lttng_ust_statedump:start", on_dump_start, { NULL } },
	{ 0 },
};

const struct decoder cyg_profile_decoder = {
	.handlers = handlers,
	.create = create,
	.destroy = destroy,
	.lost = lost,
	.finish = finish,
};
