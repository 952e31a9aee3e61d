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

static bool is_tiny(const struct report_line *line, int64_t cost_ns)
{
	int64_t calls = line->values[METRIC_CALLS], median_ns = line->values[METRIC_P50];

	/* On a busy machine a few pre-empted calls inflate the mean, but not the median. */
	return (calls > 0 && line->values[METRIC_SELF] / calls < TINY_FACTOR * cost_ns) ||
	       (median_ns != TIME_UNKNOWN && median_ns < TINY_FACTOR * cost_ns);
}

/* The library borrows the demangler of the program's C++ runtime, if that is a shared one. */
static bool can_demangle(const struct model *model)
{
	for (guint i = 0; i < model->modules->len; i++) {
		const char *path = ((const struct module *) model->modules->pdata[i])->path;

		if (strstr(path, "/libstdc++.so") || strstr(path, "/libc++abi.so"))
			return true;
	}
	return false;
}

/* A pattern for this function alone, or for every instance of its template. */
static char *glob_for(const struct advice *advice, const struct function *function)
{
	if (!advice->demangled && function->symbol && function->symbol != function->name)
		return g_strdup(function->symbol);

	g_autofree char *shape = template_function_name(function->name);
	/* The shape leaves out a part of these names, so it would not match them. */
	bool plain = !strchr(shape, '{') && !strstr(function->name, ")::") &&
		     !strstr(function->name, "const::") && !strstr(function->name, "[abi:");
	bool is_template = plain && strstr(shape, "<>");
	GString *glob = g_string_new(NULL);

	for (const char *c = is_template ? shape : function->name; *c; c++) {
		if (strchr("*?[]\\", *c))
			g_string_append_c(glob, '\\');
		g_string_append_c(glob, *c);
	}
	if (is_template)
		g_string_replace(glob, "<>", "<*>", 0);
	return g_string_free(glob, FALSE);
}

static void culprit_destroy(void *data)
{
	struct culprit *culprit = data;

	g_free(culprit->glob);
	g_free(culprit);
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = *(struct culprit *const *) left,
			     *b = *(struct culprit *const *) right;

	return (a->calls < b->calls) - (a->calls > b->calls);
}

static GPtrArray *find_culprits(const struct advice *advice, const struct report *report)
{
	GPtrArray *culprits = g_ptr_array_new_with_free_func(culprit_destroy);
	g_autoptr(GHashTable) by_glob = g_hash_table_new(g_str_hash, g_str_equal);
	uint64_t hot_calls = MAX(HOT_CALLS, report->calls / HOT_SHARE);
	guint hot = 0;

	for (guint i = 0; i < report->lines->len; i++) {
		const struct report_line *line = line_at(report, i);
		bool named = line->function->symbol || !line->function->address;

		if (!is_tiny(line, advice->call_cost_ns))
			continue;

		g_autofree char *glob = named ? glob_for(advice, line->function) : NULL;
		struct culprit *culprit = named ? g_hash_table_lookup(by_glob, glob) : NULL;

		if (!culprit) {
			culprit = g_new0(struct culprit, 1);
			*culprit = (struct culprit){ .line = line, .glob = g_steal_pointer(&glob) };
			g_ptr_array_add(culprits, culprit);
		}
		if (named)
			g_hash_table_insert(by_glob, culprit->glob, culprit);
		culprit->calls += line->values[METRIC_CALLS];
		culprit->instances++;
	}
	g_ptr_array_sort(culprits, compare_culprits);
	while (hot < MIN(culprits->len, MAX_ADVISED) &&
	       ((struct culprit *) culprits->pdata[hot])->calls >= hot_calls)
		hot++;
	g_ptr_array_set_size(culprits, (gint) hot);
	return culprits;
}

/* "/usr/include/c++/" for a function of that library; NULL for one of the user's own. */
static char *system_headers_of(const struct function *function)
{
	const char *headers = function->file ? strstr(function->file, SYSTEM_HEADERS) : NULL;

	if (!headers)
		return NULL;

	const char *slash = strchr(headers + strlen(SYSTEM_HEADERS), '/');

	return slash ? g_strndup(headers, slash + 1 - headers) : g_strdup(headers);
}

