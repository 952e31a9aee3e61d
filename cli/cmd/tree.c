/* SPDX-License-Identifier: MIT */
/* threadline tree: processes and threads, nested by creator. */
#include "cli/render/tree.h"

#include "cli/cmd/command.h"
#include "cli/cmd/input.h"

static int run(int argc, char **argv, GError **error)
{
	gboolean json = FALSE, all = FALSE;
	const GOptionEntry entries[] = {
		{ "all", 'a', 0, G_OPTION_ARG_NONE, &all,
		  "One row for every thread, also in pools of " G_STRINGIFY(
			  TREE_POOL_SIZE) " or more",
		  NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON, with every thread", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");
	g_autoptr(Input) input = input_create();

	g_option_context_set_summary(
		context,
		"Show processes and threads, each under the thread that created it, with its\n"
		"lifetime, its start routine and the calls that led to its creation.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(input, context, argc, argv, error))
		return STATUS_USAGE;

	g_autoptr(Activity) activity = activity_create();

	activity->sink.needs = NEEDS_NUMBER_OF_CALLS;

	g_autoptr(Model) model = input_read(input, &activity->sink, error);

	if (!model)
		return STATUS_FAILED;
	activity_finish(activity, model);

	g_autoptr(GArray) rows = threads_in_tree_order(model, &input->selection);
	const struct tree_view view = { model, activity, rows, all };
	const struct terminal terminal = terminal_for(stdout);

	if (json)
		tree_print_json(&view, stdout);
	else
		tree_print_text(&view, &terminal);
	return STATUS_DONE;
}

const struct command cmd_tree = { "tree", "Show processes and threads, nested by creator", run };
