/* SPDX-License-Identifier: MIT */
/* Prints the thread tree with a stack under each thread, or group of threads. */
#include "cli/render/stacks.h"

#include "cli/render/blocked.h"
#include "cli/render/faults.h"
#include "cli/render/labels.h"
#include "cli/util/text.h"

#include <inttypes.h>

#define MIN_REPEATS 4 /* fewer calls of a function by itself are clearer line by line */
#define MAX_TID_RANGES 8
#define MAX_WAIT_FRAMES 8
#define MAX_NAME_COLUMN 48

/* One line of a stack: a frame, with those after it that repeat its function. */
struct run {
	uint32_t depth, count;
	char *name;
};

struct printer {
	const struct stacks_view *view;
	const struct terminal *terminal;
	const struct thread_group *group;
	GString *line;
	GHashTable *printed; /* call path -> the thread under which it was printed */
};

static const struct call_path *path_of(const struct stacks_view *view, const struct thread *thread)
{
	const struct thread_stack *stack = stacks_of(view->stacks, thread);
	g_autofree const struct function **functions = g_new(const struct function *, stack->depth);

	for (uint32_t i = 0; i < stack->depth; i++)
		functions[i] = stack->frames[i].function;
	return model_path(view->model, functions, stack->depth);
}

static char *stack_key(const struct thread *thread, void *data)
{
	const struct stacks_view *view = data;

	if (view->every_thread || thread_faulted(thread))
		return NULL;

	const struct blocked_thread *blocked = blocked_find(&view->stacks->blocked, thread);
	g_autofree char *wait = blocked ? blocked_label(blocked) : g_strdup("");

	return g_strdup_printf("%u %p %d %p %s", thread->process->id,
			       (void *) path_of(view, thread),
			       stacks_of(view->stacks, thread)->lost,
			       blocked ? (void *) blocked->wait.stack : NULL, wait);
}

static void begin_detail(struct printer *printer)
{
	const char *trunk = printer->terminal->unicode ? "│" : "|";

	append_branches(printer->terminal, printer->line, printer->group, true);
	styled_append(printer->terminal, printer->line, STYLE_FAINT,
		      printer->group->has_children ? trunk : " ");
	g_string_append(printer->line, "   ");
}

static void print_note(struct printer *printer, enum style style, const char *note)
{
	begin_detail(printer);
	styled_append(printer->terminal, printer->line, style, note);
	terminal_put_line(printer->terminal, printer->line);
}

static void clear_run(void *run)
{
	g_free(((struct run *) run)->name);
}

static GArray *find_runs(const struct thread_stack *stack)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct run));

	g_array_set_clear_func(runs, clear_run);
	for (uint32_t depth = 0; depth < stack->depth;) {
		const struct function *function = stack->frames[depth].function;
		struct run run = { .depth = depth, .count = 1 };

		while (depth + run.count < stack->depth &&
		       stack->frames[depth + run.count].function == function)
			run.count++;
		if (run.count < MIN_REPEATS)
			run.count = 1;
		g_array_append_val(runs, run);
		depth += run.count;
	}
	return runs;
}

static char *run_name(const struct printer *printer, const struct thread_stack *stack,
		      const struct run *run)
{
	g_autofree char *name = function_label(stack->frames[run->depth].function);
	GString *text = g_string_new(NULL);

	styled_append(printer->terminal, text,
		      run->depth + run->count == stack->depth ? STYLE_ACCENT : STYLE_PLAIN, name);
	if (run->count > 1)
		styled_printf(printer->terminal, text, STYLE_CAUTION, " (%s times)",
			      format_count(run->count).text);
	return g_string_free(text, FALSE);
}

static void print_run(struct printer *printer, const struct thread_stack *stack,
		      const struct run *run, int name_width)
{
	g_autofree char *place = function_place(stack->frames[run->depth].function);
	int digits = g_snprintf(NULL, 0, "%u", stack->depth - 1);

	begin_detail(printer);
	styled_printf(printer->terminal, printer->line, STYLE_FAINT, "#%-*u ", digits, run->depth);
	g_string_append_printf(printer->line, "%s%*s  ", run->name,
			       MAX(name_width - (int) styled_width(run->name), 0), "");
	styled_append(printer->terminal, printer->line, STYLE_FAINT, place);
	terminal_put_line(printer->terminal, printer->line);
}

