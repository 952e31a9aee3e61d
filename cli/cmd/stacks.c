/* SPDX-License-Identifier: MIT */
/* threadline stacks: every thread's stack, in a running process or at one time of a trace. */
#include "cli/render/stacks.h"

#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/session/dump.h"
#include "cli/util/text.h"

#define MAX_STACK_LINES 64

struct query {
	struct input *input;
	gboolean json, all, unwind;
	bool live;
	/* Its function patterns choose threads here: a stack is always shown whole. */
	struct selection functions;

	struct stacks *stacks;
	struct model *model;
	GHashTable *traced;   /* from stacks_traced_processes() */
	int64_t last_exit_ns; /* when the last process ended; INT64_MAX if one runs on */
};

static bool parse_options(struct query *query, int argc, char **argv, GError **error)
{
	struct selection *selection = &query->input->selection;
	g_autofree char *at = NULL;
	const GOptionEntry entries[] = {
		{ "at", 0, 0, G_OPTION_ARG_FILENAME, &at,
		  "At this time after the trace's start (default: its end)", "T" },
		{ "all", 'a', 0, G_OPTION_ARG_NONE, &query->all,
		  "Print every thread by itself, and deep stacks in full", NULL },
		{ "unwind", 0, 0, G_OPTION_ARG_NONE, &query->unwind,
		  "With --pid, unwind the real stacks of any process; stops each thread for a moment",
		  NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &query->json, "Print JSON", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");

	g_option_context_set_summary(
		context,
		"Show the thread tree with each thread's stack, outermost call first. After a crash,\n"
		"that is where each thread was. With --pid PID and no TRACE, show a running process\n"
		"that has the library, without stopping it. --function keeps the threads that are\n"
		"inside a matching call. With the waits library, it also shows what each thread waits\n"
		"on, who holds that, and any deadlock.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(query->input, context, argc, argv, error))
		return false;
	query->functions.function_globs = g_steal_pointer(&selection->function_globs);
	query->live = selection->pids->len > 0 && !query->input->directory_given;

	int64_t pid = query->live ? g_array_index(selection->pids, int64_t, 0) : 0;

	if (query->live &&
	    (at || selection->until_ns != INT64_MAX || selection->since_ns != INT64_MIN))
		return fail_usage(error, "a running process is shown as it is now; "
					 "to look at another time, name a TRACE");
	if (query->live && (selection->pids->len > 1 || pid < 1 || pid > INT32_MAX))
		return fail_usage(error, "--pid: give one running process, or name a TRACE");
	if (query->unwind && !query->live)
		return fail_usage(error,
				  "--unwind is for a running process: give --pid PID and no TRACE");
	if (at && selection->until_ns != INT64_MAX)
		return fail_usage(error, "--at and --until mean the same here; give one");
	selection->since_ns = INT64_MIN;
	return !at || parse_duration("--at", at, &selection->until_ns, error);
}

static bool read_stacks(struct query *query, GError **error)
{
	query->stacks->blocked.until_ns = query->input->selection.until_ns;
	/* Only JSON says when each frame began. */
	query->stacks->sink.needs = query->json ? NEEDS_SELECTED_CALLS : NEEDS_NUMBER_OF_CALLS;
	query->model = input_read(query->input, &query->stacks->sink, error);
	return query->model;
}

static bool is_in_matching_call(const struct query *query, const struct thread *thread)
{
	const struct thread_stack *stack = stacks_of(query->stacks, thread);

	for (uint32_t i = 0; i < stack->depth; i++)
		if (selection_matches_function(&query->functions, stack->frames[i].function))
			return true;
	return !query->functions.function_globs;
}

static bool is_there(const struct query *query, const struct thread *thread)
{
	int64_t at_ns = query->input->selection.until_ns;

	/* A time within the trace was given, and the selection has moved the end back to it. */
	if (at_ns == query->model->end_ns)
		return (!thread->ended || thread->end_ns > at_ns) &&
		       (thread->start_ns != TIME_UNKNOWN || thread->first_ns <= at_ns);
	/* "The end" takes in the last process to go, and any that was killed on the way. */
	return !thread->ended ||
	       (thread_ended_with_process(thread) &&
		(thread->process->signal || thread->process->end_ns >= query->last_exit_ns));
}

/* A kernel trace adds every process of the machine, with nothing to say of their stacks. */
static bool is_of_interest(const struct query *query, const struct thread *thread)
{
	const struct selection *selection = &query->input->selection;

	if (!selection_shows(selection, thread))
		return false;
	return !query->traced || selection->pids->len > 0 || selection->tids->len > 0 ||
	       g_hash_table_contains(query->traced, thread->process);
}

static bool is_listed(const struct thread *thread, const void *data)
{
	const struct query *query = data;

	return is_of_interest(query, thread) && is_there(query, thread) &&
	       is_in_matching_call(query, thread);
}

static GArray *list_threads(struct query *query)
{
	g_autoptr(GHashTable) traced = stacks_traced_processes(query->stacks, query->model);
	const GPtrArray *threads = query->model->threads;

	query->traced = traced;
	query->last_exit_ns = INT64_MIN;
	for (guint i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];

		if (is_of_interest(query, thread))
			query->last_exit_ns =
				MAX(query->last_exit_ns,
				    thread->ended ? thread->process->end_ns : INT64_MAX);
	}
	return threads_in_tree_order_if(query->model, is_listed, query);
}

static void print(struct query *query)
{
	const struct terminal terminal = terminal_for(stdout);
	int64_t at_ns = query->input->selection.until_ns, end_ns = query->model->end_ns;
	g_autoptr(GArray) rows = list_threads(query);
	const struct stacks_view view = { .model = query->model,
					  .stacks = query->stacks,
					  .rows = rows,
					  .every_thread = query->all,
					  .max_lines = query->all ? 0 : MAX_STACK_LINES };

	if (at_ns != INT64_MAX && at_ns > end_ns)
		warning("the trace ends at %s, so these are the stacks at its end",
			format_duration(end_ns).text);
	if (!query->json && !query->live && rows->len > 0)
		terminal_say(&terminal, STYLE_FAINT, "At %s%s:", format_duration(end_ns).text,
			     at_ns > end_ns ? ", the end of the trace" : "");
	if (query->json)
		stacks_print_json(&view, stdout);
	else if (rows->len > 0)
		stacks_print_text(&view, &terminal);
	else
		notice("no %sthread is running at %s",
		       query->functions.function_globs ? "matching " : "",
		       format_duration(end_ns).text);
}

static bool read_dump(const char *directory, void *data, GError **error)
{
	struct query *query = data;

	/* In a container, the process knows itself by another pid. */
	g_array_set_size(query->input->selection.pids, 0);
	input_set_directory(query->input, directory);
	return read_stacks(query, error);
}

static bool capture(struct query *query, GError **error)
{
	const GArray *pids = query->input->selection.pids;

	if (query->live)
		return dump_capture((pid_t) g_array_index(pids, int64_t, 0), query->unwind,
				    read_dump, query, error);
	return read_stacks(query, error);
}

static int run(int argc, char **argv, GError **error)
{
	g_autoptr(Input) input = input_create();
	g_autoptr(Stacks) stacks = stacks_create();
	struct query query = { .input = input, .stacks = stacks };

	selection_init(&query.functions);

	bool done = parse_options(&query, argc, argv, error) && capture(&query, error);

	if (done)
		print(&query);
	model_destroy(query.model);
	selection_deinit(&query.functions);
	return done ? STATUS_DONE : STATUS_FAILED;
}

const struct command cmd_stacks = { "stacks",
				    "Show every thread's stack, now or at a time in a trace", run };
