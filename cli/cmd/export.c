/* SPDX-License-Identifier: MIT */
/* threadline export: a trace in the formats of other tools. */
#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/render/labels.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"
#include "cli/write/compass/ctf-export.h"
#include "cli/write/exporter.h"

#include <stdlib.h>

#define FORMATS "ctf, chrome, folded or callgrind"
/* Trace Compass analyses about so many in a minute. */
#define COMPASS_CALLS_PER_MINUTE 500000

static const struct {
	const char *name;
	const struct exporter *exporter; /* NULL for CTF, which makes a directory */
} formats[] = {
	{ "ctf", NULL },
	{ "chrome", &chrome_exporter },
	{ "folded", &folded_exporter },
	{ "callgrind", &callgrind_exporter },
};

struct request {
	struct input *input;
	char *path;
	const struct exporter *exporter;
	struct export_options options;
};

static bool choose_format(struct request *request, const char *name, GError **error)
{
	if (!name)
		return fail_usage(error, "--format is missing; choose " FORMATS);
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		if (g_ascii_strcasecmp(formats[i].name, name) == 0) {
			request->exporter = formats[i].exporter;
			return true;
		}
	}
	return fail_usage(error, "--format: '%s' is unknown; choose " FORMATS, name);
}

static bool parse_limits(struct request *request, const char *max_size, const char *min_duration,
			 GError **error)
{
	struct export_limits *limits = &request->options.limits;
	bool chrome = request->exporter == &chrome_exporter;

	if ((max_size || min_duration) && request->exporter && !chrome)
		return fail_usage(error, "--%s is for --format chrome and ctf",
				  max_size ? "max-size" : "min-duration");
	if (min_duration &&
	    !parse_duration("--min-duration", min_duration, &limits->min_duration_ns, error))
		return false;
	if (!max_size)
		max_size = chrome ? CHROME_DEFAULT_SIZE : "none";
	return g_str_equal(max_size, "none") ||
	       parse_size("--max-size", max_size, &limits->max_size, error);
}

static bool check_options(const struct request *request, GError **error)
{
	if (!request->path)
		return fail_usage(error,
				  request->exporter
					  ? "-o is missing; name a file, or - for standard output"
					  : "-o is missing; name a directory");
	if (!request->exporter && g_str_equal(request->path, "-"))
		return fail_usage(error, "CTF is a directory, and cannot go to standard output");
	if (request->options.by_thread && request->exporter != &folded_exporter)
		return fail_usage(error, "--by-thread is for --format folded");
	if (request->options.without_values && request->exporter != &chrome_exporter)
		return fail_usage(error,
				  "--no-args is for --format chrome; no other has arguments");
	if (request->options.on_cpu && request->exporter != &folded_exporter)
		return fail_usage(error, "--on-cpu is for --format folded");
	if (request->options.samples &&
	    (!request->exporter || request->exporter == &chrome_exporter))
		return fail_usage(
			error,
			"--samples is for --format folded and callgrind; the others always have them");
	return true;
}

