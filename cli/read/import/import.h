/* SPDX-License-Identifier: MIT */
/*
 * Reads a call log that another tool wrote. import_read() parses and sorts it, and import_feed()
 * gives it to a model, all threads together in order of time.
 */
#pragma once

#include "cli/model/model.h"

#include <stdio.h>

/* Of the slices with which our own Chrome export draws samples. They are no calls. */
#define CHROME_SAMPLED_CATEGORY "sampled_stack"

struct import_format;

/* All zeros are the defaults. */
struct import_options {
	const struct import_format *format; /* NULL to detect it */
	const char *const *patterns;        /* NULL-terminated */
	const char *const *columns;         /* NULL-terminated, each "COLUMN=HEADER" */
	int64_t time_unit_ns;
	char decimal_mark;
	uint8_t date_orders; /* from import_parse_date_order() */
	const char *symbols; /* the path of a copy of kallsyms, for ftrace */
	bool lenient;
	bool detail;       /* add args.detail to the names of Chrome events */
	size_t run_length; /* records sorted in memory at a time */
};

struct import_summary {
	const struct import_format *format;
	uint64_t threads, calls, messages;
	GPtrArray *notes;    /* of text: what was assumed or left out */
	uint64_t faults;     /* that `lenient` passed over */
	GPtrArray *examples; /* of text: the messages of the first few faults */
};

struct import;

/* NAME stands for the file in messages. It and the options must outlast the result. */
struct import *import_read(FILE *file, const char *name, const struct import_options *options,
			   GError **error);
void import_destroy(struct import *import);
typedef struct import Import;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Import, import_destroy)

/* Call this once, and then model_finish(). It fails on calls that overlap without nesting. */
bool import_feed(struct import *import, struct model *model, GError **error);
/* Complete after import_feed(). */
const struct import_summary *import_summary(const struct import *import);

/* These three fail with a usage error. */
bool import_parse_format(const char *name, const struct import_format **format, GError **error);
bool import_parse_time_unit(const char *name, int64_t *ns, GError **error);
bool import_parse_date_order(const char *name, uint8_t *orders, GError **error);
const char *import_format_title(const struct import_format *format);
