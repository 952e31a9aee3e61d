/* SPDX-License-Identifier: MIT */
/*
 * libbabeltrace2 reads whole traces and cannot go on after a bad packet. So runs of packets are
 * copied to a temporary trace of their own, which also gives direct access to any one packet.
 */
#include "cli/inspect/verify.h"

#include "cli/ctf/files.h"
#include "cli/inspect/batch-fields.h"
#include "cli/model/objects.h"
#include "cli/read/ctf/graph.h"
#include "cli/read/ctf/guard.h"
#include "cli/util/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Each run costs one parse of the metadata, and this much temporary space. */
#define RUN_SIZE (32u << 20)
#define MAX_FAILED_RUNS 64 /* a stream, which bounds the time spent on a ruined one */

struct reading {
	struct survey_stream *stream;
	const struct event_listener *listener;
	struct locator locator;
	guint next, limit;            /* the packets of this run that are still to end */
	struct survey_packet *packet; /* being read; NULL if the layout is not understood */
	bool locating;                /* all of it has been found so far */
};

static int64_t time_of(const bt_clock_snapshot *snapshot)
{
	int64_t ns;

	if (bt_clock_snapshot_get_ns_from_origin(snapshot, &ns) == 0)
		return ns;
	bt_current_thread_clear_error();
	return TIME_UNKNOWN;
}

static void lose_place(struct reading *reading, const char *what)
{
	reading->locating = false;
	survey_add_problem(reading->stream,
			   "packet %u: the layout is not understood from byte %" PRIu64
			   " on, where %s does not agree with libbabeltrace2",
			   reading->next, reading->locator.bit / 8, what);
}

static void note_cpu(struct survey_stream *stream, const bt_packet *packet)
{
	const bt_field *context = bt_packet_borrow_context_field_const(packet);
	const bt_field *cpu =
		context ? bt_field_structure_borrow_member_field_by_name_const(context, "cpu_id")
			: NULL;

	if (cpu && bt_field_get_class_type(cpu) == BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)
		stream->cpu = bt_field_integer_unsigned_get_value(cpu);
}

static void begin_packet(struct reading *reading, const bt_message *message)
{
	const bt_packet *seen = bt_message_packet_beginning_borrow_packet_const(message);
	const bt_stream_class *class =
		bt_stream_borrow_class_const(bt_packet_borrow_stream_const(seen));

	note_cpu(reading->stream, seen);
	if (reading->next == reading->limit)
		return;

	struct survey_packet *packet = survey_packet(reading->stream, reading->next);
	const bt_clock_snapshot *begin =
		bt_stream_class_packets_have_beginning_default_clock_snapshot(class)
			? bt_message_packet_beginning_borrow_default_clock_snapshot_const(message)
			: NULL;

	reading->packet = packet;
	reading->locating = true;
	locator_begin_packet(&reading->locator, packet->offset, packet->content_bits,
			     packet->stream_id);
	if (!begin || bt_clock_snapshot_get_value(begin) != packet->begin_clock ||
	    bt_stream_class_get_id(class) != packet->stream_id) {
		reading->locator.bit = 8 * packet->offset;
		lose_place(reading, "the packet's context");
		return;
	}
	packet->begin_ns = time_of(begin);
	if (bt_clock_class_cycles_to_ns_from_origin(
		    bt_clock_snapshot_borrow_clock_class_const(begin), packet->end_clock,
		    &packet->end_ns) != 0)
		bt_current_thread_clear_error();
}

static void end_packet(struct reading *reading)
{
	if (!reading->packet)
		return;
	if (reading->locating && reading->locator.bit != reading->locator.end)
		lose_place(reading, "the end of the last event");
	reading->packet->verified = reading->locating;
	reading->packet = NULL;
	reading->locating = false;
	reading->next++;
}

static struct survey_class *find_class(struct survey_trace *trace, const bt_message *message)
{
	const bt_event_class *seen =
		bt_event_borrow_class_const(bt_message_event_borrow_event_const(message));
	struct survey_class key = {
		.stream_id = bt_stream_class_get_id(bt_event_class_borrow_stream_class_const(seen)),
		.id = bt_event_class_get_id(seen),
	};
	struct survey_class *class = g_hash_table_lookup(trace->classes, &key);

	if (class)
		return class;
	key.name = g_strdup(bt_event_class_get_name(seen) ? bt_event_class_get_name(seen) : "");
	class = g_memdup2(&key, sizeof(key));
	g_hash_table_add(trace->classes, class);
	return class;
}

static void tell_listener(const struct reading *reading, const bt_message *message,
			  struct located_event *event)
{
	const bt_clock_snapshot *when =
		bt_message_event_borrow_default_clock_snapshot_const(message);

	event->clock = bt_clock_snapshot_get_value(when);
	event->time_ns = time_of(when);
	event->fields = reading->locator.fields;
	batch_fields_append(reading->locator.fields, event->name);
	reading->listener->event(reading->listener->data, event);
	g_array_set_size(reading->locator.fields, 0);
}

