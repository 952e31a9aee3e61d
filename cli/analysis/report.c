/* SPDX-License-Identifier: MIT */
/* Turns profile rows into the sorted lines of a report. */
#include "cli/analysis/report.h"

#include "cli/model/order.h"
#include "cli/util/sum.h"

#include <malloc.h>
#include <string.h>

/* The histograms leave holes that the array of lines cannot use, so those go back to the system. */
#define LINES_PER_TRIM 16384

const struct metric_name metric_names[METRIC_COUNT] = {
	[METRIC_CALLS] = { "calls", "calls" },
	[METRIC_TOTAL] = { "total_ns", "total" },
	[METRIC_SELF] = { "self_ns", "self" },
	[METRIC_MIN] = { "min_ns", "min" },
	[METRIC_MAX] = { "max_ns", "max" },
	[METRIC_P50] = { "p50_ns", "p50" },
	[METRIC_P90] = { "p90_ns", "p90" },
	[METRIC_P99] = { "p99_ns", "p99" },
	[METRIC_INCOMPLETE] = { "incomplete", "incomplete" },
	[METRIC_UNWOUND] = { "unwound", "unwound" },
	[METRIC_ON_CPU] = { "on_cpu_ns", "on-cpu" },
	[METRIC_PREEMPTED] = { "preempted_ns", "preempted" },
	[METRIC_BLOCKED] = { "blocked_ns", "blocked" },
	[METRIC_SELF_ON_CPU] = { "self_on_cpu_ns", "self-on-cpu" },
	[METRIC_SELF_PREEMPTED] = { "self_preempted_ns", "self-preempted" },
	[METRIC_SELF_BLOCKED] = { "self_blocked_ns", "self-blocked" },
	[METRIC_SAMPLES] = { "samples", "samples" },
	[METRIC_SELF_SAMPLES] = { "self_samples", "self-samples" },
};

/* The rows behind one line. */
struct pair {
	struct profile_row *own, *other;
};

/* Uses up the row's histogram. */
static void measure(struct profile_row *row, const struct model *model, int64_t *values)
{
	struct profile_row never_called = { 0 };

	row = row ? row : &never_called;
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		values[metric] = TIME_UNKNOWN;
	values[METRIC_CALLS] = (int64_t) row->calls;
	if (!row->muted_calls || row->muted_calls < row->calls || row->incomplete) {
		values[METRIC_TOTAL] = row->total_ns;
		values[METRIC_SELF] = row->self_ns;
	}
	values[METRIC_INCOMPLETE] = (int64_t) row->incomplete;
	values[METRIC_UNWOUND] = (int64_t) row->unwound;
	if (model && model->sampled) {
		values[METRIC_SAMPLES] = (int64_t) row->samples;
		values[METRIC_SELF_SAMPLES] = (int64_t) row->self_samples;
	}
	if (row->durations.count > 0) {
		values[METRIC_MIN] = row->durations.min;
		values[METRIC_MAX] = row->durations.max;
		values[METRIC_P50] = histogram_percentile(&row->durations, 50);
		values[METRIC_P90] = histogram_percentile(&row->durations, 90);
		values[METRIC_P99] = histogram_percentile(&row->durations, 99);
	}
	histogram_clear(&row->durations);
	for (int state = 0; row->scheduled && state < CPU_UNKNOWN; state++) {
		values[METRIC_ON_CPU + state] = row->total_in_ns[state];
		values[METRIC_SELF_ON_CPU + state] = row->self_in_ns[state];
	}
}

static bool is_sum_of_time(enum metric metric)
{
	return metric == METRIC_TOTAL || metric == METRIC_SELF ||
	       (metric >= METRIC_ON_CPU && metric <= METRIC_SELF_BLOCKED);
}

int64_t report_change(const struct report_line *line, enum metric metric)
{
	/* Its sums are of the calls that happened to be timed. */
	bool muted = line->muted_calls || (line->other_row && line->other_row->muted_calls);

	if (line->values[metric] == TIME_UNKNOWN || line->other[metric] == TIME_UNKNOWN ||
	    (muted && is_sum_of_time(metric)))
		return TIME_UNKNOWN;
	return line->values[metric] - line->other[metric];
}

