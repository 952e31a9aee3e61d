/* SPDX-License-Identifier: MIT */
/*
 * The samples of a page. They are kept apart from the calls: counted in a tally of their own, and
 * drawn as stretches of consecutive samples that share a frame.
 */
#pragma once

#include "cli/model/model.h"
#include "cli/view/spans.h"
#include "cli/view/tally.h"

struct sample_log {
	/*
	 * Its stacks are the threads, and its unit is one sample where that of calls is one
	 * nanosecond. The `calls` of a slice are the samples that had the node innermost.
	 */
	struct tally tally;
	uint64_t count;
	int64_t cpu_ns; /* that they stand for */

	struct span_store *store;
	int64_t since_ns;
	GPtrArray *tracks; /* by thread id */
};

void sample_log_init(struct sample_log *log, struct span_store *store, GHashTable *definitions,
		     int64_t since_ns);
void sample_log_deinit(struct sample_log *log);

void sample_log_add(struct sample_log *log, const struct thread *thread, const struct point *point);
void sample_log_finish(struct sample_log *log);
