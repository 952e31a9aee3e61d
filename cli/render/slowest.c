/* SPDX-License-Identifier: MIT */
/* A few lines for each slow call: where it was, what held it up, and how to see inside it. */
#include "cli/render/slowest.h"

#include "cli/render/blocked.h"
#include "cli/render/caveats.h"
#include "cli/render/labels.h"
#include "cli/render/values.h"
#include "cli/util/names.h"
#include "cli/util/nanoseconds.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#include <inttypes.h>

#define MAX_FRAMES 12
#define MAX_OTHER_FRAMES 4
/* The main function of every thread may be among them. */
#define MAX_INCOMPLETE 3
/* The replay of a call leaves out what is shorter than about this part of it. */
#define REPLAY_DETAIL 100
#define INDENT "             "

static struct quantity exact_seconds(int64_t ns)
{
	struct quantity out;

	g_snprintf(out.text, sizeof(out.text), "%" PRId64 ".%09" PRId64, ns / NS_PER_S,
		   ns % NS_PER_S);
	return out;
}

static char *replay_command(const struct slowest_view *view, const struct slow_call *call)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	GString *line = g_string_new("threadline replay");
	int64_t detail = 1;
	size_t unit = 0;

	if (call->thread->tid != ID_UNKNOWN)
		g_string_append_printf(line, " --tid %" PRId64, call->thread->tid);
	if (call->thread->tid != ID_UNKNOWN && call->first_thread != call->thread)
		g_string_append_printf(line, ",%" PRId64, call->first_thread->tid);
	g_string_append_printf(line, " --since %ss --until %ss", exact_seconds(call->start_ns).text,
			       exact_seconds(call->end_ns).text);
	while (detail * 10 <= (call->end_ns - call->start_ns) / REPLAY_DETAIL)
		detail *= 10;
	for (; detail >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
		detail /= 1000;
	if (unit > 0)
		g_string_append_printf(line, " --min-duration %" PRId64 "%s", detail, units[unit]);
	g_string_append(line, view->trace_words);
	return g_string_free(line, FALSE);
}

static struct wait_event as_event(const struct slow_wait *wait)
{
	return (struct wait_event){
		.kind = wait->kind, .name = wait->name, .address = wait->address, .by = wait->by
	};
}

static void print_heading(const struct terminal *terminal, const struct slow_call *call)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *name = call->values ? call_label(call->function, call->values)
					     : function_label(call->function);
	g_autofree char *thread = thread_label(call->thread);
	g_autofree char *duration =
		g_strconcat(slow_call_is_whole(call) ? "" : ">",
			    format_duration(call->end_ns - call->start_ns).text, NULL);

	styled_printf(terminal, line, STYLE_STRONG, "%11s  %s", duration, name);
	styled_printf(terminal, line, STYLE_PLAIN, "  on %s, at %s", thread,
		      format_duration(call->start_ns).text);
	if (call->inherited)
		styled_append(terminal, line, STYLE_FAINT, "  (inherited)");
	styled_append(terminal, line, STYLE_CAUTION, call_end_note(call->how));
	terminal_put_line(terminal, line);
}

static void print_shares(const struct terminal *terminal, const struct slow_call *call)
{
	static const char *const names[] = { "on a CPU", "pre-empted", "blocked", "unknown" };
	int64_t duration_ns = call->end_ns - call->start_ns, rest_ns = duration_ns;
	g_autoptr(GString) line = g_string_new(NULL);

	g_string_printf(line, INDENT "self %s", format_duration(call->self_ns).text);
	for (int state = 0; call->scheduled && duration_ns > 0 && state <= CPU_UNKNOWN; state++) {
		int64_t ns = state == CPU_UNKNOWN ? rest_ns : call->times.ns[state];

		rest_ns -= ns;
		if (state != CPU_UNKNOWN || ns > 0)
			g_string_append_printf(line, "%s %.0f%% %s", state ? "," : ";",
					       100 * (double) ns / (double) duration_ns,
					       names[state]);
	}
	terminal_put_line(terminal, line);
}

/* The thread that held the lock longest, or failing that the one that ended the wait. */
static void print_other_thread(const struct terminal *terminal, const struct slow_wait *wait)
{
	const struct hold *hold = &wait->holder;
	const struct call_path *stack = hold->thread ? hold->stack : wait->by_stack;
	g_autofree char *thread = thread_label(hold->thread ? hold->thread : wait->by);
	g_autofree char *path = stack && stack->depth ? path_label(stack, MAX_OTHER_FRAMES) : NULL;
	g_autoptr(GString) line = g_string_new(NULL);

	if (hold->thread)
		g_string_printf(line, "held by %s for %s", thread, format_duration(hold->ns).text);
	else
		g_string_printf(line, "ended by %s", thread);
	if (path)
		g_string_append_printf(line, " in %s", path);
	terminal_say(terminal, STYLE_PLAIN, INDENT "%s", line->str);
}

