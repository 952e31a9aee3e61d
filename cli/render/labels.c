/* SPDX-License-Identifier: MIT */
/* The words that all text output uses for the same things. */
#include "cli/render/labels.h"

#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "cli/util/shell.h"
#include "cli/util/text.h"

#include <inttypes.h>
#include <string.h>

#define MAX_FUNCTION_NAME 90
/* Deeper levels of the tree are numbered instead, so that a long chain of threads stays narrow. */
#define MAX_BRANCHES 16

static const char *file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *thread_name(const struct thread *thread)
{
	if (thread->name && *thread->name)
		return thread->name;
	if (thread->tid == thread->process->pid && thread->process->executable)
		return file_name(thread->process->executable);
	return "thread";
}

char *thread_label(const struct thread *thread)
{
	return g_strdup_printf("%s (tid %" PRId64 ")", thread_name(thread), thread->tid);
}

char *function_label(const struct function *function)
{
	if (strlen(function->name) <= MAX_FUNCTION_NAME)
		return g_strdup(function->name);

	g_autofree char *bare = bare_function_name(function->name);

	return g_strconcat(bare, g_str_equal(bare, function->name) ? "" : "(...)", NULL);
}

char *function_label_without_parameters(const struct function *function)
{
	return strlen(function->name) <= MAX_FUNCTION_NAME ? qualified_function_name(function->name)
							   : bare_function_name(function->name);
}

char *function_place(const struct function *function)
{
	if (!function->file)
		return g_strdup("");
	if (function->line == 0)
		return g_strdup(file_name(function->file));
	return g_strdup_printf("%s:%u", file_name(function->file), function->line);
}

char *path_label(const struct call_path *path, uint32_t limit)
{
	GString *text = g_string_new(path->depth > limit ? "..." : "");

	for (uint32_t i = path->depth - MIN(path->depth, limit); i < path->depth; i++) {
		g_autofree char *name = bare_function_name(path->functions[i]->name);

		g_string_append_printf(text, "%s%s", text->len ? " > " : "", name);
	}
	return g_string_free(text, FALSE);
}

char *command_label(const struct process *process)
{
	GString *line = g_string_new(NULL);

	for (const char *const *argument = process->command; argument && *argument; argument++) {
		g_autofree char *word = shell_word(*argument);

		g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
	}
	return g_string_free(g_string_append(line, process->command_cut ? " ..." : ""), FALSE);
}

char *signal_label(int signal)
{
	const char *name = sigabbrev_np(signal);

	return name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("signal %d", signal);
}

static int compare_numbers(const void *left, const void *right)
{
	int64_t a = *(const int64_t *) left, b = *(const int64_t *) right;

	return (a > b) - (a < b);
}

char *ranges_label(GArray *numbers, guint limit)
{
	GString *text = g_string_new(NULL);
	const int64_t *values = (const int64_t *) numbers->data;

	g_array_sort(numbers, compare_numbers);
	for (guint first = 0, last; first < numbers->len; first = last + 1) {
		last = first;
		while (last + 1 < numbers->len &&
		       (uint64_t) values[last + 1] - (uint64_t) values[last] <= 1)
			last++;
		if (first > 0)
			g_string_append_c(text, ',');
		if (limit-- == 0) {
			g_string_append(text, "...");
			break;
		}
		g_string_append_printf(text, "%" PRId64, values[first]);
		if (values[last] != values[first])
			g_string_append_printf(text, "-%" PRId64, values[last]);
	}
	return g_string_free(text, FALSE);
}

char *group_tids_label(const struct thread_group *group, guint limit)
{
	g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(int64_t));

	for (guint i = 0; i < group->threads->len; i++)
		g_array_append_val(tids, ((const struct thread *) group->threads->pdata[i])->tid);
	return ranges_label(tids, limit);
}

