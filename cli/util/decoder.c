/* SPDX-License-Identifier: MIT */
/* Turns bytes into text with iconv. */
#include "cli/util/decoder.h"

#include "cli/util/error.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

/*
 * iconv must be told the encoding, which a file's first four bytes give: a byte-order mark, or the
 * zero bytes that ASCII characters have in UTF-16. NULL stands for UTF-8.
 */
static const char *encoding_of(const char *bytes, size_t length)
{
	static const struct {
		const char *start, *name;
	} encodings[] = {
		{ "\\xff\\xfe\\0\\0|\\0\\0\\xfe\\xff", "UTF-32" },
		{ "\\xff\\xfe|\\xfe\\xff", "UTF-16" },
		{ "([^\\0]\\0){2}", "UTF-16LE" },
		{ "(\\0[^\\0]){2}", "UTF-16BE" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
		g_autoptr(GRegex) start =
			g_regex_new(encodings[i].start, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);

		if (g_regex_match_full(start, bytes, length, 0, 0, NULL, NULL))
			return encodings[i].name;
	}
	return NULL;
}

void decoder_init(struct decoder *decoder, const char *name)
{
	*decoder = (struct decoder){ .name = name, .pending = g_string_new(NULL) };
}

void decoder_deinit(struct decoder *decoder)
{
	g_clear_pointer(&decoder->converter, g_iconv_close);
	g_string_free(decoder->pending, TRUE);
}

static bool open_converter(struct decoder *decoder, const char *encoding, GError **error)
{
	GIConv converter = encoding ? g_iconv_open("UTF-8", encoding) : NULL;

	if ((intptr_t) converter == -1)
		return fail_errno(error, "cannot read %s as %s", decoder->name, encoding);
	decoder->converter = converter;
	return true;
}

static bool convert_pending(struct decoder *decoder, bool last, GString *out, GError **error)
{
	GString *pending = decoder->pending;
	/* Two bytes of UTF-16 take at most three in UTF-8. */
	gsize in_left = pending->len, out_left = 2 * in_left, start = out->len;
	char *in = pending->str, *next = g_string_set_size(out, start + out_left)->str + start;
	bool valid = g_iconv(decoder->converter, &in, &in_left, &next, &out_left) != (gsize) -1 ||
		     (errno == EINVAL && !last);

	g_string_truncate(out, next - out->str);
	g_string_erase(pending, 0, in - pending->str);
	return valid ||
	       fail(error, "%s starts as UTF-16 or UTF-32 but is damaged; save it as UTF-8",
		    decoder->name);
}

/* CR and CRLF become LF in TEXT from START on. The two halves of a CRLF may come in two feeds. */
static void unify_line_ends(struct decoder *decoder, GString *text, size_t start)
{
	size_t kept = start;

	if (!decoder->after_cr && !memchr(text->str + start, '\r', text->len - start))
		return;
	for (size_t i = start; i < text->len; i++) {
		char c = text->str[i];

		if (c != '\n' || !decoder->after_cr)
			text->str[kept++] = c == '\r' ? '\n' : c;
		decoder->after_cr = c == '\r';
	}
	g_string_truncate(text, kept);
}

bool decoder_feed(struct decoder *decoder, const char *bytes, size_t length, bool last,
		  GString *out, GError **error)
{
	size_t start = out->len;

	if (!decoder->begun && !open_converter(decoder, encoding_of(bytes, length), error))
		return false;
	g_string_append_len(decoder->converter ? decoder->pending : out, bytes, length);
	if (decoder->converter && !convert_pending(decoder, last, out, error))
		return false;
	if (!decoder->begun && g_str_has_prefix(out->str + start, UTF8_MARK))
		g_string_erase(out, start, strlen(UTF8_MARK));
	decoder->begun = true;
	unify_line_ends(decoder, out, start);
	return true;
}

GString *decode_text(const char *name, const char *bytes, size_t length, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct decoder decoder;

	decoder_init(&decoder, name);

	bool decoded = decoder_feed(&decoder, bytes, length, true, text, error);

	decoder_deinit(&decoder);
	return decoded ? g_steal_pointer(&text) : NULL;
}
