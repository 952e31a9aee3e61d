/* SPDX-License-Identifier: MIT */
/* threadline view: a trace as one self-contained web page. */
#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/util/output.h"
#include "cli/util/text.h"
#include "cli/view/html.h"
#include "cli/view/tables.h"

#include <string.h>

/* Below the first, the budgets derived from it reach zero; a browser cannot hold much more. */
#define FEWEST_CALLS 100
#define MOST_CALLS 20000000

static const char description[] =
	"The page needs no server and no network. It holds the names of threads, functions and\n"
	"source files, command lines, and any arguments that were recorded. Without -o it is\n"
	"written to NAME.html, after the trace's directory, and opened with $BROWSER or xdg-open.\n"
	"\n"
	"Beyond --max-calls, the shortest calls are drawn as density. Totals stay exact, and the\n"
	"page says which --since and --until show every call.";

static char *trace_name(const char *directory)
{
	g_autofree char *absolute = g_canonicalize_filename(directory, NULL);

	return g_path_get_basename(absolute);
}

/* The user did not name this file, so only an earlier page may be replaced. */
static bool check_default_path(const char *path, GError **error)
{
	if (!g_file_test(path, G_FILE_TEST_EXISTS) ||
	    (g_file_test(path, G_FILE_TEST_IS_REGULAR) && html_is_page(path)))
		return true;
	return fail(error, "%s exists and is not a page of Threadline's; name the output with -o",
		    path);
}

static bool has_value(const char *variable)
{
	const char *value = g_getenv(variable);

	return value && *value;
}

/* $BROWSER is a list of commands, parted by colons; "%s" in one stands for the address. */
static bool start_browser(const char *commands, const char *uri)
{
	g_auto(GStrv) list = g_strsplit(commands, ":", -1);
	g_autofree char *quoted = g_shell_quote(uri);

	for (char **command = list; *command; command++) {
		g_autoptr(GString) line = g_string_new(*command);
		g_auto(GStrv) argv = NULL;

		if (g_string_replace(line, "%s", quoted, 0) == 0)
			g_string_append_printf(line, " %s", quoted);
		if (g_shell_parse_argv(line->str, NULL, &argv, NULL) &&
		    g_spawn_async(NULL, argv, NULL,
				  G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
					  G_SPAWN_STDERR_TO_DEV_NULL,
				  NULL, NULL, NULL, NULL))
			return true;
	}
	return false;
}

static void open_page(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *uri = g_filename_to_uri(absolute, NULL, NULL);
	const char *commands = has_value("BROWSER") ? g_getenv("BROWSER") : "xdg-open";

	if (!has_value("BROWSER") && !has_value("DISPLAY") && !has_value("WAYLAND_DISPLAY"))
		notice("there is no display here; open %s in a browser, on any machine", path);
	else if (!start_browser(commands, uri))
		warning("cannot run %s; open %s in a browser", commands, uri);
}

static void report_written(const char *path, const struct span_store *calls)
{
	if (calls->merged == 0)
		notice("wrote %s", path);
	else
		notice("wrote %s; %s of %s calls are shorter than %s and drawn as density", path,
		       format_count(calls->merged).text, format_count(calls->added).text,
		       format_duration(calls->threshold_ns).text);
}

static bool write_page(struct input *input, const char *path, const char *title, size_t max_calls,
		       GError **error)
{
	g_autoptr(Output) output = output_open(path, error);
	const struct time_span range = { input->selection.since_ns, input->selection.until_ns };
	g_autoptr(Digest) digest = digest_create(max_calls, range, &input->model);
	g_autoptr(Model) model = output ? input_read(input, &digest->sink, error) : NULL;

	if (!model)
		return false;
	digest_finish(digest, model);

	g_autoptr(GBytes) tables = tables_pack(digest, model, &input->selection, title);

	html_write(output->file, tables);
	if (!output_commit(output, error))
		return false;
	if (strcmp(path, "-") != 0)
		report_written(path, &digest->spans[SPANS_CALLS]);
	return true;
}

static bool view(int argc, char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");
	g_autoptr(Input) input = input_create();
	g_autofree char *path = NULL;
	g_autofree char *given_title = NULL;
	gint64 max_calls = DIGEST_DEFAULT_CALLS;
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
		  "Write the page here (- for standard output), and do not open it", "FILE" },
		{ "title", 0, 0, G_OPTION_ARG_FILENAME, &given_title,
		  "Head the page with this instead of the trace's name", "TEXT" },
		{ "max-calls", 0, 0, G_OPTION_ARG_INT64, &max_calls,
		  "Keep up to N calls one by one (default " G_STRINGIFY(DIGEST_DEFAULT_CALLS) ")",
		  "N" },
		{ 0 },
	};

	g_option_context_set_summary(
		context, "Show the thread tree, call stacks, cores and messages on one web page.");
	g_option_context_set_description(context, description);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(input, context, argc, argv, error))
		return false;
	if (max_calls < FEWEST_CALLS || max_calls > MOST_CALLS)
		return fail_usage(error, "--max-calls must be from %d to %d", FEWEST_CALLS,
				  MOST_CALLS);

	g_autofree char *name = trace_name(input->directory);
	const char *title = given_title ? given_title : name;

	if (path)
		return write_page(input, path, title, max_calls, error);
	path = g_strconcat(name, ".html", NULL);
	if (!check_default_path(path, error) || !write_page(input, path, title, max_calls, error))
		return false;
	open_page(path);
	return true;
}

static int run(int argc, char **argv, GError **error)
{
	return view(argc, argv, error) ? STATUS_DONE : STATUS_FAILED;
}

const struct command cmd_view = {
	.name = "view",
	.summary = "Show a trace as one self-contained web page",
	.run = run,
};
