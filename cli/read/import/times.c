/* SPDX-License-Identifier: MIT */
/* Numbers with either decimal mark, units, and dates. */
#include "cli/read/import/times.h"

#include "cli/util/text.h"

#include <string.h>

#define SECONDS_PER_DAY 86400
#define JULIAN_DAY_OF_EPOCH 719163 /* as GDate counts */

typedef __int128 wide;

/* digits * 10^exponent */
struct number {
	wide digits;
	int exponent;
	bool negative, fraction;
};

int64_t time_unit(const char *name)
{
	static const struct {
		int64_t ns;
		const char *names[8];
	} units[] = {
		{ 1, { "ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds" } },
		{ NS_PER_US,
		  { "us", "\u00b5s", "\u03bcs", "usec", "usecs", "micros", "microsecond",
		    "microseconds" } },
		{ 1000000, { "ms", "msec", "msecs", "millis", "millisecond", "milliseconds" } },
		{ NS_PER_S, { "s", "sec", "secs", "second", "seconds" } },
		{ 60 * NS_PER_S, { "min", "minute", "minutes" } },
		{ 3600 * NS_PER_S, { "h", "hour", "hours" } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		for (size_t j = 0; j < G_N_ELEMENTS(units[i].names) && units[i].names[j]; j++)
			if (g_ascii_strcasecmp(name, units[i].names[j]) == 0)
				return units[i].ns;
	return 0;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static const char *skip_digits(const char *text)
{
	while (is_digit(*text))
		text++;
	return text;
}

static void append_digits(struct number *number, const char *from, const char *to, bool fraction)
{
	/* Past 25 digits the rest is far below a nanosecond, and scaling could overflow. */
	const wide full = (wide) 1000000000000 * 1000000000000;

	for (; from < to; from++) {
		if (!is_digit(*from))
			continue;
		if (number->digits < full) {
			number->digits = number->digits * 10 + (*from - '0');
			number->exponent -= fraction;
		} else {
			number->exponent += !fraction;
		}
	}
}

static bool is_group(const char *text, char separator)
{
	return *text == separator && skip_digits(text + 1) == text + 4;
}

/* The end of a number's whole part, which may be in groups of three. */
static const char *skip_whole_part(const char *text, char mark, struct time_value *value)
{
	const char *first = skip_digits(text), *end = first;
	char separator = *first;

	if (first == text || first - text > 3 || *text == '0' || !separator ||
	    !strchr(".,' _", separator))
		return first;
	while (is_group(end, separator))
		end += 4;
	if (end == first || (separator != '.' && separator != ','))
		return end;

	char other = separator == '.' ? ',' : '.';

	if (end > first + 4 || *end == other) {
		value->mark = other;
		return end;
	}
	if (*end == 'e' || *end == 'E')
		return first;
	value->guessed = separator;
	return mark == other ? end : first;
}

static const char *parse_exponent(const char *text, struct number *number)
{
	char *end;

	if ((*text != 'e' && *text != 'E') ||
	    !is_digit(text[1 + (text[1] == '-' || text[1] == '+')]))
		return text;

	gint64 exponent = g_ascii_strtoll(text + 1, &end, 10);

	number->exponent += CLAMP(exponent, -1000, 1000);
	/*
	 * A spreadsheet writes a large integer as 1.5E+09, which does not count as having decimals.
	 */
	number->fraction = false;
	for (wide digits = number->digits, i = number->exponent; i < 0 && digits; i++, digits /= 10)
		number->fraction |= digits % 10 != 0;
	return end;
}

/* The end of the number that TEXT starts with, or NULL if there is none. */
static const char *parse_number(const char *text, char mark, struct number *number,
				struct time_value *value)
{
	number->negative = *text == '-';
	text += *text == '-' || *text == '+';

	const char *end = skip_whole_part(text, mark, value);

	append_digits(number, text, end, false);
	if ((*end == '.' || *end == ',') && (end > text || is_digit(end[1]))) {
		const char *fraction = end + 1;

		if (value->mark && value->mark != *end)
			return NULL;
		if (!value->guessed)
			value->mark = *end;
		number->fraction = true;
		end = skip_digits(fraction);
		append_digits(number, fraction, end, true);
	}
	return end > text ? parse_exponent(end, number) : NULL;
}

/* Rounds to the nearest nanosecond. */
static bool scale(const struct number *number, int64_t unit_ns, int64_t *ns)
{
	wide result = number->digits * unit_ns, divisor = 1;

	for (int i = 0; i < number->exponent && result && result <= INT64_MAX; i++)
		result *= 10;
	for (int i = 0; i > number->exponent; i--) {
		if (divisor > result) {
			result = 0;
			break;
		}
		divisor *= 10;
	}
	if (divisor > 1)
		result = (result + divisor / 2) / divisor;
	*ns = (int64_t) (number->negative ? -result : result);
	return result <= INT64_MAX;
}

/* Consumes exactly COUNT digits. False if they are missing or their value is over LIMIT. */
static bool take_number(const char **text, int count, int limit, int *value)
{
	for (*value = 0; count > 0 && is_digit(**text); count--)
		*value = *value * 10 + (*(*text)++ - '0');
	return count == 0 && *value <= limit;
}

static bool take(const char **text, const char *any_of)
{
	bool found = **text && strchr(any_of, **text);

	*text += found;
	return found;
}

static bool take_date(const char **text, int64_t *seconds)
{
	int year, month, day;
	GDate date;

	if (!take_number(text, 4, 9999, &year) || !take(text, "-/") ||
	    !take_number(text, 2, 12, &month) || !take(text, "-/") ||
	    !take_number(text, 2, 31, &day) || !take(text, "Tt _") ||
	    !g_date_valid_dmy(day, month, year))
		return false;
	g_date_clear(&date, 1);
	g_date_set_dmy(&date, day, month, year);
	*seconds = ((int64_t) g_date_get_julian(&date) - JULIAN_DAY_OF_EPOCH) * SECONDS_PER_DAY;
	return true;
}

/* Applies the time zone, which must be all of TEXT. No zone means UTC, not local time. */
static bool take_zone(const char *text, int64_t *seconds)
{
	int hours, minutes = 0;

	take(&text, " ");
	if (!*text || g_ascii_strcasecmp(text, "Z") == 0 || strcmp(text, "UTC") == 0)
		return true;

	int sign = *text == '-' ? -1 : 1;

	if (!take(&text, "+-") || !take_number(&text, 2, 23, &hours))
		return false;
	if ((take(&text, ":") || *text) && !take_number(&text, 2, 59, &minutes))
		return false;
	*seconds -= sign * (hours * 3600 + minutes * 60);
	return !*text;
}

static enum time_form parse_clock(const char *text, int64_t *ns)
{
	struct number fraction = { 0 };
	int64_t seconds = 0, fraction_ns;
	int hour, minute, second;

	if (skip_digits(text) == text + 4 && !take_date(&text, &seconds))
		return TIME_INVALID;
	if (!take_number(&text, skip_digits(text) == text + 1 ? 1 : 2, 99, &hour) ||
	    !take(&text, ":") || !take_number(&text, 2, 59, &minute) || !take(&text, ":") ||
	    !take_number(&text, 2, 60, &second))
		return TIME_INVALID;
	if (take(&text, ".,")) {
		append_digits(&fraction, text, skip_digits(text), true);
		text = skip_digits(text);
	}
	if (!take_zone(text, &seconds) || !scale(&fraction, NS_PER_S, &fraction_ns))
		return TIME_INVALID;

	wide total = (wide) (seconds + hour * 3600 + minute * 60 + second) * NS_PER_S + fraction_ns;

	*ns = (int64_t) total;
	return total > INT64_MAX || total < -INT64_MAX ? TIME_OUT_OF_RANGE : TIME_WITH_UNIT;
}

static struct time_value parse_ascii(const char *text, int64_t unit_ns, char mark)
{
	struct time_value value = { 0 };
	struct number number = { 0 };
	const char *rest = parse_number(text, mark, &number, &value);

	if (!rest)
		return value;
	if (*rest == ':' || *rest == '-' || *rest == '/') {
		value = (struct time_value){ 0 };
		value.form = parse_clock(text, &value.ns);
		return value;
	}
	if (*rest && !(unit_ns = time_unit(rest + (*rest == ' '))))
		return value;
	value.form = *rest ? TIME_WITH_UNIT : number.fraction ? TIME_DECIMAL : TIME_INTEGER;
	if (!scale(&number, unit_ns, &value.ns))
		value.form = TIME_OUT_OF_RANGE;
	return value;
}

struct time_value time_parse(const char *text, int64_t unit_ns, char mark)
{
	struct time_value value = { .form = TIME_INTEGER };
	const char *next = text;
	uint64_t count = 0;

	/* Most values of most logs are plain integers, of which 19 digits cannot overflow. */
	for (; is_digit(next[0]) && is_digit(next[1]) && next - text < 18; next += 2)
		count = count * 100 + ((next[0] - '0') * 10 + (next[1] - '0'));
	if (is_digit(*next))
		count = count * 10 + (*next++ - '0');
	if (!*next && next > text && !__builtin_mul_overflow(count, unit_ns, &value.ns))
		return value;

	value = parse_ascii(text, unit_ns, mark);
	if (value.form != TIME_INVALID)
		return value;

	/* Full-width digits, and no-break spaces between thousands. */
	g_autofree char *plain = text_normalize(text, G_NORMALIZE_NFKC);

	return parse_ascii(plain, unit_ns, mark);
}