static void print_wait(const struct terminal *terminal, const struct slow_call *call)
{
	const struct slow_wait *wait = call->wait;
	const struct wait_event event = as_event(wait);
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *place = bare_function_name(wait->function->name);
	g_autofree char *object =
		wait->kind ? wait_object_label(call->thread->process, &event) : NULL;
	bool joins = g_strcmp0(wait->kind, "join") == 0;

	g_string_printf(line, "longest wait %s, ", format_duration(wait->duration_ns).text);
	if (object)
		g_string_append_printf(line, "%s %s %s", joins ? "to" : "on", wait->kind, object);
	else
		g_string_append(line, "blocked");
	g_string_append_printf(line, " in %s", place);
	terminal_say(terminal, STYLE_PLAIN, INDENT "%s", line->str);
	if (wait->holder.thread || (wait->by && !joins))
		print_other_thread(terminal, wait);
}

static void print_call(const struct slowest_view *view, const struct terminal *terminal,
		       const struct slow_call *call)
{
	g_autofree char *stack = path_label(link_path(call->stack, view->model), MAX_FRAMES);
	g_autofree char *command = replay_command(view, call);

	fputc('\n', terminal->out);
	print_heading(terminal, call);
	terminal_say(terminal, STYLE_PLAIN, INDENT "%s", stack);
	print_shares(terminal, call);
	if (call->wait)
		print_wait(terminal, call);
	terminal_say(terminal, STYLE_ACCENT, INDENT "%s", command);
}

void slowest_print_text(const struct slowest_view *view, const struct terminal *terminal)
{
	const GPtrArray *calls = view->result->calls, *incomplete = view->result->incomplete;

	terminal_say(terminal, STYLE_STRONG, "The longest %s of %s", format_count(calls->len).text,
		     counted(view->result->whole, "call").text);
	print_caveats(terminal, view->model);
	for (guint i = 0; i < calls->len && !ferror(terminal->out); i++)
		print_call(view, terminal, calls->pdata[i]);
	if (incomplete->len > 0) {
		fputc('\n', terminal->out);
		terminal_say(terminal, STYLE_STRONG,
			     "The longest of those that were not seen whole");
	}
	for (guint i = 0; i < MIN(incomplete->len, MAX_INCOMPLETE); i++)
		print_call(view, terminal, incomplete->pdata[i]);
	if (!view->patterns && calls->len > 0) {
		fputc('\n', terminal->out);
		terminal_say(
			terminal, STYLE_FAINT,
			"A call is as long as all that it calls; --function GLOB ranks only those of a request or a task");
	}
}

static void put_wait(struct json *json, const struct slow_wait *wait)
{
	const struct wait_event event = as_event(wait);

	json_begin_object(json, "longest_wait");
	json_string(json, "kind", wait->kind ? wait->kind : "blocked");
	json_string(json, "name", wait->name);
	if (wait->kind)
		json_wait_address(json, &event);
	else
		json_null(json, "address");
	json_string(json, "function", wait->function->name);
	json_int(json, "start_ns", wait->start_ns);
	json_int(json, "duration_ns", wait->duration_ns);
	json_id(json, "by_tid", wait->by ? wait->by->tid : ID_UNKNOWN);
	json_path(json, "by_stack", wait->by_stack);
	if (wait->holder.ns)
		json_hold(json, "holder", &wait->holder);
	else
		json_null(json, "holder");
	json_end_object(json);
}

static void put_call(struct json *json, const struct slowest_view *view,
		     const struct slow_call *call)
{
	static const char *const keys[] = { "on_cpu_ns", "preempted_ns", "blocked_ns" };
	g_autofree char *command = replay_command(view, call);
	bool whole = slow_call_is_whole(call);

	json_begin_object(json, NULL);
	json_string(json, "function", call->function->name);
	json_id(json, "pid", call->thread->process->pid);
	json_id(json, "tid", call->thread->tid);
	json_uint(json, "thread", call->thread->id);
	json_string(json, "thread_name", call->thread->name);
	json_time(json, "start_ns", call->inherited ? TIME_UNKNOWN : call->start_ns);
	json_time(json, "duration_ns", whole ? call->end_ns - call->start_ns : TIME_UNKNOWN);
	if (!whole) {
		json_int(json, "first_seen_ns", call->start_ns);
		json_int(json, "last_seen_ns", call->end_ns);
	}
	json_call_end(json, "end", call->how);
	json_values(json, call->values);
	json_int(json, "self_ns", call->self_ns);
	for (int state = 0; state < CPU_UNKNOWN; state++)
		json_time(json, keys[state],
			  call->scheduled ? call->times.ns[state] : TIME_UNKNOWN);
	if (call->wait)
		put_wait(json, call->wait);
	else
		json_null(json, "longest_wait");
	json_path(json, "stack", link_path(call->stack, view->model));
	json_string(json, "replay", command);
	json_end_object(json);
}

static void put_calls(struct json *json, const char *key, const struct slowest_view *view,
		      const GPtrArray *calls)
{
	json_begin_array(json, key);
	for (guint i = 0; i < calls->len && !ferror(json->out); i++)
		put_call(json, view, calls->pdata[i]);
	json_end_array(json);
}

void slowest_print_json(const struct slowest_view *view, FILE *out)
{
	struct json json = { .out = out, .line_depth = 2 };

	json_begin_object(&json, NULL);
	json_losses(&json, view->model);
	json_muted(&json, view->model);
	json_uint(&json, "whole_calls", view->result->whole);
	put_calls(&json, "calls", view, view->result->calls);
	put_calls(&json, "incomplete", view, view->result->incomplete);
	json_end_object(&json);
}
