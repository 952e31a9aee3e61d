/* SPDX-License-Identifier: MIT */
/* Calls as indented lines, with gaps, waits, messages and tracepoints among them. */
#include "cli/analysis/stacks.h"
#include "cli/render/blocked.h"
#include "cli/render/caveats.h"
#include "cli/render/labels.h"
#include "cli/render/replay.h"
#include "cli/render/values.h"
#include "cli/util/nanoseconds.h"
#include "cli/util/text.h"

#include <inttypes.h>
#include <string.h>

/* Deeper calls show their depth as a number, or a deep recursion would print its square. */
#define MAX_INDENT 40
#define MAX_WAKER_FRAMES 2
#define START_WIDTH 13
#define DURATION_WIDTH 11
#define THREAD_WIDTH 24

struct replay_text {
	const struct model *model;
	const struct terminal *terminal;
	bool interleaved;
	GString *line;
	char *indents[MAX_INDENT + 1];
	char **names;     /* printable, by function id; made when first needed */
	uint32_t *stacks; /* by thread id: the number of the stack of its last line, plus 1 */
	bool any_line;
};

struct replay_text *replay_text_create(const struct model *model, const struct terminal *terminal,
				       bool interleaved)
{
	struct replay_text *text = g_new0(struct replay_text, 1);
	g_autoptr(GString) guides = g_string_new(NULL);

	text->model = model;
	text->terminal = terminal;
	text->interleaved = interleaved;
	text->line = g_string_new(NULL);
	text->names = g_new0(char *, model->functions->len);
	text->stacks = g_new0(uint32_t, model->threads->len + 1);
	for (int depth = 0; depth <= MAX_INDENT; depth++) {
		GString *indent = g_string_new(NULL);

		styled_append(terminal, indent, STYLE_FAINT, guides->str);
		text->indents[depth] = g_string_free(indent, FALSE);
		g_string_append(guides, terminal->colour && terminal->unicode ? "│ " : "  ");
	}
	return text;
}

void replay_text_destroy(struct replay_text *text)
{
	for (guint i = 0; i < text->model->functions->len; i++)
		g_free(text->names[i]);
	for (int depth = 0; depth <= MAX_INDENT; depth++)
		g_free(text->indents[depth]);
	g_string_free(text->line, TRUE);
	g_free(text->names);
	g_free(text->stacks);
	g_free(text);
}

static void pad(GString *line, int count)
{
	while (count-- > 0)
		g_string_append_c(line, ' ');
}

static void print_headings(struct replay_text *text)
{
	terminal_say(text->terminal, STYLE_FAINT, "%-*s%*s %*s  CALL",
		     text->interleaved ? THREAD_WIDTH : 0, text->interleaved ? "THREAD" : "",
		     START_WIDTH, "START (s)", DURATION_WIDTH, "DURATION");
}

static void begin_thread(struct replay_text *text, const struct thread *thread)
{
	g_autofree char *label = thread_label(thread);

	if (text->any_line)
		fputc('\n', text->terminal->out);
	styled_append(text->terminal, text->line, STYLE_STRONG, label);
	if (thread->process->pid != ID_UNKNOWN)
		styled_printf(text->terminal, text->line, STYLE_FAINT, " in process %" PRId64,
			      thread->process->pid);
	if (thread->parent) {
		g_autofree char *creator = thread_label(thread->parent);

		styled_printf(text->terminal, text->line, STYLE_FAINT, ", created by %s", creator);
	}
	terminal_put_line(text->terminal, text->line);
	print_headings(text);
}

