/* SPDX-License-Identifier: MIT */
/* threadline report: calls, total and self time, and percentiles for each function. */
#include "cli/render/report.h"

#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#include <limits.h>
#include <string.h>

/* On a terminal, so that the hottest functions do not scroll away. */
#define SCREEN_LINES 30
#define SCREEN_LINES_PER_THREAD 10

struct request {
	gboolean by_thread, on_cpu, reverse, callees, advise, json, csv;
	char *other, *sort, *fail_above;
	double limit;
	int top;
};

static void request_clear(struct request *request)
{
	g_free(request->other);
	g_free(request->sort);
	g_free(request->fail_above);
}

typedef struct request Request;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static char *sort_words(void)
{
	GString *words = g_string_new("name");

	for (int metric = 0; metric < METRIC_COUNT; metric++)
		g_string_append_printf(words, ",%s%s",
				       metric == METRIC_ON_CPU || metric == METRIC_SAMPLES ? "\n"
											   : " ",
				       metric_names[metric].word);
	return g_string_free(words, FALSE);
}

static bool parse_sort(const char *word, enum metric *sort, GError **error)
{
	g_autofree char *words = g_strdelimit(sort_words(), "\n", ' ');

	for (*sort = 0; *sort < METRIC_COUNT; (*sort)++)
		if (strcmp(word, metric_names[*sort].word) == 0 ||
		    strcmp(word, metric_names[*sort].key) == 0)
			return true;
	return strcmp(word, "name") == 0 ||
	       fail_usage(error, "--sort: '%s' is not one of %s", word, words);
}

static bool check_request(struct request *request, GError **error)
{
	if (request->top < 0 && request->top != INT_MIN)
		return fail_usage(error, "--top: give a number of functions, or 0 for all");
	if (request->json && request->csv)
		return fail_usage(error, "choose one of --json and --csv");
	if (request->advise &&
	    (request->by_thread || request->other || request->csv || request->on_cpu ||
	     request->sort || request->reverse || request->top > 0))
		return fail_usage(error,
				  "--advise goes only with --json and the selection options");
	if (request->fail_above && !request->other)
		return fail_usage(error,
				  "--fail-above compares with another trace; add --diff OTHER");
	return !request->fail_above ||
	       parse_percentage("--fail-above", request->fail_above, &request->limit, error);
}

