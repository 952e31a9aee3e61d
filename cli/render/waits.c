/* SPDX-License-Identifier: MIT */
/* Prints the objects by time lost, their longest waits, who still waits, and deadlocks last. */
#include "cli/render/waits.h"

#include "cli/render/blocked.h"
#include "cli/render/columns.h"
#include "cli/render/labels.h"
#include "cli/util/text.h"

#include <inttypes.h>

#define MAX_FRAMES 8

static guint limited(const struct waits_view *view, guint count, guint limit)
{
	return view->all ? count : MIN(count, limit);
}

static void say_rest(const struct terminal *terminal, guint count)
{
	if (count > 0)
		terminal_say(terminal, STYLE_FAINT, "... and %s more; --all shows them",
			     format_count(count).text);
}

static void print_heading(const struct terminal *terminal, const char *text)
{
	terminal_say(terminal, STYLE_PLAIN, "%s", "");
	terminal_say(terminal, STYLE_STRONG, "%s", text);
}

static bool spans_processes(const GPtrArray *objects)
{
	for (guint i = 1; i < objects->len; i++)
		if (((const struct waited_object *) objects->pdata[i])->process !=
		    ((const struct waited_object *) objects->pdata[0])->process)
			return true;
	return false;
}

static char *main_waker_label(const struct waited_object *object)
{
	g_autoptr(GArray) shares = waits_wakers(object);

	if (shares->len == 0 || object->total_ns == 0)
		return g_strdup("");

	const struct waker_share *share = &g_array_index(shares, struct waker_share, 0);
	g_autofree char *label = thread_label(share->thread);

	return g_strdup_printf("%3.0f%% %s",
			       100.0 * (double) share->total_ns / (double) object->total_ns, label);
}

static void put_row(struct columns *columns, const struct waited_object *object, bool with_pid)
{
	g_autofree char *name = wait_object_label(object->process, &object->longest);
	g_autofree char *waker = main_waker_label(object);
	g_autofree char *pid = g_strdup_printf("%" PRId64, object->process->pid);

	columns_put(columns, STYLE_STRONG, format_duration(object->total_ns).text);
	columns_put(columns, STYLE_PLAIN, format_count(object->count).text);
	columns_put(columns, STYLE_PLAIN, format_duration(object->max_ns).text);
	columns_put(columns, STYLE_PLAIN,
		    object->timeouts ? format_count(object->timeouts).text : "");
	columns_put(columns, STYLE_FAINT, with_pid ? pid : "");
	columns_put(columns, STYLE_PLAIN, object->kind);
	columns_put(columns, STYLE_ACCENT, name);
	columns_put(columns, STYLE_PLAIN, waker);
}

static void print_table(const struct waits_view *view, const struct terminal *terminal)
{
	const GPtrArray *objects = view->waits->objects;
	g_autoptr(Columns) columns = columns_create(terminal);
	guint rows = limited(view, objects->len, WAITS_ROWS);
	bool with_pid = spans_processes(objects);

	columns_add(columns, "TOTAL", ALIGN_RIGHT);
	columns_add(columns, "WAITS", ALIGN_RIGHT);
	columns_add(columns, "LONGEST", ALIGN_RIGHT);
	columns_add(columns, "TIMEOUTS", ALIGN_RIGHT);
	columns_add(columns, "PID", ALIGN_RIGHT);
	columns_add(columns, "KIND", ALIGN_LEFT);
	columns_add(columns, "OBJECT", ALIGN_LEFT);
	columns_add(columns, "MOSTLY ENDED BY", ALIGN_LEFT);
	for (guint i = 0; i < rows; i++)
		put_row(columns, objects->pdata[i], with_pid);
	columns_print(columns);
	say_rest(terminal, objects->len - rows);
}

static void print_party(const struct waits_view *view, const struct terminal *terminal,
			const char *role, const struct thread *thread,
			const struct call_path *stack)
{
	g_autofree char *who = thread_label(thread);
	g_autofree char *path =
		stack ? path_label(stack, view->all ? UINT32_MAX : MAX_FRAMES) : NULL;

	terminal_say(terminal, STYLE_PLAIN, "    %-9s %s%s%s", role, who, path ? " in " : "",
		     path ? path : "");
}

