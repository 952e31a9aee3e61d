/* SPDX-License-Identifier: MIT */
/* Prints the objects by time lost, their holders and longest waits, who still waits, and deadlocks
 * last. */
#include "cli/render/waits.h"

#include "cli/analysis/sites.h"
#include "cli/render/blocked.h"
#include "cli/render/columns.h"
#include "cli/render/labels.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#include <inttypes.h>

#define MAX_FRAMES 5
#define MAX_HOLDERS 3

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

static char *object_label(const struct waits_view *view, const struct waited_object *object)
{
	if (!view->waits->by_site)
		return wait_object_label(object->process, &object->longest);
	return object->site ? bare_function_name(object->site->name) : g_strdup("(no stack)");
}

/* Empty for a share too small to explain the waiting. */
static char *share_label(const struct waited_object *object, int64_t ns, const char *who)
{
	double percent = 100.0 * (double) ns / (double) MAX(object->total_ns, 1);

	/* Readers hold a lock side by side. */
	return percent < 1 ? g_strdup("") : g_strdup_printf("%3.0f%% %s", MIN(percent, 100), who);
}

static char *holder_label(const struct hold *hold)
{
	return hold->thread ? thread_label(hold->thread) : g_strdup("other threads");
}

/* One thread that had most of the time must not vanish among those that had the rest. */
static char *culprit_label(const struct culprit *culprit)
{
	if (culprit->threads <= 1)
		return holder_label(&culprit->largest);
	if (!culprit->largest.thread || culprit->thread_ns <= culprit->total_ns / 2)
		return g_strdup(counted(culprit->threads, "thread").text);

	g_autofree char *first = holder_label(&culprit->largest);

	return g_strdup_printf("%s and %s more", first, format_count(culprit->threads - 1).text);
}

static char *main_waker_label(const struct waited_object *object)
{
	g_autoptr(GArray) shares = waits_wakers(object);

	if (shares->len == 0)
		return g_strdup("");

	const struct waker_share *share = &g_array_index(shares, struct waker_share, 0);
	g_autofree char *label = thread_label(share->thread);

	return share_label(object, share->total_ns, label);
}

static char *main_holder_label(const struct waited_object *object)
{
	g_autoptr(GArray) culprits = waits_culprits(object);

	if (culprits->len == 0)
		return g_strdup("");

	const struct culprit *culprit = &g_array_index(culprits, struct culprit, 0);
	const struct call_path *stack = culprit->largest.stack;
	g_autofree char *who = culprit_label(culprit);
	g_autofree char *site = stack ? bare_function_name(call_site(stack)->name) : NULL;
	g_autofree char *label = g_strconcat(who, site ? " in " : NULL, site, NULL);

	return share_label(object, culprit->total_ns, label);
}

static void put_row(const struct waits_view *view, struct columns *columns,
		    const struct waited_object *object, bool with_pid, bool with_holder)
{
	g_autofree char *name = object_label(view, object);
	g_autofree char *cause = with_holder ? main_holder_label(object) : main_waker_label(object);
	g_autofree char *pid = g_strdup_printf("%" PRId64, object->process->pid);

	columns_put(columns, STYLE_STRONG, format_duration(object->total_ns).text);
	columns_put(columns, STYLE_PLAIN, format_count(object->count).text);
	columns_put(columns, STYLE_PLAIN, format_duration(object->max_ns).text);
	columns_put(columns, STYLE_PLAIN,
		    object->timeouts ? format_count(object->timeouts).text : "");
	columns_put(columns, STYLE_FAINT, with_pid ? pid : "");
	columns_put(columns, STYLE_PLAIN,
		    object->instances ? format_count(g_hash_table_size(object->instances)).text
				      : "");
	columns_put(columns, STYLE_PLAIN, object->kind);
	columns_put(columns, STYLE_ACCENT, name);
	columns_put(columns, STYLE_PLAIN, cause);
}

