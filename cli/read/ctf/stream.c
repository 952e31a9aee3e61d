/* SPDX-License-Identifier: MIT */
/*
 * Follows one stream's messages, and places its losses in time.
 *
 * LTTng discards events while the next packet is not free, and keeps the current one open. So a
 * packet's count stands for events after its last one; or before its first, if the packet before
 * it had been closed early.
 */
#include "cli/read/ctf/stream.h"

#include "cli/ctf/packet.h"
#include "cli/read/ctf/find.h"
#include "cli/read/ctf/raw.h"
#include "cli/read/ctf/salvage.h"
#include "cli/read/ctf/send.h"
#include "lib/format/events.h"

struct stream *stream_create(const char *const *directories, struct graph *graph, unsigned int port)
{
	struct stream *stream = g_new0(struct stream, 1);

	stream->directories = directories;
	stream->graph = graph ? graph_ref(graph) : NULL;
	stream->port = port;
	stream->cpu = -1;
	return stream;
}

struct stream *stream_create_salvaged(const char *path)
{
	struct stream *stream = stream_create(NULL, NULL, 0);

	stream->path = g_strdup(path);
	stream->salvage = salvage_file(path);
	return stream;
}

void stream_destroy(struct stream *stream)
{
	g_clear_pointer(&stream->graph, graph_unref);
	g_clear_pointer(&stream->salvage, salvage_destroy);
	g_clear_pointer(&stream->raw, raw_close);
	g_free(stream->path);
	g_free(stream);
}

/* Values that are out of range come out as WIRE_MAX_CLOCK. */
static uint64_t clock_of(const struct stream *stream, const bt_clock_snapshot *snapshot)
{
	uint64_t value = bt_clock_snapshot_get_value(snapshot);

	if (G_LIKELY(stream->frequency == NS_PER_S))
		return MIN(value, WIRE_MAX_CLOCK);
	return MIN((long double) value * NS_PER_S / stream->frequency, WIRE_MAX_CLOCK);
}

static void close_graph(struct stream *stream, bool failed)
{
	uint64_t packet = stream->packets;

	g_clear_pointer(&stream->graph, graph_unref);
	stream->description = NULL;
	stream->packets = 0;
	if (!failed)
		return;
	stream->port = 0;
	stream->gap_before_next |= stream->salvage || stream->in_packet;
	if (stream->salvage)
		salvage_failed(stream->salvage, packet);
	else if (stream->path)
		stream->salvage = salvage_stream(stream->directories, stream->path, packet,
						 stream->in_packet);
}

static const bt_message *next_message(struct stream *stream)
{
	if (stream->held)
		return g_steal_pointer(&stream->held);
	for (;;) {
		if (!stream->graph && stream->salvage)
			stream->graph = salvage_next(stream->salvage, &stream->gap_before_next);
		if (!stream->graph)
			return NULL;

		GError *error = NULL;
		const bt_message *message = graph_next(stream->graph, stream->port, &error);

		if (G_LIKELY(message))
			return message;
		close_graph(stream, error != NULL);
		g_clear_error(&error);
	}
}

/* False if its events have no time. */
static bool begin_stream(struct stream *stream, const bt_stream *description)
{
	const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(
		bt_stream_borrow_class_const(description));

	stream->description = description;
	if (!stream->path)
		stream->path = g_strdup(bt_stream_get_name(description));
	if (!clock) {
		send_warning("%s has no timestamps, and is ignored", stream->path);
		return false;
	}
	stream->frequency = bt_clock_class_get_frequency(clock);
	return true;
}

static const bt_stream_class *class_of(const struct stream *stream)
{
	return bt_stream_borrow_class_const(stream->description);
}

static void begin_packet_at(struct stream *stream, uint64_t clock)
{
	stream->packet_begin_clock = clock;
	if (stream->discarded && stream->packet_begin_clock != stream->packet_end_clock)
		stream->gap_before_next = true;
}