static void print_longest(const struct waits_view *view, const struct terminal *terminal,
			  const struct waited_object *object)
{
	const struct wait_event *wait = &object->longest;
	g_autofree char *name = wait_object_label(object->process, &object->longest);

	terminal_say(terminal, STYLE_ACCENT, "  %s %s: %s, from %s", object->kind, name,
		     format_duration(object->max_ns).text,
		     wait->start_ns < 0 ? "before the trace"
					: format_duration(wait->start_ns).text);
	print_party(view, terminal, "waiter", object->longest_waiter, wait->stack);
	if (wait->by)
		print_party(view, terminal, "ended by", wait->by, wait->by_stack);
	else
		terminal_say(terminal, STYLE_FAINT, "    %s",
			     wait->ongoing     ? "has not ended"
			     : wait->timed_out ? "timed out"
					       : "ended by  no thread that is known");
}

static void print_blocked(const struct waits_view *view, const struct terminal *terminal)
{
	const GPtrArray *threads = view->model->threads;
	guint count = 0;

	for (guint i = 0; i < threads->len; i++) {
		const struct blocked_thread *entry =
			blocked_find(&view->waits->blocked, threads->pdata[i]);

		if (!entry || (count++ >= WAITS_ROWS && !view->all))
			continue;

		g_autofree char *who = thread_label(entry->thread);
		g_autofree char *what = blocked_label(entry);

		if (count == 1)
			print_heading(terminal, "Still waiting at the end:");
		terminal_say(terminal, STYLE_PLAIN, "  %9s  %s %s",
			     format_duration(waits_time_so_far(entry, view->model)).text, who,
			     what);
	}
	say_rest(terminal, count - limited(view, count, WAITS_ROWS));
}

void waits_print_text(const struct waits_view *view, const struct terminal *terminal)
{
	const GPtrArray *objects = view->waits->objects;
	g_autoptr(GPtrArray) cycles = blocked_deadlocks(&view->waits->blocked, view->model);

	if (objects->len > 0) {
		print_table(view, terminal);
		print_heading(terminal, "Longest waits:");
	}
	for (guint i = 0; i < limited(view, objects->len, WAITS_DETAILS); i++)
		print_longest(view, terminal, objects->pdata[i]);
	print_blocked(view, terminal);
	deadlocks_print_text(cycles, terminal);
}

static void put_longest(struct json *json, const struct waited_object *object)
{
	const struct wait_event *wait = &object->longest;

	json_begin_object(json, "longest");
	json_id(json, "tid", object->longest_waiter->tid);
	json_path(json, "stack", wait->stack);
	json_id(json, "by_tid", wait->by ? wait->by->tid : ID_UNKNOWN);
	json_path(json, "by_stack", wait->by_stack);
	json_time(json, "start_ns", wait->start_ns);
	json_bool(json, "timed_out", wait->timed_out);
	json_bool(json, "ongoing", wait->ongoing);
	json_end_object(json);
}

static void put_object(struct json *json, const struct waited_object *object)
{
	g_autofree char *name = wait_object_name(object->process, &object->longest);
	g_autoptr(GArray) shares = waits_wakers(object);

	json_begin_object(json, NULL);
	json_string(json, "kind", object->kind);
	json_string(json, "name", name);
	json_id(json, "pid", object->process->pid);
	json_wait_address(json, &object->longest);
	json_uint(json, "count", object->count);
	json_uint(json, "timeouts", object->timeouts);
	json_uint(json, "ongoing", object->ongoing);
	json_int(json, "total_ns", object->total_ns);
	json_int(json, "max_ns", object->max_ns);
	put_longest(json, object);
	json_begin_array(json, "ended_by");
	for (guint i = 0; i < shares->len; i++) {
		const struct waker_share *share = &g_array_index(shares, struct waker_share, i);

		json_begin_object(json, NULL);
		json_id(json, "tid", share->thread->tid);
		json_int(json, "total_ns", share->total_ns);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

void waits_print_json(const struct waits_view *view, FILE *out)
{
	const struct waits *waits = view->waits;
	g_autoptr(GPtrArray) cycles = blocked_deadlocks(&waits->blocked, view->model);
	struct json json = { .out = out, .line_depth = 2 };

	json_begin_object(&json, NULL);
	json_losses(&json, view->model);
	json_begin_array(&json, "objects");
	for (guint i = 0; i < waits->objects->len; i++)
		put_object(&json, waits->objects->pdata[i]);
	json_end_array(&json);
	json_begin_array(&json, "blocked");
	for (guint i = 0; i < view->model->threads->len; i++) {
		const struct blocked_thread *entry =
			blocked_find(&waits->blocked, view->model->threads->pdata[i]);

		if (!entry)
			continue;
		json_begin_object(&json, NULL);
		json_id(&json, "pid", entry->thread->process->pid);
		json_id(&json, "tid", entry->thread->tid);
		json_blocked(&json, entry);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_deadlocks(&json, cycles);
	json_end_object(&json);
}
