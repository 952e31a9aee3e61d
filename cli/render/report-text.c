/* SPDX-License-Identifier: MIT */
/* A report, a comparison and advice, for people. */
#include "cli/render/caveats.h"
#include "cli/render/columns.h"
#include "cli/render/labels.h"
#include "cli/render/report-samples.h"
#include "cli/render/report.h"
#include "cli/util/phrase.h"
#include "cli/util/shell.h"
#include "cli/util/text.h"

#define MAX_BYSTANDERS 8
#define CHANGE_CELLS 3
/* Smaller changes between two runs are usually noise, and get no colour. */
#define NOTABLE_CHANGE 0.05

static void print_title(const struct report *report, const struct terminal *terminal)
{
	const struct model *model = report->own.model;
	/* A comparison joins the threads of one name. */
	bool summed = report->own.many_threads && report->has_calls &&
		      (!report->own.profile->by_thread || report->baseline.model);
	g_autofree char *times = g_strconcat("; ", measure_label(report->measure),
					     summed ? ", summed over threads" : "", NULL);

	if (report->has_calls || !model->sampled)
		terminal_say(terminal, STYLE_STRONG, "%s of %s%s",
			     counted(report->calls, "call").text,
			     counted(report->functions, "function").text,
			     summed || report->measure != MEASURE_WALL ? times : "");
	if (model->sampled)
		report_print_sample_title(report, terminal);
	print_caveats(terminal, model);
	if (report->baseline.model)
		print_filters(terminal, "The other trace has the filters", report->baseline.model);
}

static void put_time(struct columns *columns, enum style style, int64_t ns)
{
	columns_put(columns, style, ns == TIME_UNKNOWN ? "" : format_duration(ns).text);
}

static void put_share_of_time(struct columns *columns, int64_t ns, int64_t whole_ns)
{
	if (ns != TIME_UNKNOWN) {
		columns_put_share(columns, (double) MAX(ns, 0) / (double) MAX(whole_ns, 1));
		return;
	}
	columns_next(columns);
	columns_next(columns);
}

static void put_function(struct columns *columns, const struct terminal *terminal,
			 const struct report_line *line, bool with_notes)
{
	g_autofree char *name = function_label(line->function);
	g_autofree char *place = function_place(line->function);
	GString *cell = columns_next(columns);

	styled_append(terminal, cell, STYLE_PLAIN, name);
	if (*place)
		styled_printf(terminal, cell, STYLE_FAINT, "  %s", place);
	if (line->muted_calls && line->muted_calls == (uint64_t) line->values[METRIC_CALLS])
		styled_append(terminal, cell, STYLE_CAUTION, "  (muted; no call was timed)");
	else if (line->muted_calls)
		styled_printf(terminal, cell, STYLE_CAUTION, "  (muted; times are of %s)",
			      counted(line->values[METRIC_CALLS] - line->muted_calls, "call").text);
	else if (line->other_row && line->other_row->muted_calls)
		styled_append(terminal, cell, STYLE_CAUTION, "  (muted in the other trace)");
	if (with_notes && line->values[METRIC_INCOMPLETE])
		styled_printf(terminal, cell, STYLE_CAUTION, "  (%s incomplete)",
			      format_count(line->values[METRIC_INCOMPLETE]).text);
	if (with_notes && line->values[METRIC_UNWOUND])
		styled_printf(terminal, cell, STYLE_CAUTION, "  (%s unwound)",
			      format_count(line->values[METRIC_UNWOUND]).text);
}

/* The metrics that a table has columns for, beside those that it always has. */
struct metric_list {
	enum metric metrics[METRIC_COUNT];
	size_t count;
};

static bool is_time(enum metric metric)
{
	return g_str_has_suffix(metric_names[metric].key, "_ns");
}

/* What the lines are sorted by must be seen. */
static void add_sort_metric(struct metric_list *list, enum metric sort)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->metrics[i] == sort)
			return;
	list->metrics[list->count++] = sort;
}

static void add_heading(struct columns *columns, enum metric metric)
{
	g_autofree char *heading = g_ascii_strup(metric_names[metric].word, -1);

	columns_add(columns, g_strdelimit(heading, "-", ' '), ALIGN_RIGHT);
}

static struct metric_list further_times(const struct report *report)
{
	static const struct metric_list wall = { { METRIC_ON_CPU, METRIC_PREEMPTED, METRIC_BLOCKED,
						   METRIC_P50, METRIC_P99, METRIC_MAX },
						 6 };
	/* Percentiles are of wall time, and would mislead beside the time on a CPU. */
	struct metric_list list =
		report->measure == MEASURE_WALL ? wall : (struct metric_list){ 0 };

