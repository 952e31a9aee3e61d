/* SPDX-License-Identifier: MIT */
/* Reads the fixed parts of packets and index files, in either byte order. */
#include "cli/read/ctf/layout.h"

#include "cli/ctf/packet.h"
#include "cli/util/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEXT_START_SIZE 512

static bool read_part(const char *path, off_t offset, void *data, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return false;

	bool whole = pread(fd, data, size, offset) == (ssize_t) size;

	close(fd);
	return whole;
}

static bool is_magic(uint32_t value, uint32_t magic)
{
	return value == magic || value == GUINT32_SWAP_LE_BE(magic);
}

bool layout_is_stream(const char *path)
{
	uint32_t magic;

	return read_part(path, 0, &magic, sizeof(magic)) && is_magic(magic, PACKET_MAGIC);
}

bool layout_same_stream(const char *path, const char *other_path)
{
	char header[PACKET_CONTEXT_OFFSET], other[PACKET_CONTEXT_OFFSET];

	return read_part(path, 0, header, sizeof(header)) &&
	       read_part(other_path, 0, other, sizeof(other)) &&
	       memcmp(header, other, sizeof(header)) == 0;
}

uint64_t layout_begin_clock(const char *path)
{
	uint64_t clock;
	uint32_t magic;

	if (!read_part(path, 0, &magic, sizeof(magic)) ||
	    !read_part(path, offsetof(struct packet_start, timestamp_begin), &clock, sizeof(clock)))
		return 0;
	return magic == PACKET_MAGIC ? clock : GUINT64_SWAP_LE_BE(clock);
}

size_t layout_find_packet(const char *data, size_t size, size_t from)
{
	/* In either byte order, the magic begins with this byte. */
	const int first_byte = PACKET_MAGIC & 0xff;
	uint32_t magic;

	for (; from + sizeof(magic) <= size; from++) {
		const char *place =
			memchr(data + from, first_byte, size - sizeof(magic) + 1 - from);

		if (!place)
			break;
		from = place - data;
		memcpy(&magic, place, sizeof(magic));
		if (is_magic(magic, PACKET_MAGIC))
			return from;
	}
	return size;
}

static bool is_ctf2_packet(const struct metadata_packet_start *header)
{
	return is_magic(header->magic, METADATA_PACKET_MAGIC) &&
	       header->schemes_and_version[METADATA_MAJOR_INDEX] == 2;
}

bool layout_is_ctf2(const char *metadata_path)
{
	struct metadata_packet_start header;

	return read_part(metadata_path, 0, &header, sizeof(header)) &&
	       (*(const char *) &header == *CTF2_SEPARATOR || is_ctf2_packet(&header));
}

