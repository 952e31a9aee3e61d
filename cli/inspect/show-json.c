/* SPDX-License-Identifier: MIT */
/* The results of `inspect` as JSON. */
#include "cli/inspect/show.h"
#include "cli/util/text.h"

static void put_count(struct json *json, const char *key, uint64_t count)
{
	if (count == UNKNOWN_COUNT)
		json_null(json, key);
	else
		json_uint(json, key, count);
}

static void put_problems(struct json *json, const struct survey_stream *stream)
{
	json_begin_array(json, "problems");
	for (guint i = 0; i < stream->problems->len; i++)
		json_string(json, NULL, stream->problems->pdata[i]);
	json_end_array(json);
}

static void put_packet(struct json *json, const struct survey_packet *packet)
{
	json_begin_object(json, NULL);
	json_uint(json, "offset", packet->offset);
	json_uint(json, "size", packet->size);
	json_uint(json, "content_size", (packet->content_bits + 7) / 8);
	json_uint(json, "begin_clock", packet->begin_clock);
	json_uint(json, "end_clock", packet->end_clock);
	json_time(json, "begin_unix_ns", packet->begin_ns);
	json_time(json, "end_unix_ns", packet->end_ns);
	json_uint(json, "events", packet->events);
	json_uint(json, "discarded", packet->discarded);
	json_bool(json, "verified", packet->verified);
	json_end_object(json);
}

static void put_stream(struct json *json, const struct survey_stream *stream)
{
	json_begin_object(json, NULL);
	json_uint(json, "number", stream->number);
	json_string(json, "file", stream->name);
	json_uint(json, "size", stream->size);
	put_count(json, "cpu", stream->cpu);
	json_uint(json, "events", stream->events);
	put_problems(json, stream);
	json_begin_array(json, "packets");
	for (guint i = 0; i < stream->packets->len; i++)
		put_packet(json, survey_packet(stream, i));
	json_end_array(json);
	json_end_object(json);
}

static void put_classes(struct json *json, const struct survey_trace *trace)
{
	g_autoptr(GPtrArray) classes = survey_sorted_classes(trace);

	json_begin_array(json, "event_classes");
	for (guint i = 0; i < classes->len; i++) {
		const struct survey_class *class = classes->pdata[i];

		json_begin_object(json, NULL);
		json_string(json, "name", class->name);
		json_uint(json, "stream_id", class->stream_id);
		json_uint(json, "id", class->id);
		json_uint(json, "count", class->count);
		put_count(json, "bytes", class->bytes);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_survey(struct show *show, const struct survey *survey)
{
	struct json *json = &show->json;

	json->line_depth = 7;
	json_begin_object(json, NULL);
	json_begin_array(json, "traces");
	for (guint i = 0; i < survey->traces->len; i++) {
		const struct survey_trace *trace = survey->traces->pdata[i];

		if (!trace_is_selected(trace))
			continue;
		json_begin_object(json, NULL);
		json_string(json, "directory", trace->name);
		json_string(json, "layout_problem", trace->dialect.problem);
		json_begin_array(json, "streams");
		for (guint j = 0; j < trace->streams->len; j++)
			if (((const struct survey_stream *) trace->streams->pdata[j])->selected)
				put_stream(json, trace->streams->pdata[j]);
		json_end_array(json);
		put_classes(json, trace);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void put_fields(struct show *show, const GArray *fields)
{
	struct json *json = &show->json;

	json_begin_array(json, "fields");
	for (guint i = 0; i < fields->len; i++) {
		const struct located *field = &g_array_index(fields, struct located, i);
		const uint8_t *bytes = survey_bytes(show->stream) + field->bit / 8;
		g_autofree char *hex = text_hex(bytes, located_size(field));

		json_begin_object(json, NULL);
		json_string(json, "scope", field->scope);
		json_string(json, "name", field->name);
		json_uint(json, "offset", field->bit / 8);
		json_uint(json, "first_bit", field->bit % 8);
		json_uint(json, "bits", field->bits);
		json_string(json, "bytes", hex);
		json_variant(json, "value", field->value);
		json_end_object(json);
	}
	json_end_array(json);
}

static void begin_packet(struct show *show, guint index)
{
	const struct survey_packet *packet = survey_packet(show->stream, index);
	g_autoptr(GArray) fields = survey_packet_fields(show->stream, packet);
	struct json *json = &show->json;

	json->line_depth = 5;
	json_begin_object(json, NULL);
	json_string(json, "file", show->stream->name);
	json_uint(json, "packet", index);
	json_uint(json, "offset", packet->offset);
	json_uint(json, "size", packet->size);
	json_string(json, "byte_order", show->stream->trace->dialect.big_endian ? "big" : "little");
	put_fields(show, fields);
	json_begin_array(json, "events");
}

static void put_event(void *data, const struct located_event *event)
{
	struct show *show = data;
	struct json *json = &show->json;

	json_begin_object(json, NULL);
	json_string(json, "name", event->name);
	json_uint(json, "offset", event->offset);
	json_uint(json, "size", event->size);
	json_uint(json, "clock", event->clock);
	json_time(json, "unix_ns", event->time_ns);
	put_fields(show, event->fields);
	json_end_object(json);
}

static void end_packet(struct show *show, guint index)
{
	json_end_array(&show->json);
	json_bool(&show->json, "verified", survey_packet(show->stream, index)->verified);
	put_problems(&show->json, show->stream);
	json_end_object(&show->json);
}

const struct show_ops show_as_json = { put_survey, begin_packet, put_event, end_packet };
