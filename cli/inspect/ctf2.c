/* SPDX-License-Identifier: MIT */
/* Writes a block for each trace, stream and event class among the metadata's fragments. */
#include "cli/inspect/ctf2.h"

#include "cli/read/ctf/layout.h"

#include <string.h>
#include <yajl/yajl_tree.h>

/* Far deeper than LTTng nests. yajl frees its tree by recursion. */
#define MAX_NESTING 64

static yajl_val member(yajl_val object, const char *key, yajl_type type)
{
	return yajl_tree_get(object, (const char *[]){ key, NULL }, type);
}

static const char *text_of(yajl_val object, const char *key)
{
	yajl_val value = member(object, key, yajl_t_string);

	return value ? value->u.string : "";
}

static long long number_of(yajl_val object, const char *key, long long fallback)
{
	yajl_val value = member(object, key, yajl_t_number);

	return YAJL_IS_INTEGER(value) ? YAJL_GET_INTEGER(value) : fallback;
}

/* NULL past the structure's last. */
static yajl_val field_at(yajl_val structure, size_t index)
{
	yajl_val fields = member(structure, "member-classes", yajl_t_array);

	return fields && index < fields->u.array.len ? fields->u.array.values[index] : NULL;
}

static yajl_val class_of(yajl_val field)
{
	return member(field, "field-class", yajl_t_object);
}

static void append_integer(GString *out, yajl_val class)
{
	g_string_append_printf(out, "integer { size = %lld; align = %lld; }",
			       number_of(class, "length", 0), number_of(class, "alignment", 1));
}

static void append_fields(GString *out, yajl_val structure, const char *prefix)
{
	yajl_val field;

	for (size_t i = 0; (field = field_at(structure, i)); i++) {
		yajl_val class = class_of(field);
		const char *type = text_of(class, "type"), *name = text_of(field, "name");

		if (g_str_has_prefix(type, "fixed-length-")) {
			append_integer(out, class);
			g_string_append_printf(out, " %s%s;\n", prefix, name);
		} else if (g_str_has_prefix(type, "static-length-")) {
			g_string_append_printf(out, "uint8_t %s%s[%lld];\n", prefix, name,
					       number_of(class, "length", 0));
		} else if (g_str_has_prefix(type, "dynamic-length-")) {
			g_string_append_printf(out, "uint8_t %s%s[length];\n", prefix, name);
		} else {
			g_string_append(out, "other;\n");
			append_fields(out, class, prefix);
		}
	}
}

static void append_scope(GString *out, const char *name, yajl_val fragment, const char *key)
{
	/* As in TSDL, the fields of events have an underscore that is not part of their names. */
	g_string_append_printf(out, "%s := struct {\n", name);
	append_fields(out, member(fragment, key, yajl_t_object),
		      g_str_has_prefix(name, "packet.") ? "" : "_");
	g_string_append(out, "};\n");
}

static void append_trace(GString *out, yajl_val fragment)
{
	yajl_val header = member(fragment, "packet-header-field-class", yajl_t_object);
	const char *order = text_of(class_of(field_at(header, 0)), "byte-order");

	g_string_append_printf(out, "\ntrace {\n\tbyte_order = %s;\n",
			       strcmp(order, "big-endian") == 0 ? "be" : "le");
	append_scope(out, "packet.header", fragment, "packet-header-field-class");
}

static void append_stream(GString *out, yajl_val fragment)
{
	yajl_val header = member(fragment, "event-record-header-field-class", yajl_t_object);

	g_string_append_printf(out, "\nstream {\n\tid = %lld;\n", number_of(fragment, "id", 0));
	if (strcmp(text_of(class_of(field_at(header, 1)), "type"), "variant") == 0) {
		g_string_append(out, "event.header := struct { enum : ");
		append_integer(out, class_of(field_at(header, 0)));
		g_string_append(out, " };\n");
	}
	append_scope(out, "packet.context", fragment, "packet-context-field-class");
	append_scope(out, "event.context", fragment, "event-record-common-context-field-class");
}

static void append_event(GString *out, yajl_val fragment)
{
	g_string_append_printf(out, "\nevent {\n\tid = %lld;\n\tstream_id = %lld;\n",
			       number_of(fragment, "id", 0),
			       number_of(fragment, "data-stream-class-id", 0));
	append_scope(out, "context", fragment, "specific-context-field-class");
	append_scope(out, "fields", fragment, "payload-field-class");
}

char *ctf2_phrases(const char *metadata)
{
	g_auto(GStrv) fragments = g_strsplit(metadata, CTF2_SEPARATOR, 0);
	GString *out = g_string_new(NULL);

	for (char **each = fragments; *each; each++) {
		size_t depth = layout_json_depth(*each);
		yajl_val fragment =
			depth > 0 && depth <= MAX_NESTING ? yajl_tree_parse(*each, NULL, 0) : NULL;
		const char *type = text_of(fragment, "type");

		if (strcmp(type, "trace-class") == 0)
			append_trace(out, fragment);
		else if (strcmp(type, "data-stream-class") == 0)
			append_stream(out, fragment);
		else if (strcmp(type, "event-record-class") == 0)
			append_event(out, fragment);
		yajl_tree_free(fragment);
	}
	return g_string_free(out, FALSE);
}
