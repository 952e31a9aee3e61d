/* SPDX-License-Identifier: MIT */
/*
 * The little that can be known of a trace's files without parsing its metadata: magic numbers,
 * and LTTng's packet index. It is enough to group chunks, and to find the packets around damage.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* CTF 1.8 metadata that is not in packets must begin so. */
#define CTF1_SIGNATURE "/* CTF 1.8"
/* CTF 2's metadata is a sequence of JSON objects, each after this character. */
#define CTF2_SEPARATOR "\x1e"
/* It takes libbabeltrace2 2.1. */
#define READS_CTF2 (BABELTRACE_MINOR >= 1)

/* Whether the file begins as a CTF packet does. */
bool layout_is_stream(const char *path);
/* Whether two files begin with the same packet header, and so are parts of one stream. */
bool layout_same_stream(const char *path, const char *other_path);
/* When the file's first packet begins, if LTTng wrote it. */
uint64_t layout_begin_clock(const char *path);
/* The offset of the first packet at or after FROM; SIZE if there is none. */
size_t layout_find_packet(const char *data, size_t size, size_t from);

bool layout_is_ctf2(const char *metadata_path);
/* The trace's UUID as the metadata spells it, if LTTng wrote the metadata; else NULL. */
char *layout_metadata_uuid(const char *path);
/* The offset of a packet of the metadata that is cut short or makes no sense; -1 if there is none.
 */
off_t layout_broken_metadata_packet(const char *path);
/* All of the metadata's text; NULL if the file cannot be read. */
char *layout_metadata_text(const char *path, bool *in_packets);
/* The metadata's text up to the end of its last whole declaration; NULL if there is none. */
char *layout_whole_metadata(const char *path);
/* How deep a fragment of CTF 2 metadata nests; 0 if its brackets do not pair up. */
size_t layout_json_depth(const char *json);

/* How long a stream must at least be, according to this index; 0 if that is unknown. */
uint64_t layout_indexed_size(const char *index_path);
/* An index for COUNT packets, which lie between COUNT + 1 offsets. The first one becomes 0. */
GByteArray *layout_index(const size_t *offsets, size_t count);
