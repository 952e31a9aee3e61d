/* SPDX-License-Identifier: MIT */
/* threadline slowest: the longest single calls. */
#include "cli/render/slowest.h"

#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "cli/util/shell.h"
#include "cli/util/text.h"

#define DEFAULT_COUNT 10
/* Each is held in memory, with its stack. */
#define MAX_COUNT 1000000

struct request {
	gboolean json;
	int count;
};

static bool parse_request(struct request *request, struct input *input, int argc, char **argv,
			  GError **error)
{
	const GOptionEntry entries[] = {
		{ "top", 'n', 0, G_OPTION_ARG_INT, &request->count,
		  "Show N calls (default: " G_STRINGIFY(DEFAULT_COUNT) ")", "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print JSON", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");

	g_option_context_set_summary(
		context,
		"Show the longest single calls, each with its thread, time and stack, what held it\n"
		"up, and the command that replays it. --function GLOB chooses whose calls compete.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(input, context, argc, argv, error))
		return false;
	if (request->count < 1 || request->count > MAX_COUNT)
		return fail_usage(error,
				  "--top: give a number of calls from 1 to %s; 'threadline replay' "
				  "lists all",
				  format_count(MAX_COUNT).text);
	input_keep_callers(input);
	return true;
}

static void append_word(GString *words, const char *lead, const char *text)
{
	g_autofree char *word = shell_word(text);

	g_string_append_printf(words, " %s%s", lead, word);
}

static char *trace_words(const struct input *input)
{
	GString *words = g_string_new(NULL);

	if (input->sysroot)
		append_word(words, "--sysroot=", input->sysroot);
	for (char **file = input->symbol_files; file && *file; file++)
		append_word(words, "--symbols=", *file);
	if (input->directory_given)
		append_word(words, *input->directory == '-' ? "./" : "", input->directory);
	return g_string_free(words, FALSE);
}

static void explain_no_calls(const struct input *input, const struct model *model)
{
	if (model->sampled)
		notice("samples do not tell how long a call took; 'threadline graph' shows where "
		       "they fell");
	else
		input_explain_no_calls(input, model);
}

/* A function can be quick for 2,000 calls and then stall, and that call is the one being sought. */
static void warn_of_muted_subjects(const struct input *input, const struct model *model)
{
	g_autoptr(GArray) all = model_muted_functions(model);
	g_autofree char *first = NULL;
	uint64_t calls = 0;
	guint count = 0;

	for (guint i = 0; input->subjects && i < all->len; i++) {
		const struct muted_calls *muted = &g_array_index(all, struct muted_calls, i);

		if (!function_matches_any(input->subjects, muted->function))
			continue;
		if (count++ == 0)
			first = bare_function_name(muted->function->name);
		calls += muted->calls;
	}
	if (count == 0)
		return;

	g_autofree char *others =
		count > 1 ? g_strdup_printf(" and %u more", count - 1) : g_strdup("");

	warning("--light did not time %s of %s%s, and any of those may be longer; record with "
		"--keep GLOB to time them",
		counted(calls, "call").text, first, others);
}

static int run(int argc, char **argv, GError **error)
{
	const struct terminal terminal = terminal_for(stdout);
	g_autoptr(Input) input = input_create();
	struct request request = { .count = DEFAULT_COUNT };

	if (!parse_request(&request, input, argc, argv, error))
		return STATUS_USAGE;

	g_autoptr(Slowest) slowest = slowest_create(request.count, input->subjects);
	g_autoptr(Model) model = input_read(input, slowest_sink(slowest), error);

	if (!model)
		return STATUS_FAILED;

	g_autofree char *words = trace_words(input);
	struct slowest_view view = { model, slowest_finish(slowest), input->subjects, words };

	warn_of_muted_subjects(input, model);
	if (view.result->calls->len == 0 && view.result->incomplete->len == 0)
		explain_no_calls(input, model);
	if (request.json)
		slowest_print_json(&view, stdout);
	else
		slowest_print_text(&view, &terminal);
	return STATUS_DONE;
}

const struct command cmd_slowest = { "slowest", "Show the longest single calls", run };
