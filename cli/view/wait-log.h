/* SPDX-License-Identifier: MIT */
/* The waits of a page: each as a span, and their totals as `threadline waits` has them. */
#pragma once

#include "cli/analysis/waits.h"
#include "cli/view/spans.h"

/* What waits may have in common. */
struct wait_cause {
	uint32_t id;
	const struct process *process;
	struct wait_event event; /* but for its times and its holds */
};

struct wait_log {
	struct waits *analysis;
	GPtrArray *causes;
	bool started; /* until then, it need not hear of calls */

	struct span_store *store;
	struct time_span range;
	GHashTable *cause_set;
	GArray *ongoing; /* of struct point, by thread id: a wait that is held back */
};

/* RANGE is the selected time, to which the waits have been cut. */
void wait_log_init(struct wait_log *log, struct span_store *store, struct time_span range);
void wait_log_deinit(struct wait_log *log);

void wait_log_add(struct wait_log *log, struct thread *thread, const struct point *point);
void wait_log_leave(struct wait_log *log, struct thread *thread, const struct frame *frame,
		    int64_t end_ns, enum call_end how);
/* After the pass: ends the waits that are still going on. */
void wait_log_finish(struct wait_log *log, const struct model *model);

/* The span of a wait that lasted until END_NS. It adds the wait's cause if that is new. */
struct span wait_log_span(struct wait_log *log, const struct thread *thread,
			  const struct wait_event *wait, int64_t end_ns);
/* An array of struct hold, or NULL: the wait's longest few, and then one for all the rest. */
GBytes *wait_log_holds(const struct wait_event *wait);
