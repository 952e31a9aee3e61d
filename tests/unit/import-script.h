/* SPDX-License-Identifier: MIT */
/*
 * Imports text from memory and writes what the model is told as a script, one line a thread:
 * "7: main@0( f@10( )20 )30" has the times of entries after '@' and of exits after ')'.
 */
#pragma once

#include "cli/read/import/import.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define OPTIONS(...) (&(struct import_options){ __VA_ARGS__ })
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct script {
	struct sink sink;
	GPtrArray *lines;
};

static inline GString *script_line(struct sink *sink, const struct thread *thread)
{
	return sink_owner(sink, struct script, sink)->lines->pdata[thread->id - 1];
}

static inline void script_seen(struct sink *sink, struct thread *thread G_GNUC_UNUSED)
{
	g_ptr_array_add(sink_owner(sink, struct script, sink)->lines, g_string_new(NULL));
}

static inline void script_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	g_string_append_printf(script_line(sink, thread), " %s@%" PRId64 "(", frame->function->name,
			       frame->start_ns);
}

static inline void script_leave(struct sink *sink, struct thread *thread,
				const struct frame *frame G_GNUC_UNUSED, int64_t end_ns,
				enum call_end how)
{
	static const char *const ends[] = { "", "unwound", "open", "gap" };

	g_string_append_printf(script_line(sink, thread), " )%" PRId64 "%s", end_ns, ends[how]);
}

/* "|2" is a switch to the process's second further stack, and "|0" back to the thread's own. */
static inline void script_switch(struct sink *sink, struct thread *thread,
				 struct call_stack *from G_GNUC_UNUSED,
				 int64_t time_ns G_GNUC_UNUSED)
{
	g_string_append_printf(script_line(sink, thread), " |%u", thread->stack->number);
}

static inline void script_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	GString *line = script_line(sink, thread);

	if (point->kind == POINT_SCHED)
		g_string_append_printf(line, " %s%d",
				       point->sched.state == CPU_RUNNING ? "on" : "off",
				       point->sched.cpu);
	else if (point->kind == POINT_MARK)
		g_string_append_printf(line, " !%s", point->mark.name);
	else
		g_string_append_printf(line, " %s>%" PRId64,
				       point->link.label ? point->link.label : "",
				       point->link.to->tid);
	g_string_append_printf(line, "@%" PRId64, point->time_ns);
	if (point->kind == POINT_LINK && point->link.received_ns != TIME_UNKNOWN)
		g_string_append_printf(line, "..%" PRId64, point->link.received_ns);
}

static inline void script_free_line(void *line)
{
	g_string_free(line, TRUE);
}

static inline gint script_compare(gconstpointer first, gconstpointer second)
{
	return strcmp((*(GString *const *) first)->str, (*(GString *const *) second)->str);
}

/* A thread is "[PID/]TID[=NAME][<PTID]". */
static inline char *script_join(GPtrArray *lines, const struct model *model)
{
	GString *all = g_string_new(NULL);

	for (guint i = 0; i < lines->len; i++) {
		const struct thread *thread = model->threads->pdata[i];
		g_autoptr(GString) label = g_string_new(NULL);

		if (thread->process->pid != ID_UNKNOWN)
			g_string_append_printf(label, "%" PRId64 "/", thread->process->pid);
		g_string_append_printf(label, "%" PRId64, thread->tid);
		if (thread->name)
			g_string_append_printf(label, "=%s", thread->name);
		if (thread->parent)
			g_string_append_printf(label, "<%" PRId64, thread->ptid);
		g_string_prepend(lines->pdata[i], g_string_append_c(label, ':')->str);
	}
	g_ptr_array_sort(lines, script_compare);
	for (guint i = 0; i < lines->len; i++)
		g_string_append_printf(all, "%s%s", i ? "\n" : "",
				       ((GString *) lines->pdata[i])->str);
	return g_string_free(all, FALSE);
}

struct outcome {
	char *script; /* or "error: " and the message */
	GString *notes;
	int64_t origin_ns;
	uint64_t faults, lost_events;
};

static inline void outcome_clear(struct outcome *outcome)
{
	g_free(outcome->script);
	g_string_free(outcome->notes, TRUE);
}

typedef struct outcome Outcome;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* OPTIONS may be NULL. */
static inline struct outcome import_bytes(const void *bytes, size_t length,
					  const struct import_options *options)
{
	static const struct import_options defaults;
	static const struct sink_ops ops = { .thread_seen = script_seen,
					     .enter = script_enter,
					     .leave = script_leave,
					     .stack_switched = script_switch,
					     .point = script_point };
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(script_free_line);
	struct script script = { { .ops = &ops }, lines };
	struct outcome outcome = { .notes = g_string_new(NULL) };
	g_autoptr(GError) error = NULL;
	FILE *file = fmemopen((void *) bytes, length, "r");
	g_autoptr(Import) import = import_read(file, "log", options ? options : &defaults, &error);
	g_autoptr(Model) model = model_create(&script.sink, NULL);

	fclose(file);
	if (!import || !import_feed(import, model, &error)) {
		outcome.script = g_strconcat("error: ", error->message, NULL);
		return outcome;
	}
	model_finish(model);

	const struct import_summary *summary = import_summary(import);

	for (guint i = 0; i < summary->notes->len; i++)
		g_string_append_printf(outcome.notes, "%s\n", (char *) summary->notes->pdata[i]);
	outcome.script = script_join(lines, model);
	outcome.origin_ns = ((struct host *) model->hosts->pdata[0])->origin_ns;
	outcome.faults = summary->faults;
	outcome.lost_events = model->lost_events;
	return outcome;
}

static inline struct outcome import_text(const char *text, const struct import_options *options)
{
	return import_bytes(text, strlen(text), options);
}

#define assert_contains(text, part)                                  \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("'%s' is not in '%s'", part, text); \
	} while (0)

#define assert_script(text, options, expected)                       \
	do {                                                         \
		g_auto(Outcome) result = import_text(text, options); \
		assert_string_equal(result.script, expected);        \
	} while (0)

#define assert_refused(text, options, message)                       \
	do {                                                         \
		g_auto(Outcome) result = import_text(text, options); \
		assert_contains(result.script, "error: " message);   \
	} while (0)

#define assert_noted(text, options, note)                            \
	do {                                                         \
		g_auto(Outcome) result = import_text(text, options); \
		assert_contains(result.notes->str, note);            \
	} while (0)

/* One of the above, for JSON in which single quotes stand for double ones. */
#define assert_json(check, text, ...)                                           \
	do {                                                                    \
		g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"'); \
		check(json, __VA_ARGS__);                                       \
	} while (0)

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