/* The objects from index FIRST until END. */
static void print_table(const struct waits_view *view, const struct terminal *terminal, guint first,
			guint end)
{
	const struct waits *waits = view->waits;
	g_autoptr(Columns) columns = columns_create(terminal);
	guint rows = limited(view, end - first, first ? WAITS_ROWS / 2 : WAITS_ROWS);
	bool with_pid = !waits->by_site && spans_processes(waits->objects), with_holders = false;

	/* An older recording has none. */
	for (guint i = first; i < end; i++)
		with_holders |=
			((const struct waited_object *) waits->objects->pdata[i])->holds != NULL;
	columns_add(columns, "TOTAL", ALIGN_RIGHT);
	columns_add(columns, "WAITS", ALIGN_RIGHT);
	columns_add(columns, "LONGEST", ALIGN_RIGHT);
	columns_add(columns, "TIMEOUTS", ALIGN_RIGHT);
	columns_add(columns, "PID", ALIGN_RIGHT);
	columns_add(columns, "OBJECTS", ALIGN_RIGHT);
	columns_add(columns, "KIND", ALIGN_LEFT);
	columns_add(columns, waits->by_site ? "CALL SITE" : "OBJECT", ALIGN_LEFT);
	columns_add(columns, with_holders ? "MOSTLY HELD BY" : "MOSTLY ENDED BY", ALIGN_LEFT);
	for (guint i = first; i < first + rows; i++)
		put_row(view, columns, waits->objects->pdata[i], with_pid, with_holders);
	columns_print(columns);
	say_rest(terminal, end - first - rows);
}

static char *party_label(const struct waits_view *view, const char *who,
			 const struct call_path *stack)
{
	g_autofree struct call_path *own = view->all ? NULL : path_without_runtime(stack);
	g_autofree char *path = own     ? path_label(own, MAX_FRAMES)
				: stack ? path_label(stack, UINT32_MAX)
					: NULL;

	return g_strconcat(who, path ? " in " : NULL, path, NULL);
}

static void print_party(const struct waits_view *view, const struct terminal *terminal,
			const char *role, const struct thread *thread,
			const struct call_path *stack)
{
	g_autofree char *who = thread_label(thread);
	g_autofree char *label = party_label(view, who, stack);

	terminal_say(terminal, STYLE_PLAIN, "    %-9s %s", role, label);
}

static void print_holds(const struct waits_view *view, const struct terminal *terminal,
			const GArray *holds)
{
	guint shown = limited(view, holds->len, MAX_HOLDERS);

	for (guint i = 0; i < shown; i++) {
		const struct hold *hold = &g_array_index(holds, struct hold, i);
		g_autofree char *holder = holder_label(hold);
		g_autofree char *who =
			g_strconcat(holder, hold->ns == TIME_UNKNOWN ? NULL : " for ",
				    format_duration(MAX(hold->ns, 0)).text, NULL);
		g_autofree char *label = party_label(view, who, hold->stack);

		terminal_say(terminal, STYLE_PLAIN, "    %-9s %s", i ? "" : "held by", label);
	}
	if (shown < holds->len)
		terminal_say(terminal, STYLE_FAINT, "    %-9s and %u more", "", holds->len - shown);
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
	if (wait->holds)
		print_holds(view, terminal, wait->holds);
	else if (wait->by)
		print_party(view, terminal, "ended by", wait->by, wait->by_stack);
	if (wait->ongoing || wait->timed_out || (!wait->by && !wait->holds))
		terminal_say(terminal, STYLE_FAINT, "    %s",
			     wait->ongoing     ? "has not ended"
			     : wait->timed_out ? "timed out"
					       : "ended by  no thread that is known");
}

