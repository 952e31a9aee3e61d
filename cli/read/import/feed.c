/* SPDX-License-Identifier: MIT */
/* Plays the sorted calls and messages to a model, and checks that the calls nest. */
#include "cli/read/import/cores.h"
#include "cli/read/import/lanes.h"
#include "cli/read/import/order.h"
#include "cli/read/import/stages.h"
#include "cli/util/heap.h"
#include "cli/util/text.h"

struct feed {
	struct player player; /* first, so that it leads to the feed */
	struct call_log *log;
	struct model *model;
	struct host *host;
	struct cores *cores;
	struct lanes *threads;
	struct heap ends;   /* the times at which lanes have calls to leave */
	GPtrArray *lineage; /* a thread and its creators */
	uint64_t still_open, unended, rounded, overlapping, async; /* calls, for the notes */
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
	struct lanes *state = &feed->threads[from->index];
	int64_t pid = from->pid ? word_number(from->pid) : ID_UNKNOWN;
	g_autofree char *name = thread_name(from);

	state->thread = model_thread_add(feed->model, model_process(feed->model, feed->host, pid),
					 word_number(from->tid), time_ns);
	state->own =
		(struct lane){ .owner = state, .stack = state->thread->stack, .queued_ns = -1 };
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

static struct lanes *get_thread(struct feed *feed, uint32_t index, int64_t time_ns)
{
	if (!feed->threads[index].thread)
		create_lineage(feed, feed->log->threads->pdata[index], time_ns);
	return &feed->threads[index];
}

static void switch_to(struct feed *feed, struct lane *lane, int64_t time_ns)
{
	struct thread *thread = lane->owner->thread;

	if (!lane->stack)
		lane->stack = model_stack_create(feed->model, thread->process);
	if (thread->stack != lane->stack)
		model_switch_stack(feed->model, thread, lane->stack, time_ns);
}

/*
 * Ends the lane's innermost call, and says on which core the thread goes on. CONTINUES means that
 * another call starts at this instant and names the core itself.
 */
static void leave_call(struct feed *feed, struct lane *lane, bool continues)
{
	const struct log_record *call = &lane->open[--lane->depth];
	struct thread *thread = lane->owner->thread;

	switch_to(feed, lane, call->end_ns);
	model_leave(feed->model, thread, call->end_ns, call->how);

	const struct log_record *caller = lane_innermost(lane);

	if (continues || (caller && caller->end_ns == call->end_ns))
		return;
	if (!caller)
		cores_leave(feed->cores, thread, call->end_ns);
	else if (call->end_cpu != CPU_NONE)
		cores_observe(feed->cores, thread, call->end_cpu, call->end_ns);
	else if (caller->kind == RECORD_SPAN)
		cores_resume(feed->cores, thread, caller->cpu, call->end_ns);
}

static void leave_calls_before(struct feed *feed, int64_t time_ns)
{
	for (; feed->ends.count > 0 && feed->ends.entries->time < time_ns; heap_pop(&feed->ends)) {
		struct lane *lane = feed->ends.entries->item;
		int64_t end_ns = feed->ends.entries->time;

		while (lane_innermost(lane) && lane_innermost(lane)->end_ns <= end_ns)
			leave_call(feed, lane, false);
		if (!lane->owner->further)
			continue;
		if (lane->depth == 0)
			lanes_release(lane);
		switch_to(feed, lanes_foremost(lane->owner), end_ns);
	}
}

/* Makes CALL end with its caller, which it would outlast. */
static bool cut_short(struct feed *feed, struct log_record *call, const struct log_record *caller)
{
	struct call_log *log = feed->log;

	if (!log->is_trace_events &&
	    !log_fault(log, call, "cut it short",
		       "'%s' starts inside '%s' of line %u but ends %s after it",
		       log_excerpt(log, call->name).text, log_excerpt(log, caller->name).text,
		       caller->line, format_duration(call->end_ns - caller->end_ns).text))
		return false;
	call->end_ns = caller->end_ns;
	if (log->is_trace_events && call->how == CALL_OPEN)
		call->how = CALL_UNWOUND;
	else
		feed->rounded += log->is_trace_events;
	return true;
}

/* Chooses the lane for CALL, and leaves the calls there that are not its callers. */
static struct lane *make_room(struct feed *feed, const struct log_record *call)
{
	struct lanes *lanes = get_thread(feed, call->thread, call->time_ns);
	struct placement place =
		feed->log->is_trace_events
			? lanes_place(lanes, call, feed->log->rounding_ns)
			: (struct placement){ &lanes->own, lane_callers(&lanes->own, call) };

