/* SPDX-License-Identifier: MIT */
/* Checks a stream's packets, and then walks their events to send them. */
#include "cli/read/ctf/raw.h"

#include "cli/ctf/packet.h"
#include "cli/read/ctf/send.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* After a batch, a read takes little more than the next event's head. In a run of others, more. */
#define SHORT_READ 256
#define LONG_READ (16u << 10)
/* No event of ours comes near this. It bounds what damage can make us allocate. */
#define MAX_EVENT_SIZE (WIRE_MAX_STORED_WORDS * sizeof(uint64_t))
/* A shorter batch costs less in the pipe than it does to fetch. */
#define MIN_STORED_WORDS 128
/*
 * libbabeltrace2 makes 15 messages at a time, and damage can cost it all of them. The walk is this
 * many steps ahead of what is sent, so that nothing is sent which libbabeltrace2 would not give.
 */
#define LOOKAHEAD 32

/* Where a walk is. It begins as all zeros. */
struct place {
	uint64_t offset, content_end, packet_end; /* in the file */
	uint64_t packets;
	uint64_t timestamp, clock;
	struct packet_start packet;
	struct raw_packet told;
	bool in_packet;
};

struct step {
	enum raw_step kind;
	struct place after;

	/* Of an event. */
	struct raw_class *class;
	GByteArray *record;
	struct wire_stored stored; /* if it has any words */
};

struct raw {
	struct raw_classes *classes;
	char *path;
	int fd;
	uint64_t size;
	GBytes *index; /* during the check, if the stream has one */
	bool large_header;
	struct place at;

	GByteArray *window; /* a part of the file */
	uint64_t window_offset;

	struct step steps[LOOKAHEAD]; /* a ring */
	uint64_t walked, given;       /* so many steps */
	struct step *last;            /* that was walked, or is being */
	const struct step *at_hand;
};

/* The next SIZE bytes, good until the next call; NULL if the packet's content ends before. */
static const uint8_t *take_bytes(struct raw *raw, uint64_t size)
{
	uint64_t offset = raw->at.offset, window_end = raw->window_offset + raw->window->len;

	if (size > raw->at.content_end - offset || size > MAX_EVENT_SIZE)
		return NULL;
	if (offset < raw->window_offset || offset + size > window_end) {
		size_t wanted = MAX(size, offset > window_end ? SHORT_READ : LONG_READ);

		g_byte_array_set_size(raw->window, wanted);

		ssize_t count = TEMP_FAILURE_RETRY(
			pread(raw->fd, raw->window->data, wanted, (off_t) offset));

		g_byte_array_set_size(raw->window, MAX(count, 0));
		raw->window_offset = offset;
		if (raw->window->len < size)
			return NULL;
	}
	raw->at.offset += size;
	return raw->window->data + (offset - raw->window_offset);
}

static bool take_integer(struct raw *raw, unsigned int size, bool is_signed, uint64_t *value)
{
	const uint8_t *bytes = take_bytes(raw, size);
	unsigned int unused = 64 - 8 * size;

	if (!bytes)
		return false;
	*value = 0;
	memcpy(value, bytes, size);
	if (is_signed)
		*value = (uint64_t) ((int64_t) (*value << unused) >> unused);
	return true;
}

/* libbabeltrace2 goes by the index, so a wrong one is damage that it must meet. */
static bool index_entry(const struct raw *raw, uint64_t number, struct index_entry *entry)
{
	size_t size;
	const char *data = g_bytes_get_data(raw->index, &size);
	struct index_header header;

	if (size < sizeof(header))
		return false;
	memcpy(&header, data, sizeof(header));

	uint64_t entry_size = GUINT32_FROM_BE(header.entry_size);

	if (entry_size < sizeof(*entry) || number >= (size - sizeof(header)) / entry_size)
		return false;
	memcpy(entry, data + sizeof(header) + number * entry_size, sizeof(*entry));
	return true;
}