static void print_frames(struct printer *printer, const struct thread_stack *stack)
{
	g_autoptr(GArray) array = find_runs(stack);
	uint32_t limit = printer->view->max_lines;
	uint32_t cut = array->len;
	int name_width = 0;

	/* The innermost frames say most. */
	if (limit && array->len > limit) {
		cut = limit / 4;
		g_array_remove_range(array, cut, array->len - limit + 1);
	}

	struct run *runs = (struct run *) array->data;

	for (guint i = 0; i < array->len; i++) {
		runs[i].name = run_name(printer, stack, &runs[i]);
		name_width =
			MAX(name_width, (int) MIN(styled_width(runs[i].name), MAX_NAME_COLUMN));
	}
	for (guint i = 0; i < array->len; i++) {
		if (i == cut) {
			uint32_t from = i ? runs[i - 1].depth + runs[i - 1].count : 0;
			g_autofree char *note = g_strdup_printf(
				"... %s more frames", format_count(runs[i].depth - from).text);

			print_note(printer, STYLE_FAINT, note);
		}
		print_run(printer, stack, &runs[i], name_width);
	}
}

static void print_stack(struct printer *printer, const struct thread *thread)
{
	const struct thread_stack *stack = stacks_of(printer->view->stacks, thread);
	const struct call_path *path = path_of(printer->view, thread);
	const struct thread *twin = g_hash_table_lookup(printer->printed, path);

	if (stack->lost) {
		print_note(printer, STYLE_CAUTION, "unknown: its calls were lost here");
	} else if (twin && stack->depth > 1 && !printer->view->every_thread) {
		g_autofree char *label = thread_label(twin);
		g_autofree char *inner = function_label(path->functions[path->depth - 1]);
		g_autofree char *note =
			g_strdup_printf("in %s: the same stack as %s", inner, label);

		print_note(printer, STYLE_PLAIN, note);
	} else {
		g_hash_table_insert(printer->printed, (void *) path, (void *) thread);
		print_frames(printer, stack);
	}
}

static void print_wait(struct printer *printer, const struct blocked_thread *blocked,
		       bool has_frames)
{
	const struct call_path *path = blocked->wait.stack;
	g_autofree char *label = blocked_label(blocked);

	/* A program without instrumentation has only this stack, from unwinding. */
	if (!has_frames && path && path->depth > 0) {
		g_autofree char *calls = path_label(
			path, printer->view->every_thread ? path->depth : MAX_WAIT_FRAMES);

		print_note(printer, STYLE_PLAIN, calls);
	}
	print_note(printer, STYLE_CAUTION, label);
}

static void print_group(struct printer *printer)
{
	const struct thread_group *group = printer->group;
	const struct thread *thread = group->threads->pdata[0];
	const struct thread_stack *stack = stacks_of(printer->view->stacks, thread);
	const struct blocked_thread *blocked =
		blocked_find(&printer->view->stacks->blocked, thread);
	g_autofree char *tids = group_tids_label(group, MAX_TID_RANGES);

	append_branches(printer->terminal, printer->line, group, false);
	append_group_name(printer->terminal, printer->line, group);
	styled_printf(printer->terminal, printer->line, STYLE_FAINT, "  %s %s",
		      group->threads->len > 1 ? "tids" : "tid", tids);
	if (stack->number && group->threads->len == 1)
		styled_printf(printer->terminal, printer->line, STYLE_ACCENT, "  on coroutine %u",
			      stack->number);
	if (stack->depth == 0 && !stack->lost && !blocked)
		styled_append(printer->terminal, printer->line, STYLE_FAINT,
			      "  in no traced function");
	terminal_put_line(printer->terminal, printer->line);
	print_stack(printer, thread);
	if (blocked)
		print_wait(printer, blocked, stack->depth > 0);
}

