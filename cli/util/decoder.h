/* SPDX-License-Identifier: MIT */
/*
 * Turns the bytes of a user's file into text: UTF-8 with no byte-order mark, in lines that end in
 * "\n". Every reader of such files goes through here. Stray bytes in a UTF-8 file are kept, since
 * replacing them could make two names equal; text_printable() and json_quote() deal with them.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct decoder {
	const char *name; /* of the file, for messages */
	GIConv converter; /* NULL for UTF-8 */
	GString *pending; /* bytes that were fed but not converted: the start of a character */
	bool begun, after_cr;
};

void decoder_init(struct decoder *decoder, const char *name);
void decoder_deinit(struct decoder *decoder);
/*
 * Appends the text of a file's next bytes to OUT. LAST says that the file ends with them. The first
 * call must bring four bytes or more, unless it is the last.
 */
bool decoder_feed(struct decoder *decoder, const char *bytes, size_t length, bool last,
		  GString *out, GError **error);

/* The text of a whole file, or NULL. */
GString *decode_text(const char *name, const char *bytes, size_t length, GError **error);
