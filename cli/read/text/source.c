/* SPDX-License-Identifier: MIT */
/* Cuts a log into lines of bounded length, and can read it again even from a pipe. */
#include "cli/read/text/source.h"

#include "cli/read/text/gunzip.h"
#include "cli/util/error.h"
#include "cli/util/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_SIZE (1 << 16)
#define MAX_FENCE 32 /* "```" and the name of a language */

FILE *temporary_file(GError **error)
{
	int fd = scratch_file_open(error);

	if (fd < 0)
		return NULL;

	FILE *file = fdopen(fd, "w+");

	if (!file) {
		set_errno_error(error, "cannot open a temporary file");
		close(fd);
	}
	return file;
}

void source_init(struct source *source, FILE *file, const char *name)
{
	*source = (struct source){ .name = name, .file = file, .start = ftello(file) };
	source->block = g_malloc(BLOCK_SIZE);
	source->text = g_string_new(NULL);
	decoder_init(&source->decoder, name);
	if (source->start < 0)
		source->copy = temporary_file(&source->error);
}

void source_deinit(struct source *source)
{
	decoder_deinit(&source->decoder);
	g_clear_pointer(&source->copy, fclose);
	g_clear_error(&source->error);
	g_clear_pointer(&source->gunzip, gunzip_destroy);
	g_free(source->packed);
	g_free(source->block);
	g_string_free(source->text, TRUE);
}

/* Reads up to BLOCK_SIZE of the file's next bytes. */
static bool read_file(struct source *source, char *bytes, size_t *length)
{
	*length = fread(bytes, 1, BLOCK_SIZE, source->file);
	if (ferror(source->file))
		return fail_errno(&source->error, "cannot read %s", source->name);
	if (source->copy && source->copy != source->file &&
	    fwrite(bytes, 1, *length, source->copy) != *length)
		return fail_errno(&source->error, "cannot keep a copy of %s in %s (set TMPDIR)",
				  source->name, g_get_tmp_dir());
	source->file_ended = *length < BLOCK_SIZE;
	return true;
}

static bool unpack_block(struct source *source, size_t *length)
{
	for (*length = 0; *length < BLOCK_SIZE;) {
		size_t packed_length;

		if (gunzip_is_hungry(source->gunzip)) {
			if (source->file_ended)
				return gunzip_finish(source->gunzip, &source->error);
			if (!read_file(source, source->packed, &packed_length))
				return false;
			gunzip_give(source->gunzip, source->packed, packed_length);
		}
		if (!gunzip_take(source->gunzip, source->block, BLOCK_SIZE, length, &source->error))
			return false;
	}
	return true;
}

/* Puts the log's next bytes in source->block. */
static bool read_block(struct source *source, size_t *length)
{
	if (!source->gunzip && !read_file(source, source->block, length))
		return false;
	if (!source->gunzip && !source->begun && gunzip_recognises(source->block, *length)) {
		g_free(source->packed);
		source->packed = source->block;
		source->block = g_malloc(BLOCK_SIZE);
		source->gunzip = gunzip_create(source->name);
		gunzip_give(source->gunzip, source->packed, *length);
	}
	source->begun = true;
	if (source->gunzip && !unpack_block(source, length))
		return false;
	source->at_eof = *length < BLOCK_SIZE;
	return true;
}

/* Drops the text that was handed out, and reads on until the longest line would fit. */
static void fill(struct source *source)
{
	GString *text = g_string_erase(source->text, 0, source->at);
	size_t length;

	source->at = 0;
	while (!source->error && !source->at_eof && text->len <= SOURCE_MAX_LINE &&
	       read_block(source, &length))
		decoder_feed(&source->decoder, source->block, length, source->at_eof, text,
			     &source->error);
	/* Fixed-width exports pad their text with NULs. */
	for (char *nul = text->str; (nul = strchr(nul, '\0')) < text->str + text->len;)
		*nul = ' ';
}

const char *source_peek(struct source *source)
{
	fill(source);
	return source->text->str;
}

/* Up to and including the next "\n", or all that the buffer holds if there is none. */
static char *take(struct source *source, size_t *length)
{
	GString *text = source->text;
	char *end = memchr(text->str + source->at, '\n', text->len - source->at);

	if (!end) {
		fill(source);
		end = memchr(text->str, '\n', text->len);
	}
	if (source->error || source->at == text->len)
		return NULL;

	char *piece = text->str + source->at;

	*length = end ? (size_t) (end + 1 - piece) : text->len;
	source->at += *length;
	source->line += !source->in_line;
	source->in_line = !end;
	return piece;
}

const char *source_piece(struct source *source, size_t *length)
{
	char *piece;

	/* Text copied from a web page or a chat brings its Markdown code fence along. */
	do
		piece = take(source, length);
	while (piece && piece[0] == '`' && *length < MAX_FENCE && strncmp(piece, "```", 3) == 0);
	return piece;
}

/* A log saved from a terminal has its colour codes: ESC [ ... m, and ESC [ K. */
static size_t remove_colours(char *line, size_t length)
{
	size_t kept = 0;

	for (size_t i = 0; i < length; i++) {
		size_t end = line[i] == '\033' && line[i + 1] == '['
				     ? i + 2 + strspn(line + i + 2, "0123456789;")
				     : length;

		if (line[end] == 'm' || line[end] == 'K')
			i = end;
		else
			line[kept++] = line[i];
	}
	line[kept] = '\0';
	return kept;
}

char *source_line(struct source *source, size_t *length)
{
	char *line = (char *) source_piece(source, length);

	if (!line)
		return NULL;
	*length -= !source->in_line;
	if (*length > SOURCE_MAX_LINE) {
		g_set_error(
			&source->error, THREADLINE_ERROR, STATUS_FAILED,
			"%s:%u: the line is longer than the limit of 1 MiB; is this a text log?",
			source->name, source->line);
		return NULL;
	}
	line[*length] = '\0';
	if (memchr(line, '\033', *length))
		*length = remove_colours(line, *length);
	return line;
}

bool source_rewind(struct source *source)
{
	if (source->copy && source->copy != source->file) {
		for (size_t length; !source->file_ended && !source->error;)
			read_file(source, source->block, &length);
		source->file = source->copy;
		source->start = 0;
	}
	if (source->error)
		return false;
	if (fseeko(source->file, source->start, SEEK_SET) != 0)
		return fail_errno(&source->error, "cannot read %s again", source->name);
	decoder_deinit(&source->decoder);
	decoder_init(&source->decoder, source->name);
	g_string_truncate(source->text, 0);
	source->at = source->line = 0;
	source->begun = source->file_ended = source->at_eof = source->in_line = false;
	g_clear_pointer(&source->gunzip, gunzip_destroy);
	return true;
}

void source_promise_no_rewind(struct source *source)
{
	if (source->copy != source->file)
		g_clear_pointer(&source->copy, fclose);
}
