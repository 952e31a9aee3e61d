/* SPDX-License-Identifier: MIT */
/*
 * A date is up to three fields, numbers or a month's name, in whatever order and punctuation.
 * strptime() would need each form listed, and knows neither fractions nor ambiguity.
 */
#include "cli/read/text/dates.h"

#include "cli/util/nanoseconds.h"

#include <glib.h>
#include <string.h>

#define JULIAN_DAY_OF_EPOCH 719163 /* as GDate counts */
#define FIRST_SHORT_YEAR 69        /* as POSIX has it: 69 is 1969, and 68 is 2068 */
#define MIN_ABBREVIATION 3

struct date_field {
	int value;
	int digits; /* 0 for a month's name */
};

struct date_fields {
	struct date_field each[3];
	int count;
	bool has_points; /* as in 25.03.2024 */
};

static const char *const months[] = { "january",  "february", "march",  "april",     "may",
				      "june",     "july",     "august", "september", "october",
				      "november", "december", NULL };
static const char *const weekdays[] = { "monday", "tuesday",  "wednesday", "thursday",
					"friday", "saturday", "sunday",    NULL };

static int count_digits(const char *text)
{
	const char *end = text;

	while (g_ascii_isdigit(*end))
		end++;
	return end - text;
}

/* Consumes exactly COUNT digits. False if they are missing or their value is over LIMIT. */
static bool take_number(const char **text, int count, int limit, int *value)
{
	for (*value = 0; count > 0 && g_ascii_isdigit(**text); count--)
		*value = *value * 10 + (*(*text)++ - '0');
	return count == 0 && *value <= limit;
}

static bool take(const char **text, char one, char other)
{
	bool found = **text == one || **text == other;

	*text += found;
	return found;
}

static bool take_word(const char **text, const char *word)
{
	size_t length = strlen(word);
	bool found = g_ascii_strncasecmp(*text, word, length) == 0;

	*text += found ? length : 0;
	return found;
}

static void skip_spaces(const char **text)
{
	while (**text == ' ')
		(*text)++;
}

/* The number, from 1, of the name that is written out or abbreviated; 0 if there is none. */
static int take_name(const char **text, const char *const *names)
{
	size_t length = 0;

	while (g_ascii_isalpha((*text)[length]))
		length++;
	for (int i = 0; length >= MIN_ABBREVIATION && names[i]; i++) {
		if (g_ascii_strncasecmp(*text, names[i], length) == 0) {
			*text += length;
			return i + 1;
		}
	}
	return 0;
}

static bool starts_clock(const char *text)
{
	int digits = count_digits(text);

	return digits >= 1 && digits <= 2 && text[digits] == ':';
}

static bool take_field(const char **text, struct date_field *field)
{
	field->digits = count_digits(*text);
	if (field->digits == 0)
		return (field->value = take_name(text, months)) != 0;
	if (field->digits > 4 || field->digits == 3)
		return false;
	take_number(text, field->digits, 9999, &field->value);
	if (g_ascii_islower(**text))
		(void) (take_word(text, "st") || take_word(text, "nd") || take_word(text, "rd") ||
			take_word(text, "th"));
	return true;
}

/* Also takes what separates the date from the time. */
static bool take_fields(const char **text, struct date_fields *fields)
{
	if (take_name(text, weekdays))
		*text += strspn(*text, "., ");
	while (fields->count < 3 && **text && !starts_clock(*text)) {
		if (!take_field(text, &fields->each[fields->count++]))
			return false;
		fields->has_points |= fields->count == 1 && **text == '.';
		while (**text && strchr("-/., ", **text))
			(*text)++;
	}
	if (fields->count == 3 &&
	    (take(text, 'T', 't') || take(text, '_', ':') || take_word(text, "at")))
		skip_spaces(text);
	return true;
}

/* Rounds to the nearest nanosecond. */
static int64_t take_fraction(const char **text)
{
	int64_t tenths = 0;

	for (int64_t step = NS_PER_S; g_ascii_isdigit(**text); step /= 10)
		tenths += step * (*(*text)++ - '0');
	return (tenths + 5) / 10;
}

