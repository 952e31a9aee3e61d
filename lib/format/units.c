/* SPDX-License-Identifier: MIT */
/* Numbers with units, in integer arithmetic: the preload must not touch floating-point state. */
#include "lib/format/units.h"

#include <string.h>
#include <strings.h>

struct unit {
	const char *names; /* separated by spaces */
	uint64_t scale;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static uint64_t find_scale(const struct unit *unit, const char *name)
{
	size_t length = strlen(name);

	for (; unit->names; unit++) {
		for (const char *known = unit->names;; known++) {
			size_t known_length = strcspn(known, " ");

			if (known_length == length && strncasecmp(known, name, length) == 0)
				return unit->scale;
			known += known_length;
			if (!*known)
				break;
		}
	}
	return 0;
}

static bool parse_scaled(const char *text, const struct unit *units, uint64_t *result)
{
	const uint64_t finest = 1000000000000000000;
	unsigned __int128 value = 0;
	uint64_t divisor = 1;
	bool any_digit = false;

	for (; is_digit(*text); text++, any_digit = true) {
		value = value * 10 + (unsigned int) (*text - '0');
		if (value > INT64_MAX)
			return false;
	}
	if (*text == '.') {
		for (text++; is_digit(*text); text++, any_digit = true) {
			if (divisor == finest || value > INT64_MAX)
				continue;
			value = value * 10 + (unsigned int) (*text - '0');
			divisor *= 10;
		}
	}
	text += strspn(text, " ");

	uint64_t scale = find_scale(units, text);

	/* Zero is the same in every unit. */
	if (!any_digit || (scale == 0 && (value != 0 || *text)))
		return false;
	value = value * scale / divisor;
	*result = (uint64_t) value;
	return value <= INT64_MAX;
}

bool units_parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us \u00b5s \u03bcs", 1000 },
		{ "ms", 1000000 },
		{ "s sec", 1000000000 },
		{ "m min", 60000000000 },
		{ "h", 3600000000000 },
		{ 0 },
	};

	return parse_scaled(text, units, ns);
}

bool units_parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ " b", 1 },
		{ "k kb kib", 1 << 10 },
		{ "m mb mib", 1 << 20 },
		{ "g gb gib", 1 << 30 },
		{ 0 },
	};

	return parse_scaled(text, units, bytes);
}

bool units_parse_count(const char *text, uint64_t *count)
{
	static const struct unit units[] = { { "", 1 }, { 0 } };

	return !strchr(text, '.') && parse_scaled(text, units, count);
}
