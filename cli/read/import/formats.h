/* SPDX-License-Identifier: MIT */
/*
 * The formats that can be imported. To add one, define `const struct import_format NAME_format` in
 * a file of its own, and add a line to IMPORT_FORMATS. jsonl.c is a short example.
 */
#pragma once

#include "cli/read/import/log.h"

struct import_format {
	const char *name;  /* for --format */
	const char *title; /* for messages */
	bool has_columns;  /* it reads through rows_read(), so --column and --time-unit apply */
	/* Whether a log that starts with TEXT is of this format. NULL if it must be asked for. */
	bool (*recognises)(const char *text);
	/* Gives all of log->source to log_add(). If false, the log or its source has an error. */
	bool (*read)(struct call_log *log);
};

/* A log has the first format that recognises it. csv takes anything, so it is tried last. */
#define IMPORT_FORMATS(FORMAT) \
	FORMAT(chrome)         \
	FORMAT(jsonl)          \
	FORMAT(ftrace)         \
	FORMAT(csv)            \
	FORMAT(tsv)            \
	FORMAT(pattern)

#define DECLARE_FORMAT(name) extern const struct import_format name##_format;
IMPORT_FORMATS(DECLARE_FORMAT)

/* Whether a regular expression matches somewhere in TEXT. `^` and `$` match at every line. */
static inline bool looks_like(const char *text, const char *expression)
{
	return g_regex_match_simple(expression, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}
