/* SPDX-License-Identifier: MIT */
/* Recognises the layouts of LTTng and of our own writer in a trace's metadata. */
#include "cli/inspect/dialect.h"

#include "cli/ctf/packet.h"
#include "cli/inspect/ctf2.h"
#include "cli/read/ctf/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Its fields may be integers that are declared in place. */
#define STRUCT_BODY "\\{((?:[^{}]++|\\{[^{}]*+\\})*+)\\}"

struct phrase_key {
	char text[320];
};

uint64_t read_bits(const uint8_t *data, uint64_t bit, unsigned int bits, bool big_endian)
{
	unsigned int skipped = bit % 8, size = (skipped + bits + 7) / 8;
	unsigned __int128 value = 0;

	for (unsigned int i = 0; i < size; i++)
		value = value << 8 | data[bit / 8 + (big_endian ? i : size - 1 - i)];
	value >>= big_endian ? 8 * size - skipped - bits : skipped;
	return (uint64_t) (value & (((unsigned __int128) 1 << bits) - 1));
}

/* The first group of the first match, or NULL. */
static char *capture(const char *text, const char *expression)
{
	g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Of the integer type with this alias, in bytes; 0 if it is not one of the usual four. */
static unsigned int type_attribute(const char *metadata, const char *type, const char *attribute)
{
	g_autofree char *expression = g_strdup_printf(
		"typealias integer \\{[^}]*?\\b%s = (8|16|32|64);[^}]*\\} := %s;", attribute, type);
	g_autofree char *bits = capture(metadata, expression);

	return bits ? g_ascii_strtoull(bits, NULL, 10) / 8 : 0;
}

/* LTTng 2.16 has no aliases, and add_slots() calls its integers uintN_t. */
static unsigned int type_size(const char *metadata, const char *type)
{
	unsigned int size = type_attribute(metadata, type, "size");
	g_autofree char *bits = capture(type, "^uint(8|16|32|64)_t$");

	return size || !bits ? size : g_ascii_strtoull(bits, NULL, 10) / 8;
}

static unsigned int widest_alignment(const char *metadata)
{
	unsigned int alignment = type_attribute(metadata, "uint64_t", "align");
	g_autofree char *bits = capture(metadata, "integer \\{ size = 64; align = (8|16|32|64);");

	return alignment || !bits ? MAX(1, alignment) : g_ascii_strtoull(bits, NULL, 10) / 8;
}

static char *replace(const char *text, const char *expression, const char *replacement)
{
	g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW, 0, NULL);
	char *result = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);

	return result ? result : g_strdup("");
}

static unsigned int align_up(unsigned int offset, unsigned int alignment)
{
	return (offset + alignment - 1) & -alignment;
}

static bool add_slot(struct dialect *dialect, const char *metadata, const char *declaration,
		     bool in_context)
{
	g_autofree char *type = capture(declaration, "^([\\w ]*?\\w) +\\w+(?:\\[16\\])?$");
	unsigned int size = type ? type_size(metadata, type) : 0;
	bool is_uuid = g_str_has_suffix(declaration, "]");

	if (size == 0 || (is_uuid && size != 1))
		return false;

	struct slot slot = {
		.name = capture(declaration, "(\\w+)(?:\\[16\\])?$"),
		.in_context = in_context,
		.offset = align_up(dialect->prefix_size, MIN(size, dialect->max_alignment)),
		.size = is_uuid ? CTF_UUID_SIZE : size,
	};

	dialect->prefix_size = slot.offset + slot.size;
	g_array_append_val(dialect->slots, slot);
	return true;
}

static bool add_slots(struct dialect *dialect, const char *metadata, const char *expression,
		      bool in_context)
{
	g_autofree char *body = capture(metadata, expression);
	g_autofree char *code = replace(body ? body : "", "//[^\\n]*", "");
	g_autofree char *named = replace(code, "integer \\{ size = (\\d+);[^}]*\\}", "uint\\1_t");
	g_auto(GStrv) declarations = g_strsplit(named, ";", 32);

	for (char **each = declarations; *each; each++)
		if (*g_strstrip(*each) && !add_slot(dialect, metadata, *each, in_context))
			return false;
	return body != NULL;
}

static struct phrase_key phrase_key(uint64_t stream, uint64_t event, const char *field)
{
	struct phrase_key key;

	snprintf(key.text, sizeof(key.text), "%" PRIu64 " %" PRIu64 " %s", stream, event, field);
	return key;
}

static void remember(struct dialect *dialect, struct phrase_key key, int64_t value)
{
	g_hash_table_insert(dialect->phrases, g_strdup(key.text), g_memdup2(&value, sizeof(value)));
}

static uint64_t number_after(const char *block, const char *phrase)
{
	const char *found = strstr(block, phrase);

	return found ? g_ascii_strtoull(found + strlen(phrase), NULL, 10) : 0;
}

