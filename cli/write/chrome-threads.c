/* SPDX-License-Identifier: MIT */
/*
 * The Chrome export's row for each thread and coroutine, with calls and waits as slices that nest,
 * and arrows between threads.
 */
#include "cli/write/chrome-threads.h"

#include "cli/model/order.h"
#include "cli/render/json.h"
#include "cli/write/chrome-cores.h"
#include "cli/write/chrome-lane.h"
#include "cli/write/chrome-samples.h"

#include <inttypes.h>

struct member {
	bool shown;
	struct wait_event ongoing; /* if it has a kind */
};

/* One run over the sorted events. */
struct run {
	struct sink sink;
	struct chrome_file *file;
	const struct model *model;
	struct labels labels;
	int64_t begin_ns;
	struct chrome_lane *lanes; /* by stack id; a row is all zeros until it is named */
	struct member *members;    /* by thread id */
	char **function_names;     /* in JSON, by id */
	GStringChunk *wait_names;  /* in JSON */
	struct chrome_cores *cores;
};

static struct run *run_of(struct sink *sink)
{
	return sink_owner(sink, struct run, sink);
}

static struct chrome_row row_of(const struct run *run, const struct thread *thread)
{
	const struct label *label = &run->labels.threads[thread->id];

	return (struct chrome_row){ label->pid, label->tid };
}

static struct chrome_lane *lane_of(struct run *run, const struct thread *thread)
{
	struct chrome_lane *lane = &run->lanes[thread->stack->id];

	if (G_LIKELY(lane->row.pid))
		return lane;
	lane->row = row_of(run, thread);
	if (thread->stack->number) {
		g_autofree char *name =
			g_strdup_printf("coroutine %" PRIu32, thread->stack->number);

		lane->row.tid = labels_spare_number(&run->labels);
		chrome_name_row(run->file, lane->row, "thread", name,
				run->labels.count + thread->stack->number);
	}
	return lane;
}

static void write_wait(struct run *run, const struct thread *thread, const struct wait_event *wait,
		       int64_t end_ns)
{
	struct chrome_lane *lane = lane_of(run, thread);
	const struct call_stack *stack = thread->stack;
	g_autofree char *title = wait->name ? g_strdup_printf("wait: %s %s", wait->kind, wait->name)
					    : g_strdup_printf("wait: %s", wait->kind);
	g_autofree char *name = json_quote(title);
	g_autofree char *by =
		wait->by ? g_strdup_printf("%" PRId64, wait->by->tid) : g_strdup("null");
	g_autofree char *args = g_strdup_printf(
		"{\"object\":\"0x%" PRIx64 "\",\"by_tid\":%s,\"timed_out\":%s,\"ongoing\":%s}",
		wait->address, by, wait->timed_out ? "true" : "false",
		wait->ongoing ? "true" : "false");
	/*
	 * Times of calls come from the CPU's counter and differ slightly from those of waits. The
	 * wait must still lie inside the innermost call.
	 */
	int64_t start_ns = MAX(MAX(wait->start_ns, lane->now_ns),
			       stack->depth > 0 ? stack->frames[stack->depth - 1].start_ns + 1
						: run->begin_ns);

	start_ns = MIN(start_ns, end_ns);
	chrome_instant(run->file, lane->row, "wait", name, start_ns, args,
		       wait->ongoing ? WEIGHT_KEEP : end_ns - start_ns);
	chrome_lane_begin(run->file, lane, start_ns);
	chrome_lane_end(run->file, lane, end_ns,
			(struct chrome_look){ "wait",
					      g_string_chunk_insert_const(run->wait_names, name),
					      wait->ongoing, NULL });
	if (wait->by && !wait->ongoing && wait->by_ns >= run->begin_ns &&
	    run->members[wait->by->id].shown)
		chrome_arrow(run->file, "wakeup", "\"wake\"", row_of(run, wait->by),
			     MIN(wait->by_ns, end_ns), lane->row, end_ns, end_ns - start_ns);
}

