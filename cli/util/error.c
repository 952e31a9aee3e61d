/* SPDX-License-Identifier: MIT */
/* Error values and messages on standard error. */
#include "cli/util/error.h"

#include "cli/util/text.h"

#include <errno.h>
#include <stdio.h>

GQuark threadline_error_quark(void)
{
	return g_quark_from_static_string("threadline-error");
}

void set_errno_error(GError **error, const char *format, ...)
{
	const char *reason = g_strerror(errno);
	va_list args;

	va_start(args, format);
	g_autofree char *what = g_strdup_vprintf(format, args);
	va_end(args);
	g_set_error(error, THREADLINE_ERROR, STATUS_FAILED, "%s: %s", what, reason);
}

G_GNUC_PRINTF(2, 0) static void print_message(const char *kind, const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GString) out = g_string_new("threadline: ");

	g_string_append(out, kind);
	for (char **line = lines; *line; line++) {
		text_append_printable(out, *line);
		g_string_append_c(out, '\n');
	}
	fputs(out->str, stderr);
}

void notice(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("", format, args);
	va_end(args);
}

void warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("warning: ", format, args);
	va_end(args);
}
