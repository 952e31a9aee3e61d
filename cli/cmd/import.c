/* SPDX-License-Identifier: MIT */
/* threadline import: another tool's call log as a CTF trace. */
#include "cli/read/import/import.h"
#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"
#include "cli/util/shell.h"
#include "cli/util/text.h"
#include "cli/write/compass/ctf-export.h"

#include <string.h>

struct arguments {
	char *directory, *format, *time_unit, *decimal_mark, *date_order, *symbols;
	char **patterns, **columns;
	gboolean lenient, detail;
};

static const char summary[] =
	"Turn a call log into a CTF trace, for Trace Compass and for the other commands.\n"
	"FILE is CSV, TSV, JSON Lines, Chrome trace JSON, ftrace function_graph text, or any\n"
	"line format that --pattern describes. It may be compressed with gzip, and its rows may\n"
	"be unsorted; '-' is standard input.";

static const char description[] =
	"Columns (headers, JSON keys or named groups; common synonyms work too):\n"
	"  time, event               one row per event: enter, exit or message; or\n"
	"  start, end or duration    one row per call\n"
	"  function, tid             what ran, and where; tid may be a word\n"
	"  pid, name, ptid, cpu      optional: process, thread name, creator, core\n"
	"  to                        on a message row, the receiving thread\n"
	"In a pattern, a group named enter, exit or message sets the event by matching.\n"
	"\n"
	"The time unit comes from the value (12us, or a date), else the header (time_us), else\n"
	"--time-unit. Otherwise times are nanoseconds if all are integers, and seconds if not.\n"
	"\n"
	"Examples:\n"
	"  threadline import -o calls.trace calls.csv\n"
	"  uftrace dump --chrome | threadline import -o app.trace -\n"
	"  threadline import -o sim.trace sim.log \\\n"
	"    --pattern '^(?<time_ms>\\S+) (?<tid>\\w+) ((?<enter>->)|(?<exit><-)) (?<function>.+)'\n";

static void arguments_clear(struct arguments *arguments)
{
	g_free(arguments->directory);
	g_free(arguments->format);
	g_free(arguments->time_unit);
	g_free(arguments->decimal_mark);
	g_free(arguments->date_order);
	g_free(arguments->symbols);
	g_strfreev(arguments->patterns);
	g_strfreev(arguments->columns);
}

typedef struct arguments Arguments;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static bool parse_arguments(struct arguments *arguments, int *argc, char ***argv, GError **error)
{
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->directory,
		  "Write the trace to DIR (default: " DEFAULT_TRACE ")", "DIR" },
		{ "format", 0, 0, G_OPTION_ARG_FILENAME, &arguments->format,
		  "csv, tsv, jsonl, chrome, ftrace or pattern (default: detect it)", "F" },
		{ "pattern", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->patterns,
		  "Read lines through named groups; repeat for other kinds of line", "REGEX" },
		{ "column", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->columns,
		  "Take a column from another header, as in tid=Agent; repeats", "COLUMN=HEADER" },
		{ "time-unit", 0, 0, G_OPTION_ARG_FILENAME, &arguments->time_unit,
		  "Unit of times that have none: ns, us, ms, s, min or h", "U" },
		{ "decimal-mark", 0, 0, G_OPTION_ARG_FILENAME, &arguments->decimal_mark,
		  "point or comma, for numbers such as 1,234", "MARK" },
		{ "date-order", 0, 0, G_OPTION_ARG_FILENAME, &arguments->date_order,
		  "dmy, mdy or ymd, for dates such as 01/02/2024", "ORDER" },
		{ "symbols", 0, 0, G_OPTION_ARG_FILENAME, &arguments->symbols,
		  "Name ftrace's addresses from this copy of /proc/kallsyms", "FILE" },
		{ "detail", 0, 0, G_OPTION_ARG_NONE, &arguments->detail,
		  "Add clang's detail (the header or template) to each name", NULL },
		{ "lenient", 0, 0, G_OPTION_ARG_NONE, &arguments->lenient,
		  "Repair or skip faulty rows, and count them", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("FILE");

	g_option_context_set_summary(context, summary);
	g_option_context_set_description(context, description);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!command_parse(context, argc, argv, error))
		return false;
	return *argc == 2 ||
	       fail_usage(error, "give one FILE to import, or '-' for standard input; "
				 "see 'threadline import --help'");
}