/* A wait that a state dump found lasts to the end, unless the thread is seen to go on. */
static void end_ongoing_wait(struct run *run, const struct thread *thread, int64_t end_ns)
{
	struct wait_event *wait = &run->members[thread->id].ongoing;

	if (wait->kind)
		write_wait(run, thread, wait, end_ns);
	wait->kind = NULL;
}

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct run *run = run_of(sink);

	if (!frame->inherited)
		run->members[thread->id].ongoing.kind = NULL;
	chrome_lane_begin(run->file, lane_of(run, thread), frame->start_ns);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	static const char *const categories[2][CALL_GAP + 1] = {
		{ [CALL_UNWOUND] = "unwound", [CALL_OPEN] = "open", [CALL_GAP] = "gap" },
		{ [CALL_RETURNED] = "inherited",
		  [CALL_UNWOUND] = "inherited,unwound",
		  [CALL_OPEN] = "inherited,open",
		  [CALL_GAP] = "inherited,gap" },
	};
	struct run *run = run_of(sink);
	char **name = &run->function_names[frame->function->id];

	if (how == CALL_OPEN)
		end_ongoing_wait(run, thread, end_ns);
	run->members[thread->id].ongoing.kind = NULL;
	if (!*name)
		*name = json_quote(frame->function->name);
	chrome_lane_end(
		run->file, lane_of(run, thread), end_ns,
		(struct chrome_look){ categories[frame->inherited][how], *name,
				      frame->inherited || how == CALL_OPEN || how == CALL_GAP,
				      frame->values ? g_bytes_ref(frame->values) : NULL });
	run->sink.done = run->file->out && ferror_unlocked(run->file->out);
}

static void on_stack_switched(struct sink *sink, struct thread *thread,
			      struct call_stack *from G_GNUC_UNUSED, int64_t time_ns G_GNUC_UNUSED)
{
	run_of(sink)->members[thread->id].ongoing.kind = NULL;
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	struct run *run = run_of(sink);

	if (to_ns == TIME_UNKNOWN)
		chrome_lane_begin(run->file, lane_of(run, thread), from_ns);
	else
		chrome_lane_end(run->file, lane_of(run, thread), to_ns,
				(struct chrome_look){ "gap", "\"(calls lost)\"", true, NULL });
}

static void on_thread_ended(struct sink *sink, struct thread *thread)
{
	struct run *run = run_of(sink);
	int64_t end_ns = MIN(thread->now_ns, run->model->end_ns);

	end_ongoing_wait(run, thread, end_ns);
	chrome_cores_change(run->cores, thread, end_ns,
			    (struct sched_event){ CPU_UNKNOWN, ID_UNKNOWN });
}

static void write_link(struct run *run, const struct thread *thread, int64_t time_ns,
		       const struct link_event *link)
{
	bool message = link->kind == LINK_MESSAGE;
	g_autofree char *name = json_quote(link->label ? link->label
					   : message   ? "message"
						       : "wake");

	/* A kernel's wake-ups are many, and the first to go when space is short. */
	if (run->members[link->to->id].shown)
		chrome_arrow(run->file, message ? "message" : "wakeup", name, row_of(run, thread),
			     time_ns, row_of(run, link->to), link->received_ns,
			     message ? WEIGHT_KEEP : 0);
}

static void write_mark(struct run *run, const struct thread *thread, int64_t time_ns,
		       const struct mark_event *mark)
{
	g_autofree char *name = json_quote(mark->name);
	char *args = NULL;
	size_t size;
	FILE *memory = mark->fields ? open_memstream(&args, &size) : NULL;

	if (memory) {
		json_variant(&(struct json){ .out = memory }, NULL, mark->fields);
		fclose(memory);
		g_strchomp(args);
	}
	chrome_instant(run->file, lane_of(run, thread)->row, "event", name, time_ns, args,
		       WEIGHT_KEEP);
	free(args);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct run *run = run_of(sink);
	struct member *member = &run->members[thread->id];

	if (!member->shown)
		return;
	if (point->kind == POINT_SCHED) {
		chrome_cores_change(run->cores, thread, point->time_ns, point->sched);
	} else if (point->kind == POINT_LINK) {
		write_link(run, thread, point->time_ns, &point->link);
	} else if (point->kind == POINT_MARK) {
		write_mark(run, thread, point->time_ns, &point->mark);
	} else if (point->wait.ongoing) {
		member->ongoing = point->wait;
	} else {
		member->ongoing.kind = NULL;
		write_wait(run, thread, &point->wait, point->time_ns);
	}
}