/* Adds a profile's rows to PAIRS. With INDEX, those of one name share a pair. */
static void pair_up(GPtrArray *pairs, GHashTable *index, const struct call_profile *profile,
		    bool other, const struct selection *selection)
{
	for (guint i = 0; i < profile->rows->len; i++) {
		struct profile_row *row = profile->rows->pdata[i];

		if (selection && !selection_matches_function(selection, row->function))
			continue;

		const char *thread = row->thread && row->thread->name ? row->thread->name : "";
		g_autofree char *key = index ? g_strdup_printf("%zu %s%s", strlen(thread), thread,
							       row->function->name)
					     : NULL;
		struct pair *pair = index ? g_hash_table_lookup(index, key) : NULL;

		if (!pair) {
			pair = g_new0(struct pair, 1);
			g_ptr_array_add(pairs, pair);
			if (index)
				g_hash_table_insert(index, g_steal_pointer(&key), pair);
		}

		struct profile_row **side = other ? &pair->other : &pair->own;

		if (*side)
			profile_row_merge(*side, row);
		else
			*side = row;
	}
}

/* The next rank, if the thread has none yet. In a comparison, threads of one name are one. */
static uint32_t rank_of(GHashTable *ranks, const struct thread *thread, bool by_name)
{
	const char *name = thread->name ? thread->name : "";
	void *key = by_name ? (void *) name : (void *) thread;

	if (!g_hash_table_contains(ranks, key))
		g_hash_table_insert(ranks, key, GUINT_TO_POINTER(g_hash_table_size(ranks) + 1));
	return GPOINTER_TO_UINT(g_hash_table_lookup(ranks, key));
}

/* From 1, in the order of the tree. Threads that only the baseline has come last. */
static void rank_threads(struct report *report)
{
	g_autoptr(GArray) rows = threads_in_tree_order(report->own.model, NULL);
	bool by_name = report->baseline.model;
	g_autoptr(GHashTable) ranks =
		by_name ? g_hash_table_new(g_str_hash, g_str_equal) : g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < rows->len; i++)
		rank_of(ranks, g_array_index(rows, struct thread_row, i).thread, by_name);
	for (guint i = 0; i < report->lines->len; i++) {
		struct report_line *line = &g_array_index(report->lines, struct report_line, i);

		if (line->thread)
			line->rank = rank_of(ranks, line->thread, by_name);
	}
}

struct order {
	const struct report_options *options;
	bool by_change;
};

static int64_t sort_value(const struct report_line *line, const struct order *order,
			  enum metric metric)
{
	if (!order->by_change)
		return line->values[metric];

	int64_t change = report_change(line, metric);

	return change == TIME_UNKNOWN ? change : ABS(change);
}

static int compare_lines(const void *left, const void *right, void *data)
{
	const struct report_line *a = left, *b = right;
	const struct order *order = data;
	/* Functions that were only sampled are equal in all else. */
	const enum metric keys[] = { order->options->sort, METRIC_SELF_SAMPLES, METRIC_SAMPLES };
	int result = 0;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	for (size_t i = 0; !result && keys[0] != METRIC_NAME && i < G_N_ELEMENTS(keys); i++) {
		int64_t first = sort_value(a, order, keys[i]),
			second = sort_value(b, order, keys[i]);

		result = (first < second) - (first > second);
	}
	result = result ? result : strcmp(a->function->name, b->function->name);
	return order->options->reverse ? -result : result;
}

void report_sort_by_samples(GArray *lines)
{
	const struct report_options options = { .sort = METRIC_SELF_SAMPLES };

	g_array_sort_with_data(lines, compare_lines, &(struct order){ .options = &options });
}

void report_limit(struct report *report, const struct report_options *options)
{
	struct report_line *lines = (struct report_line *) report->lines->data;
	guint kept = 0, of_table[2] = { 0 };
	uint32_t rank = 0;

	for (guint i = 0; i < report->lines->len; i++) {
		if (lines[i].rank != rank)
			of_table[0] = of_table[1] = 0;
		rank = lines[i].rank;
		if (!options->limit ||
		    ++of_table[options->two_tables && lines[i].only_sampled] <= options->limit)
			lines[kept++] = lines[i];
	}
	report->left_out = report->lines->len - kept;
	g_array_set_size(report->lines, kept);
}

