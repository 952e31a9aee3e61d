/* SPDX-License-Identifier: MIT */
/* A file or pipe as UTF-8 lines that end in "\n", however it was saved. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A thousand times the longest C++ names in ordinary use. */
#define SOURCE_MAX_LINE (1 << 20)

struct source {
	const char *name;
	uint32_t line; /* that the latest text came from; the first is 1 */
	GError *error; /* why the text ended early; the caller may take it */

	FILE *file;
	off_t start;
	FILE *copy; /* of a pipe, for source_rewind() */
	GIConv converter;
	char *raw, *text;
	size_t raw_length, at, length;
	bool begun, at_eof, after_cr, in_line;
};

void source_init(struct source *source, FILE *file, const char *name);
void source_deinit(struct source *source);

/* The unread text: SOURCE_MAX_LINE bytes or more, if there are that many. It ends in a NUL. */
const char *source_peek(struct source *source);
/* The next line, without end or colours, for the caller to change. NULL at the end or on error. */
char *source_line(struct source *source, size_t *length);
/* The same with the "\n" and no NUL, but a line of any length comes in several pieces. */
const char *source_piece(struct source *source, size_t *length);

bool source_rewind(struct source *source);
/* Saves keeping a copy of a pipe. */
void source_promise_no_rewind(struct source *source);

/* scratch_file_open() as a stream. */
FILE *temporary_file(GError **error);
