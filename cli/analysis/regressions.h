/* SPDX-License-Identifier: MIT */
/* The functions of a comparison whose total time grew by more than a limit, and more than noise. */
#pragma once

#include "cli/analysis/report.h"

/* A single pre-emption costs a few milliseconds. */
#define REGRESSION_FLOOR_NS 5000000
/* By chance, one growth in forty is so many standard errors or more. */
#define REGRESSION_ERRORS 2

struct regression {
	const struct function *function;
	const struct thread *thread; /* NULL over all threads */
	int64_t before_ns, now_ns;
	int64_t noise_ns; /* a growth up to this would have been ignored */
	uint64_t calls_before, calls_now;
	bool sampled; /* the times are estimates, and the calls unknown */
};

struct regressions {
	double limit;  /* as a fraction */
	GArray *found; /* of struct regression, the largest growth first */
	bool partial;  /* a trace lacks a part of its run, so its totals are too low */
	guint judged;  /* lines that both traces have times for */
	guint muted;   /* lines that were not judged, as --light timed only some of their calls */
};

/* Judges the report's lines; do so before they are limited. */
struct regressions *regressions_find(const struct report *report, double limit);
void regressions_destroy(struct regressions *regressions);
typedef struct regressions Regressions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regressions, regressions_destroy)
