/* SPDX-License-Identifier: MIT */
/* Tells growth from noise, by how much a function's own calls or samples scatter. */
#include "cli/analysis/regressions.h"

#include <math.h>
#include <string.h>

static double period_ns(const struct report_source *source)
{
	const struct sample_totals *all = &source->profile->samples;

	return (double) all->cpu_ns / (double) MAX(all->count, 1);
}

/* Sets the times, and returns the variance of their difference: a count's own is that count. */
static double estimate_from_samples(struct regression *change, const struct report *report,
				    const struct report_line *line)
{
	double period = period_ns(&report->own), period_before = period_ns(&report->baseline);

	change->now_ns = llround(period * (double) line->values[METRIC_SAMPLES]);
	change->before_ns = llround(period_before * (double) line->other[METRIC_SAMPLES]);
	return period * (double) change->now_ns + period_before * (double) change->before_ns;
}

static bool is_comparable(const struct report *report, const struct report_line *line)
{
	if (!report->has_calls)
		return line->values[METRIC_SAMPLES] > 0 && line->other[METRIC_SAMPLES] > 0;
	return profile_row_was_called(line->row) && profile_row_was_called(line->other_row);
}

static void judge(struct regressions *regressions, const struct report *report,
		  const struct report_line *line)
{
	struct regression change = { .function = line->function,
				     .thread = line->thread,
				     .before_ns = line->other[METRIC_TOTAL],
				     .now_ns = line->values[METRIC_TOTAL],
				     .calls_before = line->other[METRIC_CALLS],
				     .calls_now = line->values[METRIC_CALLS],
				     .sampled = !report->has_calls };
	double variance =
		change.sampled ? estimate_from_samples(&change, report, line) : line->variance;

	if (!change.sampled && (line->row->muted_calls || line->other_row->muted_calls)) {
		regressions->muted++;
		return;
	}
	if (change.now_ns == TIME_UNKNOWN || change.before_ns == TIME_UNKNOWN)
		return;
	regressions->judged++;
	change.noise_ns = MAX(llround(REGRESSION_ERRORS * sqrt(variance)), REGRESSION_FLOOR_NS);
	if (change.now_ns - change.before_ns > change.noise_ns &&
	    (double) (change.now_ns - change.before_ns) >
		    regressions->limit * (double) change.before_ns)
		g_array_append_val(regressions->found, change);
}

static int compare_growth(const void *left, const void *right)
{
	const struct regression *a = left, *b = right;
	int64_t first = a->now_ns - a->before_ns, second = b->now_ns - b->before_ns;

	return first != second ? (first < second) - (first > second)
			       : strcmp(a->function->name, b->function->name);
}

static bool is_partial(const struct report *report, const struct model *model)
{
	return is_incomplete(model->completeness) ||
	       (report->has_calls ? model_lacks_calls(model) : model->lost_samples > 0);
}

struct regressions *regressions_find(const struct report *report, double limit)
{
	struct regressions *regressions = g_new0(struct regressions, 1);

	regressions->limit = limit;
	regressions->partial =
		is_partial(report, report->own.model) || is_partial(report, report->baseline.model);
	regressions->found = g_array_new(FALSE, FALSE, sizeof(struct regression));
	for (guint i = 0; i < report->lines->len; i++) {
		const struct report_line *line =
			&g_array_index(report->lines, struct report_line, i);

		if (is_comparable(report, line))
			judge(regressions, report, line);
	}
	g_array_sort(regressions->found, compare_growth);
	return regressions;
}

void regressions_destroy(struct regressions *regressions)
{
	if (regressions)
		g_array_unref(regressions->found);
	g_free(regressions);
}
