/* SPDX-License-Identifier: MIT */
/* Lays events out in packets, and appends those to stream files. */
#include "cli/ctf/files.h"
#include "cli/ctf/packet.h"
#include "cli/util/error.h"
#include "cli/write/appender.h"
#include "cli/write/ctf-internal.h"

#include <stdio.h>

/* A packet goes out once it is this long: rarely enough to reopen its file each time. */
#define PACKET_SIZE (256u << 10)

struct class
{
	uint32_t count;
	struct ctf_field fields[]; /* the context's, then its own; without their names */
};

struct ctf_stream {
	struct ctf_writer *writer;
	char *path;
	struct packet_start start;
	char *data; /* the packet at hand, with room for its start */
	size_t used, capacity;
};

struct ctf_writer {
	char *directory;
	uint8_t uuid[CTF_UUID_SIZE];
	struct ctf_metadata metadata;
	bool metadata_changed;
	struct class *context;
	GPtrArray *classes, *streams;
	struct appender appender;
};

static struct class *class_create(const struct class *context, const struct ctf_field *fields)
{
	uint32_t inherited = context ? context->count : 0, count = inherited;

	while (fields && fields[count - inherited].name)
		count++;

	struct class *class = g_malloc(sizeof(*class) + count * sizeof(class->fields[0]));

	class->count = count;
	for (uint32_t i = 0; i < count; i++) {
		class->fields[i] = i < inherited ? context->fields[i] : fields[i - inherited];
		class->fields[i].name = NULL;
	}
	return class;
}

static void stream_destroy(void *data)
{
	struct ctf_stream *stream = data;

	g_free(stream->path);
	g_free(stream->data);
	g_free(stream);
}

static void parse_uuid(const char *text, uint8_t *uuid)
{
	for (int i = 0; i < CTF_UUID_SIZE; i++, text += 2) {
		text += *text == '-';
		uuid[i] = g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);
	}
}

struct ctf_writer *ctf_writer_create(const char *directory, const struct ctf_clock *clock,
				     const struct ctf_field *context, GError **error)
{
	if (g_mkdir_with_parents(directory, 0777) != 0) {
		set_errno_error(error, "cannot create %s", directory);
		return NULL;
	}

	struct ctf_writer *writer = g_new0(struct ctf_writer, 1);
	g_autofree char *uuid = g_uuid_string_random();

	writer->directory = g_strdup(directory);
	parse_uuid(uuid, writer->uuid);
	ctf_metadata_init(&writer->metadata, uuid, clock, context);
	writer->metadata_changed = true;
	writer->context = class_create(NULL, context);
	writer->classes = g_ptr_array_new_with_free_func(g_free);
	writer->streams = g_ptr_array_new_with_free_func(stream_destroy);
	return writer;
}

void ctf_writer_destroy(struct ctf_writer *writer)
{
	if (!writer)
		return;
	appender_stop_thread(&writer->appender);
	ctf_metadata_deinit(&writer->metadata);
	g_ptr_array_unref(writer->classes);
	g_ptr_array_unref(writer->streams);
	g_clear_error(&writer->appender.failure);
	g_free(writer->context);
	g_free(writer->directory);
	g_free(writer);
}

void ctf_writer_env(struct ctf_writer *writer, const char *key, const char *value)
{
	ctf_metadata_add_string(&writer->metadata, key, value);
	writer->metadata_changed = true;
}

void ctf_writer_env_int(struct ctf_writer *writer, const char *key, int64_t value)
{
	ctf_metadata_add_integer(&writer->metadata, key, value);
	writer->metadata_changed = true;
}

void ctf_writer_use_thread(struct ctf_writer *writer)
{
	appender_start_thread(&writer->appender);
}

void ctf_writer_omit_cpu(struct ctf_writer *writer)
{
	g_string_replace(writer->metadata.body, " cpu_id;", " reserved;", 1);
	writer->metadata_changed = true;
}

uint32_t ctf_writer_declare(struct ctf_writer *writer, const char *name,
			    const struct ctf_field *fields)
{
	ctf_metadata_add_event(&writer->metadata, writer->classes->len, name, fields);
	writer->metadata_changed = true;
	g_ptr_array_add(writer->classes, class_create(writer->context, fields));
	return writer->classes->len - 1;
}

struct ctf_stream *ctf_writer_stream(struct ctf_writer *writer, const char *name, uint32_t cpu)
{
	struct ctf_stream *stream = g_new0(struct ctf_stream, 1);

	stream->writer = writer;
	stream->path = g_build_filename(writer->directory, name, NULL);
	stream->start.magic = PACKET_MAGIC;
	memcpy(stream->start.uuid, writer->uuid, CTF_UUID_SIZE);
	stream->start.stream_instance_id = writer->streams->len;
	stream->start.cpu_id = cpu;
	g_ptr_array_add(writer->streams, stream);
	return stream;
}

static void end_packet(struct ctf_stream *stream)
{
	if (stream->used == 0)
		return;
	stream->start.content_size = stream->start.packet_size = (uint64_t) stream->used * 8;
	memcpy(stream->data, &stream->start, sizeof(stream->start));
	appender_add(&stream->writer->appender, stream->path, &stream->data, &stream->capacity,
		     stream->used);
	stream->start.packet_seq_num++;
	stream->used = 0;
}

