/* SPDX-License-Identifier: MIT */
/* Numbers with either decimal mark, and their units. */
#include "cli/read/text/times.h"

#include "cli/util/text.h"

#include <string.h>

#define NS_PER_DAY (86400 * NS_PER_S)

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
static bool scale(const struct number *number, int64_t unit_ns, struct time_value *value)
{
	wide result = number->digits * unit_ns, divisor = 1;

	for (int i = 0; i < number->exponent && result && result <= INT64_MAX; i++)
		result *= 10;
	for (int i = 0; i > number->exponent; i--) {
		if (divisor > result) {
			value->rounded = result != 0;
			result = 0;
			break;
		}
		divisor *= 10;
	}
	if (divisor > 1) {
		wide whole = (result + divisor / 2) / divisor;

		value->rounded |= whole * divisor != result;
		result = whole;
	}
	value->ns = (int64_t) (number->negative ? -result : result);
	return result <= INT64_MAX;
}

static void add_days(struct time_value *value, int64_t days)
{
	wide total = (wide) days * NS_PER_DAY + value->ns;

	value->ns = (int64_t) total;
	if (total > INT64_MAX || total < -INT64_MAX)
		value->form = TIME_OUT_OF_RANGE;
}

void time_set_order(struct time_value *value, enum date_order order)
{
	add_days(value,
		 value->date.days[order] - value->date.days[g_bit_nth_lsf(value->date.orders, -1)]);
}

static struct time_value parse_date(const char *text)
{
	struct time_value value = { .form = TIME_WITH_UNIT };

	if (!date_parse(text, &value.date, &value.ns))
		return (struct time_value){ 0 };
	if (value.date.orders)
		add_days(&value, value.date.days[g_bit_nth_lsf(value.date.orders, -1)]);
	return value;
}

static struct time_value parse_ascii(const char *text, int64_t unit_ns, char mark)
{
	struct time_value value = { 0 };
	struct number number = { 0 };
	const char *rest = parse_number(text, mark, &number, &value);

	if (!rest || *rest == ':' || *rest == '-' || *rest == '/' ||
	    (*rest && !(unit_ns = time_unit(rest + (*rest == ' ')))))
		return parse_date(text);
	value.form = *rest ? TIME_WITH_UNIT : number.fraction ? TIME_DECIMAL : TIME_INTEGER;
	if (!scale(&number, unit_ns, &value))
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