static bool index_agrees(const struct raw *raw, const struct packet_start *packet)
{
	struct index_entry entry;

	return !raw->index || (index_entry(raw, raw->at.packets, &entry) &&
			       GUINT64_FROM_BE(entry.offset) == raw->at.packet_end &&
			       GUINT64_FROM_BE(entry.packet_bits) == packet->packet_size &&
			       GUINT64_FROM_BE(entry.content_bits) == packet->content_size &&
			       GUINT64_FROM_BE(entry.begin_clock) == packet->timestamp_begin &&
			       GUINT64_FROM_BE(entry.end_clock) == packet->timestamp_end);
}

static bool follows(const struct packet_start *packet, const struct packet_start *previous)
{
	return memcmp(packet, previous, PACKET_CONTEXT_OFFSET) == 0 &&
	       packet->packet_seq_num > previous->packet_seq_num &&
	       packet->events_discarded >= previous->events_discarded &&
	       packet->timestamp_begin >= previous->timestamp_end;
}

static bool begin_packet(struct raw *raw)
{
	struct place *at = &raw->at;
	uint64_t start = at->packet_end;
	struct packet_start packet;

	at->offset = start;
	at->content_end = raw->size;

	const uint8_t *bytes = take_bytes(raw, sizeof(packet));

	if (!bytes)
		return false;
	memcpy(&packet, bytes, sizeof(packet));
	if (packet.magic != PACKET_MAGIC || (packet.content_size | packet.packet_size) % 8 != 0 ||
	    packet.content_size / 8 < sizeof(packet) || packet.content_size > packet.packet_size ||
	    packet.packet_size / 8 > raw->size - start ||
	    packet.timestamp_begin > packet.timestamp_end ||
	    packet.timestamp_end >= WIRE_MAX_CLOCK ||
	    (at->packets > 0 && !follows(&packet, &at->packet)) || !index_agrees(raw, &packet) ||
	    !raw_classes_header(raw->classes, packet.stream_id, &raw->large_header))
		return false;
	at->told = (struct raw_packet){ packet.timestamp_begin, packet.timestamp_end,
					packet.events_discarded - at->packet.events_discarded,
					packet.packet_seq_num != at->packet.packet_seq_num + 1 };
	at->packet = packet;
	at->in_packet = true;
	at->packets++;
	at->timestamp = packet.timestamp_begin;
	at->content_end = start + packet.content_size / 8;
	at->packet_end = start + packet.packet_size / 8;
	return true;
}

static bool take_header(struct raw *raw)
{
	unsigned int id_bits = raw->large_header ? 16 : 5, time_bits = raw->large_header ? 32 : 27;
	uint64_t extended = (1u << id_bits) - 1, wrap = UINT64_C(1) << time_bits;
	uint64_t previous = raw->at.timestamp, bits, timestamp;

	if (!take_integer(raw, (id_bits + time_bits) / 8, false, &bits))
		return false;

	uint64_t id = bits & extended;

	if (id == extended) {
		/* The long form begins in the byte after the short id. */
		raw->at.offset -= time_bits / 8;
		if (!take_integer(raw, sizeof(uint32_t), false, &id) ||
		    !take_integer(raw, sizeof(uint64_t), false, &timestamp))
			return false;
	} else {
		timestamp = previous + ((bits >> id_bits) - previous) % wrap;
	}
	raw->at.timestamp = timestamp;
	raw->last->class = raw_classes_find(raw->classes, raw->at.packet.stream_id, id);
	return raw->last->class && timestamp >= previous &&
	       timestamp <= raw->at.packet.timestamp_end;
}

static void append(struct raw *raw, const void *data, size_t size)
{
	g_byte_array_append(raw->last->record, data, size);
}

static bool take_string(struct raw *raw)
{
	for (const uint8_t *byte;
	     raw->last->record->len < MAX_EVENT_SIZE && (byte = take_bytes(raw, 1));) {
		if (!*byte)
			return true;
		append(raw, byte, 1);
	}
	return false;
}