/* DURATION_NS may be TIME_UNKNOWN. AT_LEAST marks it as only the part that was seen. */
static void begin_line(struct replay_text *text, const struct thread *thread, int64_t start_ns,
		       int64_t duration_ns, bool at_least, uint32_t depth)
{
	uint64_t magnitude = start_ns < 0 ? -(uint64_t) start_ns : (uint64_t) start_ns;
	struct quantity duration = { "" };
	GString *line = text->line;
	char start[32];

	if (text->interleaved) {
		g_autofree char *label =
			g_strdup_printf("%" PRId64 " %s", thread->tid, thread_name(thread));

		styled_append(text->terminal, line, STYLE_PLAIN, label);
		pad(line, THREAD_WIDTH - (int) styled_width(line->str));
	}
	pad(line, START_WIDTH - snprintf(start, sizeof(start), "%s%" PRIu64 ".%09" PRIu64,
					 start_ns < 0 ? "-" : "", magnitude / NS_PER_S,
					 magnitude % NS_PER_S));
	if (text->terminal->colour)
		styled_append(text->terminal, line, STYLE_FAINT, start);
	else
		g_string_append(line, start);
	if (duration_ns != TIME_UNKNOWN)
		duration = format_duration(duration_ns);
	pad(line, 1 + DURATION_WIDTH - (int) strlen(duration.text) - at_least);
	if (at_least)
		g_string_append_c(line, '>');
	g_string_append(line, duration.text);
	pad(line, 2);
	g_string_append(line, text->indents[MIN(depth, MAX_INDENT)]);
	if (depth > MAX_INDENT)
		g_string_append_printf(line, "[%u] ", depth);
}

static void put_call(struct replay_text *text, const struct journal_cursor *cursor)
{
	const struct journal_record *call = &cursor->record;
	const struct function *function = text->model->functions->pdata[call->id];
	g_autofree char *label = cursor->values ? call_label(function, cursor->values) : NULL;

	if (!text->names[call->id]) {
		g_autofree char *name = function_label(function);

		text->names[call->id] = text_printable(name);
	}
	begin_line(text, cursor->thread, call->start_ns, call->end_ns - call->start_ns,
		   !record_is_whole(call), call->depth);
	g_string_append(text->line, label ? label : text->names[call->id]);
	if (call->inherited)
		styled_append(text->terminal, text->line, STYLE_FAINT, "  (inherited)");
	if (call->how != CALL_RETURNED)
		styled_append(text->terminal, text->line, STYLE_CAUTION, call_end_note(call->how));
}

static void append_value(GString *out, GVariant *value, bool outermost)
{
	bool named = g_variant_is_of_type(value, G_VARIANT_TYPE_VARDICT);

	if (g_variant_is_of_type(value, G_VARIANT_TYPE_STRING)) {
		g_string_append_printf(out, "\"%s\"", g_variant_get_string(value, NULL));
		return;
	}
	if (g_variant_is_of_type(value, G_VARIANT_TYPE_DOUBLE)) {
		g_string_append_printf(out, "%.15g", g_variant_get_double(value));
		return;
	}
	if (!named && !g_variant_is_of_type(value, G_VARIANT_TYPE("av"))) {
		g_variant_print_string(value, out, FALSE);
		return;
	}
	g_string_append(out, outermost ? "" : named ? "{" : "[");
	for (gsize i = 0; i < g_variant_n_children(value); i++) {
		g_autoptr(GVariant) child = NULL;
		g_autofree char *name = NULL;

		if (named)
			g_variant_get_child(value, i, "{sv}", &name, &child);
		else
			g_variant_get_child(value, i, "v", &child);
		g_string_append_printf(out, "%s%s%s", i ? ", " : "", named ? name : "",
				       named ? " = " : "");
		append_value(out, child, false);
	}
	g_string_append(out, outermost ? "" : named ? "}" : "]");
}

static void describe_mark(GString *out, const struct mark_event *mark)
{
	g_string_append_printf(out, "* %s ", mark->name);
	if (mark->fields)
		append_value(out, mark->fields, true);
}

static void describe_message(GString *out, const struct point *point)
{
	const struct link_event *link = &point->link;
	g_autofree char *receiver = thread_label(link->to);

	g_string_append(out, "> message ");
	if (link->label)
		g_string_append_printf(out, "\"%s\" ", link->label);
	g_string_append_printf(out, "to %s", receiver);
	if (link->received_ns != TIME_UNKNOWN && link->received_ns > point->time_ns)
		g_string_append_printf(out, ", received %s later",
				       format_duration(link->received_ns - point->time_ns).text);
}

