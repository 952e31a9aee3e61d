/* SPDX-License-Identifier: MIT */
/* Prints one row for each thread, or pool of like threads, under its creator. */
#include "cli/render/tree.h"

#include "cli/analysis/sites.h"
#include "cli/model/command.h"
#include "cli/render/columns.h"
#include "cli/render/faults.h"
#include "cli/render/json.h"
#include "cli/render/labels.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "cli/util/sum.h"
#include "cli/util/text.h"

#include <string.h>

#define MAX_TID_RANGES 2
#define MAX_CORE_RANGES 4
#define MAX_CREATION_FRAMES 3
#define MAX_JOB_LENGTH 100
#define SPAN_WIDTH 16

/* The threads of one row, taken together. */
struct totals {
	int64_t start_ns;       /* the earliest that is known */
	int64_t from_ns, to_ns; /* the part of the trace in which any of them lived */
	int64_t shortest_ns, longest_ns;
	bool longer; /* the longest began before the trace or outlasted it */
	uint64_t calls, gaps, sent, received;
	int64_t cpu_ns;
	bool scheduled;
};

/* Pools number their threads, so digits do not tell names apart. */
static void append_without_digits(GString *key, const char *name)
{
	for (; name && *name; name++)
		if (!g_ascii_isdigit(*name))
			g_string_append_c(key, *name);
	g_string_append_c(key, '\n');
}

/* A failure stands out. */
static char *pool_key(const struct thread *thread, void *data)
{
	const struct tree_view *view = data;
	bool is_main = thread->tid == thread->process->pid;

	if (view->every_thread || thread_faulted(thread) ||
	    (is_main && (thread->process->signal || thread->process->exit_code > 0)))
		return NULL;

	g_autofree struct call_path *created_at = path_without_runtime(thread->created_at);
	GString *key = g_string_new(NULL);

	g_string_printf(key, "%d %u %p ", is_main,
			thread->parent || is_main ? 0 : thread->process->id + 1,
			(void *) (thread->runs ? thread->runs : thread->start_routine));
	for (uint32_t i = 0; created_at && i < created_at->depth; i++)
		g_string_append_printf(key, "%u ", created_at->functions[i]->id);
	g_string_append_c(key, ':');
	append_without_digits(key, thread_name(thread));
	if (is_main) {
		g_autofree char *command = process_command_text(thread->process);

		append_without_digits(key, thread->process->title);
		g_string_append(key, command);
	}
	return g_string_free(key, FALSE);
}

static void add_lifetime(struct totals *totals, const struct thread *thread, int64_t trace_end_ns)
{
	bool born = thread->start_ns != TIME_UNKNOWN, ended = thread->end_ns != TIME_UNKNOWN;
	int64_t to_ns = ended ? thread->end_ns : trace_end_ns;
	int64_t from_ns = born ? thread->start_ns : MIN(thread->first_ns, to_ns);
	int64_t lifetime_ns = MAX(to_ns - from_ns, 0);

	if (born && (totals->start_ns == TIME_UNKNOWN || from_ns < totals->start_ns))
		totals->start_ns = from_ns;
	totals->from_ns = MIN(totals->from_ns, from_ns);
	totals->to_ns = MAX(totals->to_ns, to_ns);
	totals->shortest_ns = MIN(totals->shortest_ns, lifetime_ns);
	totals->longest_ns = MAX(totals->longest_ns, lifetime_ns);
	totals->longer |= !born || !ended;
}

static struct totals add_up(const struct tree_view *view, const struct thread_group *group,
			    GArray *cpus)
{
	struct totals totals = { .start_ns = TIME_UNKNOWN,
				 .from_ns = INT64_MAX,
				 .to_ns = INT64_MIN,
				 .shortest_ns = INT64_MAX };

	for (guint i = 0; i < group->threads->len; i++) {
		const struct thread *thread = group->threads->pdata[i];
		const struct thread_activity *sums = activity_of(view->activity, thread);

		add_lifetime(&totals, thread, view->model->end_ns);
		totals.calls += sums->calls;
		totals.gaps += sums->gaps;
		totals.sent += sums->messages_sent;
		totals.received += sums->messages_received;
		sum_add(&totals.cpu_ns, sums->state_ns[CPU_RUNNING]);
		totals.scheduled |= sums->cpus != NULL;
		if (sums->cpus)
			g_array_append_vals(cpus, sums->cpus->data, sums->cpus->len);
	}
	return totals;
}

static void append_lifetime(GString *cell, const struct totals *totals)
{
	struct quantity shortest = format_duration(totals->shortest_ns);
	struct quantity longest = format_duration(totals->longest_ns);

	if (strcmp(shortest.text, longest.text) != 0)
		g_string_append_printf(cell, "%s - ", shortest.text);
	g_string_append_printf(cell, "%s%s", totals->longer ? ">" : "", longest.text);
}