/* Its stack is repeated here, as the tree may be long or cut short. */
static void print_death(const struct stacks_view *view, const struct terminal *terminal,
			const struct thread *thread)
{
	g_autofree char *label = death_label(thread->process, path_of(view, thread));
	g_autofree char *calls = path_label(path_of(view, thread), MAX_WAIT_FRAMES);

	terminal_say(terminal, thread_faulted(thread) ? STYLE_BAD : STYLE_CAUTION, "%s", label);
	if (thread_faulted(thread) && *calls)
		terminal_say(terminal, STYLE_PLAIN, "    in %s", calls);
}

static void print_deaths(const struct stacks_view *view, const struct terminal *terminal)
{
	g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < view->rows->len; i++) {
		const struct thread *thread =
			g_array_index(view->rows, struct thread_row, i).thread;
		const struct process *process = thread->process;
		const struct fault *fault = process_fault(process);

		if (view->max_groups && g_hash_table_size(told) == view->max_groups)
			break;
		if (process->signal && process->end_ns <= view->model->end_ns &&
		    (!fault || !fault->thread || fault->thread == thread) &&
		    g_hash_table_add(told, (void *) process))
			print_death(view, terminal, thread);
	}
}

void stacks_print_text(const struct stacks_view *view, const struct terminal *terminal)
{
	g_autoptr(GPtrArray) groups = fold_threads(view->rows, 2, stack_key, (void *) view);
	g_autoptr(GPtrArray) cycles = blocked_deadlocks(&view->stacks->blocked, view->model);
	g_autoptr(GHashTable) printed = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	struct printer printer = { view, terminal, NULL, line, printed };
	guint left = view->rows->len;

	print_deaths(view, terminal);
	for (guint i = 0; i < groups->len && (!view->max_groups || i < view->max_groups); i++) {
		printer.group = groups->pdata[i];
		print_group(&printer);
		left -= printer.group->threads->len;
	}
	if (left > 0)
		terminal_say(terminal, STYLE_FAINT,
			     "... and %s more; 'threadline stacks' shows all",
			     format_count(left).text);
	deadlocks_print_text(cycles, terminal);
}

static void put_frames(struct json *json, const struct thread_stack *stack)
{
	json_begin_array(json, "frames");
	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = &stack->frames[i];

		json_begin_object(json, NULL);
		json_string(json, "function", frame->function->name);
		json_source(json, frame->function);
		json_time(json, "start_ns", frame->inherited ? TIME_UNKNOWN : frame->start_ns);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_wait(struct json *json, const struct blocked_thread *blocked)
{
	if (!blocked) {
		json_null(json, "waits_on");
		return;
	}
	json_begin_object(json, "waits_on");
	json_blocked(json, blocked);
	json_end_object(json);
}

void stacks_print_json(const struct stacks_view *view, FILE *out)
{
	g_autoptr(GPtrArray) cycles = blocked_deadlocks(&view->stacks->blocked, view->model);
	struct json json = { .out = out, .line_depth = 2 };

	json_begin_object(&json, NULL);
	json_int(&json, "time_ns", view->model->end_ns);
	json_losses(&json, view->model);
	json_begin_array(&json, "threads");
	for (guint i = 0; i < view->rows->len; i++) {
		const struct thread *thread =
			g_array_index(view->rows, struct thread_row, i).thread;
		const struct thread_stack *stack = stacks_of(view->stacks, thread);

		json_begin_object(&json, NULL);
		json_thread(&json, thread);
		json_id(&json, "signal",
			thread->process->signal ? thread->process->signal : ID_UNKNOWN);
		json_fault(&json, thread);
		json_uint(&json, "stack", stack->number);
		json_bool(&json, "lost", stack->lost);
		put_frames(&json, stack);
		put_wait(&json, blocked_find(&view->stacks->blocked, thread));
		json_end_object(&json);
	}
	json_end_array(&json);
	json_deadlocks(&json, cycles);
	json_end_object(&json);
}
