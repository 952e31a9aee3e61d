/* SPDX-License-Identifier: MIT */
/* Follows yajl's callbacks to find a log's objects, and picks up again after a damaged one. */
#include "cli/read/import/json-objects.h"

#include "cli/read/import/formats.h"

#include <string.h>
#include <yajl/yajl_parse.h>

#define MAX_NESTING 1000
/* yajl holds a string whole, and scans it again for each piece. A screenshot is a few MiB. */
#define MAX_BULK_MIB 64
/* A message quotes so many bytes, of which a few lie after the fault. */
#define FAULT_CONTEXT 40
#define FAULT_LEAD 8
#define NO_VALUE G_MAXUINT

/* An object under construction. */
struct builder {
	GString *text;   /* keys and values, each with its NUL */
	GArray *offsets; /* into `text`, in pairs: of a key and of its value */
	uint32_t line;
	unsigned int depth; /* of its members; 0 while there is no object */
	bool held_list;     /* the array of objects is one of its members */
};

struct json_reader {
	struct call_log *log;
	const char *list_key;
	json_object_handler *handler;
	void *data;
	yajl_handle parser;
	unsigned int depth;
	unsigned int list_depth; /* of the elements of the open array of objects, or 0 */
	bool in_member_object;
	bool at_outer_list; /* in another array of the outer object, before any object there */
	struct builder outer, element;
	GString *key, *inner_key;
	GArray *members;
	size_t pending; /* bytes that yajl holds of an unfinished token */
	size_t skipped; /* bytes of the piece at hand that went to an earlier parser */
};

static struct builder *current(struct json_reader *reader)
{
	return reader->list_depth ? &reader->element : &reader->outer;
}

static bool fail_here(struct json_reader *reader, const char *what)
{
	struct log_record at = { .line = reader->log->source->line };

	return log_fail(reader->log, &at, "%s", what);
}

static int on_value(struct json_reader *reader, const char *value, size_t length)
{
	struct builder *builder = current(reader);
	bool nested = reader->depth == builder->depth + 1 && reader->in_member_object;
	guint offsets[2] = { builder->text->len, NO_VALUE };
	struct log_record at = { .line = reader->log->source->line };

	reader->pending = 0;
	if (reader->depth == reader->list_depth)
		return log_fault(reader->log, &at, "skip it", "expected a JSON object, {...}");
	if (!builder->depth || (reader->depth != builder->depth && !nested))
		return true;
	if (reader->list_key && (nested || builder == &reader->outer)) {
		if (builder->text->len > SOURCE_MAX_LINE / 2)
			return true;
		if (builder->text->len + length > SOURCE_MAX_LINE / 2)
			value = NULL;
	}
	g_string_append_len(builder->text, reader->key->str, reader->key->len);
	if (nested)
		g_string_append(g_string_append_c(builder->text, '.'), reader->inner_key->str);
	g_string_append_c(builder->text, '\0');
	if (value) {
		offsets[1] = builder->text->len;
		g_string_append_c(g_string_append_len(builder->text, value, length), '\0');
	}
	g_array_append_vals(builder->offsets, offsets, 2);
	return builder->text->len <= SOURCE_MAX_LINE ||
	       fail_here(reader, "the object is larger than the limit of 1 MiB");
}

static int on_null(void *data)
{
	return on_value(data, NULL, 0);
}

