/* SPDX-License-Identifier: MIT */
/* Styled lines of text. */
#include "cli/render/terminal.h"

#include "cli/util/text.h"

#include <string.h>
#include <unistd.h>

#define ESCAPE '\033'

static const char *const sequences[] = {
	[STYLE_PLAIN] = "\033[0m",   [STYLE_STRONG] = "\033[1m", [STYLE_FAINT] = "\033[2m",
	[STYLE_ACCENT] = "\033[36m", [STYLE_GOOD] = "\033[32m",  [STYLE_CAUTION] = "\033[33m",
	[STYLE_BAD] = "\033[31m",
};

struct terminal terminal_for(FILE *out)
{
	const char *no_colour = g_getenv("NO_COLOR");
	bool interactive = isatty(fileno(out));

	return (struct terminal){
		.out = out,
		.interactive = interactive,
		.colour = interactive && !(no_colour && *no_colour) &&
			  g_strcmp0(g_getenv("TERM"), "dumb") != 0,
		.unicode = g_get_charset(NULL),
	};
}

void styled_append(const struct terminal *terminal, GString *line, enum style style,
		   const char *text)
{
	bool styled = terminal->colour && style != STYLE_PLAIN && *text;

	if (styled)
		g_string_append(line, sequences[style]);
	text_append_printable(line, text);
	if (styled)
		g_string_append(line, sequences[STYLE_PLAIN]);
}

void styled_printf(const struct terminal *terminal, GString *line, enum style style,
		   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	styled_append(terminal, line, style, text);
}

void terminal_put_line(const struct terminal *terminal, GString *line)
{
	size_t length = line->len;

	while (length > 0 && line->str[length - 1] == ' ')
		length--;
	fwrite_unlocked(line->str, 1, length, terminal->out);
	putc_unlocked('\n', terminal->out);
	g_string_truncate(line, 0);
}

void terminal_say(const struct terminal *terminal, enum style style, const char *format, ...)
{
	g_autoptr(GString) line = g_string_new(NULL);
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	styled_append(terminal, line, style, text);
	terminal_put_line(terminal, line);
}

size_t styled_width(const char *text)
{
	size_t width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (c == ESCAPE)
			text = strchr(text, 'm');
		else if (!g_unichar_iszerowidth(c))
			width += g_unichar_iswide(c) ? 2 : 1;
	}
	return width;
}
