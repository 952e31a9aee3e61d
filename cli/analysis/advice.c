/* SPDX-License-Identifier: MIT */
/* Estimates the overhead of a recording from its own shortest calls. */
#include "cli/analysis/advice.h"

#include "cli/util/names.h"

#include <string.h>

/* Above what either encoding costs on a slow machine: the bound where no function is tiny. */
#define MAX_PACKED_COST_NS 80
#define MAX_DIRECT_COST_NS 800
/* A skipped call still runs both hooks, but reads no clock and writes nothing. */
#define SKIPPED_COST_NS 15

#define HOT_CALLS 1000
#define HOT_SHARE 200  /* at least one call in this many */
#define TINY_FACTOR 10 /* tracing is a tenth of its self time, or more */
#define MAX_ADVISED 25

#define SYSTEM_HEADERS "/usr/include/"

static const struct report_line *line_at(const struct report *report, guint index)
{
	return &g_array_index(report->lines, struct report_line, index);
}

/* A call of an empty function spans the second half of one hook and the first half of the other. */
static int64_t estimate_call_cost(const struct report *report)
{
	int64_t cost_ns = report->own.profile->packed ? MAX_PACKED_COST_NS : MAX_DIRECT_COST_NS;

	for (guint i = 0; i < report->lines->len; i++) {
		const int64_t *values = line_at(report, i)->values;

		if (values[METRIC_CALLS] >= HOT_CALLS && values[METRIC_P50] > 0 &&
		    values[METRIC_P50] < cost_ns / 2)
			cost_ns = 2 * values[METRIC_P50];
	}
	return MAX(cost_ns, 2 * SKIPPED_COST_NS);
}

static bool is_tiny_and_hot(const struct report *report, const struct report_line *line,
			    int64_t cost_ns)
{
	int64_t calls = line->values[METRIC_CALLS], median_ns = line->values[METRIC_P50];

	if (calls < HOT_CALLS || (uint64_t) calls < report->calls / HOT_SHARE)
		return false;
	/* On a busy machine a few pre-empted calls inflate the mean, but not the median. */
	return line->values[METRIC_SELF] / calls < TINY_FACTOR * cost_ns ||
	       (median_ns != TIME_UNKNOWN && median_ns < TINY_FACTOR * cost_ns);
}

/* A pattern that matches this name alone. */
static char *glob_for(const struct function *function)
{
	GString *glob = g_string_new(NULL);

	for (const char *c = function->name; *c; c++) {
		if (strchr("*?[]\\", *c))
			g_string_append_c(glob, '\\');
		g_string_append_c(glob, *c);
	}
	return g_string_free(glob, FALSE);
}

static bool is_in_system_header(const struct function *function)
{
	return function->file && g_str_has_prefix(function->file, SYSTEM_HEADERS);
}

/* GCC matches a part of the name as the source spells it, so template arguments cannot be given. */
static char *gcc_name_for(const struct function *function)
{
	g_autofree char *bare = bare_function_name(function->name);
	const char *last = g_strrstr(bare, "::");

	return g_strdup(last && (!strstr(function->name, bare) || strchr(bare, '(')) ? last + 2
										     : bare);
}

static void add_once(GPtrArray *texts, char *text)
{
	if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(texts, text);
}

static void add_list_flag(struct advice *advice, const char *flag, const GPtrArray *items)
{
	GString *text = g_string_new(flag);

	for (guint i = 0; i < items->len; i++) {
		g_string_append_c(text, i ? ',' : '=');
		for (const char *c = items->pdata[i]; *c; c++)
			g_string_append_printf(text, "%s%c", *c == ',' ? "\\" : "", *c);
	}
	if (items->len > 0)
		g_ptr_array_add(advice->gcc_flags, g_strdup(text->str));
	g_string_free(text, TRUE);
}

static bool contains_any(const char *text, const GPtrArray *parts)
{
	for (guint i = 0; text && i < parts->len; i++)
		if (strstr(text, parts->pdata[i]))
			return true;
	return false;
}

static void write_flags(struct advice *advice, const struct report *report)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < advice->lines->len; i++) {
		const struct function *function =
			((const struct report_line *) advice->lines->pdata[i])->function;

		/* A function without a symbol has no name that a filter or compiler would know. */
		if (!function->symbol && function->address)
			continue;
		add_once(advice->skip_globs, glob_for(function));
		if (is_in_system_header(function))
			add_once(files, g_strdup(SYSTEM_HEADERS));
		else
			add_once(names, gcc_name_for(function));
	}
	add_list_flag(advice, "-finstrument-functions-exclude-function-list", names);
	add_list_flag(advice, "-finstrument-functions-exclude-file-list", files);
	for (guint i = 0; i < report->lines->len; i++) {
		const struct report_line *line = line_at(report, i);
		g_autofree char *bare = bare_function_name(line->function->name);

		if (!g_ptr_array_find(advice->lines, line, NULL) &&
		    (contains_any(bare, names) || contains_any(line->function->file, files)))
			g_ptr_array_add(advice->bystanders, g_steal_pointer(&bare));
	}
}

struct advice *advice_create(const struct report *report)
{
	struct advice *advice = g_new0(struct advice, 1);
	int64_t cost_ns = estimate_call_cost(report);

	advice->lines = g_ptr_array_new();
	advice->skip_globs = g_ptr_array_new_with_free_func(g_free);
	advice->gcc_flags = g_ptr_array_new_with_free_func(g_free);
	advice->bystanders = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < report->lines->len && advice->lines->len < MAX_ADVISED; i++) {
		const struct report_line *line = line_at(report, i);

		if (!is_tiny_and_hot(report, line, cost_ns))
			continue;
		g_ptr_array_add(advice->lines, (void *) line);
		advice->calls += line->values[METRIC_CALLS];
	}
	advice->call_cost_ns = cost_ns;
	advice->overhead_ns = (int64_t) report->calls * cost_ns;
	advice->exclude_saving_ns = (int64_t) advice->calls * cost_ns;
	advice->skip_saving_ns = (int64_t) advice->calls * (cost_ns - SKIPPED_COST_NS);
	write_flags(advice, report);
	return advice;
}

void advice_destroy(struct advice *advice)
{
	g_ptr_array_unref(advice->lines);
	g_ptr_array_unref(advice->skip_globs);
	g_ptr_array_unref(advice->gcc_flags);
	g_ptr_array_unref(advice->bystanders);
	g_free(advice);
}
