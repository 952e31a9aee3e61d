/* SPDX-License-Identifier: MIT */
/* The options of all reading commands, and a pass over a trace under them. */
#include "cli/cmd/input.h"

#include "cli/cmd/command.h"
#include "cli/read/trace.h"
#include "cli/symbols/symbols.h"
#include "cli/util/names.h"
#include "cli/util/nearest.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

struct input *input_create(void)
{
	struct input *input = g_new0(struct input, 1);

	input->directory = g_strdup(DEFAULT_TRACE);
	selection_init(&input->selection);
	return input;
}

void input_destroy(struct input *input)
{
	if (!input)
		return;
	symbols_destroy(input->symbols);
	selection_deinit(&input->selection);
	g_strfreev(input->subjects);
	g_strfreev(input->symbol_files);
	g_free(input->sysroot);
	g_free(input->directory);
	g_free(input);
}

static bool parse_ids(const char *option, char **lists, GArray *ids, GError **error)
{
	for (; lists && *lists; lists++) {
		g_auto(GStrv) words = g_strsplit(**lists ? *lists : ",", ",", -1);

		for (char **word = words; *word; word++) {
			gint64 id;

			if (!g_ascii_string_to_signed(g_strstrip(*word), 10, 0, INT64_MAX, &id,
						      NULL))
				return fail_usage(
					error,
					"%s: '%s' is not a number; 'threadline tree' lists the "
					"ids, and --thread selects by name",
					option, *word);
			g_array_append_val(ids, id);
		}
	}
	return true;
}

static bool parse_range(struct selection *selection, const char *since, const char *until,
			GError **error)
{
	if ((since && !parse_duration("--since", since, &selection->since_ns, error)) ||
	    (until && !parse_duration("--until", until, &selection->until_ns, error)))
		return false;
	if (selection->since_ns > selection->until_ns)
		return fail_usage(
			error, "--since %s is after --until %s; both count from the trace's start",
			since, until);
	return true;
}

bool input_parse(struct input *input, GOptionContext *context, int argc, char **argv,
		 GError **error)
{
	struct selection *selection = &input->selection;
	g_auto(GStrv) tids = NULL;
	g_auto(GStrv) pids = NULL;
	g_autofree char *since = NULL;
	g_autofree char *until = NULL;
	gboolean helpers = FALSE;
	const GOptionEntry entries[] = {
		{ "tid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &tids, "Only these threads",
		  "TID,..." },
		{ "pid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &pids, "Only these processes",
		  "PID,..." },
		{ "thread", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selection->thread_globs,
		  "Only threads whose last name matches (repeats)", "GLOB" },
		{ "function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selection->function_globs,
		  "Only matching functions and what they call (repeats)", "GLOB" },
		{ "since", 0, 0, G_OPTION_ARG_FILENAME, &since,
		  "Only from this time after the trace's start, as in 250us or 1.5s", "T" },
		{ "until", 0, 0, G_OPTION_ARG_FILENAME, &until, "Only up to this time", "T" },
		{ "helpers", 0, 0, G_OPTION_ARG_NONE, &helpers,
		  "Show the threads of LTTng and Threadline too", NULL },
		{ "sysroot", 0, 0, G_OPTION_ARG_FILENAME, &input->sysroot,
		  "Find the traced binaries and their debug files below DIR", "DIR" },
		{ "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &input->symbol_files,
		  "Take names from the output of nm, or a perf map (repeats)", "FILE" },
		{ 0 },
	};

	g_option_context_add_main_entries(context, entries, NULL);
	if (!command_parse(context, &argc, &argv, error))
		return false;
	if (argc > 2)
		return fail_usage(error, "expected one trace directory, but '%s' follows '%s'",
				  argv[2], argv[1]);
	input->directory_given = argc == 2;
	if (input->directory_given)
		input_set_directory(input, argv[1]);
	selection->helpers = helpers;
	return parse_ids("--tid", tids, selection->tids, error) &&
	       parse_ids("--pid", pids, selection->pids, error) &&
	       parse_range(selection, since, until, error);
}

void input_keep_callers(struct input *input)
{
	input->subjects = g_steal_pointer(&input->selection.function_globs);
}

void input_set_directory(struct input *input, const char *directory)
{
	char *copy = g_strdup(directory);

	g_free(input->directory);
	input->directory = copy;
	input->warned = false;
	g_clear_pointer(&input->symbols, symbols_destroy);
	g_byte_array_set_size(input->selection.threads, 0);
}

static bool open_symbols(struct input *input, GError **error)
{
	g_autoptr(Symbols) symbols = symbols_create(input->sysroot);

	if (input->sysroot && !g_file_test(input->sysroot, G_FILE_TEST_IS_DIR))
		return fail(error, "--sysroot: %s is not a directory", input->sysroot);
	for (char **file = input->symbol_files; file && *file; file++)
		if (!symbols_add_list(symbols, *file, error))
			return false;
	symbols_load_saved(symbols, input->directory);
	input->symbols = g_steal_pointer(&symbols);
	return true;
}

static const struct sink_ops no_ops;

static void warn_if_incomplete(const struct input *input, const struct model *model)
{
	if (!input->warned && is_incomplete(model->completeness))
		warning("%s %s", input->directory, completeness_complaint(model->completeness));
}