/* A bar from the trace's start to its end, drawn strongly where the row's threads lived. */
static void append_span(const struct terminal *terminal, GString *cell, const struct totals *totals,
			int64_t trace_end_ns)
{
	double scale = SPAN_WIDTH / ((double) trace_end_ns + 1);
	double first = (double) totals->from_ns * scale, last = (double) totals->to_ns * scale;

	for (int i = 0; i < SPAN_WIDTH; i++) {
		if (i + 1 > first && i <= last)
			styled_append(terminal, cell, STYLE_ACCENT, terminal->unicode ? "━" : "=");
		else
			styled_append(terminal, cell, STYLE_FAINT, terminal->unicode ? "·" : ".");
	}
}

/* NULL for a fork that still has its parent's, which its row would only repeat. */
static char *own_command(const struct thread *thread, bool whole)
{
	const struct process *process = thread->process;
	g_autofree char *inherited = thread->parent ? command_label(thread->parent->process) : NULL;
	g_autofree char *command =
		process->title ? g_strdup(process->title) : command_label(process);
	size_t length = MAX_JOB_LENGTH;

	if (!*command || g_strcmp0(command, inherited) == 0)
		return NULL;
	if (whole || strlen(command) <= length)
		return g_steal_pointer(&command);
	while (length > 0 && (command[length] & 0xc0) == 0x80)
		length--;
	return g_strdup_printf("%.*s...", (int) length, command);
}

static char *job_label(const struct thread *thread, bool whole)
{
	if (thread->tid == thread->process->pid)
		return own_command(thread, whole);
	if (thread->runs && strlen(thread->runs->name) > MAX_JOB_LENGTH)
		return bare_function_name(thread->runs->name);
	if (thread->runs)
		return function_name_alone(thread->runs->name);
	return thread->start_routine ? function_label(thread->start_routine) : NULL;
}

static void append_origin(const struct tree_view *view, const struct terminal *terminal,
			  GString *cell, const struct thread *thread)
{
	g_autofree char *job = job_label(thread, view->every_thread);
	g_autofree struct call_path *created_at = path_without_runtime(thread->created_at);

	if (job)
		styled_printf(terminal, cell, STYLE_PLAIN, "%s ", job);
	if (created_at) {
		g_autofree char *path = path_label(created_at, MAX_CREATION_FRAMES);

		styled_printf(terminal, cell, STYLE_FAINT, "from %s", path);
	} else if (thread->ptid == ID_UNKNOWN && thread->tid != thread->process->pid &&
		   thread->process->pid != ID_UNKNOWN) {
		styled_append(terminal, cell, STYLE_FAINT, "(creator unknown)");
	}
}

static void add_row(struct columns *columns, const struct tree_view *view,
		    const struct terminal *terminal, const struct thread_group *group)
{
	const struct thread *first = group->threads->pdata[0];
	g_autoptr(GArray) cpus = g_array_new(FALSE, FALSE, sizeof(int64_t));
	struct totals totals = add_up(view, group, cpus);
	g_autofree char *tids = group_tids_label(group, MAX_TID_RANGES);
	g_autofree char *cores = ranges_label(cpus, MAX_CORE_RANGES);
	const char *host = view->model->hosts->len > 1 ? first->process->host->name : NULL;
	GString *name = columns_next(columns);

	append_branches(terminal, name, group, false);
	append_group_name(terminal, name, group);
	columns_put(columns, STYLE_PLAIN, host ? host : "");
	columns_put(columns, STYLE_PLAIN, tids);
	columns_put(columns, STYLE_PLAIN,
		    totals.start_ns == TIME_UNKNOWN ? "" : format_duration(totals.start_ns).text);
	append_lifetime(columns_next(columns), &totals);
	append_span(terminal, columns_next(columns), &totals, view->model->end_ns);
	columns_put(columns, STYLE_PLAIN,
		    totals.scheduled ? format_duration(totals.cpu_ns).text : "");
	columns_put(columns, STYLE_PLAIN, cores);
	columns_put(columns, STYLE_PLAIN, totals.calls ? format_count(totals.calls).text : "");
	columns_put(columns, STYLE_CAUTION, totals.gaps ? format_count(totals.gaps).text : "");
	columns_put(columns, STYLE_PLAIN, totals.sent ? format_count(totals.sent).text : "");
	columns_put(columns, STYLE_PLAIN,
		    totals.received ? format_count(totals.received).text : "");
	append_origin(view, terminal, columns_next(columns), first);
}