static int on_boolean(void *data, int value)
{
	return on_value(data, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *data, const char *text, size_t length)
{
	return on_value(data, text, length);
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
	return on_value(data, length ? (const char *) text : "", length);
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
	struct json_reader *reader = data;
	GString *key = reader->depth == current(reader)->depth ? reader->key : reader->inner_key;

	g_string_append_len(g_string_truncate(key, 0), (const char *) text, length);
	return true;
}

static int descend(struct json_reader *reader)
{
	reader->pending = 0;
	return ++reader->depth <= MAX_NESTING ||
	       fail_here(reader, "the JSON is nested deeper than the limit of 1,000");
}

/* Makes a member, with no value, of an array of objects in the outer object. */
static bool note_outer_list(struct json_reader *reader)
{
	if (!reader->at_outer_list)
		return true;
	reader->at_outer_list = false;
	reader->depth--;

	bool added = on_value(reader, NULL, 0);

	reader->depth++;
	return added;
}

static int on_start_map(void *data)
{
	struct json_reader *reader = data;
	struct builder *builder = current(reader);

	if (!note_outer_list(reader))
		return false;
	if (reader->depth == reader->list_depth) {
		g_string_truncate(builder->text, 0);
		g_array_set_size(builder->offsets, 0);
		builder->line = reader->log->source->line;
		builder->depth = reader->depth + 1;
		builder->held_list = false;
	} else if (reader->depth == builder->depth) {
		reader->in_member_object = true;
	}
	return descend(reader);
}

static int on_end_map(void *data)
{
	struct json_reader *reader = data;
	struct builder *builder = current(reader);
	const guint *offsets = (const guint *) (void *) builder->offsets->data;

	if (reader->depth-- != builder->depth)
		return true;
	builder->depth = 0;
	g_array_set_size(reader->members, builder->offsets->len / 2);

	struct json_member *members = (struct json_member *) (void *) reader->members->data;
	struct json_object object = { builder->line, builder->held_list, members,
				      reader->members->len };

	for (size_t i = 0; i < object.count; i++, offsets += 2) {
		members[i].key = builder->text->str + offsets[0];
		members[i].value = offsets[1] == NO_VALUE ? NULL : builder->text->str + offsets[1];
	}
	return reader->handler(reader->data, &object);
}

static int on_start_array(void *data)
{
	struct json_reader *reader = data;
	bool is_keyed_list = reader->depth == 1 && !reader->list_depth &&
			     g_strcmp0(reader->key->str, reader->list_key) == 0;

	if (reader->depth == 0 || is_keyed_list) {
		reader->outer.held_list = true;
		reader->list_depth = reader->depth + 1;
	} else if (reader->depth == reader->list_depth && !on_value(reader, NULL, 0)) {
		return false;
	} else if (reader->depth == current(reader)->depth) {
		reader->in_member_object = false;
		reader->at_outer_list = reader->list_key && !reader->list_depth;
	}
	return descend(reader);
}

static int on_end_array(void *data)
{
	struct json_reader *reader = data;

	reader->at_outer_list = false;
	if (reader->depth-- == reader->list_depth)
		reader->list_depth = 0;
	return true;
}

/*
 * yajl cannot go on after an error. This makes a new parser, and feeds it the opening brackets of
 * the array of objects that the old one was in.
 */
static void restart(struct json_reader *reader)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null,
		.yajl_boolean = on_boolean,
		.yajl_number = on_number,
		.yajl_string = on_string,
		.yajl_start_map = on_start_map,
		.yajl_map_key = on_key,
		.yajl_end_map = on_end_map,
		.yajl_start_array = on_start_array,
		.yajl_end_array = on_end_array,
	};
	g_autofree char *opening = reader->list_depth > 1
					   ? g_strdup_printf("{\"%s\":[", reader->list_key)
					   : g_strdup(reader->list_depth ? "[" : "");

	g_clear_pointer(&reader->parser, yajl_free);
	reader->parser = yajl_alloc(&callbacks, NULL, reader);
	yajl_config(reader->parser, yajl_allow_comments, 1);
	yajl_config(reader->parser, yajl_allow_multiple_values, 1);
	yajl_config(reader->parser, yajl_dont_validate_strings, 1);
	reader->depth = reader->list_depth = reader->outer.depth = reader->element.depth = 0;
	reader->pending = 0;
	yajl_parse(reader->parser, (const unsigned char *) opening, strlen(opening));
}

/* The text up to where the parser gave up, since a line may be the whole file. */
static char *text_at_fault(const struct json_reader *reader, const char *piece, size_t length)
{
	size_t end =
		MIN(reader->skipped + yajl_get_bytes_consumed(reader->parser) + FAULT_LEAD, length);
	size_t start = end - MIN(end, FAULT_CONTEXT);

	return g_strstrip(g_utf8_make_valid(piece + start, end - start));
}