	while (place.lane->depth > place.depth) {
		struct log_record *earlier = lane_innermost(place.lane);

		feed->rounded += earlier->end_ns > call->time_ns;
		earlier->end_ns = MIN(earlier->end_ns, call->time_ns);
		leave_call(feed, place.lane, call->cpu != CPU_NONE);
	}
	feed->async += record_is_async(call);
	feed->overlapping += place.lane != &lanes->own && !place.lane->track && place.depth == 0;
	return place.lane;
}

static bool enter_call(struct feed *feed, struct log_record *call)
{
	struct lane *lane = make_room(feed, call);
	struct thread *thread = lane->owner->thread;
	struct word *name = log_word_at(feed->log, call->name);
	const struct log_record *caller = lane_innermost(lane);

	if (caller && call->end_ns > caller->end_ns && !cut_short(feed, call, caller))
		return false;
	if (lane->depth == LOG_MAX_DEPTH)
		return log_fail_depth(feed->log, call);
	if (!name->function)
		name->function = model_function_named(feed->model, name->text, NULL, 0);
	cores_observe(feed->cores, thread, call->cpu, call->time_ns);
	switch_to(feed, lane, call->time_ns);
	model_enter(feed->model, thread, name->function, call->time_ns, false);
	if (lane->queued_ns != call->end_ns)
		heap_push(&feed->ends, (struct heap_entry){ call->end_ns, call->thread, lane });
	lane->queued_ns = call->end_ns;
	lane_push(lane, call);
	if (lane->owner->further)
		switch_to(feed, lanes_foremost(lane->owner), call->time_ns);
	feed->still_open += call->how == CALL_OPEN;
	feed->unended += call->how == CALL_UNWOUND && feed->log->is_trace_events;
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
	struct lanes *state = get_thread(feed, record->thread, record->time_ns);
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
	if (lane_innermost(&state->own) && lane_innermost(&state->own)->end_ns > record->time_ns)
		cores_observe(feed->cores, state->thread, record->cpu, record->time_ns);
	model_point(feed->model, state->thread, &point);
}

/* The model's times count from the log's first. */
static struct log_record in_model_time(const struct call_log *log, struct log_record record)
{
	if (record.kind == RECORD_SPAN && record.how == CALL_OPEN)
		record.end_ns = log->last_ns;
	record.time_ns -= log->first_ns;
	if (record.end_ns != TIME_UNKNOWN)
		record.end_ns -= log->first_ns;
	return record;
}

static bool play(struct player *player, struct log_record record)
{
	struct feed *feed = (struct feed *) player;

	record = in_model_time(feed->log, record);
	leave_calls_before(feed, record.time_ns);
	if (record.kind != RECORD_SPAN && record.kind != RECORD_CALL)
		add_point(feed, &record);
	else if (!enter_call(feed, &record))
		return false;
	return !feed->model->sink->done;
}

static bool is_last_callee(struct player *player, struct log_record call)
{
	struct feed *feed = (struct feed *) player;
	const struct lane *own = &feed->threads[call.thread].own;

	call = in_model_time(feed->log, call);
	leave_calls_before(feed, call.time_ns);

	uint32_t depth = lane_callers(own, &call);

	return depth > 0 && own->open[depth - 1].end_ns == call.time_ns;
}

static void add_notes(const struct feed *feed)
{
	struct call_log *log = feed->log;

	if (feed->still_open > 0)
		log_note(log, "%s had not ended when the log did",
			 counted(feed->still_open, "call").text);
	if (feed->unended > 0)
		log_note(log, "took %s with no end as unwound when the caller ended",
			 counted(feed->unended, "call").text);
	if (feed->rounded > 0)
		log_note(log, "shortened %s by at most %s, which is the rounding of the times",
			 counted(feed->rounded, "call").text,
			 format_duration(log->rounding_ns).text);
	if (feed->overlapping > 0)
		log_note(log,
			 "%s overlapped another without nesting, and went on another stack of the "
			 "thread at full length",
			 counted(feed->overlapping, "call").text);
	if (feed->async > 0)
		log_note(log, "put %s on other stacks of their threads, beside the calls",
			 counted(feed->async, "async span").text);
}

bool feed_run(struct call_log *log, struct model *model)
{
	g_autofree struct lanes *threads = g_new0(struct lanes, log->threads->len);
	g_autoptr(Cores) cores = cores_create(model, log->threads->len);
	g_autoptr(GPtrArray) lineage = g_ptr_array_new();
	struct feed feed = { .player = { play, is_last_callee },
			     .log = log,
			     .model = model,
			     .host = model_host(model, NULL, NULL),
			     .cores = cores,
			     .threads = threads,
			     .lineage = lineage };

	/* A trace's clock cannot be negative. */
	feed.host->origin_ns = MAX(log->first_ns, 0);
	feed.host->clock_offset_ns = log->first_ns < 0 ? log->first_ns : log->epoch_ns;
	model->lost_events += log->lost_events;
	order_play(log, &feed.player);
	leave_calls_before(&feed, INT64_MAX);
	add_notes(&feed);
	/* A log of scheduling alone has no calls to lose. */
	model->lost_calls_unknown |= log->lost_events > 0 && model->functions->len > 0;
	for (guint i = 0; i < log->threads->len; i++)
		get_thread(&feed, i, model->end_ns);
	for (guint i = 0; i < log->threads->len; i++)
		lanes_deinit(&threads[i]);
	heap_clear(&feed.ends);
	return !log->error;
}