static bool parse_request(struct request *request, struct input *input, int argc, char **argv,
			  GError **error)
{
	const GOptionEntry entries[] = {
		{ "by-thread", 0, 0, G_OPTION_ARG_NONE, &request->by_thread,
		  "One table for each thread", NULL },
		{ "on-cpu", 0, 0, G_OPTION_ARG_NONE, &request->on_cpu,
		  "Count only time on a CPU; needs scheduling data or samples", NULL },
		{ "diff", 0, 0, G_OPTION_ARG_FILENAME, &request->other,
		  "Show the change from the trace OTHER to TRACE", "OTHER" },
		{ "fail-above", 0, 0, G_OPTION_ARG_FILENAME, &request->fail_above,
		  "With --diff, exit with 3 if a function's total time grew by more", "P%" },
		{ "sort", 's', 0, G_OPTION_ARG_FILENAME, &request->sort,
		  "Put the largest KEY first (default: self)", "KEY" },
		{ "reverse", 'r', 0, G_OPTION_ARG_NONE, &request->reverse, "Sort the other way",
		  NULL },
		{ "top", 'n', 0, G_OPTION_ARG_INT, &request->top,
		  "Only the first N functions; 0 is all (default: all, but a screenful on a terminal)",
		  "N" },
		{ "callees", 0, 0, G_OPTION_ARG_NONE, &request->callees,
		  "With --function, also list what those functions call", NULL },
		{ "advise", 0, 0, G_OPTION_ARG_NONE, &request->advise,
		  "Name the tiny hot functions, and the flags that leave them out", NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print JSON", NULL },
		{ "csv", 0, 0, G_OPTION_ARG_NONE, &request->csv, "Print CSV", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");
	g_autofree char *words = sort_words();
	g_autofree char *description = g_strdup_printf("KEY is one of %s.\n", words);

	g_option_context_set_summary(
		context,
		"Show each function's calls, its total time, its self time (without the traced\n"
		"functions that it calls) and percentiles of its duration. After\n"
		"'record --sample', also how many samples found it on the stack, and innermost.");
	g_option_context_set_description(context, description);
	g_option_context_add_main_entries(context, entries, NULL);
	request->top = INT_MIN;
	return input_parse(input, context, argc, argv, error) && check_request(request, error);
}

static bool choose_options(const struct request *request, const struct terminal *terminal,
			   struct report_options *options, GError **error)
{
	bool for_screen =
		terminal->interactive && !request->json && !request->csv && !request->advise;

	*options = (struct report_options){
		.sort = request->advise ? METRIC_CALLS : METRIC_SELF,
		.reverse = request->reverse,
		.callees = request->callees || request->advise,
		.two_tables = !request->json && !request->csv,
		.limit = MAX(request->top, 0),
	};
	if (request->top < 0 && for_screen)
		options->limit = request->by_thread ? SCREEN_LINES_PER_THREAD : SCREEN_LINES;
	return !request->sort || parse_sort(request->sort, &options->sort, error);
}

static bool has_many_threads(const struct model *model, const struct selection *selection)
{
	guint count = 0;

	for (guint i = 0; i < model->threads->len && count < 2; i++)
		count += selection_shows(selection, model->threads->pdata[i]);
	return count > 1;
}

static bool read_source(struct report_source *source, struct input *input,
			const struct request *request, GError **error)
{
	source->profile = profile_create(request->by_thread);
	source->profile->sink.needs = NEEDS_SELECTED_CALLS;
	source->model = input_read(input, &source->profile->sink, error);
	profile_finish(source->profile);
	if (!source->model)
		return false;
	if (source->profile->rows->len == 0)
		input_explain_no_calls(input, source->model);
	source->many_threads = has_many_threads(source->model, &input->selection);
	return !request->on_cpu || input_require_cpu(input, source->model, error);
}

static bool has_scheduled_calls(const struct report_source *source)
{
	for (guint i = 0; i < source->profile->rows->len; i++)
		if (((const struct profile_row *) source->profile->rows->pdata[i])->scheduled)
			return true;
	return !source->model->sampled;
}

/* Scheduling gives exact times, so it comes before samples. */
static bool choose_cpu_measure(struct report *report, GError **error)
{
	const struct report_source *own = &report->own;
	const struct report_source *other = report->baseline.model ? &report->baseline : own;

	if (has_scheduled_calls(own) && has_scheduled_calls(other))
		report->measure = MEASURE_ON_CPU;
	else if (own->model->sampled && other->model->sampled)
		report->measure = MEASURE_SAMPLES;
	else
		return fail(error, "--on-cpu cannot compare scheduling data with samples; record "
				   "both traces with --sched, or both with --sample");
	return true;
}

static bool read_sources(struct report *report, struct input *input, const struct request *request,
			 GError **error)
{
	if (!read_source(&report->own, input, request, error))
		return false;
	if (request->other) {
		input_set_directory(input, request->other);
		if (!read_source(&report->baseline, input, request, error))
			return false;
	}
	return !request->on_cpu || choose_cpu_measure(report, error);
}

/* A check that could not have failed must not pass. */
static int conclude(const struct regressions *regressions, GError **error)
{
	fflush(stdout);
	if (regressions->muted)
		warning("--fail-above did not judge %s; record with --keep to time every call",
			counted(regressions->muted, "muted function").text);
	if (regressions->partial)
		return fail(error,
			    "--fail-above cannot judge by a trace that lacks a part of its run");
	if (regressions->judged == 0)
		return fail(
			error,
			"--fail-above has nothing to judge: no selected function has times in both traces");
	regressions_tell(regressions);
	return regressions->found->len ? STATUS_SLOWER : STATUS_DONE;
}

/* CSV has no place for these. */
static void tell_filters(const struct model *model)
{
	for (guint i = 0; i < model->filters->len; i++) {
		const struct trace_filter *filter =
			&g_array_index(model->filters, struct trace_filter, i);

		notice("recorded with --%s%s%s%s", filter->name, *filter->value ? " " : "",
		       filter->value, filter->matched ? "" : ", which matched nothing");
	}
}

static int run(int argc, char **argv, GError **error)
{
	const struct terminal terminal = terminal_for(stdout);
	g_autoptr(Input) input = input_create();
	g_auto(Request) request = { 0 };
	g_auto(Report) report = { 0 };
	struct report_options options;

	if (!parse_request(&request, input, argc, argv, error) ||
	    !choose_options(&request, &terminal, &options, error))
		return STATUS_USAGE;
	input->without_callees = !options.callees;
	if (!read_sources(&report, input, &request, error))
		return STATUS_FAILED;
	if (options.sort >= METRIC_ON_CPU && options.sort <= METRIC_SELF_BLOCKED &&
	    !report.own.model->has_sched)
		warning("--sort %s needs scheduling data; record with --sched", request.sort);
	report_build(&report, &input->selection, &options);

	g_autoptr(Regressions) regressions =
		request.fail_above ? regressions_find(&report, request.limit) : NULL;

	report_limit(&report, &options);

	g_autoptr(Advice) advice = request.advise ? advice_create(&report) : NULL;

	if (request.json) {
		report_print_json(&report, advice, regressions, stdout);
	} else if (request.csv) {
		tell_filters(report.own.model);
		report_print_csv(&report, stdout);
	} else if (advice) {
		advice_print_text(advice, &report, &terminal);
	} else {
		report_print_text(&report, &terminal);
	}
	return regressions ? conclude(regressions, error) : STATUS_DONE;
}

const struct command cmd_report = { "report", "Show calls, total and self time for each function",
				    run };