static void take_event(struct reading *reading, const bt_message *message)
{
	struct survey_class *class = find_class(reading->stream->trace, message);
	uint64_t start = 0;

	class->count++;
	reading->stream->events++;
	if (reading->packet)
		reading->packet->events++;
	if (reading->locating && !locate_event(&reading->locator, message, &start)) {
		g_autofree char *what =
			g_strdup_printf("the %s of %s", reading->locator.name->str, class->name);

		lose_place(reading, what);
	}
	if (!reading->locating) {
		class->bytes = UNKNOWN_COUNT;
		return;
	}

	struct located_event event = { .name = class->name,
				       .offset = start / 8,
				       .size = (reading->locator.bit + 7) / 8 - start / 8 };

	if (class->bytes != UNKNOWN_COUNT)
		class->bytes += event.size;
	if (reading->listener)
		tell_listener(reading, message, &event);
}

static bool read_messages(struct reading *reading, struct graph *graph)
{
	g_autoptr(GError) error = NULL;
	const bt_message *message;

	while (graph_stream_count(graph) > 0 && (message = graph_next(graph, 0, &error))) {
		bt_message_type type = bt_message_get_type(message);

		if (type == BT_MESSAGE_TYPE_EVENT)
			take_event(reading, message);
		else if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING)
			begin_packet(reading, message);
		else if (type == BT_MESSAGE_TYPE_PACKET_END)
			end_packet(reading);
	}
	graph_unref(graph);
	reading->packet = NULL;
	reading->locating = false;
	return !error;
}

static bool stage(const char *name, const void *data, size_t size, GError **error)
{
	if (!guard_scratch())
		return fail_errno(error, "cannot create a directory in %s (set TMPDIR)",
				  g_get_tmp_dir());

	g_autofree char *path = g_build_filename(guard_scratch(), name, NULL);

	/* GLib 2.74 would write over an old file without truncating it. */
	remove(path);
	return g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static struct graph *open_staged(GError **error)
{
	return graph_open((const char *[]){ guard_scratch(), NULL }, error);
}

static uint64_t packet_end(const struct survey_stream *stream, guint index)
{
	return survey_packet(stream, index)->offset + survey_packet(stream, index)->size;
}

/* At least one packet, and those that follow it directly, up to SIZE bytes. */
static guint run_limit(const struct survey_stream *stream, guint first, guint limit, uint64_t size)
{
	guint end = first + 1;

	while (end < limit && survey_packet(stream, end)->offset == packet_end(stream, end - 1) &&
	       packet_end(stream, end) - survey_packet(stream, first)->offset <= size)
		end++;
	return end;
}

static bool read_runs(struct reading *reading, guint limit, GError **error)
{
	struct survey_stream *stream = reading->stream;
	uint64_t size = RUN_SIZE;

	for (unsigned int failures = 0; reading->next < limit;) {
		uint64_t offset = survey_packet(stream, reading->next)->offset;

		reading->limit = run_limit(stream, reading->next, limit, size);
		if (!stage("stream", survey_bytes(stream) + offset,
			   packet_end(stream, reading->limit - 1) - offset, error))
			return false;

		struct graph *graph = open_staged(NULL);

		if (graph)
			read_messages(reading, graph);
		if (reading->next == reading->limit) {
			size = RUN_SIZE;
		} else if (++failures == MAX_FAILED_RUNS) {
			g_ptr_array_add(stream->problems,
					g_strdup_printf("gave up at packet %u", reading->next));
			break;
		} else if (!graph && reading->limit > reading->next + 1) {
			/* Any packet of a run can keep it from opening. */
			size = (packet_end(stream, reading->limit - 1) - offset) / 2;
		} else {
			survey_add_problem(stream,
					   "packet %u: libbabeltrace2 cannot read all of it",
					   reading->next);
			reading->next++;
		}
	}
	return true;
}

static bool read_whole_file(struct reading *reading, GError **error)
{
	struct survey_stream *stream = reading->stream;

	if (!stage("stream", stream->size ? survey_bytes(stream) : NULL, stream->size, error))
		return false;

	struct graph *graph = open_staged(NULL);

	if (!graph || !read_messages(reading, graph))
		survey_add_problem(stream, "libbabeltrace2 cannot read all of it");
	return true;
}

bool verify_metadata(struct survey_trace *trace, GError **error)
{
	if (!stage("stream", NULL, 0, error) ||
	    !stage(METADATA_FILE, trace->metadata, strlen(trace->metadata), error))
		return false;

	g_autoptr(GError) cause = NULL;
	struct graph *graph = open_staged(&cause);

	if (graph) {
		graph_unref(graph);
		return true;
	}
	g_free(trace->dialect.problem);
	trace->dialect.problem =
		g_strdup_printf("libbabeltrace2 cannot parse its metadata (%s)",
				trace->metadata_fault ? trace->metadata_fault : cause->message);
	trace->unreadable = true;
	return true;
}

bool verify_packets(struct survey_stream *stream, guint first, guint limit,
		    const struct event_listener *listener, GError **error)
{
	const struct survey_trace *trace = stream->trace;
	struct reading reading = { .stream = stream, .listener = listener, .next = first };
	g_autoptr(GArray) fields = listener ? located_list_create() : NULL;

	if (trace->unreadable)
		return true;
	if (!stage(METADATA_FILE, trace->metadata, strlen(trace->metadata), error))
		return false;
	locator_init(&reading.locator, &trace->dialect, survey_bytes(stream));
	reading.locator.fields = fields;

	bool done = trace->dialect.problem ? read_whole_file(&reading, error)
					   : read_runs(&reading, limit, error);

	locator_deinit(&reading.locator);
	return done;
}
