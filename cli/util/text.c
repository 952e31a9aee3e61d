/* SPDX-License-Identifier: MIT */
/* Printable names, hexadecimal, and quantities with units. */
#include "cli/util/text.h"

#include "cli/util/error.h"
#include "lib/format/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool text_is_layout_control(gunichar c)
{
	return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

void text_append_printable(GString *out, const char *text)
{
	while (*text) {
		gunichar c = g_utf8_get_char_validated(text, -1);

		if (c >= (gunichar) -2 || g_unichar_iscntrl(c)) {
			g_string_append_printf(out, "\\x%02x", (unsigned char) *text++);
			continue;
		}
		if (text_is_layout_control(c))
			g_string_append_printf(out, "\\u%04x", c);
		else
			g_string_append_unichar(out, c);
		text = g_utf8_next_char(text);
	}
}

char *text_printable(const char *text)
{
	GString *out = g_string_new(NULL);

	text_append_printable(out, text);
	return g_string_free(out, FALSE);
}

char *text_normalize(const char *text, GNormalizeMode mode)
{
	return g_utf8_validate(text, -1, NULL) ? g_utf8_normalize(text, -1, mode) : g_strdup(text);
}

static char *hexadecimal(const uint8_t *bytes, size_t count, bool dashes)
{
	GString *out = g_string_new(NULL);

	for (size_t i = 0; i < count; i++) {
		if (dashes && i >= 4 && i <= 10 && i % 2 == 0)
			g_string_append_c(out, '-');
		g_string_append_printf(out, "%02x", bytes[i]);
	}
	return g_string_free(out, FALSE);
}

char *text_hex(const void *bytes, size_t count)
{
	return hexadecimal(bytes, count, false);
}

char *text_uuid(const void *bytes, size_t count)
{
	return hexadecimal(bytes, count, true);
}

struct quantity format_duration(int64_t ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	struct quantity out;
	double value = (double) ns / 1000;
	size_t unit = 0;

	if (ns > -1000 && ns < 1000) {
		snprintf(out.text, sizeof(out.text), "%" PRId64 " ns", ns);
		return out;
	}
	for (; ABS(value) >= 999.995 && unit + 1 < G_N_ELEMENTS(units); unit++)
		value /= 1000;
	snprintf(out.text, sizeof(out.text), "%.2f %s", value, units[unit]);
	return out;
}

struct quantity format_size(uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	struct quantity out;
	double value = (double) bytes;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
		value /= 1024;
	snprintf(out.text, sizeof(out.text), "%.*f %s", unit > 0, value, units[unit]);
	return out;
}

struct quantity format_count(uint64_t count)
{
	struct quantity out;
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	char *next = out.text;

	for (int i = 0; i < length; i++) {
		if (i > 0 && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	*next = '\0';
	return out;
}

bool parse_duration(const char *option, const char *text, int64_t *ns, GError **error)
{
	uint64_t value;

	if (!units_parse_duration(text, &value))
		return fail_usage(error,
				  "%s: '%s' is not a time; give a number with a unit "
				  "(ns, us, ms, s, min, h), as in 250us or 1.5s",
				  option, text);
	*ns = (int64_t) value;
	return true;
}

bool parse_percentage(const char *option, const char *text, double *fraction, GError **error)
{
	size_t length = strspn(text, G_CSET_DIGITS ".");
	char *end;

	*fraction = g_ascii_strtod(text, &end) / 100;
	if (length == 0 || end != text + length || (*end && strcmp(end, "%") != 0))
		return fail_usage(error, "%s: '%s' is not a percentage, such as 10%% or 0.5%%",
				  option, text);
	return true;
}

bool parse_size(const char *option, const char *text, uint64_t *bytes, GError **error)
{
	if (!units_parse_size(text, bytes))
		return fail_usage(error,
				  "%s: '%s' is not a size; give a number of bytes, "
				  "or add K, M or G, as in 16M",
				  option, text);
	return true;
}
