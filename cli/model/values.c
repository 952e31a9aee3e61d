/* SPDX-License-Identifier: MIT */
/* Each value is a byte for its kind, and then its name, text and label with their zeros. */
#include "cli/model/values.h"

#include "cli/util/text.h"

#include <string.h>

void values_append(GString *bytes, const struct value *value)
{
	const char *const strings[] = { value->name, value->text, value->label };

	g_string_append_c(bytes, (char) value->kind);
	for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
		g_string_append_c(g_string_append(bytes, strings[i] ? strings[i] : ""), '\0');
}

bool values_next(GBytes *values, size_t *position, struct value *value)
{
	size_t size = 0;
	const char *bytes = values ? g_bytes_get_data(values, &size) : NULL;

	if (*position >= size)
		return false;
	value->kind = (enum value_kind) bytes[*position];
	value->name = &bytes[*position + 1];
	value->text = strchr(value->name, '\0') + 1;
	value->label = strchr(value->text, '\0') + 1;
	*position = strchr(value->label, '\0') + 1 - bytes;
	return true;
}

/* As in C, so that no string can pass for two, or for an escape. */
static void append_quoted(GString *out, const char *text)
{
	static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
	g_autoptr(GString) escaped = g_string_new(NULL);

	for (; *text; text++) {
		const char *found = strchr(special, *text);

		if (found)
			g_string_append_c(escaped, '\\');
		g_string_append_c(escaped, found ? letters[found - special] : *text);
	}
	g_string_append_c(out, '"');
	text_append_printable(out, escaped->str);
	g_string_append_c(out, '"');
}

void value_describe(GString *out, const struct value *value)
{
	switch (value->kind) {
	case VALUE_UNKNOWN:
		g_string_append_c(out, '?');
		break;
	case VALUE_NULL_STRING:
		g_string_append(out, "NULL");
		break;
	case VALUE_STRING:
	case VALUE_CUT_STRING:
		append_quoted(out, value->text);
		g_string_append(out, value->kind == VALUE_CUT_STRING ? "..." : "");
		break;
	default:
		text_append_printable(out, *value->label ? value->label : value->text);
		g_string_append(out, value->kind == VALUE_WILD_STRING ? " (unreadable)" : "");
	}
}

char *values_describe(GBytes *values)
{
	GString *out = g_string_new("(");
	struct value value;
	bool more;

	for (size_t at = 0;
	     (more = values_next(values, &at, &value)) && !value_is_result(&value);) {
		g_string_append(out, out->len > 1 ? ", " : "");
		text_append_printable(out, value.name);
		value_describe(g_string_append(out, " = "), &value);
	}
	g_string_append_c(out, ')');
	if (more)
		value_describe(g_string_append(out, " = "), &value);
	return g_string_free(out, FALSE);
}
