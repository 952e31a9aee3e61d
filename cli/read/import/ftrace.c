/* SPDX-License-Identifier: MIT */
/*
 * ftrace's function_graph text. Its durations are exact and its indentation gives the stack, but
 * its timestamps are coarse or absent. So calls keep their durations, and start as near to their
 * timestamps as nesting allows: one pass pushes them later, and a backward pass pulls them earlier.
 */
#include "cli/read/import/formats.h"
#include "cli/read/import/ftrace-line.h"
#include "cli/read/import/kallsyms.h"

#include <string.h>

#define MAX_TITLE_LINES 199 /* as above the header of a table */

/* An open call on the stack of a task. */
struct level {
	struct log_record call; /* its name is 0 if its entry is not in the log */
	int64_t floor_ns;       /* the earliest that the call can start */
	int64_t child_ns;       /* the durations of its callees, added up */
	int64_t limit_ns;       /* for fit_calls(): the latest that a call of this depth may end */
};

struct task_stack {
	GArray *levels;
	uint32_t depth;
	int64_t now_ns;
};

struct ftrace {
	struct call_log *log;
	struct ftrace_syntax *syntax;
	struct record_sorter *calls;
	GArray *tasks;                               /* by the index of their threads */
	struct log_thread *running[LOG_MAX_CPU + 1]; /* or NULL */
	struct kallsyms *symbols;                    /* or NULL */
	GHashTable *addresses;                       /* the words that are addresses with no name */
	uint32_t exits;
	uint32_t title_lines, first_title_line; /* lines of no known form before the first call */
	bool untimed;
	bool other_tracer; /* by its heading */
};

static bool exits_later(const struct log_record *first, const struct log_record *second)
{
	return first->exit_order > second->exit_order;
}

static struct level *level_at(struct task_stack *task, uint32_t depth)
{
	if (depth >= task->levels->len)
		g_array_set_size(task->levels, depth + 1);
	return &g_array_index(task->levels, struct level, depth);
}

static struct task_stack *task_of(struct ftrace *ftrace, uint32_t index)
{
	while (index >= ftrace->tasks->len) {
		struct task_stack task = { g_array_new(FALSE, TRUE, sizeof(struct level)), 0, 0 };

		g_array_append_val(ftrace->tasks, task);
	}
	return &g_array_index(ftrace->tasks, struct task_stack, index);
}

/* Every CPU has an idle task, and they all have the tid 0. */
static struct log_thread *find_thread(struct call_log *log, const struct ftrace_task *task, int cpu)
{
	bool idle = task->tid && strcmp(task->tid, "0") == 0;
	g_autofree char *stand_in = !task->tid ? g_strdup_printf("task on CPU %d", cpu)
				    : idle     ? g_strdup_printf("swapper/%d", cpu)
					       : NULL;
	struct log_thread *thread =
		log_thread(log, NULL, log_id(log, stand_in ? stand_in : task->tid));

	if (thread && !stand_in && strcmp(task->name, "<...>") != 0)
		log_name_thread(thread, log_word(log, task->name), 0);
	return thread;
}

/*
 * Without the option funcgraph-proc, lines do not name their task. Only the first task switch on a
 * CPU says whose lines came before it, so this reads ahead for those and then rewinds.
 */
static bool find_first_tasks(struct ftrace *ftrace)
{
	size_t length;
	char *text;

	while (!ftrace->log->error && (text = source_line(ftrace->log->source, &length))) {
		if (!strstr(text, " => "))
			continue;

		struct ftrace_line line = ftrace_line_parse(ftrace->syntax, text);

		if (line.kind == FTRACE_SWITCH && !ftrace->running[line.cpu])
			ftrace->running[line.cpu] = find_thread(ftrace->log, &line.task, line.cpu);
	}
	return !ftrace->log->error && source_rewind(ftrace->log->source);
}

static void push_level(struct ftrace *ftrace, struct task_stack *task, uint32_t thread,
		       int64_t time_ns)
{
	struct level *level = level_at(task, task->depth);

	*level = (struct level){ .call = log_begin_row(ftrace->log, ftrace->log->source->line),
				 .floor_ns = task->now_ns };
	level->call.kind = RECORD_CALL;
	level->call.thread = thread;
	level->call.depth = task->depth++;
	level->call.time_ns = MAX(time_ns, task->now_ns);
}

static void pop_level(struct ftrace *ftrace, struct task_stack *task, int64_t duration_ns,
		      enum call_end how)
{
	struct level *level = level_at(task, --task->depth);
	struct log_record *call = &level->call;