static void begin_packet(struct stream *stream, const bt_message *message)
{
	const bt_field *context = bt_packet_borrow_context_field_const(
		bt_message_packet_beginning_borrow_packet_const(message));
	const bt_field *cpu = context ? bt_field_structure_borrow_member_field_by_name_const(
						context, PACKET_FIELD(cpu_id))
				      : NULL;

	if (cpu && bt_field_class_type_is(bt_field_get_class_type(cpu),
					  BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		stream->cpu = MIN(bt_field_integer_unsigned_get_value(cpu), INT32_MAX);
	if (bt_stream_class_packets_have_beginning_default_clock_snapshot(class_of(stream)))
		begin_packet_at(
			stream,
			clock_of(stream,
				 bt_message_packet_beginning_borrow_default_clock_snapshot_const(
					 message)));
}

static bool deliver_loss(struct stream *stream, uint64_t to_clock, uint64_t count)
{
	/* Before a stream's first event, nothing is known of when the loss began. */
	if (stream->clock == 0)
		stream->clock = MIN(stream->packet_begin_clock, to_clock);
	stream->event = NULL;
	stream->raw_event = false;
	stream->gap_before_next = false;
	stream->loss = (struct wire_loss){ .cpu = stream->cpu,
					   .from_clock = stream->clock,
					   .to_clock = MAX(to_clock, stream->clock),
					   .count = count };
	return true;
}

/* True if there is a loss to deliver. */
static bool end_packet_at(struct stream *stream, uint64_t clock)
{
	uint64_t count = stream->discarded, previous_end = stream->packet_end_clock;

	stream->packets++;
	stream->in_packet = false;
	stream->discarded = 0;
	stream->packet_end_clock = clock;
	if (count == 0)
		return false;
	/* After a kill the counter may hold anything. No CPU makes an event every nanosecond. */
	if (stream->packet_end_clock < previous_end ||
	    count > stream->packet_end_clock - previous_end)
		count = 1;
	return deliver_loss(stream, stream->packet_end_clock, count);
}

static bool end_packet(struct stream *stream, const bt_message *message)
{
	if (!bt_stream_class_packets_have_end_default_clock_snapshot(class_of(stream)))
		return end_packet_at(stream, stream->packet_end_clock);
	return end_packet_at(
		stream, clock_of(stream, bt_message_packet_end_borrow_default_clock_snapshot_const(
						 message)));
}

static void note_discarded(struct stream *stream, const bt_message *message)
{
	if (bt_message_discarded_events_get_count(message, &stream->discarded) ==
	    BT_PROPERTY_AVAILABILITY_AVAILABLE)
		return;
	/*
	 * libbabeltrace2 gives no count for a stream's first packet, so assume one lost event. But
	 * a salvaged run only looks like a new stream: its counter includes losses already
	 * reported.
	 */
	stream->discarded = stream->salvage && stream->clock != 0 ? 0 : 1;
}

/*
 * A collector emits an event some time after it happened, so each threadline:* event has that time
 * as a field. Going by it puts those events in their place among the kernel's and the program's.
 */
static uint64_t time_of_event(struct stream *stream, uint64_t timestamp)
{
	const bt_event_class *class = bt_event_borrow_class_const(stream->event);

	if (class != stream->last_class) {
		const char *name = bt_event_class_get_name(class);

		stream->last_class = class;
		stream->last_class_is_ours = name && g_str_has_prefix(name, EVENT_PROVIDER ":") &&
					     stream->frequency == NS_PER_S;
	}

	const bt_field *payload = stream->last_class_is_ours
					  ? bt_event_borrow_payload_field_const(stream->event)
					  : NULL;
	const bt_field *time =
		payload ? bt_field_structure_borrow_member_field_by_name_const(payload, "time")
			: NULL;

	if (!time || bt_field_get_class_type(time) != BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)
		return timestamp;
	return MIN(MAX(bt_field_integer_unsigned_get_value(time), stream->clock), timestamp);
}

/* False if the event is dropped. */
static bool take_event(struct stream *stream, const bt_message *message)
{
	uint64_t clock =
		clock_of(stream, bt_message_event_borrow_default_clock_snapshot_const(message));

	if (G_UNLIKELY(clock < stream->timestamp || clock == WIRE_MAX_CLOCK)) {
		if (!stream->warned_of_time)
			send_damage("%s is damaged: some of its timestamps are wrong",
				    stream->path);
		stream->warned_of_time = true;
		if (clock == WIRE_MAX_CLOCK) {
			stream->gap_before_next = true;
			return false;
		}
	}
	if (G_UNLIKELY(stream->gap_before_next)) {
		stream->held = message;
		return deliver_loss(stream, clock, stream->discarded ? 0 : 1);
	}
	stream->in_packet = true;
	stream->event = bt_message_event_borrow_event_const(message);
	stream->clock = time_of_event(stream, clock);
	stream->timestamp = clock;
	return true;
}

static void read_raw(struct stream *stream, struct raw_classes *classes, guint files)
{
	/* With fewer streams than files, some stream goes on in a second file. */
	if (!stream->event || stream->salvage || stream->frequency != NS_PER_S ||
	    graph_stream_count(stream->graph) != files)
		return;
	stream->raw = raw_open(classes, stream->path);
	if (stream->raw && raw_clock(stream->raw) != stream->clock)
		g_clear_pointer(&stream->raw, raw_close);
	if (!stream->raw)
		return;
	stream->event = NULL;
	stream->raw_event = true;
	close_graph(stream, false);
}

void streams_read_raw(const char *const *directories, const GPtrArray *streams)
{
	if (directories[1] || reading_is_plain())
		return;

	struct raw_classes *classes = raw_classes_read(directories[0]);
	g_autoptr(GPtrArray) files = classes ? find_stream_files(directories[0]) : NULL;

	for (guint i = 0; classes && i < streams->len; i++)
		read_raw(streams->pdata[i], classes, files->len);
	g_clear_pointer(&classes, raw_classes_unref);
}

/* As take_event(). */
static bool take_raw_event(struct stream *stream)
{
	stream->raw_held = stream->gap_before_next;
	if (stream->raw_held)
		return deliver_loss(stream, raw_timestamp(stream->raw), stream->discarded ? 0 : 1);
	stream->raw_event = true;
	stream->clock = raw_clock(stream->raw);
	return true;
}

/*
 * For an event that raw.c refuses: libbabeltrace2 reads the stream anew, and its item after those
 * that were sent is the next. So a sound stream needs no pass to check it beforehand.
 */
static bool leave_raw(struct stream *stream)
{
	struct graph *graph = graph_open(stream->directories, NULL);
	struct stream *again = stream_create(stream->directories, graph, stream->port);
	bool same = graph && stream->port < graph_stream_count(graph) && stream_advance(again) &&
		    g_strcmp0(again->path, stream->path) == 0;
	bool more = same;

	g_clear_pointer(&graph, graph_unref);
	while (more && again->items <= stream->items)
		more = stream_advance(again);
	if (same) {
		struct stream old = *stream;

		*stream = *again;
		*again = old;
	} else {
		send_damage("%s changed while it was read; its last events are missing",
			    stream->path);
		g_clear_pointer(&stream->raw, raw_close);
	}
	stream_destroy(again);
	return more;
}

static bool advance_raw(struct stream *stream)
{
	for (;;) {
		enum raw_step step = stream->raw_held ? RAW_EVENT : raw_advance(stream->raw);

		if (step == RAW_EVENT)
			return take_raw_event(stream);
		if (step == RAW_END)
			return false;
		if (step == RAW_REFUSED)
			return leave_raw(stream);

		const struct raw_packet *packet = raw_packet(stream->raw);

		if (step == RAW_PACKET_BEGIN) {
			stream->discarded = packet->discarded;
			stream->gap_before_next |= packet->after_missing;
			begin_packet_at(stream, packet->begin_clock);
		} else if (end_packet_at(stream, packet->end_clock)) {
			return true;
		}
	}
}

static bool advance_graph(struct stream *stream)
{
	for (const bt_message *message; (message = next_message(stream));) {
		switch (bt_message_get_type(message)) {
		case BT_MESSAGE_TYPE_EVENT:
			if (take_event(stream, message))
				return true;
			break;
		case BT_MESSAGE_TYPE_STREAM_BEGINNING:
			if (!begin_stream(stream,
					  bt_message_stream_beginning_borrow_stream_const(message)))
				return false;
			break;
		case BT_MESSAGE_TYPE_PACKET_BEGINNING:
			begin_packet(stream, message);
			break;
		case BT_MESSAGE_TYPE_PACKET_END:
			if (end_packet(stream, message))
				return true;
			break;
		case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
			note_discarded(stream, message);
			break;
		case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
			stream->gap_before_next = true;
			break;
		default:
			break;
		}
	}
	return false;
}

bool stream_advance(struct stream *stream)
{
	bool more = stream->raw ? advance_raw(stream) : advance_graph(stream);

	/* Whatever followed the damage is gone. */
	if (!more && stream->gap_before_next && stream->clock != 0)
		more = deliver_loss(stream, WIRE_MAX_CLOCK, 1);
	stream->items++;
	return more;
}

void stream_send(struct stream *stream, uint32_t trace)
{
	if (stream->raw_event) {
		raw_send(stream->raw, trace);
		return;
	}
	if (G_LIKELY(stream->event)) {
		send_event(graph_classes(stream->graph), trace, stream->event, stream->clock,
			   stream->cpu);
		return;
	}
	stream->loss.trace = trace;
	send_loss(&stream->loss);
}