static bool take_sequence(struct raw *raw, const struct raw_field *field, uint64_t count)
{
	if (count > MAX_EVENT_SIZE / sizeof(uint64_t) ||
	    count * field->size > raw->at.content_end - raw->at.offset)
		return false;
	if (field->is_batch && count >= MIN_STORED_WORDS) {
		const uint8_t *head = take_bytes(raw, WIRE_HEAD_WORDS * sizeof(uint64_t));

		if (!head)
			return false;
		append(raw, head, WIRE_HEAD_WORDS * sizeof(uint64_t));
		raw->last->stored.offset = raw->at.offset - WIRE_HEAD_WORDS * sizeof(uint64_t);
		raw->last->stored.words = count;
		raw->at.offset = raw->last->stored.offset + count * sizeof(uint64_t);
		return true;
	}
	for (uint64_t word; count > 0; count--) {
		if (!take_integer(raw, field->size, field->type == WIRE_SIGNED_WORDS, &word))
			return false;
		append(raw, &word, sizeof(word));
	}
	return true;
}

/* *SLOT holds the slot of the field before, and gets this field's. */
static bool take_field(struct raw *raw, const struct raw_field *field, uint64_t *slot)
{
	static const char zeros[sizeof(uint64_t)];
	size_t start = raw->last->record->len;

	if (field->shape == RAW_INTEGER)
		return take_integer(raw, field->size, field->type == WIRE_SIGNED, slot);
	if (field->shape == RAW_TEXT) {
		const char *text = (const char *) take_bytes(raw, field->length);

		if (!text)
			return false;
		append(raw, text, strnlen(text, field->length));
	} else if (field->shape == RAW_STRING ? !take_string(raw)
					      : !take_sequence(raw, field, *slot)) {
		return false;
	}
	*slot = WIRE_SPAN(start - sizeof(struct wire_event), raw->last->record->len - start);
	if (field->type == WIRE_STRING)
		append(raw, zeros, sizeof(zeros) - raw->last->record->len % sizeof(zeros));
	return raw->last->record->len < MAX_EVENT_SIZE;
}

static struct wire_event *event_of(const struct step *step)
{
	return (struct wire_event *) step->record->data;
}

static enum raw_step take_step(struct raw *raw)
{
	struct place *at = &raw->at;

	if (!at->in_packet && at->packet_end == raw->size)
		return RAW_END;
	if (!at->in_packet)
		return begin_packet(raw) ? RAW_PACKET_BEGIN : RAW_REFUSED;
	if (at->offset == at->content_end) {
		at->in_packet = false;
		return RAW_PACKET_END;
	}
	if (!take_header(raw))
		return RAW_REFUSED;

	const GArray *fields = raw->last->class->fields;
	uint64_t slot = 0, clock = at->timestamp;

	raw->last->stored.words = 0;
	g_byte_array_set_size(raw->last->record,
			      sizeof(struct wire_event) + fields->len * sizeof(slot));
	for (guint i = 0; i < fields->len; i++) {
		const struct raw_field *field = &g_array_index(fields, struct raw_field, i);

		if (!take_field(raw, field, &slot))
			return RAW_REFUSED;
		event_of(raw->last)->slots[i] = slot;
		/* As time_of_event() in stream.c. */
		if (field->is_time)
			clock = MIN(MAX(slot, at->clock), at->timestamp);
	}
	at->clock = clock;
	return RAW_EVENT;
}

enum raw_step raw_advance(struct raw *raw)
{
	for (; raw->walked < raw->given + LOOKAHEAD; raw->walked++) {
		raw->last = &raw->steps[raw->walked % LOOKAHEAD];
		raw->last->kind = take_step(raw);
		raw->last->after = raw->at;
		if (raw->last->kind == RAW_REFUSED)
			return RAW_REFUSED;
	}
	raw->at_hand = &raw->steps[raw->given++ % LOOKAHEAD];
	return raw->at_hand->kind;
}

