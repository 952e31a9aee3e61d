/* SPDX-License-Identifier: MIT */
/* Reads the exception tables of a function. They are trusted, as the unwinder trusts them. */
#include "lib/preload/elf/lsda.h"

#define ENCODING_OMITTED 0xff
#define ENCODING_ULEB128 0x01

static uint64_t read_leb128(const uint8_t **at, bool is_signed)
{
	uint64_t value = 0;
	unsigned int shift = 0;
	uint8_t byte;

	do {
		byte = *(*at)++;
		value |= shift < 64 ? (uint64_t) (byte & 0x7f) << shift : 0;
		shift += 7;
	} while (byte & 0x80);
	return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

bool lsda_find(const uint8_t *table, uintptr_t offset, struct call_site *site)
{
	const uint8_t *at = table;

	if (!at || *at++ != ENCODING_OMITTED) /* the base of the landing pads */
		return false;
	if (*at++ != ENCODING_OMITTED) /* the types */
		read_leb128(&at, false);
	if (*at++ != ENCODING_ULEB128)
		return false;

	uint64_t size = read_leb128(&at, false);
	const uint8_t *end = at + size;

	while (at < end) {
		site->start = read_leb128(&at, false);

		uint64_t length = read_leb128(&at, false);

		site->landing_pad = read_leb128(&at, false);

		uint64_t action = read_leb128(&at, false);

		site->actions = action ? end + action - 1 : NULL;
		if (offset - site->start < length)
			return true;
	}
	return false;
}

unsigned int lsda_clauses_from(const struct call_site *site, int64_t selector)
{
	unsigned int clauses = 0;

	for (const uint8_t *at = site->actions; at;) {
		int64_t filter = (int64_t) read_leb128(&at, true);
		const uint8_t *link = at;
		int64_t next = (int64_t) read_leb128(&at, true);

		/* A filter of 0 is a cleanup. */
		if (filter != 0 && (clauses || filter == selector))
			clauses++;
		at = next ? link + next : NULL;
	}
	return clauses;
}
