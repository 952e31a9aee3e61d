/* SPDX-License-Identifier: MIT */
/* threadline graph: the merged call tree, or the tree of a function's callers. */
#include "cli/render/graph.h"

#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/util/text.h"

/* No level of the text then has over a hundred lines. */
#define DEFAULT_MIN_SHARE "1%"
/* Each path upwards goes on to a thread's start, so that tree is bushier. */
#define CALLERS_MIN_SHARE "5%"

struct request {
	gboolean callers, on_cpu, samples, json;
	int max_depth;
	double min_share;
};

static bool parse_request(struct request *request, struct input *input, int argc, char **argv,
			  GError **error)
{
	g_autofree char *min_share = NULL;
	const GOptionEntry entries[] = {
		{ "callers", 0, 0, G_OPTION_ARG_NONE, &request->callers,
		  "Show who calls the functions of --function, or each function", NULL },
		{ "on-cpu", 0, 0, G_OPTION_ARG_NONE, &request->on_cpu,
		  "Count only time on a CPU; needs scheduling data or samples", NULL },
		{ "samples", 0, 0, G_OPTION_ARG_NONE, &request->samples,
		  "Show the samples, even if the trace has calls too", NULL },
		{ "min-share", 0, 0, G_OPTION_ARG_FILENAME, &min_share,
		  "Fold smaller branches (default: " DEFAULT_MIN_SHARE
		  "; for callers " CALLERS_MIN_SHARE "; in JSON 0)",
		  "P%" },
		{ "max-depth", 0, 0, G_OPTION_ARG_INT, &request->max_depth,
		  "Fold what lies below the first N levels", "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print JSON", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");

	g_option_context_set_summary(
		context,
		"Show the call tree of all threads, merged, with the calls and time of each path.\n"
		"With --callers --function GLOB, show who calls a function, and for how much of it.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(input, context, argc, argv, error))
		return false;
	if (request->max_depth < 0)
		return fail_usage(error, "--max-depth: give a number of levels, or 0 for all");
	if (request->callers)
		input_keep_callers(input);
	if (!min_share && !request->json)
		min_share = g_strdup(request->callers ? CALLERS_MIN_SHARE : DEFAULT_MIN_SHARE);
	return !min_share || parse_percentage("--min-share", min_share, &request->min_share, error);
}

static bool check_data(const struct request *request, const struct input *input,
		       const struct model *model, GError **error)
{
	if (request->samples && !input_require_samples(input, model, error))
		return false;
	return !request->on_cpu || input_require_cpu(input, model, error);
}

static int run(int argc, char **argv, GError **error)
{
	const struct terminal terminal = terminal_for(stdout);
	g_autoptr(Input) input = input_create();
	struct request request = { 0 };

	if (!parse_request(&request, input, argc, argv, error))
		return STATUS_USAGE;

	g_autoptr(CallGraph) calls = graph_create(
		(struct graph_options){ .callers = request.callers, .on_cpu = request.on_cpu });
	g_autoptr(Model) model = input_read(input, &calls->sink, error);

	if (!model || !check_data(&request, input, model, error))
		return STATUS_FAILED;

	const struct call_graph *graph =
		request.samples ? calls->sampled : graph_best(calls, model);
	g_autoptr(GArray) roots = graph_roots(graph, input->subjects);
	struct graph_view view = { model, graph, roots, request.min_share, request.max_depth };

	if (roots->len == 0 && !model->muted)
		input_explain_no_calls(input, model);
	if (graph_overflowed(graph))
		warning("the tree is cut at %s paths and %s levels, and the rest is in [other calls]; "
			"--function or --since selects a part",
			format_count(GRAPH_MAX_NODES).text, format_count(GRAPH_MAX_DEPTH).text);
	if (request.json)
		graph_print_json(&view, stdout);
	else
		graph_print_text(&view, &terminal);
	return STATUS_DONE;
}

const struct command cmd_graph = { "graph", "Show the merged call tree, or who calls a function",
				   run };
