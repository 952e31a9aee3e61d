/* SPDX-License-Identifier: MIT */
/* Plays the sorted calls and messages to a model, and checks that the calls nest. */
#include "cli/read/import/cores.h"
#include "cli/read/import/stages.h"
#include "cli/util/heap.h"
#include "cli/util/text.h"

struct feed_thread {
	struct thread *thread;   /* NULL until the model needs it */
	struct log_record *open; /* outermost first */
	uint32_t depth, capacity;
	int64_t queued_ns; /* the end time that this thread last put in feed->ends */
};

struct feed {
	struct call_log *log;
	struct model *model;
	struct host *host;
	struct cores *cores;
	struct feed_thread *threads;
	struct heap ends;   /* the times at which threads have calls to leave */
	GArray *equal;      /* spans of one thread with the same start and end */
	GPtrArray *lineage; /* a thread and its creators */
};

static char *thread_name(const struct log_thread *thread)
{
	const struct word *pid = thread->pid, *tid = thread->tid;
	const struct word *process = pid && pid->process_name ? pid->process_name : pid;

	if (thread->name)
		return g_strdup(thread->name->text);
	if (pid && pid == tid && pid->process_name)
		return g_strdup(process->text);
	/* A pid or tid that is a word gets a made-up number, so the name keeps the word. */
	if (pid && pid != tid && pid->number == ID_UNKNOWN)
		return g_strconcat(process->text, "/", tid->text, NULL);
	return tid->number == ID_UNKNOWN ? g_strdup(tid->text) : NULL;
}

static void create_thread(struct feed *feed, const struct log_thread *from, int64_t time_ns)
{
	struct feed_thread *state = &feed->threads[from->index];
	int64_t pid = from->pid ? word_number(from->pid) : ID_UNKNOWN;
	g_autofree char *name = thread_name(from);

	state->queued_ns = -1;
	state->thread = model_thread_add(feed->model, model_process(feed->model, feed->host, pid),
					 word_number(from->tid), time_ns);
	model_thread_rename(feed->model, state->thread, name);
	if (from->pid && from->pid->process_name)
		state->thread->process->executable =
			model_intern(feed->model, from->pid->process_name->text);
	if (from->parent)
		model_thread_set_parent(state->thread, feed->threads[from->parent->index].thread);
}

/* Adds THREAD to the model, after those of its creators that are not there yet. */
static void create_lineage(struct feed *feed, struct log_thread *thread, int64_t time_ns)
{
	for (; thread && !feed->threads[thread->index].thread; thread = thread->parent)
		g_ptr_array_add(feed->lineage, thread);
	while (feed->lineage->len > 0)
		create_thread(feed, g_ptr_array_steal_index(feed->lineage, feed->lineage->len - 1),
			      time_ns);
}

static struct feed_thread *get_thread(struct feed *feed, uint32_t index, int64_t time_ns)
{
	if (!feed->threads[index].thread)
		create_lineage(feed, feed->log->threads->pdata[index], time_ns);
	return &feed->threads[index];
}

static struct log_record *innermost(const struct feed_thread *state)
{
	return state->depth > 0 ? &state->open[state->depth - 1] : NULL;
}

/*
 * Ends the thread's innermost call, and says on which core the thread goes on. CONTINUES means that
 * another call starts at this instant and names the core itself.
 */
static void leave_call(struct feed *feed, struct feed_thread *state, bool continues)
{
	const struct log_record *call = &state->open[--state->depth];

	model_leave(feed->model, state->thread, call->end_ns, call->how);

	const struct log_record *caller = innermost(state);

	if (continues || (caller && caller->end_ns == call->end_ns))
		return;
	if (!caller)
		cores_leave(feed->cores, state->thread, call->end_ns);
	else if (call->end_cpu != CPU_NONE)
		cores_observe(feed->cores, state->thread, call->end_cpu, call->end_ns);
	else if (caller->kind == RECORD_SPAN)
		cores_resume(feed->cores, state->thread, caller->cpu, call->end_ns);
}