static bool parse_options(struct request *request, int argc, char **argv, GError **error)
{
	gboolean on_cpu = FALSE;
	g_autofree char *format = NULL;
	g_autofree char *max_size = NULL;
	g_autofree char *min_duration = NULL;
	gboolean by_thread = FALSE, samples = FALSE, no_args = FALSE;
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_FILENAME, &format, "One of " FORMATS, "FORMAT" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &request->path,
		  "A directory for ctf; else a file, or - for standard output", "OUT" },
		{ "max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size,
		  "chrome, ctf: drop the shortest calls to stay under SIZE (default for chrome: " CHROME_DEFAULT_SIZE
		  "); 'none' keeps all",
		  "SIZE" },
		{ "min-duration", 0, 0, G_OPTION_ARG_FILENAME, &min_duration,
		  "chrome, ctf: drop the calls that are shorter than T", "T" },
		{ "no-args", 0, 0, G_OPTION_ARG_NONE, &no_args,
		  "chrome: leave out the arguments and results of calls", NULL },
		{ "samples", 0, 0, G_OPTION_ARG_NONE, &samples,
		  "folded, callgrind: write the samples, even if the trace has calls too", NULL },
		{ "by-thread", 0, 0, G_OPTION_ARG_NONE, &by_thread,
		  "folded: begin each stack with its thread", NULL },
		{ "on-cpu", 0, 0, G_OPTION_ARG_NONE, &on_cpu,
		  "folded: count only time on a CPU; needs scheduling data or samples", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");

	g_option_context_set_summary(
		context,
		"Write a trace for another tool:\n"
		"  ctf        Trace Compass: Flame Chart and Control Flow, with no set-up\n"
		"  chrome     Perfetto and speedscope\n"
		"  folded     flamegraph.pl, in nanoseconds of self time, or in samples\n"
		"  callgrind  KCachegrind and callgrind_annotate\n"
		"After moving a CTF export, export it onto itself to restore its function names.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(request->input, context, argc, argv, error))
		return false;
	request->options.on_cpu = on_cpu;
	request->options.selection = &request->input->selection;
	request->options.by_thread = by_thread;
	request->options.samples = samples;
	request->options.without_values = no_args;
	return choose_format(request, format, error) && check_options(request, error) &&
	       parse_limits(request, max_size, min_duration, error);
}

/* With a final slash, so that a prefix is a parent. It need not exist. */
static char *resolve_directory(const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *plain = g_canonicalize_filename(path, NULL);

	if (real || g_str_equal(plain, "/"))
		return g_build_filename(real ? real : plain, "/", NULL);

	g_autofree char *parent = g_path_get_dirname(plain);
	g_autofree char *resolved = resolve_directory(parent);

	return g_build_filename(resolved, strrchr(plain, '/'), "/", NULL);
}

static bool check_apart(const struct request *request, GError **error)
{
	const char *trace = request->input->directory;
	g_autofree char *input = resolve_directory(trace);
	g_autofree char *output = resolve_directory(request->path);
	g_autofree char *old = g_strdup_printf("%.*s.old/", (int) strlen(output) - 1, output);
	g_autofree char *names = g_build_filename(input, SYMBOLS_ELF, NULL);

	if (g_str_equal(input, output) && g_file_test(names, G_FILE_TEST_EXISTS))
		return true;
	if (g_str_has_prefix(input, output) || g_str_has_prefix(input, old))
		return fail_usage(error, "-o %s would displace %s itself; choose another directory",
				  request->path, trace);
	if (g_str_has_prefix(output, input) && g_file_test(trace, G_FILE_TEST_IS_DIR))
		return fail_usage(
			error,
			"-o %s lies inside %s, whose calls would then be read twice; choose a directory outside it",
			request->path, trace);
	return true;
}

static struct model *read_input(const struct request *request, struct sink *sink, GError **error)
{
	struct model *model = input_read(request->input, sink, error);
	g_autofree char *muted = model ? muted_label(model) : NULL;

	if (muted)
		notice("%s", muted);
	return model;
}

static void warn_if_slow(uint64_t calls)
{
	if (calls >= COMPASS_CALLS_PER_MINUTE)
		warning("Trace Compass will be slow to open this: it analyses %s for about %s; --max-size 20M or --min-duration T keeps only the longest, and --since and --until export a part",
			counted(calls, "call").text,
			counted((calls + COMPASS_CALLS_PER_MINUTE / 2) / COMPASS_CALLS_PER_MINUTE,
				"minute")
				.text);
}

static bool export_directory(const struct request *request, GError **error)
{
	if (!check_apart(request, error))
		return false;

	g_autoptr(OutputDirectory) directory = output_directory_stage(request->path, error);
	g_autoptr(CtfExport) export =
		directory ? ctf_export_create(directory->path, directory->target, error) : NULL;

	if (!export)
		return false;
	ctf_export_select(export, &request->input->selection);
	ctf_export_limit(export, request->options.limits);

	g_autoptr(Model) model = read_input(request, ctf_export_sink(export), error);

	if (!model || !ctf_export_finish(export, model, error) ||
	    !output_directory_commit_as(directory, model->completeness, error))
		return false;
	warn_if_slow(ctf_export_calls(export));
	notice("wrote %s; in Trace Compass, import that folder and open its traces as an experiment",
	       request->path);
	return true;
}

static bool export_file(const struct request *request, GError **error)
{
	const struct exporter *exporter = request->exporter;
	g_autoptr(Output) output = output_open(request->path, error);
	struct sink *sink = output ? exporter->create(&request->options, error) : NULL;

	if (!sink)
		return false;

	g_autoptr(Model) model = read_input(request, sink, error);
	bool ok = model &&
		  (!request->options.samples ||
		   input_require_samples(request->input, model, error)) &&
		  (!request->options.on_cpu || input_require_cpu(request->input, model, error)) &&
		  exporter->write(sink, model, output->file, error) && output_commit(output, error);

	exporter->destroy(sink);
	return ok;
}

static int run(int argc, char **argv, GError **error)
{
	g_autoptr(Input) input = input_create();
	struct request request = { .input = input };
	bool ok = parse_options(&request, argc, argv, error) &&
		  (request.exporter ? export_file : export_directory)(&request, error);

	g_free(request.path);
	return ok ? STATUS_DONE : STATUS_FAILED;
}

const struct command cmd_export = {
	.name = "export",
	.summary = "Write a trace for Trace Compass, Perfetto, flamegraph.pl or KCachegrind",
	.run = run,
};