static void name_process(struct run *run, const struct thread *thread, guint order)
{
	const struct process *process = thread->process;
	g_autofree char *program = process->executable
					   ? g_path_get_basename(process->executable)
					   : g_strdup(run->labels.threads[thread->id].name);
	const char *host = run->model->hosts->len > 1 ? process->host->name : NULL;
	g_autofree char *name = host ? g_strconcat(program, " on ", host, NULL) : g_strdup(program);

	chrome_name_row(run->file, row_of(run, thread), "process", name, order);
}

static void describe_threads(struct run *run, const GArray *rows)
{
	g_autofree bool *named = g_new0(bool, run->model->processes->len);

	for (guint i = 0; i < rows->len; i++) {
		const struct thread *thread = g_array_index(rows, struct thread_row, i).thread;
		const struct thread *creator = thread->parent;

		run->members[thread->id].shown = true;
		if (!named[thread->process->id])
			name_process(run, thread, i);
		named[thread->process->id] = true;
		chrome_name_row(run->file, row_of(run, thread), "thread",
				run->labels.threads[thread->id].name, i);
		if (creator && run->members[creator->id].shown &&
		    thread->start_ns >= run->begin_ns && thread->start_ns <= run->model->end_ns)
			chrome_arrow(run->file, "create", "\"create thread\"", row_of(run, creator),
				     thread->start_ns, row_of(run, thread), thread->start_ns,
				     WEIGHT_KEEP);
	}
}

bool chrome_put_events(struct chrome_file *file, struct sorter *sorter, struct stretches *stretches,
		       const struct model *model, const struct selection *selection, GError **error)
{
	static const struct sink_ops ops = { .thread_ended = on_thread_ended,
					     .enter = on_enter,
					     .leave = on_leave,
					     .stack_switched = on_stack_switched,
					     .gap = on_gap,
					     .point = on_point };
	g_autoptr(GArray) rows = threads_in_tree_order(model, selection);
	g_autofree struct chrome_lane *lanes = g_new0(struct chrome_lane, model->stacks->len);
	g_autofree struct member *members = g_new0(struct member, model->threads->len + 1);
	g_autofree char **names = g_new0(char *, model->functions->len);
	g_autoptr(GStringChunk) wait_names = g_string_chunk_new(1 << 10);
	struct run run = { .sink.ops = &ops,
			   .file = file,
			   .model = model,
			   .begin_ns = selection ? MAX(selection->since_ns, 0) : 0,
			   .lanes = lanes,
			   .members = members,
			   .function_names = names,
			   .wait_names = wait_names };

	labels_init(&run.labels, model, LABELS_UNIQUE);
	run.cores = chrome_cores_create(file, model, &run.labels);
	describe_threads(&run, rows);

	bool ok = sorter_replay(sorter, &run.sink, false, error) &&
		  chrome_put_samples(file, stretches, &run.labels, rows, run.begin_ns, error);

	for (guint i = 0; i < rows->len; i++) {
		struct thread *thread = g_array_index(rows, struct thread_row, i).thread;

		thread->now_ns = model->end_ns;
		on_thread_ended(&run.sink, thread);
	}
	for (guint i = 0; i < model->stacks->len; i++)
		chrome_lane_close(file, &lanes[i]);
	for (guint i = 0; i < model->functions->len; i++)
		g_free(names[i]);
	chrome_cores_destroy(run.cores);
	labels_deinit(&run.labels);
	return ok;
}
