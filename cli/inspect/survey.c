/* SPDX-License-Identifier: MIT */
/* Lists traces and stream files, and follows each file from packet header to packet header. */
#include "cli/inspect/survey.h"

#include "cli/ctf/files.h"
#include "cli/ctf/packet.h"
#include "cli/model/objects.h"
#include "cli/read/ctf/find.h"
#include "cli/read/ctf/layout.h"
#include "cli/read/ctf/metadata-fault.h"
#include "cli/util/text.h"

#include <inttypes.h>
#include <string.h>

#define MAX_PROBLEMS 10 /* a stream */

static void stream_destroy(void *data)
{
	struct survey_stream *stream = data;

	survey_close(stream);
	g_array_unref(stream->packets);
	g_ptr_array_unref(stream->problems);
	g_free(stream->path);
	g_free(stream);
}

static void class_destroy(void *data)
{
	g_free(((struct survey_class *) data)->name);
	g_free(data);
}

static guint class_hash(const void *key)
{
	const struct survey_class *class = key;

	return (guint) (class->stream_id << 16 ^ class->id);
}

static gboolean class_equal(const void *first, const void *second)
{
	const struct survey_class *one = first, *other = second;

	return one->stream_id == other->stream_id && one->id == other->id;
}

static void trace_destroy(void *data)
{
	struct survey_trace *trace = data;

	dialect_deinit(&trace->dialect);
	g_ptr_array_unref(trace->streams);
	g_hash_table_unref(trace->classes);
	g_free(trace->metadata);
	g_free(trace->metadata_fault);
	g_free(trace->name);
	g_free(trace);
}

static const char *below(const char *path, const char *top)
{
	if (!g_str_has_prefix(path, top))
		return path;
	path += strlen(top);
	path += strspn(path, "/");
	return *path ? path : ".";
}

static void add_trace(struct survey *survey, const char *directory, const char *top)
{
	struct survey_trace *trace = g_new0(struct survey_trace, 1);
	g_autofree char *metadata = metadata_path(directory);
	g_autoptr(GPtrArray) files = find_stream_files(directory);

	trace->name = g_strdup(below(directory, top));
	trace->metadata_fault = metadata_fault(metadata);
	trace->metadata = metadata_usable_text(metadata);
	if (!trace->metadata)
		trace->metadata = g_strdup("");
	dialect_init(&trace->dialect, trace->metadata);
	trace->streams = g_ptr_array_new_with_free_func(stream_destroy);
	trace->classes = g_hash_table_new_full(class_hash, class_equal, class_destroy, NULL);
	for (guint i = 0; i < files->len; i++) {
		struct survey_stream *stream = g_new0(struct survey_stream, 1);

		stream->trace = trace;
		stream->number = survey->streams->len;
		stream->path = g_strdup(files->pdata[i]);
		stream->name = below(stream->path, top);
		stream->packets = g_array_new(FALSE, FALSE, sizeof(struct survey_packet));
		stream->problems = g_ptr_array_new_with_free_func(g_free);
		stream->cpu = UNKNOWN_COUNT;
		g_ptr_array_add(trace->streams, stream);
		g_ptr_array_add(survey->streams, stream);
	}
	g_ptr_array_add(survey->traces, trace);
}

struct survey *survey_create(const char *directory, GError **error)
{
	struct found found = { 0 };

	if (!find_traces(directory, &found, error))
		return NULL;

	struct survey *survey = g_new(struct survey, 1);

	survey->traces = g_ptr_array_new_with_free_func(trace_destroy);
	survey->streams = g_ptr_array_new();
	for (guint i = 0; i < found.traces->len; i++) {
		const GPtrArray *chunks = found.traces->pdata[i];

		for (guint j = 0; chunks->pdata[j]; j++)
			add_trace(survey, chunks->pdata[j], directory);
	}
	survey->warnings = g_ptr_array_ref(found.warnings);
	found_clear(&found);
	return survey;
}

void survey_destroy(struct survey *survey)
{
	if (!survey)
		return;
	g_ptr_array_unref(survey->warnings);
	g_ptr_array_unref(survey->streams);
	g_ptr_array_unref(survey->traces);
	g_free(survey);
}

void survey_add_problem(struct survey_stream *stream, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (stream->problems->len < MAX_PROBLEMS)
		g_ptr_array_add(stream->problems, g_strdup_vprintf(format, arguments));
	else if (stream->problems->len == MAX_PROBLEMS)
		g_ptr_array_add(stream->problems, g_strdup("and there are more problems"));
	va_end(arguments);
}

const uint8_t *survey_bytes(const struct survey_stream *stream)
{
	return (const uint8_t *) g_mapped_file_get_contents(stream->file);
}

