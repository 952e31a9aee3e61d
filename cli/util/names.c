/* SPDX-License-Identifier: MIT */
/* Takes demangled C++ names apart as text, since an imported trace has no mangled ones. */
#include "cli/util/names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)"
#define OPERATOR "operator"

/* The length of "operator<<", "operator()" or "operator unsigned int" at TEXT, else 0. */
static size_t operator_length(const char *name, const char *text)
{
	if (!g_str_has_prefix(text, OPERATOR) ||
	    (text > name && (g_ascii_isalnum(text[-1]) || text[-1] == '_')))
		return 0;

	const char *rest = text + strlen(OPERATOR);

	if (g_str_has_prefix(rest, "()") || g_str_has_prefix(rest, "[]"))
		rest += 2;
	else if (*rest == ' ')
		rest += strcspn(rest, "(<");
	else
		rest += strspn(rest, "<>=!+-*/%^&|~,");
	return rest - text + (g_str_has_prefix(rest, " <") ? 1 : 0);
}

/* Just past the bracket that closes the one at TEXT, or NULL. */
static const char *skip_brackets(const char *name, const char *text)
{
	int depth = 0;

	while (*text) {
		size_t length = operator_length(name, text);

		if (length == 0 && strchr("<([{", *text))
			depth++;
		else if (length == 0 && strchr(">)]}", *text) && --depth == 0)
			return text + 1;
		text += MAX(length, 1);
	}
	return NULL;
}

/* ARGUMENTS replaces each list of template arguments; with NULL they stay. */
static char *shorten(const char *name, const char *arguments)
{
	g_autoptr(GString) out = g_string_new(NULL);
	const char *text = name;

	if (!strchr(name, '('))
		return g_strdup(name);
	while (text && *text) {
		size_t length = g_str_has_prefix(text, ANONYMOUS) ? strlen(ANONYMOUS)
								  : operator_length(name, text);

		if (length > 0) {
			g_string_append_len(out, text, length);
			text += length;
		} else if (*text == '{') {
			const char *end = skip_brackets(name, text);

			g_string_append(out, g_str_has_prefix(text, "{lambda") ? "{lambda}" : "{}");
			text = end;
		} else if (*text == '<') {
			const char *end = skip_brackets(name, text);

			if (arguments)
				g_string_append(out, arguments);
			else if (end)
				g_string_append_len(out, text, end - text);
			text = end;
		} else if (strchr("([", *text)) {
			bool parameters = *text == '(';

			text = skip_brackets(name, text);
			/* Skip the qualifiers, up to a name that is local to this function. */
			if (text && parameters && out->len > 0)
				text = strstr(text, "::") ? strstr(text, "::") : "";
		} else if (*text == ' ') {
			/* What came before was the return type. */
			g_string_truncate(out, 0);
			text++;
		} else {
			g_string_append_c(out, *text++);
		}
	}
	return text && out->len > 0 ? g_strdup(g_strchomp(out->str)) : g_strdup(name);
}

char *bare_function_name(const char *name)
{
	return shorten(name, "");
}

char *qualified_function_name(const char *name)
{
	return shorten(name, NULL);
}

char *template_function_name(const char *name)
{
	return shorten(name, "<>");
}
