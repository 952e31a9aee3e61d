/* SPDX-License-Identifier: MIT */
/* One stream as a sequence of events and losses, in order of time and past any damage. */
#pragma once

#include "cli/read/ctf/graph.h"
#include "cli/read/ctf/wire.h"
#include "cli/util/nanoseconds.h"

struct stream {
	/* The item at hand: an event, or else `loss`. */
	uint64_t clock;
	const bt_event *event;
	struct wire_loss loss;

	const bt_stream *description; /* NULL until a message has been read */
	const char *const *directories;
	struct graph *graph;
	unsigned int port;
	uint64_t items;           /* so far */
	struct salvage *salvage;  /* once damage was found */
	struct raw *raw;          /* in place of the graph, after streams_read_raw() */
	bool raw_event, raw_held; /* as `event` and `held`, for that */
	const bt_message *held;   /* an event that waits behind the loss at hand */
	char *path;               /* NULL if it failed before its first message */
	uint64_t frequency, packets;
	uint64_t timestamp; /* of the latest event, which may have happened earlier */
	const bt_event_class *last_class;
	bool last_class_is_ours;
	uint64_t packet_begin_clock, packet_end_clock;
	uint64_t discarded; /* announced for the current packet, and not yet delivered */
	bool in_packet;     /* an event of the current packet has been delivered */
	bool gap_before_next, warned_of_time;
	int cpu;
};

/* For a stream of GRAPH, which was opened from DIRECTORIES. */
struct stream *stream_create(const char *const *directories, struct graph *graph,
			     unsigned int port);
/* For one file of a trace that cannot be opened whole. */
struct stream *stream_create_salvaged(const char *path);
void stream_destroy(struct stream *stream);

/* Takes those of a trace's STREAMS, each at its first item, from libbabeltrace2 that raw.c can
 * read. */
void streams_read_raw(const char *const *directories, const GPtrArray *streams);

/* Moves to the first or next item; false at the end. */
bool stream_advance(struct stream *stream);
void stream_send(struct stream *stream, uint32_t trace);
