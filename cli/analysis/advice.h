/* SPDX-License-Identifier: MIT */
/* Which functions cost more to trace than they are worth, and how to leave them out. */
#pragma once

#include "cli/analysis/report.h"

struct advice {
	GPtrArray *lines;     /* the report's, for the tiny hot functions, most called first */
	uint64_t calls;       /* of those */
	int64_t call_cost_ns; /* what tracing adds to one call; an estimate, as are the next three
			       */
	int64_t overhead_ns;
	int64_t skip_saving_ns, exclude_saving_ns;

	GPtrArray *skip_globs; /* for record --skip */
	GPtrArray *gcc_flags;
	GPtrArray *bystanders; /* names of other traced functions that those flags exclude too */
};

/* REPORT has every function, over all threads, sorted by calls. */
struct advice *advice_create(const struct report *report);
void advice_destroy(struct advice *advice);
typedef struct advice Advice;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_destroy)
