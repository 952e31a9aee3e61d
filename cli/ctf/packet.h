/* SPDX-License-Identifier: MIT */
/*
 * How LTTng 2.13 lays out packets and their index (CTF 1.8, sections 5 and 7.1). Threadline's own
 * writer uses the same layout. Packets are in the byte order of the machine that wrote them.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PACKET_MAGIC 0xc1fc1fc1u
#define METADATA_PACKET_MAGIC 0x75d11d57u
#define INDEX_MAGIC 0xc1f1dcc1u
#define CTF_UUID_SIZE 16

typedef uint64_t clock_value_t;

/* F(type, name), which read the same in C and in a trace's metadata. */
#define PACKET_HEADER_FIELDS(F)                 \
	F(uint32_t, magic)                      \
	F(uint8_t, uuid[16]) /* of the trace */ \
	F(uint32_t, stream_id)                  \
	F(uint64_t, stream_instance_id)
#define PACKET_CONTEXT_FIELDS(F)                                   \
	F(clock_value_t, timestamp_begin)                          \
	F(clock_value_t, timestamp_end)                            \
	F(uint64_t, content_size) /* in bits, as is the next */    \
	F(uint64_t, packet_size)                                   \
	F(uint64_t, packet_seq_num)                                \
	F(uint64_t, events_discarded) /* since the stream began */ \
	F(uint32_t, cpu_id)

/*
 * The first event follows with no padding. LTTng declares events_discarded as an unsigned long, so
 * on a 32-bit machine its packets match this only up to packet_seq_num.
 */
struct packet_start {
#define F(type, name) type name;
	PACKET_HEADER_FIELDS(F)
	PACKET_CONTEXT_FIELDS(F)
#undef F
} __attribute__((packed));

/* The header is the same in all packets of one stream; the context follows it. */
#define PACKET_CONTEXT_OFFSET offsetof(struct packet_start, timestamp_begin)

/* The name of a field in the metadata. It does not compile unless packets have that field. */
#define PACKET_FIELD(name) _Generic(((struct packet_start *) 0)->name, default : #name)

/* LTTng cuts the text of its metadata into packets too. */
struct metadata_packet_start {
	uint32_t magic;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t checksum, content_bits, packet_bits;
	uint8_t schemes_and_version[5];
} __attribute__((packed));
#define METADATA_MAJOR_INDEX 3
/* CTF 2 adds three spare bytes, and the header's own size. */
#define CTF2_METADATA_HEADER_SIZE (sizeof(struct metadata_packet_start) + 7)

/* index/STREAM.idx is this header and an entry for each packet, all big-endian. */
struct index_header {
	uint32_t magic, major, minor, entry_size;
};

struct index_entry {
	uint64_t offset, packet_bits, content_bits, begin_clock, end_clock, discarded, stream_class;
};