/* GCC matches a part of the name as the source spells it, which we know only outside brackets. */
static char *gcc_name_for(const struct function *function)
{
	g_autofree char *shape = template_function_name(function->name);
	const char *start = shape;

	if (g_str_has_suffix(shape, "<>"))
		shape[strlen(shape) - 2] = '\0';
	for (const char *c = shape; *c; c++)
		if (strchr(">)}", *c) && g_str_has_prefix(c + 1, "::"))
			start = *c == '>' ? c : c + 1;
	return g_strchomp(g_strdup(start));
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
	if (items->len == 0)
		return;

	GString *text = g_string_new(flag);

	for (guint i = 0; i < items->len; i++) {
		g_string_append_c(text, i ? ',' : '=');
		for (const char *c = items->pdata[i]; *c; c++)
			g_string_append_printf(text, "%s%c", *c == ',' ? "\\" : "", *c);
	}
	g_ptr_array_add(advice->gcc_flags, g_string_free(text, FALSE));
}

static bool contains_any(const char *text, const GPtrArray *parts)
{
	for (guint i = 0; text && i < parts->len; i++)
		if (strstr(text, parts->pdata[i]))
			return true;
	return false;
}

static bool is_culprit(const struct advice *advice, const struct report_line *line)
{
	g_autofree char *glob = glob_for(advice, line->function);

	return g_ptr_array_find_with_equal_func(advice->skip_globs, glob, g_str_equal, NULL);
}

static void write_flags(struct advice *advice, const struct report *report)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < advice->culprits->len; i++) {
		const struct culprit *culprit = advice->culprits->pdata[i];

		if (!culprit->glob)
			continue;

		char *headers = system_headers_of(culprit->line->function);

		g_ptr_array_add(advice->skip_globs, culprit->glob);
		advice->skip_saving_ns +=
			(int64_t) culprit->calls * (advice->call_cost_ns - SKIPPED_COST_NS);
		add_once(headers ? files : names,
			 headers ? headers : gcc_name_for(culprit->line->function));
	}
	add_list_flag(advice, "-finstrument-functions-exclude-function-list", names);
	add_list_flag(advice, "-finstrument-functions-exclude-file-list", files);
	for (guint i = 0; i < report->lines->len; i++) {
		const struct report_line *line = line_at(report, i);
		g_autofree char *shape = template_function_name(line->function->name);

		if (!contains_any(shape, names) && !contains_any(line->function->file, files))
			continue;
		advice->exclude_saving_ns += line->values[METRIC_CALLS] * advice->call_cost_ns;
		if (!is_culprit(advice, line))
			add_once(advice->bystanders, bare_function_name(line->function->name));
	}
}

struct advice *advice_create(const struct report *report)
{
	struct advice *advice = g_new0(struct advice, 1);

	advice->call_cost_ns = estimate_call_cost(report);
	advice->overhead_ns = (int64_t) report->calls * advice->call_cost_ns;
	advice->demangled = can_demangle(report->own.model);
	advice->culprits = find_culprits(advice, report);
	for (guint i = 0; i < advice->culprits->len; i++)
		advice->calls += ((const struct culprit *) advice->culprits->pdata[i])->calls;
	advice->skip_globs = g_ptr_array_new();
	advice->gcc_flags = g_ptr_array_new_with_free_func(g_free);
	advice->bystanders = g_ptr_array_new_with_free_func(g_free);
	write_flags(advice, report);
	return advice;
}

void advice_destroy(struct advice *advice)
{
	g_ptr_array_unref(advice->culprits);
	g_ptr_array_unref(advice->skip_globs);
	g_ptr_array_unref(advice->gcc_flags);
	g_ptr_array_unref(advice->bystanders);
	g_free(advice);
}