static void leave_calls_before(struct feed *feed, int64_t time_ns)
{
	for (; feed->ends.count > 0 && feed->ends.entries->time < time_ns; heap_pop(&feed->ends)) {
		struct feed_thread *state = feed->ends.entries->item;

		while (innermost(state) && innermost(state)->end_ns <= feed->ends.entries->time)
			leave_call(feed, state, false);
	}
}

/*
 * Whether CALL starts inside OPEN. At the very instant that OPEN ends, only a call of no length
 * can, and only if the log gives it a greater depth.
 */
static bool is_inside(const struct log_record *open, const struct log_record *call)
{
	if (open->end_ns > call->time_ns)
		return true;
	return call->end_ns == call->time_ns && open->kind == RECORD_CALL &&
	       call->kind == RECORD_CALL && call->depth > open->depth;
}

static bool enter_call(struct feed *feed, struct log_record *call)
{
	struct feed_thread *state = get_thread(feed, call->thread, call->time_ns);
	struct word *name = log_word_at(feed->log, call->name);
	const struct log_record *caller;

	while ((caller = innermost(state)) && !is_inside(caller, call))
		leave_call(feed, state, call->cpu != CPU_NONE);
	if (caller && call->end_ns > caller->end_ns) {
		if (!log_fault(feed->log, call, "cut it short",
			       "'%s' starts inside '%s' of line %u but ends %s after it",
			       excerpt(name->text).text, log_excerpt(feed->log, caller->name).text,
			       caller->line, format_duration(call->end_ns - caller->end_ns).text))
			return false;
		call->end_ns = caller->end_ns;
	}
	if (state->depth == LOG_MAX_DEPTH)
		return log_fail_depth(feed->log, call);
	if (!name->function)
		name->function = model_function_named(feed->model, name->text, NULL, 0);
	cores_observe(feed->cores, state->thread, call->cpu, call->time_ns);
	model_enter(feed->model, state->thread, name->function, call->time_ns, false);
	if (state->queued_ns != call->end_ns)
		heap_push(&feed->ends, (struct heap_entry){ call->end_ns, call->thread, state });
	state->queued_ns = call->end_ns;
	if (state->depth == state->capacity) {
		state->capacity = 2 * state->capacity + 4;
		state->open = g_renew(struct log_record, state->open, state->capacity);
	}
	state->open[state->depth++] = *call;
	feed->log->summary.calls++;
	return true;
}

static const char *label_of(struct feed *feed, struct word *word)
{
	if (word && !word->label)
		word->label = model_intern(feed->model, word->text);
	return word ? word->label : NULL;
}

static void add_point(struct feed *feed, const struct log_record *record)
{
	struct call_log *log = feed->log;
	struct feed_thread *state = get_thread(feed, record->thread, record->time_ns);
	const char *name = label_of(feed, log_word_at(log, record->name));
	struct point point = { .kind = POINT_MARK, .time_ns = record->time_ns };
	uint32_t to = record->other;

	if (record->kind == RECORD_MESSAGE)
		to = identities_find(log, log->threads->pdata[record->thread], log_word_at(log, to))
			     ->index;
	if (record->kind == RECORD_MARK) {
		point.mark =
			(struct mark_event){ name ? name : model_intern(feed->model, "instant"),
					     ID_UNKNOWN, NULL };
	} else {
		point.kind = POINT_LINK;
		point.link =
			(struct link_event){ .kind = LINK_MESSAGE,
					     .to = get_thread(feed, to, record->time_ns)->thread,
					     .received_ns = record->end_ns,
					     .cpu = record->cpu,
					     .to_cpu = ID_UNKNOWN,
					     .label = name };
		log->summary.messages++;
	}
	if (innermost(state) && innermost(state)->end_ns > record->time_ns)
		cores_observe(feed->cores, state->thread, record->cpu, record->time_ns);
	model_point(feed->model, state->thread, &point);
}