	if (report->sort > METRIC_SELF && report->sort < METRIC_NAME && is_time(report->sort))
		add_sort_metric(&list, report->sort);
	return list;
}

static void print_profile(const struct report *report, const struct terminal *terminal,
			  const struct report_line *lines, guint count)
{
	const struct metric_list times = further_times(report);
	g_autoptr(Columns) columns = columns_create(terminal);

	add_heading(columns, METRIC_SELF);
	columns_add(columns, "", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_LEFT);
	add_heading(columns, METRIC_CALLS);
	add_heading(columns, METRIC_TOTAL);
	for (size_t i = 0; i < times.count; i++)
		add_heading(columns, times.metrics[i]);
	columns_add(columns, "FUNCTION", ALIGN_LEFT);
	for (const struct report_line *line = lines; line < lines + count; line++) {
		if (line->only_sampled)
			continue;
		put_time(columns, STYLE_PLAIN, line->values[METRIC_SELF]);
		put_share_of_time(columns, line->values[METRIC_SELF], report->self_ns);
		columns_put(columns, STYLE_PLAIN, format_count(line->values[METRIC_CALLS]).text);
		put_time(columns, STYLE_PLAIN, line->values[METRIC_TOTAL]);
		for (size_t i = 0; i < times.count; i++)
			put_time(columns, STYLE_PLAIN, line->values[times.metrics[i]]);
		put_function(columns, terminal, line, true);
	}
	columns_print(columns);
}

/* Three cells: the value, its change, and that in percent. */
static void put_change(struct columns *columns, const struct terminal *terminal,
		       const struct report_line *line, enum metric metric)
{
	int64_t now = line->values[metric], before = line->other[metric], change = now - before;
	bool is_count = !is_time(metric);
	struct quantity value = is_count ? format_count(now) : format_duration(now);
	struct quantity size = is_count ? format_count(ABS(change)) : format_duration(ABS(change));
	double ratio = before ? (double) change / (double) before : 1;
	enum style style = change == 0 || ABS(ratio) < NOTABLE_CHANGE ? STYLE_FAINT
			   : change > 0                               ? STYLE_BAD
								      : STYLE_GOOD;

	columns_put(columns, STYLE_PLAIN, value.text);
	styled_printf(terminal, columns_next(columns), style, "%s%s",
		      change == 0  ? ""
		      : change > 0 ? "+"
				   : "-",
		      size.text);
	if (change == 0)
		columns_put(columns, style, "");
	else if (before == 0 || now == 0)
		columns_put(columns, style, now ? "new" : "gone");
	else
		styled_printf(terminal, columns_next(columns), style, "%+.0f%%", 100 * ratio);
}

static void print_comparison(const struct report *report, const struct terminal *terminal,
			     const struct report_line *lines, guint count)
{
	struct metric_list list = {
		{ METRIC_SELF, METRIC_TOTAL, METRIC_CALLS, METRIC_SELF_SAMPLES, METRIC_SAMPLES }, 5
	};
	const enum metric *metrics = list.metrics;
	g_autoptr(Columns) columns = columns_create(terminal);

	if (report->sort != METRIC_NAME)
		add_sort_metric(&list, report->sort);
	for (size_t i = 0; i < list.count; i++) {
		add_heading(columns, metrics[i]);
		columns_add(columns, "CHANGE", ALIGN_RIGHT);
		columns_add(columns, "", ALIGN_RIGHT);
	}
	columns_add(columns, "FUNCTION", ALIGN_LEFT);
	for (const struct report_line *line = lines; line < lines + count; line++) {
		for (size_t i = 0; i < list.count; i++) {
			if (report_change(line, metrics[i]) != TIME_UNKNOWN &&
			    !(line->only_sampled && metrics[i] == METRIC_CALLS))
				put_change(columns, terminal, line, metrics[i]);
			else
				for (int cell = 0; cell < CHANGE_CELLS; cell++)
					columns_next(columns);
		}
		put_function(columns, terminal, line, false);
	}
	columns_print(columns);
}

static void print_section(const struct report *report, const struct terminal *terminal,
			  const struct report_line *lines, guint count)
{
	fputc('\n', terminal->out);
	if (lines->thread) {
		g_autofree char *label = thread_label(lines->thread);

		terminal_say(terminal, STYLE_STRONG, "%s",
			     report->baseline.model ? thread_name(lines->thread) : label);
	}
	if (report->baseline.model) {
		print_comparison(report, terminal, lines, count);
		return;
	}
	if (report->has_calls)
		print_profile(report, terminal, lines, count);
	if (report->measure != MEASURE_SAMPLES)
		report_print_self_parts(terminal, lines, count);
	report_print_samples(report, terminal, lines, count);
}

