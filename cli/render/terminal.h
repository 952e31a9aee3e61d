/* SPDX-License-Identifier: MIT */
/* What text for people may use where it is going: colour, and characters beyond ASCII. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_ACCENT,
	STYLE_GOOD,
	STYLE_CAUTION,
	STYLE_BAD,
};

struct terminal {
	FILE *out;
	bool interactive, colour, unicode;
};

struct terminal terminal_for(FILE *out);

/* Appends TEXT, made printable, in a style. */
void styled_append(const struct terminal *terminal, GString *line, enum style style,
		   const char *text);
void styled_printf(const struct terminal *terminal, GString *line, enum style style,
		   const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Writes LINE without its trailing spaces, ends it, and empties it. */
void terminal_put_line(const struct terminal *terminal, GString *line);
/* One whole line in one style. */
void terminal_say(const struct terminal *terminal, enum style style, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* How many columns the result of styled_append() takes. */
size_t styled_width(const char *text);