/* The waiting in which the lock lay free; 0 if that is not known. */
static int64_t unheld_time(const struct waited_object *object)
{
	g_autoptr(GArray) holds = waits_holders(object);
	int64_t ns = object->ongoing || !object->holds ? 0 : object->total_ns;

	for (guint i = 0; i < holds->len; i++)
		ns -= MIN(g_array_index(holds, struct hold, i).ns, ns);
	return ns;
}

/* Otherwise the holders, however small their shares, would seem to be the cause. */
static void tell_of_unheld_time(const struct waits *waits, const struct terminal *terminal)
{
	double total_ns = 0, unheld_ns = 0;

	for (guint i = 0; i < waits->lock_count; i++) {
		const struct waited_object *object = waits->objects->pdata[i];

		total_ns += (double) object->total_ns;
		unheld_ns += (double) unheld_time(object);
	}
	if (unheld_ns > total_ns / 2)
		terminal_say(
			terminal, STYLE_CAUTION,
			"In %.0f%% of this waiting nobody held the lock: woken threads lacked a CPU, or holds are shorter than a wake-up",
			100 * unheld_ns / total_ns);
}

static void print_culprits(const struct waits_view *view, const struct terminal *terminal,
			   const struct waited_object *object)
{
	g_autoptr(GArray) culprits = waits_culprits(object);
	g_autofree char *name = object_label(view, object);
	int64_t unheld_ns = unheld_time(object);

	terminal_say(terminal, STYLE_ACCENT, "  %s %s%s", object->kind,
		     view->waits->by_site ? "in " : "", name);
	for (guint i = 0; i < limited(view, culprits->len, MAX_HOLDERS); i++) {
		const struct culprit *culprit = &g_array_index(culprits, struct culprit, i);
		g_autofree char *who = culprit_label(culprit);
		g_autofree char *label = party_label(view, who, culprit->largest.stack);

		terminal_say(terminal, STYLE_PLAIN, "    %9s  %s",
			     format_duration(culprit->total_ns).text, label);
	}
	if (unheld_ns > object->total_ns / 10)
		terminal_say(terminal, STYLE_FAINT,
			     "    %9s  no holder, as while a woken waiter has yet to run",
			     format_duration(unheld_ns).text);
}

static void print_locks(const struct waits_view *view, const struct terminal *terminal)
{
	const struct waits *waits = view->waits;
	guint details = limited(view, waits->lock_count, WAITS_DETAILS), told = 0;

	print_table(view, terminal, 0, waits->lock_count);
	if (!waits->by_site && waits->lock_count > WAITS_ROWS)
		terminal_say(terminal, STYLE_FAINT,
			     "--by-site joins the locks that one function takes");
	tell_of_unheld_time(waits, terminal);
	for (guint i = 0; i < details; i++) {
		const struct waited_object *object = waits->objects->pdata[i];

		if (object->holds && told++ == 0)
			print_heading(terminal, "Waiting caused by each holder:");
		if (object->holds)
			print_culprits(view, terminal, object);
	}
	print_heading(terminal, "Longest waits:");
	for (guint i = 0; i < details; i++)
		print_longest(view, terminal, waits->objects->pdata[i]);
}

static void print_others(const struct waits_view *view, const struct terminal *terminal)
{
	const GPtrArray *objects = view->waits->objects;
	guint first = view->waits->lock_count;

	if (first > 0)
		terminal_say(terminal, STYLE_PLAIN, "%s", "");
	terminal_say(terminal, STYLE_STRONG, "%s",
		     "Waits for another thread's word, which include those of idle threads:");
	print_table(view, terminal, first, objects->len);
	print_heading(terminal, "Longest of those:");
	for (guint i = 0; i < limited(view, objects->len - first, WAITS_DETAILS); i++)
		print_longest(view, terminal, objects->pdata[first + i]);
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

	if (view->waits->lock_count > 0)
		print_locks(view, terminal);
	if (view->waits->lock_count < objects->len)
		print_others(view, terminal);
	print_blocked(view, terminal);
	deadlocks_print_text(cycles, terminal);
}
