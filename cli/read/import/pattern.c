/* SPDX-License-Identifier: MIT */
/* Any line format: the named groups of regular expressions are the columns. */
#include "cli/read/import/formats.h"
#include "cli/read/import/rows.h"
#include "cli/util/error.h"

#include <string.h>

struct group {
	char *name;
	struct heading heading;
	bool is_keyword; /* (?<enter>...) sets the event by taking part in the match */
};

struct pattern {
	GRegex *regex;
	GArray *groups;
	unsigned int present;
};

struct matcher {
	struct rows *rows;
	GArray *patterns;
	uint64_t misses;
	GPtrArray *examples;
};

static void group_clear(void *data)
{
	g_free(((struct group *) data)->name);
}

static void pattern_clear(void *data)
{
	struct pattern *pattern = data;

	g_clear_pointer(&pattern->regex, g_regex_unref);
	g_clear_pointer(&pattern->groups, g_array_unref);
}

/*
 * GRegex cannot list the names of a pattern's groups. So this searches the pattern's text for
 * "(?<name>", and asks GRegex whether each find is really a group.
 */
static bool find_groups(struct call_log *log, struct pattern *pattern)
{
	g_autoptr(GRegex) opening = g_regex_new("\\(\\?P?[<'](\\w+)[>']", 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	g_regex_match(opening, g_regex_get_pattern(pattern->regex), 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);
		struct group group = { .heading = heading_parse(name, log->options->columns) };

		if (g_regex_get_string_number(pattern->regex, name) == -1)
			continue;
		group.is_keyword =
			g_strv_contains((const char *[]){ "enter", "exit", "message", NULL }, name);
		if (group.is_keyword)
			group.heading = (struct heading){ .column = COLUMN_EVENT };
		if (group.heading.column == COLUMN_NONE)
			return fail_usage(&log->error,
					  "--pattern: the group '%s' is not a column; "
					  "see 'threadline import --help'",
					  name);
		group.name = g_steal_pointer(&name);
		pattern->present |= 1u << group.heading.column;
		g_array_append_val(pattern->groups, group);
	}
	return pattern->present ||
	       fail_usage(&log->error, "--pattern: '%s' has no named group such as (?<time>\\S+)",
			  g_regex_get_pattern(pattern->regex));
}

static bool compile(struct matcher *matcher, const char *text)
{
	struct call_log *log = matcher->rows->log;
	g_autoptr(GError) cause = NULL;
	struct pattern pattern = { 0 };

	if (!g_utf8_validate(text, -1, NULL))
		return fail_usage(&log->error, "--pattern: '%s' is not UTF-8", text);
	pattern.regex = g_regex_new(text, G_REGEX_OPTIMIZE, 0, &cause);
	if (!pattern.regex)
		return fail_usage(&log->error, "--pattern: %s", cause->message);
	pattern.groups = g_array_new(FALSE, FALSE, sizeof(struct group));
	g_array_set_clear_func(pattern.groups, group_clear);
	g_array_append_val(matcher->patterns, pattern);

	struct pattern *added =
		&g_array_index(matcher->patterns, struct pattern, matcher->patterns->len - 1);
	bool valid = find_groups(log, added);

	matcher->rows->used_function |= (added->present & 1u << COLUMN_FUNCTION) != 0;
	return valid;
}

static bool check_mappings(const struct matcher *matcher)
{
	struct call_log *log = matcher->rows->log;
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (guint i = 0; i < matcher->patterns->len; i++) {
		const GArray *groups = g_array_index(matcher->patterns, struct pattern, i).groups;

		for (guint j = 0; j < groups->len; j++)
			g_ptr_array_add(names, g_array_index(groups, struct group, j).name);
	}

	const char *absent = mappings_find_unused(log->options->columns, names);

	return !absent ||
	       fail_usage(&log->error, "--column names '%s', which is no group of a --pattern",
			  absent);
}

static bool take_match(struct matcher *matcher, const struct pattern *pattern,
		       const GMatchInfo *match, const char *line)
{
	struct row row = { .line = matcher->rows->log->source->line, .present = pattern->present };
	char *owned[COLUMN_COUNT] = { 0 };

	for (guint i = 0; i < pattern->groups->len; i++) {
		const struct group *group = &g_array_index(pattern->groups, struct group, i);
		enum column column = group->heading.column;
		int start, end;

		if (owned[column] ||
		    !g_match_info_fetch_named_pos(match, group->name, &start, &end) || start < 0)
			continue;
		owned[column] = group->is_keyword ? g_strdup(group->name)
						  : g_strndup(line + start, end - start);
		if (column < TIME_COLUMNS)
			row.unit_ns[column] = group->heading.unit_ns;
	}
	memcpy(row.cells, owned, sizeof(owned));

	bool going = rows_add(matcher->rows, &row);

	for (enum column column = 0; column < COLUMN_COUNT; column++)
		g_free(owned[column]);
	return going;
}

static bool match_line(struct matcher *matcher, const char *line)
{
	struct call_log *log = matcher->rows->log;
	struct log_record at = { .line = log->source->line };

	for (guint i = 0; i < matcher->patterns->len; i++) {
		const struct pattern *pattern =
			&g_array_index(matcher->patterns, struct pattern, i);
		g_autoptr(GMatchInfo) match = NULL;
		g_autoptr(GError) cause = NULL;

		if (g_regex_match_full(pattern->regex, line, -1, 0, 0, &match, &cause))
			return take_match(matcher, pattern, match, line);
		if (cause)
			return log_fail(log, &at, "%s; simplify the pattern", cause->message);
	}
	if (matcher->misses++ < LOG_EXAMPLES)
		g_ptr_array_add(matcher->examples,
				g_strdup_printf("  line %u: %s", at.line, excerpt(line).text));
	return true;
}

static bool read_line(struct matcher *matcher, const char *line)
{
	/* GRegex matches only valid UTF-8. */
	g_autofree char *valid = g_utf8_make_valid(line, -1);

	return !*g_strchomp(valid) || match_line(matcher, valid);
}

static bool report_misses(struct matcher *matcher)
{
	struct call_log *log = matcher->rows->log;

	if (matcher->misses == 0)
		return true;
	if (log->order == 0)
		return log_fail(log, NULL, "no line matches a pattern; the first is at %s",
				g_strchug(matcher->examples->pdata[0]));
	log_note(log, "%s matched no pattern%s:", counted(matcher->misses, "line").text,
		 matcher->misses > LOG_EXAMPLES ? ", starting with" : "");
	g_ptr_array_extend_and_steal(log->summary.notes, g_steal_pointer(&matcher->examples));
	return true;
}

static bool parse_lines(struct rows *rows)
{
	g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(struct pattern));
	struct matcher matcher = { rows, patterns, 0, g_ptr_array_new_with_free_func(g_free) };
	struct source *source = rows->log->source;
	bool going = true;
	size_t length;
	char *line;

	g_array_set_clear_func(patterns, pattern_clear);
	for (const char *const *text = rows->log->options->patterns; going && *text; text++)
		going = compile(&matcher, *text);
	going = going && check_mappings(&matcher);
	while (going && (line = source_line(source, &length)))
		going = read_line(&matcher, line);
	going = going && !source->error && report_misses(&matcher);
	g_clear_pointer(&matcher.examples, g_ptr_array_unref);
	return going;
}

static bool pattern_read(struct call_log *log)
{
	return rows_read(log, parse_lines);
}

const struct import_format pattern_format = {
	.name = "pattern",
	.title = "patterns",
	.has_columns = true,
	.read = pattern_read,
};
