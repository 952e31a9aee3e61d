/* SPDX-License-Identifier: MIT */
/*
 * Reads a stream of batches straight from its bytes, where libbabeltrace2 would build an object for
 * each word. It takes only a stream whose packets are sound, stops before an event that is not, and
 * tells of packets as libbabeltrace2 does. So all that is said of damage and loss comes from
 * stream.c.
 */
#pragma once

#include "cli/read/ctf/raw-classes.h"

struct raw;

enum raw_step {
	RAW_EVENT,
	RAW_PACKET_BEGIN,
	RAW_PACKET_END,
	RAW_END,
	RAW_REFUSED,
};

struct raw_packet {
	uint64_t begin_clock, end_clock;
	uint64_t discarded; /* events, since the packet before */
	bool after_missing; /* whole packets are missing before it */
};

/* The stream at its first event; NULL if it has none, or is not for this reader. */
struct raw *raw_open(struct raw_classes *classes, const char *path);
void raw_close(struct raw *raw);

/* Of the event at hand, as `clock` and `timestamp` in struct stream. */
uint64_t raw_timestamp(const struct raw *raw);
uint64_t raw_clock(const struct raw *raw);
void raw_send(struct raw *raw, uint32_t trace);
/* Of the step at hand. What it says of loss is valid from the second on. */
const struct raw_packet *raw_packet(const struct raw *raw);
/* After RAW_REFUSED, it can only be closed. */
enum raw_step raw_advance(struct raw *raw);