static void print_footer(const struct tree_view *view, const struct terminal *terminal, bool folded)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < view->rows->len; i++)
		g_hash_table_add(seen,
				 g_array_index(view->rows, struct thread_row, i).thread->process);

	guint processes = g_hash_table_size(seen);

	terminal_say(terminal, STYLE_FAINT, "%s in %s %s over %s%s",
		     counted(view->rows->len, "thread").text, format_count(processes).text,
		     processes == 1 ? "process" : "processes",
		     format_duration(view->model->end_ns).text,
		     folded ? "; --all unfolds the pools" : "");
}

void tree_print_text(const struct tree_view *view, const struct terminal *terminal)
{
	g_autoptr(GPtrArray) groups =
		fold_threads(view->rows, TREE_POOL_SIZE, pool_key, (void *) view);
	g_autoptr(Columns) columns = columns_create(terminal);

	columns_add(columns, "THREAD", ALIGN_LEFT);
	columns_add(columns, "HOST", ALIGN_LEFT);
	columns_add(columns, "TID", ALIGN_RIGHT);
	columns_add(columns, "START", ALIGN_RIGHT);
	columns_add(columns, "LIFETIME", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_LEFT);
	columns_add(columns, "CPU", ALIGN_RIGHT);
	columns_add(columns, "CORES", ALIGN_LEFT);
	columns_add(columns, "CALLS", ALIGN_RIGHT);
	columns_add(columns, "GAPS", ALIGN_RIGHT);
	columns_add(columns, "SENT", ALIGN_RIGHT);
	columns_add(columns, "RECEIVED", ALIGN_RIGHT);
	columns_add(columns, "STARTED IN", ALIGN_LEFT);
	for (guint i = 0; i < groups->len; i++)
		add_row(columns, view, terminal, groups->pdata[i]);
	if (groups->len > 0) {
		columns_print(columns);
		fputc('\n', terminal->out);
	}
	print_footer(view, terminal, groups->len < view->rows->len);
}

static void put_activity(struct json *json, const struct thread_activity *sums)
{
	static const char *const keys[CPU_UNKNOWN] = {
		[CPU_RUNNING] = "cpu_ns",
		[CPU_PREEMPTED] = "preempted_ns",
		[CPU_BLOCKED] = "blocked_ns",
	};

	json_uint(json, "calls", sums->calls);
	json_uint(json, "gaps", sums->gaps);
	json_uint(json, "messages_sent", sums->messages_sent);
	json_uint(json, "messages_received", sums->messages_received);
	for (int state = 0; state < CPU_UNKNOWN; state++)
		json_time(json, keys[state], sums->cpus ? sums->state_ns[state] : TIME_UNKNOWN);
	if (!sums->cpus) {
		json_null(json, "cpus");
		return;
	}
	json_begin_array(json, "cpus");
	for (guint i = 0; i < sums->cpus->len; i++)
		json_int(json, NULL, g_array_index(sums->cpus, int64_t, i));
	json_end_array(json);
}

static void put_command(struct json *json, const struct process *process)
{
	if (process->command) {
		json_begin_array(json, "command");
		for (const char *const *argument = process->command; *argument; argument++)
			json_string(json, NULL, *argument);
		json_end_array(json);
	} else {
		json_null(json, "command");
	}
	json_bool(json, "command_cut", process->command_cut);
	json_string(json, "title", process->title);
}

static void put_thread(struct json *json, const struct thread *thread)
{
	const struct process *process = thread->process;
	g_autofree char *runs = thread->runs ? function_name_alone(thread->runs->name) : NULL;

	json_thread(json, thread);
	json_id(json, "parent", thread->parent ? (int64_t) thread->parent->id : ID_UNKNOWN);
	json_id(json, "ppid", process->ppid);
	json_time(json, "start_ns", thread->start_ns);
	json_time(json, "end_ns", thread->end_ns);
	json_string(json, "start_routine",
		    thread->start_routine ? thread->start_routine->name : NULL);
	json_string(json, "runs", runs);
	json_path(json, "created_at", thread->created_at);
	json_string(json, "host", process->host->name);
	json_string(json, "executable", process->executable);
	put_command(json, process);
	json_id(json, "exit_code", process->exit_code);
	json_id(json, "signal", process->signal ? process->signal : ID_UNKNOWN);
	json_fault(json, thread);
	json_bool(json, "helper", thread->helper);
}

void tree_print_json(const struct tree_view *view, FILE *out)
{
	struct json json = { .out = out, .line_depth = 2 };

	json_begin_object(&json, NULL);
	json_losses(&json, view->model);
	json_begin_array(&json, "threads");
	for (guint i = 0; i < view->rows->len; i++) {
		const struct thread *thread =
			g_array_index(view->rows, struct thread_row, i).thread;

		json_begin_object(&json, NULL);
		put_thread(&json, thread);
		put_activity(&json, activity_of(view->activity, thread));
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}
