/* SPDX-License-Identifier: MIT */
/* The part of a report's text that comes from samples. */
#include "cli/render/report-samples.h"

#include "cli/render/columns.h"
#include "cli/render/labels.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

/* For each traced function; JSON has all. */
#define MAX_SELF_PARTS 5

static double share_of(uint64_t part, uint64_t whole)
{
	return (double) part / (double) MAX(whole, 1);
}

void report_print_sample_title(const struct report *report, const struct terminal *terminal)
{
	const struct sample_totals *totals = &report->own.profile->samples;

	terminal_say(terminal, STYLE_STRONG, "%s, for an estimated %s of CPU time",
		     counted(totals->count, "sample").text, format_duration(totals->cpu_ns).text);
	if (report->own.model->samples_lack_kernel)
		terminal_say(terminal, STYLE_FAINT, "Time in the kernel was not sampled");
	if (totals->in_kernel)
		terminal_say(
			terminal, STYLE_FAINT,
			"%.1f%% were in the kernel, and count for the function that entered it",
			100 * share_of(totals->in_kernel, totals->count));
	if (totals->unrooted)
		terminal_say(
			terminal, STYLE_CAUTION,
			"%s (%.1f%%) could not be unwound to the root, so outer functions have too few",
			counted(totals->unrooted, "stack").text,
			100 * share_of(totals->unrooted, totals->count));
}

/* With no source line, its binary is the best hint of what a function is. */
static void put_sampled_function(struct columns *columns, const struct terminal *terminal,
				 const struct function *function)
{
	g_autofree char *name = function_label(function);
	g_autofree char *place = function->file || !function->symbol || !function->module
					 ? function_place(function)
					 : g_path_get_basename(function->module->path);
	GString *cell = columns_next(columns);

	styled_append(terminal, cell, STYLE_PLAIN, name);
	if (*place)
		styled_printf(terminal, cell, STYLE_FAINT, "  %s", place);
}

static void print_counts(const struct report *report, const struct terminal *terminal,
			 const struct report_line *lines, guint count)
{
	uint64_t all = report->own.profile->samples.count;
	g_autoptr(Columns) columns = columns_create(terminal);

	columns_add(columns, "SELF SAMPLES", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_LEFT);
	columns_add(columns, "SAMPLES", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_RIGHT);
	columns_add(columns, "FUNCTION", ALIGN_LEFT);
	for (const struct report_line *line = lines; line < lines + count; line++) {
		int64_t self = line->values[METRIC_SELF_SAMPLES];
		int64_t total = line->values[METRIC_SAMPLES];

		columns_put(columns, STYLE_PLAIN, format_count(self).text);
		columns_put_share(columns, share_of(self, all));
		columns_put(columns, STYLE_PLAIN, format_count(total).text);
		styled_printf(terminal, columns_next(columns), STYLE_PLAIN, "%.1f%%",
			      100 * share_of(total, all));
		put_sampled_function(columns, terminal, line->function);
	}
	columns_print(columns);
}

void report_print_samples(const struct report *report, const struct terminal *terminal,
			  const struct report_line *lines, guint count)
{
	g_autoptr(GArray) sampled = g_array_new(FALSE, FALSE, sizeof(*lines));

	for (guint i = 0; i < count; i++)
		if (lines[i].values[METRIC_SAMPLES] > 0)
			g_array_append_val(sampled, lines[i]);
	if (sampled->len == 0)
		return;
	if (report->has_calls) {
		report_sort_by_samples(sampled);
		fputc('\n', terminal->out);
	}
	print_counts(report, terminal, (const struct report_line *) sampled->data, sampled->len);
}

/* False if all of the function's self time was in its own code. */
static bool put_self_parts(struct columns *columns, const struct terminal *terminal,
			   const struct report_line *line)
{
	g_autoptr(GArray) array = profile_self_parts(line->row);
	const struct self_part *parts = (const struct self_part *) array->data;
	g_autofree char *name = function_label(line->function);
	uint64_t all = 0;

	if (array->len == 0 || (array->len == 1 && parts[0].function == line->function))
		return false;
	for (guint i = 0; i < array->len; i++)
		all += parts[i].samples;
	for (guint i = 0; i < MIN(array->len, MAX_SELF_PARTS); i++) {
		columns_put(columns, STYLE_PLAIN, format_count(parts[i].samples).text);
		columns_put_share(columns, share_of(parts[i].samples, all));
		columns_put(columns, STYLE_PLAIN, i == 0 ? name : "");
		if (parts[i].function == line->function)
			columns_put(columns, STYLE_FAINT, "its own code");
		else
			put_sampled_function(columns, terminal, parts[i].function);
	}
	return true;
}

void report_print_self_parts(const struct terminal *terminal, const struct report_line *lines,
			     guint count)
{
	g_autoptr(Columns) columns = columns_create(terminal);
	bool any = false;

	columns_add(columns, "SAMPLES", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_LEFT);
	columns_add(columns, "THE SELF TIME OF", ALIGN_LEFT);
	columns_add(columns, "WENT TO", ALIGN_LEFT);
	for (guint i = 0; i < count; i++)
		any |= put_self_parts(columns, terminal, &lines[i]);
	if (!any)
		return;
	fputc('\n', terminal->out);
	columns_print(columns);
}
