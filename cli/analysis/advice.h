/* SPDX-License-Identifier: MIT */
/* Which functions cost more to trace than they are worth, and how to leave them out. */
#pragma once

#include "cli/analysis/report.h"

/* A tiny hot function, or all the tiny instances of one template. */
struct culprit {
	const struct report_line *line; /* the most called */
	uint64_t calls;
	guint instances;
	char *glob; /* for record --skip; NULL if it has no name */
};

struct advice {
	GPtrArray *culprits; /* most called first */
	uint64_t calls;      /* of those */
	/* These four are estimates. */
	int64_t call_cost_ns; /* what tracing adds to one call */
	int64_t overhead_ns;
	int64_t skip_saving_ns, exclude_saving_ns;

	GPtrArray *skip_globs; /* for record --skip */
	bool demangled;        /* whether those can use demangled names */
	GPtrArray *gcc_flags;
	GPtrArray *bystanders; /* names of other traced functions that those flags exclude too */
};

/* REPORT has every function, over all threads, sorted by calls. */
struct advice *advice_create(const struct report *report);
void advice_destroy(struct advice *advice);
typedef struct advice Advice;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_destroy)
