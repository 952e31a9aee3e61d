/* SPDX-License-Identifier: MIT */
/* Tells a log's format, and takes it through the stages of an import. */
#include "cli/read/import/columns.h"
#include "cli/read/import/formats.h"
#include "cli/read/import/stages.h"
#include "cli/read/text/times.h"
#include "cli/util/error.h"

#include <string.h>

struct import {
	struct source source;
	struct call_log log;
};

#define LIST_FORMAT(name) &name##_format,
static const struct import_format *const formats[] = { IMPORT_FORMATS(LIST_FORMAT) };

bool import_parse_format(const char *name, const struct import_format **format, GError **error)
{
	g_autoptr(GString) names = g_string_new(formats[0]->name);

	*format = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		if (g_ascii_strcasecmp(name, formats[i]->name) == 0)
			*format = formats[i];
		if (i > 0)
			g_string_append_printf(names,
					       i + 1 < G_N_ELEMENTS(formats) ? ", %s" : " or %s",
					       formats[i]->name);
	}
	return *format || g_ascii_strcasecmp(name, "auto") == 0 ||
	       fail_usage(error, "--format: '%s' is not %s", name, names->str);
}

const char *import_format_title(const struct import_format *format)
{
	return format->title;
}

bool import_parse_time_unit(const char *name, int64_t *ns, GError **error)
{
	*ns = time_unit(name);
	return *ns || fail_usage(error, "--time-unit: '%s' is not ns, us, ms, s, min or h", name);
}

bool import_parse_date_order(const char *name, uint8_t *orders, GError **error)
{
	static const char *const names[DATE_ORDERS] = { "dmy", "mdy", "ymd" };

	for (enum date_order order = 0; order < DATE_ORDERS; order++)
		*orders |= (g_ascii_strcasecmp(name, names[order]) == 0) << order;
	return *orders || fail_usage(error, "--date-order: '%s' is not dmy, mdy or ymd", name);
}

static const struct import_format *choose_format(const struct import_options *options,
						 const char *text)
{
	const struct import_format *const *format = formats;

	if (options->patterns)
		return &pattern_format;
	if (options->format)
		return options->format;
	while (!(*format)->recognises || !(*format)->recognises(text))
		format++;
	return *format;
}

static bool check_extent(struct call_log *log)
{
	int64_t length;

	if (log->first_ns > log->last_ns && log->summary.faults > 0)
		return fail(&log->error, "every row was skipped; the first fault is at %s",
			    (const char *) log->summary.examples->pdata[0]);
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
	return fail(&log->error,
		    "%s is not text; unpack a compressed log (only gzip is read as it is), "
		    "save a spreadsheet as CSV, or print a trace.dat with 'trace-cmd report'",
		    log->name);
}

static bool run_stages(struct import *import)
{
	struct call_log *log = &import->log;
	const char *text = source_peek(&import->source);

	if (import->source.error)
		return false;
	if (import->source.at_eof && !text[strspn(text, " \t\n")])
		return fail(&log->error, "%s is empty", log->name);

	const struct import_format *format = choose_format(log->options, text);
	bool binary = !log->options->patterns && looks_binary(text);

	if (!format->read(log))
		return binary && log->order == 0 && fail_binary(log);
	log->summary.format = format;
	if (!format->has_columns && (log->options->time_unit_ns || log->options->columns))
		log_note(log, "--time-unit and --column do not apply to %s", format->title);
	if (!format->has_columns && log->options->date_orders)
		log_note(log, "--date-order does not apply to %s", format->title);
	if (format != &ftrace_format && log->options->symbols)
		log_note(log, "--symbols does not apply to %s", format->title);
	return check_extent(log) && pairing_run(log) && identities_resolve(log);
}

static bool check_options(const struct import_options *options, GError **error)
{
	if (options->format == &pattern_format && !options->patterns)
		return fail_usage(error, "--format pattern needs at least one --pattern REGEX");
	if (options->patterns && options->format && options->format != &pattern_format)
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