static GBytes *read_index(const char *path)
{
	g_autofree char *directory = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *index = g_strdup_printf("%s/index/%s.idx", directory, name);
	char *data;
	gsize size;

	if (!g_file_test(index, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(index, &data, &size, NULL))
		return NULL;
	return g_bytes_new_take(data, size);
}

/*
 * To leave this reader midway costs a stream an open trace of its own. That is cheap for damage,
 * which is rare, but an event of an unknown class may be in every stream.
 */
static bool has_only_known_events(struct raw *raw)
{
	enum raw_step step = raw_classes_knows_all(raw->classes) ? RAW_END : RAW_EVENT;

	while (step < RAW_END)
		step = take_step(raw);
	raw->at = (struct place){ 0 };
	return step == RAW_END;
}

static bool has_sound_packets(struct raw *raw)
{
	g_autoptr(GBytes) index = read_index(raw->path);
	struct index_entry surplus;
	bool sound = true;

	raw->index = index;
	while (sound && raw->at.packet_end < raw->size)
		sound = begin_packet(raw);
	sound = sound && !(index && index_entry(raw, raw->at.packets, &surplus));
	raw->index = NULL;
	raw->at = (struct place){ 0 };
	return sound;
}

static bool find_first_event(struct raw *raw)
{
	enum raw_step step;

	while ((step = raw_advance(raw)) == RAW_PACKET_BEGIN || step == RAW_PACKET_END)
		;
	return step == RAW_EVENT;
}

struct raw *raw_open(struct raw_classes *classes, const char *path)
{
	struct raw *raw = g_new0(struct raw, 1);
	struct stat status;

	raw->classes = raw_classes_ref(classes);
	raw->path = g_strdup(path);
	raw->window = g_byte_array_sized_new(SHORT_READ);
	for (int i = 0; i < LOOKAHEAD; i++)
		raw->steps[i].record = g_byte_array_new();
	raw->last = raw->steps;
	raw->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (raw->fd >= 0 && fstat(raw->fd, &status) == 0) {
		raw->size = status.st_size;
		for (int i = 0; i < LOOKAHEAD; i++)
			raw->steps[i].stored = (struct wire_stored){ .device = status.st_dev,
								     .inode = status.st_ino };
		if (has_sound_packets(raw) && has_only_known_events(raw) && find_first_event(raw))
			return raw;
	}
	raw_close(raw);
	return NULL;
}

void raw_close(struct raw *raw)
{
	if (raw->fd >= 0)
		close(raw->fd);
	raw_classes_unref(raw->classes);
	g_byte_array_unref(raw->window);
	for (int i = 0; i < LOOKAHEAD; i++)
		g_byte_array_unref(raw->steps[i].record);
	g_free(raw->path);
	g_free(raw);
}

uint64_t raw_timestamp(const struct raw *raw)
{
	return raw->at_hand->after.timestamp;
}

uint64_t raw_clock(const struct raw *raw)
{
	return raw->at_hand->after.clock;
}

static void send_class(struct raw_class *class, uint32_t trace)
{
	struct wire_class record = { .trace = trace,
				     .context_fields = class->context_fields,
				     .payload_fields = class->fields->len - class->context_fields };
	g_autoptr(GString) strings = g_string_new(class->name);

	for (guint i = 0; i < class->fields->len; i++) {
		const struct raw_field *field = &g_array_index(class->fields, struct raw_field, i);

		g_string_append_c(strings, '\0');
		g_string_append_printf(strings, "%c%s", field->type, field->name);
	}
	class->sent = true;
	class->wire_id = send_new_class_id();
	send_record(WIRE_CLASS, &record, sizeof(record), strings->str, strings->len + 1);
}

void raw_send(struct raw *raw, uint32_t trace)
{
	struct wire_event *event = event_of(raw->at_hand);

	if (!raw->at_hand->class->sent)
		send_class(raw->at_hand->class, trace);
	if (raw->at_hand->stored.words)
		send_record(WIRE_STORED, &raw->at_hand->stored, sizeof(raw->at_hand->stored),
			    raw->path, strlen(raw->path) + 1);
	event->class = raw->at_hand->class->wire_id;
	event->cpu = (int32_t) MIN(raw->at_hand->after.packet.cpu_id, INT32_MAX);
	event->clock = raw->at_hand->after.clock;
	send_record(WIRE_EVENT, event, raw->at_hand->record->len, "", 0);
}

const struct raw_packet *raw_packet(const struct raw *raw)
{
	return &raw->at_hand->after.told;
}
