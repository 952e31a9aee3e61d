/* SPDX-License-Identifier: MIT */
/*
 * The part of a trace that the user asked for, as a filter in front of any sink.
 *
 * The sink sees a trace in which nothing else ran. Calls are cut to the time range: one that began
 * before it is inherited, and one that outlasts it is left as CALL_OPEN. With function patterns, a
 * matching call is outermost, and all that it calls is kept; a sample's stack is cut likewise, and
 * is then `rooted`. thread->stack may be a stand-in, so tell stacks apart by `id` and `number`, not
 * by address. The sink still hears of every thread's beginning and end; selection_shows() says
 * afterwards which of them to list.
 */
#pragma once

#include "cli/model/model.h"

struct selection {
	GArray *tids, *pids;   /* of int64_t; empty for all */
	char **thread_globs;   /* or NULL */
	char **function_globs; /* or NULL */
	int64_t since_ns;      /* INT64_MIN for none */
	int64_t until_ns;      /* INT64_MAX for none */
	bool helpers;          /* show the tracer's own threads */

	/* Muted ones of other functions, which the latest pass left out as their callers are
	 * unknown. */
	uint64_t unplaced_calls;

	GByteArray *threads; /* its own: what is known of each thread, by id */
};

void selection_init(struct selection *selection);
void selection_deinit(struct selection *selection);

/* Whether it leaves out any of the program's calls. */
bool selection_is_narrow(const struct selection *selection);
/* True for NULL, which stands for no patterns. */
bool function_matches_any(char **globs, const struct function *function);
bool selection_matches_function(const struct selection *selection, const struct function *function);

/*
 * Threads are chosen by their last name, which only the end of the trace tells: if this is true,
 * give selection_learn_names() the finished model of an earlier pass.
 */
bool selection_needs_names(const struct selection *selection);
void selection_learn_names(struct selection *selection, const struct model *model);

/* Whether the thread belongs in the output. Final after the pass; true for a NULL selection. */
bool selection_shows(const struct selection *selection, const struct thread *thread);

/* Puts the filter in front of the model's sink, by replacing its operations, until the detach. */
struct filter *filter_attach(struct selection *selection, struct model *model);
/* After model_finish(): closes what is open, and moves model->end_ns back into the time range. */
void filter_finish(struct filter *filter);
void filter_detach(struct filter *filter);

/* Between selection.c and filter.c. */
bool selection_admits(const struct selection *selection, const struct thread *thread);
/* Of what a thread does within SPAN: whether it takes nothing; and, if it admits the thread, all.
 */
bool selection_leaves_out(const struct selection *selection, const struct thread *thread,
			  struct time_span span);
bool selection_takes_whole(const struct selection *selection, struct time_span span);
void selection_note_match(struct selection *selection, const struct thread *thread);