void report_print_text(const struct report *report, const struct terminal *terminal)
{
	const struct report_line *lines = (const struct report_line *) report->lines->data;

	print_title(report, terminal);
	for (guint first = 0, end = 0; first < report->lines->len; first = end) {
		while (end < report->lines->len && lines[end].rank == lines[first].rank)
			end++;
		print_section(report, terminal, &lines[first], end - first);
	}
	if (report->left_out)
		terminal_say(terminal, STYLE_FAINT, "... and %s more; --top 0 lists all",
			     format_count(report->left_out).text);
}

static void print_advised(const struct advice *advice, const struct report *report,
			  const struct terminal *terminal)
{
	g_autoptr(Columns) columns = columns_create(terminal);

	columns_add(columns, "CALLS", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_LEFT);
	columns_add(columns, "P50", ALIGN_RIGHT);
	columns_add(columns, "OVERHEAD", ALIGN_RIGHT);
	columns_add(columns, "VARIANTS", ALIGN_RIGHT);
	columns_add(columns, "FUNCTION", ALIGN_LEFT);
	for (guint i = 0; i < advice->culprits->len; i++) {
		const struct culprit *culprit = advice->culprits->pdata[i];
		const struct report_line *line = culprit->line;
		int64_t calls = (int64_t) culprit->calls;

		columns_put(columns, STYLE_PLAIN, format_count(calls).text);
		columns_put_share(columns, (double) calls / (double) report->calls);
		put_time(columns, STYLE_PLAIN, line->values[METRIC_P50]);
		put_time(columns, STYLE_PLAIN, calls * advice->call_cost_ns);
		columns_put(columns, STYLE_PLAIN,
			    culprit->instances > 1 ? format_count(culprit->instances).text : "");
		put_function(columns, terminal, line, false);
	}
	columns_print(columns);
}

/* One line that a shell reads as WORDS, each after OPTION. */
static void print_words(const struct terminal *terminal, const char *option, const GPtrArray *words)
{
	g_autoptr(GString) line = g_string_new("   ");

	for (guint i = 0; i < words->len; i++) {
		g_autofree char *word = shell_word(words->pdata[i]);

		styled_printf(terminal, line, STYLE_ACCENT, " %s%s", option, word);
	}
	terminal_put_line(terminal, line);
}

static void print_bystanders(const struct terminal *terminal, const GPtrArray *names)
{
	g_autoptr(GString) line =
		g_string_new("GCC matches parts of names and paths, so that also leaves out");

	for (guint i = 0; i < MIN(names->len, MAX_BYSTANDERS); i++)
		styled_printf(terminal, line, STYLE_CAUTION, "%s %s", i ? "," : "",
			      (const char *) names->pdata[i]);
	if (names->len > MAX_BYSTANDERS)
		g_string_append_printf(line, " and %u more", names->len - MAX_BYSTANDERS);
	g_string_append_c(line, '.');
	terminal_put_line(terminal, line);
}

void advice_print_text(const struct advice *advice, const struct report *report,
		       const struct terminal *terminal)
{
	FILE *out = terminal->out;

	print_title(report, terminal);
	fprintf(out, "%s an estimated %s, at about %s a call.\n\n",
		report->own.model->any_muted ? "Without --light, tracing would cost"
					     : "Tracing cost",
		format_duration(advice->overhead_ns).text,
		format_duration(advice->call_cost_ns).text);
	if (advice->culprits->len == 0) {
		fputs("No function is both tiny and hot, so there is nothing worth leaving out.\n",
		      out);
		return;
	}
	fprintf(out, "%.1f%% of that overhead, and of the trace's size, is in %s:\n\n",
		100.0 * (double) advice->calls / (double) report->calls,
		counted(advice->culprits->len, "tiny function").text);
	print_advised(advice, report, terminal);
	if (advice->skip_globs->len == 0) {
		fputs("\nFilters need names: record a binary that is not stripped.\n", out);
		return;
	}
	fprintf(out, "\nTo save about %s with no rebuild, record with:\n",
		format_duration(advice->skip_saving_ns).text);
	print_words(terminal, "--skip ", advice->skip_globs);
	fprintf(out, "\nTo save about %s, build with GCC and:\n",
		format_duration(advice->exclude_saving_ns).text);
	print_words(terminal, "", advice->gcc_flags);
	if (advice->bystanders->len > 0)
		print_bystanders(terminal, advice->bystanders);
	fputs("\nWith Clang, mark them __attribute__((no_instrument_function)), or trace only what\n"
	      "is not inlined with -finstrument-functions-after-inlining.\n",
	      out);
}