static uint64_t read_slot(const struct survey_stream *stream, uint64_t packet,
			  const struct slot *slot)
{
	return slot ? read_bits(survey_bytes(stream), 8 * (packet + slot->offset), 8 * slot->size,
				stream->trace->dialect.big_endian)
		    : 0;
}

static uint64_t read_named(const struct survey_stream *stream, uint64_t packet, const char *name)
{
	return read_slot(stream, packet, dialect_slot(&stream->trace->dialect, name));
}

/* NULL, or what is wrong with the header at this offset. */
static const char *read_packet(const struct survey_stream *stream, uint64_t offset,
			       struct survey_packet *packet)
{
	unsigned int prefix_size = stream->trace->dialect.prefix_size;

	if (stream->size - offset < prefix_size)
		return "they are too few for a packet";
	if (read_named(stream, offset, PACKET_FIELD(magic)) != PACKET_MAGIC)
		return "they do not begin with a packet's magic number";

	uint64_t bits = read_named(stream, offset, PACKET_FIELD(packet_size));

	*packet = (struct survey_packet){
		.offset = offset,
		.size = bits / 8,
		.content_bits = read_named(stream, offset, PACKET_FIELD(content_size)),
		.stream_id = read_named(stream, offset, PACKET_FIELD(stream_id)),
		.begin_clock = read_named(stream, offset, PACKET_FIELD(timestamp_begin)),
		.end_clock = read_named(stream, offset, PACKET_FIELD(timestamp_end)),
		.discarded = read_named(stream, offset, PACKET_FIELD(events_discarded)),
		.begin_ns = TIME_UNKNOWN,
		.end_ns = TIME_UNKNOWN,
	};
	if (bits % 8 || packet->content_bits > bits || packet->content_bits < 8 * prefix_size)
		return "the packet's sizes contradict each other";
	return packet->size > stream->size - offset ? "the file ends inside the packet" : NULL;
}

static void find_packets(struct survey_stream *stream)
{
	uint64_t discarded = 0;

	for (uint64_t offset = 0; offset < stream->size;) {
		struct survey_packet packet;
		const char *fault = read_packet(stream, offset, &packet);

		if (fault) {
			uint64_t next = layout_find_packet((const char *) survey_bytes(stream),
							   stream->size, offset + 1);

			survey_add_problem(stream,
					   "bytes %" PRIu64 " to %" PRIu64 " are skipped: %s",
					   offset, next - 1, fault);
			offset = next;
			continue;
		}

		/* The packet holds a running total. */
		uint64_t total = packet.discarded;

		packet.discarded = total >= discarded ? total - discarded : 0;
		discarded = total;
		g_array_append_val(stream->packets, packet);
		offset += packet.size;
	}
}

bool survey_open(struct survey_stream *stream, GError **error)
{
	stream->file = g_mapped_file_new(stream->path, FALSE, error);
	if (!stream->file)
		return false;
	stream->size = g_mapped_file_get_length(stream->file);
	if (!stream->trace->dialect.problem)
		find_packets(stream);
	return true;
}

void survey_close(struct survey_stream *stream)
{
	g_clear_pointer(&stream->file, g_mapped_file_unref);
}

static GVariant *format_uuid(const uint8_t *bytes, unsigned int size)
{
	return g_variant_new_take_string(text_uuid(bytes, size));
}

GArray *survey_packet_fields(const struct survey_stream *stream, const struct survey_packet *packet)
{
	const GArray *slots = stream->trace->dialect.slots;
	GArray *fields = located_list_create();

	for (guint i = 0; i < slots->len; i++) {
		const struct slot *slot = &g_array_index(slots, struct slot, i);
		uint64_t offset = packet->offset + slot->offset;

		located_add(fields, slot->in_context ? "context" : "header", slot->name, 8 * offset,
			    8 * slot->size,
			    slot->size > sizeof(uint64_t)
				    ? format_uuid(survey_bytes(stream) + offset, slot->size)
				    : g_variant_new_uint64(read_slot(stream, packet->offset, slot)),
			    strcmp(slot->name, PACKET_FIELD(magic)) == 0);
	}
	return fields;
}

static int compare_classes(const void *first, const void *second)
{
	const struct survey_class *one = *(void *const *) first, *other = *(void *const *) second;

	if (one->bytes != other->bytes)
		return one->bytes > other->bytes ? -1 : 1;
	return strcmp(one->name, other->name);
}

GPtrArray *survey_sorted_classes(const struct survey_trace *trace)
{
	GPtrArray *classes = g_ptr_array_new();
	GHashTableIter iterator;
	void *class;

	for (g_hash_table_iter_init(&iterator, trace->classes);
	     g_hash_table_iter_next(&iterator, &class, NULL);)
		g_ptr_array_add(classes, class);
	g_ptr_array_sort(classes, compare_classes);
	return classes;
}