static enum event_header recognise_header(const char *block)
{
	g_autofree char *id_bits =
		capture(block, "event\\.header := struct \\{\\s*enum : integer \\{ size = (\\d+);");

	if (strstr(block, "event.header := struct event_header_compact;") ||
	    !g_strcmp0(id_bits, "5"))
		return HEADER_COMPACT;
	if (strstr(block, "event.header := struct event_header_large;") ||
	    !g_strcmp0(id_bits, "16"))
		return HEADER_LARGE;
	return g_regex_match_simple(
		       "event\\.header := struct \\{\\s*uint32_t id;\\s*\\w+ timestamp;", block,
		       G_REGEX_RAW, 0)
		       ? HEADER_PLAIN
		       : HEADER_UNKNOWN;
}

static void read_block(struct dialect *dialect, const char *block, const GRegex *array)
{
	bool is_stream = g_str_has_prefix(block, "stream {");
	uint64_t id = number_after(block, "\tid = ");
	uint64_t stream = is_stream ? id : number_after(block, "\tstream_id = ");
	g_autoptr(GMatchInfo) match = NULL;

	if (is_stream)
		remember(dialect, phrase_key(stream, NO_EVENT, ""), recognise_header(block));
	else if (!g_str_has_prefix(block, "event {"))
		return;
	for (g_regex_match(array, block, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);
		g_autofree char *length = g_match_info_fetch(match, 2);

		remember(dialect, phrase_key(stream, is_stream ? NO_EVENT : id, name),
			 g_ascii_isdigit(*length) ? g_ascii_strtoll(length, NULL, 10)
						  : TEXT_COUNTED);
	}
}

static void slot_clear(void *slot)
{
	g_free(((struct slot *) slot)->name);
}

static char *read_packet_prefix(struct dialect *dialect, const char *metadata)
{
	static const char *const needed[] = {
		PACKET_FIELD(magic),           PACKET_FIELD(stream_id),
		PACKET_FIELD(timestamp_begin), PACKET_FIELD(timestamp_end),
		PACKET_FIELD(content_size),    PACKET_FIELD(packet_size),
	};

	if (!add_slots(dialect, metadata, "packet\\.header := struct " STRUCT_BODY, false) ||
	    !add_slots(dialect, metadata,
		       "(?:struct packet_context|packet\\.context := struct) " STRUCT_BODY, true))
		return g_strdup(
			"its packet header or context is not declared as LTTng declares them");
	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (!dialect_slot(dialect, needed[i]))
			return g_strdup_printf("its packets have no field %s", needed[i]);
	return NULL;
}

static void read_phrases(struct dialect *dialect, const char *metadata)
{
	g_autofree char *order = capture(metadata, "\ntrace \\{[^}]*?byte_order = (\\w+);");
	g_autoptr(GRegex) array =
		g_regex_new("[ \t]_?(\\w+) *\\[ *([\\w.]+) *\\];", G_REGEX_RAW, 0, NULL);
	g_auto(GStrv) blocks =
		g_regex_split_simple("\n(?=event \\{|stream \\{)", metadata, G_REGEX_RAW, 0);

	*dialect = (struct dialect){
		.big_endian = order && strcmp(order, "le") != 0,
		.max_alignment = widest_alignment(metadata),
		.slots = g_array_new(FALSE, FALSE, sizeof(struct slot)),
		.phrases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
	};
	g_array_set_clear_func(dialect->slots, slot_clear);
	dialect->problem = read_packet_prefix(dialect, metadata);
	for (char **block = blocks; *block; block++)
		read_block(dialect, *block, array);
}

void dialect_init(struct dialect *dialect, const char *metadata)
{
	g_autofree char *phrases =
		g_str_has_prefix(metadata, CTF2_SEPARATOR) ? ctf2_phrases(metadata) : NULL;

	read_phrases(dialect, phrases ? phrases : metadata);
}

void dialect_deinit(struct dialect *dialect)
{
	g_free(dialect->problem);
	g_array_unref(dialect->slots);
	g_hash_table_unref(dialect->phrases);
}

const struct slot *dialect_slot(const struct dialect *dialect, const char *name)
{
	for (guint i = 0; i < dialect->slots->len; i++) {
		const struct slot *slot = &g_array_index(dialect->slots, struct slot, i);

		if (strcmp(slot->name, name) == 0 && slot->size <= sizeof(uint64_t))
			return slot;
	}
	return NULL;
}

enum event_header dialect_header(const struct dialect *dialect, uint64_t stream)
{
	const int64_t *kind =
		g_hash_table_lookup(dialect->phrases, phrase_key(stream, NO_EVENT, "").text);

	return kind ? (enum event_header) * kind : HEADER_UNKNOWN;
}

int64_t dialect_text_length(const struct dialect *dialect, uint64_t stream, uint64_t event,
			    const char *field)
{
	const int64_t *length =
		g_hash_table_lookup(dialect->phrases, phrase_key(stream, event, field).text);

	return length && *field ? *length : TEXT_TERMINATED;
}
