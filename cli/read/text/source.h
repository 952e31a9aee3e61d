/* SPDX-License-Identifier: MIT */
/* A file or pipe as UTF-8 lines that end in "\n", however it was saved, and even if with gzip. */
#pragma once

#include "cli/util/decoder.h"

#include <stdint.h>
#include <stdio.h>

/* A thousand times the longest C++ names in ordinary use. */
#define SOURCE_MAX_LINE (1 << 20)

struct source {
	const char *name;
	uint32_t line; /* the number of the line last handed out, from 1 */
	GError *error; /* why the text ended early; the caller may take it */

	FILE *file;
	off_t start;           /* where the log begins in the file */
	FILE *copy;            /* of a pipe, for source_rewind() */
	char *block;           /* the latest bytes, unpacked */
	struct gunzip *gunzip; /* NULL unless the file is compressed */
	char *packed;          /* the bytes that it works on */
	struct decoder decoder;
	GString *text;
	size_t at;              /* how much of `text` was handed out */
	bool begun, file_ended; /* of the reading of `file` */
	bool at_eof;            /* `text` has all that there is */
	bool in_line;           /* the latest piece stopped short of its line's end */
};

void source_init(struct source *source, FILE *file, const char *name);
void source_deinit(struct source *source);

/* The unread text: SOURCE_MAX_LINE bytes or more, if there are that many. It ends in a NUL. */
const char *source_peek(struct source *source);
/* The next line, without end or colours, for the caller to change. NULL at the end or on error. */
char *source_line(struct source *source, size_t *length);
/* The next line with its "\n" and no NUL. A line over the limit comes in several pieces. */
const char *source_piece(struct source *source, size_t *length);

/* Starts again from the first line. */
bool source_rewind(struct source *source);
/* Stops copying a pipe to a temporary file, which only source_rewind() needs. */
void source_promise_no_rewind(struct source *source);

/* scratch_file_open() as a stream. */
FILE *temporary_file(GError **error);