/* Alone, "09:30" could as well be minutes and seconds. */
static bool take_clock(const char **text, bool has_date, int64_t *ns)
{
	int hour, minute, second = 0;

	if (!starts_clock(*text) || !take_number(text, count_digits(*text), 99, &hour) ||
	    !take(text, ':', ':') || !take_number(text, 2, 59, &minute) ||
	    (take(text, ':', ':') ? !take_number(text, 2, 60, &second) : !has_date))
		return false;
	*ns = take(text, '.', ',') ? take_fraction(text) : 0;
	skip_spaces(text);

	bool before_noon = take_word(text, "am") || take_word(text, "a.m.");

	if (before_noon || take_word(text, "pm") || take_word(text, "p.m.")) {
		if (hour > 12)
			return false;
		hour = hour % 12 + (before_noon ? 0 : 12);
	}
	*ns += (hour * 3600 + minute * 60 + second) * NS_PER_S;
	return true;
}

/* No zone means UTC, not local time. Names such as CST stand for several zones. */
static bool take_zone(const char **text, int64_t *ns)
{
	int hours, minutes = 0;

	skip_spaces(text);
	(void) (take(text, 'Z', 'z') || take_word(text, "UTC") || take_word(text, "GMT"));

	int sign = **text == '-' ? -1 : 1;

	if (!take(text, '+', '-'))
		return true;
	if (!take_number(text, count_digits(*text) == 1 ? 1 : 2, 23, &hours) ||
	    ((take(text, ':', ':') || g_ascii_isdigit(**text)) &&
	     !take_number(text, 2, 59, &minutes)))
		return false;
	*ns -= sign * (hours * 3600 + minutes * 60) * NS_PER_S;
	return true;
}

/* date(1) and ctime() put the year after the time. */
static void take_late_year(const char **text, struct date_fields *fields)
{
	skip_spaces(text);
	if (fields->count == 2 && count_digits(*text) == 4)
		take_field(text, &fields->each[fields->count++]);
}

static bool days_in_order(const struct date_fields *fields, enum date_order order, int32_t *days)
{
	static const int places[DATE_ORDERS][3] = { { 0, 1, 2 }, { 1, 0, 2 }, { 2, 1, 0 } };
	struct date_field day = fields->each[places[order][0]],
			  month = fields->each[places[order][1]],
			  year = fields->each[places[order][2]];
	GDate date;

	if (day.digits == 0 || day.digits > 2 || day.value > 31 || month.digits > 2 ||
	    month.value > 12 || year.digits < 2)
		return false;
	/* Only a year of four digits comes first before points or a month's name. */
	if (order == DATE_YMD && year.digits == 2 && (fields->has_points || month.digits == 0))
		return false;
	if (year.digits == 2)
		year.value += year.value < FIRST_SHORT_YEAR ? 2000 : 1900;
	if (!g_date_valid_dmy(day.value, month.value, year.value))
		return false;
	g_date_clear(&date, 1);
	g_date_set_dmy(&date, day.value, month.value, year.value);
	*days = (int32_t) g_date_get_julian(&date) - JULIAN_DAY_OF_EPOCH;
	return true;
}

static bool read_days(struct date_fields *fields, struct date *date)
{
	bool has_name = fields->each[0].digits == 0 || fields->each[1].digits == 0;

	if (fields->count == 2 && has_name) {
		fields->each[fields->count++] = (struct date_field){ DATE_ASSUMED_YEAR, 4 };
		date->lacks_year = true;
	}
	for (enum date_order order = 0; fields->count == 3 && order < DATE_ORDERS; order++)
		date->orders |= days_in_order(fields, order, &date->days[order]) << order;
	/* No country writes the month first before points. */
	if (fields->has_points && date->orders & 1 << DATE_DMY)
		date->orders = 1 << DATE_DMY;
	if (date->orders && (has_name || fields->each[0].digits == 4)) {
		int32_t days = date->days[g_bit_nth_lsf(date->orders, -1)];

		*date = (struct date){ DATE_ANY_ORDER, date->lacks_year, { days, days, days } };
	}
	return date->orders != 0;
}

bool date_parse(const char *text, struct date *date, int64_t *time_ns)
{
	struct date_fields fields = { 0 };

	*date = (struct date){ 0 };
	*time_ns = 0;
	if (!take_fields(&text, &fields))
		return false;
	if ((*text || fields.count < 3) && !take_clock(&text, fields.count > 0, time_ns))
		return false;
	take_late_year(&text, &fields);
	if (!take_zone(&text, time_ns))
		return false;
	take_late_year(&text, &fields);
	return !*text && (fields.count == 0 || read_days(&fields, date));
}
