/* SPDX-License-Identifier: MIT */
/* Turns waits into spans, and passes them on to the analysis of `threadline waits`. */
#include "cli/view/wait-log.h"

#include "cli/util/sum.h"

#define CAUSE_BUDGET 50000
/* One wait in a long queue has hundreds of holds. */
#define HOLDS_KEPT 6

static guint cause_hash(const void *data)
{
	const struct wait_event *wait = &((const struct wait_cause *) data)->event;
	guint hash = (guint) wait->address;

	hash = hash * 31 + g_direct_hash(wait->stack);
	hash = hash * 31 + g_direct_hash(wait->by);
	return hash * 31 + g_direct_hash(wait->by_stack);
}

static gboolean cause_equal(const void *left, const void *right)
{
	const struct wait_event *a = &((const struct wait_cause *) left)->event;
	const struct wait_event *b = &((const struct wait_cause *) right)->event;

	if (((const struct wait_cause *) left)->process !=
	    ((const struct wait_cause *) right)->process)
		return FALSE;
	return g_str_equal(a->kind, b->kind) && a->address == b->address && a->name == b->name &&
	       a->stack == b->stack && a->by == b->by && a->by_stack == b->by_stack &&
	       a->ongoing == b->ongoing && a->timed_out == b->timed_out;
}

void wait_log_init(struct wait_log *log, struct span_store *store, struct time_span range)
{
	*log = (struct wait_log){
		.analysis = waits_create(false),
		.causes = g_ptr_array_new_with_free_func(g_free),
		.store = store,
		.range = range,
		.cause_set = g_hash_table_new(cause_hash, cause_equal),
		.ongoing = g_array_new(FALSE, TRUE, sizeof(struct point)),
	};
	log->analysis->blocked.until_ns = range.to_ns;
}

void wait_log_deinit(struct wait_log *log)
{
	waits_destroy(log->analysis);
	g_hash_table_unref(log->cause_set);
	g_ptr_array_unref(log->causes);
	g_array_unref(log->ongoing);
}

static uint32_t cause_id(struct wait_log *log, const struct process *process,
			 const struct wait_event *wait)
{
	struct wait_cause wanted = { log->causes->len, process, *wait };
	struct wait_cause *cause = g_hash_table_lookup(log->cause_set, &wanted);

	/* Heap addresses never run out. Without them, the program's text bounds the causes. */
	if (!cause && log->causes->len >= CAUSE_BUDGET) {
		wanted.event.address = 0;
		cause = g_hash_table_lookup(log->cause_set, &wanted);
	}
	if (!cause) {
		cause = g_memdup2(&wanted, sizeof(wanted));
		g_ptr_array_add(log->causes, cause);
		g_hash_table_add(log->cause_set, cause);
	}
	return cause->id;
}

struct span wait_log_span(struct wait_log *log, const struct thread *thread,
			  const struct wait_event *wait, int64_t end_ns)
{
	bool woken = wait->by && !wait->ongoing && wait->by_ns >= 0 && wait->by_ns <= end_ns;
	bool inherited = wait->start_ns < 0 || wait->start_ns <= log->range.from_ns;
	bool open = wait->ongoing || end_ns >= log->range.to_ns;
	int64_t start_ns = MAX(wait->start_ns, 0);

	return (struct span){
		.start_ns = start_ns,
		.end_ns = MAX(start_ns, end_ns),
		.value_ns = woken ? end_ns - wait->by_ns : -1,
		.key = cause_id(log, thread->process, wait),
		.flags = (open ? CALL_OPEN : CALL_RETURNED) | (inherited ? SPAN_INHERITED : 0),
		/* Merging would lose the flags. */
		.pinned = open || inherited,
	};
}

GBytes *wait_log_holds(const struct wait_event *wait)
{
	if (!wait->holds)
		return NULL;

	const struct hold *all = (const struct hold *) wait->holds->data;
	guint count = MIN(wait->holds->len, HOLDS_KEPT);
	struct hold *kept = g_memdup2(all, count * sizeof(*all)), *last = &kept[count - 1];

	for (guint i = count; i < wait->holds->len; i++) {
		*last = (struct hold){ .ns = last->ns };
		if (last->ns != TIME_UNKNOWN)
			sum_add(&last->ns, all[i].ns);
	}
	return g_bytes_new_take(kept, count * sizeof(*kept));
}

static void add_span(struct wait_log *log, const struct thread *thread, struct span span)
{
	spans_add(log->store, spans_row(log->store, thread->id - 1, 0), &span);
}

static struct point *held_wait(struct wait_log *log, const struct thread *thread)
{
	if (thread->id >= log->ongoing->len)
		g_array_set_size(log->ongoing, thread->id + 1);
	return &g_array_index(log->ongoing, struct point, thread->id);
}

/* The end of the wait that was held back is not in the trace: it lasted at least until its dump. */
static void give_up_wait(struct wait_log *log, const struct thread *thread, struct point *held)
{
	struct span span = wait_log_span(log, thread, &held->wait, held->time_ns);

	span.flags |= CALL_GAP;
	add_span(log, thread, span);
	held->wait.ongoing = false;
}

/* A wait that a state dump found is held back, as its end may yet come and report it again. */
void wait_log_add(struct wait_log *log, struct thread *thread, const struct point *point)
{
	struct sink *analysis = &log->analysis->sink;
	struct point *held = held_wait(log, thread);

	log->started = true;
	analysis->ops->point(analysis, thread, point);
	if (held->wait.ongoing && point->wait.start_ns > held->time_ns)
		give_up_wait(log, thread, held);
	*held = *point;
	if (point->wait.ongoing)
		return;

	struct span span = wait_log_span(log, thread, &point->wait, point->time_ns);

	span.details = wait_log_holds(&point->wait);
	add_span(log, thread, span);
}

void wait_log_leave(struct wait_log *log, struct thread *thread, const struct frame *frame,
		    int64_t end_ns, enum call_end how)
{
	struct sink *analysis = &log->analysis->sink;
	struct point *held = held_wait(log, thread);

	analysis->ops->leave(analysis, thread, frame, end_ns, how);
	/* A frame that is later than the wait may be a signal handler's. */
	if (held->wait.ongoing && how == CALL_RETURNED &&
	    (frame->inherited || frame->start_ns <= held->wait.start_ns))
		give_up_wait(log, thread, held);
}

void wait_log_finish(struct wait_log *log, const struct model *model)
{
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];
		const struct wait_event *wait = &held_wait(log, thread)->wait;
		int64_t end_ns = thread->ended ? MIN(thread->end_ns, model->end_ns) : model->end_ns;

		if (wait->ongoing)
			add_span(log, thread, wait_log_span(log, thread, wait, end_ns));
	}
	waits_finish(log->analysis, model);
}
