/* SPDX-License-Identifier: MIT */
/* Which threads and functions a selection takes. */
#include "cli/model/selection.h"

#include "cli/util/names.h"

#include <fnmatch.h>
#include <string.h>

enum thread_fact {
	NAME_KNOWN = 1 << 0,
	NAME_MATCHES = 1 << 1,
	RAN_MATCHING_FUNCTION = 1 << 2,
};

void selection_init(struct selection *selection)
{
	*selection = (struct selection){
		.tids = g_array_new(FALSE, FALSE, sizeof(int64_t)),
		.pids = g_array_new(FALSE, FALSE, sizeof(int64_t)),
		.since_ns = INT64_MIN,
		.until_ns = INT64_MAX,
		.threads = g_byte_array_new(),
	};
}

void selection_deinit(struct selection *selection)
{
	g_array_unref(selection->tids);
	g_array_unref(selection->pids);
	g_strfreev(selection->thread_globs);
	g_strfreev(selection->function_globs);
	g_byte_array_unref(selection->threads);
}

bool selection_is_narrow(const struct selection *selection)
{
	return selection->tids->len || selection->pids->len || selection->thread_globs ||
	       selection->function_globs || selection->since_ns != INT64_MIN ||
	       selection->until_ns != INT64_MAX;
}

/* A name pasted from our output matches itself, though it may hold brackets. */
static bool matches(char **globs, const char *name)
{
	for (; name && *globs; globs++)
		if (strcmp(*globs, name) == 0 || fnmatch(*globs, name, 0) == 0)
			return true;
	return false;
}

bool function_matches_any(char **globs, const struct function *function)
{
	return !globs || patterns_match_function(globs, function->symbol, function->name);
}

bool selection_matches_function(const struct selection *selection, const struct function *function)
{
	return function_matches_any(selection->function_globs, function);
}

static unsigned int facts_of(const struct selection *selection, const struct thread *thread)
{
	return thread->id < selection->threads->len ? selection->threads->data[thread->id] : 0;
}

static void add_facts(struct selection *selection, const struct thread *thread, unsigned int facts)
{
	while (selection->threads->len <= thread->id)
		g_byte_array_append(selection->threads, &(guint8){ 0 }, 1);
	selection->threads->data[thread->id] |= facts;
}

bool selection_needs_names(const struct selection *selection)
{
	return selection->thread_globs && selection->threads->len == 0;
}

void selection_learn_names(struct selection *selection, const struct model *model)
{
	for (guint i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];
		bool match = matches(selection->thread_globs, thread->name);

		add_facts(selection, thread, NAME_KNOWN | (match ? NAME_MATCHES : 0));
	}
}

void selection_note_match(struct selection *selection, const struct thread *thread)
{
	add_facts(selection, thread, RAN_MATCHING_FUNCTION);
}

static bool is_listed(const GArray *ids, int64_t id)
{
	for (guint i = 0; i < ids->len; i++)
		if (g_array_index(ids, int64_t, i) == id)
			return true;
	return ids->len == 0;
}

bool selection_admits(const struct selection *selection, const struct thread *thread)
{
	/* To give a helper's tid is to ask for it. */
	if (thread->helper && !selection->helpers && selection->tids->len == 0)
		return false;
	if (!is_listed(selection->tids, thread->tid) ||
	    !is_listed(selection->pids, thread->process->pid))
		return false;
	if (!selection->thread_globs)
		return true;

	unsigned int facts = facts_of(selection, thread);

	/* A recording that is still being written may have gained threads since the first pass. */
	return facts & NAME_KNOWN ? facts & NAME_MATCHES
				  : matches(selection->thread_globs, thread->name);
}

bool selection_leaves_out(const struct selection *selection, const struct thread *thread,
			  struct time_span span)
{
	return span.to_ns < selection->since_ns || span.from_ns > selection->until_ns ||
	       !selection_admits(selection, thread);
}

bool selection_takes_whole(const struct selection *selection, struct time_span span)
{
	return !selection->function_globs && span.from_ns >= selection->since_ns &&
	       span.to_ns <= selection->until_ns;
}

bool selection_shows(const struct selection *selection, const struct thread *thread)
{
	if (!selection)
		return true;
	if (thread->start_ns > selection->until_ns ||
	    (thread->end_ns != TIME_UNKNOWN && thread->end_ns < selection->since_ns))
		return false;
	if (selection->function_globs && !(facts_of(selection, thread) & RAN_MATCHING_FUNCTION))
		return false;
	return selection_admits(selection, thread);
}