static inline char *extend(struct ctf_stream *stream, size_t size)
{
	if (G_UNLIKELY(stream->used + size > stream->capacity)) {
		stream->capacity = 2 * (stream->used + size);
		stream->data = g_realloc(stream->data, stream->capacity);
	}
	stream->used += size;
	return stream->data + stream->used - size;
}

#define PUT(stream, type, value) \
	memcpy(extend(stream, sizeof(type)), &(type){ value }, sizeof(type))

static inline void put_field(struct ctf_stream *stream, const struct ctf_field *field,
			     const union ctf_value *value)
{
	const char *text;
	size_t size;

	switch (field->type) {
	case CTF_U8:
		PUT(stream, uint8_t, value->u);
		break;
	case CTF_U32:
	case CTF_S32:
	case CTF_SHORT_ADDRESS:
		PUT(stream, uint32_t, value->u);
		break;
	case CTF_U64:
	case CTF_S64:
	case CTF_ADDRESS:
	case CTF_DOUBLE:
		PUT(stream, uint64_t, value->u);
		break;
	case CTF_STRING:
		text = value->text ? value->text : "";
		size = strlen(text) + 1;
		memcpy(extend(stream, size), text, size);
		break;
	case CTF_TEXT:
		strncpy(extend(stream, field->length), value->text ? value->text : "",
			field->length);
		break;
	case CTF_WORDS:
	case CTF_SIGNED_WORDS:
	case CTF_IDS:
		size = value->count * (field->type == CTF_IDS ? sizeof(int32_t) : sizeof(uint64_t));
		PUT(stream, uint32_t, value->count);
		if (size > 0)
			memcpy(extend(stream, size), value->words, size);
		break;
	}
}

/* Returns the clock value to use. */
static inline uint64_t move_to(struct ctf_stream *stream, uint64_t clock)
{
	if (G_UNLIKELY(stream->used == 0)) {
		extend(stream, sizeof(stream->start));
		/* Later packets begin where the one before ended. */
		stream->start.timestamp_begin =
			stream->start.packet_seq_num == 0 ? clock : stream->start.timestamp_end;
	}
	stream->start.timestamp_end = MAX(clock, stream->start.timestamp_end);
	return stream->start.timestamp_end;
}

char *ctf_write_raw(struct ctf_stream *stream, uint32_t class_id, uint64_t clock, size_t size)
{
	if (G_UNLIKELY(stream->used >= PACKET_SIZE))
		end_packet(stream);

	struct ctf_event_header header = { class_id, move_to(stream, clock) };

	return mempcpy(extend(stream, sizeof(header) + size), &header, sizeof(header));
}

void ctf_write(struct ctf_stream *stream, uint32_t class_id, uint64_t clock,
	       const union ctf_value *values)
{
	const struct class *class = stream->writer->classes->pdata[class_id];

	ctf_write_raw(stream, class_id, clock, 0);
	for (uint32_t i = 0; i < class->count; i++)
		put_field(stream, &class->fields[i], &values[i]);
}

uint64_t ctf_stream_clock(const struct ctf_stream *stream)
{
	return stream->start.timestamp_end;
}

GBytes *ctf_writer_lay_out_context(const struct ctf_writer *writer, const union ctf_value *values)
{
	struct ctf_stream scratch = { 0 };

	for (uint32_t i = 0; i < writer->context->count; i++)
		put_field(&scratch, &writer->context->fields[i], &values[i]);
	return g_bytes_new_take(scratch.data, scratch.used);
}

/* Readers take the count from the difference between two packets, so it gets an empty one. */
void ctf_write_loss(struct ctf_stream *stream, uint64_t clock, uint64_t count)
{
	if (stream->used == 0 && stream->start.packet_seq_num == 0)
		move_to(stream, clock);
	end_packet(stream);
	move_to(stream, clock);
	stream->start.events_discarded += count;
	end_packet(stream);
}

/* It is replaced in one step, for those who read while the trace grows. */
static void write_metadata(struct ctf_writer *writer)
{
	g_autofree char *text = ctf_metadata_text(&writer->metadata);
	g_autofree char *path = metadata_path(writer->directory);
	g_autofree char *draft = g_build_filename(writer->directory, ".metadata", NULL);
	size_t size = strlen(text);

	appender_add(&writer->appender, draft, &text, &size, size);
	if (!writer->appender.failure && rename(draft, path) != 0)
		set_errno_error(&writer->appender.failure, "cannot write %s", path);
	writer->metadata_changed = false;
}

bool ctf_writer_flush(struct ctf_writer *writer, GError **error)
{
	appender_stop_thread(&writer->appender);
	if (writer->metadata_changed && !writer->appender.failure)
		write_metadata(writer);
	for (guint i = 0; i < writer->streams->len; i++)
		end_packet(writer->streams->pdata[i]);
	if (writer->appender.failure)
		return fail(error, "%s", writer->appender.failure->message);
	return true;
}

bool ctf_writer_failed(const struct ctf_writer *writer)
{
	return writer->appender.failure != NULL;
}
