/* SPDX-License-Identifier: MIT */
/* Dates and times of day, as programs, spreadsheets and people write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A leap year, so that every date exists. */
#define DATE_ASSUMED_YEAR 1972

/* Of a date in numbers alone, such as 01/02/03. */
enum date_order {
	DATE_DMY,
	DATE_MDY,
	DATE_YMD,
	DATE_ORDERS,
};

#define DATE_ANY_ORDER ((1u << DATE_ORDERS) - 1)

struct date {
	/*
	 * A bit for each order in which the text is a date: all if its form leaves no doubt, and
	 * none for a time of day alone.
	 */
	uint8_t orders;
	bool lacks_year;
	int32_t days[DATE_ORDERS]; /* since 1970, in each of those orders */
};

/* Reads all of TEXT. TIME_NS is what to add to midnight UTC of the date. */
bool date_parse(const char *text, struct date *date, int64_t *time_ns);