/* LTTng 2.16 writes plain text, with the UUID near its start. */
static char *uuid_in_text(const char *path)
{
	g_autoptr(GRegex) regex = g_regex_new(
		"^(?|/\\* CTF 1\\.8 \\*/\\s+trace \\{[^}]*?uuid = \"([-0-9a-f]{36})\"|" CTF2_SEPARATOR
		"\\{[^}]*?\"uuid\": *\\[([\\d,\\s]+)\\])",
		G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	char start[TEXT_START_SIZE + 1] = "";

	read_part(path, 0, start, TEXT_START_SIZE);
	return g_regex_match(regex, start, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *layout_metadata_uuid(const char *path)
{
	struct metadata_packet_start header;

	if (!read_part(path, 0, &header, sizeof(header)) ||
	    !is_magic(header.magic, METADATA_PACKET_MAGIC))
		return uuid_in_text(path);
	return text_uuid(header.uuid, sizeof(header.uuid));
}

/* Offsets from the start of a packet of metadata. */
struct metadata_extent {
	size_t text, content_end, packet_end;
};

/* False if HEADER makes no sense. */
static bool read_extent(const struct metadata_packet_start *header, struct metadata_extent *extent)
{
	bool swap = header->magic != METADATA_PACKET_MAGIC;

	*extent = (struct metadata_extent){
		is_ctf2_packet(header) ? CTF2_METADATA_HEADER_SIZE : sizeof(*header),
		(swap ? GUINT32_SWAP_LE_BE(header->content_bits) : header->content_bits) / 8,
		(swap ? GUINT32_SWAP_LE_BE(header->packet_bits) : header->packet_bits) / 8,
	};
	return is_magic(header->magic, METADATA_PACKET_MAGIC) &&
	       extent->text <= extent->content_end && extent->content_end <= extent->packet_end;
}

static bool starts_as_metadata_packet(const char *path, off_t size)
{
	const uint32_t magics[] = { METADATA_PACKET_MAGIC,
				    GUINT32_SWAP_LE_BE(METADATA_PACKET_MAGIC) };
	uint32_t start;
	size_t length = MIN((size_t) size, sizeof(start));

	return read_part(path, 0, &start, length) &&
	       (memcmp(&start, &magics[0], length) == 0 || memcmp(&start, &magics[1], length) == 0);
}

off_t layout_broken_metadata_packet(const char *path)
{
	struct metadata_packet_start header;
	struct metadata_extent extent;
	struct stat status;

	if (stat(path, &status) != 0 || !starts_as_metadata_packet(path, status.st_size))
		return -1;
	for (off_t offset = 0; offset < status.st_size; offset += extent.packet_end)
		if (!read_part(path, offset, &header, sizeof(header)) ||
		    !read_extent(&header, &extent) ||
		    extent.content_end > (size_t) (status.st_size - offset))
			return offset;
	return -1;
}

/* False if DATA is not in packets. */
static bool unpack_metadata(const char *data, size_t size, GString *text)
{
	struct metadata_packet_start header;
	struct metadata_extent extent;
	size_t offset = 0;

	for (; offset + sizeof(header) <= size; offset += extent.packet_end) {
		memcpy(&header, data + offset, sizeof(header));
		if (!read_extent(&header, &extent) || size - offset < extent.text)
			break;
		g_string_append_len(text, data + offset + extent.text,
				    MIN(extent.content_end, size - offset) - extent.text);
	}
	return offset > 0;
}

char *layout_metadata_text(const char *path, bool *in_packets)
{
	g_autofree char *data = NULL;
	gsize size;

	*in_packets = false;
	if (!g_file_get_contents(path, &data, &size, NULL))
		return NULL;

	GString *text = g_string_new(NULL);

	*in_packets = unpack_metadata(data, size, text);
	if (!*in_packets)
		g_string_append_len(text, data, size);
	else if (!g_str_has_prefix(text->str, CTF1_SIGNATURE) && *text->str != *CTF2_SEPARATOR)
		g_string_prepend(text, CTF1_SIGNATURE " */\n");
	return g_string_free(text, FALSE);
}

/* Only the last fragment can be cut short, and then its braces or quotes do not pair up. */
static char *whole_fragments(const char *text)
{
	const char *last = strrchr(text, *CTF2_SEPARATOR);

	if (layout_json_depth(last) > 0)
		return g_strdup(text);
	return last > text ? g_strndup(text, last - text) : NULL;
}

size_t layout_json_depth(const char *json)
{
	size_t depth = 0, deepest = 0;
	bool quoted = false;

	for (; *json; json++) {
		if (*json == '\\' && json[1])
			json++;
		else if (*json == '"')
			quoted = !quoted;
		else if (!quoted && (*json == '{' || *json == '['))
			depth++;
		else if (!quoted && (*json == '}' || *json == ']') && depth-- == 0)
			return 0;
		deepest = MAX(deepest, depth);
	}
	return depth == 0 ? deepest : 0;
}

char *layout_whole_metadata(const char *path)
{
	/* LTTng indents whatever is inside a declaration. */
	static const char declaration_end[] = "\n};\n";
	bool in_packets;
	g_autofree char *text = layout_metadata_text(path, &in_packets);

	if (text && *text == *CTF2_SEPARATOR)
		return whole_fragments(text);

	const char *end = text ? g_strrstr(text, declaration_end) : NULL;

	return end ? g_strndup(text, end - text + strlen(declaration_end)) : NULL;
}

uint64_t layout_indexed_size(const char *index_path)
{
	struct index_header header;
	struct index_entry last;
	struct stat status;

	if (stat(index_path, &status) != 0 || !read_part(index_path, 0, &header, sizeof(header)) ||
	    GUINT32_FROM_BE(header.magic) != INDEX_MAGIC)
		return 0;

	uint64_t entry_size = GUINT32_FROM_BE(header.entry_size);
	uint64_t entries = (status.st_size - sizeof(header)) / MAX(entry_size, sizeof(last));

	if (entries == 0 || !read_part(index_path, sizeof(header) + (entries - 1) * entry_size,
				       &last, sizeof(last)))
		return 0;
	return GUINT64_FROM_BE(last.offset) + GUINT64_FROM_BE(last.content_bits) / 8;
}

GByteArray *layout_index(const size_t *offsets, size_t count)
{
	struct index_header header = { GUINT32_TO_BE(INDEX_MAGIC), GUINT32_TO_BE(1), 0,
				       GUINT32_TO_BE(sizeof(struct index_entry)) };
	GByteArray *index = g_byte_array_new();

	g_byte_array_append(index, (guint8 *) &header, sizeof(header));
	for (size_t i = 0; i < count; i++) {
		struct index_entry entry = {
			.offset = GUINT64_TO_BE(offsets[i] - offsets[0]),
			.packet_bits = GUINT64_TO_BE((offsets[i + 1] - offsets[i]) * 8),
		};

		g_byte_array_append(index, (guint8 *) &entry, sizeof(entry));
	}
	return index;
}
