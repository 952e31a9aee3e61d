/* SPDX-License-Identifier: MIT */
/* Tells a log's format, and takes it through the stages of an import. */
#include "cli/read/import/stages.h"
#include "cli/read/import/times.h"
#include "cli/util/error.h"

#include <string.h>

struct import {
	struct source source;
	struct call_log log;
};

static const struct {
	const char *name, *title;
} formats[] = {
	[IMPORT_DETECT] = { "auto", "unknown" },
	[IMPORT_CSV] = { "csv", "CSV" },
	[IMPORT_TSV] = { "tsv", "TSV" },
	[IMPORT_JSONL] = { "jsonl", "JSON Lines" },
	[IMPORT_CHROME] = { "chrome", "Chrome trace JSON" },
	[IMPORT_FTRACE] = { "ftrace", "ftrace function_graph" },
	[IMPORT_PATTERN] = { "pattern", "patterns" },
};

bool import_parse_format(const char *name, enum import_format *format, GError **error)
{
	for (*format = 0; *format < G_N_ELEMENTS(formats); ++*format)
		if (g_ascii_strcasecmp(name, formats[*format].name) == 0)
			return true;
	return fail_usage(error, "--format: '%s' is not csv, tsv, jsonl, chrome, ftrace or pattern",
			  name);
}

const char *import_format_title(enum import_format format)
{
	return formats[format].title;
}

bool import_parse_time_unit(const char *name, int64_t *ns, GError **error)
{
	*ns = time_unit(name);
	return *ns || fail_usage(error, "--time-unit: '%s' is not ns, us, ms, s, min or h", name);
}

static bool looks_like(const char *text, const char *expression)
{
	return g_regex_match_simple(expression, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static enum import_format detect(const char *text)
{
	/* Past comments and a code fence: an object, or an array of them. */
	if (looks_like(text, "\\A(?:\\s++|```.*+|//.*+|/\\*(?s:.*?)\\*/){0,200}+"
			     "(?:\\{\\s*[\"}]|\\[\\s*(?:[{\\]]|\\z))"))
		return looks_like(text, "\"traceEvents\"\\s*:") ||
				       (looks_like(text, "\"ph\"\\s*:") &&
					looks_like(text, "\"(?:ts|args)\"\\s*:"))
			       ? IMPORT_CHROME
			       : IMPORT_JSONL;
	if (looks_like(
		    text,
		    "^# tracer: | funcgraph_e(?:ntry|xit): |"
		    "(?: us +|  )\\|  +(?:[\\w.]+(?: \\[\\w+\\])?\\([^|\\n]*\\)(?: \\{|;)|\\}(?:$| /\\*))"))
		return IMPORT_FTRACE;
	return IMPORT_CSV;
}

static bool parse_rows(struct call_log *log, enum import_format format, struct habits *habits)
{
	struct rows rows = { .log = log, .habits = habits };
	bool done = format == IMPORT_JSONL     ? jsonl_read(&rows)
		    : format == IMPORT_PATTERN ? pattern_read(&rows)
					       : csv_read(&rows, format == IMPORT_TSV ? '\t' : 0);

	return done && rows_finish(&rows);
}

static bool parse(struct import *import, enum import_format format)
{
	struct call_log *log = &import->log;
	const struct import_options *options = log->options;
	struct habits habits = { .mark = options->decimal_mark };

	if (format == IMPORT_CHROME)
		return chrome_read(log);
	if (format == IMPORT_FTRACE)
		return ftrace_read(log);
	/* This ends: the mark is learnt once, and decimals at most once before and once after. */
	while (!parse_rows(log, format, &habits)) {
		if (!habits.changed || !source_rewind(&import->source))
			return false;
		habits.changed = false;
		log_deinit(log);
		log_init(log, &import->source, options);
	}
	return true;
}

static bool check_extent(struct call_log *log)
{
	int64_t length;

	if (log->first_ns > log->last_ns && log->summary.repairs > 0)
		return fail(&log->error, "every row was skipped; the first fault is at %s",
			    (const char *) log->summary.repaired->pdata[0]);
	if (log->first_ns > log->last_ns)
		return log_fail(log, NULL, "read as %s, it holds no calls or messages",
				import_format_title(log->summary.format));
	if (__builtin_sub_overflow(log->last_ns, log->first_ns, &length) || length == INT64_MAX)
		return log_fail(log, NULL, "its times are over 292 years apart; check their unit");
	return true;
}

/* Whether the first few dozen bytes hold a control character that no editor or terminal writes. */
static bool looks_binary(const char *text)
{
	return looks_like(text, "\\A(?s).{0,64}[\\x01-\\x06\\x0e-\\x1a\\x1c-\\x1f]");
}

/* A parser's complaint about the first "line" of a binary file would not help. */
static bool fail_binary(struct call_log *log)
{
	g_clear_error(&log->error);
	return fail(
		&log->error,
		"%s is not text; pipe a compressed log through zcat or the like and import '-', "
		"save a spreadsheet as CSV, or print a trace.dat with 'trace-cmd report'",
		log->name);
}

static bool run_stages(struct import *import)
{
	struct call_log *log = &import->log;
	const char *text = source_peek(&import->source);
	enum import_format format = log->options->format;

	if (import->source.error)
		return false;
	if (import->source.at_eof && !text[strspn(text, " \t\n")])
		return fail(&log->error, "%s is empty", log->name);
	if (format == IMPORT_DETECT)
		format = log->options->patterns ? IMPORT_PATTERN : detect(text);

	bool binary = !log->options->patterns && looks_binary(text);

	if (!parse(import, format))
		return binary && log->order == 0 && fail_binary(log);
	log->summary.format = format;
	if ((format == IMPORT_CHROME || format == IMPORT_FTRACE) &&
	    (log->options->time_unit_ns || log->options->columns))
		log_note(log, "--time-unit and --column do not apply to %s", formats[format].title);
	return check_extent(log) && pairing_run(log) && identities_resolve(log);
}

static bool check_options(const struct import_options *options, GError **error)
{
	if (options->format == IMPORT_PATTERN && !options->patterns)
		return fail_usage(error, "--format pattern needs at least one --pattern REGEX");
	if (options->patterns && options->format != IMPORT_DETECT &&
	    options->format != IMPORT_PATTERN)
		return fail_usage(error, "--pattern is a format of its own; leave out --format");
	return mappings_check(options->columns, error);
}

struct import *import_read(FILE *file, const char *name, const struct import_options *options,
			   GError **error)
{
	if (!check_options(options, error))
		return NULL;

	g_autoptr(Import) import = g_new(struct import, 1);

	source_init(&import->source, file, name);
	log_init(&import->log, &import->source, options);
	if (run_stages(import))
		return g_steal_pointer(&import);

	GError **cause = import->source.error ? &import->source.error : &import->log.error;

	g_propagate_error(error, g_steal_pointer(cause));
	return NULL;
}

bool import_feed(struct import *import, struct model *model, GError **error)
{
	if (feed_run(&import->log, model))
		return true;
	g_propagate_error(error, g_steal_pointer(&import->log.error));
	return false;
}

const struct import_summary *import_summary(const struct import *import)
{
	return &import->log.summary;
}

void import_destroy(struct import *import)
{
	if (!import)
		return;
	log_deinit(&import->log);
	source_deinit(&import->source);
	g_free(import);
}
