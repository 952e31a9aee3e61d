/* SPDX-License-Identifier: MIT */
/* How LTTng 2.13 starts a packet, in both domains and in this machine's byte order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PACKET_MAGIC 0xc1fc1fc1u
#define METADATA_PACKET_MAGIC 0x75d11d57u

struct packet_header {
	uint32_t magic;
	uint8_t uuid[16]; /* of the trace */
	uint32_t stream_class;
	uint64_t stream;
	uint64_t begin, end; /* the end is 0 until the packet is finished */
	uint64_t content_bits, packet_bits;
	uint64_t sequence;
	unsigned long discarded; /* events, since the stream began */
	uint32_t cpu;
};

/* The first event follows with no padding. */
#define PACKET_HEADER_SIZE (offsetof(struct packet_header, cpu) + sizeof(uint32_t))

struct metadata_packet_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t checksum, content_bits, packet_bits;
};

/*
 * Names the directory where a recording's own consumer daemon saves the packets that a death left
 * unfinished, a file for each ring. The suffix marks a ring that held more than its file does.
 */
#define RESCUE_VARIABLE "THREADLINE_RESCUE"
#define RESCUE_PARTIAL_SUFFIX ".partial"
/* An empty file there, which shows that the daemon can read its rings. */
#define RESCUE_WITNESS "witness"