static bool learn_names(struct input *input, GError **error)
{
	struct sink sink = { .ops = &no_ops, .needs = NEEDS_NUMBER_OF_CALLS };
	g_autoptr(Model) model = model_create(&sink, NULL);

	if (!trace_read(input->directory, model, error)) {
		warn_if_incomplete(input, model);
		return false;
	}
	selection_learn_names(&input->selection, model);
	return true;
}

static void warn_of_muted_calls(const struct input *input, const struct model *model)
{
	const struct selection *selection = &input->selection;
	bool cut = selection->since_ns > 0 || selection->until_ns <= model->end_ns;

	if (cut && model->any_muted && model->sink->ops->muted)
		warning("--light counts the calls of muted functions once a second, so those near "
			"--since or --until may be missing or too many");
	if (selection->unplaced_calls && !input->without_callees)
		warning("--function leaves out %s of other functions that --light has muted, as their "
			"callers are unknown; to see them as callees, record with --keep GLOB",
			counted(selection->unplaced_calls, "call").text);
}

static void warn_of_losses(const struct model *model)
{
	g_autofree char *losses = model_describe_losses(model);

	if (model_has_losses(model))
		warning("%s%s", losses,
			model_lacks_calls(model) ? ", so counts and times may be too low" : "");
}

static bool names_a_function(char *glob, const struct model *model)
{
	for (guint i = 0; i < model->functions->len; i++)
		if (function_matches_any((char *[]){ glob, NULL }, model->functions->pdata[i]))
			return true;
	return false;
}

/* Returns whether any does. Outside the other options' selection, names may not have been read. */
static bool warn_of_unmatched(char **globs, const struct model *model)
{
	bool any = false;

	for (; *globs; globs++) {
		if (names_a_function(*globs, model)) {
			any = true;
			continue;
		}

		g_autoptr(Nearest) nearest = nearest_create(*globs);

		for (guint i = 0; i < model->functions->len; i++) {
			const struct function *function = model->functions->pdata[i];
			g_autofree char *bare = bare_function_name(function->name);

			nearest_offer(nearest, bare);
		}

		g_autofree char *suggestion = nearest_suggestion(nearest);

		warning("nothing in the trace matches the selection --function '%s'%s", *globs,
			*suggestion ? suggestion : "; 'threadline report' lists the functions");
	}
	return any;
}

/* Returns whether it did. */
static bool warn_of_empty_selection(const struct input *input, const struct model *model)
{
	const struct selection *selection = &input->selection;
	char **globs = input->subjects ? input->subjects : selection->function_globs;

	if (selection->since_ns > model->end_ns) {
		warning("--since lies after the trace's end, at %s",
			format_duration(model->end_ns).text);
		return true;
	}
	if (globs && !warn_of_unmatched(globs, model))
		return true;
	if (!selection_is_narrow(selection))
		return false;
	for (guint i = 0; i < model->threads->len; i++)
		if (selection_shows(selection, model->threads->pdata[i]))
			return false;
	warning("nothing in the trace matches the selection; 'threadline %s",
		selection->function_globs ? "report' lists the functions"
					  : "tree' lists the threads");
	return true;
}

struct model *input_read(struct input *input, struct sink *sink, GError **error)
{
	struct sink nobody = { .ops = &no_ops };

	if (!input->symbols && !open_symbols(input, error))
		return NULL;
	if (selection_needs_names(&input->selection) && !learn_names(input, error))
		return NULL;

	g_autoptr(Model) model =
		model_create(sink ? sink : &nobody, symbols_resolver(input->symbols));
	struct filter *filter = filter_attach(&input->selection, model);

	input->model = model;
	symbols_set_processes(input->symbols, model->processes);

	bool read = trace_read(input->directory, model, error);

	if (read) {
		model_finish(model);
		filter_finish(filter);
	}
	filter_detach(filter);
	input->model = NULL;
	symbols_set_processes(input->symbols, NULL);
	warn_if_incomplete(input, model);
	if (!read)
		return NULL;
	if (!input->warned && !model->sink->done) {
		warn_of_losses(model);
		warn_of_muted_calls(input, model);
		input->told_empty = warn_of_empty_selection(input, model);
		input->warned = true;
	}
	model->sink = sink;
	return g_steal_pointer(&model);
}

bool input_require_cpu(const struct input *input, const struct model *model, GError **error)
{
	return model->has_sched || model->sampled ||
	       fail(error,
		    "--on-cpu needs scheduling data or samples, and %s has neither; record with "
		    "--sched, --sample or --kernel",
		    input->directory);
}

bool input_require_samples(const struct input *input, const struct model *model, GError **error)
{
	return model->sampled ||
	       fail(error, "--samples: %s has none; record with --sample", input->directory);
}

void input_explain_no_calls(const struct input *input, const struct model *model)
{
	if (input->subjects && !input->told_empty)
		warning("no call of the matching functions is in the selection");
	if (input->subjects || selection_is_narrow(&input->selection) || model_lacks_calls(model) ||
	    is_incomplete(model->completeness))
		return;
	notice("%s holds no calls%s; %s", input->directory,
	       model->has_sched ? ", only the scheduling that 'threadline tree' and 'view' show"
				: "",
	       model->filters->len > 0
		       ? "the recording's filters may have left out all of them"
		       : "build the program with -finstrument-functions, or record with --patch, to get them");
}