static bool parse_mark(const char *text, char *mark, GError **error)
{
	if (g_strv_contains((const char *[]){ "point", "dot", ".", NULL }, text))
		*mark = '.';
	else if (g_strv_contains((const char *[]){ "comma", ",", NULL }, text))
		*mark = ',';
	return *mark || fail_usage(error, "--decimal-mark: '%s' is not point or comma", text);
}

static bool make_options(const struct arguments *arguments, struct import_options *options,
			 GError **error)
{
	*options = (struct import_options){ .patterns = (const char *const *) arguments->patterns,
					    .columns = (const char *const *) arguments->columns,
					    .symbols = arguments->symbols,
					    .lenient = arguments->lenient,
					    .detail = arguments->detail };
	return (!arguments->format ||
		import_parse_format(arguments->format, &options->format, error)) &&
	       (!arguments->time_unit ||
		import_parse_time_unit(arguments->time_unit, &options->time_unit_ns, error)) &&
	       (!arguments->date_order ||
		import_parse_date_order(arguments->date_order, &options->date_orders, error)) &&
	       (!arguments->decimal_mark ||
		parse_mark(arguments->decimal_mark, &options->decimal_mark, error));
}

static struct import *read_log(const char *path, const struct import_options *options,
			       GError **error)
{
	if (strcmp(path, "-") == 0)
		return import_read(stdin, "standard input", options, error);
	if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
		g_set_error(error, THREADLINE_ERROR, STATUS_FAILED,
			    "%s is a directory; import reads one text file, such as the output of "
			    "'uftrace dump --chrome', and a CTF trace needs no import",
			    path);
		return NULL;
	}

	FILE *file = fopen(path, "re");

	if (!file) {
		set_errno_error(error, "cannot open %s", path);
		return NULL;
	}

	struct import *import = import_read(file, path, options, error);

	fclose(file);
	return import;
}

static void print_summary(const struct import_summary *result, const struct model *model,
			  const char *directory)
{
	g_autofree char *messages =
		result->messages
			? g_strconcat(", ", counted(result->messages, "message").text, NULL)
			: g_strdup("");
	g_autofree char *operand = shell_word(directory);

	for (guint i = 0; i < result->notes->len; i++)
		notice("%s", (const char *) result->notes->pdata[i]);
	if (result->faults > 0)
		warning("repaired or skipped %s%s:", counted(result->faults, "fault").text,
			result->faults > result->examples->len ? ", starting with" : "");
	for (guint i = 0; i < result->examples->len; i++)
		notice("  %s", (const char *) result->examples->pdata[i]);
	notice("imported %s%s and %s over %s from %s; next: threadline report %s",
	       counted(result->calls, "call").text, messages,
	       counted(result->threads, "thread").text, format_duration(model->end_ns).text,
	       import_format_title(result->format), operand);
}

static bool convert(const char *path, const struct import_options *options, const char *directory,
		    GError **error)
{
	/* First, so that a directory which cannot be used is refused before a long read. */
	g_autoptr(OutputDirectory) output = output_directory_stage(directory, error);
	g_autoptr(Import) import = output ? read_log(path, options, error) : NULL;
	g_autoptr(CtfExport) export =
		import ? ctf_export_create(output->path, output->target, error) : NULL;

	if (!export)
		return false;

	g_autoptr(Model) model = model_create(ctf_export_sink(export), NULL);

	if (!import_feed(import, model, error))
		return false;
	model_finish(model);
	if (!ctf_export_finish(export, model, error) || !output_directory_commit(output, error))
		return false;
	print_summary(import_summary(import), model, directory);
	return true;
}

static int run(int argc, char **argv, GError **error)
{
	g_auto(Arguments) arguments = { 0 };
	struct import_options options;

	if (!parse_arguments(&arguments, &argc, &argv, error) ||
	    !make_options(&arguments, &options, error) ||
	    !convert(argv[1], &options, arguments.directory ? arguments.directory : DEFAULT_TRACE,
		     error))
		return STATUS_FAILED;
	return STATUS_DONE;
}

const struct command cmd_import = {
	.name = "import",
	.summary = "Turn another tool's call log into a trace",
	.run = run,
};