	/*
	 * The kernel drops the last digits of a long duration, so its callees may add up to more.
	 */
	duration_ns = MAX(duration_ns, level->child_ns);
	call->end_ns = task->now_ns = call->time_ns + duration_ns;
	call->how = how;
	call->exit_order = ftrace->exits++;
	if (call->end_ns > FTRACE_MAX_NS) {
		log_fail(ftrace->log, call, "the durations add up to over 73 years");
		task->depth = 0;
	} else if (task->depth > 0) {
		level[-1].child_ns += duration_ns;
		level[-1].call.time_ns = MIN(level[-1].call.time_ns, call->time_ns);
	}
	record_sorter_add(ftrace->calls, call);
}

/*
 * Ends the calls at DEPTH and deeper, whose returns are not in the log, at the task's latest time.
 */
static void abandon_levels(struct ftrace *ftrace, struct task_stack *task, uint32_t depth,
			   enum call_end how)
{
	while (task->depth > depth)
		pop_level(ftrace, task,
			  task->now_ns - level_at(task, task->depth - 1)->call.time_ns, how);
}

/*
 * Gives a name and a start to a call of which the log has only the return: the ring buffer
 * overwrote the entry, or tracing_thresh kept it from being written.
 */
static void supply_entry(struct ftrace *ftrace, struct level *level, const struct ftrace_line *line,
			 struct word *name)
{
	if (!name)
		name = log_word(ftrace->log, "??");
	level->call.name = name ? name->id : 0;
	if (line->time_ns != TIME_UNKNOWN)
		level->call.time_ns = CLAMP(line->time_ns - line->duration_ns, level->floor_ns,
					    level->call.time_ns);
}

static struct word *function_word(struct ftrace *ftrace, const char *text)
{
	char *end;
	/* trace-cmd leaves out the "0x" of an address that it cannot name. */
	bool may_be_address = g_str_has_prefix(text, "0x") || g_str_has_prefix(text, "ffff");
	uint64_t address = may_be_address ? g_ascii_strtoull(text, &end, 16) : 0;

	if (!address || *end)
		return log_word(ftrace->log, text);

	const char *name = ftrace->symbols ? kallsyms_function(ftrace->symbols, address) : NULL;
	struct word *word = log_word(ftrace->log, name ? name : text);

	if (!name)
		g_hash_table_add(ftrace->addresses, word);
	return word;
}

static void take_call(struct ftrace *ftrace, struct log_thread *thread,
		      const struct ftrace_line *line)
{
	struct task_stack *task = task_of(ftrace, thread->index);
	struct word *name = line->function ? function_word(ftrace, line->function) : NULL;
	uint32_t open_name = line->depth < task->depth ? level_at(task, line->depth)->call.name : 0;
	bool returns_here =
		line->kind == FTRACE_RETURN && (!name || !open_name || open_name == name->id);

	ftrace->untimed |= line->time_ns == TIME_UNKNOWN;
	abandon_levels(ftrace, task, line->depth + returns_here, CALL_GAP);
	while (task->depth <= line->depth)
		push_level(ftrace, task, thread->index, line->time_ns);

	struct level *level = level_at(task, line->depth);

	if (line->kind != FTRACE_RETURN) {
		level->call.name = name ? name->id : 0;
		task->now_ns = level->call.time_ns;
	} else if (!level->call.name) {
		supply_entry(ftrace, level, line, name);
	}
	if (line->kind != FTRACE_ENTRY)
		pop_level(ftrace, task, line->duration_ns, CALL_RETURNED);
}

static void report_malformed(struct call_log *log, uint32_t line)
{
	log_fault(log, &(struct log_record){ .line = line }, "skip the line",
		  "this is not a line of the function_graph tracer with its DURATION column");
}

/* Text above the first call is a title, unless there is too much of it or no call follows. */
static void take_malformed(struct ftrace *ftrace)
{
	struct call_log *log = ftrace->log;

	if (log->order > 0 || ftrace->title_lines > MAX_TITLE_LINES)
		report_malformed(log, log->source->line);
	else if (ftrace->title_lines++ == 0)
		ftrace->first_title_line = log->source->line;
	else if (ftrace->title_lines > MAX_TITLE_LINES)
		report_malformed(log, ftrace->first_title_line);
}

static void add_notes(const struct ftrace *ftrace)
{
	struct call_log *log = ftrace->log;
	guint addresses = g_hash_table_size(ftrace->addresses);

	if (ftrace->title_lines > 0)
		log_note(log, "passed over %s of other text above the first call",
			 counted(ftrace->title_lines, "line").text);
	if (ftrace->untimed)
		log_note(log,
			 "the lines have no timestamps, so each task's calls are laid end to end; "
			 "the funcgraph-abstime option adds them");
	if (addresses > 0)
		log_note(log, "named %s by address; %s", counted(addresses, "function").text,
			 ftrace->symbols
				 ? "is the file of --symbols from the same boot?"
				 : "--symbols takes a copy of /proc/kallsyms from the same boot");
	if (log->lost_events > 0)
		log_note(log, "the kernel lost %s", counted(log->lost_events, "event").text);
}

