/* SPDX-License-Identifier: MIT */
/* A report for programs and spreadsheets. */
#include "cli/render/caveats.h"
#include "cli/render/json.h"
#include "cli/render/report.h"
#include "cli/util/text.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>

static void put_trigger(struct json *json, const struct trigger_call *call)
{
	if (!call->function) {
		json_null(json, "trigger");
		return;
	}
	json_begin_object(json, "trigger");
	json_string(json, "function", call->function->name);
	json_id(json, "pid", call->thread->process->pid);
	json_id(json, "tid", call->thread->tid);
	json_time(json, "end_ns", call->end_ns);
	json_time(json, "duration_ns", call->duration_ns);
	json_end_object(json);
}

static void put_filters(struct json *json, const struct model *model)
{
	json_begin_array(json, "filters");
	for (guint i = 0; i < model->filters->len; i++) {
		const struct trace_filter *filter =
			&g_array_index(model->filters, struct trace_filter, i);

		json_begin_object(json, NULL);
		json_string(json, "name", filter->name);
		json_string(json, "value", filter->value);
		json_bool(json, "matched", filter->matched);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_metrics(struct json *json, const int64_t *values)
{
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		json_time(json, metric_names[metric].key, values[metric]);
}

static void find_changes(const struct report_line *line, int64_t *changes)
{
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		changes[metric] = report_change(line, metric);
}

static uint64_t timed_calls(const struct report_line *line)
{
	return (uint64_t) line->values[METRIC_CALLS] - line->muted_calls;
}

static void put_self_parts(struct json *json, const struct report_line *line)
{
	g_autoptr(GArray) parts = profile_self_parts(line->row);

	if (parts->len == 0)
		return;
	json_begin_array(json, "self_parts");
	for (guint i = 0; i < parts->len; i++) {
		const struct self_part *part = &g_array_index(parts, struct self_part, i);

		json_begin_object(json, NULL);
		json_string(json, "name", part->function->name);
		json_uint(json, "samples", part->samples);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_sample_totals(struct json *json, const struct report_source *source)
{
	const struct sample_totals *totals = &source->profile->samples;

	if (!source->model->sampled)
		return;
	json_uint(json, "samples", totals->count);
	json_uint(json, "lost_samples", source->model->lost_samples);
	json_uint(json, "unrooted_samples", totals->unrooted);
	json_uint(json, "overhead_samples", totals->overhead);
	if (source->model->samples_lack_kernel)
		json_null(json, "kernel_samples");
	else
		json_uint(json, "kernel_samples", totals->in_kernel);
	json_int(json, "sampled_cpu_ns", totals->cpu_ns);
}

static void put_line(struct json *json, const struct report *report, const struct report_line *line)
{
	/* In a comparison a line stands for all threads of one name. */
	bool one_thread = line->thread && !report->baseline.model;
	int64_t changes[METRIC_COUNT];

	json_begin_object(json, NULL);
	json_string(json, "name", line->function->name);
	if (one_thread) {
		json_uint(json, "thread", line->thread->id);
		json_id(json, "pid", line->thread->process->pid);
		json_id(json, "tid", line->thread->tid);
	}
	if (line->thread)
		json_string(json, "thread_name", line->thread->name);
	put_metrics(json, line->values);
	json_bool(json, "muted", line->muted_calls > 0);
	json_uint(json, "timed_calls", timed_calls(line));
	json_source(json, line->function);
	json_string(json, "module", line->function->module ? line->function->module->path : NULL);
	put_self_parts(json, line);
	if (report->baseline.model) {
		json_begin_object(json, "other");
		put_metrics(json, line->other);
		json_end_object(json);
		json_begin_object(json, "change");
		find_changes(line, changes);
		put_metrics(json, changes);
		json_end_object(json);
	}
	json_end_object(json);
}

static void put_strings(struct json *json, const char *key, const GPtrArray *texts)
{
	json_begin_array(json, key);
	for (guint i = 0; i < texts->len; i++)
		json_string(json, NULL, texts->pdata[i]);
	json_end_array(json);
}

static void put_advice(struct json *json, const struct advice *advice)
{
	json_begin_object(json, "advice");
	json_begin_array(json, "functions");
	for (guint i = 0; i < advice->culprits->len; i++)
		json_string(json, NULL,
			    ((const struct culprit *) advice->culprits->pdata[i])
				    ->line->function->name);
	json_end_array(json);
	json_uint(json, "calls", advice->calls);
	json_int(json, "call_cost_ns", advice->call_cost_ns);
	json_int(json, "overhead_ns", advice->overhead_ns);
	json_int(json, "skip_saving_ns", advice->skip_saving_ns);
	json_int(json, "exclude_saving_ns", advice->exclude_saving_ns);
	put_strings(json, "skip", advice->skip_globs);
	put_strings(json, "gcc_flags", advice->gcc_flags);
	put_strings(json, "also_excluded", advice->bystanders);
	json_end_object(json);
}

static void put_regressions(struct json *json, const struct regressions *regressions)
{
	json_begin_array(json, "regressions");
	for (guint i = 0; i < regressions->found->len; i++) {
		const struct regression *one =
			&g_array_index(regressions->found, struct regression, i);

		json_begin_object(json, NULL);
		json_string(json, "name", one->function->name);
		if (one->thread)
			json_string(json, "thread_name", one->thread->name);
		json_int(json, "total_ns", one->now_ns);
		json_int(json, "other_total_ns", one->before_ns);
		json_int(json, "noise_ns", one->noise_ns);
		json_bool(json, "estimated", one->sampled);
		json_end_object(json);
	}
	json_end_array(json);
}

void report_print_json(const struct report *report, const struct advice *advice,
		       const struct regressions *regressions, FILE *out)
{
	struct json json = { .out = out, .line_depth = 2 };

	json_begin_object(&json, NULL);
	json_losses(&json, report->own.model);
	json_string(&json, "measure", measure_key(report->measure));
	put_sample_totals(&json, &report->own);
	put_filters(&json, report->own.model);
	put_trigger(&json, &report->own.model->trigger);
	if (report->baseline.model) {
		json_begin_object(&json, "other");
		json_losses(&json, report->baseline.model);
		put_sample_totals(&json, &report->baseline);
		put_filters(&json, report->baseline.model);
		json_end_object(&json);
	}
	if (advice)
		put_advice(&json, advice);
	if (regressions)
		put_regressions(&json, regressions);
	json_begin_array(&json, "functions");
	for (guint i = 0; i < report->lines->len; i++)
		put_line(&json, report, &g_array_index(report->lines, struct report_line, i));
	json_end_array(&json);
	json_end_object(&json);
}

static void csv_text(FILE *out, const char *text)
{
	g_autoptr(GString) cell = g_string_new(NULL);

	if (!text)
		return;

	char first = text[strspn(text, " ")];

	/* A spreadsheet would run such a cell as a formula, quoted or not. */
	if (first && strchr("=+-@", first))
		g_string_append_c(cell, '\'');
	text_append_printable(cell, text);
	if (strpbrk(cell->str, "\",; "))
		csv_fwrite(out, cell->str, cell->len);
	else
		fputs(cell->str, out);
}

static void csv_number(FILE *out, int64_t value, int64_t unknown)
{
	fputc(',', out);
	if (value != unknown)
		fprintf(out, "%" PRId64, value);
}

static int csv_metric_count(const struct report *report)
{
	return report->own.model->sampled ? METRIC_COUNT : METRIC_SAMPLES;
}

static void csv_metrics(FILE *out, const struct report *report, const int64_t *values)
{
	for (int metric = 0; metric < csv_metric_count(report); metric++)
		csv_number(out, values[metric], TIME_UNKNOWN);
}

static void csv_headings(FILE *out, const struct report *report, const char *prefix)
{
	for (int metric = 0; metric < csv_metric_count(report); metric++)
		fprintf(out, ",%s%s", prefix, metric_names[metric].key);
}

static void csv_line(FILE *out, const struct report *report, const struct report_line *line)
{
	int64_t changes[METRIC_COUNT];

	csv_text(out, line->function->name);
	csv_metrics(out, report, line->values);
	fputc(',', out);
	csv_text(out, line->function->file);
	csv_number(out, line->function->line, 0);
	if (line->thread) {
		fputc(',', out);
		csv_text(out, line->thread->name);
	}
	if (report->baseline.model) {
		find_changes(line, changes);
		csv_metrics(out, report, line->other);
		csv_metrics(out, report, changes);
	} else if (line->thread) {
		csv_number(out, line->thread->id, 0);
		csv_number(out, line->thread->process->pid, ID_UNKNOWN);
		csv_number(out, line->thread->tid, ID_UNKNOWN);
	}
	if (report->own.model->muted)
		fprintf(out, ",%" PRIu64, timed_calls(line));
	fputc('\n', out);
}

void report_print_csv(const struct report *report, FILE *out)
{
	bool by_thread = report->own.profile->by_thread;

	fputs("name", out);
	csv_headings(out, report, "");
	fputs(by_thread ? ",file,line,thread_name" : ",file,line", out);
	if (report->baseline.model) {
		csv_headings(out, report, "other_");
		csv_headings(out, report, "change_");
	} else if (by_thread) {
		fputs(",thread,pid,tid", out);
	}
	fputs(report->own.model->muted ? ",timed_calls\n" : "\n", out);
	for (guint i = 0; i < report->lines->len; i++)
		csv_line(out, report, &g_array_index(report->lines, struct report_line, i));
}
