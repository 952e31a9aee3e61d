/* SPDX-License-Identifier: MIT */
/* Turns bytes into lines: encodings, line ends and the limit on a line's length. */
#include "cli/read/import/source.h"

#include "cli/util/error.h"
#include "cli/util/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define RAW_SIZE (1 << 16)
#define MAX_FENCE 32 /* "```" and the name of a language */
/* A whole line, one more block even if it doubles in UTF-8, and a NUL. */
#define TEXT_SIZE (SOURCE_MAX_LINE + 2 * RAW_SIZE + 2)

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
	source->raw = g_malloc(RAW_SIZE);
	source->text = g_malloc(TEXT_SIZE);
	if (source->start < 0)
		source->copy = temporary_file(&source->error);
}

void source_deinit(struct source *source)
{
	g_clear_pointer(&source->converter, g_iconv_close);
	g_clear_pointer(&source->copy, fclose);
	g_clear_error(&source->error);
	g_free(source->raw);
	g_free(source->text);
}

static bool read_block(struct source *source)
{
	char *block = source->raw + source->raw_length;
	size_t wanted = RAW_SIZE - source->raw_length;
	size_t got = fread(block, 1, wanted, source->file);

	if (ferror(source->file))
		return fail_errno(&source->error, "cannot read %s", source->name);
	if (source->copy && source->copy != source->file &&
	    fwrite(block, 1, got, source->copy) != got)
		return fail_errno(&source->error, "cannot keep a copy of %s in %s (set TMPDIR)",
				  source->name, g_get_tmp_dir());
	source->raw_length += got;
	source->at_eof = got < wanted;
	return true;
}

static bool starts_with(const struct source *source, const char *bytes, size_t length)
{
	return source->raw_length >= length && memcmp(source->raw, bytes, length) == 0;
}

static bool refuse_binary(struct source *source)
{
	static const struct {
		const char *magic, *advice;
	} kinds[] = {
		{ "\x1f\x8b", "is compressed; pipe it through zcat and import '-'" },
		{ "\x28\xb5\x2f\xfd", "is compressed; pipe it through zstdcat and import '-'" },
		{ "\xfd\x37zXZ", "is compressed; pipe it through xzcat and import '-'" },
		{ "PK\x03\x04", "is a spreadsheet or zip archive; save it as CSV" },
		{ "\x17\x08\x44tracing", "is binary; import the output of 'trace-cmd report'" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (starts_with(source, kinds[i].magic, strlen(kinds[i].magic)))
			return fail(&source->error, "%s %s", source->name, kinds[i].advice);
	return true;
}

static void consume_raw(struct source *source, size_t length)
{
	source->raw_length -= length;
	memmove(source->raw, source->raw + length, source->raw_length);
}

static bool choose_encoding(struct source *source)
{
	const char *raw = source->raw;
	const char *encoding = NULL;

	source->begun = true;
	if (starts_with(source, "\xef\xbb\xbf", 3))
		consume_raw(source, 3);
	else if (starts_with(source, "\xff\xfe\0\0", 4) || starts_with(source, "\0\0\xfe\xff", 4))
		encoding = "UTF-32";
	else if (starts_with(source, "\xff\xfe", 2) || starts_with(source, "\xfe\xff", 2))
		encoding = "UTF-16";
	else if (source->raw_length >= 4 && raw[0] && !raw[1] && raw[2] && !raw[3])
		encoding = "UTF-16LE";
	else if (source->raw_length >= 4 && !raw[0] && raw[1] && !raw[2] && raw[3])
		encoding = "UTF-16BE";
	if (!encoding)
		return refuse_binary(source);

	GIConv converter = g_iconv_open("UTF-8", encoding);

	if ((intptr_t) converter == -1)
		return fail_errno(&source->error, "cannot read %s as %s", source->name, encoding);
	source->converter = converter;
	return true;
}

/* Moves what is raw to the end of the text, and says how long it is there. */
static bool decode_block(struct source *source, size_t *length)
{
	char *in = source->raw, *out = source->text + source->length;
	gsize in_left = source->raw_length, out_left = 2 * RAW_SIZE;

	if (!source->converter) {
		memcpy(out, in, in_left);
		*length = in_left;
		source->raw_length = 0;
		return true;
	}
	if (g_iconv(source->converter, &in, &in_left, &out, &out_left) == (gsize) -1 &&
	    (errno != EINVAL || source->at_eof))
		return fail(&source->error,
			    "%s starts as UTF-16 or UTF-32 but is damaged; save it as UTF-8",
			    source->name);
	*length = 2 * RAW_SIZE - out_left;
	consume_raw(source, source->raw_length - in_left);
	return true;
}

/* CR and CRLF become LF. NUL, with which fixed-width exports pad their text, becomes a space. */
static size_t tidy_block(struct source *source, char *block, size_t length)
{
	size_t kept = 0;

	if (!source->after_cr && !memchr(block, '\r', length) && !memchr(block, '\0', length))
		return length;
	for (size_t i = 0; i < length; i++) {
		char c = block[i];

		if (c != '\n' || !source->after_cr)
			block[kept++] = c == '\r' ? '\n' : c == '\0' ? ' ' : c;
		source->after_cr = c == '\r';
	}
	return kept;
}

static void fill(struct source *source)
{
	size_t length;

	source->length -= source->at;
	memmove(source->text, source->text + source->at, source->length);
	source->at = 0;
	while (!source->error && !source->at_eof && source->length <= SOURCE_MAX_LINE &&
	       read_block(source) && (source->begun || choose_encoding(source)) &&
	       decode_block(source, &length))
		source->length += tidy_block(source, source->text + source->length, length);
	source->text[source->length] = '\0';
}

const char *source_peek(struct source *source)
{
	fill(source);
	return source->text;
}

/* Up to and including the next "\n", or all that the buffer can hold. */
static char *take(struct source *source, size_t *length)
{
	char *end = memchr(source->text + source->at, '\n', source->length - source->at);

	if (!end) {
		fill(source);
		end = memchr(source->text, '\n', source->length);
	}
	if (source->error || source->at == source->length)
		return NULL;

	char *piece = source->text + source->at;

	*length = end ? (size_t) (end + 1 - piece) : source->length;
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
		while (!source->at_eof && !source->error) {
			source->raw_length = 0;
			read_block(source);
		}
		source->file = source->copy;
		source->start = 0;
	}
	if (source->error)
		return false;
	if (fseeko(source->file, source->start, SEEK_SET) != 0)
		return fail_errno(&source->error, "cannot read %s again", source->name);
	g_clear_pointer(&source->converter, g_iconv_close);
	source->raw_length = source->at = source->length = source->line = 0;
	source->begun = source->at_eof = source->after_cr = source->in_line = false;
	return true;
}

void source_promise_no_rewind(struct source *source)
{
	if (source->copy != source->file)
		g_clear_pointer(&source->copy, fclose);
}