/*
 * Which of log->calls and log->spans has the next record to play; NULL at the end. Of two that
 * start together in one thread, the longer goes first, since it is the caller.
 */
static struct record_sorter *choose_sorter(const struct call_log *log)
{
	const struct log_record *call = record_sorter_peek(log->calls),
				*span = record_sorter_peek(log->spans);

	if (!call || !span)
		return call ? log->calls : span ? log->spans : NULL;
	if (call->time_ns != span->time_ns)
		return call->time_ns < span->time_ns ? log->calls : log->spans;
	if (call->thread != span->thread)
		return call->thread < span->thread ? log->calls : log->spans;
	return span->kind != RECORD_SPAN || call->end_ns == call->time_ns ||
			       call->end_ns >= span->end_ns
		       ? log->calls
		       : log->spans;
}

static bool is_same_span(const struct log_record *first, const struct log_record *second)
{
	return second && first->kind == RECORD_SPAN && second->kind == RECORD_SPAN &&
	       first->thread == second->thread && first->time_ns == second->time_ns &&
	       first->end_ns == second->end_ns && first->end_ns > first->time_ns;
}

static bool play(struct feed *feed, struct log_record record)
{
	record.time_ns -= feed->log->first_ns;
	if (record.end_ns != TIME_UNKNOWN)
		record.end_ns -= feed->log->first_ns;
	leave_calls_before(feed, record.time_ns);
	if (record.kind == RECORD_SPAN || record.kind == RECORD_CALL)
		return enter_call(feed, &record);
	add_point(feed, &record);
	return true;
}

static bool play_all(struct feed *feed)
{
	struct call_log *log = feed->log;
	GArray *equal = feed->equal;
	struct record_sorter *sorter;

	record_sorter_start(log->calls);
	record_sorter_start(log->spans);
	while (!feed->model->sink->done && (sorter = choose_sorter(log))) {
		struct log_record record = *record_sorter_peek(sorter);

		record_sorter_next(sorter);
		/* In a log written as calls end, the later of two equal spans is the caller. */
		if (log->callers_first < 0 && equal->len < LOG_MAX_DEPTH &&
		    is_same_span(&record, record_sorter_peek(sorter))) {
			g_array_append_val(equal, record);
			continue;
		}
		if (!play(feed, record))
			return false;
		for (; equal->len > 0; equal->len--)
			if (!play(feed, g_array_index(equal, struct log_record, equal->len - 1)))
				return false;
	}
	leave_calls_before(feed, INT64_MAX);
	return !log->error;
}

bool feed_run(struct call_log *log, struct model *model)
{
	g_autofree struct feed_thread *threads = g_new0(struct feed_thread, log->threads->len);
	g_autoptr(Cores) cores = cores_create(model, log->threads->len);
	g_autoptr(GArray) equal = g_array_new(FALSE, FALSE, sizeof(struct log_record));
	g_autoptr(GPtrArray) lineage = g_ptr_array_new();
	struct feed feed = { .log = log,
			     .model = model,
			     .host = model_host(model, NULL, NULL),
			     .cores = cores,
			     .threads = threads,
			     .equal = equal,
			     .lineage = lineage };

	/* A trace's clock cannot be negative. */
	feed.host->origin_ns = MAX(log->first_ns, 0);
	feed.host->clock_offset_ns = log->first_ns < 0 ? log->first_ns : log->epoch_ns;
	model->lost_events += log->lost_events;

	bool done = play_all(&feed);

	/* A log of scheduling alone has no calls to lose. */
	model->lost_calls_unknown |= log->lost_events > 0 && model->functions->len > 0;
	for (guint i = 0; i < log->threads->len; i++)
		get_thread(&feed, i, model->end_ns);
	for (guint i = 0; i < log->threads->len; i++)
		g_free(threads[i].open);
	heap_clear(&feed.ends);
	return done;
}
