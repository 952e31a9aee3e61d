/* SPDX-License-Identifier: MIT */
/* A profile's rows as figures: chosen, compared with another trace's, and sorted. */
#pragma once

#include "cli/analysis/cpu-clocks.h"
#include "cli/analysis/profile.h"
#include "cli/model/selection.h"

enum metric {
	METRIC_CALLS,
	METRIC_TOTAL,
	METRIC_SELF,
	METRIC_MIN,
	METRIC_MAX,
	METRIC_P50,
	METRIC_P90,
	METRIC_P99,
	METRIC_INCOMPLETE,
	METRIC_UNWOUND,
	/* Twice in the order of enum cpu_state. */
	METRIC_ON_CPU,
	METRIC_PREEMPTED,
	METRIC_BLOCKED,
	METRIC_SELF_ON_CPU,
	METRIC_SELF_PREEMPTED,
	METRIC_SELF_BLOCKED,
	/* Last, as CSV has them only if there are samples. */
	METRIC_SAMPLES,
	METRIC_SELF_SAMPLES,
	METRIC_COUNT,
	METRIC_NAME = METRIC_COUNT, /* only to sort by */
};

struct metric_name {
	const char *key;  /* in JSON and CSV */
	const char *word; /* for --sort */
};

extern const struct metric_name metric_names[METRIC_COUNT];

struct report_line {
	const struct function *function;
	const struct thread *thread; /* NULL over all threads */
	/* TIME_UNKNOWN where unknown. `other` is the baseline's, if there is one. */
	int64_t values[METRIC_COUNT], *other;
	const struct profile_row *row;       /* NULL if only the baseline has the function */
	const struct profile_row *other_row; /* NULL if the baseline has not */
	/* Of the change in total wall time, judged by the scatter of the calls; else 0. */
	double variance;
	bool only_sampled;    /* no call of it was traced */
	uint64_t muted_calls; /* among its own calls */
	uint32_t rank;        /* of its thread in the tree */
};

struct report_options {
	enum metric sort;
	bool reverse;
	bool callees;    /* list what the selected functions call, too */
	bool two_tables; /* the limit holds apart for functions that were only sampled */
	guint limit;     /* of lines, for each thread if it is by thread; or 0 */
};

/* One trace, read. */
struct report_source {
	struct model *model;
	struct call_profile *profile;
	bool many_threads; /* were selected */
};

struct report {
	struct report_source own, baseline; /* the second is empty without a comparison */
	enum measure measure;               /* set before the build */
	enum metric sort;
	GArray *lines;  /* of struct report_line */
	guint left_out; /* by the limit */
	/* Over every line, whether or not the limit left it in. */
	uint64_t calls, functions;
	bool has_calls; /* some line is not `only_sampled` */
	int64_t self_ns;
	int64_t *other_values; /* its own: what the lines' `other` point into */
};

/* With a baseline, functions and threads are matched by name, and sorted by their change. */
void report_build(struct report *report, const struct selection *selection,
		  const struct report_options *options);
/* Drops the lines past the limit. */
void report_limit(struct report *report, const struct report_options *options);
void report_clear(struct report *report);
typedef struct report Report;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

/* Sorts an array of struct report_line. */
void report_sort_by_samples(GArray *lines);
/* Its own value less the baseline's, or TIME_UNKNOWN. */
int64_t report_change(const struct report_line *line, enum metric metric);