static bool report_syntax(struct json_reader *reader, const char *piece, size_t length)
{
	const struct builder *builder = current(reader);
	struct source *source = reader->log->source;
	struct log_record at = { .line = builder->depth ? builder->line : source->line };
	unsigned char *message = yajl_get_error(reader->parser, 0, NULL, 0);
	g_autofree char *cause = g_strchomp(g_strdup((char *) message));
	g_autofree char *near = text_at_fault(reader, piece, length);

	yajl_free_error(reader->parser, message);
	if (g_str_has_suffix(cause, "."))
		cause[strlen(cause) - 1] = '\0';
	if (at.line != source->line)
		return log_fault(
			reader->log, &at, "skip it",
			"the object that starts here is not JSON on line %u (%s) near '%s'",
			source->line, cause, near);
	return log_fault(reader->log, &at, "skip the rest of the line",
			 "this is not JSON (%s) near '%s'", cause, near);
}

/* Programs that print an event and a comma at a time leave a comma before the closing bracket. */
static yajl_status parse_past_last_commas(struct json_reader *reader, const char *piece,
					  size_t length)
{
	for (reader->skipped = 0;;) {
		reader->pending += length;

		yajl_status status =
			yajl_parse(reader->parser, (const unsigned char *) piece, length);
		size_t consumed = yajl_get_bytes_consumed(reader->parser);

		if (status != yajl_status_error || !reader->list_depth ||
		    reader->depth != reader->list_depth || consumed == 0 || consumed > length ||
		    piece[consumed - 1] != ']')
			return status;
		/* To a new parser, the bracket closes an empty array. */
		restart(reader);
		reader->skipped += consumed - 1;
		piece += consumed - 1;
		length -= consumed - 1;
	}
}

/* Parses a line, or part of a long one. False if the import must stop. */
static bool parse_piece(struct json_reader *reader, const char *piece, size_t length)
{
	struct source *source = reader->log->source;
	struct log_record at = { .line = source->line };
	size_t limit_mib = reader->list_key ? MAX_BULK_MIB : 1;

	if (reader->pending > limit_mib << 20)
		return log_fail(reader->log, &at, "a value is longer than the limit of %zu MiB",
				limit_mib);

	yajl_status status = parse_past_last_commas(reader, piece, length);

	if (status != yajl_status_error)
		return status == yajl_status_ok;

	const struct builder *builder = current(reader);
	bool broke_earlier = builder->depth && builder->line != source->line && piece[0] == '{';

	if (!report_syntax(reader, piece, length))
		return false;
	restart(reader);
	/* The faulty object was cut short on an earlier line, and this line starts a new one. */
	if (broke_earlier)
		return parse_piece(reader, piece, length);
	while (source->in_line && source_piece(source, &length))
		;
	return true;
}

static bool parse_all(struct json_reader *reader)
{
	const char *piece;
	size_t length;

	restart(reader);
	while ((piece = source_piece(reader->log->source, &length)))
		if (!parse_piece(reader, piece, length))
			return false;
	if (reader->log->source->error)
		return false;

	const struct builder *builder = current(reader);
	struct log_record at = { .line = builder->line };

	return !builder->depth || builder->held_list ||
	       log_fault(reader->log, &at, "skip it", "the file ends inside this object");
}

static void builder_init(struct builder *builder)
{
	builder->text = g_string_new(NULL);
	builder->offsets = g_array_new(FALSE, FALSE, sizeof(guint));
}

static void builder_deinit(struct builder *builder)
{
	g_string_free(builder->text, TRUE);
	g_array_unref(builder->offsets);
}

bool json_objects_read(struct call_log *log, const char *list_key, json_object_handler *handler,
		       void *data)
{
	g_autoptr(GString) key = g_string_new(NULL), inner_key = g_string_new(NULL);
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct json_member));
	struct json_reader reader = { .log = log,
				      .list_key = list_key,
				      .handler = handler,
				      .data = data,
				      .key = key,
				      .inner_key = inner_key,
				      .members = members };

	builder_init(&reader.outer);
	builder_init(&reader.element);

	bool done = parse_all(&reader);

	yajl_free(reader.parser);
	builder_deinit(&reader.outer);
	builder_deinit(&reader.element);
	return done;
}

bool json_objects_recognise(const char *text)
{
	return looks_like(text, "\\A(?:\\s++|```.*+|//.*+|/\\*(?s:.*?)\\*/){0,200}+"
				"(?:\\{\\s*[\"}]|\\[\\s*(?:[{\\]]|\\z))");
}