void append_branches(const struct terminal *terminal, GString *line,
		     const struct thread_group *group, bool below)
{
	static const char *const glyphs[2][2][2] = {
		/* ASCII or not; a branch or a line passing by; more siblings follow or not. */
		{ { "|- ", "`- " }, { "|  ", "   " } },
		{ { "├─ ", "└─ " }, { "│  ", "   " } },
	};
	g_autoptr(GString) text = g_string_new(NULL);
	const struct thread_group *level = group;

	for (int shown = 0; level->parent && shown < MAX_BRANCHES; shown++, level = level->parent)
		g_string_prepend(text,
				 glyphs[terminal->unicode][below || level != group][level->last]);
	if (level->parent && !below)
		g_string_append_printf(text, "[%u] ", group->depth);
	styled_append(terminal, line, STYLE_FAINT, text->str);
}

static void append_process(const struct terminal *terminal, GString *line,
			   const struct thread *thread)
{
	const struct process *process = thread->process;

	if (process->pid != ID_UNKNOWN)
		styled_printf(terminal, line, STYLE_FAINT, " [pid %" PRId64 "]", process->pid);
	if (process->signal) {
		g_autofree char *signal = signal_label(process->signal);

		styled_printf(terminal, line, STYLE_BAD, " killed by %s", signal);
	} else if (process->exit_code > 0 && thread->tid == process->pid) {
		styled_printf(terminal, line, STYLE_CAUTION, " exit %d", process->exit_code);
	}
}

/* The name that all its threads share, else their common beginning and a star. */
static char *common_name(const struct thread_group *group)
{
	const char *first = thread_name(group->threads->pdata[0]);
	size_t length = strlen(first);
	bool same = true;

	for (guint i = 1; i < group->threads->len; i++) {
		const char *name = thread_name(group->threads->pdata[i]);

		same &= strcmp(name, first) == 0;
		while (strncmp(name, first, length) != 0)
			length--;
	}
	while (!same && length > 0 &&
	       (g_ascii_isdigit(first[length - 1]) || (first[length] & 0xc0) == 0x80))
		length--;
	return g_strdup_printf("%.*s%s", (int) length, first, same ? "" : "*");
}

void append_group_name(const struct terminal *terminal, GString *line,
		       const struct thread_group *group)
{
	const struct thread *first = group->threads->pdata[0];
	const struct thread *above = group->parent ? group->parent->threads->pdata[0] : NULL;
	bool begins_process =
		!above || (first->parent ? first->parent : above)->process != first->process;
	g_autofree char *name = common_name(group);

	styled_append(terminal, line,
		      first->helper    ? STYLE_FAINT
		      : begins_process ? STYLE_STRONG
				       : STYLE_PLAIN,
		      name);
	if (group->threads->len > 1) {
		const struct thread *second = group->threads->pdata[1];
		bool are_processes = begins_process && second->process != first->process;

		styled_printf(terminal, line, STYLE_ACCENT, " (%s %s)",
			      format_count(group->threads->len).text,
			      are_processes ? "processes" : "threads");
	}
	if (begins_process && group->threads->len == 1)
		append_process(terminal, line, first);
	if (thread_faulted(first))
		styled_append(terminal, line, STYLE_BAD, " (faulted)");
}

char *trigger_label(const struct model *model)
{
	const struct trigger_call *call = &model->trigger;

	if (!call->function)
		return NULL;

	g_autofree char *name = function_label(call->function),
			*thread = thread_label(call->thread);

	return g_strdup_printf("%s took %s on %s, until %s", name,
			       format_duration(call->duration_ns).text, thread,
			       format_duration(call->end_ns).text);
}

#define MUTED_NAMES 3

char *muted_label(const struct model *model)
{
	g_autoptr(GArray) functions = model_muted_functions(model);
	g_autoptr(GString) names = g_string_new(NULL);
	uint64_t calls = 0;

	for (guint i = 0; i < functions->len; i++) {
		const struct muted_calls *muted = &g_array_index(functions, struct muted_calls, i);

		calls += muted->calls;
		if (i >= MUTED_NAMES)
			continue;

		g_autofree char *name = function_label(muted->function);

		g_string_append_printf(names, "%s%s", i ? ", " : "", name);
	}
	if (functions->len > MUTED_NAMES)
		g_string_append_printf(names, " and %u more", functions->len - MUTED_NAMES);
	return functions->len == 0
		       ? NULL
		       : g_strdup_printf("--light counted %s of %s, and did not time them: %s",
					 counted(calls, "call").text,
					 counted(functions->len, "muted function").text,
					 names->str);
}