static void take_line(struct ftrace *ftrace, const struct ftrace_line *line)
{
	struct call_log *log = ftrace->log;
	struct log_thread **running = &ftrace->running[line->cpu];
	struct log_record at = { .line = log->source->line };

	if (line->kind == FTRACE_MALFORMED) {
		take_malformed(ftrace);
	} else if (line->kind == FTRACE_SWITCH) {
		*running = find_thread(log, &line->next, line->cpu);
	} else if (line->kind == FTRACE_LOST) {
		log->lost_events += line->lost;
		if (*running)
			abandon_levels(ftrace, task_of(ftrace, (*running)->index), 0, CALL_GAP);
	} else if (line->depth >= LOG_MAX_DEPTH) {
		log_fail_depth(log, &at);
	} else if (line->kind != FTRACE_OTHER) {
		if (line->task.tid || !*running)
			*running = find_thread(log, &line->task, line->cpu);
		if (*running)
			take_call(ftrace, *running, line);
	}
}

/*
 * The backward pass: moves each call earlier until it ends within its caller and before the next
 * call of its depth. Calls come in reverse order of exit, so those two are already in place.
 */
static bool fit_calls(struct ftrace *ftrace)
{
	const struct log_record *next;

	for (guint i = 0; i < ftrace->tasks->len; i++)
		level_at(task_of(ftrace, i), 0)->limit_ns = INT64_MAX;
	for (record_sorter_start(ftrace->calls); (next = record_sorter_peek(ftrace->calls));
	     record_sorter_next(ftrace->calls)) {
		struct log_record call = *next;
		struct task_stack *task = task_of(ftrace, call.thread);
		int64_t excess_ns = MAX(0, call.end_ns - level_at(task, call.depth)->limit_ns);

		call.time_ns -= excess_ns;
		call.end_ns -= excess_ns;
		call.cpu = call.end_cpu = CPU_NONE;
		level_at(task, call.depth)->limit_ns = call.time_ns;
		level_at(task, call.depth + 1)->limit_ns = call.end_ns;
		if (call.name)
			log_add(ftrace->log, &call);
	}
	return !ftrace->log->error;
}

static bool read_lines(struct ftrace *ftrace)
{
	struct call_log *log = ftrace->log;
	size_t length;
	char *text;

	while (!log->error && (text = source_line(log->source, &length))) {
		struct ftrace_line line = ftrace_line_parse(ftrace->syntax, text);

		take_line(ftrace, &line);
	}
	for (guint i = 0; i < ftrace->tasks->len; i++)
		abandon_levels(ftrace, task_of(ftrace, i), 0, CALL_OPEN);
	if (log->order == 0 && ftrace->other_tracer && !log->error)
		return log_fail(log, NULL,
				"it comes from another tracer than function_graph, the "
				"only one of ftrace's that records calls with their lengths");
	if (log->order == 0 && ftrace->title_lines > 0)
		report_malformed(log, ftrace->first_title_line);
	add_notes(ftrace);
	return !log->error && !log->source->error;
}

static bool ftrace_read(struct call_log *log)
{
	const char *path = log->options->symbols;
	g_autoptr(Kallsyms) symbols = path ? kallsyms_read(path, &log->error) : NULL;
	g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
	g_autoptr(FtraceSyntax) syntax = ftrace_syntax_create();
	g_autoptr(RecordSorter) calls = log_sorter(log, exits_later);
	g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(struct task_stack));
	g_autofree struct ftrace *ftrace = g_new0(struct ftrace, 1);

	ftrace->log = log;
	ftrace->syntax = syntax;
	ftrace->calls = calls;
	ftrace->tasks = tasks;
	ftrace->symbols = symbols;
	ftrace->addresses = addresses;
	ftrace->other_tracer =
		looks_like(source_peek(log->source), "^# tracer: (?!function_graph)");

	bool done = find_first_tasks(ftrace) && read_lines(ftrace) && fit_calls(ftrace);

	for (guint i = 0; i < tasks->len; i++)
		g_array_unref(g_array_index(tasks, struct task_stack, i).levels);
	return done;
}

/* By the heading of tracefs, the event names of trace-cmd, or a call after the DURATION column. */
static bool ftrace_recognises(const char *text)
{
	return looks_like(
		text,
		"^# tracer: | funcgraph_e(?:ntry|xit): |"
		"(?: us +|  )\\|  +(?:[\\w.]+(?: \\[\\w+\\])?\\([^|\\n]*\\)(?: \\{|;)|\\}(?:$| /\\*))");
}

const struct import_format ftrace_format = {
	.name = "ftrace",
	.title = "ftrace function_graph",
	.recognises = ftrace_recognises,
	.read = ftrace_read,
};