static void describe_wait(GString *out, const struct thread *thread, const struct wait_event *wait)
{
	bool joins = strcmp(wait->kind, "join") == 0;
	g_autofree char *name = wait_object_name(thread->process, wait);
	const struct hold *hold = &wait->longest_hold;
	const struct thread *other = hold->thread ? hold->thread : wait->by;
	const struct call_path *stack = hold->thread ? hold->stack : wait->by_stack;
	g_autofree char *by = other && !joins ? thread_label(other) : NULL;

	g_string_append(out, wait->ongoing ? "~ still waits" : "~ waits");
	if (joins)
		g_string_append_printf(out, " to join %s", name);
	else if (wait->name)
		g_string_append_printf(out, " on %s %s", wait->kind, name);
	else
		g_string_append_printf(out, " on %s 0x%" PRIx64, wait->kind, wait->address);
	if (wait->timed_out)
		g_string_append(out, ", timed out");
	if (by)
		g_string_append_printf(out, ", %s by %s",
				       wait->ongoing || hold->thread ? "held" : "ended", by);
	if (hold->thread)
		g_string_append_printf(out, " for %s", format_duration(hold->ns).text);
	if (by && stack && stack->depth > 0) {
		g_autofree char *path = path_label(stack, MAX_WAKER_FRAMES);

		g_string_append_printf(out, " in %s", path);
	}
}

static void put_point(struct replay_text *text, const struct journal_cursor *cursor)
{
	const struct point *point = &cursor->point;
	bool waited = point->kind == POINT_WAIT;
	g_autoptr(GString) words = g_string_new(NULL);
	int64_t end_ns = point->time_ns;

	if (waited && cursor->record.how == CALL_OPEN)
		end_ns = MAX(end_ns, MIN(cursor->thread->ended ? cursor->thread->end_ns : INT64_MAX,
					 text->model->end_ns));

	if (waited)
		describe_wait(words, cursor->thread, &point->wait);
	else if (point->kind == POINT_LINK)
		describe_message(words, point);
	else
		describe_mark(words, &point->mark);
	begin_line(text, cursor->thread, cursor->record.start_ns,
		   waited ? end_ns - point->wait.start_ns : TIME_UNKNOWN,
		   waited && point->wait.ongoing, cursor->record.depth);
	styled_append(text->terminal, text->line, waited ? STYLE_CAUTION : STYLE_ACCENT,
		      words->str);
}

static void put_switch(struct replay_text *text, const struct journal_cursor *cursor)
{
	begin_line(text, cursor->thread, cursor->record.start_ns, TIME_UNKNOWN, false, 0);
	if (cursor->stack)
		styled_printf(text->terminal, text->line, STYLE_ACCENT, "-- on coroutine %u --",
			      cursor->stack);
	else
		styled_append(text->terminal, text->line, STYLE_ACCENT, "-- on its own stack --");
	terminal_put_line(text->terminal, text->line);
}

void replay_text_put(struct replay_text *text, const struct journal_cursor *cursor)
{
	const struct journal_record *record = &cursor->record;
	uint32_t *stack = &text->stacks[cursor->thread->id];

	if (text->interleaved && !text->any_line)
		print_headings(text);
	if (!text->interleaved && *stack == 0)
		begin_thread(text, cursor->thread);
	if (MAX(*stack, 1) != cursor->stack + 1)
		put_switch(text, cursor);
	*stack = cursor->stack + 1;
	text->any_line = true;

	if (record->kind == RECORD_CALL) {
		put_call(text, cursor);
	} else if (record->kind == RECORD_POINT) {
		put_point(text, cursor);
	} else {
		begin_line(text, cursor->thread, record->start_ns,
			   record->end_ns - record->start_ns, false, 0);
		styled_append(text->terminal, text->line, STYLE_BAD,
			      "-- gap: calls were lost here --");
	}
	terminal_put_line(text->terminal, text->line);
}

void replay_text_end_thread(struct replay_text *text, const struct journal_cursor *cursor)
{
	const struct thread *thread = cursor->thread;

	if (text->stacks[thread->id] == 0 || !thread->process->signal ||
	    !thread_ended_with_process(thread) || thread->process->end_ns > text->model->end_ns)
		return;

	g_autofree char *signal = signal_label(thread->process->signal);

	begin_line(text, thread, thread->end_ns, TIME_UNKNOWN, false, 0);
	styled_printf(text->terminal, text->line, STYLE_BAD, "-- the process was killed by %s --",
		      signal);
	terminal_put_line(text->terminal, text->line);
}