static void count_cpu_time_only(const struct profile_row *row, int64_t *values)
{
	if (!profile_row_was_called(row) || values[METRIC_TOTAL] == TIME_UNKNOWN)
		return;
	values[METRIC_TOTAL] = values[METRIC_ON_CPU];
	values[METRIC_SELF] = values[METRIC_SELF_ON_CPU];
}

/* In a recursion the durations overlap, so they are scaled down until they add up to the total. */
static double variance_of_total(const struct profile_row *row)
{
	struct histogram_moments moments = histogram_moments(&row->durations);
	double scale = MIN((double) row->total_ns / MAX(moments.sum, 1), 1);

	return moments.squared_deviations * scale * scale;
}

static bool has_samples(const struct profile_row *row)
{
	return row && row->samples;
}

/* OTHER has room for the baseline's values. */
static struct report_line line_of(const struct report *report, const struct pair *pair,
				  int64_t *other)
{
	const struct profile_row *row = pair->own ? pair->own : pair->other;
	bool called = profile_row_was_called(pair->own) || profile_row_was_called(pair->other);
	struct report_line line = {
		.function = row->function,
		.thread = row->thread,
		.other = other,
		.row = pair->own,
		.other_row = pair->other,
		.only_sampled = report->measure == MEASURE_SAMPLES || (!called && row->samples),
		.muted_calls = pair->own ? row->muted_calls : 0,
	};

	if (pair->own && pair->other && report->measure == MEASURE_WALL)
		line.variance = variance_of_total(pair->own) + variance_of_total(pair->other);
	measure(pair->own, report->own.model, line.values);
	measure(pair->other, report->baseline.model, other);
	if (report->measure == MEASURE_ON_CPU) {
		count_cpu_time_only(pair->own, line.values);
		count_cpu_time_only(pair->other, other);
	}
	if (line.only_sampled)
		line.values[METRIC_TOTAL] = line.values[METRIC_SELF] = TIME_UNKNOWN;
	if (line.only_sampled && report->baseline.model)
		other[METRIC_TOTAL] = other[METRIC_SELF] = TIME_UNKNOWN;
	return line;
}

static void add_lines(struct report *report, const GPtrArray *pairs)
{
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);

	report->lines = g_array_sized_new(FALSE, FALSE, sizeof(struct report_line), pairs->len);
	/* With no baseline, all lines have the same. */
	report->other_values =
		g_new(int64_t, (size_t) METRIC_COUNT * (report->baseline.model ? pairs->len : 1));
	for (guint i = 0; i < pairs->len; i++) {
		const struct pair *pair = pairs->pdata[i];
		size_t place = report->baseline.model ? i : 0;

		if (report->measure == MEASURE_SAMPLES && !has_samples(pair->own) &&
		    !has_samples(pair->other))
			continue;

		struct report_line line =
			line_of(report, pair, report->other_values + METRIC_COUNT * place);

		report->has_calls |= !line.only_sampled;
		g_array_append_val(report->lines, line);
		if (report->lines->len % LINES_PER_TRIM == 0)
			malloc_trim(0);
		report->calls += line.values[METRIC_CALLS];
		if (pair->own && !line.only_sampled)
			g_hash_table_add(functions, (void *) line.function);
	}
	report->functions = g_hash_table_size(functions);
}

void report_build(struct report *report, const struct selection *selection,
		  const struct report_options *options)
{
	g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
	const GPtrArray *rows = report->own.profile->rows;
	struct order order = { options, report->baseline.model != NULL };

	for (guint i = 0; i < rows->len; i++) {
		const struct profile_row *row = rows->pdata[i];

		sum_add(&report->self_ns, report->measure == MEASURE_ON_CPU
						  ? row->self_in_ns[CPU_RUNNING]
						  : row->self_ns);
	}
	report->sort = options->sort;
	if (options->callees)
		selection = NULL;
	pair_up(pairs, order.by_change ? index : NULL, report->own.profile, false, selection);
	if (order.by_change)
		pair_up(pairs, index, report->baseline.profile, true, selection);
	add_lines(report, pairs);
	rank_threads(report);
	g_array_sort_with_data(report->lines, compare_lines, &order);
}

void report_clear(struct report *report)
{
	g_clear_pointer(&report->lines, g_array_unref);
	g_free(report->other_values);
	profile_destroy(report->own.profile);
	profile_destroy(report->baseline.profile);
	model_destroy(report->own.model);
	model_destroy(report->baseline.model);
}
